//! Attaching each other row to its nearest core row.

use core::ops::Range;

use skerry_core::{Float, Known, NOISE};
use skerry_neighbors::join::{Candidates, GROUP, Pairs, Visitor};

use super::{
    link::GRAIN,
    mark::{FRINGE, is_core},
};

/// Sets each of `counts` to the number of core rows before that grain of slots. The last is of them all.
pub(super) fn count_cores(marks: &[u32], counts: &mut [u32]) {
    counts[0] = 0;
    for (grain, marks) in marks.chunks(GRAIN).enumerate() {
        counts[grain + 1] = counts[grain] + marks.iter().filter(|&&mark| is_core(mark)).count() as u32;
    }
}

/// Labels each of the slots from `first` on with the root of its cluster, or as noise.
pub(super) struct Attacher<'a, F: Float, K> {
    pairs: &'a Pairs<'a, F, K>,
    /// For every slot; a core row's is its root.
    marks: &'a [u32],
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
        (marks, cores_before): (&'a [u32], &'a [u32]),
        (first, labels): (usize, &'a mut [i32]),
    ) -> Self {
        for (label, &mark) in labels.iter_mut().zip(&marks[first..]) {
            *label = if is_core(mark) { mark as i32 } else { NOISE };
        }
        Self {
            pairs,
            marks,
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
            self.marks[group].iter().rev().fold(0, |all, &mark| all << 1 | u64::from(mark == FRINGE));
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
            if is_core(self.marks[slot])
                && let Some(key) = candidates.key_if_near(slot)
                && (*label == NOISE || (key, self.pairs.row(slot)) < *nearest)
            {
                (*label, *nearest) = (self.marks[slot] as i32, (key, self.pairs.row(slot)));
            }
        }
    }
}
