//! k-means and Gaussian mixtures.

use skerry::AnyModel;
use skerry::mixture::{Covariance, GaussianMixture, KMeans, Seeding};

use crate::call::Call;
use crate::failure::Result;
use crate::options::{Options, set};
use crate::samples::Real;

fn kmeans_options(options: &Options<'_>) -> Result<KMeans> {
    let seedings = [("k-means++", Seeding::PlusPlus), ("random", Seeding::Random)];
    let kmeans = KMeans::new(options.need("clusters")?).seeding(options.choice("seeding", &seedings)?);
    Ok(set!(options, kmeans; restarts, max_iterations, tolerance, seed))
}

pub fn kmeans<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let (fit, results) = (call.fit(kmeans_options(&call.options)?)?, &call.results);
    results.copy("labels", fit.labels())?;
    results.value("clusters", fit.clusters())?;
    results.value("inertia", fit.inertia().as_f64())?;
    results.value("iterations", fit.iterations())?;
    results.model(AnyModel::KMeans(fit.model()))
}

/// The model whose centres are the input's rows.
pub fn kmeans_at<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let model = KMeans::new(call.options.need("clusters")?).model_at(call.input.rows()?)?;
    call.results.model(AnyModel::KMeans(model.view()))
}

fn gaussian_options(options: &Options<'_>) -> Result<GaussianMixture> {
    use Covariance::{Diagonal, Full, Spherical, Tied};
    let forms = [("full", Full), ("tied", Tied), ("diag", Diagonal), ("spherical", Spherical)];
    let mixture = GaussianMixture::new(options.need("components")?);
    let mixture = mixture.covariance(options.choice("covariance", &forms)?);
    Ok(set!(options, mixture; regularization, restarts, max_iterations, tolerance, seed))
}

pub fn gaussian<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let (fit, results) = (call.fit(gaussian_options(&call.options)?)?, &call.results);
    results.copy("labels", fit.labels())?;
    results.value("clusters", fit.components())?;
    results.value("log_likelihood", fit.log_likelihood().as_f64())?;
    results.value("converged", fit.converged())?;
    results.value("iterations", fit.iterations())?;
    results.model(AnyModel::GaussianMixture(fit.model()))
}

/// The model whose parameters are the input's rows.
pub fn gaussian_at<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let model =
        gaussian_options(&call.options)?.model_at(call.options.need("columns")?, call.input.rows()?)?;
    call.results.model(AnyModel::GaussianMixture(model.view()))
}
