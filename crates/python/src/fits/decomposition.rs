//! Scalers and PCA.

use skerry::AnyModel;
use skerry::decomposition::{Accumulator, Pca, PcaFit, ScalerModel};

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::options::{Options, set};
use crate::results::Results;
use crate::samples::Real;

/// The scaler whose centres and scales are the input's two rows.
pub fn scaler_at<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let rows = call.input.rows()?;
    let [centers, scales] = rows.iter().collect::<Vec<_>>()[..] else {
        return Err(Failure::value("expected a row of centres and a row of scales"));
    };
    call.results.model(AnyModel::Scaler(ScalerModel::affine(centers, scales)?.view()))
}

pub fn pca_options(options: &Options<'_>) -> Result<Pca> {
    let pca = match options.get("share")? {
        Some(share) => Pca::variance(share),
        None => Pca::new(options.need("components")?),
    };
    Ok(set!(options, pca; whiten, center, tolerance))
}

pub fn report_pca<F: Real>(results: &Results<'_>, fit: &PcaFit<F, impl AsRef<[u64]>>) -> Result<()> {
    results.value("converged", fit.converged())?;
    results.model(AnyModel::Pca(fit.model()))
}

pub fn pca<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    report_pca(&call.results, &call.fit(pca_options(&call.options)?)?)
}

/// What PCA needs to know of one block of rows.
pub fn moments<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let rows = call.input.rows()?;
    let mut sums = Accumulator::for_pca(rows.columns())?;
    call.run(|exec| sums.add_with(rows, exec))?;
    call.results.model(AnyModel::Accumulator(sums.view()))
}
