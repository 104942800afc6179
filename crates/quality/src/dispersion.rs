//! Scores that compare the spread within clusters with the distances between their centres.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Branches, Error, Float, Input, Job, Known, Owned, Result, Rows, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes, layout,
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
        /// Relative to the first row, so that a common offset costs no digits.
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
}

impl<'l> Dispersion<'l> {
    /// Judges these `labels`, one for each row and all below `clusters`. Numbers that no row has do not count.
    pub const fn new(labels: &'l [i32], clusters: usize) -> Self {
        Self { labels, clusters }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    pub const fn branches<F: Float>(&self, _shape: Shape) -> Branches {
        Branches::NONE
    }

    /// The words of result that any input needs.
    pub const fn result_len<F: Float>(&self, _shape: Shape) -> usize {
        Outcome::<F>::len()
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        Work::len(self.clusters, shape.columns)
    }

    /// Each clustered row's cluster, and its values relative to the first row.
    fn members<F: Float>(
        &self,
        rows: Rows<'_, F>,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = f64>)> {
        rows.iter().zip(self.labels).filter_map(move |(row, &label)| {
            let values = row.iter().zip(rows.row(0)).map(|(value, origin)| value.as_f64() - origin.as_f64());
            Some((usize::try_from(label).ok()?, values))
        })
    }

    fn find_centers<F: Float>(&self, rows: Rows<'_, F>, work: Work<'_>) {
        work.sizes.fill(0.0);
        work.centers.fill(0.0);
        for (cluster, values) in self.members(rows) {
            work.sizes[cluster] += 1.0;
            work.centers[cluster * rows.columns()..]
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += value);
        }
        for (center, size) in work.centers.chunks_exact_mut(rows.columns()).zip(work.sizes) {
            center.iter_mut().for_each(|sum| *sum /= size.max(1.0));
        }
    }

    fn scores<F: Float>(&self, rows: Rows<'_, F>, Work { sizes, centers, radii }: Work<'_>) -> [f64; 2] {
        let (centers, mut within) = (Rows::packed(centers, rows.columns()), 0.0);
        radii.fill(0.0);
        for (cluster, values) in self.members(rows) {
            let squared = squared_distance(values, centers.row(cluster));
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

fn squared_distance(values: impl Iterator<Item = f64>, center: &[f64]) -> f64 {
    values.zip(center).map(|(value, center)| (value - center) * (value - center)).sum()
}

calling_convention!(Dispersion<'_> => DispersionFit);

impl<F: Float> Algorithm<F> for Dispersion<'_> {
    /// Whether the centres are found.
    type State = bool;
    type Fit<S: AsRef<[u64]>> = DispersionFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Dispersion<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<bool> {
        input.rows()?;
        crate::check_labels(input, self.labels)?;
        match self.labels.iter().position(|&label| label >= 0 && label as usize >= self.clusters) {
            Some(row) => Err(Error::InvalidRow { row, expected: "a label below the number of clusters" }),
            None => check::limit("clusters", self.clusters, Shape::MAX_ROWS).map(|()| false),
        }
    }

    fn advance(&self, centered: &mut bool, job: Job<'_, F, impl Known>) -> Result<Step> {
        let job = job.erased();
        let rows = job.input.rows()?;
        let work = Work::carve(job.scratch, self.clusters, rows.columns());
        if !core::mem::replace(centered, true) {
            self.find_centers(rows, work);
            return Ok(Step::running("dispersion", 1, 2));
        }
        let scores = self.scores(rows, work).map(|score| F::of(score).min(F::max_value()));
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
