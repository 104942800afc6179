//! Minimum spanning trees: the options, and the sizes that follow from them.

mod boruvka;
mod cores;
mod fit;
mod over_cells;
mod over_tree;
mod prim;
mod run;
mod survey;

pub use cores::{CoreDistances, CoreDistancesFit};
pub use fit::SpanningTreeFit;
use skerry_core::{Branches, Float, Shape, calling_convention};

use crate::{Metric, method::Method};

/// The exact minimum spanning tree of rows, or of [`Distances`](crate::Distances).
///
/// An edge weighs max(d(a, b), core(a), core(b)), the *mutual reachability* of Campello, Moulavi and Sander
/// (2013), where core(a) is a's [core distance](CoreDistances). By default those are 0, and weights are plain
/// distances. Where weights tie, several trees are minimal; the same input always gets the same one.
///
/// Borůvka's algorithm runs over a k-d tree or k-means cells, starting from each row's nearest neighbours.
/// Prim's, in quadratic time, serves where nothing prunes. Memory is linear in the rows.
///
/// ```
/// use skerry_neighbors::SpanningTree;
///
/// let rows = [[0.0], [7.0], [1.0], [3.0]];
/// let tree = SpanningTree::new().fit(&rows)?;
/// assert_eq!((tree.edges(), tree.weights()), (&[[0, 2], [2, 3], [1, 3]][..], &[1.0, 2.0, 4.0][..]));
/// assert_eq!(SpanningTree::new().min_samples(3).fit(&rows)?.weights(), [3.0, 3.0, 6.0]);
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct SpanningTree {
    metric: Metric,
    min_samples: usize,
}

impl SpanningTree {
    /// The default options.
    pub const fn new() -> Self {
        Self { metric: Metric::Euclidean, min_samples: 1 }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The rows within a core distance, counting the row itself. The default of 1 gives the plain tree.
    pub const fn min_samples(self, min_samples: usize) -> Self {
        Self { min_samples, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        Method::branches(self.metric, shape)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::scratch_len::<F>(self.survey(shape), workers)
    }

    #[inline(always)]
    const fn survey(&self, shape: Shape) -> survey::Survey {
        survey::Survey::new(self.metric, self.min_samples, shape).with_seeds()
    }
}

impl Default for SpanningTree {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(SpanningTree => SpanningTreeFit);
