//! The fits: a function each, which sets the options, runs, and names the results.

mod decomposition;
mod density;
mod graphs;
mod hierarchy;
mod maps;
mod mixture;
mod neighbors;
mod scores;

use pyo3::prelude::*;
use pyo3::types::PyDict;

pub use decomposition::{pca_options, report_pca};
pub use scores::compare_labels;

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::samples::{Real, is_single};

/// Runs the fit that `name` stands for, in the float of the samples.
#[pyfunction]
pub fn fit<'py>(
    name: &str,
    samples: &Bound<'py, PyAny>,
    options: Bound<'py, PyDict>,
) -> Result<Bound<'py, PyDict>> {
    if is_single(samples)? {
        Call::<f32>::make(samples, options, |call| named(name, call))
    } else {
        Call::<f64>::make(samples, options, |call| named(name, call))
    }
}

fn named<F: Real>(name: &str, call: &Call<'_, '_, F>) -> Result<()> {
    match name {
        "scaler_at" => decomposition::scaler_at(call),
        "pca" => decomposition::pca(call),
        "moments" => decomposition::moments(call),
        "kmeans" => mixture::kmeans(call),
        "kmeans_at" => mixture::kmeans_at(call),
        "gaussian" => mixture::gaussian(call),
        "gaussian_at" => mixture::gaussian_at(call),
        "linkage" => hierarchy::linkage(call),
        "birch" => hierarchy::birch(call),
        "birch_summary" => hierarchy::birch_summary(call),
        "dbscan" => density::dbscan(call),
        "hdbscan" => density::hdbscan(call),
        "optics" => density::optics(call),
        "spectral" => graphs::spectral(call),
        "leiden" => graphs::leiden(call),
        "tsne" => maps::tsne(call),
        "umap" => maps::umap(call),
        "searchable" => neighbors::searchable(call),
        "knn" => neighbors::knn(call),
        "index" => neighbors::index(call),
        "silhouette" => scores::silhouette(call),
        "dispersion" => scores::dispersion(call),
        "dbcv" => scores::dbcv(call),
        "faithfulness" => scores::faithfulness(call),
        _ => Err(Failure::value(format_args!("no fit is called {name}"))),
    }
}
