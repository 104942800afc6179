//! Charts of how the number of clusters was chosen.

use skerry::mixture::Covariance;
use skerry::sweep::{KMeansSweepFit, MixtureSweepFit};

use crate::Real;
use crate::plot::{Chart, Panel};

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

/// The BIC of each number of components and each shape, with a line at the chosen number.
pub fn mixture_chart<F: Real>(sweep: &MixtureSweepFit<F, impl AsRef<[u64]>>) -> Panel {
    let chart = Chart::new("The lowest BIC", "components", "BIC").chosen(sweep.chosen().components as f64);
    Panel::Chart(shapes(sweep).fold(chart, |chart, shape| {
        let sound = sweep.candidates().filter(|each| each.covariance == shape && !each.collapsed);
        chart.curve(shape_name(shape), sound.map(|each| (each.components as f64, each.bic)))
    }))
}

/// The shapes that were tried.
pub fn shapes<F: Real>(sweep: &MixtureSweepFit<F, impl AsRef<[u64]>>) -> impl Iterator<Item = Covariance> {
    sweep.candidates().filter(|each| each.components == 1).map(|each| each.covariance)
}

/// A shape as the command line names it.
pub fn shape_name(covariance: Covariance) -> &'static str {
    match covariance {
        Covariance::Full => "full",
        Covariance::Tied => "tied",
        Covariance::Diagonal => "diag",
        Covariance::Spherical => "spherical",
    }
}
