//! The two floats, behind one trait.

use bytemuck::Pod;
use fearless_simd::{Simd, SimdFloat, SimdFloatElement, SimdSplit, f32x8, f32x16, f64x4, f64x8};
use num_traits::{NumAssign, float::FloatCore};

use crate::compiled::PerFloat;

/// What Skerry's own kernels need of a [`Float`]. Its supertrait is sealed, so no crate can add a float.
///
/// Vectors have the same number of lanes on every target, so layouts and summation orders do too.
pub trait Element: SimdFloatElement<Bits: Pod> {
    /// 32 bytes of this float: one AVX2 register, or two of NEON.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    /// 64 bytes of this float: one row of a register tile.
    type Wide<S: Simd>: SimdFloat<S, Element = Self> + SimdSplit<S, Split = Self::Vector<S>>;

    /// The lanes of a [`Vector`](Self::Vector).
    const LANES: usize = 32 / size_of::<Self>();
    /// The lanes of a [`Wide`](Self::Wide).
    const WIDE: usize = 2 * Self::LANES;

    /// An index as an integer of this float's width, to share a vector's masks.
    fn lane_of(index: u32) -> Self::Bits;
    /// The inverse of [`lane_of`](Self::lane_of).
    fn index_in(lane: Self::Bits) -> u32;
    /// The one of two values that is for this float.
    fn pick<'a, T: PerFloat>(single: &'a T::For<f32>, double: &'a T::For<f64>) -> &'a T::For<Self>
    where
        Self: Float;
}

/// `f32` or `f64`.
///
/// Transcendental functions always come from `libm`, so that turning `std` on cannot change a bit.
///
/// ```
/// use skerry_core::Float;
///
/// fn mean<F: Float>(values: &[F]) -> F {
///     values.iter().sum::<F>() / F::of_usize(values.len())
/// }
/// assert_eq!(mean(&[1.0f32, 2.0]), 1.5);
/// ```
pub trait Float: Element + FloatCore + NumAssign + Pod + Send + Sync {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// The gap between 1 and the next value.
    const EPSILON: Self;
    /// The smallest positive value with full precision.
    const TINY: Self;
    /// The largest magnitude that an input may have, so that sums of squares cannot overflow.
    const LARGEST_INPUT: Self;
    /// The least by which rows that differ at all must differ, so that squares cannot underflow.
    const SMALLEST_SPREAD: Self;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The nearest value to `count`.
    fn of_usize(count: usize) -> Self;
    /// The same value as an `f64`.
    fn as_f64(self) -> f64;
    /// Rounds toward zero, saturating.
    fn as_usize(self) -> usize;
    /// IEEE 754's total order.
    fn total_cmp(&self, other: &Self) -> core::cmp::Ordering;
    /// Whether every value is a number within ±`limit`.
    fn all_within(values: &[Self], limit: Self) -> bool;
    /// The square root.
    fn sqrt(self) -> Self;
    /// e to this power.
    fn exp(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// This value to the power `exponent`.
    fn powf(self, exponent: Self) -> Self;
}

macro_rules! float {
    ($place:tt, $float:ident, $bits:ident, $vector:ident, $wide:ident, inputs: $smallest:literal..=$largest:literal) => {
        #[allow(clippy::unnecessary_cast, reason = "each cast is needed by one of the two floats")]
        impl Element for $float {
            type Vector<S: Simd> = $vector<S>;
            type Wide<S: Simd> = $wide<S>;

            #[inline(always)]
            fn lane_of(index: u32) -> $bits {
                index as $bits
            }
            #[inline(always)]
            fn index_in(lane: $bits) -> u32 {
                lane as u32
            }
            #[inline(always)]
            fn pick<'a, T: PerFloat>(single: &'a T::For<f32>, double: &'a T::For<f64>) -> &'a T::For<Self> {
                (single, double).$place
            }
        }

        #[allow(clippy::unnecessary_cast, reason = "each cast is needed by one of the two floats")]
        impl Float for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $float::INFINITY;
            const EPSILON: Self = $float::EPSILON;
            const TINY: Self = $float::MIN_POSITIVE;
            const LARGEST_INPUT: Self = $largest;
            const SMALLEST_SPREAD: Self = $smallest;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn of_usize(count: usize) -> Self {
                count as $float
            }
            #[inline(always)]
            fn as_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn as_usize(self) -> usize {
                self as usize
            }
            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> core::cmp::Ordering {
                $float::total_cmp(self, other)
            }
            #[inline(always)]
            fn all_within(values: &[Self], limit: Self) -> bool {
                // Magnitudes order as their bits do, with NaN last. Integers vectorise, and need no FPU.
                let room = |value: &Self| limit.to_bits().wrapping_sub(value.to_bits() << 1 >> 1);
                values.iter().fold(0, |signs, value| signs | room(value)).cast_signed() >= 0
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                // Both are correctly rounded; only the first inlines to one instruction.
                #[cfg(feature = "std")]
                return $float::sqrt(self);
                #[cfg(not(feature = "std"))]
                return libm::Libm::<$float>::sqrt(self);
            }
            #[inline]
            fn exp(self) -> Self {
                libm::Libm::<$float>::exp(self)
            }
            #[inline]
            fn ln(self) -> Self {
                libm::Libm::<$float>::log(self)
            }
            #[inline]
            fn powf(self, exponent: Self) -> Self {
                libm::Libm::<$float>::pow(self, exponent)
            }
        }
    };
}

float!(0, f32, u32, f32x8, f32x16, inputs: 1e-12..=1e15);
float!(1, f64, u64, f64x4, f64x8, inputs: 1e-130..=1e140);

/// Adds `term` to `sum`, and keeps what rounding drops in `carry` for the next addition (Kahan, 1965).
///
/// ```
/// let (mut sum, mut carry) = (1e8f32, 0.0);
/// (0..800).for_each(|_| skerry_core::__private::add_carried(&mut sum, &mut carry, 1.0));
/// assert_eq!(sum, 1e8 + 800.0);
/// ```
#[inline]
pub fn add_carried<F: Float>(sum: &mut F, carry: &mut F, term: F) {
    let (before, term) = (*sum, term + *carry);
    *sum += term;
    *carry = term - (*sum - before);
}

/// Scales `row` to length 1, unless it is all zeros. Returns whether it could.
///
/// ```
/// let mut row = [3e-30f32, 0.0];
/// assert!(skerry_core::__private::normalize(&mut row) && row == [1.0, 0.0]);
/// ```
pub fn normalize<F: Float>(row: &mut [F]) -> bool {
    let largest = row.iter().fold(F::ZERO, |largest, value| largest.max(value.abs()));
    if largest == F::ZERO {
        return false;
    }
    // Dividing by the largest value first keeps the squares from underflowing.
    row.iter_mut().for_each(|value| *value /= largest);
    let length = row.iter().map(|&value| value * value).sum::<F>().sqrt();
    row.iter_mut().for_each(|value| *value /= length);
    true
}

/// The Euclidean length of `values`, however small they are.
pub fn length<F: Float>(values: &[F]) -> F {
    let largest = values.iter().fold(F::TINY, |largest, value| largest.max(value.abs()));
    largest * values.iter().map(|&value| value / largest).map(|value| value * value).sum::<F>().sqrt()
}
