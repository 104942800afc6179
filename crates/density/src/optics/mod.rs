//! OPTICS: the options, and the sizes that follow from them.

mod extract;
mod fit;
mod run;
mod xi;

pub use fit::OpticsFit;
use skerry_core::{
    Branches, Float, Shape, calling_convention,
    scratch::{all_of, any_of},
};
use skerry_neighbors::{__private::Frontier, CoreDistances, Knn, Metric, Search};

/// How clusters are read off the reachability plot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Extraction {
    /// The innermost valleys whose sides have steps of this relative height or more, above 0 and under 1.
    Xi(f64),
    /// DBSCAN's clusters at this eps, which is at most `max_eps`. Some of its border rows are noise here.
    Eps(#[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::float"))] f64),
}

/// An order of the rows in which clusters of every density show as valleys (Ankerst, Breunig, Kriegel and
/// Sander, 1999).
///
/// A row's *core distance* is that to the last of its `min_samples` nearest rows, itself included. Its
/// *reachability* from another row is the greater of their distance and the other's core distance. From the
/// first row on, the next is always the one most reachable from those before, the earliest among equals.
/// Distances count as equal if rounding the coordinates can explain their difference, so that the clusters of
/// decimal data do not change with its unit.
///
/// It takes rows or [`Distances`](crate::Distances). Memory is linear in the rows.
///
/// ```
/// use skerry_density::Optics;
///
/// let fit = Optics::new().min_samples(2).fit(&[[0.0], [20.0], [1.0], [21.0], [2.0], [22.0]])?;
/// assert_eq!(fit.ordering(), [0, 2, 4, 1, 3, 5]);
/// assert_eq!(fit.reachability(), [f64::INFINITY, 18.0, 1.0, 1.0, 1.0, 1.0]);
/// assert_eq!(fit.labels(), [0, 1, 0, 1, 0, 1]);
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Optics {
    min_samples: usize,
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::float"))]
    max_eps: f64,
    metric: Metric,
    extraction: Extraction,
    min_cluster_size: Option<usize>,
    predecessor_correction: bool,
}

impl Optics {
    /// The default options.
    pub const fn new() -> Self {
        Self {
            min_samples: 5,
            max_eps: f64::INFINITY,
            metric: Metric::Euclidean,
            extraction: Extraction::Xi(0.05),
            min_cluster_size: None,
            predecessor_correction: true,
        }
    }

    /// The rows that set a core distance, the row itself included: 2 or more. The default is 5.
    pub const fn min_samples(self, min_samples: usize) -> Self {
        Self { min_samples, ..self }
    }

    /// Distances beyond this count as infinite, which saves time. There is no limit by default.
    pub const fn max_eps(self, max_eps: f64) -> Self {
        Self { max_eps, ..self }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// How clusters are found. The default is `Extraction::Xi(0.05)`.
    pub const fn extraction(self, extraction: Extraction) -> Self {
        Self { extraction, ..self }
    }

    /// The fewest rows in a cluster that ξ finds. The default is `min_samples`.
    pub const fn min_cluster_size(self, min_cluster_size: usize) -> Self {
        Self { min_cluster_size: Some(min_cluster_size), ..self }
    }

    /// Whether a cluster that ξ finds sheds the last rows that were reached from outside it, as by default.
    pub const fn predecessor_correction(self, predecessor_correction: bool) -> Self {
        Self { predecessor_correction, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.cores()
            .branches::<F>(shape)
            .with_all(self.nearest().branches::<F>(shape), true)
            .with_all(Frontier::new(self.metric, shape).branches(), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`. They also
    /// serve [`refit_in`](Self::refit_in).
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        any_of(&[
            all_of(&[self.cores().result_len::<F>(shape), self.cores().scratch_len::<F>(shape, workers)]),
            all_of(&[self.nearest().result_len::<F>(shape), self.nearest().scratch_len::<F>(shape, workers)]),
            Frontier::new(self.metric, shape).scratch_len::<F>(),
            xi::Work::<F>::len(shape.rows),
        ])
    }

    /// Finds the copies of rows.
    const fn nearest(&self) -> Knn {
        Knn::new(1).metric(self.metric).search(Search::Exact)
    }

    const fn cores(&self) -> CoreDistances {
        CoreDistances::new(self.min_samples).metric(self.metric)
    }
}

impl Default for Optics {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(Optics => OpticsFit);
