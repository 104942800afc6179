//! Deciding which clusters merge, whatever holds their distances.
//!
//! A cluster goes by the number of one of its rows. It remembers the nearest cluster that its last search found.
//! That is *fresh* until either of the two changes, and *stale* clusters are searched again only when the next
//! merge depends on them: see [`rounds`] for the reducible methods, and [`tournament`] for the others.

mod rounds;
mod tournament;

use skerry_core::{
    Branches, Exec, Float, Known, Result, layout,
    scope::{Branch, branch, pruned},
    scratch::{max, min},
};

use crate::dendrogram::Merges;

/// In place of a nearest cluster: none is known.
const UNKNOWN: u32 = u32::MAX;
/// In place of a nearest cluster: the next batch will search for it.
const QUEUED: u32 = u32::MAX - 1;
/// In place of a time: the cluster is part of another.
const ABSORBED: u32 = u32::MAX;

const ROUNDS: Branch = branch("merging by chains");
const TOURNAMENT: Branch = branch("merging by tournament");

/// What merging reaches, under a method that is `reducible` or not.
pub(crate) const fn branches(reducible: bool) -> Branches {
    Branches::NONE.with(if reducible { ROUNDS } else { TOURNAMENT }, true)
}

/// A step ends after the batch that brings its searches to this many.
const STEP_SEARCHES: usize = 1024;

/// Clusters that can find their nearest, and merge.
pub(crate) trait Clusters<F> {
    /// For each cluster of `batch`, which it may reorder, writes the nearest other one and their key. Every
    /// cluster that has grown since the last call is in the batch.
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()>;

    /// Makes `absorbed` part of `kept`. They are `key` apart.
    fn merge(&mut self, kept: u32, absorbed: u32, key: F);
}

/// How many clusters are searched at once: one in 2 to the power `thinning`, up to a limit. The workers have no say, since the
/// order of merges decides ties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Width {
    pub thinning: u32,
    pub most: usize,
}

impl Width {
    /// One cluster at a time.
    pub const CHAIN: Self = Self { thinning: 0, most: 1 };

    pub const fn of(self, clusters: usize) -> usize {
        max(min(clusters >> self.thinning, self.most), 1)
    }
}

layout! {
    pub(crate) struct Links<F>(rows: usize, width: Width, reducible: bool) {
        /// Each cluster's key to its nearest. Once stale, it is a lower bound under a reducible method.
        keys: [F; rows],
        nearest: [u32; rows],
        /// The number of merges before each cluster's last search.
        searched: [u32; rows],
        /// The number of merges up to each cluster's last one.
        changed: [u32; rows],
        /// The clusters, as a ring. Absorbed ones leave when they come to the front.
        queue: [u32; rows],
        /// The entries of the tournament.
        winners: [u32; if reducible { 0 } else { 2 }, rows],
        winning_keys: [F; if reducible { 0 } else { 2 }, rows],
        batch: [u32; width.of(rows)],
        /// The batch after this one.
        next: [u32; width.of(rows)],
        found: [u32; width.of(rows)],
        found_keys: [F; width.of(rows)],
    }
}

/// How far the merging has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub merges: usize,
    searches: u64,
    /// The clusters in the batch.
    batch: usize,
    /// The front of the ring.
    front: usize,
    /// The clusters in the queue.
    queued: usize,
}

impl<F: Float> Links<'_, F> {
    /// Makes each row a cluster. They are first searched in the given `order`.
    pub fn start(&mut self, order: impl Iterator<Item = u32>) -> Counts {
        self.queue.iter_mut().zip(order).for_each(|(place, row)| *place = row);
        self.keys.fill(F::ZERO);
        self.nearest.fill(UNKNOWN);
        self.changed.fill(0);
        Counts { queued: self.keys.len(), ..Counts::default() }
    }
}

/// One step of merging.
pub(crate) struct Merging<'a, F: Float> {
    pub links: Links<'a, F>,
    pub merges: Merges<'a, F>,
    pub counts: &'a mut Counts,
    pub clusters: &'a mut dyn Clusters<F>,
    pub width: Width,
}

impl<F: Float> Merging<'_, F> {
    /// Does some merges: in any order if the method is `reducible`, and otherwise the nearest pair first. It
    /// stops once `few` clusters are left, or fewer.
    pub fn advance(&mut self, reducible: bool, few: usize, exec: Exec<'_, impl Known>) -> Result<()> {
        let end = self.counts.searches + STEP_SEARCHES as u64;
        while self.live() > few && self.counts.searches < end {
            match reducible {
                true if exec.reaches::<ROUNDS>() => self.round()?,
                false if exec.reaches::<TOURNAMENT>() => self.take_least()?,
                _ => pruned(),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn live(&self) -> usize {
        self.links.keys.len() - self.counts.merges
    }

    #[inline(always)]
    fn is_absorbed(&self, cluster: u32) -> bool {
        self.links.changed[cluster as usize] == ABSORBED
    }

    /// The cluster's nearest, if that is fresh.
    #[inline(always)]
    fn fresh_nearest(&self, cluster: u32) -> Option<u32> {
        let nearest = self.links.nearest[cluster as usize];
        (*self.links.changed.get(nearest as usize)? <= self.links.searched[cluster as usize])
            .then_some(nearest)
    }

    /// Searches the first `count` clusters of the batch.
    #[inline(always)]
    fn search(&mut self, count: usize) -> Result<()> {
        let Links { keys, nearest, searched, batch, found, found_keys, .. } = &mut self.links;
        self.clusters.search(&mut batch[..count], &mut found[..count], &mut found_keys[..count])?;
        for ((&cluster, &found), &key) in batch[..count].iter().zip(&**found).zip(&**found_keys) {
            let cluster = cluster as usize;
            (nearest[cluster], keys[cluster], searched[cluster]) = (found, key, self.counts.merges as u32);
        }
        self.counts.searches += count as u64;
        Ok(())
    }

    /// Merges two clusters that are `key` apart, and records that at `height`.
    #[inline(always)]
    fn merge(&mut self, kept: u32, absorbed: u32, key: F, height: F) {
        self.clusters.merge(kept, absorbed, key);
        self.merges.record(self.counts.merges, [kept, absorbed], height);
        self.counts.merges += 1;
        self.links.changed[kept as usize] = self.counts.merges as u32;
        self.links.changed[absorbed as usize] = ABSORBED;
    }
}
