//! Merging under a reducible method: many nearest-neighbour chains at once (Benzécri, 1982; Murtagh, 1983).
//!
//! Two clusters that are each other's nearest stay so whatever else merges, so all such pairs can merge
//! together. A round searches a batch of clusters in parallel, and follows fresh links from each, until it
//! meets a reciprocal pair or a stale cluster. Merged and stale clusters make up the next batch.
//!
//! Chains that meet become one, and new ones are started only while searches keep paying for themselves. So where
//! rounds merge few pairs, as around a hub, this becomes the single chain, with its three searches a merge.

use skerry_core::{Float, Result};

use super::{Merging, QUEUED};

/// New chains start while the searches are within one for each row and this many for each merge.
const SEARCHES_PER_MERGE: u64 = 3;

/// The links that a chain follows before it is given up, since an earlier chain went the same way.
const LONGEST_WALK: usize = 16;

impl<F: Float> Merging<'_, F> {
    pub(super) fn round(&mut self) -> Result<()> {
        self.start_chains();
        let count = core::mem::take(&mut self.counts.batch);
        // Most batches of a small input are one cluster, which is not worth a call to copy.
        self.links.batch[0] = self.links.next[0];
        if count > 1 {
            self.links.batch[..count].copy_from_slice(&self.links.next[..count]);
        }
        self.search(count)?;
        for place in 0..count {
            self.follow(self.links.batch[place], LONGEST_WALK);
        }
        if self.counts.batch == 0 {
            self.follow(self.links.batch[0], usize::MAX);
        }
        Ok(())
    }

    /// Tops the next batch up with stale clusters from the ring.
    fn start_chains(&mut self) {
        let (rows, width) = (self.links.queue.len(), self.width.of(self.live()));
        if self.counts.searches >= rows as u64 + SEARCHES_PER_MERGE * self.counts.merges as u64 {
            return;
        }
        let wrapped = |place: usize| if place < rows { place } else { place - rows };
        for _ in 0..4 * width {
            if self.counts.batch >= width {
                return;
            }
            let (front, cluster) = (self.counts.front, self.links.queue[self.counts.front]);
            self.counts.front = wrapped(front + 1);
            if self.is_absorbed(cluster) {
                self.counts.queued -= 1;
                continue;
            }
            self.links.queue[wrapped(front + self.counts.queued)] = cluster;
            if self.fresh_nearest(cluster).is_none() {
                self.enqueue(cluster);
            }
        }
    }

    /// Follows up to `longest` links from `cluster`. Keys fall strictly on the way, so ties make no loop.
    #[inline(always)]
    fn follow(&mut self, mut cluster: u32, longest: usize) {
        if self.is_absorbed(cluster) {
            return;
        }
        for _ in 0..longest {
            let Some(nearest) = self.fresh_nearest(cluster) else { return self.enqueue(cluster) };
            let key = self.links.keys[cluster as usize];
            // Fresh or not, the other's key shows that nothing is nearer to it.
            if self.links.keys[nearest as usize] >= key {
                // Rounding must not put a merge below those that made its clusters.
                let height = key.max(self.level(cluster)).max(self.level(nearest));
                self.merge(nearest, cluster, key, height);
                return self.enqueue(nearest);
            }
            cluster = nearest;
        }
    }

    /// The recorded key of the merge that made `cluster`.
    #[inline(always)]
    fn level(&self, cluster: u32) -> F {
        let last = (self.links.changed[cluster as usize] as usize).checked_sub(1);
        last.map_or(F::ZERO, |merge| self.merges.keys[merge])
    }

    #[inline(always)]
    fn enqueue(&mut self, cluster: u32) {
        if core::mem::replace(&mut self.links.nearest[cluster as usize], QUEUED) != QUEUED {
            self.links.next[self.counts.batch] = cluster;
            self.counts.batch += 1;
        }
    }
}
