//! How an inverse Cholesky factor is stored.
//!
//! A triangle is packed in strips of [`STRIP`] rows, the last padded with zeros. Each strip holds its corner on the
//! diagonal, then all that lies to the left, both column by column.

use skerry_core::scratch::product;
use skerry_kernels::simd::unrolled;

/// The rows of a strip.
pub(super) const STRIP: usize = 4;
/// The values in a strip's corner.
pub(super) const CORNER: usize = STRIP * (STRIP + 1) / 2;

/// The values in a packed triangle.
#[inline]
pub(super) const fn triangle_len(columns: usize) -> usize {
    let strips = columns.div_ceil(STRIP);
    product(&[strips, strips.saturating_mul(STRIP * STRIP / 2).saturating_add(CORNER - STRIP * STRIP / 2)])
}

/// Where the strip of this number begins.
#[inline(always)]
pub(super) const fn strip_at(strip: usize) -> usize {
    strip * (strip * (STRIP * STRIP / 2) + CORNER - STRIP * STRIP / 2)
}

/// Where row `i` and column `j` ≤ `i` are in a packed triangle.
#[inline]
pub(super) const fn position(i: usize, j: usize) -> usize {
    let (strip, row) = (i / STRIP, i % STRIP);
    strip_at(strip)
        + match j.checked_sub(strip * STRIP) {
            Some(column) => in_corner(row, column),
            None => CORNER + j * STRIP + row,
        }
}

/// Where row `i` and column `j` ≤ `i` are in a strip's corner.
#[inline(always)]
pub(super) const fn in_corner(i: usize, j: usize) -> usize {
    j * STRIP - j * (j + 1) / 2 + i
}

/// Each row `i` of a strip, with each column `j` of a square of it, column by column.
#[inline(always)]
pub(super) fn each_pair(mut body: impl FnMut(usize, usize)) {
    // Two short loops are unrolled where one of 16 is not.
    unrolled(
        STRIP,
        #[inline(always)]
        |j| {
            unrolled(
                STRIP,
                #[inline(always)]
                |i| body(i, j),
            );
        },
    );
}

/// Visits each value of a `strip` of a `triangle`, with its row in the strip and the item of `columns` that belongs
/// to its column. Each column is visited from the top down.
#[inline(always)]
pub(super) fn visit_strip<F, C>(
    triangle: &mut [F],
    strip: usize,
    columns: &mut [C],
    mut visit: impl FnMut(usize, &mut C, &mut F),
) {
    let (corner, left) = triangle[strip_at(strip)..].split_at_mut(CORNER);
    let (earlier, own) = columns[..(strip + 1) * STRIP].split_at_mut(strip * STRIP);
    for (values, column) in left.chunks_exact_mut(STRIP).zip(earlier) {
        unrolled(
            STRIP,
            #[inline(always)]
            |i| visit(i, column, &mut values[i]),
        );
    }
    each_pair(
        #[inline(always)]
        |i, j| {
            if j <= i {
                visit(i, &mut own[j], &mut corner[in_corner(i, j)]);
            }
        },
    );
}
