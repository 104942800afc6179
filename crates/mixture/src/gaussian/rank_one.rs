//! Updating an inverse Cholesky factor W for one more row, in time proportional to its size.
//!
//! A row at the gap δ from the mean, with the share g, makes the covariance (1 − g)(Σ + g δδᵀ) + g R, where R is the
//! regularisation. With z = W δ and sᵢ = 1 + g (z₁² + … + zᵢ²), the first term has the inverse factor whose row i is
//! √(sᵢ₋₁ / sᵢ (1 − g)) × (Wᵢ − g zᵢ / sᵢ₋₁ × Σₖ zₖ Wₖ), over k < i (Gill, Golub, Murray and Saunders, 1974).
//!
//! The second term has full rank, and is left out. That errs by the share g tr(Σ⁻¹R) at most, and rounding by about
//! ε s. Both are charged to the component's leeway, and the factor is derived anew when that runs out. So it is never
//! further from its covariance than [`leeway`], however long the stream.

use skerry_core::Float;

use super::{
    factors::{largest_factor, least_lift, least_variance},
    triangle::{STRIP, visit_strip},
    update::Blend,
};

/// The relative error that a factor may gather.
pub(super) fn leeway<F: Float>() -> F {
    F::of(512.0) * F::EPSILON
}

/// The buffers of an update, each padded to whole strips.
pub(super) struct RankOne<'a, F> {
    /// For each column: δ, and what is left out of its variance. Later, the sum of zₖ Wₖ.
    pub columns: &'a mut [[F; 2]],
    pub whitened: &'a mut [F],
}

impl<F: Float> RankOne<'_, F> {
    /// Updates a packed `triangle` for a row at these `gaps`, if the `leeway` allows it. If this returns false, the
    /// triangle must be derived anew.
    #[inline(never)]
    pub fn apply(
        &mut self,
        triangle: &mut [F],
        gaps: &[F],
        regularization: &[F],
        Blend { rate, kept }: Blend<F>,
        leeway: &mut F,
    ) -> bool {
        if *leeway <= F::ZERO || kept <= F::ZERO {
            return false;
        }
        self.columns.rchunks_exact_mut(STRIP).take(1).for_each(|strip| strip.fill([F::ZERO; 2]));
        for ((column, &gap), &added) in self.columns.iter_mut().zip(gaps).zip(regularization) {
            *column = [gap, added + least_variance::<F>() + least_lift::<F>() * gap * gap];
        }
        let (mut squared, mut trace) = (F::ZERO, F::ZERO);
        for (strip, whitened) in self.whitened.chunks_exact_mut(STRIP).enumerate() {
            let mut sums = [F::ZERO; STRIP];
            visit_strip(
                triangle,
                strip,
                self.columns,
                #[inline(always)]
                |i, &mut [gap, omitted], &mut value| {
                    sums[i] += value * gap;
                    trace += value * value * omitted;
                },
            );
            whitened.copy_from_slice(&sums);
            sums.iter().for_each(|&sum| squared += sum * sum);
            let error = rate * trace / kept + F::EPSILON * (F::ONE + rate * squared);
            // An overflow leaves NaN, which no leeway allows.
            let is_allowed = error < *leeway;
            if !is_allowed {
                return false;
            }
            if (strip + 1) * STRIP >= gaps.len() {
                *leeway -= error;
            }
        }

        self.columns.iter_mut().for_each(|column| column[0] = F::ZERO);
        let mut before = F::ONE;
        for (strip, whitened) in self.whitened.chunks_exact(STRIP).enumerate() {
            let mut rows = [[F::ZERO; 3]; STRIP];
            for (row, &z) in rows.iter_mut().zip(whitened) {
                let after = before + rate * z * z;
                *row = [z, rate * z / before, (before / (after * kept)).sqrt()];
                before = after;
            }
            visit_strip(
                triangle,
                strip,
                self.columns,
                #[inline(always)]
                |i, [sum, _], value| {
                    let [z, pull, scale] = rows[i];
                    (*value, *sum) = (scale * (*value - pull * *sum), *sum + z * *value);
                },
            );
        }
        F::all_within(triangle, largest_factor())
    }
}
