//! Hierarchical clustering: the options, and the sizes that follow from them.

mod run;

pub(crate) use run::to_heights;
use skerry_core::{Branches, Float, Shape, calling_convention, scratch::any_of};
use skerry_neighbors::Metric;

use crate::{
    Connectivity, Constrained, Dendrogram, Method,
    dendrogram::{Assembly, Tree},
    matrix::small,
};

/// Builds the exact [`Dendrogram`] of rows or of [`Distances`](crate::Distances).
///
/// It merges the two nearest clusters until one is left, and each [`Method`] has its own formula for their
/// distance (Lance and Williams, 1967).
///
/// Under Ward's method, rows may have weights above 0, which count as so many copies.
///
/// ```
/// use skerry_linkage::{Cut, Distances, Input, Linkage, Method, Metric};
///
/// let rows = [[1.0, 0.0], [9.0, 1.0], [0.0, 2.0]];
/// let by_angle = Linkage::new(Method::Average).metric(Metric::Cosine).fit(&rows)?;
/// assert_eq!(by_angle.cut(Cut::Clusters(2))?, [0, 0, 1]);
///
/// let given = Linkage::new(Method::Complete).fit(Distances::condensed(&[1.0, 5.0, 4.0])?)?;
/// assert_eq!(given.heights(), [1.0, 5.0]);
///
/// let weighted = Linkage::new(Method::Ward).fit(Input::from(&[[0.0], [3.0]]).weighted(&[4.0, 4.0]))?;
/// assert_eq!(weighted.heights(), [6.0]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Linkage {
    pub(crate) method: Method,
    pub(crate) metric: Metric,
    pub(crate) gini_threshold: f64,
}

impl Linkage {
    /// Clusters by this `method`.
    pub const fn new(method: Method) -> Self {
        Self { method, metric: Metric::Euclidean, gini_threshold: 0.3 }
    }

    /// The distance between rows. The default is Euclidean, which Ward, centroid and median linkage need. Given
    /// distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// For [`Method::Genie`], the Gini index of the clusters' sizes above which a smallest one must merge: from 0, which keeps
    /// them alike, to 1, which is single linkage. The default is 0.3.
    ///
    /// ```
    /// use skerry_linkage::{Cut, Linkage, Method};
    ///
    /// // Single linkage would cut off the stray.
    /// let rows = [0.0, 1.0, 2.1, 3.3, 10.0, 11.4, 12.9, 14.5, 30.0].map(|x| [x]);
    /// let tree = Linkage::new(Method::Genie).gini_threshold(0.2).fit(&rows)?;
    /// assert_eq!(tree.cut(Cut::Clusters(2))?, [0, 0, 0, 0, 1, 1, 1, 1, 1]);
    /// # Ok::<(), skerry_linkage::Error>(())
    /// ```
    pub const fn gini_threshold(self, gini_threshold: f64) -> Self {
        Self { gini_threshold, ..self }
    }

    /// Merges only along the edges of `graph`.
    pub const fn along(self, graph: Connectivity<'_>) -> Constrained<'_> {
        Constrained { linkage: self, graph }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.engine_branches::<F>(shape).with(self.method.branch(), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Tree::<F>::len(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`. See
    /// [`Method`] for how they grow.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        any_of(&[
            self.engine_len::<F>(shape, workers),
            small::scratch_len::<F>(shape),
            Assembly::len(shape.rows),
        ])
    }
}

impl Default for Linkage {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

calling_convention!(Linkage => Dendrogram);
