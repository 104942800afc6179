//! Charts of how the number of clusters was chosen.

use skerry::sweep::KMeansSweepFit;

use crate::plot::Chart;
use crate::session::Real;

/// The silhouette and the inertia at each k, with a line at the `chosen` one.
pub fn kmeans_charts<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>, chosen: usize) -> [Chart; 2] {
    let inertias = sweep.candidates().map(|k| (k.clusters as f64, k.inertia.as_f64()));
    [
        Chart::new("Silhouette", "k", "mean silhouette").curve("the table", silhouettes(sweep)),
        Chart::new("Elbow", "k", "inertia").curve("", inertias),
    ]
    .map(|chart| chart.chosen(chosen as f64))
}

/// The points of the silhouette's curve.
pub fn silhouettes<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>) -> Vec<(f64, f64)> {
    sweep.candidates().filter_map(|k| Some((k.clusters as f64, k.silhouette?.as_f64()))).collect()
}
