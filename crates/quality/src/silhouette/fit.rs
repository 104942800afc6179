//! The result of the silhouette.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(scored: usize) {
        rows: [u32; scored],
        scores: [F; scored],
        mean: [F; 1],
    }
}

/// The result of [`Silhouette`](super::Silhouette).
#[derive(Clone, Copy, Debug)]
pub struct SilhouetteFit<F, S = Owned> {
    pub(super) scored: usize,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> SilhouetteFit<F, S> {
    /// The mean of the scores. Above 0.5 the clusters are well apart; below 0.25 they hardly are.
    pub fn mean(&self) -> F {
        self.outcome().mean[0]
    }

    /// The rows that were scored, ascending: all of them, but for noise and those outside a sample.
    pub fn scored_rows(&self) -> &[u32] {
        self.outcome().rows
    }

    /// The score of each of the [scored rows](Self::scored_rows).
    pub fn scores(&self) -> &[F] {
        self.outcome().scores
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.scored)
    }
}
