//! The spectral embedding: the options, and the sizes that follow from them.

mod band;
mod fit;
mod ranking;
mod ritz;
mod run;
mod subspace;

pub use fit::SpectralEmbeddingFit;
use skerry_core::{Branches, Float, Shape, calling_convention, seed_setters};

/// The smoothest functions on a symmetric [`Graph`](crate::Graph): the solutions of (D − W) x = λ D x with the
/// smallest λ, where W holds the weights and D their row sums (Belkin and Niyogi, 2003).
///
/// These are the columns of scikit-learn's `spectral_embedding(drop_first=False)`: xᵀDx = 1, the largest entry
/// is positive, and edges from a row to itself are ignored. Each component of the graph has one constant solution,
/// with λ = 0. Those come first, from the largest component down.
///
/// Components are solved one by one, by subspace iteration with Chebyshev filters (Zhou et al., 2006), so
/// repeated eigenvalues are all found. A long, thin component, such as rows along a track, is solved by inverse iteration.
///
/// ```
/// use skerry_affinities::{Graph, SpectralEmbedding};
///
/// // A path: 0 - 1 - 2.
/// let graph = Graph::new(&[0, 1, 3, 4], &[1, 0, 2, 1], &[1.0f64; 4])?;
/// let fit = SpectralEmbedding::new(2).fit(graph)?;
/// let [first, middle, last] = [0, 1, 2].map(|row| fit.embedding().row(row)[1]);
/// assert!((first + last).abs() < 1e-9 && middle.abs() < 1e-9);
/// assert!((fit.eigenvalues()[1] - 1.0).abs() < 1e-9);
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct SpectralEmbedding {
    dimensions: usize,
    each_component: bool,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    max_iterations: usize,
    tolerance: f64,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> SpectralEmbedding {
    SpectralEmbedding::new(0)
}

impl SpectralEmbedding {
    /// Looks for so many eigenvectors.
    pub const fn new(dimensions: usize) -> Self {
        Self { dimensions, each_component: false, max_iterations: 10_000, tolerance: 1e-4, seed: 0 }
    }

    /// Whether each component gets its own first eigenvectors after the constant one, as the start of a map
    /// needs. The default is false.
    ///
    /// Each then has a mean of 0 and a mean square of 1 over its component, weighted by degree. A component
    /// of m rows has m − 1 of them, and zeros for the rest.
    pub const fn each_component(self, each_component: bool) -> Self {
        Self { each_component, ..self }
    }

    /// The most products with each component's matrix. The default is 10,000.
    pub const fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when each residual is this share of the next few eigenvalues, which makes it about the error
    /// of each vector. The default is 1e-4.
    pub const fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        Branches::NONE.with(run::BAND, self.band_rows(shape.rows) > 0)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows, self.dimensions)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        run::Work::<F>::len(shape.rows, self.dimensions, self.band_rows(shape.rows))
    }

    /// The rows that a band has room for. The start of a map is too rough to need one.
    const fn band_rows(&self, rows: usize) -> usize {
        if rows > band::FEW_ROWS && !self.each_component { rows } else { 0 }
    }
}

calling_convention!(SpectralEmbedding => SpectralEmbeddingFit);
