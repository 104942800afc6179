//! Gaussian mixtures: the options, and the sizes that follow from them.

mod density;
mod em;
mod factors;
mod fit;
mod given;
mod lanes;
mod learn;
mod likelihood;
mod model;
mod moments;
mod parameters;
mod pass;
mod predict;
mod rank_one;
mod resting;
mod round;
mod run;
mod sample;
mod spacing;
mod triangle;
mod update;

pub use fit::GaussianMixtureFit;
pub use model::GaussianMixtureModel;
pub use round::GaussianMixtureRound;
use skerry_core::{
    Branches, Float, Shape, calling_convention,
    scope::{Branch, branch},
    seed_setters,
};

use crate::KMeans;

/// A Gaussian mixture: the density p(x) = Σⱼ πⱼ N(x; μⱼ, Σⱼ) under which the rows are most likely.
///
/// Each restart splits the rows by k-means, and climbs from there by expectation–maximisation (Dempster, Laird
/// and Rubin, 1977). The most likely restart wins. Components are numbered in the order of their means'
/// coordinates, and there are fewer than asked for if the distinct rows run out or one loses all its rows.
///
/// ```
/// use skerry_mixture::{Covariance, GaussianMixture};
///
/// let rows = [[-1.0], [1.0], [20.0], [24.0]];
/// let fit = GaussianMixture::new(2).covariance(Covariance::Diagonal).regularization(0.0).fit(&rows)?;
/// assert_eq!(fit.labels(), [0, 0, 1, 1]);
/// assert_eq!(fit.model().means().row(1), [22.0]);
/// assert!((fit.model().covariances().row(1)[0] - 4.0f64).abs() < 1e-12);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
///
/// Weights and a start travel with the input, and a given start is run once. It has a row for each component:
/// either its mean, from which one iteration of k-means splits the rows, or all its
/// [parameters](GaussianMixtureModel::parameters).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct GaussianMixture {
    components: usize,
    covariance: Covariance,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::optional_float"))]
    regularization: Option<f64>,
    restarts: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    max_iterations: usize,
    tolerance: f64,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> GaussianMixture {
    GaussianMixture::new(0)
}

/// The shapes that components may have. The numbers are part of the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Covariance {
    /// Each has its own matrix: any ellipsoid.
    #[default]
    Full = 0,
    /// All share one matrix.
    Tied = 1,
    /// Each has its own variance for each column: an ellipsoid along the axes.
    Diagonal = 2,
    /// Each has one variance: a ball.
    Spherical = 3,
}

impl Covariance {
    /// All four, from the most general to the least.
    pub const ALL: [Self; 4] = [Self::Full, Self::Tied, Self::Diagonal, Self::Spherical];

    /// The values of one component's covariance.
    #[inline]
    const fn len(self, columns: usize) -> usize {
        match self {
            Self::Full | Self::Tied => columns.saturating_mul(columns),
            Self::Diagonal => columns,
            Self::Spherical => 1,
        }
    }

    const fn branch(self) -> Branch {
        branch(
            ["full covariance", "tied covariance", "diagonal covariance", "spherical covariance"]
                [self as usize],
        )
    }

    #[inline]
    const fn is_matrix(self) -> bool {
        matches!(self, Self::Full | Self::Tied)
    }
}

impl GaussianMixture {
    /// The most columns for a full or tied covariance.
    pub const MAX_MATRIX_COLUMNS: usize = 1 << 13;

    /// Looks for so many `components`.
    pub const fn new(components: usize) -> Self {
        Self {
            components,
            covariance: Covariance::Full,
            regularization: None,
            restarts: 3,
            max_iterations: 1000,
            tolerance: 1e-7,
            seed: 0,
        }
    }

    /// Looks for another number of `components`.
    pub const fn components(self, components: usize) -> Self {
        Self { components, ..self }
    }

    /// The components' shapes. The default is [`Covariance::Full`].
    pub const fn covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// What to add to every variance, so that a component on a point or a plane keeps a finite density.
    ///
    /// The default is 1e-6, or that share of a column's variance where the variance is under 1.
    pub const fn regularization(self, regularization: f64) -> Self {
        Self { regularization: Some(regularization), ..self }
    }

    /// How many starts to try. The default is 3.
    pub const fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// The most iterations of each start. The default is 1,000.
    pub const fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when an iteration changes the mean log-likelihood by less than this, or when ten in a row have set
    /// no new high. The default is 1e-7, which crosses plateaus. At 0, only an iteration that changes nothing
    /// stops a start early.
    pub const fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Raises the tolerance to `least`, if it is under that.
    #[doc(hidden)]
    pub const fn tolerance_at_least(self, least: f64) -> Self {
        self.tolerance(self.tolerance.max(least))
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        KMeans::new(self.components)
            .branches::<F>(shape)
            .with(self.covariance.branch(), true)
            .with(em::WIDE_TOTALS, em::has_wide_totals(shape.rows))
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows, self.dims(shape.columns))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        em::scratch_len::<F>(self.dims(shape.columns), shape, workers)
    }

    /// The words of storage for a model of so many `columns`, as [`GaussianMixtureModel::copy_in`] needs.
    pub const fn model_len<F: Float>(&self, columns: usize) -> usize {
        self.dims(columns).storage_len::<F>()
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new rows on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, _rows: usize, workers: usize) -> usize {
        self.dims(shape.columns).scratch_len::<F>(workers)
    }

    /// The words of scratch that a model or a round needs to learn from rows of `shape`, or fewer. They are enough
    /// for every other call on either.
    pub const fn learning_scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        learn::scratch_len::<F>(self.dims(shape.columns), shape.rows, workers)
    }

    /// The words of storage for a [`GaussianMixtureRound`] of so many `columns`.
    pub const fn round_len<F: Float>(&self, columns: usize) -> usize {
        self.dims(columns).round_len::<F>()
    }

    const fn dims(&self, columns: usize) -> model::Dims {
        model::Dims { components: self.components, columns, covariance: self.covariance }
    }
}

calling_convention!(GaussianMixture => GaussianMixtureFit);
