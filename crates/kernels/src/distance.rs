//! The one summation order of every distance that decides anything or is reported.
//!
//! Up to [`NARROW`] columns, squares are added from the first column to the last, so vectors can run across
//! rows. Above, they are added in `F::WIDE` lanes along the row. Nothing is fused, so a distance has
//! the same bits at every SIMD level, on every target, whichever method found the pair.

use skerry_core::Float;

use crate::simd::*;

/// The most columns at which vectors run across rows, not along them.
pub const NARROW: usize = 16;

/// Σ (aᵢ − bᵢ)², for rows of the same length.
///
/// ```
/// use skerry_kernels::{dispatch, distance::squared_distance};
///
/// let (a, b) = ([1.0f32; 1000], [1.001; 1000]);
/// let squared = dispatch!(skerry_core::Exec::serial(), simd => squared_distance(simd, &a, &b));
/// assert!((squared.sqrt() - 0.0316).abs() < 1e-4);
/// ```
#[inline(always)]
pub fn squared_distance<F: Float, S: Simd>(simd: S, a: &[F], b: &[F]) -> F {
    let b = &b[..a.len()];
    if a.len() <= NARROW {
        let mut sum = F::ZERO;
        for (&a, &b) in a.iter().zip(b) {
            sum += (a - b) * (a - b);
        }
        return sum;
    }
    let mut sums = splat_wide(simd, F::ZERO);
    for (a, b) in a.chunks_exact(F::WIDE).zip(b.chunks_exact(F::WIDE)) {
        let gap = load_wide(simd, a) - load_wide(simd, b);
        sums += gap * gap;
    }
    let (left_over, last) = (a.len() % F::WIDE, a.len() - F::WIDE);
    if left_over > 0 {
        // The last vector overlaps the one before, and only its new lanes count.
        let gap = load_wide(simd, &a[last..]) - load_wide(simd, &b[last..]);
        let new = lane_numbers::<F, S, Wide<F, S>>(simd).simd_ge(F::of_usize(F::WIDE - left_over));
        sums = new.select(sums + gap * gap, sums);
    }
    sums.reduce_sum()
}

/// The squared distances from `row` to a vector's worth of rows that are stored column by column.
///
/// `columns` yields that vector's values for each value of `row`. Up to [`NARROW`] columns, each lane has the
/// bits of [`squared_distance`].
///
/// ```
/// use skerry_kernels::{dispatch, distance::squared_distances, simd::*};
///
/// let (xs, ys) = ([0.0, 1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 4.0]);
/// let farthest = dispatch!(skerry_core::Exec::serial(), simd => {
///     squared_distances::<f64, _, Vector<f64, _>>(simd, &[0.0, 0.0], [&xs[..], &ys]).reduce_max()
/// });
/// assert_eq!(farthest, 25.0);
/// ```
#[inline(always)]
pub fn squared_distances<'a, F: Float, S: Simd, V: SimdFloat<S, Element = F>>(
    simd: S,
    row: &[F],
    columns: impl IntoIterator<Item = &'a [F]>,
) -> V {
    let mut sums = V::splat(simd, F::ZERO);
    for (&value, column) in row.iter().zip(columns) {
        let gap = V::from_slice(simd, &column[..V::LEN]) - value;
        sums += gap * gap;
    }
    sums
}

/// Σ aᵢ bᵢ, for rows of the same length. Fused where the level allows, so not for reported distances.
///
/// ```
/// use skerry_kernels::{dispatch, distance::dot};
///
/// assert_eq!(dispatch!(skerry_core::Exec::serial(), simd => dot(simd, &[1.0, 2.0], &[3.0, 4.0])), 11.0);
/// ```
#[inline(always)]
pub fn dot<F: Float, S: Simd>(simd: S, a: &[F], b: &[F]) -> F {
    let (a, b) = (a.chunks_exact(F::WIDE), b[..a.len()].chunks_exact(F::WIDE));
    let mut rest = F::ZERO;
    for (&a, &b) in a.remainder().iter().zip(b.remainder()) {
        rest += a * b;
    }
    let mut sums = splat_wide(simd, F::ZERO);
    for (a, b) in a.zip(b) {
        sums = load_wide(simd, a).mul_add(load_wide(simd, b), sums);
    }
    sums.reduce_sum() + rest
}

/// Writes `row − origin` to `centered`, and returns that row's *floor*: half its squared length, lowered by
/// every rounding error that the dot-product form can make.
///
/// For two rows centred on the same origin, `floor(a) + floor(b) − a·b`, summed in any order, is never above
/// half their [`squared_distance`]. So that form, at one multiply-add a value, can rule pairs out, and only
/// the pairs that remain need their distance computed.
///
/// ```
/// use skerry_kernels::{dispatch, distance::{center, dot}};
///
/// let (origin, mut a, mut b) = ([1e6f32, 1e6], [0.0; 2], [0.0; 2]);
/// let bound = dispatch!(skerry_core::Exec::serial(), simd => {
///     let floors = center(simd, &[1e6, 1e6 + 3.0], &origin, &mut a) + center(simd, &[1e6 + 4.0, 1e6], &origin, &mut b);
///     floors - dot(simd, &a, &b)
/// });
/// assert!(12.499 < bound && bound <= 12.5);
/// ```
#[inline(always)]
pub fn center<F: Float, S: Simd>(simd: S, row: &[F], origin: &[F], centered: &mut [F]) -> F {
    let centered = &mut centered[..row.len()];
    for ((centered, &value), &origin) in centered.iter_mut().zip(row).zip(origin) {
        *centered = value - origin;
    }
    floor(dot(simd, centered, centered), row.len())
}

/// The floor that [`center`] returns, from the centred row's squared length.
#[inline(always)]
pub(crate) fn floor<F: Float>(squared_length: F, columns: usize) -> F {
    // In units of ε times the two half-lengths: the length and the product each err by up to columns / 2,
    // the product's running sum by as much again, the exact distance by columns / 8, and the centring and
    // the last additions by a few. Products that underflow lose less than TINY each.
    let columns = F::of_usize(columns);
    let slack = (F::of(1.75) * columns + F::of(32.0)) * F::EPSILON;
    squared_length * F::of(0.5) * (F::ONE - slack) - columns * F::TINY
}
