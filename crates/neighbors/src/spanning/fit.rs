//! A spanning tree's edges.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize) {
        weights: [F; rows.saturating_sub(1)],
        edges: [[u32; 2]; rows.saturating_sub(1)],
        cores: [F; rows],
    }
}

/// The result of [`SpanningTree`](super::SpanningTree): one edge fewer than there are rows, lightest first.
#[derive(Clone, Copy, Debug)]
pub struct SpanningTreeFit<F, S = Owned> {
    rows: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> SpanningTreeFit<F, S> {
    /// The tree of so many `rows` that a run left at the front of `storage`, for a result that holds one.
    #[doc(hidden)]
    pub fn from_parts(rows: usize, storage: S) -> Self {
        Self { rows, storage, float: PhantomData }
    }

    /// The two rows of each edge, the lower first.
    pub fn edges(&self) -> &[[u32; 2]] {
        self.outcome().edges
    }

    /// The weights that go with [`edges`](Self::edges), in ascending order.
    pub fn weights(&self) -> &[F] {
        self.outcome().weights
    }

    /// Each row's core distance.
    pub fn core_distances(&self) -> &[F] {
        self.outcome().cores
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows)
    }
}
