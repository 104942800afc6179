//! The result of judging a map.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(scored: usize) {
        rows: [u32; scored],
        trustworthiness: [F; scored],
        continuity: [F; scored],
        overlap: [F; scored],
        rank_correlation: [F; 1],
    }
}

/// The result of [`Faithfulness`](super::Faithfulness). Every score is 1 at best.
#[derive(Clone, Copy, Debug)]
pub struct FaithfulnessFit<F, S = Owned> {
    pub(super) scored: usize,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> FaithfulnessFit<F, S> {
    /// How near the map's neighbours are in the input. A random map has about 0.5.
    pub fn trustworthiness(&self) -> F {
        crate::mean(self.row_trustworthiness())
    }

    /// How near the input's neighbours are on the map.
    pub fn continuity(&self) -> F {
        crate::mean(self.row_continuity())
    }

    /// The share of neighbours that the input and the map have in common.
    pub fn overlap(&self) -> F {
        crate::mean(self.row_overlap())
    }

    /// Spearman's correlation of distances in the input and on the map; 0 if either's are all equal.
    pub fn rank_correlation(&self) -> F {
        self.outcome().rank_correlation[0]
    }

    /// The rows that were scored, ascending.
    pub fn scored_rows(&self) -> &[u32] {
        self.outcome().rows
    }

    /// The trustworthiness of each of the [scored rows](Self::scored_rows).
    pub fn row_trustworthiness(&self) -> &[F] {
        self.outcome().trustworthiness
    }

    /// The continuity of each of the [scored rows](Self::scored_rows).
    pub fn row_continuity(&self) -> &[F] {
        self.outcome().continuity
    }

    /// The overlap of each of the [scored rows](Self::scored_rows).
    pub fn row_overlap(&self) -> &[F] {
        self.outcome().overlap
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.scored)
    }
}
