//! Attaching each other row to its nearest core row.

use core::ops::Range;

use skerry_core::{Float, Known, NOISE};
use skerry_neighbors::__private::join::{Candidates, GROUP, Pairs, Visitor};

use super::{
    link::GRAIN,
    parent::{FRINGE, is_core},
};

/// Sets each of `counts` to the number of core rows before that grain of slots. The last is of them all.
pub(super) fn count_cores(parents: &[u32], counts: &mut [u32]) {
    counts[0] = 0;
    for (grain, parents) in parents.chunks(GRAIN).enumerate() {
        counts[grain + 1] = counts[grain] + parents.iter().filter(|&&parent| is_core(parent)).count() as u32;
    }
}

/// Labels each of the slots from `first` on with the root of its cluster, or as noise.
pub(super) struct Attacher<'a, F: Float, K> {
    pairs: &'a Pairs<'a, F, K>,
    /// For every slot; a core row's is its root.
    parents: &'a [u32],
    /// See [`count_cores`].
    cores_before: &'a [u32],
    first: usize,
    labels: &'a mut [i32],
    group: usize,
    fringe: u64,
    /// The key and the row of each query's nearest core row so far.
    nearest: [(F, u32); GROUP],
}

impl<'a, F: Float, K: Known> Attacher<'a, F, K> {
    pub fn new(
        pairs: &'a Pairs<'a, F, K>,
        (parents, cores_before): (&'a [u32], &'a [u32]),
        (first, labels): (usize, &'a mut [i32]),
    ) -> Self {
        for (label, &parent) in labels.iter_mut().zip(&parents[first..]) {
            *label = if is_core(parent) { parent as i32 } else { NOISE };
        }
        Self {
            pairs,
            parents,
            cores_before,
            first,
            labels,
            group: 0,
            fringe: 0,
            nearest: [(F::ZERO, 0); GROUP],
        }
    }
}

impl<F: Float, K: Known> Visitor<F> for Attacher<'_, F, K> {
    #[inline(always)]
    fn begin(&mut self, group: Range<usize>) -> u64 {
        self.group = group.start - self.first;
        self.fringe =
            self.parents[group].iter().rev().fold(0, |all, &parent| all << 1 | u64::from(parent == FRINGE));
        self.fringe
    }

    #[inline(always)]
    fn wanting(&mut self, slots: Range<usize>) -> u64 {
        let has_cores = self.cores_before[slots.start / GRAIN] < self.cores_before[slots.end.div_ceil(GRAIN)];
        if has_cores { self.fringe } else { 0 }
    }

    #[inline(always)]
    fn meet(&mut self, lane: usize, candidates: Candidates<F, impl Fn(usize) -> F>) {
        let (label, nearest) = (&mut self.labels[self.group + lane], &mut self.nearest[lane]);
        for slot in candidates.slots() {
            if is_core(self.parents[slot])
                && let Some(key) = candidates.key_if_near(slot)
                && (*label == NOISE || (key, self.pairs.row(slot)) < *nearest)
            {
                (*label, *nearest) = (self.parents[slot] as i32, (key, self.pairs.row(slot)));
            }
        }
    }
}
