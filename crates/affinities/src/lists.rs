//! From any input to neighbour lists.

use skerry_core::{
    Algorithm, Branches, Error, Float, Input, Job, Kind, Known, Neighbors, Owned, Result, Shape, Source,
    Step, check, const_sizes, finished,
    scope::{DISTANCES, ROWS, SPARSE},
};
use skerry_neighbors::{Knn, KnnFit, Metric, Search};

use crate::symmetric::Symmetric;

/// A stage of a map: `k` neighbours or more for each row, searched for among rows or distances, or
/// taken as the caller gave them. It runs inside the map's own [`Algorithm`].
///
/// ```
/// use skerry_affinities::{__private::Lists, Exec, Input, Run};
///
/// let input = Input::from(&[[0.0], [1.0], [5.0]]);
/// let found = Run::new(Lists::new(1), input, Exec::serial())?.finish()?;
/// assert_eq!(found.neighbors(&input).indices(), [1, 0, 1]);
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Lists {
    pub(crate) k: usize,
    pub(crate) metric: Metric,
    knn: Knn,
}

impl Lists {
    /// Lists of `k` neighbours.
    pub const fn new(k: usize) -> Self {
        Self { k, metric: Metric::Euclidean, knn: Knn::new(k) }
    }

    /// The most neighbours that a row of an input of `shape` can have.
    pub const fn most(shape: Shape) -> usize {
        match shape.kind {
            Kind::Neighbors(k) if k < shape.rows => k,
            _ => shape.rows.saturating_sub(1),
        }
    }

    /// As [`Knn::metric`].
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, knn: self.knn.metric(metric), ..self }
    }

    /// As [`Knn::search`].
    pub const fn search(self, search: Search) -> Self {
        Self { knn: self.knn.search(search), ..self }
    }

    /// As [`Knn::recall`].
    pub const fn recall(self, recall: f64) -> Self {
        Self { knn: self.knn.recall(recall), ..self }
    }

    /// As [`Knn::seed`].
    pub const fn seed(self, seed: u64) -> Self {
        Self { knn: self.knn.seed(seed), ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.knn.branches::<F>(shape)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        if matches!(shape.kind, Kind::Neighbors(_)) { 0 } else { self.knn.result_len::<F>(shape) }
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if matches!(shape.kind, Kind::Neighbors(_)) { 0 } else { self.knn.scratch_len::<F>(shape, workers) }
    }
}

/// The result of [`Lists`].
#[derive(Clone, Copy, Debug)]
pub struct ListsFit<F, S = Owned>(KnnFit<F, S>);

impl<F: Float, S: AsRef<[u64]>> ListsFit<F, S> {
    /// The lists of the `input` that was fitted.
    pub fn neighbors<'a>(&'a self, input: &Input<'a, F>) -> Neighbors<'a, F> {
        match input.source {
            Source::Neighbors(given) => given,
            _ => self.0.neighbors(),
        }
    }
}

impl<F: Float> Algorithm<F> for Lists {
    type State = Option<<Knn as Algorithm<F>>::State>;
    type Fit<S: AsRef<[u64]>> = ListsFit<F, S>;

    const_sizes!(F);

    /// The input's start is the map's, and is let through.
    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State> {
        input.refuse_weights()?;
        Symmetric::<F>::check_size(input.shape().rows, self.k)?;
        match input.source {
            Source::Neighbors(given) => check::count("neighbors", self.k, 1, given.k()).map(|()| None),
            Source::Rows(_) | Source::Sparse(_) | Source::Distances(_) => {
                self.knn.begin(&input.source.into()).map(Some)
            }
            _ => Err(Error::Unsupported("a map needs rows, distances or neighbours, not a weighted graph")),
        }
    }

    fn advance(&self, state: &mut Self::State, job: Job<'_, F, impl Known>) -> Result<Step> {
        if state.is_some()
            && (job.exec.reaches::<ROWS>() || job.exec.reaches::<SPARSE>() || job.exec.reaches::<DISTANCES>())
        {
            finished!(self.knn.step_inside(
                state,
                job.input.source.into(),
                (job.result, job.scratch),
                job.exec
            ));
        }
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &Self::State, shape: Shape, result: S) -> ListsFit<F, S> {
        ListsFit(self.knn.conclude(&state.unwrap_or_default(), shape, result))
    }
}
