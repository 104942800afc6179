//! Dendrograms and BIRCH.

use pyo3::prelude::*;
use skerry::linkage::{Birch, Cut, Linkage, Method};
use skerry::{AnyModel, Source};

use crate::call::Call;
use crate::failure::Result;
use crate::model::Model;
use crate::options::{Options, set};
use crate::samples::{Real, Samples};

const METHODS: [(&str, Method); 9] = [
    ("single", Method::Single),
    ("complete", Method::Complete),
    ("average", Method::Average),
    ("weighted", Method::Weighted),
    ("ward", Method::Ward),
    ("centroid", Method::Centroid),
    ("median", Method::Median),
    ("diana", Method::Diana),
    ("genie", Method::Genie),
];

/// SciPy's matrix, and labels if `clusters` or `height` asks for a cut.
pub fn linkage<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let linkage = Linkage::new(options.choice("method", &METHODS)?).metric(options.metric()?);
    let linkage = set!(options, linkage; gini_threshold);
    let connectivity: Option<Samples<'_, F>> = options.get("connectivity")?;
    let tree = match connectivity.as_ref().map(Samples::source).transpose()? {
        Some(Source::Graph(graph)) => call.fit(linkage.along(graph.into()))?,
        _ => call.fit(linkage)?,
    };
    if let Some(cut) = options.get("clusters")?.map(Cut::Clusters).or(options.get("height")?.map(Cut::Height))
    {
        results.vector("labels", tree.cut(cut)?)?;
        results.value("clusters", tree.clusters(cut)?)?;
    }
    results.matrix("matrix", tree.matrix()?, 4)
}

fn birch_options(options: &Options<'_>) -> Result<Birch> {
    Ok(set!(options, Birch::new(options.need("clusters")?); threshold, leaves, branching))
}

pub fn birch<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let (fit, results) = (call.fit(birch_options(&call.options)?)?, &call.results);
    results.copy("labels", fit.labels())?;
    results.value("clusters", fit.clusters())?;
    results.rows("leaf_centers", fit.leaf_centers())?;
    results.copy("leaf_sizes", fit.leaf_sizes())?;
    results.copy("leaf_labels", fit.model().labels())?;
    results.model(AnyModel::Cut(fit.model()))
}

/// The `summary` so far, or an empty one, with the input added.
pub fn birch_summary<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { input, options, results, .. } = call;
    let earlier: Option<Bound<'_, Model>> = options.get("summary")?;
    let mut summary = match earlier.as_ref().map(|model| model.get().of::<F>()).transpose()? {
        Some(AnyModel::BirchSummary(summary)) => summary.to_owned()?,
        _ => birch_options(options)?.summary(input.shape().columns)?,
    };
    call.run(|exec| summary.add_with(*input, exec))?;
    results.model(AnyModel::BirchSummary(summary.view()))?;
    let leaves = summary.leaves()?;
    results.rows("leaf_centers", leaves.rows()?)?;
    results.copy("leaf_sizes", leaves.weights.unwrap_or_default())
}
