//! HDBSCAN: the options, and the sizes that follow from them.

mod condense;
mod fit;
mod run;
mod select;
mod tree;

pub use fit::HdbscanFit;
use skerry_core::{Branches, Float, Shape, calling_convention, scratch::any_of};
use skerry_neighbors::{Metric, SpanningTree};
pub use tree::{Branch, CondensedTree};

use crate::model::{self, Dims};

/// Which branches of the condensed tree become clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Selection {
    /// Those with the greatest total stability: a few large, long-lived clusters.
    #[default]
    ExcessOfMass,
    /// The leaves: many small, dense clusters.
    Leaf,
}

/// Clusters of any shape and of differing densities, with no eps to choose (Campello, Moulavi and Sander, 2013).
///
/// A row's *core distance* is that to the last of its `min_samples` nearest rows, itself included. Two rows'
/// *mutual reachability distance* is the greatest of their distance and their core distances. The minimum
/// spanning tree under that distance holds DBSCAN* at every eps, and the clusters are chosen across them all.
///
/// It takes rows or [`Distances`](crate::Distances). The partition does not depend on the order of the rows.
///
/// ```
/// use skerry_density::{Hdbscan, NOISE};
///
/// let rows = [[0.0], [0.1], [0.2], [10.0], [11.0], [12.0], [50.0]];
/// let fit = Hdbscan::new(3).min_samples(2).fit(&rows)?;
/// assert_eq!(fit.labels(), [0, 0, 0, 1, 1, 1, NOISE]);
/// assert!(fit.outlier_scores()[6] > 0.99);
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct Hdbscan {
    min_cluster_size: usize,
    min_samples: Option<usize>,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::count"))]
    max_cluster_size: usize,
    selection: Selection,
    selection_epsilon: f64,
    allow_single_cluster: bool,
    metric: Metric,
    keep_model: bool,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> Hdbscan {
    Hdbscan::new(0)
}

impl Hdbscan {
    /// Looks for clusters of `min_cluster_size` rows or more, which is at least 2.
    pub const fn new(min_cluster_size: usize) -> Self {
        Self {
            min_cluster_size,
            min_samples: None,
            max_cluster_size: usize::MAX,
            selection: Selection::ExcessOfMass,
            selection_epsilon: 0.0,
            allow_single_cluster: false,
            metric: Metric::Euclidean,
            keep_model: false,
        }
    }

    /// Changes the fewest rows that make a cluster.
    pub const fn min_cluster_size(self, min_cluster_size: usize) -> Self {
        Self { min_cluster_size, ..self }
    }

    /// The rows that set a core distance, the row itself included. More make more noise. The default is
    /// `min_cluster_size`.
    pub const fn min_samples(self, min_samples: usize) -> Self {
        Self { min_samples: Some(min_samples), ..self }
    }

    /// The most rows in a cluster, unless `selection_epsilon` merges some. There is no limit by default.
    pub const fn max_cluster_size(self, max_cluster_size: usize) -> Self {
        Self { max_cluster_size, ..self }
    }

    /// Which branches become clusters. The default is [`Selection::ExcessOfMass`].
    pub const fn selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Clusters that are closer than this distance stay as one. The default is 0.
    pub const fn selection_epsilon(self, selection_epsilon: f64) -> Self {
        Self { selection_epsilon, ..self }
    }

    /// Whether the answer may be one cluster. By default it may not.
    pub const fn allow_single_cluster(self, allow_single_cluster: bool) -> Self {
        Self { allow_single_cluster, ..self }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether to index the rows too, so that [`HdbscanFit::model`] can label new ones. The default is not to.
    pub const fn keep_model(self, keep_model: bool) -> Self {
        Self { keep_model, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.spanning_tree()
            .branches::<F>(shape)
            .with_all(model::branches::<F>(self.metric, shape), self.keep_model)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(self, shape)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`. They also
    /// serve [`refit_in`](Self::refit_in), [`HdbscanFit::dbscan_star_in`] and a model's `predict_in`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        any_of(&[
            self.spanning_tree().scratch_len::<F>(shape, workers),
            self.extraction_len::<F>(shape.rows),
            if self.keep_model { model::index(self.metric).scratch_len::<F>(shape, workers) } else { 0 },
            if self.keep_model { self.model_scratch_len::<F>(shape, shape.rows, workers) } else { 0 },
        ])
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.dims(shape).scratch_len::<F>(rows, workers)
    }

    const fn extraction_len<F: Float>(&self, rows: usize) -> usize {
        any_of(&[
            condense::Work::len(rows),
            select::Work::<F>::len(tree::most_branches(rows, self.min_cluster_size)),
        ])
    }

    const fn samples(&self) -> usize {
        if let Some(min_samples) = self.min_samples { min_samples } else { self.min_cluster_size }
    }

    const fn spanning_tree(&self) -> SpanningTree {
        SpanningTree::new().metric(self.metric).min_samples(self.samples())
    }

    const fn dims(&self, shape: Shape) -> Dims {
        Dims::new(self.metric, shape, self.samples())
    }
}

calling_convention!(Hdbscan => HdbscanFit);
