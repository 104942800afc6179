//! Clusters of a graph.

use skerry::AnyModel;
use skerry::community::Leiden;
use skerry::spectral::SpectralClustering;

use crate::call::Call;
use crate::failure::Result;
use crate::options::set;
use crate::samples::Real;

pub fn spectral<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let spectral = SpectralClustering::new(options.need("clusters")?).metric(options.metric()?);
    let fit = call.fit(set!(options, spectral; neighbors, restarts, seed))?;
    results.copy("labels", fit.labels())?;
    results.rows("embedding", fit.embedding())?;
    results.value("converged", fit.converged())
}

pub fn leiden<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let leiden = options.choice("objective", &[("modularity", Leiden::new()), ("cpm", Leiden::cpm(1.0))])?;
    let leiden = leiden.metric(options.metric()?);
    let fit = call.fit(set!(options, leiden; resolution, neighbors, iterations, keep_model, seed))?;
    results.copy("labels", fit.labels())?;
    results.value("clusters", fit.clusters())?;
    results.value("quality", fit.quality())?;
    results.value("iterations", fit.iterations())?;
    fit.model().map_or(Ok(()), |model| results.model(AnyModel::Leiden(model)))
}
