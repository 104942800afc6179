//! What OPTICS found.

use core::{marker::PhantomData, ops::Range};

use skerry_core::{Float, Owned, layout};

use super::Optics;

layout! {
    pub(super) struct Outcome / OutcomeRef<F>(rows: usize) {
        ordering: [u32; rows],
        reachability: [F; rows],
        core_distances: [F; rows],
        /// How far rounding can move the distances around each row.
        roundings: [F; rows],
        predecessors: [i32; rows],
        labels: [i32; rows],
        /// For each row, the first at distance 0 from it.
        originals: [u32; rows],
        /// The first place of each valley, and its end. Each uses up a fall or a rise of the plot.
        valleys: [[u32; 2]; rows],
    }
}

/// The result of [`Optics`].
#[derive(Clone, Copy, Debug)]
pub struct OpticsFit<F, S = Owned> {
    pub(super) options: Optics,
    pub(super) rows: usize,
    pub(super) clusters: usize,
    pub(super) valleys: usize,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> OpticsFit<F, S> {
    /// Each row's cluster, numbered in the order of their first rows, or [`NOISE`](crate::NOISE). Where a
    /// cluster's edge falls among copies of a row, they all take the first cluster that any of them is in.
    pub fn labels(&self) -> &[i32] {
        self.outcome().labels
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// The rows in the order of the reachability plot.
    pub fn ordering(&self) -> &[u32] {
        self.outcome().ordering
    }

    /// Each row's reachability from the rows before it in that order: infinite if none is within `max_eps`.
    pub fn reachability(&self) -> &[F] {
        self.outcome().reachability
    }

    /// Each row's core distance: infinite if it is beyond `max_eps`.
    pub fn core_distances(&self) -> &[F] {
        self.outcome().core_distances
    }

    /// The row from which each row was reached, or −1.
    pub fn predecessors(&self) -> &[i32] {
        self.outcome().predecessors
    }

    /// Every cluster that ξ finds, as places in the ordering: those inside another come before it, and the
    /// innermost give the labels. Extraction by eps finds none.
    pub fn hierarchy(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.outcome().valleys[..self.valleys].iter().map(|&[first, end]| first as usize..end as usize)
    }

    /// The options of this fit, to change for [`Optics::refit_in`].
    pub fn options(&self) -> Optics {
        self.options
    }

    fn outcome(&self) -> OutcomeRef<'_, F> {
        OutcomeRef::carve(self.storage.as_ref(), self.rows)
    }
}

skerry_core::impl_clustering!(OpticsFit, clusters);
