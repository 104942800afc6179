//! Panels, and the register tile that multiplies rows by them.
//!
//! A *panel* is `F::WIDE` rows stored column by column, so that one wide vector holds a column. Six
//! rows against one panel keep twelve AVX2 registers busy for eight loads, which is enough to run at the
//! processor's multiply-add peak (Goto and van de Geijn, 2008). AVX-512 needs two panels for that.

use skerry_core::{
    Float, Rows,
    scratch::{product, round_up},
};

use crate::simd::*;

/// The rows of a tile. It divides 6, and results do not depend on it.
pub const TILE_ROWS: usize = if HAS_VECTORS { 6 } else { 1 };

/// The rows of a tile of [`add_squared_gaps`]: four leave AVX2 the registers for a column and its differences.
pub const GAP_ROWS: usize = if HAS_VECTORS { 4 } else { 1 };

/// The values in the panels of `rows` rows.
pub const fn panels_len<F: Float>(rows: usize, columns: usize) -> usize {
    product(&[round_up(rows, F::WIDE), columns])
}

/// Writes `row` into `panels` as row number `index`.
#[inline(always)]
pub fn put_row<F: Float>(panels: &mut [F], index: usize, row: &[F]) {
    let panel = &mut panels[index / F::WIDE * F::WIDE * row.len()..][..F::WIDE * row.len()];
    for (column, &value) in panel.chunks_exact_mut(F::WIDE).zip(row) {
        column[index % F::WIDE] = value;
    }
}

/// Writes `rows` as the first [`panels_len`] of `panels`, with `padding` in the lanes after the last row.
///
/// ```
/// use skerry_kernels::tile::{pack, panels_len};
///
/// let mut panel = [0.0; panels_len::<f64>(2, 2)];
/// pack((&[[1.0, 2.0], [3.0, 4.0]]).into(), 9.0, &mut panel);
/// assert_eq!(panel[..3], [1.0, 3.0, 9.0]);
/// assert_eq!(panel[8..11], [2.0, 4.0, 9.0]);
/// ```
#[inline(always)]
pub fn pack<F: Float>(rows: Rows<'_, F>, padding: F, panels: &mut [F]) {
    let whole = rows.len() / F::WIDE * F::WIDE;
    panels[whole * rows.columns()..panels_len::<F>(rows.len(), rows.columns())].fill(padding);
    for (index, row) in rows.iter().enumerate() {
        put_row(panels, index, row);
    }
}

/// The `R` rows from `first` on. Past the last row, that one repeats, so that every tile is full.
#[inline(always)]
pub fn tile_rows<'a, F: Float, const R: usize>(rows: Rows<'a, F>, first: usize) -> [&'a [F]; R] {
    let mut tile = [rows.row(first); R];
    for (offset, row) in tile.iter_mut().enumerate() {
        *row = rows.row((first + offset).min(rows.len() - 1));
    }
    tile
}

/// Adds to `sums[p][r]` the dot products of `rows[r]` with each row of `panels[p]`, from the first column on.
///
/// ```
/// use skerry_kernels::{dispatch, simd::*, tile::{multiply_add, pack}};
///
/// let mut panel = [0.0; 16];
/// pack((&[[1.0, 2.0], [3.0, 4.0]]).into(), 0.0, &mut panel);
/// let dots = dispatch!(wide skerry_core::Exec::serial(), simd => {
///     let [[sums]] = multiply_add::<f64, _, 1, 1>(simd, [&[10.0, 1.0]], [&panel], [[splat_wide(simd, 0.0f64)]]);
///     [sums[0], sums[1]]
/// });
/// assert_eq!(dots, [12.0, 34.0]);
/// ```
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the index is a column of every row")]
pub fn multiply_add<F: Float, S: Simd, const R: usize, const P: usize>(
    simd: S,
    mut rows: [&[F]; R],
    mut panels: [&[F]; P],
    mut sums: [[Wide<F, S>; R]; P],
) -> [[Wide<F, S>; R]; P] {
    // Equal lengths let the compiler drop every bounds check from the loop.
    let columns = panels[0].len() / F::WIDE;
    for row in &mut rows {
        *row = &row[..columns];
    }
    for index in 0..columns {
        for p in 0..P {
            let column;
            (column, panels[p]) = panels[p].split_at(F::WIDE);
            for r in 0..R {
                sums[p][r] = load_wide(simd, column).mul_add(rows[r][index], sums[p][r]);
            }
        }
    }
    sums
}

/// The same tile for factors that are both stored term by term, `N` values each.
///
/// Each side is its terms and a position in them. Row `r` of the result is the sum, over the terms, of the
/// left value at `r` past its position times the right vector at its position.
#[inline(always)]
pub fn outer_add<F: Float, S: Simd, V: SimdFloat<S, Element = F>, const N: usize, const R: usize>(
    simd: S,
    (left, row): (&[[F; N]], usize),
    (right, column): (&[[F; N]], usize),
) -> [V; R] {
    let mut sums = [V::splat(simd, F::ZERO); R];
    assert!(row <= N - R && column <= N - V::LEN);
    for (left, right) in left.iter().zip(right) {
        let right = V::from_slice(simd, &right[column..][..V::LEN]);
        for r in 0..R {
            sums[r] = right.mul_add(left[row + r], sums[r]);
        }
    }
    sums
}

/// Writes a tile's sums to the front of `out`. Code with branches should read them from there: while they stay
/// in variables across it, the compiler spills them inside the tile's loop.
#[inline(always)]
pub fn store_all<S: Simd, V: SimdBase<S>, const R: usize>(sums: [V; R], out: &mut [V::Element]) {
    let out = &mut out[..R * V::LEN];
    for r in 0..R {
        store(sums[r], &mut out[r * V::LEN..]);
    }
}

/// The values that a buffer needs for [`aligned`] to leave `len` of them.
pub const fn aligned_len<F: Float>(len: usize) -> usize {
    len.saturating_add(F::WIDE)
}

/// `buffer` from its first cache line on, so that no wide vector straddles two.
#[inline(always)]
pub fn aligned<F: Float>(buffer: &mut [F]) -> &mut [F] {
    let skipped = buffer.as_ptr().addr().wrapping_neg() / size_of::<F>() % F::WIDE;
    &mut buffer[skipped..]
}

/// Adds to `sums[r]` the squared differences between `rows[r]` and each row of `panel`, from the first column on.
///
/// Unlike the dot-product form, it keeps the digits of short distances. It is fused where the level allows.
///
/// ```
/// use skerry_kernels::{dispatch, simd::*, tile::{add_squared_gaps, pack}};
///
/// let mut panel = [0.0; 16];
/// pack((&[[3.0, 4.0]]).into(), 0.0, &mut panel);
/// let squared = dispatch!(skerry_core::Exec::serial(), simd => {
///     add_squared_gaps::<f64, _, 1>(simd, [&[0.0, 0.0]], &panel, [splat_wide(simd, 0.0f64)])[0][0]
/// });
/// assert_eq!(squared, 25.0);
/// ```
#[inline(always)]
pub fn add_squared_gaps<F: Float, S: Simd, const R: usize>(
    simd: S,
    mut rows: [&[F]; R],
    panel: &[F],
    mut sums: [Wide<F, S>; R],
) -> [Wide<F, S>; R] {
    let columns = panel.len() / F::WIDE;
    for row in &mut rows {
        *row = &row[..columns];
    }
    for (index, column) in (0..columns).zip(panel.chunks_exact(F::WIDE)) {
        let column = load_wide(simd, column);
        for (sum, row) in sums.iter_mut().zip(rows) {
            let gap = column - row[index];
            *sum = gap.mul_add(gap, *sum);
        }
    }
    sums
}
