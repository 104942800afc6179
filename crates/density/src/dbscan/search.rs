//! Sharing the three searches among steps and workers.
//!
//! Joining has two rounds, so that no forest ever has two writers. First each *region* of slots is joined
//! within itself, in its own part of the forest. Then rows look across to earlier regions, each worker in a
//! copy of the forest, and the copies are merged.

use core::{iter::once, ops::Range};

use skerry_core::{
    __private::number_by_first_row,
    Branches, Float, Known, NOISE, Parts, Step, bytemuck, layout,
    scope::{Branch, branch},
    scratch::{max, min},
};
use skerry_neighbors::__private::join::{Join, Pairs};

use super::{
    border::{Attacher, count_cores},
    count::Counter,
    fit::Outcome,
    link::{self, GRAIN, Linker, Stretch},
    parent::is_core,
};

/// The tasks of one step.
const STEP_TASKS: usize = 128;
/// The fewest tasks in a region, the most regions, and the regions of one step.
const REGION_TASKS: usize = 4;
const MOST_REGIONS: usize = 64;
const STEP_REGIONS: usize = 16;
/// The most forests that are joined side by side. Each takes four bytes a row.
const MOST_FORESTS: usize = 8;

/// Between the last search and the numbering, a label is one more than its cluster's root, with this bit for
/// a core row.
const CORE: u32 = 1 << 31;

layout! {
    pub(super) struct Searching(join: &Join, workers: usize) {
        /// Copies of the forest, which is itself kept in the result.
        forests: [u32; forests(workers) - 1, join.slots()],
        stretches: [Stretch; forests(workers), join.slots().div_ceil(GRAIN)],
        locals: [u64; workers, join.search_len()],
    }
}

const REGIONS: Branch = branch("several regions");

/// The code that the searches of `join` reach.
pub(super) const fn branches(join: &Join) -> Branches {
    join.branches().with(REGIONS, join.slots() > REGION_TASKS * join.least_task_slots())
}

const fn forests(workers: usize) -> usize {
    max(min(workers, MOST_FORESTS), 1)
}

/// What is being done, and the first slot that it has not been done for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    Count(usize),
    LinkWithin(usize),
    LinkAcross(usize),
    Attach(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Search<'a, F: Float, K> {
    pub pairs: &'a Pairs<'a, F, K>,
    pub weights: Option<&'a [F]>,
    pub min_samples: usize,
}

impl<F: Float, K: Known> Search<'_, F, K> {
    /// Does one step. After the last, [`Outcome::number`] makes the labels.
    // Out of line, so that its frame is not on the stack during the other stages.
    #[inline(never)]
    pub fn advance(&self, pass: &mut Pass, outcome: &mut Outcome<'_>, mut work: Searching<'_>) -> Step {
        let (parents, task) = (&mut *outcome.core_rows, self.pairs.task_slots());
        let slots = parents.len();
        let region = Parts::new(slots.div_ceil(task), REGION_TASKS, MOST_REGIONS).size() * task;
        let (stage, first, size) = match *pass {
            Pass::Count(first) => ("core rows", first, STEP_TASKS * task),
            Pass::LinkWithin(first) => ("clusters", first, STEP_REGIONS.saturating_mul(region)),
            Pass::LinkAcross(first) => ("joining clusters", first, STEP_TASKS * task),
            Pass::Attach(first) => ("border rows", first, STEP_TASKS * task),
        };
        let queries = first..slots.min(first.saturating_add(size));
        let (end, is_last) = (queries.end, queries.end == slots);
        *pass = match *pass {
            Pass::Count(_) => {
                self.count(queries, parents, work.locals);
                if is_last { Pass::LinkWithin(0) } else { Pass::Count(end) }
            }
            Pass::LinkWithin(_) => {
                self.link_within(queries, region, parents, &mut work);
                if is_last { Pass::LinkAcross(0) } else { Pass::LinkWithin(end) }
            }
            Pass::LinkAcross(_) => {
                if self.pairs.exec().reaches::<REGIONS>() && region < slots {
                    self.link_across(queries, region, parents, &mut work);
                }
                if is_last { Pass::Attach(0) } else { Pass::LinkAcross(end) }
            }
            Pass::Attach(_) => {
                self.attach(queries, parents, outcome.labels, work);
                if is_last {
                    self.deliver(outcome);
                    return Step::Done;
                }
                Pass::Attach(end)
            }
        };
        Step::running(stage, end, slots)
    }

    #[inline(never)]
    fn count(&self, queries: Range<usize>, parents: &mut [u32], locals: &mut [u64]) {
        let (Self { pairs, weights, min_samples }, all) = (*self, 0..parents.len());
        let tasks =
            queries.clone().step_by(pairs.task_slots()).zip(parents[queries].chunks_mut(pairs.task_slots()));
        pairs.exec().for_each_with(locals, tasks, |(first, parents), local| {
            let queries = first..first + parents.len();
            let mut counter = Counter::new(pairs, weights, min_samples, (first, parents));
            pairs.search(queries, all.clone(), &mut counter, local);
        });
    }

    #[inline(never)]
    fn link_within(
        &self,
        queries: Range<usize>,
        region: usize,
        parents: &mut [u32],
        work: &mut Searching<'_>,
    ) {
        let stretches = work.stretches[queries.start / GRAIN..].chunks_mut(region / GRAIN);
        let tasks = queries.clone().step_by(region).zip(parents[queries].chunks_mut(region)).zip(stretches);
        self.pairs.exec().for_each_with(work.locals, tasks, |((first, parents), stretches), local| {
            let slots = first..first + parents.len();
            parents.iter_mut().for_each(|parent| *parent -= if is_core(*parent) { first as u32 } else { 0 });
            stretches.fill([0; 2]);
            self.pairs.search(slots.clone(), slots, &mut Linker::new(first, parents, stretches), local);
            link::flatten(parents, first as u32);
        });
    }

    #[inline(never)]
    fn link_across(
        &self,
        queries: Range<usize>,
        region: usize,
        parents: &mut [u32],
        work: &mut Searching<'_>,
    ) {
        let (slots, task, count) =
            (parents.len(), self.pairs.task_slots(), forests(self.pairs.exec().workers()));
        if queries.start == 0 {
            work.forests.chunks_exact_mut(slots).for_each(|forest| forest.copy_from_slice(parents));
            work.stretches.fill([0; 2]);
        }
        let forests = once(&mut *parents).chain(work.forests.chunks_exact_mut(slots));
        let tasks = forests.zip(work.stretches.chunks_exact_mut(slots.div_ceil(GRAIN))).enumerate();
        self.pairs.exec().for_each_with(work.locals, tasks, |(number, (forest, stretches)), local| {
            let mut linker = Linker::new(0, forest, stretches);
            for first in queries.clone().step_by(task).skip(number).step_by(count) {
                let earlier = 0..first / region * region;
                self.pairs.search(first..slots.min(first + task), earlier, &mut linker, local);
            }
        });
        if queries.end == slots {
            work.forests.chunks_exact(slots).for_each(|forest| link::merge(parents, forest));
            link::flatten(parents, 0);
        }
    }

    #[inline(never)]
    fn attach(&self, queries: Range<usize>, parents: &[u32], labels: &mut [i32], work: Searching<'_>) {
        let (pairs, cores_before) = (self.pairs, work.stretches.as_flattened_mut());
        if queries.start == 0 {
            count_cores(parents, cores_before);
        }
        let tasks =
            queries.clone().step_by(pairs.task_slots()).zip(labels[queries].chunks_mut(pairs.task_slots()));
        pairs.exec().for_each_with(work.locals, tasks, |(first, labels), local| {
            let queries = first..first + labels.len();
            let mut attacher = Attacher::new(pairs, (parents, cores_before), (first, labels));
            pairs.search(queries, 0..parents.len(), &mut attacher, local);
        });
    }

    /// Moves the labels from the order of the slots to that of the rows, into the room of the parents.
    fn deliver(&self, Outcome { labels, core_rows: parents, .. }: &mut Outcome<'_>) {
        let labels: &mut [u32] = bytemuck::cast_slice_mut(labels);
        for (label, &parent) in labels.iter_mut().zip(&**parents) {
            *label = label.wrapping_add(1) | if is_core(parent) { CORE } else { 0 };
        }
        for (slot, &label) in labels.iter().enumerate() {
            if let Some(place) = parents.get_mut(self.pairs.row(slot) as usize) {
                *place = label;
            }
        }
    }
}

impl Outcome<'_> {
    /// Makes the result from what the searches left, by way of a number for each slot. Returns how many core
    /// rows and clusters there are.
    pub fn number(&mut self, rows: usize, numbers: &mut [i32]) -> (usize, usize) {
        let (labels, mut cores) = (&mut self.labels[..rows], 0);
        for (row, label) in labels.iter_mut().enumerate() {
            let delivered = self.core_rows[row];
            *label = (delivered & !CORE) as i32 + NOISE;
            self.core_rows[cores] = row as u32;
            cores += usize::from(delivered >= CORE);
        }
        (cores, number_by_first_row(labels, numbers))
    }
}
