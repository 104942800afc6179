//! The rows that are scored at once: a wide vector of them, or one where the target has no vectors.
//!
//! Every lane gets the same arithmetic either way, so a row has the same bits in any batch and on any target.

use core::ops::{Add, Div, Mul, Sub};

use skerry_core::Float;
use skerry_kernels::{math, simd::*};

/// The rows that are scored at once.
pub(super) const fn lanes<F: Float>() -> usize {
    if HAS_VECTORS { F::WIDE } else { 1 }
}

/// Arithmetic on one value for each of [`lanes`] rows.
pub(super) trait Lanes<F: Float>: Copy {
    type V: Copy
        + Add<Output = Self::V>
        + Sub<Output = Self::V>
        + Mul<Output = Self::V>
        + Div<Output = Self::V>;

    fn splat(self, value: F) -> Self::V;
    /// The first of `values`.
    fn get(self, values: &[F]) -> Self::V;
    /// Writes to the front of `out`.
    fn put(self, value: Self::V, out: &mut [F]);
    /// a × b + c.
    fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V;
    /// `then` where a < b, and `otherwise` elsewhere.
    fn if_less(self, a: Self::V, b: Self::V, then: Self::V, otherwise: Self::V) -> Self::V;
    fn exp(self, x: Self::V) -> Self::V;
    fn ln(self, x: Self::V) -> Self::V;
}

/// A wide vector of rows.
#[derive(Clone, Copy)]
pub(super) struct Many<S>(pub S);

impl<F: Float, S: Simd> Lanes<F> for Many<S> {
    type V = Wide<F, S>;

    #[inline(always)]
    fn splat(self, value: F) -> Self::V {
        splat_wide(self.0, value)
    }
    #[inline(always)]
    fn get(self, values: &[F]) -> Self::V {
        load_wide(self.0, values)
    }
    #[inline(always)]
    fn put(self, value: Self::V, out: &mut [F]) {
        store(value, out);
    }
    #[inline(always)]
    fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V {
        a.mul_add(b, c)
    }
    #[inline(always)]
    fn if_less(self, a: Self::V, b: Self::V, then: Self::V, otherwise: Self::V) -> Self::V {
        a.simd_lt(b).select(then, otherwise)
    }
    #[inline(always)]
    fn exp(self, x: Self::V) -> Self::V {
        math::exp(x)
    }
    #[inline(always)]
    fn ln(self, x: Self::V) -> Self::V {
        math::ln(x)
    }
}

/// One row.
#[derive(Clone, Copy)]
pub(super) struct One<S>(pub S);

impl<F: Float, S: Simd> Lanes<F> for One<S> {
    type V = F;

    #[inline(always)]
    fn splat(self, value: F) -> F {
        value
    }
    #[inline(always)]
    fn get(self, values: &[F]) -> F {
        values[0]
    }
    #[inline(always)]
    fn put(self, value: F, out: &mut [F]) {
        out[0] = value;
    }
    #[inline(always)]
    fn mul_add(self, a: F, b: F, c: F) -> F {
        a * b + c
    }
    #[inline(always)]
    fn if_less(self, a: F, b: F, then: F, otherwise: F) -> F {
        if a < b { then } else { otherwise }
    }
    #[inline(always)]
    fn exp(self, x: F) -> F {
        math::exp_of_one(self.0, x)
    }
    #[inline(always)]
    fn ln(self, x: F) -> F {
        math::ln_of_one(self.0, x)
    }
}
