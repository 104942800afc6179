//! Invariants of t-SNE's affinities.

use skerry_core::{Float, Graph};

use super::{Checked, Place, ensure, ensure_each, maps::symmetric_edges, rounding};

/// The weights add up to 1, never rise, and have this `perplexity` within a relative `tolerance`.
///
/// ```
/// use skerry_testkit::check;
///
/// assert!(check::perplexity(&[0.5, 0.5, 0.0], 2.0, 1e-9).is_ok());
/// assert!(check::perplexity(&[0.9, 0.1, 0.0], 2.0, 1e-2).is_err());
/// ```
pub fn perplexity<F: Float>(weights: &[F], perplexity: f64, tolerance: f64) -> Checked {
    let all = || weights.iter().map(|weight| weight.as_f64());
    let slack = rounding::<F>(weights.len());
    ensure("the weights add up to 1", (all().sum::<f64>() - 1.0).abs() <= slack)?;
    ensure_each("no farther neighbour weighs more", Place::Entry, weights.len(), |entry| {
        weights[entry].as_f64() <= weights[entry.saturating_sub(1)].as_f64() * (1.0 + slack)
    })?;
    let entropy: f64 = all().filter(|&weight| weight != 0.0).map(|weight| -weight * Float::ln(weight)).sum();
    ensure("the perplexity is reached", (Float::exp(entropy) / perplexity - 1.0).abs() <= tolerance)
}

/// Every edge links two different rows, weighs more than 0 and has a reverse of equal weight, and all the
/// weights add up to `total`.
///
/// ```
/// use {skerry_core::Graph, skerry_testkit::check};
///
/// assert!(check::affinities(Graph::new(&[0, 1, 2], &[1, 0], &[0.5, 0.5])?, 1.0).is_ok());
/// assert!(check::affinities(Graph::new(&[0, 1, 2], &[1, 0], &[0.4, 0.6])?, 1.0).is_err());
/// # Ok::<(), skerry_core::Error>(())
/// ```
pub fn affinities<F: Float>(graph: Graph<'_, F>, total: f64) -> Checked {
    symmetric_edges(graph)?;
    let sum: f64 = graph.weights().iter().map(|weight| weight.as_f64()).sum();
    let slack = rounding::<F>(graph.len()) + rounding::<f64>(graph.weights().len());
    ensure("the weights add up to the total", (sum / total - 1.0).abs() <= slack)
}
