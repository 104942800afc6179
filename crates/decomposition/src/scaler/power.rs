//! The Box-Cox and Yeo-Johnson curves, in a form that neither overflows nor cancels.
//!
//! With E(r, t) = (eʳᵗ − 1) / r, Box-Cox is E(λ, ln x). Yeo-Johnson is E(λ, ln(1 + x)) from 0 up, and
//! E(λ − 2, −ln(1 − x)) below. Columns such as years have a huge λ, at which these overflow, or round to one
//! value. So a curve is measured from a *pivot* among the column's values, where it is 0 and has slope 1 in
//! t. That is an affine change, which standardising undoes.

use skerry_kernels::{
    math::{exp, ln},
    simd::*,
};

/// Curves are computed in `f64` for both floats.
pub(super) type Lanes<S> = Wide<f64, S>;

/// Far above any likely λ, and its product with any logarithm is finite.
pub(super) const LARGEST_LAMBDA: f64 = 1e150;
/// Where values saturate, so that no product or sum of two is NaN.
const HUGE: f64 = 1e150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(super) enum Family {
    BoxCox,
    YeoJohnson,
}

impl Family {
    /// What is added to |x| before its logarithm is taken.
    fn lift(self) -> f64 {
        if self == Self::BoxCox { 0.0 } else { 1.0 }
    }

    /// The x whose t is 0, and so the pivot of the bare curve.
    pub(super) fn neutral(self) -> f64 {
        1.0 - self.lift()
    }

    /// The least pivot that can be divided by.
    pub(super) fn least_pivot(self) -> f64 {
        if self == Self::BoxCox { f64::MIN_POSITIVE } else { f64::MIN }
    }

    /// The t of `x`.
    pub(super) fn log(self, x: f64) -> f64 {
        if self == Self::BoxCox { libm::log(x) } else { libm::log1p(x.abs()).copysign(x) }
    }

    /// The x of `t`.
    pub(super) fn unlog(self, t: f64) -> f64 {
        if self == Self::BoxCox { libm::exp(t) } else { libm::expm1(t.abs()).copysign(t) }
    }

    /// The t of each `x`, less that of `from`, which has the same sign or is 0.
    #[inline(always)]
    pub(super) fn log_gap<S: Simd>(self, x: Lanes<S>, from: Lanes<S>) -> Lanes<S> {
        let base = from.abs() + self.lift();
        let ratio = ((x.abs() + self.lift()) / base).min(f64::MAX);
        // Near 1, the logarithm needs the digits that the ratio has lost.
        let lost = ((x.abs() - from.abs()) / base - (ratio - 1.0)) / ratio;
        let gap = ln(ratio) + (ratio - 1.0).abs().simd_lt(0.5).select(lost, splat_wide(x.token(), 0.0));
        x.simd_lt(0.0).select(-gap, gap)
    }
}

/// E(`rate`, `t`).
#[inline(always)]
pub(super) fn growth<S: Simd>(rate: Lanes<S>, t: Lanes<S>) -> Lanes<S> {
    let power = rate * t;
    // (eᵃ − 1) / a as a series, where the subtraction would cancel.
    let mut series = splat_wide(t.token(), 1.0);
    for n in (2..=8).rev() {
        series = (power * (1.0 / f64::from(n))).mul_add(series, 1.0);
    }
    let direct = (exp(power) - 1.0) * rate.recip();
    power.abs().simd_lt(0.0625).select(series * t, direct).max(-HUGE).min(HUGE)
}

/// One column's curve.
#[derive(Clone, Copy, Debug)]
pub(super) struct Curve {
    pub family: Family,
    pub lambda: f64,
    pub pivot: f64,
    /// The r on the pivot's side of 0, where the curve is E(r, t − the pivot's t).
    pub near_rate: f64,
    /// The r on the other side, where the curve is `offset` + `gain` × E(r, t).
    pub far_rate: f64,
    pub offset: f64,
    pub gain: f64,
}

impl Curve {
    pub(super) fn new(family: Family, lambda: f64, pivot: f64) -> Self {
        let (near_rate, far_rate) = if pivot < 0.0 { (lambda - 2.0, lambda) } else { (lambda, lambda - 2.0) };
        let t = -family.log(pivot);
        let offset = if near_rate == 0.0 { t } else { libm::expm1(near_rate * t) / near_rate };
        let (offset, gain) = (offset.clamp(-HUGE, HUGE), libm::exp(near_rate * t).clamp(1.0 / HUGE, HUGE));
        Self { family, lambda, pivot, near_rate, far_rate, offset, gain }
    }

    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let near = if self.pivot < 0.0 { x.simd_lt(0.0) } else { x.simd_ge(0.0) };
        let t = self.family.log_gap(x, either(x, near, self.pivot, 0.0));
        growth(either(x, near, self.near_rate, self.far_rate), t)
            .mul_add(either(x, near, 1.0, self.gain), either(x, near, 0.0, self.offset))
    }

    /// The x at which the curve is `value`, or comes nearest to it.
    pub(super) fn invert(&self, value: f64) -> f64 {
        let shrink = |rate: f64, value: f64| match rate {
            0.0 => value,
            _ => libm::log1p((rate * value).max(f64::EPSILON - 1.0)) / rate,
        };
        let (sign, value) = (if self.pivot < 0.0 { -1.0 } else { 1.0 }, value.clamp(-HUGE, HUGE));
        if self.family == Family::YeoJohnson && sign * value < sign * self.offset {
            return self.family.unlog(shrink(self.far_rate, (value - self.offset) / self.gain));
        }
        let (gap, lift) = (sign * shrink(self.near_rate, value), self.family.lift());
        let base = self.pivot.abs() + lift;
        sign * if gap > -0.5 {
            self.pivot.abs() + base * libm::expm1(gap)
        } else {
            base * libm::exp(gap) - lift
        }
    }
}

/// `chosen` in the lanes of `mask`, and `other` in the rest.
#[inline(always)]
fn either<S: Simd>(
    like: Lanes<S>,
    mask: <Lanes<S> as SimdBase<S>>::Mask,
    chosen: f64,
    other: f64,
) -> Lanes<S> {
    select(mask, splat_wide(like.token(), chosen), splat_wide(like.token(), other))
}
