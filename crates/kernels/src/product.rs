//! Matrix products, with either factor centred on the way into the register tile.

use core::ops::Range;

use skerry_core::{
    Exec, Float, Known, Rows, layout,
    scratch::{all_of, min, product, round_up, take, words},
};

use crate::{
    dispatch,
    simd::*,
    tile::{TILE_ROWS, aligned, aligned_len, multiply_add, pack, store_all, tile_rows},
};

/// The bytes of the right factor that are packed at once: half of a small level-2 cache.
const PACKED_BYTES: usize = 256 << 10;
/// The most terms that are added up in registers.
const DEPTH: usize = 1024;
/// The most columns of the product that are packed at once.
const STRIP: usize = 256;
/// The most rows of a product whose tasks are strips of columns.
const SHORT: usize = 96;

/// Rows, less an origin if there is one.
#[derive(Clone, Copy, Debug)]
pub struct Centered<'a, F> {
    /// The rows.
    pub rows: Rows<'a, F>,
    /// What is subtracted from each of them.
    pub origin: Option<&'a [F]>,
}

impl<'a, F: Float> Centered<'a, F> {
    /// Each of `rows`, less `origin`.
    pub fn new(rows: Rows<'a, F>, origin: &'a [F]) -> Self {
        Self { rows, origin: Some(origin) }
    }
}

impl<'a, F> From<Rows<'a, F>> for Centered<'a, F> {
    fn from(rows: Rows<'a, F>) -> Self {
        Self { rows, origin: None }
    }
}

/// The right factor of a product.
#[derive(Clone, Copy, Debug)]
pub enum Right<'a, F> {
    /// These rows: each row of the product is a weighted sum of them.
    Plain(Centered<'a, F>),
    /// The transpose of these rows: each value of the product is a dot product with one of them.
    Transposed(Rows<'a, F>),
}

impl<F: Float> Right<'_, F> {
    fn columns(&self) -> usize {
        match self {
            Self::Plain(right) => right.rows.columns(),
            Self::Transposed(rows) => rows.len(),
        }
    }

    /// The terms that are packed, and added up, at once.
    #[inline(always)]
    fn step(&self) -> usize {
        (PACKED_BYTES / size_of::<F>() / round_up(self.columns().clamp(1, STRIP), F::WIDE)).min(DEPTH)
    }

    /// Writes the panels of the block of `terms` and `columns`.
    #[inline(always)]
    fn pack<S: Simd>(&self, simd: S, terms: Range<usize>, columns: Range<usize>, panels: &mut [F]) {
        let Centered { rows, origin } = match *self {
            Self::Plain(right) => right,
            Self::Transposed(rows) => return pack(rows.slice(columns).slice_columns(terms), F::ZERO, panels),
        };
        let (depth, origin) = (terms.len(), origin.map(|origin| &origin[columns.clone()]));
        let block = rows.slice(terms).slice_columns(columns);
        for (term, row) in block.iter().enumerate() {
            // Short pieces of long rows defeat the processor's own prefetcher.
            let ahead = block.row((term + 4).min(depth - 1));
            for (panel, values) in row.chunks(F::WIDE).enumerate() {
                prefetch(simd, &ahead[panel * F::WIDE]);
                let mut values: Wide<F, S> = load_front(simd, values);
                if let Some(origin) = origin {
                    values -= load_front::<F, S, Wide<F, S>>(simd, &origin[panel * F::WIDE..]);
                }
                store(values, &mut panels[(panel * depth + term) * F::WIDE..]);
            }
        }
    }
}

layout! {
    struct Local<F>(depth: usize, columns: usize) {
        panels: [F; aligned_len::<F>(min(
            product(&[min(depth, DEPTH), round_up(min(columns, STRIP), F::WIDE)]),
            PACKED_BYTES / size_of::<F>()
        ))],
        centered: [F; TILE_ROWS, min(depth, DEPTH)],
        sums: [F; 2, TILE_ROWS, F::WIDE],
    }
}

/// The words of scratch for a product of `rows` x `depth` by `depth` x `columns`, or a smaller one.
pub const fn scratch_len<F: Float>(rows: usize, depth: usize, columns: usize, workers: usize) -> usize {
    if !HAS_VECTORS {
        return 0;
    }
    let strips = if columns > STRIP { product(&[min(rows, SHORT), columns]) } else { 0 };
    all_of(&[words::<F>(strips), product(&[workers, Local::<F>::len(depth, columns)])])
}

/// Writes `left` times `right` to `out`, row after row.
///
/// A row of the product has the same bits whatever other rows `left` has.
///
/// ```
/// use skerry_core::{Exec, Rows};
/// use skerry_kernels::product::{Centered, Right, multiply, scratch_len};
///
/// let (rows, axes) = (Rows::from(&[[11.0, 22.0]]), Rows::from(&[[1.0, 1.0], [0.0, 3.0]]));
/// let (mut out, mut scratch) = ([0.0; 2], [0; scratch_len::<f64>(1, 2, 2, 1)]);
/// let left = Centered::new(rows, &[10.0, 20.0]);
/// multiply(left, Right::Transposed(axes), &mut out, &mut scratch, Exec::serial());
/// assert_eq!(out, [3.0, 6.0]);
/// ```
pub fn multiply<F: Float>(
    left: Centered<'_, F>,
    right: Right<'_, F>,
    out: &mut [F],
    mut scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (rows, depth, columns) = (left.rows.len(), left.rows.columns(), right.columns());
    let out = &mut out[..rows * columns];
    if out.is_empty() {
        return;
    } else if const { !HAS_VECTORS } {
        let tasks = left.rows.chunks(SHORT).zip(out.chunks_mut(SHORT.saturating_mul(columns)));
        return exec.for_each(tasks, |(rows, out)| multiply_plainly(&Centered { rows, ..left }, &right, out));
    }
    let run = |left, strip: Range<usize>, out: &mut [F], local: &mut [u64]| {
        let local = Local::carve(local, depth, columns);
        dispatch!(wide exec, simd => multiply_block(simd, left, right, strip, out, local));
    };
    if rows <= SHORT && columns > STRIP {
        // Columns of `out` cannot be lent to different workers, so strips are gathered afterwards.
        let strips = take::<F>(&mut scratch, out.len());
        let range = |index: usize| index * STRIP..columns.min((index + 1) * STRIP);
        exec.for_each_with(scratch, strips.chunks_mut(rows * STRIP).enumerate(), |(index, out), local| {
            run(left, range(index), out, local);
        });
        for (index, strip) in strips.chunks(rows * STRIP).enumerate() {
            for (to, from) in out.chunks_exact_mut(columns).zip(strip.chunks_exact(strip.len() / rows)) {
                to[range(index)].copy_from_slice(from);
            }
        }
    } else {
        // Enough rows to repay packing, and enough tasks to keep every worker busy.
        let least = (1 << 16) / (depth * columns.min(STRIP)) + SHORT;
        let size = round_up((rows / (8 * exec.workers())).clamp(least, least.max(1024)), TILE_ROWS);
        let tasks = left.rows.chunks(size).zip(out.chunks_mut(size * columns));
        exec.for_each_with(scratch, tasks, |(rows, out), local| {
            run(Centered { rows, ..left }, 0..columns, out, local);
        });
    }
}

/// The same sums in the same order, one at a time: without vectors, packing gains nothing.
#[inline(never)]
fn multiply_plainly<F: Float>(left: &Centered<'_, F>, right: &Right<'_, F>, out: &mut [F]) {
    let (step, mut out) = (right.step(), out.iter_mut());
    let origin_at = |origin: Option<&[F]>, column: usize| origin.map_or(F::ZERO, |origin| origin[column]);
    for row in left.rows.iter() {
        for (column, out) in (0..right.columns()).zip(&mut out) {
            *out = F::ZERO;
            for (piece, values) in row.chunks(step).enumerate() {
                let mut sum = F::ZERO;
                for (&value, term) in values.iter().zip(piece * step..) {
                    let weight = match right {
                        Right::Plain(right) => right.rows.row(term)[column] - origin_at(right.origin, column),
                        Right::Transposed(rows) => rows.row(column)[term],
                    };
                    sum += weight * (value - origin_at(left.origin, term));
                }
                *out += sum;
            }
        }
    }
}

/// Writes the `columns` of the product to `out`, which has no others.
#[inline(always)]
fn multiply_block<F: Float, S: Simd>(
    simd: S,
    left: Centered<'_, F>,
    right: Right<'_, F>,
    columns: Range<usize>,
    out: &mut [F],
    local: Local<'_, F>,
) {
    let (panels, depth, width) = (aligned(local.panels), left.rows.columns(), columns.len());
    let step = right.step();
    for start in columns.clone().step_by(STRIP) {
        let strip = start..columns.end.min(start + STRIP);
        for first_term in (0..depth).step_by(step) {
            let terms = first_term..depth.min(first_term + step);
            right.pack(simd, terms.clone(), strip.clone(), panels);
            let (rows, origin) =
                (left.rows.slice_columns(terms.clone()), left.origin.map(|origin| &origin[terms.clone()]));
            let panels = &mut panels[..round_up(strip.len(), F::WIDE) * terms.len()];
            let target = Target {
                out: &mut out[start - columns.start..],
                width,
                columns: strip.len(),
                adds: first_term > 0,
            };
            multiply_panels(simd, Centered { rows, origin }, panels, target, local.centered, local.sums);
        }
    }
}

/// Where a block of the product goes: the first `columns` of rows that are `width` apart.
struct Target<'a, F> {
    out: &'a mut [F],
    width: usize,
    columns: usize,
    /// Whether it adds to what is there.
    adds: bool,
}

impl<F: Float> Target<'_, F> {
    /// Whether whole vectors, which are far quicker, may spill over into values that are written later.
    #[inline(always)]
    fn may_spill(&self) -> bool {
        !self.adds && self.columns == self.width
    }

    /// Writes one vector of `sums` to each of the `rows`, from `column` on.
    #[inline(always)]
    fn put<S: Simd, V: SimdFloat<S, Element = F>>(
        &mut self,
        simd: S,
        sums: &[F],
        rows: Range<usize>,
        column: usize,
    ) {
        let spills = self.may_spill();
        for (row, sum) in rows.zip(sums.chunks_exact(V::LEN)) {
            let (mut sum, out) = (V::from_slice(simd, sum), &mut self.out[row * self.width + column..]);
            let out = if spills { out } else { &mut out[..self.columns - column] };
            if self.adds {
                sum += load_front::<F, S, V>(simd, out);
            }
            store_front(sum, out);
        }
    }
}

#[inline(always)]
fn multiply_panels<F: Float, S: Simd>(
    simd: S,
    left: Centered<'_, F>,
    panels: &mut [F],
    mut target: Target<'_, F>,
    centered: &mut [F],
    sums: &mut [F],
) {
    let panel_len = left.rows.columns() * F::WIDE;
    let half_full = (target.columns - 1) % F::WIDE < F::LANES;
    let count = target.columns.div_ceil(F::WIDE) - usize::from(half_full);
    if let Some(origin) = left.origin {
        for (halves, &origin) in panels[count * panel_len..].chunks_exact_mut(F::WIDE).zip(origin) {
            halves[F::LANES..].fill(origin);
        }
    }
    let mut done = 0;
    // With a few columns, a tile is so short that the way through `sums` would be much of its time.
    if count == 0 && target.may_spill() {
        let width = target.width;
        while done + TILE_ROWS <= left.rows.len()
            && let Some(out) = target.out.get_mut(done * width..(done + TILE_ROWS) * width + F::LANES)
        {
            let tile = half_tile(simd, tile_rows::<F, TILE_ROWS>(left.rows, done), panels);
            for r in 0..TILE_ROWS {
                store(tile[r], &mut out[r * width..]);
            }
            done += TILE_ROWS;
        }
    }
    for first in (done..left.rows.len()).step_by(TILE_ROWS) {
        let rows = first..left.rows.len().min(first + TILE_ROWS);
        let mut tile = tile_rows::<F, TILE_ROWS>(left.rows, first);
        // Panels go from last to first, so that nothing spills over a finished value.
        if half_full {
            store_all(half_tile(simd, tile, &panels[count * panel_len..]), sums);
            target.put::<S, Vector<F, S>>(simd, sums, rows.clone(), count * F::WIDE);
        }
        if count == 0 {
            continue;
        }
        if let Some(origin) = left.origin {
            tile = tile_rows(subtract(left.rows.slice(rows.clone()), origin, centered), 0);
        }
        let together = 1 + usize::from(has_wide_registers(simd));
        let groups = panels[..count * panel_len].chunks(together * panel_len);
        let mut ahead =
            left.rows.slice(rows.end..rows.end + TILE_ROWS).chunks(TILE_ROWS.div_ceil(groups.len()));
        for (group, panels) in groups.enumerate().rev() {
            match panels.split_at(panel_len) {
                (a, b @ [_, ..]) if has_wide_registers(simd) => {
                    whole_tile(simd, &tile, [a, b], ahead.next(), sums);
                }
                (panel, _) => whole_tile(simd, &tile, [panel], ahead.next(), sums),
            }
            for index in (0..panels.len() / panel_len).rev() {
                let (sums, column) =
                    (&sums[index * TILE_ROWS * F::WIDE..], (group * together + index) * F::WIDE);
                target.put::<S, Wide<F, S>>(simd, sums, rows.clone(), column);
            }
        }
    }
}

/// The tile for whole `panels`. Meanwhile it fetches the rows `ahead`, a few cache lines at a time.
///
/// Inlined among the branches of its caller, it would lose registers to them.
#[inline(never)]
fn whole_tile<F: Float, S: Simd, const P: usize>(
    simd: S,
    rows: &[&[F]; TILE_ROWS],
    panels: [&[F]; P],
    ahead: Option<Rows<'_, F>>,
    out: &mut [F],
) {
    const TERMS: usize = 64;
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut rows, mut sums) = (*rows, [[splat_wide(simd, F::ZERO); TILE_ROWS]; P]);
            for (index, piece) in panels[0].chunks(TERMS * F::WIDE).enumerate() {
                if let Some(ahead) = ahead {
                    for row in ahead.iter() {
                        for line in row[index * TERMS..].iter().step_by(F::WIDE).take(TERMS / F::WIDE) {
                            prefetch(simd, line);
                        }
                    }
                }
                let mut pieces = panels;
                for each in &mut pieces {
                    *each = &each[index * TERMS * F::WIDE..][..piece.len()];
                }
                sums = multiply_add(simd, rows, pieces, sums);
                for row in &mut rows {
                    *row = &row[piece.len() / F::WIDE..];
                }
            }
            for p in 0..P {
                store_all(sums[p], &mut out[p * TILE_ROWS * F::WIDE..]);
            }
        },
    );
}

/// The tile for a panel whose second half holds the origin. It has time to spare, so it centres the rows itself.
#[inline(always)]
fn half_tile<F: Float, S: Simd>(
    simd: S,
    mut rows: [&[F]; TILE_ROWS],
    panel: &[F],
) -> [Vector<F, S>; TILE_ROWS] {
    let (depth, mut sums) = (panel.len() / F::WIDE, [splat(simd, F::ZERO); TILE_ROWS]);
    for row in &mut rows {
        *row = &row[..depth];
    }
    for (term, halves) in (0..depth).zip(panel.chunks_exact(F::WIDE)) {
        let (weights, origin) = (load(simd, halves), load(simd, &halves[F::LANES..]));
        for r in 0..TILE_ROWS {
            sums[r] = weights.mul_add(splat(simd, rows[r][term]) - origin, sums[r]);
        }
    }
    sums
}

/// The `rows` less `origin`, in `buffer`.
#[inline(always)]
fn subtract<'a, F: Float>(rows: Rows<'_, F>, origin: &[F], buffer: &'a mut [F]) -> Rows<'a, F> {
    let buffer = &mut buffer[..rows.len() * rows.columns()];
    for (row, to) in rows.iter().zip(buffer.chunks_exact_mut(rows.columns())) {
        for ((to, &value), &origin) in to.iter_mut().zip(row).zip(origin) {
            *to = value - origin;
        }
    }
    Rows::packed(buffer, rows.columns())
}
