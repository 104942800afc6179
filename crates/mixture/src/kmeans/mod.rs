//! k-means: the options, and the sizes that follow from them.

mod fit;
mod lloyd;
mod model;
mod run;
mod seeding;

pub use fit::KMeansFit;
pub use model::KMeansModel;
use skerry_core::{Float, Shape, calling_convention, seed_setters};

/// k-means: the centres that minimise the *inertia*, Σᵢ minⱼ ‖xᵢ − cⱼ‖².
///
/// Each restart seeds centres by k-means++ (Arthur and Vassilvitskii, 2007) and improves them by Lloyd's
/// algorithm (1982). The restart with the least inertia wins. Clusters are numbered in the order of their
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
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct KMeans {
    clusters: usize,
    restarts: usize,
    max_iterations: usize,
    tolerance: f64,
    seed: u64,
}

impl KMeans {
    /// Looks for so many `clusters`.
    pub const fn new(clusters: usize) -> Self {
        Self { clusters, restarts: 10, max_iterations: 300, tolerance: 1e-4, seed: 0 }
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
    /// The default is 1e-4.
    pub const fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    seed_setters!();

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape, self.clusters)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::Work::<F>::len(shape, self.clusters, workers)
    }
}

calling_convention!(KMeans => KMeansFit);
