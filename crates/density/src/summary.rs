//! Each cluster's size, centre and extent.

use core::marker::PhantomData;

use skerry_core::{
    __private::add_carried, Algorithm, Branches, Error, Float, Input, Job, Known, Owned, Result, Rows, Shape,
    Step, calling_convention, check, compiled_steps, const_sizes, layout,
};

layout! {
    struct Outcome / OutcomeRef<F>(clusters: usize, columns: usize) {
        sizes: [u32; clusters],
        centers: [F; clusters, columns],
        lows: [F; clusters, columns],
        highs: [F; clusters, columns],
    }
}

layout! {
    struct Work<F>(clusters: usize, columns: usize) {
        weights: [F; clusters, 2],
        /// Each sum is a value and the rounding error that it has shed, so that `f32` serves millions of rows.
        sums: [F; clusters, columns, 2],
    }
}

/// The size, centre and bounding box of each cluster of labelled rows: the objects in a frame of radar or
/// lidar points. Noise is left out. Sample weights, if any, weigh the centres.
///
/// ```
/// use skerry_density::{Dbscan, Summary};
///
/// let points = [[0.0, 0.0], [1.0, 0.5], [20.0, 20.0], [9.0, 3.0], [9.0, 4.0]];
/// let fit = Dbscan::new(2.0).min_samples(2).fit(&points)?;
/// let objects = Summary::new(fit.labels(), fit.clusters()).fit(&points)?;
/// assert_eq!(objects.sizes(), [2, 2]);
/// assert_eq!(objects.centers().row(1), [9.0, 3.5]);
/// assert_eq!(objects.highs().row(0), [1.0, 0.5]);
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Summary<'a> {
    labels: &'a [i32],
    clusters: usize,
}

impl<'a> Summary<'a> {
    /// Summarises rows with these `labels`, each noise or under `clusters`. Sizes depend on `clusters` alone,
    /// so `Summary::new(&[], 64)` sizes buffers for up to 64.
    pub const fn new(labels: &'a [i32], clusters: usize) -> Self {
        Self { labels, clusters }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, _shape: Shape) -> Branches {
        Branches::NONE
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Outcome::<F>::len(self.clusters, shape.columns)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        Work::<F>::len(self.clusters, shape.columns)
    }
}

calling_convention!(Summary<'_> => SummaryFit);

impl<F: Float> Algorithm<F> for Summary<'_> {
    type State = ();
    type Fit<S: AsRef<[u64]>> = SummaryFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Summary<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<()> {
        input.refuse_start()?;
        check::length("labels", self.labels.len(), input.rows()?.len())?;
        check::count("clusters", self.clusters, 0, Shape::MAX_ROWS)?;
        let invalid = self.labels.iter().position(|&label| label >= self.clusters as i32);
        invalid.map_or(Ok(()), |row| Err(Error::InvalidRow { row, expected: "noise or a cluster's label" }))
    }

    fn advance(&self, (): &mut (), job: Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, weights) = (job.input.rows()?, job.input.weights);
        let columns = rows.columns();
        let Outcome { sizes, centers, lows, highs } = Outcome::<F>::carve(job.result, self.clusters, columns);
        let work = Work::<F>::carve(job.scratch, self.clusters, columns);
        let (totals, sums) = (work.weights.as_chunks_mut().0, work.sums.as_chunks_mut().0);
        sizes.fill(0);
        [&mut *centers, lows, highs].into_iter().for_each(|values| values.fill(F::ZERO));
        [&mut *totals, sums].into_iter().for_each(|sums| sums.fill([F::ZERO; 2]));

        // Weights are relative to the largest, so that no product overflows.
        let largest = weights.map_or(F::ONE, |weights| weights.iter().copied().fold(F::TINY, F::max));
        for (row, &label) in self.labels.iter().enumerate().filter(|&(_, &label)| label >= 0) {
            let (cluster, values) = (label as usize, rows.row(row));
            let (own, weight) = (
                cluster * columns..(cluster + 1) * columns,
                weights.map_or(F::ONE, |all| all[row] / largest),
            );
            if sizes[cluster] == 0 {
                // Sums are of the gaps to the cluster's first row, so that an offset costs no precision.
                [&mut *centers, lows, highs]
                    .into_iter()
                    .for_each(|all| all[own.clone()].copy_from_slice(values));
            }
            sizes[cluster] += 1;
            add(&mut totals[cluster], weight);
            for (at, &value) in own.zip(values) {
                add(&mut sums[at], weight * (value - centers[at]));
                (lows[at], highs[at]) = (lows[at].min(value), highs[at].max(value));
            }
        }
        for (at, center) in centers.iter_mut().enumerate() {
            *center += sums[at][0] / totals[at / columns][0].max(F::TINY);
        }
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, (): &(), shape: Shape, storage: S) -> SummaryFit<F, S> {
        SummaryFit { clusters: self.clusters, columns: shape.columns, storage, float: PhantomData }
    }
}

fn add<F: Float>([sum, carry]: &mut [F; 2], term: F) {
    add_carried(sum, carry, term);
}

/// The result of [`Summary`]: a row for each cluster, which is all zeros if no row has its label.
#[derive(Clone, Copy, Debug)]
pub struct SummaryFit<F, S = Owned> {
    clusters: usize,
    columns: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> SummaryFit<F, S> {
    /// The number of rows in each cluster.
    pub fn sizes(&self) -> &[u32] {
        self.outcome().sizes
    }

    /// Each cluster's mean.
    pub fn centers(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().centers, self.columns)
    }

    /// Each cluster's least value in each column.
    pub fn lows(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().lows, self.columns)
    }

    /// Each cluster's greatest value in each column.
    pub fn highs(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().highs, self.columns)
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.clusters, self.columns)
    }
}
