//! The result of fitting a Gaussian mixture.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, layout};

use super::{
    GaussianMixtureModel,
    model::{Dims, Payload},
};
use crate::weights::finite;

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize, dims: Dims) {
        labels: [i32; rows],
        /// The mean log-likelihood.
        score: [F; 1],
        model: [u64; Payload::<F>::len(dims)],
    }
}

/// How a start ended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub components: usize,
    pub iterations: usize,
    pub converged: bool,
    /// The mean over the rows.
    pub log_likelihood: f64,
    /// The rows' total weight.
    pub weight: f64,
}

/// The result of [`GaussianMixture`](super::GaussianMixture). Everything in it belongs to the best restart.
#[derive(Clone, Copy, Debug)]
pub struct GaussianMixtureFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) dims: Dims,
    pub(super) summary: Summary,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureFit<F, S> {
    /// Each row's most probable component: what the model predicts for it.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The weighted mean of the rows' log-densities under the model.
    pub fn log_likelihood(&self) -> F {
        self.outcome().score[0]
    }

    /// The Bayesian information criterion, −2 ln L + p ln n, where weights count as rows. Lower is better.
    pub fn bic(&self) -> f64 {
        self.criterion(Float::ln(self.summary.weight))
    }

    /// Akaike's information criterion, −2 ln L + 2p. Lower is better.
    pub fn aic(&self) -> f64 {
        self.criterion(2.0)
    }

    /// The number of components found.
    pub fn components(&self) -> usize {
        self.dims.components
    }

    /// The iterations that it took.
    pub fn iterations(&self) -> usize {
        self.summary.iterations
    }

    /// Whether it met the tolerance within the iterations allowed.
    pub fn converged(&self) -> bool {
        self.summary.converged
    }

    /// The components, to label and score new rows with or to save.
    pub fn model(&self) -> GaussianMixtureModel<F, &[u64]> {
        GaussianMixtureModel::new(self.dims, self.outcome().model)
    }

    fn criterion(&self, penalty: f64) -> f64 {
        let misfit = -2.0 * self.summary.weight * self.summary.log_likelihood;
        finite(penalty * self.model().free_parameters() as f64 + misfit)
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, self.dims)
    }
}
