//! Large inputs: by tiles, on every worker.

use skerry_core::{
    Float, Known, Shape, Stream, layout,
    scope::{Branch, branch, pruned},
    scratch::any_of,
};
use skerry_kernels::{distance::NARROW, simd::HAS_VECTORS};

use super::{
    KMeans,
    batches::{BATCHES, Batch, InertiaTrend},
    bounds::Bounds,
    lloyd::{Engine, Lloyd, front, shape},
    parts::PartSums,
    pool::Pool,
    scan::Scan,
};

/// Inputs that are not small.
pub(super) const LARGE: Branch = branch("k-means of large inputs");
/// Labelling a large input by [`Bounds`].
pub(super) const BOUNDS: Branch = branch("k-means bounds");

layout! {
    pub(super) struct Large<F>(options: &KMeans, shape: Shape, workers: usize) {
        parts: [u64; PartSums::<F>::len(shape, options.clusters)],
        scan: [u64; Scan::<F>::len(shape, options.clusters, workers)],
        /// The seeding's pool, and then the bounds or the batches.
        shared: [u64; any_of(&[
            Pool::<F>::len(shape, options.clusters),
            match options.batch {
                Some(batch) => Batch::<F>::len(shape, options.clusters, batch),
                None if options.bounds => Bounds::<F>::len(shape, options.clusters, workers),
                None => 0,
            },
        ])],
    }
}

impl KMeans {
    pub(super) const fn keeps_bounds(&self) -> bool {
        self.bounds && self.batch.is_none()
    }
}

impl<'a, F: Float> Engine<'a, F> for Large<'a, F> {
    type Label = i32;
    type Total = f64;

    fn new(words: &'a mut [u64], options: &KMeans, shape: Shape, workers: usize) -> Self {
        Self::carve(words, options, shape, workers)
    }

    fn add_greedy_centers(lloyd: &mut Lloyd<'a, F, Self, impl Known>, stream: &mut Stream) {
        lloyd.add_centers_from_pools(stream);
    }

    #[inline(never)]
    fn relabel(lloyd: &mut Lloyd<'a, F, Self, impl Known>, updates_sums: bool) -> bool {
        if lloyd.exec.reaches::<BOUNDS>() && lloyd.options.keeps_bounds() {
            lloyd.relabel_by_bounds();
        } else {
            lloyd.scan();
        }
        let unchanged = lloyd.kept.sums
            && *lloyd.labels == *lloyd.engine.parts(lloyd.shape(), lloyd.kept.clusters).counted;
        if updates_sums {
            lloyd.update_sums(false);
        }
        unchanged
    }

    fn add_rows(lloyd: &mut Lloyd<'a, F, Self, impl Known>) {
        lloyd.update_sums(true);
    }

    fn renumber(lloyd: &mut Lloyd<'a, F, Self, impl Known>) {
        let (shape, renumbered) = (lloyd.shape(), &lloyd.buffers.renumbered[..lloyd.kept.clusters]);
        if lloyd.kept.sums {
            let counted = lloyd.engine.parts(shape, renumbered.len()).counted;
            counted.iter_mut().for_each(|label| *label = renumbered[*label as usize] as i32);
        }
        if lloyd.exec.reaches::<BOUNDS>() && lloyd.kept.bounds {
            let mut bounds =
                Bounds::<F>::carve(lloyd.engine.shared, shape, renumbered.len(), lloyd.exec.workers());
            bounds.renumber(renumbered, shape.columns);
        }
    }

    fn learn_batch(
        lloyd: &mut Lloyd<'a, F, Self, impl Known>,
        size: usize,
        trend: &mut InertiaTrend<F>,
        stream: &Stream,
    ) -> bool {
        if lloyd.exec.reaches::<BATCHES>() { lloyd.learn_batch(size, trend, stream) } else { pruned() }
    }
}

impl<F: Float> Large<'_, F> {
    fn parts(&mut self, shape: Shape, clusters: usize) -> PartSums<'_, F> {
        PartSums::carve(self.parts, shape, clusters)
    }
}

impl<'a, F: Float, K: Known> Lloyd<'a, F, Large<'a, F>, K> {
    /// Labels every row, and measures its squared distance, by a search of all the centres.
    pub fn scan(&mut self) {
        let rows = self.rows();
        let centers = front(self.buffers.centers, self.kept.clusters, rows);
        let mut scan = Scan::carve(self.engine.scan, shape(rows), centers.len(), self.exec.workers());
        scan.nearest(rows, centers, self.labels, self.buffers.squared, self.exec);
    }

    fn relabel_by_bounds(&mut self) {
        let rows = self.rows();
        // For narrow rows, a scan costs less than correcting bad guesses one by one.
        match rows.columns() {
            _ if self.kept.bounds => {}
            ..=NARROW if HAS_VECTORS => self.scan(),
            _ => self.labels.fill(0),
        }
        let centers = front(self.buffers.centers, self.kept.clusters, rows);
        let mut bounds = Bounds::carve(self.engine.shared, shape(rows), centers.len(), self.exec.workers());
        bounds.relabel(rows, centers, self.labels, !self.kept.bounds, self.exec);
        self.kept.bounds = true;
    }

    #[inline(never)]
    fn update_sums(&mut self, are_empty: bool) {
        let (rows, weights) = (self.rows(), self.weights());
        let centers = front(self.buffers.centers, self.kept.clusters, rows);
        let mut parts = self.engine.parts(shape(rows), centers.len());
        if are_empty {
            parts.count_none();
        }
        parts.update(&mut self.sums, rows, weights, self.labels, centers, self.exec);
    }
}
