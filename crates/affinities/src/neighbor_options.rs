//! The options that every map has: how it finds neighbours, and whether it keeps a model.

use skerry_core::{Float, Result, Shape, model::check_keepable};
use skerry_neighbors::{Index, Metric, Search};

use crate::lists::Lists;

/// How a map finds the neighbours of its own rows, and of new ones.
///
/// A map's options hold one as their `neighbor_options`, and get its setters from [`neighbor_setters!`](crate::neighbor_setters).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct NeighborOptions {
    /// The distance between rows.
    pub metric: Metric,
    /// How neighbours are found.
    pub search: Search,
    /// The share of true neighbours that an approximate search aims at.
    pub recall: f64,
    /// Whether the fit keeps an index for new rows.
    pub keep_model: bool,
}

#[cfg(feature = "serde")]
const fn unset() -> NeighborOptions {
    NeighborOptions::DEFAULT
}

impl NeighborOptions {
    /// What every map starts from.
    pub const DEFAULT: Self = Self {
        metric: Metric::Euclidean,
        search: Search::Bounded,
        recall: Search::DEFAULT_RECALL,
        keep_model: false,
    };

    /// Checks these options against an input of `shape`.
    pub const fn check(&self, shape: Shape) -> Result<()> {
        check_keepable(self.keep_model, shape)
    }

    /// The search for `k` neighbours of each of the map's own rows.
    pub const fn lists(&self, k: usize, seed: u64) -> Lists {
        Lists::new(k).metric(self.metric).search(self.search).recall(self.recall).seed(seed)
    }

    /// The distance from which rows of an input of `shape` are not linked. Given distances are used as they are.
    pub fn unrelated_distance<F: Float>(&self, shape: Shape) -> F {
        if shape.has_features() { self.metric.unrelated_distance() } else { F::INFINITY }
    }

    /// The index for new rows.
    pub const fn index(&self, seed: u64) -> Index {
        Index::new().metric(self.metric).search(self.search).recall(self.recall).seed(seed)
    }

    /// That index, if it is to be kept.
    pub const fn kept_index(&self, seed: u64) -> Option<Index> {
        if self.keep_model { Some(self.index(seed)) } else { None }
    }

    /// The words of the kept index for an input of `shape`.
    pub const fn index_len<F: Float>(&self, shape: Shape) -> usize {
        if self.keep_model { self.index(0).result_len::<F>(shape) } else { 0 }
    }

    /// The words of scratch that building it needs on so many `workers`.
    pub const fn index_scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if self.keep_model { self.index(0).scratch_len::<F>(shape, workers) } else { 0 }
    }
}

/// Inside the `impl` of options that have a `neighbor_options: NeighborOptions` field, adds its setters. The calling crate needs
/// `skerry_neighbors`.
#[doc(hidden)]
#[macro_export]
macro_rules! neighbor_setters {
    () => {
        /// The distance between rows. The default is Euclidean. Given distances are used as they are.
        ///
        /// Rows that have [nothing in common](skerry_neighbors::Metric::unrelated_distance) are not linked, and a
        /// row with no links lies just outside the map.
        pub const fn metric(mut self, metric: skerry_neighbors::Metric) -> Self {
            self.neighbor_options.metric = metric;
            self
        }

        /// How neighbours are found. The default is [`Search::Bounded`](skerry_neighbors::Search::Bounded).
        pub const fn search(mut self, search: skerry_neighbors::Search) -> Self {
            self.neighbor_options.search = search;
            self
        }

        /// The share of true neighbours that an approximate search aims at. The default is 0.99.
        pub const fn recall(mut self, recall: f64) -> Self {
            self.neighbor_options.recall = recall;
            self
        }

        /// Whether to index the rows too, so that the fit's `model` can place new ones. The default is not to.
        pub const fn keep_model(mut self, keep_model: bool) -> Self {
            self.neighbor_options.keep_model = keep_model;
            self
        }
    };
}
