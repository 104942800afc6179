//! Turning pools of candidates into answers, with keys computed from the points.

use skerry_core::{
    Exec, Float, layout,
    scratch::{min, take, take_ref},
};
use skerry_kernels::{dispatch, distance::squared_distance, select::Entries, simd::*};

use super::{
    BLOCK, Plan,
    codec::Codec,
    pools::PoolSize,
    probe::{Probe, Searcher},
};
use crate::best::{Best, NO_ROW};

layout! {
    pub(super) struct Local<F>(plan: Plan, k: usize) {
        /// The pools, by number in the task, that did not settle their row's answer.
        unsettled: [u32; BLOCK],
        indices: [u32; min(plan.rows, BLOCK), k],
        keys: [F; min(plan.rows, BLOCK), k],
        probe: [u64; Probe::<F>::len(plan, min(plan.rows, BLOCK))],
    }
}

/// The keys and rows that [`Rescorer::answer`] left in a pool's `words`.
#[inline(always)]
pub(super) fn read_answer<F: Float>(mut words: &[u64], k: usize) -> (&[F], &[u32]) {
    (take_ref(&mut words, k), take_ref(&mut words, k))
}

fn write_answer<F: Float>(mut words: &mut [u64], best: &Best<'_, F>) {
    take(&mut words, best.keys.len()).copy_from_slice(best.keys);
    take(&mut words, best.keys.len()).copy_from_slice(best.indices);
}

/// Asks for the start of a row; the processor follows on by itself.
#[inline(always)]
pub(super) fn fetch<F: Float, S: Simd>(simd: S, row: &[F]) {
    for value in row.iter().step_by(F::WIDE).take(4) {
        prefetch(simd, value);
    }
    prefetch(simd, &row[row.len() - 1]);
}

pub(super) struct Rescorer<'a, F: Float> {
    pub searcher: Searcher<'a, F>,
    pub size: PoolSize,
    pub exact: bool,
    pub exec: Exec<'a>,
}

impl<F: Float> Rescorer<'_, F> {
    /// Replaces each of the `pools` of `rows` by that row's answer.
    pub fn answer(&self, rows: &[u32], pools: &mut [u64], mut local: Local<'_, F>) {
        let (PoolSize { k, words, .. }, mut waiting) = (self.size, 0);
        let Searcher { points, frames, .. } = &self.searcher;
        for (number, &row) in rows.iter().enumerate().filter(|&(_, &row)| row != NO_ROW) {
            let (pool, later) = pools[number * words..].split_at_mut(words);
            self.size.finish(pool);
            let next = later.get_mut(..words).map_or(&[][..], |next| self.size.entries(next));
            let mut best = Best::at(local.indices, local.keys, 0, k);
            let location = frames.locate(points.row(row as usize), self.exec);
            let (codec, entries) = (frames.codec(location.frame), [&*self.size.entries(pool), next]);
            if dispatch!(wide self.exec, simd => self.settle(simd, (row, codec), entries, &mut best))
                && location.floors[..=frames.lenses()].iter().all(|&floor| best.worst() < floor)
            {
                write_answer(pool, &best);
                continue;
            }
            local.unsettled[waiting] = number as u32;
            waiting += 1;
            if waiting == BLOCK {
                self.search_again(rows, pools, core::mem::take(&mut waiting), &mut local);
            }
        }
        self.search_again(rows, pools, waiting, &mut local);
    }

    /// Ranks a row's candidates, and says whether the codes were fine enough to have kept the right ones of its frame.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        (row, codec): (u32, Codec<'_, F>),
        [pool, next]: [&[Entries]; 2],
        best: &mut Best<'_, F>,
    ) -> bool {
        let (Searcher { points, cells, .. }, kept) = (&self.searcher, self.size.kept);
        let point = points.row(row as usize);
        Best::clear(best.indices, best.keys);
        for entry in 0..kept {
            // The next pool may hold anything: it may be padding, or not yet sorted.
            let ahead =
                next.get(entry / 8).and_then(|next| cells.coded.members.get(next[1][entry % 8] as usize));
            if let Some(&ahead) = ahead.filter(|&&ahead| ahead != NO_ROW) {
                fetch(simd, points.row(ahead as usize));
            }
            let [distance, slot] = pool[entry / 8].map(|values| values[entry % 8]);
            if entry > self.size.k && distance >= codec.limit(best.worst()) {
                return true;
            }
            // A bounded search can leave a pool short.
            let Some(&other) = cells.coded.members.get(slot as usize) else { return false };
            if other != row {
                best.append(squared_distance(simd, point, points.row(other as usize)), other, entry);
            }
        }
        // Every row outside the pool is at least this far by code.
        let farthest = pool[(kept - 1) / 8][0][(kept - 1) % 8];
        if self.exact {
            kept == points.len() || farthest >= codec.limit(best.worst())
        } else {
            // Rounding moves a distance by less than a unit, as a rule: it must be a small share of this one.
            best.worst() == F::ZERO || codec.units(best.worst()) + 4.0 <= 1.01 * Float::sqrt(farthest as f32)
        }
    }

    /// Answers the first `count` unsettled rows by a search that computes keys as it goes.
    fn search_again(&self, rows: &[u32], pools: &mut [u64], count: usize, local: &mut Local<'_, F>) {
        let (PoolSize { k, words, .. }, unsettled) = (self.size, &local.unsettled[..count]);
        if count == 0 {
            return;
        }
        let row_of = |query: usize| rows[unsettled[query] as usize];
        let query = |query| (self.searcher.points.row(row_of(query) as usize), row_of(query));
        let lists = (&mut local.indices[..count * k], &mut local.keys[..count * k]);
        self.searcher.nearest(&query, (k, 0), lists, local.probe, self.exec);
        for (query, &number) in unsettled.iter().enumerate() {
            write_answer(
                &mut pools[number as usize * words..],
                &Best::at(local.indices, local.keys, query, k),
            );
        }
    }
}
