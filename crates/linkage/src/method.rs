//! The ways to measure the distance between two clusters.

use skerry_core::{
    narrow,
    scope::{Branch, branch},
};

/// How the distance between clusters A and B follows from their rows. The first seven have SciPy's meaning.
///
/// | Method | Memory from rows | Memory from distances |
/// | --- | --- | --- |
/// | `Single`, `Genie`, `Diana` | linear | linear |
/// | `Ward`, `Centroid`, `Median` | linear | n² values |
/// | `Complete`, `Average` | linear in up to 8 Euclidean columns; otherwise up to n²/2 values | n² values |
/// | `Weighted` | up to n²/2 values | n² values |
///
/// ```
/// use skerry_linkage::{Linkage, Method};
///
/// let last = |method| Linkage::new(method).fit(&[[0.0], [2.0], [7.0]]).map(|tree| tree.heights()[1]);
/// assert_eq!([last(Method::Single)?, last(Method::Average)?, last(Method::Complete)?], [5.0, 6.0, 7.0]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Method {
    /// The least distance from a row of A to a row of B.
    Single,
    /// The greatest such distance.
    Complete,
    /// The mean of all such distances (UPGMA).
    Average,
    /// The mean of the distances from the two parts of A to B, whatever their sizes (WPGMA).
    Weighted,
    /// √(2 |A| |B| / (|A| + |B|)) times the distance between their means: the merge that adds the least to the
    /// sum of squares comes first (Ward, 1963). Euclidean only.
    #[default]
    Ward,
    /// The distance between their means (UPGMC). Euclidean only. A merge can be lower than an earlier one.
    Centroid,
    /// As `Centroid`, but a merged cluster lies midway between its parts, whatever their sizes (WPGMC).
    Median,
    /// Divisive analysis (Kaufman and Rousseeuw, 1990): the tree is built from the top, by letting a splinter
    /// group leave each cluster. A height is the diameter of the cluster that splits there.
    Diana,
    /// As `Single`, but a smallest cluster must merge next while the clusters' sizes are too unequal (Gagolewski,
    /// Bartoszuk and Cena, 2016). So it follows groups of any shape, and is not misled by strays. See
    /// [`gini_threshold`](crate::Linkage::gini_threshold). Cut it by a count: a forced merge is drawn no higher than the next.
    Genie,
}

const SINGLE: Branch = branch("single linkage");
const COMPLETE: Branch = branch("complete linkage");
const AVERAGE: Branch = branch("average and weighted linkage");
const WARD: Branch = branch("Ward linkage");
const CENTROID: Branch = branch("centroid and median linkage");
pub(crate) const GENIE: Branch = branch("Genie");
const DIANA: Branch = branch("DIANA");

impl Method {
    narrow! {
        Self::Single => SINGLE,
        Self::Complete => COMPLETE,
        Self::Average | Self::Weighted => AVERAGE,
        Self::Ward => WARD,
        Self::Centroid | Self::Median => CENTROID,
        Self::Diana => DIANA,
        Self::Genie => GENIE,
    }

    /// Whether a cluster stands for a point of Euclidean space, so that keys are squared distances.
    pub(crate) const fn is_geometric(self) -> bool {
        matches!(self, Self::Ward | Self::Centroid | Self::Median)
    }

    /// Whether a merged cluster is never nearer to a third than the nearer of its parts was.
    pub(crate) const fn is_reducible(self) -> bool {
        !matches!(self, Self::Centroid | Self::Median)
    }
}
