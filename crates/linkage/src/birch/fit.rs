//! What BIRCH leaves behind.

use skerry_core::{Float, Owned, Rows, Shape, layout};

use crate::{CutModel, Dendrogram, Placement, dendrogram::Tree};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize, leaves: Shape) {
        labels: [i32; rows],
        centers: [F; leaves.rows, leaves.columns],
        weights: [F; leaves.rows],
        dendrogram: [u64; Tree::<F>::len(leaves.rows)],
        model: [u64; Placement::new(&[]).result_len::<F>(leaves)],
    }
}

/// The result of [`Birch`](super::Birch).
#[derive(Clone, Copy, Debug)]
pub struct BirchFit<F, S = Owned> {
    pub(super) rows: usize,
    pub(super) leaves: Shape,
    pub(super) clusters: usize,
    pub(super) threshold: F,
    pub(super) storage: S,
}

impl<F: Float, S: AsRef<[u64]>> BirchFit<F, S> {
    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows, self.leaves)
    }

    /// Each row's cluster, which is what the model predicts for it. Clusters are numbered from 0 in the order of
    /// their first rows.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The number of clusters that the leaves were cut into.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// The mean of each leaf.
    pub fn leaf_centers(&self) -> Rows<'_, F> {
        Rows::packed(self.outcome().centers, self.leaves.columns)
    }

    /// How many rows each leaf stands for.
    pub fn leaf_sizes(&self) -> &[F] {
        self.outcome().weights
    }

    /// The greatest radius that a leaf could have in the end.
    pub fn threshold(&self) -> F {
        self.threshold
    }

    /// Ward's dendrogram of the weighted leaves.
    pub fn dendrogram(&self) -> Dendrogram<F, &[u64]> {
        Dendrogram::new(self.leaves.rows, self.outcome().dendrogram)
    }

    /// The labelled leaves, which take new rows.
    pub fn model(&self) -> CutModel<F, &[u64]> {
        CutModel::new(Placement::new(&[]).header(self.leaves), self.outcome().model)
    }
}

skerry_core::impl_clustering!(BirchFit, clusters);
