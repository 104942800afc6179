//! The result of k-means.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, Shape, layout};

use super::{
    KMeansModel,
    model::{Dims, Payload},
};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(shape: Shape, clusters: usize) {
        labels: [i32; shape.rows],
        inertia: [F; 1],
        model: [u64; Payload::<F>::len(clusters, shape.columns)],
    }
}

/// How a start ended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub clusters: usize,
    pub iterations: usize,
    pub converged: bool,
}

/// The result of [`KMeans`](super::KMeans). Everything in it belongs to the best restart.
#[derive(Clone, Copy, Debug)]
pub struct KMeansFit<F, S = Owned> {
    pub(super) shape: Shape,
    pub(super) cosine: bool,
    pub(super) summary: Summary,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> KMeansFit<F, S> {
    /// Each row's cluster: what the model predicts for it.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The weighted sum of the rows' squared distances to their centres, or of their cosine distances.
    pub fn inertia(&self) -> F {
        self.outcome().inertia[0]
    }

    /// The number of clusters found.
    pub fn clusters(&self) -> usize {
        self.summary.clusters
    }

    /// The iterations that it took; with mini-batches, the passes over the rows that it began.
    pub fn iterations(&self) -> usize {
        self.summary.iterations
    }

    /// Whether it met the tolerance before the last iteration allowed.
    pub fn converged(&self) -> bool {
        self.summary.converged
    }

    /// The centres, to label new rows with or to save.
    pub fn model(&self) -> KMeansModel<F, &[u64]> {
        let dims = Dims { clusters: self.clusters(), columns: self.shape.columns, cosine: self.cosine };
        KMeansModel::new(dims, self.outcome().model)
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.shape, self.clusters())
    }
}

skerry_core::impl_clustering!(KMeansFit, clusters);
