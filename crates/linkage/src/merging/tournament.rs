//! Merging the nearest pair of all, each time: the generic algorithm of Müllner (2011).
//!
//! Of any two clusters, the one searched later has a key no greater than their distance. So the least key of all
//! is a lower bound on every distance, and if it is fresh, its pair is the nearest.
//!
//! A tournament finds the least key: entry `n + c` is cluster `c`, and entry `i` the winner of `2i` and `2i + 1`.
//! Unlike a heap, it is mended without a branch that depends on the keys.

use core::hint::select_unpredictable;

use skerry_core::{Float, Result};

use super::{Links, Merging};

impl<F: Float> Merging<'_, F> {
    pub(super) fn take_least(&mut self) -> Result<()> {
        if self.counts.searches < self.links.queue.len() as u64 {
            return self.search_first_time();
        }
        let top = self.links.winners[1];
        if let Some(nearest) = self.fresh_nearest(top) {
            let key = self.links.keys[top as usize];
            self.merge(top, nearest, key, key);
            self.enter(nearest, F::INFINITY);
        }
        if self.live() > 1 {
            self.links.batch[0] = top;
            self.search(1)?;
            self.enter(top, self.links.keys[top as usize]);
        }
        Ok(())
    }

    /// Searches the next batch of rows, and plays the tournament after the last.
    fn search_first_time(&mut self) -> Result<()> {
        let (done, rows) = (self.counts.searches as usize, self.links.queue.len());
        let count = self.links.batch.len().min(rows - done);
        self.links.batch[..count].copy_from_slice(&self.links.queue[done..][..count]);
        self.search(count)?;
        if done + count == rows {
            let Links { winners, winning_keys, keys, .. } = &mut self.links;
            winners[rows..].iter_mut().zip(0..).for_each(|(entry, cluster)| *entry = cluster);
            winning_keys[rows..].copy_from_slice(keys);
            for entry in (1..rows).rev() {
                let winner = 2 * entry + usize::from(winning_keys[2 * entry + 1] < winning_keys[2 * entry]);
                (winners[entry], winning_keys[entry]) = (winners[winner], winning_keys[winner]);
            }
        }
        Ok(())
    }

    /// Gives `cluster` a new key. It wins ties, so that among equal keys a search is followed by its merge.
    #[inline(always)]
    fn enter(&mut self, mut cluster: u32, mut key: F) {
        let Links { winners, winning_keys, keys, .. } = &mut self.links;
        let winners = &mut winners.as_chunks_mut::<2>().0[..keys.len()];
        let winning_keys = &mut winning_keys.as_chunks_mut::<2>().0[..keys.len()];
        let mut entry = keys.len() + cluster as usize;
        while entry > 1 {
            let (clusters, keys, side) = (&mut winners[entry / 2], &mut winning_keys[entry / 2], entry % 2);
            (clusters[side], keys[side]) = (cluster, key);
            cluster = select_unpredictable(keys[1 - side] < key, clusters[1 - side], cluster);
            (key, entry) = (if keys[1 - side] < key { keys[1 - side] } else { key }, entry / 2);
        }
        winners[0][1] = cluster;
    }
}
