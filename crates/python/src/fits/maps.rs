//! t-SNE and UMAP.

use skerry::AnyModel;
use skerry::tsne::{self, Repulsion, Tsne};
use skerry::umap::{self, Umap};

use crate::call::Call;
use crate::failure::Result;
use crate::options::set;
use crate::samples::Real;

pub fn tsne<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    use tsne::Init::{Auto, Pca, Random};
    let Call { options, results, .. } = call;
    let init = options.choice("init", &[("auto", Auto), ("pca", Pca), ("random", Random)])?;
    let methods = [("auto", Repulsion::Auto), ("barnes_hut", Repulsion::Tree), ("exact", Repulsion::Exact)];
    let tsne = Tsne::new().init(init).repulsion(options.choice("repulsion", &methods)?);
    let fit = call.fit(set!(
        options, tsne.metric(options.metric()?);
        dimensions, perplexity, learning_rate, iterations, early_exaggeration, angle, keep_model, seed
    ))?;
    results.rows("embedding", fit.embedding())?;
    results.value("kl_divergence", fit.kl_divergence().as_f64())?;
    results.value("iterations", fit.iterations())?;
    fit.model().map_or(Ok(()), |model| results.model(AnyModel::Tsne(model)))
}

pub fn umap<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    use umap::Init::{Auto, Pca, Random, Spectral};
    let Call { options, results, .. } = call;
    let inits = [("auto", Auto), ("pca", Pca), ("spectral", Spectral), ("random", Random)];
    let fit = call.fit(set!(
        options, Umap::new().init(options.choice("init", &inits)?).metric(options.metric()?);
        dimensions, neighbors, min_dist, spread, epochs, learning_rate, negative_samples, repulsion_strength,
        local_connectivity, union_share, density_weight, density_share, density_variance_shift, keep_model, seed
    ))?;
    results.rows("embedding", fit.embedding())?;
    fit.model().map_or(Ok(()), |model| results.model(AnyModel::Umap(model)))
}
