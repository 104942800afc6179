//! Invariants of results. The checkers take slices, so they can judge any implementation.
//!
//! A broken result gets a [`Violation`], never a panic. They follow the definitions, mostly in quadratic time or
//! worse, so they suit hundreds of rows.

mod affinities;
mod clusters;
mod components;
mod dendrograms;
mod density;
mod maps;
mod mixtures;
mod neighbors;
mod scores;
mod spanning;

use core::fmt;

pub use affinities::{affinities, perplexity};
pub use clusters::{labels, nearest_centers, same_partition};
pub use components::*;
pub use dendrograms::{dendrogram_cut, linkage_matrix, nearest_pairs_merge};
pub use density::{core_rows, density_clusters, reachability_order, strengths};
pub use maps::{fuzzy_set, laplacian_eigenvectors, map};
pub use mixtures::*;
pub use neighbors::{exact_neighbors, neighbor_graph, recall};
pub use scores::silhouettes;
use skerry_core::Float;
pub use spanning::minimum_spanning_tree;

/// A rule that a result breaks, and where.
///
/// ```
/// let violation = skerry_testkit::check::labels(&[0, 0, 2], 3).unwrap_err();
/// assert_eq!(violation.to_string(), "cluster 1 breaks the rule that every cluster has a row");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// What should hold.
    pub rule: &'static str,
    /// The first part of the result that breaks it.
    pub place: Place,
}

/// A part of a result, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// No one part: a length or a total, say.
    Whole,
    /// What the result says of a row of the input.
    Row(usize),
    /// A cluster, or a component of a mixture.
    Cluster(usize),
    /// A merge of a dendrogram.
    Merge(usize),
    /// An edge of a spanning tree.
    Edge(usize),
    /// A principal component or an eigenvector.
    Axis(usize),
    /// An entry of any other list.
    Entry(usize),
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Whole => f.write_str("the result"),
            Place::Row(row) => write!(f, "row {row}"),
            Place::Cluster(cluster) => write!(f, "cluster {cluster}"),
            Place::Merge(merge) => write!(f, "merge {merge}"),
            Place::Edge(edge) => write!(f, "edge {edge}"),
            Place::Axis(axis) => write!(f, "axis {axis}"),
            Place::Entry(entry) => write!(f, "entry {entry}"),
        }?;
        write!(f, " breaks the rule that {}", self.rule)
    }
}

impl core::error::Error for Violation {}

/// What a checker returns.
pub type Checked = Result<(), Violation>;

/// A rule about the whole result.
fn ensure(rule: &'static str, holds: bool) -> Checked {
    Place::Whole.ensure(rule, holds)
}

/// A rule about each of `count` parts, which `place` names.
fn ensure_each(
    rule: &'static str,
    place: impl Fn(usize) -> Place,
    count: usize,
    mut holds: impl FnMut(usize) -> bool,
) -> Checked {
    (0..count).try_for_each(|part| place(part).ensure(rule, holds(part)))
}

/// A `list` of some of so many `rows`, in order.
fn ascending_rows(list: &[u32], rows: usize) -> Checked {
    ensure_each("the listed rows exist, and ascend", Place::Entry, list.len(), |entry| {
        (list[entry] as usize) < rows && (entry == 0 || list[entry - 1] < list[entry])
    })
}

impl Place {
    fn ensure(self, rule: &'static str, holds: bool) -> Checked {
        if holds { Ok(()) } else { Err(Violation { rule, place: self }) }
    }
}

/// Each value is that of `expected`, within `tolerance` times the largest finite one.
///
/// ```
/// use skerry_testkit::check::{Place, close};
///
/// assert!(close(&[100.0, 0.05], &[100.0, 0.0], 1e-3).is_ok());
/// assert_eq!(close(&[100.0, 0.5], &[100.0, 0.0], 1e-3).unwrap_err().place, Place::Entry(1));
/// ```
pub fn close<F: Float, G: Float>(found: &[F], expected: &[G], tolerance: f64) -> Checked {
    ensure("there are as many values as expected", found.len() == expected.len())?;
    let sizes = expected.iter().filter(|value| value.is_finite()).map(|value| value.as_f64().abs());
    let limit = tolerance * sizes.fold(0.0, f64::max);
    ensure_each("a value is close to the expected one", Place::Entry, found.len(), |entry| {
        let (found, expected) = (found[entry].as_f64(), expected[entry].as_f64());
        found == expected || (found - expected).abs() <= limit
    })
}

/// Σ (aᵢ − bᵢ)² in `f64`, the plain way.
///
/// ```
/// assert_eq!(skerry_testkit::check::squared_distance(&[0.0f32, 3.0], &[4.0, 0.0]), 25.0);
/// ```
pub fn squared_distance<F: Float>(a: &[F], b: &[F]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_f64() - b.as_f64()).map(|gap| gap * gap).sum()
}

/// The relative error that adding up `terms` values of `F` can make.
fn rounding<F: Float>(terms: usize) -> f64 {
    (terms + 4) as f64 * F::EPSILON.as_f64()
}
