//! Mini-batch k-means (Sculley, 2010): each centre is the running mean of the rows that it has won.

use skerry_core::{
    Float, Known, Shape, Stream, layout,
    scope::{Branch, branch},
    scratch::min,
};

use super::{
    large::Large,
    lloyd::{Buffers, Lloyd, front, shape},
    mean::{Compensation, RunningMean},
    scan::Scan,
};

/// Learning from mini-batches.
pub(super) const BATCHES: Branch = branch("mini-batch k-means");

/// The batches without a new low in the smoothed inertia after which a restart has converged.
const PATIENCE: usize = 10;

layout! {
    pub(super) struct Batch<F>(shape: Shape, clusters: usize, size: usize) {
        rows: [F; min(size, shape.rows), shape.columns],
        weights: [F; min(size, shape.rows)],
        /// The weight that each centre has won so far.
        won: [F; clusters],
        carries: [u64; Compensation::<F>::len(clusters, shape.columns)],
    }
}

/// How the batches' inertia has gone.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InertiaTrend<F> {
    pub batches: usize,
    /// The smoothed inertia for each unit of weight, and its least value so far.
    inertia: Option<(F, F)>,
    since_least: usize,
}

impl<'a, F: Float, K: Known> Lloyd<'a, F, Large<'a, F>, K> {
    /// Learns from `size` rows drawn at random. Returns whether the inertia has stopped falling.
    #[inline(never)]
    pub fn learn_batch(&mut self, size: usize, trend: &mut InertiaTrend<F>, stream: &Stream) -> bool {
        let (all, clusters, columns) = (self.rows(), self.kept.clusters, self.rows().columns());
        let (all_weights, cosine) = (self.weights(), self.is_cosine());
        let (Buffers { centers, squared, .. }, Large { scan, shared, .. }) =
            (&mut self.buffers, &mut self.engine);
        let batch = Batch::<F>::carve(shared, shape(all), clusters, size);
        if trend.batches == 0 {
            batch.won.fill(F::ZERO);
            batch.carries.fill(0);
        }
        let mut carries = Compensation::<F>::carve(batch.carries, clusters, columns);
        trend.batches += 1;
        let mut stream = stream.keyed(trend.batches as u64);
        for (row, weight) in batch.rows.chunks_exact_mut(columns).zip(&mut *batch.weights) {
            let drawn = stream.below(all.len());
            row.copy_from_slice(all.row(drawn));
            *weight = all_weights.at(drawn);
        }

        let rows = front(batch.rows, batch.weights.len(), all);
        let (labels, squared) = (&mut self.labels[..rows.len()], &mut squared[..rows.len()]);
        let mut scan = Scan::carve(scan, shape(rows), clusters, self.exec.workers());
        scan.nearest(rows, front(centers, clusters, all), labels, squared, self.exec);
        let (mut inertia, mut total) = (F::ZERO, F::ZERO);
        for (index, &weight) in batch.weights.iter().enumerate().filter(|(_, weight)| **weight > F::ZERO) {
            let cluster = labels[index] as usize;
            let center = &mut centers[cluster * columns..][..columns];
            let mean = RunningMean::new(center, &mut batch.won[cluster], &mut carries, cluster);
            mean.add(rows.row(index), weight, cosine);
            (inertia, total) = (inertia + weight * squared[index], total + weight);
        }
        let rate = (F::of(2.0) * F::of_usize(rows.len()) / F::of_usize(all.len())).min(F::ONE);
        total > F::ZERO && trend.has_stalled(inertia / total, rate)
    }
}

impl<F: Float> InertiaTrend<F> {
    fn has_stalled(&mut self, inertia: F, rate: F) -> bool {
        // The first batch measures the seeds, and would weigh on the average for a long time.
        if self.batches > 1 {
            let (smoothed, least) = self.inertia.unwrap_or((inertia, F::INFINITY));
            let smoothed = smoothed + rate * (inertia - smoothed);
            self.since_least = if smoothed < least { 0 } else { self.since_least + 1 };
            self.inertia = Some((smoothed, least.min(smoothed)));
        }
        self.since_least >= PATIENCE
    }
}
