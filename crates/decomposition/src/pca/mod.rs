//! Principal component analysis: the options, and the sizes that follow from them.

mod direct;
mod fit;
mod lanczos;
mod model;
mod orthonormal;
mod run;
mod sparse;

pub use fit::PcaFit;
pub use model::PcaModel;
use skerry_core::{
    Branches, Exec, Float, Known, Result, Shape, calling_convention, check,
    scope::{Branch, branch},
    scratch::{any_of, max, min},
};

use crate::moments::Pairs;

const SHARE: Branch = branch("PCA up to a share of the variance");
const UNCENTERED: Branch = branch("truncated SVD");
const WIDE: Branch = branch("PCA of wide rows");
const LANCZOS: Branch = branch("PCA by block Lanczos");

/// Up to so many columns the covariance is small, however few the rows, so a program needs no second method.
const FEW_COLUMNS: usize = 16;

/// Principal component analysis (Hotelling, 1933): the orthogonal axes along which the rows vary most.
///
/// The axes are the top eigenvectors of the covariance Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − 1). As in scikit-learn,
/// each is signed so that its largest entry is positive. The shape of the input picks the method:
///
/// | Input | Method |
/// | --- | --- |
/// | No more columns than rows, or at most 16 | The covariance, in one pass |
/// | More columns than that | The rows' dot products: no columns x columns matrix |
/// | Thousands of both, and few components | Block Lanczos: no square matrix at all |
/// | [`SparseRows`](crate::SparseRows) | Block Lanczos, which centres without touching the zeros. With under nine columns a component, the covariance |
///
/// ```
/// use skerry_decomposition::Pca;
///
/// let rows = [[0.0f64, 0.0], [3.0, 4.0], [6.0, 8.0]];
/// let fit = Pca::new(1).fit(&rows)?;
/// assert!((fit.model().components().row(0)[1] - 0.8).abs() < 1e-12);
/// assert!((fit.model().transform(&rows)?[2] - 5.0).abs() < 1e-12);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct Pca {
    /// Exactly so many without a share, and at most so many with one.
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    components: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::optional_float"))]
    #[cfg_attr(feature = "serde", serde(rename = "variance"))]
    share: Option<f64>,
    whiten: bool,
    center: bool,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::optional_float"))]
    tolerance: Option<f64>,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    max_iterations: usize,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> Pca {
    Pca::new(usize::MAX)
}

impl Pca {
    /// Keeps so many `components`: at most the number of rows, and of columns.
    pub const fn new(components: usize) -> Self {
        Self { components, share: None, whiten: false, center: true, tolerance: None, max_iterations: 300 }
    }

    /// Keeps the fewest components that explain more than this `share` of the variance. A share of 1 keeps
    /// all that explain any.
    pub const fn variance(share: f64) -> Self {
        Self { share: Some(share), ..Self::new(usize::MAX) }
    }

    /// Keeps no more than so many `components`, which bounds the buffers and the time of
    /// [`variance`](Self::variance).
    pub const fn at_most(self, components: usize) -> Self {
        Self { components: min(self.components, components), ..self }
    }

    /// Whether `transform` scales each component to variance 1. One without variance gives 0. Off by default.
    pub const fn whiten(self, whiten: bool) -> Self {
        Self { whiten, ..self }
    }

    /// Whether the mean is subtracted, as by default. If not, this is the *truncated SVD*, or latent semantic analysis
    /// (Deerwester et al., 1990): the mean counts as 0, and a variance is a squared singular value over n − 1.
    ///
    /// ```
    /// let fit = skerry_decomposition::Pca::new(1).center(false).fit(&[[3.0, 4.0], [3.0, 4.0]])?;
    /// assert!((fit.model().transform(&[[3.0f64, 4.0]])?[0] - 5.0).abs() < 1e-12);
    /// # Ok::<(), skerry_decomposition::Error>(())
    /// ```
    #[doc(alias = "TruncatedSVD")]
    pub const fn center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// Stops block Lanczos when ‖C v − λ v‖ ≤ tolerance × λ for each component, or is down to rounding.
    /// The default is 1e-4 in `f32` and 1e-11 in `f64`. The other methods are exact.
    pub const fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// The most iterations of block Lanczos, each of which reads the rows twice. The default is 300.
    pub const fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let may_be_wide = shape.columns > FEW_COLUMNS;
        Pairs::All
            .branches(shape.rows)
            .with_all(Pairs::Own.branches(shape.rows), may_be_wide)
            .with(SHARE, self.share.is_some())
            .with(UNCENTERED, !self.center)
            .with(WIDE, may_be_wide && !shape.is_sparse())
            .with(LANCZOS, self.may_iterate(shape) || shape.is_sparse())
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        model::Payload::<F>::len(self.most_components(shape), shape.columns)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    ///
    /// They are also enough for the model's `transform_in` on as many rows.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if shape.is_sparse() {
            return sparse::scratch_len::<F>(self, shape, workers);
        }
        let (wanted, order) = (self.most_components(shape), min(shape.rows, shape.columns));
        let direct = min(order, self.largest_direct(max(shape.rows, shape.columns)));
        any_of(&[
            direct::Tall::<F>::len(
                Shape::new(shape.rows, max(direct, min(shape.columns, FEW_COLUMNS))),
                wanted,
                workers,
            ),
            if shape.columns > FEW_COLUMNS {
                direct::Wide::<F>::len(Shape::new(direct, shape.columns), wanted, workers)
            } else {
                0
            },
            if self.may_iterate(shape) { lanczos::Lanczos::<F>::len(shape, wanted, workers) } else { 0 },
            skerry_kernels::product::scratch_len::<F>(shape.rows, shape.columns, wanted, workers),
        ])
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        match shape.is_sparse() {
            true => self.largest_model(shape).sparse_scratch_len::<F>(workers),
            false => self.largest_model(shape).scratch_len::<F>(rows, workers),
        }
    }

    /// The same for the model's [`inverse_scratch_len`](PcaModel::inverse_scratch_len).
    pub const fn inverse_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.largest_model(shape).inverse_scratch_len::<F>(rows, workers)
    }

    const fn largest_model(&self, shape: Shape) -> model::Dims {
        model::Dims { components: self.most_components(shape), columns: shape.columns, whiten: self.whiten }
    }

    const fn most_components(&self, shape: Shape) -> usize {
        min(self.components, min(shape.rows, shape.columns))
    }

    /// The order of matrix past which a few dozen passes over the rows cost less than forming it from so many
    /// `terms` and solving it. The more terms, the less the solving matters.
    const fn largest_direct(&self, terms: usize) -> usize {
        max(max(1024, min(terms / 16, 2048)), lanczos::block(self.components).saturating_mul(32))
    }

    /// Whether an input of `shape`, or a smaller one, may take block Lanczos.
    const fn may_iterate(&self, shape: Shape) -> bool {
        min(shape.rows, shape.columns) > self.largest_direct(0)
    }

    #[inline(always)]
    fn check(&self, shape: Shape) -> Result<()> {
        check::rows(shape.rows, 2)?;
        let most = if self.share.is_some() { usize::MAX } else { shape.rows.min(shape.columns) };
        check::count("components", self.components, 1, most)?;
        check::range("variance", self.share.unwrap_or(1.0), f64::MIN_POSITIVE, 1.0)?;
        check::range("tolerance", self.tolerance.unwrap_or(0.0), 0.0, 1.0)?;
        check::count("max_iterations", self.max_iterations, 1, usize::MAX)
    }

    /// How many of the `values`, largest first and out of `total`, to keep.
    fn keep<F: Float>(&self, values: &[f64], total: f64, exec: Exec<'_, impl Known>) -> usize {
        let Some(share) = self.share.filter(|_| exec.reaches::<SHARE>()) else { return values.len() };
        let (target, mut explained) = (total * share.min(1.0 - fit::rounding::<F>()), 0.0);
        let enough = values.iter().position(|value| {
            explained += value;
            explained > target || total == 0.0
        });
        enough.map_or(values.len(), |last| last + 1)
    }
}

calling_convention!(Pca => PcaFit);
