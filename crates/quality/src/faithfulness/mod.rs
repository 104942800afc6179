//! How faithful a map is: the options, and the sizes that follow from them.

mod correlation;
mod fit;
mod ranks;
mod run;

pub use fit::FaithfulnessFit;
use skerry_core::{
    __private::Norm,
    Branches, Float, Input, IntoRows, Metric, Shape, calling_convention,
    scratch::{all_of, any_of, min, words},
    seed_setters,
};
use skerry_neighbors::__private::points;

/// The input of [`Faithfulness`]: `rows`, with their places on a `map` as the input's start.
pub fn mapped<'a, F: Float>(rows: impl IntoRows<'a, F>, map: impl IntoRows<'a, F>) -> Input<'a, F> {
    Input::from(rows.into()).starting_at(map)
}

/// How well a map keeps each row's `k` nearest neighbours, and the order of all distances.
///
/// *Trustworthiness* (Venna and Kaski, 2001) falls for each row that the map makes a neighbour, by how far past `k`
/// it ranks in the input: 1 − 2 Σ (rank − k) / (k (2n − 3k − 1)). *Continuity* is the same with the two exchanged.
/// Distances follow the [`metric`](Self::metric) in the input, and are Euclidean on the map. Equal ones rank by row.
///
/// ```
/// use skerry_quality::{Faithfulness, mapped};
///
/// let (rows, map) = ([[0.0, 0.0], [1.0, 0.0], [3.0, 0.1], [7.0, 0.0]], [[0.0], [2.0], [6.0], [14.0]]);
/// let fit = Faithfulness::new(1).fit(mapped(&rows, &map))?;
/// assert_eq!([fit.trustworthiness(), fit.continuity(), fit.overlap(), fit.rank_correlation()], [1.0; 4]);
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct Faithfulness {
    k: usize,
    metric: Metric,
    dimensions: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    sample: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    correlation_sample: usize,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> Faithfulness {
    Faithfulness::new(0)
}

impl Faithfulness {
    /// Looks at `k` neighbours of each row, which needs more than twice as many rows.
    pub const fn new(k: usize) -> Self {
        Self {
            k,
            metric: Metric::Euclidean,
            dimensions: 3,
            sample: usize::MAX,
            correlation_sample: 500,
            seed: 0,
        }
    }

    /// The distance between rows of the input: the one that the map was made with. The default is Euclidean.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The most columns that the map may have. The default is 3.
    pub const fn dimensions(self, dimensions: usize) -> Self {
        Self { dimensions, ..self }
    }

    /// Scores a random sample of at most so many rows, each against all the rows. The default is all of them.
    pub const fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    /// The most rows among which the rank correlation takes every pair, up to 65,536. The default is 500.
    pub const fn correlation_sample(self, correlation_sample: usize) -> Self {
        Self { correlation_sample, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, _shape: Shape) -> Branches {
        self.metric.branches().with(Norm::Squared.branch(), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(min(shape.rows, self.sample))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let stages = any_of(&[
            run::Work::<F>::len(self, shape, workers),
            correlation::Pairs::len(min(shape.rows, self.correlation_sample)),
        ]);
        all_of(&[self.points_len::<F>(shape), stages])
    }

    /// The words at the front of the scratch that hold the input's points.
    const fn points_len<F: Float>(&self, shape: Shape) -> usize {
        words::<F>(points::copy_len(self.metric, shape.rows, shape.columns))
    }
}

calling_convention!(Faithfulness => FaithfulnessFit);
