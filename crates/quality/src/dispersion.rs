//! Scores that compare the spread within clusters with the distances between their centres.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Branches, Error, Exec, Float, Input, Job, Known, Metric, Owned, Result, Rows, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes, layout, scratch::all_of,
};

use crate::{
    labels::{self, clustered},
    offsets::{Offsets, squared_distance},
};

layout! {
    struct Outcome / OutcomeRef<F>() {
        /// Davies-Bouldin, then Calinski-Harabasz.
        scores: [F; 2],
    }
}

layout! {
    struct Work(clusters: usize, columns: usize) {
        sizes: [f64; clusters],
        /// As offsets from the first clustered row.
        centers: [f64; clusters, columns],
        /// Each cluster's mean distance to its centre.
        radii: [f64; clusters],
    }
}

/// The Davies-Bouldin (1979) and Calinski-Harabasz (1974) scores of a clustering, in time linear in the rows.
///
/// Rows with a negative label are noise, and are left out.
///
/// ```
/// use skerry_quality::Dispersion;
///
/// let fit = Dispersion::new(&[0, 0, 1, 1], 2).fit(&[[0.0], [2.0], [10.0], [12.0]])?;
/// assert_eq!((fit.davies_bouldin(), fit.calinski_harabasz()), (0.2, 50.0));
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Dispersion<'l> {
    labels: &'l [i32],
    clusters: usize,
    metric: Metric,
}

impl<'l> Dispersion<'l> {
    /// Judges these `labels`, one for each row and all below `clusters`. Numbers that no row has do not count.
    pub const fn new(labels: &'l [i32], clusters: usize) -> Self {
        Self { labels, clusters, metric: Metric::Euclidean }
    }

    /// The distance between rows, which must be one that has centres. The default is Euclidean.
    ///
    /// Under cosine, correlation and haversine, each row is put on the unit sphere, as those metrics do, and the scores
    /// are the Euclidean ones of those points. Any other metric is an error: the [`Silhouette`](crate::Silhouette)
    /// takes them all.
    ///
    /// ```
    /// use skerry_quality::{Dispersion, Metric};
    ///
    /// let (options, rows) = (Dispersion::new(&[0, 0, 1, 1], 2), [[1.0, 0.0], [9.0, 0.0], [0.0, 1.0], [0.0, 9.0]]);
    /// assert_eq!(options.metric(Metric::Cosine).fit(&rows)?.davies_bouldin(), 0.0);
    /// assert!(options.metric(Metric::Manhattan).fit(&rows).is_err());
    /// # Ok::<(), skerry_quality::Error>(())
    /// ```
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.metric.of(shape).branches()
    }

    /// The words of result that any input needs.
    pub const fn result_len<F: Float>(&self, _shape: Shape) -> usize {
        Outcome::<F>::len()
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        all_of(&[
            Offsets::<F>::len(self.metric, shape.columns),
            Work::len(self.clusters, self.metric.point_columns(shape.columns)),
        ])
    }

    /// Each clustered row, and its cluster.
    fn members(&self) -> impl Iterator<Item = (u32, usize)> {
        clustered(self.labels).map(|row| (row, self.labels[row as usize] as usize))
    }

    fn find_centers<F: Float>(&self, mut offsets: Offsets<'_, F, impl Known>, work: Work<'_>) {
        let columns = offsets.columns();
        work.sizes.fill(0.0);
        work.centers.fill(0.0);
        for (row, cluster) in self.members() {
            work.sizes[cluster] += 1.0;
            work.centers[cluster * columns..]
                .iter_mut()
                .zip(offsets.of(row))
                .for_each(|(sum, value)| *sum += value);
        }
        for (center, size) in work.centers.chunks_exact_mut(columns).zip(work.sizes) {
            center.iter_mut().for_each(|sum| *sum /= size.max(1.0));
        }
    }

    fn scores<F: Float>(
        &self,
        mut offsets: Offsets<'_, F, impl Known>,
        Work { sizes, centers, radii }: Work<'_>,
    ) -> [f64; 2] {
        let (centers, mut within) = (Rows::packed(centers, offsets.columns()), 0.0);
        radii.fill(0.0);
        for (row, cluster) in self.members() {
            let squared = squared_distance(offsets.of(row), centers.row(cluster));
            within += squared;
            radii[cluster] += Float::sqrt(squared) / sizes[cluster];
        }
        let present = || (0..self.clusters).filter(|&cluster| sizes[cluster] > 0.0);
        let (count, total) = (present().count() as f64, sizes.iter().sum::<f64>());
        let (mut worst_ratios, mut between) = (0.0, 0.0);
        for a in present() {
            let mut worst = 0.0f64;
            for b in present() {
                let squared = squared_distance(centers.row(a).iter().copied(), centers.row(b));
                // Over all pairs this adds up to the clusters' squared distances to the overall mean.
                between += squared * (sizes[a] / total) * sizes[b] / 2.0;
                if squared > 0.0 {
                    worst = worst.max((radii[a] + radii[b]) / Float::sqrt(squared));
                }
            }
            worst_ratios += worst;
        }
        [
            worst_ratios / count,
            if within > 0.0 { between / within * (total - count) / (count - 1.0) } else { 1.0 },
        ]
    }
}

calling_convention!(Dispersion<'_> => DispersionFit);

impl<F: Float> Algorithm<F> for Dispersion<'_> {
    /// Whether the centres are found.
    type State = bool;
    type Fit<S: AsRef<[u64]>> = DispersionFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Dispersion<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<bool> {
        self.metric.check(input.rows()?.columns())?;
        if !self.metric.has_centroids() {
            return Err(Error::Unsupported(
                "Davies-Bouldin and Calinski-Harabasz need the Euclidean, cosine, correlation or haversine metric: \
                 the silhouette takes any",
            ));
        }
        labels::check_several(input, self.labels)?;
        match self.labels.iter().position(|&label| label >= 0 && label as usize >= self.clusters) {
            Some(row) => Err(Error::InvalidRow { row, expected: "a label below the number of clusters" }),
            None => check::limit("clusters", self.clusters, Shape::MAX_ROWS).map(|()| false),
        }
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        labels::check_values(input, self.labels, self.metric, exec)
    }

    fn advance(&self, centered: &mut bool, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (mut offsets, scratch) = Offsets::split(self.metric, job.input.rows()?, job.scratch, job.exec);
        offsets.set_origin(clustered(self.labels).next().unwrap_or(0));
        let work = Work::carve(scratch, self.clusters, offsets.columns());
        if !core::mem::replace(centered, true) {
            self.find_centers(offsets, work);
            return Ok(Step::running("dispersion", 1, 2));
        }
        let scores = self.scores(offsets, work).map(|score| F::of(score).min(F::max_value()));
        Outcome::carve(job.result).scores.copy_from_slice(&scores);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &bool, _: Shape, storage: S) -> DispersionFit<F, S> {
        DispersionFit { storage, float: PhantomData }
    }
}

/// The result of [`Dispersion`].
#[derive(Clone, Copy, Debug)]
pub struct DispersionFit<F, S = Owned> {
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> DispersionFit<F, S> {
    /// The mean over clusters of the worst (rᵢ + rⱼ) / ‖cᵢ − cⱼ‖, with r a cluster's mean distance to its centre c.
    /// Lower is better. Clusters with the same centre are not compared.
    pub fn davies_bouldin(&self) -> F {
        OutcomeRef::carve(self.storage.as_ref()).scores[0]
    }

    /// The variance between clusters over that within them, each by its degrees of freedom. Higher is better. It
    /// is 1 if there is none within them, as in scikit-learn.
    pub fn calinski_harabasz(&self) -> F {
        OutcomeRef::carve(self.storage.as_ref()).scores[1]
    }
}
