//! k-means: the options, and the sizes that follow from them.

mod batches;
mod bounds;
mod coded;
mod cosine;
mod estimate;
mod fit;
mod groups;
mod large;
mod learn;
mod lloyd;
mod mean;
mod model;
mod parts;
mod pool;
mod predict;
mod round;
mod run;
mod scan;
mod seeding;
mod small;
mod sparse;
mod sums;

pub use fit::KMeansFit;
pub use model::KMeansModel;
pub use round::KMeansRound;
pub(crate) use run::State;
use skerry_core::{Branches, Error, Float, Metric, Result, Shape, calling_convention, seed_setters};

/// k-means: the centres that minimise the *inertia*, Σᵢ wᵢ minⱼ ‖xᵢ − cⱼ‖².
///
/// Each restart seeds centres and improves them by Lloyd's algorithm (1982). A cluster that empties takes the row
/// farthest from its centre. The restart with the least inertia wins. Clusters are numbered in the order of their
/// centres' coordinates, and there are fewer than asked for if there are fewer distinct rows.
///
/// ```
/// use skerry_mixture::KMeans;
///
/// let fit = KMeans::new(2).restarts(3).fit(&[[10.0], [1.0], [12.0], [3.0]])?;
/// assert_eq!(fit.labels(), [1, 0, 1, 0]);
/// assert_eq!(fit.inertia(), 4.0);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
///
/// Weights and given centres travel with the input. A given start is run once. [`SparseRows`](crate::SparseRows)
/// give dense centres, and take no mini-batches.
///
/// ```
/// use skerry_mixture::{Input, KMeans};
///
/// let input = Input::from(&[[0.0], [4.0], [20.0]]).weighted(&[3.0, 1.0, 1.0]).starting_at(&[[0.0], [9.0]]);
/// assert_eq!(KMeans::new(2).fit(input)?.model().centers().row(0), [1.0]);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct KMeans {
    clusters: usize,
    restarts: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    max_iterations: usize,
    tolerance: f64,
    seeding: Seeding,
    metric: Metric,
    bounds: bool,
    batch: Option<usize>,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> KMeans {
    KMeans::new(0)
}

/// How a restart chooses its first centres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Seeding {
    /// Greedy k-means++ (Arthur and Vassilvitskii, 2007): rows far from the centres so far.
    #[default]
    PlusPlus,
    /// Rows drawn in proportion to their weights.
    Random,
}

impl KMeans {
    /// Looks for so many `clusters`.
    pub const fn new(clusters: usize) -> Self {
        Self {
            clusters,
            restarts: 10,
            max_iterations: 300,
            tolerance: 1e-4,
            seeding: Seeding::PlusPlus,
            metric: Metric::Euclidean,
            bounds: true,
            batch: None,
            seed: 0,
        }
    }

    /// Looks for another number of `clusters`.
    pub const fn clusters(self, clusters: usize) -> Self {
        Self { clusters, ..self }
    }

    /// How many starts to try. The default is 10.
    pub const fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// The most iterations of each start. The default is 300.
    pub const fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when the centres' squared moves add up to at most this share of the columns' mean variance.
    /// The default is 1e-4. At 0, only an iteration that changes nothing stops a start early.
    pub const fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// How to choose the first centres, unless the input gives them. The default is k-means++.
    pub const fn seeding(self, seeding: Seeding) -> Self {
        Self { seeding, ..self }
    }

    /// The distance between rows: Euclidean, as by default, or cosine. Any other is an error.
    ///
    /// Cosine clusters by direction alone. This is spherical k-means, which minimises Σᵢ wᵢ minⱼ (1 − cos(xᵢ, cⱼ)).
    /// Centres then have length 1, and a row of zeros is an error.
    ///
    /// ```
    /// use skerry_mixture::{KMeans, Metric};
    ///
    /// let rows = [[1.0, 0.1], [0.1, 1.0], [90.0, 0.0], [0.0, 50.0]];
    /// assert_eq!(KMeans::new(2).metric(Metric::Cosine).fit(&rows)?.labels(), [1, 0, 1, 0]);
    /// # Ok::<(), skerry_mixture::Error>(())
    /// ```
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Sets the [`metric`](Self::metric) to cosine, or else to Euclidean.
    pub const fn cosine(self, cosine: bool) -> Self {
        self.metric(if cosine { Metric::Cosine } else { Metric::Euclidean })
    }

    /// Whether rows are compared by [`cosine`](Self::cosine).
    pub const fn is_cosine(&self) -> bool {
        matches!(self.metric, Metric::Cosine)
    }

    /// Whether to skip the distances that bounds rule out, as by default. The result is the same either way.
    /// Bounds take one value a row, and one more for every 16 clusters (8 in `f64`); on small inputs, none.
    /// For over 16 clusters in over 64 columns, targets with vectors also keep 2 bytes for each value of the input.
    pub const fn bounds(self, bounds: bool) -> Self {
        Self { bounds, ..self }
    }

    /// Learns from batches of so many random `rows` (Sculley, 2010), until ten in a row have not lowered their
    /// smoothed inertia. An iteration is then as many rows as the input has, and the tolerance plays no part.
    pub const fn mini_batch(self, rows: usize) -> Self {
        Self { batch: Some(rows), ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        if shape.is_sparse() {
            return Branches::NONE;
        }
        Branches::NONE
            .with(small::SMALL, self.is_small(Shape::new(1, shape.columns)))
            .with(large::LARGE, !self.is_small(shape))
            .with(large::BOUNDS, self.keeps_bounds())
            .with(batches::BATCHES, self.batch.is_some())
            .with(cosine::COSINE, self.is_cosine())
            .with(seeding::PLUS_PLUS, matches!(self.seeding, Seeding::PlusPlus))
            .with(seeding::RANDOM, matches!(self.seeding, Seeding::Random))
            .with(pool::SAMPLED_POOL, pool::capacity(shape.rows, self.clusters) < shape.rows)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape, self.clusters)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if shape.is_sparse() {
            sparse::Work::<F>::len(shape, self.clusters, workers)
        } else {
            run::scratch_len::<F>(self, shape, workers)
        }
    }

    /// The words of storage for a model of so many `columns`, as [`KMeansModel::copy_in`] needs.
    pub const fn model_len<F: Float>(&self, columns: usize) -> usize {
        self.dims(columns).storage_len::<F>()
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        match shape.is_sparse() {
            true => self.dims(shape.columns).sparse_scratch_len::<F>(workers),
            false => self.dims(shape.columns).scratch_len::<F>(rows, workers),
        }
    }

    /// The words of scratch that a model or a round needs to learn from rows of `shape`, or fewer. They are enough
    /// for every other call on either.
    pub const fn learning_scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        learn::LabeledBatch::<F>::len(self.dims(shape.columns), shape.rows, workers)
    }

    /// The words of storage for a [`KMeansRound`] of so many `columns`.
    pub const fn round_len<F: Float>(&self, columns: usize) -> usize {
        self.dims(columns).round_len::<F>()
    }

    fn check_metric(&self) -> Result<()> {
        if self.metric.is_euclidean() || self.is_cosine() {
            return Ok(());
        }
        Err(Error::Unsupported(
            "k-means needs the Euclidean or the cosine metric: HDBSCAN and average linkage take any",
        ))
    }

    const fn dims(&self, columns: usize) -> model::Dims {
        model::Dims { clusters: self.clusters, columns, cosine: self.is_cosine() }
    }
}

calling_convention!(KMeans => KMeansFit);
