//! k-means at each k, judged by inertia and silhouette.

use core::marker::PhantomData;

use skerry_core::{
    __private::normalize,
    Algorithm, Branches, Exec, Float, Input, Job, Known, Owned, Progress, Result, Rows, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes, layout,
    scratch::{any_of, min},
    seed_setters,
};
use skerry_mixture::KMeans;
use skerry_quality::Silhouette;

use super::{draw, fit_within, sampled};

layout! {
    struct Outcome / OutcomeRef<F>(most: usize) {
        inertias: [F; most],
        silhouettes: [F; most],
    }
}

layout! {
    struct Work<F>(sweep: &KMeansSweep, shape: Shape, workers: usize) {
        sample: [F; shape.rows, shape.columns],
        fit: [u64; sweep.options(sweep.most).result_len::<F>(shape)],
        scores: [u64; sweep.silhouette(&[]).result_len::<F>(shape)],
        scratch: [u64; any_of(&[
            sweep.options(sweep.most).scratch_len::<F>(shape, workers),
            sweep.silhouette(&[]).scratch_len::<F>(shape, workers),
        ])],
    }
}

/// k-means with 1, 2, 3 and more clusters, to choose among them.
///
/// ```
/// use skerry::sweep::KMeansSweep;
///
/// let rows = [[0.0], [0.1], [0.3], [5.0], [5.2], [5.3], [9.0], [9.1], [9.4]];
/// let options = KMeansSweep::up_to(6);
/// let sweep = options.fit(&rows)?;
/// assert_eq!(sweep.chosen().clusters, 3);
/// let fit = options.options(sweep.chosen().clusters).fit(&rows)?;
/// assert_eq!(fit.labels(), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct KMeansSweep {
    most: usize,
    kmeans: KMeans,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    sample: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    silhouette_sample: usize,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> KMeansSweep {
    KMeansSweep::up_to(0)
}

impl KMeansSweep {
    /// Tries from 1 to `most` clusters, but no more than half as many as there are rows.
    pub const fn up_to(most: usize) -> Self {
        Self { most, kmeans: KMeans::new(1), sample: 10_000, silhouette_sample: 3_000, seed: 0 }
    }

    /// The options of each fit, but for its clusters and seed.
    pub const fn kmeans(self, kmeans: KMeans) -> Self {
        Self { kmeans, ..self }
    }

    /// The most rows to fit. The default is 10,000.
    pub const fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    /// The most rows to take each silhouette on, which costs their square. The default is 3,000.
    pub const fn silhouette_sample(self, silhouette_sample: usize) -> Self {
        Self { silhouette_sample, ..self }
    }

    seed_setters!();

    /// The options that the sweep uses for so many `clusters`.
    pub const fn options(&self, clusters: usize) -> KMeans {
        self.kmeans.clusters(clusters).seed(self.seed)
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        // The fewest and the most clusters reach all that those between do.
        let (most, shape) = (self.within(shape).most, sampled(shape, self.sample));
        self.options(1)
            .branches::<F>(shape)
            .with_all(self.options(most).branches::<F>(shape), true)
            .with_all(self.silhouette(&[]).branches::<F>(shape), most > 1)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Outcome::<F>::len(self.within(shape).most)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        Work::<F>::len(&self.within(shape), sampled(shape, self.sample), workers)
    }

    const fn within(&self, shape: Shape) -> Self {
        Self { most: min(self.most, min(shape.rows, self.sample).div_ceil(2)), ..*self }
    }

    const fn silhouette<'l>(&self, labels: &'l [i32]) -> Silhouette<'l> {
        Silhouette::new(labels).sample(self.silhouette_sample).seed(self.seed)
    }
}

calling_convention!(KMeansSweep => KMeansSweepFit);

impl<F: Float> Algorithm<F> for KMeansSweep {
    /// The candidates fitted so far, once the sample is drawn.
    type State = Option<usize>;
    type Fit<S: AsRef<[u64]>> = KMeansSweepFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, KMeansSweep);

    fn begin(&self, input: &Input<'_, F>) -> Result<Option<usize>> {
        input.rows()?;
        input.refuse_weights()?;
        input.refuse_start()?;
        check::count("clusters", self.most, 1, usize::MAX)?;
        check::count("sample", self.sample, 1, usize::MAX)?;
        check::count("silhouette_sample", self.silhouette_sample, 2, usize::MAX)?;
        self.options(1).begin(input).map(|_| None)
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        self.options(1).check_values(input, exec)
    }

    fn advance(&self, state: &mut Option<usize>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (all, exec, sweep) = (job.input.rows()?, job.exec, self.within(job.input.shape()));
        let shape = sampled(job.input.shape(), self.sample);
        let work = Work::<F>::carve(job.scratch, &sweep, shape, exec.workers());
        let Some(done) = state else {
            draw(all, work.sample, self.seed);
            if self.kmeans.is_cosine() {
                // The silhouette must see directions alone, as the clusters do.
                work.sample.chunks_exact_mut(shape.columns).for_each(|row| _ = normalize(row));
            }
            *state = Some(0);
            return Ok(Step::running("choosing k", 0, sweep.most));
        };

        let progress = Progress::new("choosing k", *done, sweep.most);
        let rows = Rows::packed(work.sample, shape.columns);
        let fit = fit_within(self.options(*done + 1), rows, (work.fit, work.scratch), progress, exec)?;
        if fit.clusters() <= *done {
            return Ok(Step::Done); // there are no more distinct rows
        }
        let outcome = Outcome::<F>::carve(job.result, sweep.most);
        outcome.inertias[*done] = fit.inertia() * (F::of_usize(all.len()) / F::of_usize(rows.len()));
        outcome.silhouettes[*done] = match fit.clusters() {
            1 => F::ZERO,
            _ => {
                fit_within(self.silhouette(fit.labels()), rows, (work.scores, work.scratch), progress, exec)?
                    .mean()
            }
        };
        *done += 1;
        Ok(if *done == sweep.most { Step::Done } else { Step::running("choosing k", *done, sweep.most) })
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &Option<usize>, shape: Shape, storage: S) -> Self::Fit<S> {
        let (tried, most, rows) = (state.unwrap_or(0), self.within(shape).most, shape.rows.min(self.sample));
        KMeansSweepFit { tried, most, rows, storage, float: PhantomData }
    }
}

/// How k-means did with one number of clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KMeansCandidate<F> {
    /// The number of clusters.
    pub clusters: usize,
    /// The inertia of all the rows, estimated from the sample if one was taken.
    pub inertia: F,
    /// The mean silhouette, which one cluster does not have.
    pub silhouette: Option<F>,
}

/// The result of [`KMeansSweep`].
#[derive(Clone, Copy, Debug)]
pub struct KMeansSweepFit<F, S = Owned> {
    tried: usize,
    most: usize,
    rows: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> KMeansSweepFit<F, S> {
    /// The candidates, from one cluster up. They end early if the distinct rows run out.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = KMeansCandidate<F>> + Clone {
        (1..self.tried + 1).map(|clusters| self.candidate(clusters))
    }

    /// The candidate with the highest silhouette; of equals, the one with the fewest clusters.
    pub fn chosen(&self) -> KMeansCandidate<F> {
        self.candidates()
            .fold(self.candidate(1), |best, next| if next.silhouette > best.silhouette { next } else { best })
    }

    /// The number of clusters at which the inertia lies farthest below the straight line from the first
    /// candidate to the last (Satopää et al., 2011), if any lies below it.
    pub fn elbow(&self) -> Option<usize> {
        let (first, last) = (self.candidate(1).inertia, self.candidate(self.tried).inertia);
        let mut deepest = (F::ZERO, None);
        for clusters in 2..self.tried {
            let line = first + (last - first) * (F::of_usize(clusters - 1) / F::of_usize(self.tried - 1));
            let depth = line - self.candidate(clusters).inertia;
            if depth > deepest.0 {
                deepest = (depth, Some(clusters));
            }
        }
        deepest.1
    }

    /// The number of rows that were fitted: all, or the sample.
    pub fn rows(&self) -> usize {
        self.rows
    }

    fn candidate(&self, clusters: usize) -> KMeansCandidate<F> {
        let OutcomeRef { inertias, silhouettes } = OutcomeRef::carve(self.storage.as_ref(), self.most);
        let silhouette = (clusters > 1).then_some(silhouettes[clusters - 1]);
        KMeansCandidate { clusters, inertia: inertias[clusters - 1], silhouette }
    }
}
