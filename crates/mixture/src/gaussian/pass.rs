//! One pass over the rows, with the E and M steps fused: no probability outlives its block.

use skerry_core::{
    Exec, Float, Known, Rows,
    scratch::{all_of, max, min, product, take, words},
};
use skerry_kernels::simd::HAS_VECTORS;

use super::{
    density::Panel,
    factors::Factoring,
    lanes::lanes,
    likelihood::{Likelihood, Partial},
    model::{Dims, PayloadRef},
    moments::{BLOCK, Batch, Block, RowByRow, Summing, summing_len},
};
use crate::weights::Weights;

/// The most rows that are summed in the model's float, so that little is lost to rounding.
pub(super) const LARGEST_PART: usize = 32 * BLOCK;

/// The rows of a part. There are up to 32, until they reach the largest.
#[inline]
const fn part_len(rows: usize) -> usize {
    min(rows, min(rows.div_ceil(32 * BLOCK) * BLOCK, LARGEST_PART))
}

/// The parts that are summed at once. They are added to the totals in order, so their number changes nothing.
#[inline]
const fn slots(rows: usize, workers: usize) -> usize {
    min(rows.div_ceil(BLOCK), workers.saturating_mul(if workers > 1 { 4 } else { 1 }))
}

/// The words that may be skipped to reach a cache line.
const SLACK: usize = if HAS_VECTORS { 7 } else { 0 };

/// The `words` from the next cache line on, since a vector that straddles two takes longer to load.
#[inline(always)]
fn aligned(words: &mut [u64]) -> &mut [u64] {
    let skipped = (words.as_ptr().addr() / 8).wrapping_neg() % 8;
    &mut words[min(skipped, SLACK)..]
}

/// What a pass finds, with its moments in the float `T`.
pub(super) struct Totals<'a, F, T> {
    /// Of no rows, if they were labelled.
    pub likelihood: Likelihood<F>,
    pub moments: &'a mut [T],
    /// The rest of the scratch, with room for each worker's [`Factoring`].
    pub scratch: &'a mut [u64],
}

impl<F: Float, T: Float> Totals<'_, F, T> {
    /// The words of scratch that a pass needs.
    #[inline]
    pub const fn len(dims: Dims, rows: usize, workers: usize) -> usize {
        let local = all_of(&[SLACK, Panel::<F>::len(dims), summing_len::<F>(dims, part_len(rows))]);
        let summing = all_of(&[
            SLACK,
            words::<F>(product(&[slots(rows, workers), dims.components, dims.in_parts().len()])),
            words::<Likelihood<F>>(slots(rows, workers)),
            product(&[workers, local]),
        ]);
        let moments = words::<T>(product(&[dims.components, dims.in_totals().len()]));
        moments.saturating_add(max(summing, product(&[workers, Factoring::<F>::len(dims)])))
    }
}

/// What a pass reads.
#[derive(Clone, Copy)]
pub(super) struct PassInput<'a, F: Float> {
    pub dims: Dims,
    pub model: PayloadRef<'a, F>,
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    /// Each row's component, in place of the model's probabilities.
    pub labels: Option<&'a [i32]>,
}

impl<F: Float> PassInput<'_, F> {
    /// Sums the rows. In the moments, each counts `gain` times.
    #[inline(always)]
    pub fn totals<'s, T: Float>(
        &self,
        gain: T,
        mut scratch: &'s mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Totals<'s, F, T> {
        let (dims, rows) = (self.dims.known(exec), self.rows.len());
        let totals = take(&mut scratch, dims.components * dims.in_totals().len());
        totals.fill(T::ZERO);
        let (size, len) = (part_len(rows), dims.components * dims.in_parts().len());
        let (slots, mut locals) = (slots(rows, exec.workers()), aligned(scratch));
        let parts: &mut [F] = take(&mut locals, slots * len);
        let likelihoods: &mut [[[F; 2]; 2]] = take(&mut locals, slots);
        let (mut likelihood, mut done) = (Likelihood::ZERO, 0);
        while done < rows {
            let count = (rows - done).div_ceil(size).min(slots);
            let tasks = likelihoods[..count].iter_mut().zip(parts.chunks_exact_mut(len)).enumerate();
            exec.for_each_with(locals, tasks, |(slot, (own, moments)), local| {
                let part = done + slot * size..rows.min(done + (slot + 1) * size);
                *own = match const { HAS_VECTORS } {
                    true => self.sum::<Block<'_, F>>(part, moments, local, exec).0,
                    false => self.sum::<RowByRow<'_, F>>(part, moments, local, exec).0,
                };
            });
            for (slot, &own) in likelihoods[..count].iter().enumerate() {
                likelihood.merge(&Likelihood(own));
                dims.in_totals().beside(dims.in_parts(), |to, from| {
                    for (total, part) in totals[to].iter_mut().zip(&parts[slot * len..][from]) {
                        *total += gain * T::of(part.as_f64());
                    }
                });
            }
            done += count * size;
        }
        Totals { likelihood, moments: totals, scratch }
    }

    /// Writes the moments of a `part` of the rows, and returns its likelihood.
    #[inline(never)]
    fn sum<'s, S: Summing<'s, F>>(
        &self,
        part: core::ops::Range<usize>,
        moments: &mut [F],
        local: &'s mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Likelihood<F> {
        let (dims, parameters) = (self.dims.known(exec), self.model.parameters);
        let (panel, local) = aligned(local).split_at_mut(Panel::<F>::len(dims));
        let (mut panel, mut summing) = (Panel::carve(panel, dims), S::new(local, dims, part.len()));
        moments.fill(F::ZERO);
        let (mut likelihood, mut first) = (Partial::ZERO, part.start);
        while first < part.end {
            let rows = exec.known_rows(self.rows).slice(first..part.end.min(first + BLOCK));
            let batch = Batch {
                dims,
                parameters,
                rows,
                weights: self.weights.known(exec).from(first),
                is_first: first == part.start,
            };
            for row in (0..rows.len().div_ceil(lanes::<F>())).map(|vector| vector * lanes::<F>()) {
                if let Some(labels) = self.labels {
                    panel.assign(&labels[first + row..]);
                } else {
                    panel.score(dims, &self.model, rows, row, exec);
                    // A constant length lets a whole vector of rows be added at once.
                    match rows.len() - row {
                        left if left < lanes::<F>() => {
                            likelihood.add(row, &panel.log_densities[..left], batch.weights);
                        }
                        _ => likelihood.add(row, &panel.log_densities[..lanes::<F>()], batch.weights),
                    }
                }
                summing.take(&batch, row, panel.shares, moments);
            }
            summing.finish(&batch, moments, exec);
            first += BLOCK;
        }
        likelihood.finish()
    }
}
