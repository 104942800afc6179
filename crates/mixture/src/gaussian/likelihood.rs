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

    /// Adds the rows of another.
    #[inline(never)]
    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            add(own.each_mut(), other[0]);
            let dropped = core::mem::replace(&mut own[1], F::ZERO);
            add(own.each_mut(), dropped + other[1]);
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

/// The sums that are kept side by side, for the sake of vectors.
const LANES: usize = 16;

/// The likelihood of up to a few thousand rows, as they are added.
pub(super) struct Partial<F> {
    logs: [[F; LANES]; 2],
    weight: [F; 2],
}

impl<F: Float> Partial<F> {
    /// That of no rows.
    pub const ZERO: Self = Self { logs: [[F::ZERO; LANES]; 2], weight: [F::ZERO; 2] };

    /// Adds the rows from `first` on, which pass no multiple of 16. Their `weights` are at most 1.
    #[inline(always)]
    pub fn add(&mut self, first: usize, log_densities: &[F], weights: Weights<'_, F>) {
        let [sums, dropped] = &mut self.logs;
        let lanes = sums[first % LANES..].iter_mut().zip(&mut dropped[first % LANES..]).zip(log_densities);
        if weights.are_equal() {
            self.weight[0] += F::of_usize(log_densities.len());
            lanes.for_each(|((sum, dropped), &log)| add([sum, dropped], F::of(SCALE) * log));
        } else {
            for (row, ((sum, dropped), &log)) in (first..).zip(lanes) {
                add([sum, dropped], weights.at(row) * F::of(SCALE) * log);
                add(self.weight.each_mut(), weights.at(row));
            }
        }
    }

    /// The likelihood of the rows added.
    #[inline(never)]
    pub fn finish(&self) -> Likelihood<F> {
        let mut logs = [F::ZERO; 2];
        for lane in 0..LANES {
            add(logs.each_mut(), self.logs[0][lane]);
            logs[1] += self.logs[1][lane];
        }
        Likelihood([logs, self.weight])
    }
}

/// Knuth's two-sum, which finds exactly what an addition drops.
#[inline(always)]
fn add<F: Float>([sum, dropped]: [&mut F; 2], term: F) {
    let before = *sum;
    *sum += term;
    let taken = *sum - before;
    *dropped += (before - (*sum - taken)) + (term - taken);
}

#[inline(always)]
fn whole<F: Float, T: Float>([sum, dropped]: [F; 2]) -> T {
    T::of(sum.as_f64()) + T::of(dropped.as_f64())
}
