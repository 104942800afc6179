//! Vector `exp` and `ln`, within 3 units in the last place.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use skerry_core::Float;

use crate::simd::*;

/// ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
const LN_2_HIGH: f64 = 355.0 / 512.0;
const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;

/// 1/n!
const EXP_SERIES: [f64; 14] = {
    let (mut terms, mut n) = ([1.0; 14], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// 2/(2n + 1)
const ATANH_SERIES: [f64; 11] = {
    let (mut terms, mut n) = ([2.0; 11], 1);
    while n < terms.len() {
        terms[n] = 2.0 / (2 * n + 1) as f64;
        n += 1;
    }
    terms
};

/// The parameters of a float's format, and the terms of each series that reach its precision.
struct Format {
    mantissa_bits: u32,
    bias: f64,
    exp_terms: usize,
    atanh_terms: usize,
}

#[inline(always)]
const fn format<F>() -> Format {
    match size_of::<F>() {
        4 => Format { mantissa_bits: 23, bias: 127.0, exp_terms: 8, atanh_terms: 5 },
        _ => Format { mantissa_bits: 52, bias: 1023.0, exp_terms: 14, atanh_terms: 11 },
    }
}

/// e to the power of each lane.
///
/// With x = n ln 2 + r and |r| ≤ ln 2 / 2, eˣ = 2ⁿ eʳ. Results near or under the smallest normal value are
/// 0, and those near or over the largest stay finite. No lane may be NaN.
///
/// ```
/// use skerry_kernels::{dispatch, math::exp, simd::*};
///
/// let e = dispatch!(skerry_core::Exec::serial(), simd => exp(splat(simd, 1.0f32))[0]);
/// assert!((e - core::f32::consts::E).abs() < 1e-6);
/// ```
#[inline(always)]
pub fn exp<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(x: V) -> V {
    if const { HAS_VECTORS } { exp_at_once(x) } else { lane_by_lane(x, exp_of_one) }
}

/// One lane of [`exp`], for a target with no vectors.
#[inline(never)]
pub fn exp_of_one<F: Float, S: Simd>(simd: S, x: F) -> F {
    exp_at_once(splat(simd, x))[0]
}

#[inline(always)]
fn exp_at_once<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(x: V) -> V {
    let format = format::<F>();
    let (lowest, highest) =
        (constant(x, (1.5 - format.bias) * LN_2), constant(x, (format.bias + 0.25) * LN_2));
    let clamped = at_most(at_least(x, lowest), highest);
    // Adding 1.5 × 2^mantissa rounds to a whole number, and leaves it in the low bits.
    let rounder = constant(x, 1.5 * (1u64 << format.mantissa_bits) as f64);
    let shifted = clamped.mul_add(constant(x, LOG2_E), rounder);
    let n = shifted - rounder;
    let r = n.mul_add(constant(x, -LN_2_LOW), n.mul_add(constant(x, -LN_2_HIGH), clamped));
    let power = polynomial(r, &EXP_SERIES[..format.exp_terms]);
    let scaled = V::from_bits(power.to_bits() + (shifted.to_bits() << format.mantissa_bits));
    x.simd_lt(lowest).select(constant(x, 0.0), scaled)
}

/// The natural logarithm of each lane, which must be finite. Lanes under [`Float::TINY`] count as that.
///
/// With x = 2ⁿ m and √½ ≤ m < √2, ln x = n ln 2 + 2 atanh((m − 1) / (m + 1)).
///
/// ```
/// use skerry_kernels::{dispatch, math::ln, simd::*};
///
/// let log = dispatch!(skerry_core::Exec::serial(), simd => ln(splat(simd, 10.0f64))[0]);
/// assert!((log - core::f64::consts::LN_10).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn ln<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(x: V) -> V {
    if const { HAS_VECTORS } { ln_at_once(x) } else { lane_by_lane(x, ln_of_one) }
}

/// One lane of [`ln`], for a target with no vectors.
#[inline(never)]
pub fn ln_of_one<F: Float, S: Simd>(simd: S, x: F) -> F {
    ln_at_once(splat(simd, x))[0]
}

#[inline(always)]
fn ln_at_once<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(x: V) -> V {
    let format = format::<F>();
    let bits = at_least(x, constant(x, F::TINY.as_f64())).to_bits();
    let (one, root_half) = (constant(x, 1.0).to_bits(), constant(x, FRAC_1_SQRT_2).to_bits());
    let biased = (bits + (one - root_half)) >> format.mantissa_bits;
    let m = V::from_bits(bits + one - (biased << format.mantissa_bits));
    // The low bits of 2^mantissa count in ones, which turns the exponent into a float.
    let whole = (1u64 << format.mantissa_bits) as f64;
    let n = V::from_bits(biased | constant(x, whole).to_bits()) - constant(x, whole + format.bias);
    let s = (m - constant(x, 1.0)) / (m + constant(x, 1.0));
    let series = polynomial(s * s, &ATANH_SERIES[..format.atanh_terms]);
    n.mul_add(constant(x, LN_2_HIGH), s.mul_add(series, n * constant(x, LN_2_LOW)))
}

/// Without vectors, a whole vector's arithmetic inlined is a copy for each lane at each call.
#[inline(always)]
fn lane_by_lane<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(mut x: V, one: fn(S, F) -> F) -> V {
    let simd = x.token();
    x.as_mut_slice().iter_mut().for_each(|lane| *lane = one(simd, *lane));
    x
}

/// `value` in every lane of a vector `like` another.
#[inline(always)]
fn constant<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(like: V, value: f64) -> V {
    splat_any(like.token(), F::of(value))
}

// Without vectors, `max` and `min` are calls that mind NaN.
#[inline(always)]
fn at_least<S: Simd, V: SimdFloat<S>>(x: V, least: V) -> V {
    if HAS_VECTORS { x.max(least) } else { x.simd_lt(least).select(least, x) }
}

#[inline(always)]
fn at_most<S: Simd, V: SimdFloat<S>>(x: V, most: V) -> V {
    if HAS_VECTORS { x.min(most) } else { x.simd_gt(most).select(most, x) }
}

/// Horner's rule, from the constant term up.
#[inline(always)]
fn polynomial<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(x: V, coefficients: &[f64]) -> V {
    let last = coefficients.len() - 1;
    let mut sum = constant(x, coefficients[last]);
    unrolled(
        last,
        #[inline(always)]
        |done| sum = sum.mul_add(x, constant(x, coefficients[last - 1 - done])),
    );
    sum
}
