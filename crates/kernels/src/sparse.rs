//! Products of a sparse row and a dense *table*, which has a line of whole wide vectors for each column.

use skerry_core::{Exec, Float, Known, Rows};

use crate::simd::*;

/// The wide vectors of a line that are added up at once. They fill half of AVX2's registers.
const TOGETHER: usize = 4;

/// Writes the row times the `table` to `out`, which is as long as a line: Σ value × the line of its column.
///
/// ```
/// use skerry_kernels::{dispatch, sparse::gather};
///
/// let (table, mut out) = ([[1.0; 8], [2.0; 8], [3.0; 8]], [0.0f64; 8]);
/// dispatch!(skerry_core::Exec::serial(), simd => gather(simd, (&[0, 2], &[10.0, 1.0]), table.as_flattened(), &mut out));
/// assert_eq!(out, [13.0; 8]);
/// ```
#[inline(always)]
pub fn gather<F: Float, S: Simd>(simd: S, row: (&[u32], &[F]), table: &[F], out: &mut [F]) {
    let (width, mut first) = (out.len(), 0);
    while first < width {
        let (table, out) = ((&table[first..], width), &mut out[first..]);
        first += match out.len() / F::WIDE {
            1 => gather_part::<F, S, 1>(simd, row, table, out),
            2 => gather_part::<F, S, 2>(simd, row, table, out),
            3 => gather_part::<F, S, 3>(simd, row, table, out),
            _ => gather_part::<F, S, TOGETHER>(simd, row, table, out),
        };
    }
}

/// The first `N` vectors of that, from lines that are `width` apart. Returns the number of their values.
#[inline(always)]
fn gather_part<F: Float, S: Simd, const N: usize>(
    simd: S,
    (indices, values): (&[u32], &[F]),
    (table, width): (&[F], usize),
    out: &mut [F],
) -> usize {
    let mut sums = [splat_wide(simd, F::ZERO); N];
    for (&column, &value) in indices.iter().zip(values) {
        let line = &table[column as usize * width..][..N * F::WIDE];
        for part in 0..N {
            sums[part] = load_wide(simd, &line[part * F::WIDE..]).mul_add(value, sums[part]);
        }
    }
    crate::tile::store_all(sums, out);
    N * F::WIDE
}

/// Adds value × `line` to the `table`'s line for each column of the row.
#[inline(always)]
pub fn scatter<F: Float, S: Simd>(simd: S, (indices, values): (&[u32], &[F]), line: &[F], table: &mut [F]) {
    for (part, added) in line.chunks_exact(F::WIDE).enumerate() {
        let added = load_wide(simd, added);
        for (&column, &value) in indices.iter().zip(values) {
            let sums = &mut table[column as usize * line.len() + part * F::WIDE..][..F::WIDE];
            store(added.mul_add(value, load_wide(simd, sums)), sums);
        }
    }
}

/// Makes a `table` of the columns of `rows`, in lines of `width` values that end in zeros.
pub fn tabulate<F: Float>(rows: Rows<'_, F>, width: usize, table: &mut [F], exec: Exec<'_, impl Known>) {
    const TASK_COLUMNS: usize = 512;
    let tasks = table[..rows.columns() * width].chunks_mut(TASK_COLUMNS * width).enumerate();
    exec.for_each(tasks, |(task, lines)| {
        lines.fill(F::ZERO);
        // A few lines at a time stay in the first cache until they are whole.
        for (lines, first) in lines.chunks_mut(32 * width).zip((task * TASK_COLUMNS..).step_by(32)) {
            for (lane, row) in rows.iter().enumerate() {
                lines
                    .chunks_exact_mut(width)
                    .zip(&row[first..])
                    .for_each(|(line, &value)| line[lane] = value);
            }
        }
    });
}
