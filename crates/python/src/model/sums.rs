//! The sums of blocks of rows, which merge across machines.

use skerry::mixture::{GaussianMixtureRound, KMeansRound};
use skerry::{AnyModel, Exec};

use super::WRONG_KIND;
use crate::call::Call;
use crate::failure::Result;
use crate::fits::{pca_options, report_pca};
use crate::options::Options;
use crate::results::Results;
use crate::samples::Real;

/// One iteration's sums of the input under `model`.
pub fn of_block<F: Real>(model: &AnyModel<F>, call: &Call<'_, '_, F>) -> Result<()> {
    let input = call.input;
    match model {
        AnyModel::KMeans(model) => {
            let mut round = KMeansRound::new(model)?;
            call.run(|exec| round.add_with(input, exec))?;
            call.results.model(AnyModel::KMeansRound(round.view()))
        }
        AnyModel::GaussianMixture(model) => {
            let mut round = GaussianMixtureRound::new(model)?;
            call.run(|exec| round.add_with(input, exec))?;
            call.results.model(AnyModel::GaussianMixtureRound(round.view()))
        }
        _ => Err(WRONG_KIND.into()),
    }
}

pub fn merged<F: Real>(sums: &AnyModel<F>, other: &AnyModel<F>) -> skerry::Result<AnyModel<F>> {
    let mut both = sums.to_owned()?;
    match (&mut both, other) {
        (AnyModel::Accumulator(sums), AnyModel::Accumulator(other)) => sums.merge(other)?,
        (AnyModel::KMeansRound(sums), AnyModel::KMeansRound(other)) => sums.merge(other)?,
        (AnyModel::GaussianMixtureRound(sums), AnyModel::GaussianMixtureRound(other)) => sums.merge(other)?,
        _ => return Err(WRONG_KIND),
    }
    Ok(both)
}

/// The model that follows from the sums of all the rows.
pub fn conclude<F: Real>(sums: &AnyModel<F>, options: &Options<'_>, results: &Results<'_>) -> Result<()> {
    match sums.to_owned()? {
        AnyModel::Accumulator(sums) => {
            let pca = pca_options(options)?;
            report_pca(results, &results.0.py().detach(|| pca.fit_accumulated_with(&sums, Exec::serial()))?)
        }
        AnyModel::KMeansRound(mut round) => {
            results.value("inertia", round.inertia().as_f64())?;
            results.value("shift", round.advance().as_f64())?;
            results.model(AnyModel::KMeans(round.model()))
        }
        AnyModel::GaussianMixtureRound(mut round) => {
            results.value("log_likelihood", round.log_likelihood().as_f64())?;
            round.advance(Exec::serial());
            results.model(AnyModel::GaussianMixture(round.model()))
        }
        _ => Err(WRONG_KIND.into()),
    }
}
