//! The k-nearest-neighbour graph: the options, and the sizes that follow from them.

mod fit;
mod run;

pub use fit::KnnFit;
pub(crate) use fit::Outcome;
pub(crate) use run::check_input;
use skerry_core::{
    Branches, Float, Shape, calling_convention,
    scratch::{all_of, words},
    seed_setters,
};

use crate::{Metric, Search, method::Method, points, sparse::Work};

/// Each row's `k` nearest other rows, from rows or from [`Distances`](crate::Distances).
///
/// [`SparseRows`](crate::SparseRows) are searched exactly, under the Euclidean, cosine and Jaccard metrics, in a time
/// that grows with the square of their number.
///
/// The method follows from the input, and every exact one gives the same lists with the same bits.
///
/// ```
/// use skerry_neighbors::{Knn, Search};
///
/// let fit = Knn::new(2).search(Search::Exact).fit(&[[0.0], [1.0], [3.0], [7.0]])?;
/// assert_eq!(fit.neighbors().row(2), (&[1, 0][..], &[2.0, 3.0][..]));
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct Knn {
    k: usize,
    metric: Metric,
    search: Search,
    recall: f64,
    seed: u64,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> Knn {
    Knn::new(0)
}

impl Knn {
    /// Looks for `k` neighbours of each row, which needs `k + 1` rows.
    pub const fn new(k: usize) -> Self {
        Self { k, metric: Metric::Euclidean, search: Search::Auto, recall: Search::DEFAULT_RECALL, seed: 0 }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether the search may be approximate. The default is [`Search::Auto`].
    pub const fn search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// The share of true neighbours that an approximate search aims at; less is quicker. The default is
    /// 0.99. The search is made as thorough as a sample of the rows, searched exactly, shows to be needed.
    pub const fn recall(self, recall: f64) -> Self {
        Self { recall, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        if shape.is_sparse() { self.metric.branches() } else { Method::branches(self.metric, shape) }
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Outcome::<F>::len(shape.rows, self.k)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if shape.is_sparse() {
            return Work::<F>::len(shape, workers);
        }
        let points = words::<F>(points::compact_len::<F>(self.metric, shape.rows, shape.columns));
        all_of(&[points, self.method_len::<F>(shape, workers)])
    }
}

calling_convention!(Knn => KnnFit);
