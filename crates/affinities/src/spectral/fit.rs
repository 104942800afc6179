//! The result of a spectral embedding.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, Rows, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize, dimensions: usize) {
        embedding: [F; rows, dimensions],
        eigenvalues: [F; dimensions],
        labels: [i32; rows],
    }
}

/// The result of [`SpectralEmbedding`](super::SpectralEmbedding).
#[derive(Clone, Copy, Debug)]
pub struct SpectralEmbeddingFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) dimensions: usize,
    pub(super) components: usize,
    pub(super) converged: bool,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> SpectralEmbeddingFit<F, S> {
    /// A row for each row of the graph, with a column for each eigenvector.
    pub fn embedding(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().embedding, self.dimensions)
    }

    /// The smallest eigenvalues of the whole graph, from 0 up: one for each column, or for each row if that is
    /// fewer.
    pub fn eigenvalues(&self) -> &[F] {
        &self.outcome().eigenvalues[..self.dimensions.min(self.rows)]
    }

    /// The number of connected components.
    pub fn components(&self) -> usize {
        self.components
    }

    /// Each row's component, as [`components`](crate::components) numbers them.
    pub fn component_labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// Whether every component met the tolerance before the last iteration allowed.
    pub fn converged(&self) -> bool {
        self.converged
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, self.dimensions)
    }
}
