//! One pass over the rows, with the E and M steps fused: no probability outlives its block.

use skerry_core::{
    Exec, Float, Rows, layout,
    scratch::{min, product, round_up},
};
use skerry_kernels::dispatch;

use super::{
    density::Panel,
    lanes::lanes,
    model::{Dims, PayloadRef},
    moments::{BLOCK, Block},
};
use crate::weights::{Weights, finite};

/// The parts that are summed at once. They are added to the totals in order, so their number changes nothing.
#[inline]
const fn slots(rows: usize, workers: usize) -> usize {
    min(rows.div_ceil(BLOCK), workers.saturating_mul(if workers > 1 { 4 } else { 1 }))
}

/// The values before the moments in the totals.
pub(super) const HEAD: usize = 2;

/// The values in the totals: the weighted log-likelihood and the weight, then each component's moments.
pub(super) const fn totals_len(dims: Dims) -> usize {
    product(&[dims.components, dims.moments_len()]).saturating_add(HEAD)
}

layout! {
    pub(super) struct Pass<F>(dims: Dims, rows: usize, workers: usize) {
        moments: [F; slots(rows, workers), dims.components, dims.moments_len()],
        heads: [[f64; HEAD]; slots(rows, workers)],
        locals: [u64; workers, Panel::<F>::len(dims).saturating_add(Block::<F>::len(dims, rows))],
    }
}

/// What a pass reads.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a, F: Float> {
    pub dims: Dims,
    pub model: PayloadRef<'a, F>,
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    /// Each row's component, in place of the model's probabilities.
    pub labels: Option<&'a [i32]>,
}

impl<F: Float> Evidence<'_, F> {
    /// Adds the rows, counted `gain` times, to `totals`. `scratch` holds a [`Pass`].
    pub fn add_to(&self, totals: &mut [f64], gain: f64, scratch: &mut [u64], exec: Exec<'_>) {
        let (rows, len) = (self.rows.len(), totals.len() - HEAD);
        let pass = Pass::<F>::carve(scratch, self.dims, rows, exec.workers());
        let size = round_up(rows.div_ceil(32).clamp(2 * BLOCK, 32 * BLOCK), BLOCK);
        let mut firsts = (0..rows).step_by(size);
        while firsts.len() > 0 {
            let count = firsts.len().min(pass.heads.len());
            let tasks = pass.moments.chunks_exact_mut(len).zip(&mut *pass.heads).take(count);
            exec.for_each_with(pass.locals, tasks.zip(&mut firsts), |((moments, head), first), local| {
                *head = self.sum(first..rows.min(first + size), moments, local, exec);
            });
            for (moments, head) in pass.moments.chunks_exact(len).zip(&pass.heads[..count]) {
                totals.iter_mut().zip(head).for_each(|(total, part)| *total += gain * part);
                totals[HEAD..]
                    .iter_mut()
                    .zip(moments)
                    .for_each(|(total, part)| *total += gain * part.as_f64());
            }
        }
    }

    /// Writes the moments of a `part` of the rows, and returns its log-likelihood and weight.
    fn sum(
        &self,
        part: core::ops::Range<usize>,
        moments: &mut [F],
        local: &mut [u64],
        exec: Exec<'_>,
    ) -> [f64; HEAD] {
        let Self { dims, model, .. } = self;
        let (panel, block) = local.split_at_mut(Panel::<F>::len(*dims));
        let (mut panel, mut block) =
            (Panel::carve(panel, *dims), Block::<F>::carve(block, *dims, part.len()));
        block.pad(*dims);
        moments.fill(F::ZERO);
        let (mut log_likelihood, mut total) = (0.0, 0.0);
        for first in part.clone().step_by(BLOCK) {
            let rows = self.rows.slice(first..part.end.min(first + BLOCK));
            (0..rows.len()).for_each(|row| block.weights[row] = self.weights.at(first + row));
            if let Some(labels) = self.labels {
                block.probabilities.fill(F::ZERO);
                for (row, &label) in labels[first..][..rows.len()].iter().enumerate() {
                    block.probabilities[Block::<F>::at(row, label as usize, dims.components)] = F::ONE;
                }
            } else {
                for row in (0..rows.len()).step_by(lanes::<F>()) {
                    panel.score(*dims, model, rows, row, exec);
                    for (component, shares) in panel.shares.chunks_exact(lanes::<F>()).enumerate() {
                        let at = Block::<F>::at(row, component, dims.components);
                        block.probabilities[at..][..lanes::<F>()].copy_from_slice(shares);
                    }
                    let weighted = block.weights[row..rows.len()].iter().zip(&*panel.log_densities);
                    for (&weight, &log) in weighted {
                        log_likelihood += (weight * log).as_f64();
                        total += weight.as_f64();
                    }
                }
            }
            dispatch!(exec, simd => block.add(simd, *dims, rows, dims.means(model.parameters), moments));
        }
        [log_likelihood, total]
    }
}

/// The weighted mean log-density of the rows in `totals`, or 0 if there are none.
pub(super) fn mean_log_likelihood(totals: &[f64]) -> f64 {
    if totals[1] > 0.0 { finite(totals[0] / totals[1]) } else { 0.0 }
}
