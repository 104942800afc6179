//! DIANA: divisive analysis (Kaufman and Rousseeuw, 1990, chapter 6).
//!
//! The member that is farthest from the others on average starts a splinter group. Then, one at a time, the member
//! goes over that is most nearer to that group than to the rest, on average, while there is one. A split's height
//! is the diameter of its cluster, so the order of splits does not matter. Distances are computed afresh for each.

use core::ops::Range;

use skerry_core::{Exec, Float, Known, Result, layout, scratch::round_up};
use skerry_kernels::{dispatch, simd::*};

use crate::{
    dendrogram::Merges,
    least::least,
    pairs::{Pairs, VISIT_ROWS, visit_len},
};

/// A step takes about this many distances.
const STEP_PAIRS: usize = 1 << 23;

/// Fewer distances than this are not worth sharing.
const SHARED_PAIRS: usize = 1 << 14;

layout! {
    pub(crate) struct Splits<F>(rows: usize, workers: usize) {
        /// The samples, each cluster as a run, and where the run that starts at each place ends.
        members: [u32; rows],
        ends: [u32; rows],
        /// For each member of the cluster in hand: its summed distance to all the others, which is −∞ once it
        /// has gone over, and to the splinter group.
        totals: [F; round_up(rows, F::WIDE)],
        to_splinter: [F; round_up(rows, F::WIDE)],
        /// Its least and its greatest distance.
        extremes: [[F; 2]; rows],
        /// How much it would rather stay.
        loyalties: [F; round_up(rows, F::WIDE)],
        leavers: [u32; rows],
        locals: [u64; workers, visit_len::<F>(rows)],
    }
}

/// How far the splitting has come. The cluster in hand is the first of more than one sample.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub splits: usize,
    start: usize,
    /// The members whose distances have been summed.
    summed: usize,
    /// The members that have gone over.
    splinter: usize,
}

pub(crate) struct Division<'a, F: Float, K> {
    pub work: Splits<'a, F>,
    pub pairs: Pairs<'a, F>,
    pub merges: Merges<'a, F>,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known> Division<'_, F, K> {
    /// Puts all the samples in one cluster.
    pub fn start(&mut self) {
        self.work.members.iter_mut().zip(0..).for_each(|(member, row)| *member = row);
        self.work.ends[0] = self.work.members.len() as u32;
    }

    /// Does part of a split, or several short ones.
    pub fn advance(&mut self, progress: &mut Progress) -> Result<()> {
        let mut pairs = 0;
        while progress.splits < self.merges.keys.len() && pairs < STEP_PAIRS {
            let run = progress.start..self.work.ends[progress.start] as usize;
            if run.len() == 1 {
                progress.start += 1;
            } else if progress.summed < run.len() {
                let count = STEP_PAIRS.div_ceil(run.len()).min(run.len() - progress.summed);
                self.sum(run.clone(), progress.summed..progress.summed + count)?;
                (progress.summed, pairs) = (progress.summed + count, pairs + count * run.len());
            } else if self.send_over(run.clone(), progress.splinter)? {
                (progress.splinter, pairs) = (progress.splinter + 1, pairs + run.len());
            } else {
                self.split(run, progress);
            }
        }
        Ok(())
    }

    /// Sums up the distances of some `places` of the cluster.
    fn sum(&mut self, run: Range<usize>, places: Range<usize>) -> Result<()> {
        let Splits { members, totals, extremes, locals, .. } = &mut self.work;
        let members = &members[run];
        if places.start == 0 {
            self.pairs.pack(members.iter().copied());
        }
        let exec = if places.len() * members.len() < SHARED_PAIRS { self.exec.alone() } else { self.exec };
        let outputs = totals[places.clone()]
            .chunks_mut(VISIT_ROWS)
            .zip(extremes[places.clone()].chunks_mut(VISIT_ROWS));
        let tasks = places.step_by(VISIT_ROWS).zip(outputs);
        self.pairs.for_each(locals, tasks, exec, |(first, (totals, extremes)), local| {
            self.pairs.visit(&members[first..][..totals.len()], members, local, exec, |number, distances| {
                // Without its distance to itself.
                distances[first + number] = distances[0];
                (totals[number], extremes[number]) = dispatch!(exec, simd => summary(simd, &distances[1..]));
            })
        })
    }

    /// Moves the next member to a splinter group of so many, and returns whether there was one.
    fn send_over(&mut self, run: Range<usize>, splinter: usize) -> Result<bool> {
        let Splits { members, totals, to_splinter, loyalties, extremes, locals, .. } = &mut self.work;
        let (members, rest, padded) =
            (&members[run.clone()], run.len() - splinter, round_up(run.len(), F::WIDE));
        if splinter == 0 {
            to_splinter[..padded].fill(F::ZERO);
            totals[run.len()..padded].fill(-F::INFINITY);
        }
        if rest == 1 || splinter == 0 && is_uniform(&extremes[..run.len()]) {
            return Ok(false);
        }
        let (to_group, to_rest) = (F::of_usize(splinter.max(1)), F::of_usize(rest - 1));
        let (leaver, loyalty) = dispatch!(self.exec, simd => {
            for (loyalty, (&total, &away)) in loyalties[..padded].iter_mut().zip(totals.iter().zip(&**to_splinter)) {
                *loyalty = away * to_rest - (total - away) * to_group;
            }
            least(simd, &loyalties[..padded])
        });
        if splinter > 0 && loyalty >= F::ZERO {
            return Ok(false);
        }
        totals[leaver] = -F::INFINITY;
        let valid =
            self.pairs.visit(&members[leaver..=leaver], members, locals, self.exec, |_, distances| {
                to_splinter.iter_mut().zip(distances).for_each(|(sum, distance)| *sum += *distance);
            });
        self.pairs.verdict(valid, self.exec).map(|()| true)
    }

    /// Parts the splinter group from the rest. Splits are recorded from the last merge backwards.
    fn split(&mut self, run: Range<usize>, progress: &mut Progress) {
        let Splits { members, ends, totals, extremes, leavers, .. } = &mut self.work;
        let diameter = extremes[..run.len()].iter().fold(F::ZERO, |most, &[_, greatest]| most.max(greatest));
        let middle = run.end - progress.splinter;
        let mut record = |pair| {
            progress.splits += 1;
            self.merges.record(self.merges.keys.len() - progress.splits, pair, diameter);
        };
        if middle == run.end {
            // All distances are equal, so members would leave one by one, at cubic cost.
            members[run.clone()].windows(2).for_each(|pair| record([pair[0], pair[1]]));
            progress.start = run.end;
        } else {
            let (mut stayed, mut left) = (run.start, 0);
            for (place, total) in run.clone().zip(&**totals) {
                if total.is_finite() {
                    (members[stayed], stayed) = (members[place], stayed + 1);
                } else {
                    (leavers[left], left) = (members[place], left + 1);
                }
            }
            members[middle..run.end].copy_from_slice(&leavers[..left]);
            (ends[run.start], ends[middle]) = (middle as u32, run.end as u32);
            record([members[run.start], members[middle]]);
        }
        (progress.summed, progress.splinter) = (0, 0);
    }
}

/// Whether all the distances in a cluster are equal.
fn is_uniform<F: Float>(extremes: &[[F; 2]]) -> bool {
    extremes.as_flattened().iter().all(|&distance| distance == extremes[0][0])
}

/// The sum, the least and the greatest of at least one distance.
#[inline(always)]
fn summary<F: Float, S: Simd>(simd: S, distances: &[F]) -> (F, [F; 2]) {
    let (mut sums, mut lows, mut highs) =
        (splat(simd, F::ZERO), splat(simd, distances[0]), splat(simd, distances[0]));
    let whole = distances.chunks_exact(F::LANES);
    let odd = whole.remainder();
    for distances in whole {
        let distances = load(simd, distances);
        (sums, lows, highs) = (sums + distances, lows.min(distances), highs.max(distances));
    }
    let so_far = (sums.reduce_sum(), [lows.reduce_min(), highs.reduce_max()]);
    odd.iter().fold(so_far, |(sum, [low, high]), &value| (sum + value, [low.min(value), high.max(value)]))
}
