//! Each slot's nearest slots by code distance, while a graph is being found.

use core::ops::Range;

use skerry_core::{
    Exec, bytemuck,
    scratch::{all_of, max, min, words},
};
use skerry_kernels::{
    codes::{BEYOND, PANEL},
    reservoir::{self, Reservoir},
    select::{Entries, insert, under},
    simd::{Simd, set_bits},
};

/// The distance and the slot of no candidate.
const EMPTY: [i32; 2] = [BEYOND, -1];

/// The size of each slot's pool.
#[derive(Clone, Copy, Debug)]
pub(super) struct PoolSize {
    /// The neighbours that are wanted.
    pub k: usize,
    /// The candidates that are kept: the row itself, `k` others, and some to spare.
    pub kept: usize,
    /// The words of a pool, which later hold the row's answer.
    pub words: usize,
}

impl PoolSize {
    /// An exact search keeps spare candidates, so that the k-th nearest by code is seldom the last.
    pub const fn new<F>(k: usize, rows: usize, exact: bool) -> Self {
        let kept = min(all_of(&[k, 1, if exact { 4 + k / 16 } else { 0 }]), rows);
        let answer = all_of(&[words::<F>(k), words::<u32>(k)]);
        let room = if reservoir::is_worthwhile(kept) {
            words::<i32>(reservoir::len(kept))
        } else {
            words::<Entries>(kept.div_ceil(8))
        };
        Self { k, kept, words: max(room, answer) }
    }

    /// A large pool's `words` as the reservoir that they are until the search ends.
    #[inline(always)]
    fn reservoir(self, words: &mut [u64]) -> Option<Reservoir<'_, i32>> {
        reservoir::is_worthwhile(self.kept)
            .then(|| Reservoir::new(bytemuck::cast_slice_mut(words), self.kept))
    }

    /// Makes sure that a pool's `words` are sorted [`entries`](Self::entries).
    pub fn finish(self, words: &mut [u64]) {
        self.reservoir(words).into_iter().for_each(|reservoir| reservoir.finish(EMPTY));
    }

    /// The candidates in one pool's `words`.
    #[inline(always)]
    pub fn entries(self, words: &mut [u64]) -> &mut [Entries] {
        bytemuck::cast_slice_mut(&mut words[..self.kept.next_multiple_of(8)])
    }
}

/// The pools of a range of slots in whole panels.
pub(super) struct Pools<'a> {
    pub size: PoolSize,
    pub first: usize,
    pub words: &'a mut [u64],
    /// Each pool's last distance, which a candidate must be under.
    pub limits: &'a mut [i32],
    /// A bit for each slot: whether it visits the cell that its own is being paired with.
    pub visiting: &'a mut [u16],
}

impl<'a> Pools<'a> {
    pub fn slots(&self) -> Range<usize> {
        self.first..self.first + self.limits.len()
    }

    /// The pools before `slot`, and those from it on.
    pub fn split_at(self, slot: usize) -> (Self, Self) {
        let (size, first, count) = (self.size, self.first, slot - self.first);
        let (words, limits) = (self.words.split_at_mut(count * size.words), self.limits.split_at_mut(count));
        let visiting = self.visiting.split_at_mut(count / PANEL);
        (
            Self { size, first, words: words.0, limits: limits.0, visiting: visiting.0 },
            Self { size, first: slot, words: words.1, limits: limits.1, visiting: visiting.1 },
        )
    }

    pub fn reborrow(&mut self) -> Pools<'_> {
        Pools {
            size: self.size,
            first: self.first,
            words: self.words,
            limits: self.limits,
            visiting: self.visiting,
        }
    }

    /// The pools of `slots` alone.
    pub fn part(&mut self, slots: Range<usize>) -> Pools<'_> {
        self.reborrow().split_at(slots.end).0.split_at(slots.start).1
    }

    /// Splits off the pools of `slots`, which are the first or the last.
    pub fn take(&mut self, slots: Range<usize>) -> Self {
        let none = Self { words: &mut [], limits: &mut [], visiting: &mut [], ..*self };
        if slots.is_empty() {
            return none;
        }
        let all = core::mem::replace(self, none);
        let taken;
        if slots.start == all.first {
            (taken, *self) = all.split_at(slots.end);
        } else {
            (*self, taken) = all.split_at(slots.start);
        }
        taken
    }

    /// Empties the pools. Those of padding, whose `lengths` are beyond all, take no candidates.
    pub fn clear(&mut self, lengths: &[i32]) {
        for ((words, limit), &length) in
            self.words.chunks_exact_mut(self.size.words).zip(&mut *self.limits).zip(lengths)
        {
            match self.size.reservoir(words) {
                Some(mut reservoir) => reservoir.clear(EMPTY),
                None => self.size.entries(words).fill(EMPTY.map(|value| [value; 8])),
            }
            *limit = if length == BEYOND { 0 } else { BEYOND };
        }
    }

    /// Brings the limits of large pools up to date.
    pub fn tighten(&mut self, exec: Exec<'_>) {
        let size = self.size;
        if reservoir::is_worthwhile(size.kept) {
            exec.for_each(
                self.words.chunks_mut(PANEL * size.words).zip(self.limits.chunks_mut(PANEL)),
                |(words, limits)| {
                    for (words, limit) in
                        words.chunks_mut(size.words).zip(limits).filter(|(_, limit)| **limit > 0)
                    {
                        let mut reservoir = Reservoir::new(bytemuck::cast_slice_mut(words), size.kept);
                        reservoir.cut();
                        [*limit, _] = reservoir.limit();
                    }
                },
            );
        }
    }

    /// Offers up to a [`RUN`](skerry_kernels::select::RUN) of slots, from `first` on, to one pool.
    #[inline(always)]
    pub fn offer_run<S: Simd>(&mut self, simd: S, number: usize, distances: &[i32], first: usize) {
        for lane in set_bits(under(simd, distances, self.limits[number])) {
            self.offer(simd, number, distances[lane], first + lane);
        }
    }

    /// Offers `candidate` to the pool of the slot that is `number` after the first.
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, simd: S, number: usize, distance: i32, candidate: usize) {
        let words = &mut self.words[number * self.size.words..];
        if let Some(mut reservoir) = self.size.reservoir(words) {
            reservoir.push([distance, candidate as i32]);
            return self.limits[number] = reservoir.limit()[0];
        }
        let (entries, last) = (self.size.entries(words), self.size.kept - 1);
        insert(simd, entries, distance, candidate as i32);
        self.limits[number] = entries[last / 8][0][last % 8];
    }
}
