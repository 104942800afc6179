//! Spectral clustering, from the neighbour graph, its spectral embedding and k-means.

mod count;
mod fit;
mod heavy;
mod run;

pub use fit::SpectralClusteringFit;
use skerry_affinities::{__private::Lists, SpectralEmbedding};
use skerry_core::{
    Branches, Float, Shape, calling_convention,
    scope::OTHER_WIDTHS,
    scratch::{max, min},
    seed_setters,
};
use skerry_mixture::KMeans;
use skerry_neighbors::{Metric, Search};

/// Spectral clustering (Shi and Malik, 2000): groups of any shape, with few edges between them.
///
/// Each row is linked to its nearest neighbours, with a weight of 1 where two rows list each other and ½ where
/// one does, as under scikit-learn's `affinity="nearest_neighbors"`. k-means then clusters the graph's
/// [`SpectralEmbedding`]. The input is rows, [`Distances`](crate::Distances), [`Neighbors`](crate::Neighbors), or
/// a symmetric [`Graph`](crate::Graph) of your own weights.
///
/// The graph is built on the distinct rows, so that copies do not fill each other's lists, and equal rows share a
/// cluster. Given lists lose their copies. Clusters are numbered in the order of their first rows. If the
/// graph has more components than clusters are asked for, the smallest join the largest: more neighbours would
/// link them.
///
/// ```
/// use skerry::spectral::SpectralClustering;
///
/// // Two rings, one inside the other.
/// let ring = |row: usize| [(row as f64).cos(), (row as f64).sin()].map(|at| at * (1 + row % 2 * 3) as f64);
/// let rows: Vec<[f64; 2]> = (0..200).map(ring).collect();
/// let fit = SpectralClustering::new(2).fit(&rows)?;
/// assert_eq!(fit.labels()[..6], [0, 1, 0, 1, 0, 1]);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct SpectralClustering {
    /// The number of clusters, or the most if it is to be chosen.
    clusters: usize,
    choose: bool,
    neighbors: Option<usize>,
    metric: Metric,
    search: Search,
    recall: f64,
    restarts: usize,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> SpectralClustering {
    SpectralClustering::new(0)
}

impl SpectralClustering {
    /// Looks for so many `clusters`.
    pub const fn new(clusters: usize) -> Self {
        let (metric, search) = (Metric::Euclidean, Search::Bounded);
        Self {
            clusters,
            choose: false,
            neighbors: None,
            metric,
            search,
            recall: Search::DEFAULT_RECALL,
            restarts: 10,
            seed: 0,
        }
    }

    /// Chooses from 2 to `most` clusters: the count after which the eigenvalues jump, and at which the
    /// eigenvectors come closest to a partition of the rows. It needs `most` + 1 eigenvectors.
    pub const fn up_to(most: usize) -> Self {
        Self { choose: true, ..Self::new(most) }
    }

    /// The rows in a neighbourhood, from 2 up, counting the row itself as scikit-learn does. The default is 10,
    /// or half the distinct rows if that is fewer.
    pub const fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors: Some(neighbors), ..self }
    }

    /// The distance between rows. The default is Euclidean.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// How neighbours are found. The default is [`Search::Bounded`].
    pub const fn search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// The share of true neighbours that an approximate search aims at. The default is 0.99.
    pub const fn recall(self, recall: f64) -> Self {
        Self { recall, ..self }
    }

    /// As [`KMeans::restarts`]. The default is 10.
    pub const fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let clusters = min(self.clusters, shape.rows);
        let own = self.lists(shape).branches::<F>(shape).with(OTHER_WIDTHS, true);
        // Fewer clusters than these may be found.
        own.with_all(self.kmeans(clusters).branches::<F>(Shape::new(shape.rows, clusters)), true)
            .with_all(self.kmeans(1).branches::<F>(Shape::new(shape.rows, 1)), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows, self.eigenvectors(shape))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::scratch_len::<F>(self, shape, workers)
    }

    /// The other rows in a neighbourhood. A lone row has one, which is missing.
    const fn k(&self, shape: Shape) -> usize {
        let neighbors =
            if let Some(neighbors) = self.neighbors { neighbors } else { min(10, max(2, shape.rows / 2)) };
        min(neighbors.saturating_sub(1), max(Lists::most(shape), 1))
    }

    /// Choosing needs one more, to see the jump after the last.
    const fn eigenvectors(&self, shape: Shape) -> usize {
        min(self.clusters.saturating_add(self.choose as usize), shape.rows)
    }

    const fn lists(&self, shape: Shape) -> Lists {
        Lists::new(self.k(shape)).metric(self.metric).search(self.search).recall(self.recall).seed(self.seed)
    }

    const fn embedding(&self, shape: Shape) -> SpectralEmbedding {
        SpectralEmbedding::new(self.eigenvectors(shape)).tolerance(1e-3).seed(self.seed)
    }

    const fn kmeans(&self, clusters: usize) -> KMeans {
        KMeans::new(clusters).restarts(self.restarts).seed(self.seed)
    }
}

calling_convention!(SpectralClustering => SpectralClusteringFit);
