//! Finding the core rows. Each row stops searching once it has counted enough.

use core::ops::Range;

use skerry_core::{Float, Known};
use skerry_neighbors::__private::join::{Candidates, GROUP, Pairs, Visitor};

use super::parent::{ALONE, FRINGE};

/// Decides which of the slots from `first` on hold core rows, and makes each of those its own parent.
pub(super) struct Counter<'a, F: Float, K> {
    pairs: &'a Pairs<'a, F, K>,
    weights: Option<&'a [F]>,
    min_samples: usize,
    first: usize,
    parents: &'a mut [u32],
    active: u64,
    counts: [u32; GROUP],
    totals: [f64; GROUP],
}

impl<'a, F: Float, K: Known> Counter<'a, F, K> {
    pub fn new(
        pairs: &'a Pairs<'a, F, K>,
        weights: Option<&'a [F]>,
        min_samples: usize,
        (first, parents): (usize, &'a mut [u32]),
    ) -> Self {
        parents.fill(ALONE);
        let (counts, totals) = ([0; GROUP], [0.0; GROUP]);
        Self { pairs, weights, min_samples, first, parents, active: 0, counts, totals }
    }

    /// Counts or weighs `candidates` for one query until it has enough, and says whether it has.
    #[inline(always)]
    fn add(&mut self, lane: usize, candidates: Candidates<F, impl Fn(usize) -> F>) -> bool {
        let weights = self.pairs.exec().known_weights(self.weights);
        if let (Some(count), None) = (candidates.count(), weights) {
            self.counts[lane] += count;
            return self.counts[lane] as usize >= self.min_samples;
        }
        for slot in candidates.slots() {
            if candidates.is_near(slot) {
                self.counts[lane] += 1;
                let enough = match weights {
                    None => self.counts[lane] as usize >= self.min_samples,
                    Some(weights) => self.weigh(lane, weights[self.pairs.row(slot) as usize]),
                };
                if enough {
                    return true;
                }
            }
        }
        false
    }

    fn weigh(&mut self, lane: usize, weight: F) -> bool {
        self.totals[lane] = weight.as_f64() + if self.counts[lane] > 1 { self.totals[lane] } else { 0.0 };
        // Fifty weights of 0.1 make 5, though each of them is rounded, and so is each sum.
        let rounding = F::EPSILON.as_f64() + f64::from(self.counts[lane]) * f64::EPSILON;
        self.totals[lane] * (1.0 + rounding) >= self.min_samples as f64
    }
}

impl<F: Float, K: Known> Visitor<F> for Counter<'_, F, K> {
    #[inline(always)]
    fn begin(&mut self, group: Range<usize>) -> u64 {
        self.active = u64::MAX >> (64 - group.len());
        self.active
    }

    #[inline(always)]
    fn wanting(&mut self, _: Range<usize>) -> u64 {
        self.active
    }

    #[inline(always)]
    fn meet(&mut self, lane: usize, candidates: Candidates<F, impl Fn(usize) -> F>) {
        self.active &= !(u64::from(self.add(lane, candidates)) << lane);
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.active == 0
    }

    #[inline(always)]
    fn end(&mut self, group: Range<usize>) {
        for (lane, slot) in group.enumerate() {
            let other = if core::mem::take(&mut self.counts[lane]) > 1 { FRINGE } else { ALONE };
            self.parents[slot - self.first] = if self.active >> lane & 1 == 0 { slot as u32 } else { other };
        }
    }
}
