//! The log-likelihood of many rows, to twice the precision of their float.
//!
//! An iteration's gain is far below the last bit of an `f32` total, and a chip has no `f64` but in software.

use skerry_core::Float;

use crate::weights::{Weights, finite};

/// What log-densities are multiplied by, so that no sum of them overflows: 2⁻³³.
const SCALE: f64 = 1.0 / (1u64 << 33) as f64;

/// The weighted sum of log-densities, and the sum of the weights. Each is followed by what rounding dropped from it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Likelihood<F>(pub [[F; 2]; 2]);

impl<F: Float> Likelihood<F> {
    /// That of no rows.
    pub const ZERO: Self = Self([[F::ZERO; 2]; 2]);

    /// Adds rows, whose weights are at most 1. A few thousand may be added before a [`merge`](Self::merge).
    #[inline(always)]
    pub fn add(&mut self, log_densities: impl ExactSizeIterator<Item = F>, weights: Weights<'_, F>) {
        let [logs, total] = &mut self.0;
        if weights.are_equal() {
            total[0] += F::of_usize(log_densities.len());
        }
        for (row, log) in log_densities.enumerate() {
            add(logs, weights.at(row) * F::of(SCALE) * log);
            if !weights.are_equal() {
                add(total, weights.at(row));
            }
        }
    }

    /// Adds the rows of another.
    #[inline(never)]
    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            add(own, other[0]);
            let dropped = core::mem::replace(&mut own[1], F::ZERO);
            add(own, dropped + other[1]);
        }
    }

    /// The total weight.
    #[inline(always)]
    pub fn weight<T: Float>(&self) -> T {
        whole(self.0[1])
    }

    /// The weighted sum of the log-densities.
    pub fn total(&self) -> f64 {
        whole::<F, f64>(self.0[0]) / SCALE
    }

    /// Their weighted mean.
    #[inline(always)]
    pub fn mean<T: Float>(&self) -> T {
        self.per_weight(whole(self.0[0]))
    }

    /// How far the mean is above that of an `earlier` likelihood of the same rows.
    #[inline(always)]
    pub fn gain(&self, earlier: &Self) -> F {
        let ([sum, dropped], [earlier_sum, earlier_dropped]) = (self.0[0], earlier.0[0]);
        self.per_weight((sum - earlier_sum) + (dropped - earlier_dropped))
    }

    #[inline(always)]
    fn per_weight<T: Float>(&self, scaled: T) -> T {
        finite(scaled / self.weight::<T>() / T::of(SCALE))
    }
}

/// Knuth's two-sum, which finds exactly what an addition drops.
#[inline(always)]
fn add<F: Float>([sum, dropped]: &mut [F; 2], term: F) {
    let before = *sum;
    *sum += term;
    let taken = *sum - before;
    *dropped += (before - (*sum - taken)) + (term - taken);
}

#[inline(always)]
fn whole<F: Float, T: Float>([sum, dropped]: [F; 2]) -> T {
    T::of(sum.as_f64()) + T::of(dropped.as_f64())
}
