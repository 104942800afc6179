//! How alike two points of a map are: q = 1 / (1 + a d²ᵇ).

use skerry_core::Float;
use skerry_kernels::simd::*;

/// umap-learn fits the curve at so many even steps from 0 to three times the spread.
const SAMPLES: usize = 300;
/// Gauss–Newton steps: enough for full precision at any `min_dist`.
const STEPS: usize = 16;

/// The curve, as 1 / (1 + (d / unit)²ᵇ). Maps are optimised in that unit, so the spread only scales them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Curve<F> {
    pub unit: F,
    pub b: F,
}

impl<F: Float> Curve<F> {
    /// The least-squares fit to 1 below `min_dist`, and exp(−(d − `min_dist`) / `spread`) beyond.
    pub fn fit(min_dist: f64, spread: f64) -> Self {
        let flat = F::of(min_dist / spread);
        // Close to the answer over the whole range, so that plain Gauss–Newton steps converge.
        let (mut log_a, mut b) = (F::of(0.7) - F::of(2.7) * flat, F::of(0.8) + F::of(1.1) * flat);
        for _ in 0..STEPS {
            let [mut aa, mut ab, mut bb, mut a_error, mut b_error] = [F::ZERO; 5];
            for sample in 1..SAMPLES {
                let distance = F::of_usize(3 * sample) / F::of_usize(SAMPLES - 1);
                let log_squared = F::of(2.0) * distance.ln();
                let q = F::ONE / (F::ONE + (log_a + b * log_squared).exp());
                let error = (flat - distance).min(F::ZERO).exp() - q;
                let (by_a, by_b) = (q * (q - F::ONE), q * (q - F::ONE) * log_squared);
                (aa, ab, bb) = (aa + by_a * by_a, ab + by_a * by_b, bb + by_b * by_b);
                (a_error, b_error) = (a_error + by_a * error, b_error + by_b * error);
            }
            let determinant = aa * bb - ab * ab;
            log_a += (bb * a_error - ab * b_error) / determinant;
            b += (aa * b_error - ab * a_error) / determinant;
        }
        Self { unit: F::of(spread) * (-log_a / (b + b)).exp(), b }
    }

    /// The paper's a.
    pub fn a(self) -> F {
        self.unit.powf(-(self.b + self.b))
    }
}

/// x to the power b in four instructions, for x and the result within the normal range.
///
/// A float's bits, read as a number, are its log₂ interpolated between powers of two. So this is a rising,
/// piecewise linear curve that weaves about the true one, exact at b = 1 and within 10% for b up to 2. The
/// errors cancel over distances: maps reach the same loss as with exact powers, in half the time.
#[inline(always)]
pub(crate) fn rough_power<F: Float, S: Simd>(x: Vector<F, S>, b: F) -> Vector<F, S> {
    /// The mean by which that interpolation falls short of log₂.
    const SHORTFALL: f64 = 0.0573;
    let (mantissa_bits, other_bits, bias) =
        if size_of::<F>() == 4 { (23, 9u32, 127.0) } else { (52, 12, 1023.0) };
    // The low bits of 2^mantissa count in ones, which turns bits into a number and back.
    let (whole, octave) = ((1u64 << mantissa_bits) as f64, (1u64 << (mantissa_bits - other_bits)) as f64);
    let from_bits = Vector::<F, S>::from_bits;
    let log = from_bits((x.to_bits() >> other_bits) | splat(x.token(), F::of(whole)).to_bits());
    let log_of_one = F::of(whole + (bias - SHORTFALL) * octave);
    from_bits(log.mul_add(b, (F::ONE - b) * log_of_one).to_bits() << other_bits)
}
