//! Charts of how the number of clusters was chosen.

use skerry::sweep::KMeansSweepFit;

use crate::plot::{Chart, Panel};
use crate::session::Real;

/// The silhouette and the inertia at each k, with a line at the `chosen` one.
pub fn kmeans_panels<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>, chosen: usize) -> [Panel; 2] {
    let silhouettes = sweep.candidates().filter_map(|k| Some((k.clusters as f64, k.silhouette?.as_f64())));
    let inertias = sweep.candidates().map(|k| (k.clusters as f64, k.inertia.as_f64()));
    [
        Chart::new("Silhouette", "k", "mean silhouette").curve("", silhouettes),
        Chart::new("Elbow", "k", "inertia").curve("", inertias),
    ]
    .map(|chart| Panel::Chart(chart.chosen(chosen as f64)))
}
