//! The numbers in a model, which estimators show as their fitted attributes.

use skerry::AnyModel;

use crate::failure::Result;
use crate::results::Results;
use crate::samples::Real;

pub fn report<F: Real>(model: &AnyModel<F>, results: &Results<'_>) -> Result<()> {
    match model {
        AnyModel::Pca(pca) => {
            results.rows("components", pca.components())?;
            results.copy("mean", pca.mean())?;
            results.copy("explained_variance", pca.explained_variance())?;
            results.copy("explained_variance_ratio", pca.explained_variance_ratio())
        }
        AnyModel::KMeans(kmeans) => results.rows("centers", kmeans.centers()),
        AnyModel::GaussianMixture(mixture) => {
            results.rows("parameters", mixture.parameters())?;
            results.vector("weights", mixture.weights().collect())?;
            results.rows("means", mixture.means())?;
            results.rows("covariances", mixture.covariances())?;
            results.value("free_parameters", mixture.free_parameters())
        }
        _ => Ok(()),
    }
}
