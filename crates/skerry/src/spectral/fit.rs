//! The result of spectral clustering.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, Rows, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize, eigenvectors: usize) {
        /// Until the last step, each row's vertex.
        labels: [i32; rows],
        embedding: [F; rows, eigenvectors],
        eigenvalues: [F; eigenvectors],
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    /// The graph's vertices: the distinct rows, once they are known.
    pub vertices: usize,
    pub clusters: usize,
    pub components: usize,
    pub converged: bool,
}

/// The result of [`SpectralClustering`](super::SpectralClustering).
#[derive(Clone, Copy, Debug)]
pub struct SpectralClusteringFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) eigenvectors: usize,
    pub(super) summary: Summary,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> SpectralClusteringFit<F, S> {
    /// Each row's cluster.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The number of clusters found.
    pub fn clusters(&self) -> usize {
        self.summary.clusters
    }

    /// Each row's entries in the eigenvectors.
    pub fn embedding(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().embedding, self.eigenvectors)
    }

    /// The eigenvalues that go with them, from 0 up. Each one near 0 stands for a group with few edges out.
    pub fn eigenvalues(&self) -> &[F] {
        self.outcome().eigenvalues
    }

    /// The number of connected components of the graph.
    pub fn components(&self) -> usize {
        self.summary.components
    }

    /// Whether the eigenvectors met their tolerance.
    pub fn converged(&self) -> bool {
        self.summary.converged
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, self.eigenvectors)
    }
}

skerry_core::impl_clustering!(SpectralClusteringFit, clusters);
