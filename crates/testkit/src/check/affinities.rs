//! Invariants of t-SNE's affinities.

use skerry_core::{Float, Graph};

use super::{Checked, Place, ensure_each, maps::symmetric_edges, rounding, widened};

/// The `weights` of one row's neighbours, nearest first, add up to 1, never rise, and have this `perplexity` within a
/// relative `tolerance`.
///
/// ```
/// use skerry_testkit::check;
///
/// assert!(check::perplexity(&[0.5, 0.5, 0.0], 2.0, 1e-9).is_ok());
/// assert!(check::perplexity(&[0.9, 0.1, 0.0], 2.0, 1e-2).is_err());
/// ```
pub fn perplexity<F: Float>(weights: &[F], perplexity: f64, tolerance: f64) -> Checked {
    let slack = rounding::<F>(weights.len());
    ensure_each("a weight is not negative", Place::Entry, widened(weights), |weight| weight >= 0.0)?;
    Place::Whole.ensure_near("the weights add up to 1", widened(weights).sum(), 1.0, slack)?;
    for (entry, (weight, before)) in widened(weights).skip(1).zip(widened(weights)).enumerate() {
        Place::Entry(entry + 1).ensure_at_most(
            "no farther neighbour weighs more",
            weight,
            before,
            before * slack,
        )?;
    }
    let entropy: f64 =
        widened(weights).filter(|&weight| weight != 0.0).map(|weight| -weight * Float::ln(weight)).sum();
    Place::Whole.ensure_near(
        "the perplexity is reached",
        Float::exp(entropy),
        perplexity,
        tolerance * perplexity,
    )
}

/// Every edge links two of so many `rows`, weighs more than 0 and has a reverse of equal weight, and all the
/// weights add up to `total`.
///
/// ```
/// use skerry_testkit::{Graph, check};
///
/// assert!(check::affinities(2, Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?, 1.0).is_ok());
/// assert!(check::affinities(2, Graph::new(&[0, 1, 2], &[1, 0], &[0.4, 0.6])?, 1.0).is_err());
/// # Ok::<(), skerry_testkit::Error>(())
/// ```
pub fn affinities<F: Float>(rows: usize, graph: Graph<'_, F>, total: f64) -> Checked {
    symmetric_edges(rows, graph)?;
    let slack = total * (rounding::<F>(rows) + rounding::<f64>(graph.weights().len()));
    Place::Whole.ensure_near("the weights add up to the total", widened(graph.weights()).sum(), total, slack)
}
