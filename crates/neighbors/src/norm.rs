//! Comparing points.

use skerry_core::Float;
use skerry_kernels::{
    distance::{NARROW, squared_distance, squared_distances},
    math::{exp, ln},
    simd::*,
};

/// How two points give a *key*: a number that orders pairs as their distances do, and is cheaper.
///
/// A pair has one key, whichever method finds it. Searches order pairs by key, then by row number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    /// Σ (aᵢ − bᵢ)²
    Squared,
    /// Σ |aᵢ − bᵢ|
    Sum,
    /// max |aᵢ − bᵢ|
    Max,
    /// (Σ |aᵢ − bᵢ|ᵖ)^(1/p), which is never under [`Max`](Self::Max).
    Power(f64),
    /// The share of columns that differ.
    Mismatches,
    /// The Jaccard distance.
    Jaccard,
}

impl Norm {
    /// The key of `a` and `b`.
    #[inline(always)]
    pub fn key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F {
        match self {
            Self::Squared => squared_distance(simd, a, b),
            _ => self.other_key(simd, a, b),
        }
    }

    /// The keys of a narrow `row` and [`Float::LANES`] points, whose columns start `stride` values apart.
    #[inline(always)]
    pub fn keys<F: Float, S: Simd>(self, simd: S, row: &[F], columns: &[F], stride: usize) -> Vector<F, S> {
        match self {
            Self::Squared => squared_distances(simd, row, columns.chunks(stride)),
            _ => self.other_keys(simd, row, columns, stride),
        }
    }

    // The rarer norms stay out of line, so that searches are compiled once and stay small.
    #[inline(never)]
    fn other_key<F: Float, S: Simd>(self, simd: S, a: &[F], b: &[F]) -> F {
        simd.vectorize(
            #[inline(always)]
            || match a.len() {
                0..=NARROW => self.fold::<F, S, false>(simd, a.len(), Pair(a, b))[0],
                _ => self.fold::<F, S, true>(simd, a.len(), AlongRows(a, b))[0],
            },
        )
    }

    #[inline(never)]
    fn other_keys<F: Float, S: Simd>(self, simd: S, row: &[F], columns: &[F], stride: usize) -> Vector<F, S> {
        simd.vectorize(
            #[inline(always)]
            || self.fold::<F, S, false>(simd, row.len(), AcrossRows { row, columns, stride }),
        )
    }

    /// The keys, from the pairs of vectors in `values`. If those run `ALONG` one pair of rows, lanes are
    /// combined, and each holds that pair's key.
    #[inline(always)]
    fn fold<F: Float, S: Simd, const ALONG: bool>(
        self,
        simd: S,
        columns: usize,
        values: impl Values<F>,
    ) -> Vector<F, S> {
        let (zero, one) = (splat(simd, F::ZERO), splat(simd, F::ONE));
        let steps = if ALONG { columns.div_ceil(F::LANES) } else { columns };
        macro_rules! over_columns {
            (|$all:ident, $a:ident, $b:ident| $next:expr, $reduce:ident) => {{
                let mut $all = zero;
                for step in 0..steps {
                    let ($a, $b) = values.get(simd, step);
                    $all = $next;
                }
                if ALONG { splat(simd, $all.$reduce()) } else { $all }
            }};
        }
        match self {
            Self::Squared => unreachable!("squares have the kernels' order"),
            Self::Sum => over_columns!(|sum, a, b| sum + (a - b).abs(), reduce_sum),
            Self::Max | Self::Power(_) => {
                let largest = over_columns!(|largest, a, b| largest.max((a - b).abs()), reduce_max);
                let Self::Power(p) = self else { return largest };
                // Relative to the largest gap, no power overflows or vanishes.
                let (unit, p) = (largest.max(F::TINY), F::of(p.min(1e30)));
                let sum = over_columns!(|sum, a, b| sum + exp(ln((a - b).abs() / unit) * p), reduce_sum);
                largest * exp(ln(sum) / p).max(one)
            }
            Self::Mismatches => {
                over_columns!(|count, a, b| count + a.simd_eq(b).select(zero, one), reduce_sum)
                    / F::of_usize(columns)
            }
            Self::Jaccard => {
                let either = over_columns!(
                    |n, a, b| n + (a.simd_eq(zero) & b.simd_eq(zero)).select(zero, one),
                    reduce_sum
                );
                let only = over_columns!(
                    |n, a, b| n + (a.simd_eq(zero) ^ b.simd_eq(zero)).select(one, zero),
                    reduce_sum
                );
                only / either.max(one)
            }
        }
    }
}

/// The two vectors to compare at each step.
trait Values<F: Float> {
    fn get<S: Simd>(&self, simd: S, step: usize) -> (Vector<F, S>, Vector<F, S>);
}

/// One narrow pair, a column at a time, to give the bits of [`AcrossRows`].
struct Pair<'a, F>(&'a [F], &'a [F]);

/// One wide pair. Zeros on both sides add nothing to any norm, so they pad the last vector.
struct AlongRows<'a, F>(&'a [F], &'a [F]);

struct AcrossRows<'a, F> {
    row: &'a [F],
    columns: &'a [F],
    stride: usize,
}

impl<F: Float> Values<F> for Pair<'_, F> {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, step: usize) -> (Vector<F, S>, Vector<F, S>) {
        (splat(simd, self.0[step]), splat(simd, self.1[step]))
    }
}

impl<F: Float> Values<F> for AlongRows<'_, F> {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, step: usize) -> (Vector<F, S>, Vector<F, S>) {
        let first = step * F::LANES;
        (load_padded(simd, &self.0[first..], F::ZERO), load_padded(simd, &self.1[first..], F::ZERO))
    }
}

impl<F: Float> Values<F> for AcrossRows<'_, F> {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, step: usize) -> (Vector<F, S>, Vector<F, S>) {
        (splat(simd, self.row[step]), load(simd, &self.columns[step * self.stride..]))
    }
}
