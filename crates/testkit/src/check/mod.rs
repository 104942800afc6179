//! Invariants of results. The checkers take slices and views of slices, so they can judge any implementation.
//!
//! A broken result gets a [`Violation`], never a panic. A checker that takes the `distance` between two rows, in
//! place of the rows, is told their number, and asks about no others. They follow the definitions, mostly in
//! quadratic time or worse, so they suit hundreds of rows.

mod affinities;
mod clusters;
mod communities;
mod components;
mod dendrograms;
mod density;
mod maps;
mod mixtures;
mod neighbors;
mod scores;
mod spanning;
#[cfg(feature = "alloc")]
mod spectrum;
mod violation;

pub use affinities::{affinities, perplexity};
pub use clusters::{labels, nearest_centers, same_partition};
pub use communities::{connected_communities, modularity};
pub use components::*;
pub use dendrograms::{dendrogram_cut, linkage_matrix, nearest_pairs_merge};
pub use density::{
    core_distances, core_rows, density_clusters, distance_rounding, nearest_cores, reachability_order,
    reachability_order_within, strengths,
};
pub use maps::*;
pub use mixtures::*;
pub use neighbors::{exact_neighbors, neighbor_graph, recall};
pub use scores::{medoids, silhouettes, silhouettes_by};
use skerry_core::Float;
pub use spanning::minimum_spanning_tree;
use violation::Details;
pub use violation::{Checked, Place, Violation};

/// A rule about the whole result.
fn ensure(rule: &'static str, holds: bool) -> Checked {
    Place::Whole.ensure(rule, holds)
}

/// A rule about how many of something the result has.
fn ensure_count(rule: &'static str, found: usize, expected: usize) -> Checked {
    ensure(rule, found == expected).found(found as f64).expected(expected as f64)
}

/// A rule about each of `values`, which `place` names.
fn ensure_each(
    rule: &'static str,
    place: impl Fn(usize) -> Place,
    values: impl IntoIterator<Item = f64>,
    holds: impl Fn(f64) -> bool,
) -> Checked {
    values
        .into_iter()
        .enumerate()
        .try_for_each(|(at, value)| place(at).ensure(rule, holds(value)).found(value))
}

/// A `list` of some of so many `rows`, in order.
fn ascending_rows(list: &[u32], rows: usize) -> Checked {
    list.iter().enumerate().try_for_each(|(entry, &row)| {
        let holds = (row as usize) < rows && (entry == 0 || list[entry - 1] < row);
        Place::Entry(entry).ensure("the listed rows exist, and ascend", holds).found(row.into())
    })
}

/// A place in `scratch` for each of so many `rows`.
fn room_for<T>(rows: usize, scratch: &mut [T]) -> Result<&mut [T], Violation> {
    let given = scratch.len();
    ensure("the scratch has a place for each row", given >= rows)
        .found(given as f64)
        .expected(rows as f64)?;
    Ok(&mut scratch[..rows])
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
    ensure_count("there are as many values as expected", found.len(), expected.len())?;
    let slack =
        tolerance * widened(expected).filter(|value| value.is_finite()).map(f64::abs).fold(0.0, f64::max);
    widened(found).zip(widened(expected)).enumerate().try_for_each(|(entry, (found, expected))| {
        Place::Entry(entry).ensure_near("a value is close to the expected one", found, expected, slack)
    })
}

/// The Euclidean distance, in `f64`. It is right at any scale, even where squares overflow or underflow.
///
/// ```
/// use skerry_testkit::check::distance;
///
/// assert_eq!(distance(&[0.0f32, 3.0], &[4.0, 0.0]), 5.0);
/// assert_eq!(distance(&[1e-200], &[0.0]), 1e-200);
/// ```
#[inline]
pub fn distance<F: Float>(a: &[F], b: &[F]) -> f64 {
    /// 2⁶⁰⁰. A power of two rounds nothing, so ties stay ties.
    const FAR: f64 = f64::from_bits((1023 + 600) << 52);
    let unit = match squared_distance(a, b) {
        f64::INFINITY => FAR,
        squared if squared < f64::MIN_POSITIVE / f64::EPSILON => 1.0 / FAR,
        squared => return Float::sqrt(squared),
    };
    let gaps = widened(a).zip(widened(b)).map(|(a, b)| (a - b) / unit);
    unit * Float::sqrt(gaps.map(|gap| gap * gap).sum::<f64>())
}

/// Σ (aᵢ − bᵢ)² in `f64`, the plain way. Squares of `f64` can overflow or underflow: see [`distance`].
///
/// ```
/// assert_eq!(skerry_testkit::check::squared_distance(&[0.0f32, 3.0], &[4.0, 0.0]), 25.0);
/// ```
#[inline]
pub fn squared_distance<F: Float>(a: &[F], b: &[F]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_f64() - b.as_f64()).map(|gap| gap * gap).sum()
}

fn widened<F: Float>(values: &[F]) -> impl Iterator<Item = f64> + Clone {
    values.iter().map(|value| value.as_f64())
}

fn dot<F: Float>(a: &[F], b: &[F]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_f64() * b.as_f64()).sum()
}

/// The relative error that adding up `terms` values of `F` can make.
fn rounding<F: Float>(terms: usize) -> f64 {
    (terms + 4) as f64 * F::EPSILON.as_f64()
}
