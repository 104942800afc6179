//! The result of fitting a Gaussian mixture.

use skerry_core::{Float, Owned, layout};

use super::{
    GaussianMixtureModel,
    likelihood::Likelihood,
    model::{Dims, Payload},
};
use crate::weights::finite;

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize, dims: Dims) {
        labels: [i32; rows],
        model: [u64; Payload::<F>::len(dims)],
    }
}

/// How a start ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary<F> {
    pub components: usize,
    pub iterations: usize,
    pub converged: bool,
    pub likelihood: Likelihood<F>,
}

impl<F: Float> Summary<F> {
    /// That of a start with no iterations yet.
    pub fn new(components: usize) -> Self {
        Self { components, iterations: 0, converged: false, likelihood: Likelihood::ZERO }
    }
}

/// The result of [`GaussianMixture`](super::GaussianMixture). Everything in it belongs to the best restart.
#[derive(Clone, Copy, Debug)]
pub struct GaussianMixtureFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) dims: Dims,
    pub(super) summary: Summary<F>,
    /// What the weights in the summary were divided by.
    pub(super) weight_unit: F,
    pub(super) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureFit<F, S> {
    /// Each row's most probable component: what the model predicts for it.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The weighted mean of the rows' log-densities under the model.
    pub fn log_likelihood(&self) -> F {
        self.summary.likelihood.mean()
    }

    /// The Bayesian information criterion, −2 ln L + p ln n, where weights count as rows. Lower is better.
    pub fn bic(&self) -> f64 {
        self.criterion(Float::ln(self.weight()))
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

    fn weight(&self) -> f64 {
        self.summary.likelihood.weight::<f64>() * self.weight_unit.as_f64()
    }

    fn criterion(&self, penalty: f64) -> f64 {
        let misfit = -2.0 * self.weight() * self.summary.likelihood.mean::<f64>();
        finite(penalty * self.model().free_parameters() as f64 + misfit)
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, self.dims)
    }
}

skerry_core::impl_clustering!(GaussianMixtureFit, components);
