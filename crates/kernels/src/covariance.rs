//! The products of centred rows with their own transpose: XᵀX for a covariance, XXᵀ for its dual.
//!
//! Both are sums of outer products. The terms are centred and packed in *chunks*, each cut into *bands* of
//! `BAND` values that are stored term by term. A register tile adds up one chunk in the rows' own float,
//! and then adds that to a matrix of `f64`, so rounding does not grow with the number of terms. Only the
//! upper triangle is meaningful. Where there are no vectors nothing is packed, and plain loops give the same sums.

use skerry_core::{
    Branches, Exec, Float, Known, Parts, Rows,
    bytemuck::cast_slice_mut,
    layout,
    scope::{Branch, branch, pruned},
    scratch::{all_of, any_of, min, product, round_up, take, words},
};

use crate::{
    dispatch,
    simd::*,
    tile::{aligned, aligned_len, outer_add, store_all, tile_rows},
};

/// A whole number of wide vectors in both floats, and the rows of three tiles: 6, 5 and 5.
const BAND: usize = 16;
/// The band of a matrix that is no larger.
const NARROW: usize = 8;
/// The bands of the matrix's rows that make a task.
const TASK_BANDS: usize = 3;
/// The terms of a chunk: enough that adding a tile to the matrix costs little beside computing it.
const DEPTH: usize = 512;
/// The chunks that workers pack together, and then multiply together.
const CHUNKS: usize = 4;
/// Up to this order there are too few bands to share, so workers take rows and keep a matrix each.
const SMALL_ORDER: usize = 4 * TASK_BANDS * BAND;

const PARTS: Branch = branch("covariance in parts");

/// How the terms of a matrix of some order are packed.
#[derive(Clone, Copy)]
struct Packing {
    order: usize,
    /// The values of one term in one band.
    band: usize,
    /// The values of one term in all bands.
    padded: usize,
    depth: usize,
}

impl Packing {
    const fn new(order: usize, terms: usize) -> Self {
        let band = if order <= NARROW { NARROW } else { BAND };
        Self { order, band, padded: round_up(order, band), depth: min(terms, DEPTH) }
    }

    /// The values of a chunk: its bands, and then the sum of its terms.
    const fn chunk_len(&self) -> usize {
        product(&[self.depth + 1, self.padded])
    }

    const fn words<F: Float>(&self, chunks: usize) -> usize {
        match HAS_VECTORS {
            true => words::<F>(aligned_len::<F>(product(&[chunks, self.chunk_len()]))),
            false => Unpacked::<F>::len(self.order),
        }
    }

    /// The rows that are packed together. The processor's prefetcher follows only a few long ones at once.
    const fn group(&self) -> usize {
        if self.order > 4 * BAND { 8 } else { DEPTH }
    }
}

layout! {
    /// What one part of the rows adds up to.
    struct Partial(order: usize) {
        sums: [f64; order],
        matrix: [f64; order, order],
    }
}

layout! {
    /// What stands in for a packed chunk where there are no vectors.
    struct Unpacked<F>(order: usize) {
        term: [F; order],
        /// The chunk's sums so far, row after row from the diagonal on.
        triangle: [F; order, order / 2 + 1],
    }
}

const fn parts(rows: usize) -> Parts {
    Parts::new(rows, 2 * DEPTH, 16)
}

/// What [`add_scatter`] reaches with so many `rows`, or fewer.
pub const fn branches(rows: usize) -> Branches {
    Branches::NONE.with(PARTS, parts(rows).capacity() > 1)
}

/// The words of scratch for a matrix of `order` from so many `terms`, or for fewer of either.
///
/// For [`add_scatter`] these are the columns and the rows, and for [`add_gram`] the rows and the columns.
pub const fn scratch_len<F: Float>(order: usize, terms: usize, workers: usize) -> usize {
    let small = min(order, SMALL_ORDER);
    let partials = if parts(terms).capacity() > 1 { parts(terms).capacity() } else { 0 };
    let by_rows = all_of(&[
        product(&[partials, Partial::len(small)]),
        product(&[workers, Packing::new(small, terms).words::<F>(1)]),
    ]);
    any_of(&[by_rows, Packing::new(order, terms).words::<F>(min(terms.div_ceil(DEPTH), CHUNKS))])
}

/// With c = row − `origin`, adds Σ c to `sums`, and Σ c cᵀ to the upper triangle of `matrix`.
///
/// ```
/// use skerry_core::{Exec, Rows};
/// use skerry_kernels::covariance::{add_scatter, scratch_len};
///
/// let rows = Rows::from(&[[10001.0f32, 10000.0], [10000.0, 10001.0]]);
/// let (mut sums, mut matrix, mut scratch) = ([0.0; 2], [0.0; 4], [0; scratch_len::<f32>(2, 2, 1)]);
/// add_scatter(rows, &[10000.5; 2], &mut sums, &mut matrix, &mut scratch, Exec::serial());
/// assert_eq!([matrix[0], matrix[1], matrix[3]], [0.5, -0.5, 0.5]);
/// ```
#[inline(never)]
pub fn add_scatter<F: Float>(
    rows: Rows<'_, F>,
    origin: &[F],
    sums: &mut [f64],
    matrix: &mut [f64],
    mut scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (order, parts) = (exec.known_columns(rows.columns()), parts(rows.len()));
    if order > SMALL_ORDER {
        return scatter_in_batches(rows, origin, Partial { sums, matrix }, CHUNKS, scratch, exec);
    } else if parts.capacity() == 1 {
        return scatter_in_batches(rows, origin, Partial { sums, matrix }, 1, scratch, exec.alone());
    } else if !exec.reaches::<PARTS>() {
        pruned();
    }
    let partials = take::<u64>(&mut scratch, parts.count() * Partial::len(order));
    let tasks = rows.chunks(parts.size()).zip(partials.chunks_exact_mut(Partial::len(order)));
    exec.for_each_with(scratch, tasks, |(rows, partial), local| {
        partial.fill(0);
        scatter_in_batches(rows, origin, Partial::carve(partial, order), 1, local, exec.alone());
    });
    for partial in partials.chunks_exact_mut(Partial::len(order)) {
        let partial = Partial::carve(partial, order);
        add(sums, partial.sums);
        add(matrix, partial.matrix);
    }
}

fn scatter_in_batches<F: Float>(
    rows: Rows<'_, F>,
    origin: &[F],
    total: Partial<'_>,
    chunks: usize,
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let rows = exec.known_rows(rows);
    let packing = Packing::new(rows.columns(), rows.len());
    if const { !HAS_VECTORS } {
        for first in (0..rows.len()).step_by(DEPTH) {
            let chunk = rows.slice(first..first + DEPTH);
            for (column, (total, &origin)) in total.sums.iter_mut().zip(origin).enumerate() {
                let (mut groups, mut sum) = (F::ZERO, F::ZERO);
                for (index, row) in chunk.iter().enumerate() {
                    if index % packing.group() == 0 {
                        (groups, sum) = (groups + sum, F::ZERO);
                    }
                    sum += row[column] - origin;
                }
                *total += (groups + sum).as_f64();
            }
            let terms =
                chunk.iter().map(|row| row.iter().zip(origin).map(|(&value, &origin)| value - origin));
            Unpacked::carve(scratch, packing.order).add_chunk(terms, total.matrix);
        }
        return;
    }
    let packed = aligned::<F>(cast_slice_mut(scratch));
    for batch in rows.chunks(chunks * DEPTH) {
        exec.for_each(
            batch.chunks(DEPTH).zip(packed.chunks_exact_mut(packing.chunk_len())),
            |(rows, chunk)| {
                dispatch!(exec, simd => match packing.band < F::WIDE {
                    true => pack_rows::<F, _, Vector<F, _>>(simd, rows, origin, packing, chunk),
                    false => pack_rows::<F, _, Wide<F, _>>(simd, rows, origin, packing, chunk),
                });
            },
        );
        for chunk in packed.chunks_exact(packing.chunk_len()).take(batch.len().div_ceil(DEPTH)) {
            add(total.sums, &chunk[packing.depth * packing.padded..]);
        }
        add_outer_products(packed, batch.len(), packing, total.matrix, exec);
    }
}

/// Adds the dot product of every two rows, each less `origin`, to the upper triangle of `matrix`.
///
/// The products are taken in `G`, which the scratch is sized for.
///
/// ```
/// use skerry_core::{Exec, Rows};
/// use skerry_kernels::covariance::{add_gram, scratch_len};
///
/// let rows = Rows::from(&[[2.0, 3.0, 4.0], [1.0, 1.0, 0.0]]);
/// let (mut matrix, mut scratch) = ([0.0; 4], [0; scratch_len::<f64>(2, 3, 1)]);
/// add_gram::<f64, f64>(rows, &[1.0; 3], &mut matrix, &mut scratch, Exec::serial());
/// assert_eq!([matrix[0], matrix[1], matrix[3]], [14.0, -3.0, 1.0]);
/// ```
pub fn add_gram<F: Float, G: Float>(
    rows: Rows<'_, F>,
    origin: &[F],
    matrix: &mut [f64],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let packing = Packing::new(rows.len(), rows.columns());
    if const { !HAS_VECTORS } {
        for (first, origin) in (0..).step_by(DEPTH).zip(origin.chunks(DEPTH)) {
            let terms = origin
                .iter()
                .zip(first..)
                .map(|(&origin, column)| rows.iter().map(move |row| gap::<F, G>(row[column], origin)));
            Unpacked::carve(scratch, packing.order).add_chunk(terms, matrix);
        }
        return;
    }
    let packed = aligned::<G>(cast_slice_mut(scratch));
    for (batch, origin) in origin.chunks(CHUNKS * DEPTH).enumerate() {
        let tasks = origin.chunks(DEPTH).zip(packed.chunks_exact_mut(packing.chunk_len())).enumerate();
        exec.for_each(tasks, |(index, (origin, chunk))| {
            let first = (batch * CHUNKS + index) * DEPTH;
            pack_columns(rows.slice_columns(first..first + origin.len()), origin, packing, chunk);
        });
        add_outer_products(packed, origin.len(), packing, matrix, exec);
    }
}

/// `value` − `origin`, taken in `G`.
#[inline(always)]
fn gap<F: Float, G: Float>(value: F, origin: F) -> G {
    G::of(value.as_f64()) - G::of(origin.as_f64())
}

impl<F: Float> Unpacked<'_, F> {
    /// Adds the outer products of one chunk's `terms` to `matrix`.
    #[inline(always)]
    fn add_chunk(self, terms: impl Iterator<Item = impl Iterator<Item = F>>, matrix: &mut [f64]) {
        let order = self.term.len();
        self.triangle.fill(F::ZERO);
        for values in terms {
            self.term.iter_mut().zip(values).for_each(|(to, value)| *to = value);
            let mut start = 0;
            for (row, &left) in self.term.iter().enumerate() {
                for (sum, &right) in self.triangle[start..].iter_mut().zip(&self.term[row..]) {
                    *sum += left * right;
                }
                start += order - row;
            }
        }
        let mut start = 0;
        for row in 0..order {
            add(&mut matrix[row * order..][row..order], &self.triangle[start..]);
            start += order - row;
        }
    }
}

/// Packs a chunk whose terms are the centred rows.
#[inline(always)]
fn pack_rows<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(
    simd: S,
    rows: Rows<'_, F>,
    origin: &[F],
    packing: Packing,
    chunk: &mut [F],
) {
    let (Packing { order, band, padded, depth }, group) = (packing, packing.group());
    let (bands, sums) = chunk.split_at_mut(depth * padded);
    sums.fill(F::ZERO);
    for first in (0..rows.len()).step_by(group) {
        let (group, flat) = (rows.slice(first..first + group), rows.slice(first..rows.len()).as_slice());
        for column in (0..order).step_by(V::LEN) {
            let (origin, mut sum) = (load_front::<F, S, V>(simd, &origin[column..]), V::splat(simd, F::ZERO));
            let terms = &mut bands[(column / band * depth + first) * band..][..group.len() * band];
            for (index, term) in terms.chunks_exact_mut(band).enumerate() {
                // Lanes past the last column reach no result, so they may come from the next row.
                let values = match flat {
                    Some(flat) => &flat[index * order + column..],
                    None => &group.row(index)[column..],
                };
                let centered = load_front::<F, S, V>(simd, values) - origin;
                sum += centered;
                store(centered, &mut term[column % band..]);
            }
            store(sum + load_front::<F, S, V>(simd, &sums[column..]), &mut sums[column..]);
        }
    }
}

/// Packs a chunk whose terms are the centred columns.
fn pack_columns<F: Float, G: Float>(rows: Rows<'_, F>, origin: &[F], packing: Packing, chunk: &mut [G]) {
    for (rows, band) in rows.chunks(packing.band).zip(chunk.chunks_exact_mut(packing.depth * packing.band)) {
        // Rows past the last reach no result, so that one may repeat.
        for first in (0..packing.band).step_by(NARROW) {
            let rows =
                tile_rows::<F, NARROW>(rows, first.min(rows.len() - 1)).map(|row| &row[..origin.len()]);
            for ((column, &origin), term) in
                origin.iter().enumerate().zip(band.chunks_exact_mut(packing.band))
            {
                for (value, row) in term[first..][..NARROW].iter_mut().zip(rows) {
                    *value = gap(row[column], origin);
                }
            }
        }
    }
}

/// Adds the outer products of so many packed `terms` to `matrix`.
fn add_outer_products<F: Float>(
    packed: &[F],
    terms: usize,
    packing: Packing,
    matrix: &mut [f64],
    exec: Exec<'_, impl Known>,
) {
    let Packing { order, band, depth, .. } = packing;
    exec.for_each(matrix.chunks_mut(TASK_BANDS * band * order).enumerate(), |(task, out)| {
        for (first, chunk) in (0..terms).step_by(DEPTH).zip(packed.chunks_exact(packing.chunk_len())) {
            let terms_of = |index: usize| &chunk[index * depth * band..][..DEPTH.min(terms - first) * band];
            for other in task * TASK_BANDS..order.div_ceil(band) {
                for (own, out) in (task * TASK_BANDS..=other).zip(out.chunks_mut(band * order)) {
                    let (left, right) = (terms_of(own), terms_of(other));
                    let block =
                        Block { left, right, out, order, column: other * band, on_diagonal: own == other };
                    dispatch!(wide exec, simd => block.add(simd, band));
                }
            }
        }
    });
}

/// Two bands of a chunk, and the rows of the matrix that belong to the left one.
struct Block<'a, F> {
    left: &'a [F],
    right: &'a [F],
    out: &'a mut [f64],
    order: usize,
    /// Where in those rows the right band starts.
    column: usize,
    on_diagonal: bool,
}

impl<F: Float> Block<'_, F> {
    #[inline(always)]
    fn add<S: Simd>(mut self, simd: S, band: usize) {
        if band == NARROW {
            self.add_rows::<S, Vector<F, S>, NARROW, NARROW>(simd, 0);
        } else if has_wide_registers(simd) {
            self.add_rows::<S, Wide<F, S>, BAND, BAND>(simd, 0);
        } else {
            self.add_rows::<S, Wide<F, S>, BAND, 6>(simd, 0);
            self.add_rows::<S, Wide<F, S>, BAND, 5>(simd, 6);
            self.add_rows::<S, Wide<F, S>, BAND, 5>(simd, 11);
        }
    }

    /// Adds the tiles of `R` rows, from `row` on.
    #[inline(always)]
    fn add_rows<S: Simd, V: SimdFloat<S, Element = F>, const N: usize, const R: usize>(
        &mut self,
        simd: S,
        row: usize,
    ) {
        let Some(out) = self.out.get_mut(row * self.order..).filter(|out| !out.is_empty()) else { return };
        let (left, right) = (self.left.as_chunks::<N>().0, self.right.as_chunks::<N>().0);
        let skipped = if self.on_diagonal { row / V::LEN * V::LEN } else { 0 };
        for offset in (skipped..N.min(self.order - self.column)).step_by(V::LEN) {
            let column = self.column + offset;
            for out in out.chunks_exact(self.order).take(R) {
                prefetch(simd, &out[column]);
                prefetch(simd, &out[(column + V::LEN / 2).min(self.order - 1)]);
                prefetch(simd, &out[(column + V::LEN).min(self.order) - 1]);
            }
            let mut sums = [[F::ZERO; BAND]; R];
            store_all(
                outer_add::<F, S, V, N, R>(simd, (left, row), (right, offset)),
                sums.as_flattened_mut(),
            );
            for (out, sums) in
                out.chunks_exact_mut(self.order).zip(sums.as_flattened().chunks_exact(V::LEN).take(R))
            {
                match out[column..].get_mut(..V::LEN) {
                    Some(out) => add_vectors(simd, out, sums),
                    None => add(&mut out[column..], sums),
                }
            }
        }
    }
}

/// [`add`], for whole vectors of totals.
#[inline(always)]
fn add_vectors<F: Float, S: Simd>(simd: S, totals: &mut [f64], values: &[F]) {
    for (totals, values) in totals.chunks_exact_mut(f64::LANES).zip(values.as_chunks::<{ f64::LANES }>().0) {
        store(
            load(simd, totals)
                + load(
                    simd,
                    &[values[0].as_f64(), values[1].as_f64(), values[2].as_f64(), values[3].as_f64()],
                ),
            totals,
        );
    }
}

#[inline(always)]
fn add<F: Float>(totals: &mut [f64], values: &[F]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += value.as_f64();
    }
}
