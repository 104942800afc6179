//! Invariants of results. The checkers take slices, so they can judge any implementation.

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
pub use clusters::{labels, nearest_centers};
pub use components::*;
pub use dendrograms::{linkage_matrix, nearest_pairs_merge};
pub use density::{core_rows, density_clusters, reachability_order};
pub use maps::{fuzzy_set, laplacian_eigenvectors, map};
pub use mixtures::{centers_are_means, probabilities};
pub use neighbors::{exact_neighbors, neighbor_graph, recall};
pub use scores::silhouettes;
use skerry_core::Float;
pub use spanning::minimum_spanning_tree;

/// A rule that a result breaks, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// What should hold.
    pub rule: &'static str,
    /// The first row that breaks it, if it is a rule about rows.
    pub row: Option<usize>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "violated: {}", self.rule)?;
        self.row.map_or(Ok(()), |row| write!(f, " (row {row})"))
    }
}

impl core::error::Error for Violation {}

/// What a checker returns.
pub type Checked = Result<(), Violation>;

/// A rule about the whole result.
fn ensure(rule: &'static str, holds: bool) -> Checked {
    if holds { Ok(()) } else { Err(Violation { rule, row: None }) }
}

/// A rule about each of so many `rows`.
fn ensure_each(rule: &'static str, rows: usize, mut holds: impl FnMut(usize) -> bool) -> Checked {
    (0..rows).find(|&row| !holds(row)).map_or(Ok(()), |row| Err(Violation { rule, row: Some(row) }))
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
