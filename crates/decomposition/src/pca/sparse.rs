//! PCA of sparse rows. Subtracting the mean μ would fill in every zero, so it is subtracted from products instead:
//! C v = Σᵢ xᵢ tᵢ − μ Σᵢ tᵢ, where tᵢ = xᵢ·v − μ·v.

use skerry_core::{
    Exec, Float, Known, Parts, Rows, Shape, SparseRows, layout,
    scratch::{all_of, any_of, max, min, product, round_up, take, words},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    sparse::{gather, scatter, tabulate},
    tile::{aligned, aligned_len},
};

use super::{
    Pca,
    direct::Tall,
    lanczos::{self, Lanczos, NARROW_BLOCK},
    model::Dims,
};

/// The most columns whose covariance is formed for sparse rows.
pub(super) const MOST_DIRECT_COLUMNS: usize = 8192;
/// The rows that are written out at once for it.
pub(super) const TILE_ROWS: usize = if HAS_VECTORS { 2048 } else { 16 };

/// The columns up to which the covariance is formed: a Lanczos basis would not fit in them.
pub(super) const fn direct_columns(wanted: usize) -> usize {
    lanczos::basis_len(wanted)
}

pub(super) const fn scratch_len<F: Float>(options: &Pca, shape: Shape, workers: usize) -> usize {
    let wanted = options.most_components(shape);
    let narrow = Shape::new(shape.rows, min(shape.columns, min(direct_columns(wanted), MOST_DIRECT_COLUMNS)));
    let tile = words::<F>(product(&[min(shape.rows, TILE_ROWS), narrow.columns]));
    // Fewer rows can mean fewer components, and so a basis that fits.
    let iterated = min(wanted, shape.columns / 9);
    any_of(&[
        all_of(&[Tall::<F>::len(narrow, wanted, workers), tile]),
        if shape.columns > direct_columns(1) { Lanczos::<F>::len(shape, iterated, workers) } else { 0 },
        options.largest_model(shape).sparse_scratch_len::<F>(workers),
    ])
}

/// The rows' parts, each with sums of its own. Those must cost little beside its values.
const fn parts(shape: Shape) -> Parts {
    Parts::new(shape.rows, 1, max(min(shape.stored() / 8 / max(shape.columns, 1), 32), 1).next_power_of_two())
}

/// The words that [`apply`] needs for this shape, or a smaller one.
pub(super) const fn apply_len<F: Float>(shape: Shape) -> usize {
    let sums = min(product(&[32, shape.columns]), all_of(&[shape.stored() / 4, shape.columns]));
    all_of(&[
        32 * NARROW_BLOCK,
        words::<F>(aligned_len::<F>(product(&[all_of(&[sums, shape.columns]), NARROW_BLOCK]))),
    ])
}

/// Adds `factor` × C times each of [`NARROW_BLOCK`] `vectors` to the rows of `out`, for C about the `origin`.
pub(super) fn apply<F: Float>(
    (rows, origin): (SparseRows<'_, F>, &[F]),
    (vectors, factor): (Rows<'_, F>, f64),
    out: &mut [F],
    mut scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (size, parts) = (rows.columns() * NARROW_BLOCK, parts(skerry_core::Input::from(rows).shape()));
    let totals = take::<[f64; NARROW_BLOCK]>(&mut scratch, parts.count());
    let (table, sums) =
        aligned(take::<F>(&mut scratch, aligned_len::<F>((1 + parts.count()) * size))).split_at_mut(size);
    tabulate(vectors, NARROW_BLOCK, table, exec);
    let mut shifts = [F::ZERO; NARROW_BLOCK];
    along(origin, table, &mut shifts, exec);
    let (table, tasks) = (&*table, rows.chunks(parts.size()).zip(sums.chunks_mut(size)).zip(&mut *totals));
    exec.for_each(tasks, |((rows, sums), totals)| {
        sums.fill(F::ZERO);
        dispatch!(wide exec, simd => {
            let (mut scores, mut total) = ([F::ZERO; NARROW_BLOCK], [0.0; NARROW_BLOCK]);
            for (index, row) in rows.iter().enumerate() {
                // The end of each row is mispredicted, which keeps the processor from reading ahead.
                for &column in rows.row((index + 2).min(rows.len() - 1)).0 {
                    prefetch(simd, &table[column as usize * NARROW_BLOCK]);
                    prefetch(simd, &sums[column as usize * NARROW_BLOCK]);
                }
                gather(simd, row, table, &mut scores);
                for lane in 0..NARROW_BLOCK {
                    scores[lane] = F::of((scores[lane] - shifts[lane]).as_f64() * factor);
                    total[lane] += scores[lane].as_f64();
                }
                scatter(simd, row, &scores, sums);
            }
            *totals = total;
        });
    });

    let (first, others) = sums[..parts.count() * size].split_at_mut(size);
    let total: [F; NARROW_BLOCK] =
        core::array::from_fn(|lane| F::of(totals.iter().map(|own| own[lane]).sum()));
    exec.for_each(first.chunks_mut(1024 * NARROW_BLOCK).enumerate(), |(task, lines)| {
        for part in others.chunks(size) {
            lines.iter_mut().zip(&part[task * 1024 * NARROW_BLOCK..]).for_each(|(sum, &own)| *sum += own);
        }
        for (line, &mean) in lines.as_chunks_mut::<NARROW_BLOCK>().0.iter_mut().zip(&origin[task * 1024..]) {
            line.iter_mut().zip(total).for_each(|(sum, total)| *sum -= mean * total);
        }
    });
    let lines = first.as_chunks::<NARROW_BLOCK>().0;
    exec.for_each(out.chunks_mut(rows.columns()).enumerate(), |(lane, out)| {
        out.iter_mut().zip(lines).for_each(|(value, line)| *value += line[lane]);
    });
}

/// Writes `origin` times a `table` to `out`, which is as long as a line.
fn along<F: Float>(origin: &[F], table: &[F], out: &mut [F], exec: Exec<'_, impl Known>) {
    let width = out.len();
    dispatch!(exec, _simd => for (part, out) in out.chunks_mut(NARROW_BLOCK).enumerate() {
        let mut sums = [0.0; NARROW_BLOCK];
        for (line, mean) in table.chunks_exact(width).zip(origin) {
            let line = &line[part * NARROW_BLOCK..][..NARROW_BLOCK];
            (0..NARROW_BLOCK).for_each(|lane| sums[lane] += line[lane].as_f64() * mean.as_f64());
        }
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out = F::of(sum));
    });
}

layout! {
    struct Projection<F>(dims: Dims, workers: usize) {
        table: [F; aligned_len::<F>(product(&[dims.columns, dims.width()]))],
        shifts: [F; dims.width()],
        lines: [u64; workers, words::<F>(dims.width())],
    }
}

impl Dims {
    const fn width(self) -> usize {
        round_up(self.components, NARROW_BLOCK)
    }

    pub const fn sparse_scratch_len<F: Float>(self, workers: usize) -> usize {
        Projection::<F>::len(self, workers)
    }

    /// Writes the scores of `rows` along `axes` through `mean`.
    pub fn project_sparse<F: Float>(
        self,
        (rows, mean): (SparseRows<'_, F>, &[F]),
        axes: Rows<'_, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        const TASK_ROWS: usize = 1024;
        let Projection { table, shifts, lines } = Projection::<F>::carve(scratch, self, exec.workers());
        let table = aligned(table);
        tabulate(axes, self.width(), table, exec);
        along(mean, table, shifts, exec);
        let tasks = rows.chunks(TASK_ROWS).zip(out.chunks_mut(TASK_ROWS * self.components));
        exec.for_each_with(lines, tasks, |(rows, out), mut local| {
            let line = take::<F>(&mut local, self.width());
            dispatch!(wide exec, simd => for (row, scores) in rows.iter().zip(out.chunks_exact_mut(self.components)) {
                gather(simd, row, table, line);
                scores.iter_mut().zip(&*line).zip(&*shifts).for_each(|((score, &sum), &shift)| *score = sum - shift);
            });
        });
    }
}
