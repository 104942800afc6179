//! The result of finding medoids.

use core::marker::PhantomData;

use skerry_core::{Float, Owned, layout};

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(listed: usize) {
        rows: [u32; listed],
        labels: [i32; listed],
        mean_distances: [F; listed],
    }
}

/// The result of [`Medoids`](super::Medoids).
#[derive(Clone, Copy, Debug)]
pub struct MedoidsFit<F, S = Owned> {
    pub(super) listed: usize,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> MedoidsFit<F, S> {
    /// The numbers of the typical rows, by ascending label, with each cluster's most typical first. With one for each
    /// cluster, and labels from 0 up without a gap, `rows()[label]` is that cluster's medoid.
    pub fn rows(&self) -> &[u32] {
        self.outcome().rows
    }

    /// The label of each of the [`rows`](Self::rows).
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The mean distance from each of the [`rows`](Self::rows) to the others of its cluster, or 0 if it is alone.
    pub fn mean_distances(&self) -> &[F] {
        self.outcome().mean_distances
    }

    /// The typical rows of the cluster with this `label`: none for noise, or if no row has it.
    pub fn rows_of(&self, label: i32) -> &[u32] {
        let OutcomeRef { rows, labels, .. } = self.outcome();
        &rows[labels.partition_point(|&other| other < label)..labels.partition_point(|&other| other <= label)]
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.listed)
    }
}
