//! Scores of clusterings and maps.

use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;
use skerry::quality::{Contingency, Dbcv, Dispersion, Faithfulness, Silhouette};

use crate::call::Call;
use crate::failure::Result;
use crate::options::set;
use crate::samples::{Real, values};

type Labels<'py> = PyReadonlyArrayDyn<'py, i32>;

pub fn silhouette<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let labels: Labels<'_> = options.need("labels")?;
    let fit =
        call.fit(set!(options, Silhouette::new(values(&labels)?).metric(options.metric()?); sample, seed))?;
    results.value("mean", fit.mean().as_f64())?;
    results.indices("rows", fit.scored_rows())?;
    results.copy("scores", fit.scores())
}

pub fn dispersion<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let labels: Labels<'_> = call.options.need("labels")?;
    let fit = call.fit(Dispersion::new(values(&labels)?, call.options.need("clusters")?))?;
    call.results.value("davies_bouldin", fit.davies_bouldin().as_f64())?;
    call.results.value("calinski_harabasz", fit.calinski_harabasz().as_f64())
}

pub fn dbcv<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let labels: Labels<'_> = call.options.need("labels")?;
    let dbcv = Dbcv::new(values(&labels)?).metric(call.options.metric()?);
    call.results.value("score", call.fit(set!(call.options, dbcv; sample, seed))?.score().as_f64())
}

/// The map is the input's start.
pub fn faithfulness<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let faithfulness = Faithfulness::new(call.options.need("k")?).metric(call.options.metric()?);
    let fit = call.fit(set!(call.options, faithfulness; dimensions))?;
    call.results.value("trustworthiness", fit.trustworthiness().as_f64())
}

/// The adjusted Rand index and the normalised mutual information of two labellings.
#[pyfunction]
pub fn compare_labels(py: Python<'_>, first: Labels<'_>, second: Labels<'_>) -> Result<(f64, f64)> {
    let (first, second) = (values(&first)?, values(&second)?);
    let scores = |table: Contingency| (table.adjusted_rand(), table.normalized_mutual_information());
    Ok(py.detach(|| Contingency::new(first, second).map(scores))?)
}
