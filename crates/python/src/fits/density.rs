//! DBSCAN, HDBSCAN and OPTICS.

use skerry::AnyModel;
use skerry::density::{Dbscan, Extraction, Hdbscan, Optics, Selection};

use crate::call::Call;
use crate::failure::Result;
use crate::options::set;
use crate::samples::Real;

pub fn dbscan<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let dbscan = options.get("eps")?.map_or(Dbscan::auto(), Dbscan::new).metric(options.metric()?);
    let fit = call.fit(set!(options, dbscan; min_samples, keep_model))?;
    results.copy("labels", fit.labels())?;
    results.indices("core_rows", fit.core_rows())?;
    results.value("eps", fit.eps().as_f64())?;
    fit.model().map_or(Ok(()), |model| results.model(AnyModel::Density(model)))
}

/// With a `cut`, which is an eps and a least size, the labels are those of DBSCAN*.
pub fn hdbscan<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let selection =
        options.choice("selection", &[("eom", Selection::ExcessOfMass), ("leaf", Selection::Leaf)])?;
    let hdbscan =
        Hdbscan::new(options.need("min_cluster_size")?).selection(selection).metric(options.metric()?);
    let fit = call.fit(set!(
        options, hdbscan;
        min_samples, max_cluster_size, selection_epsilon, allow_single_cluster, keep_model
    ))?;
    if let Some((eps, least)) = options.get("cut")? {
        return results.vector("labels", fit.dbscan_star(F::of(eps), least)?);
    }
    results.copy("labels", fit.labels())?;
    results.copy("strengths", fit.strengths())?;
    results.copy("outlier_scores", fit.outlier_scores())?;
    fit.model().map_or(Ok(()), |model| results.model(AnyModel::Density(model)))
}

pub fn optics<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let Call { options, results, .. } = call;
    let extractions =
        [("xi", Extraction::Xi(options.need("xi")?)), ("dbscan", Extraction::Eps(options.need("eps")?))];
    let optics =
        Optics::new().extraction(options.choice("extraction", &extractions)?).metric(options.metric()?);
    let fit =
        call.fit(set!(options, optics; min_samples, max_eps, min_cluster_size, predecessor_correction))?;
    results.copy("labels", fit.labels())?;
    results.indices("ordering", fit.ordering())?;
    results.copy("reachability", fit.reachability())?;
    results.copy("core_distances", fit.core_distances())?;
    results.copy("predecessors", fit.predecessors())?;
    let ends = fit.hierarchy().flat_map(|places| [places.start as isize, places.end as isize - 1]);
    results.matrix("hierarchy", ends.collect(), 2)
}
