//! t-SNE as the papers write it, on dense matrices.

use skerry::{Float, Neighbors, Rows};
use skerry_testkit::check::squared_distance;

/// Gaussian weights of this perplexity, by bisection.
pub fn weights<F: Float>(distances: &[F], perplexity: f64) -> Vec<f64> {
    let nearest = distances[0].as_f64();
    let at = |log_beta: f64| {
        let term = |distance: &F| {
            (-log_beta.exp() * (distance.as_f64() - nearest) * (distance.as_f64() + nearest)).exp()
        };
        let sum: f64 = distances.iter().map(term).sum();
        distances.iter().map(|distance| term(distance) / sum).collect::<Vec<_>>()
    };
    let (mut low, mut high) = (-100.0, 100.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        let entropy: f64 = at(middle).iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
        *(if entropy > perplexity.ln() { &mut low } else { &mut high }) = middle;
    }
    at(high)
}

/// P, as a dense matrix that adds up to 1.
pub fn affinities<F: Float>(neighbors: Neighbors<'_, F>, perplexities: &[f64]) -> Vec<Vec<f64>> {
    let rows = neighbors.len();
    let mut p = vec![vec![0.0; rows]; rows];
    for (row, &perplexity) in (0..rows).flat_map(|row| perplexities.iter().map(move |each| (row, each))) {
        let (indices, distances) = neighbors.row(row);
        for (&other, weight) in indices.iter().zip(weights(distances, perplexity)) {
            let share = weight / (2 * rows * perplexities.len()) as f64;
            p[row][other as usize] += share;
            p[other as usize][row] += share;
        }
    }
    p
}

/// KL(P ‖ Q), and its gradient with P exaggerated, for a kernel of `alpha` degrees of freedom.
pub fn objective<F: Float>(
    p: &[Vec<f64>],
    map: Rows<'_, F>,
    alpha: f64,
    exaggeration: f64,
) -> (f64, Vec<f64>) {
    let pairs = || (0..map.len()).flat_map(|i| (0..map.len()).filter(move |&j| j != i).map(move |j| (i, j)));
    let slope = |i, j| 1.0 / (1.0 + squared_distance(map.row(i), map.row(j)) / alpha);
    let similarity = |slope: f64| if alpha == 1.0 { slope } else { slope.powf(alpha) };
    let z: f64 = pairs().map(|(i, j)| similarity(slope(i, j))).sum();
    let (mut divergence, mut gradient) = (0.0, vec![0.0; map.len() * map.columns()]);
    for (i, j) in pairs() {
        let (p, slope) = (p[i][j], slope(i, j));
        let q = similarity(slope) / z;
        divergence += if p > 0.0 { p * (p / q).ln() } else { 0.0 };
        for (axis, (a, b)) in map.row(i).iter().zip(map.row(j)).enumerate() {
            gradient[i * map.columns() + axis] +=
                4.0 * (exaggeration * p - q) * slope * (a.as_f64() - b.as_f64());
        }
    }
    (divergence, gradient)
}
