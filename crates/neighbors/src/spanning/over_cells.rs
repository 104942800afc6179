//! The survey and the searches of Borůvka's algorithm, over k-means cells.

use skerry_core::{
    Exec, Float, Rows, Step, layout,
    scratch::{all_of, product, take, words},
};

use super::{
    boruvka::{Candidates, MIXED, Round, TaskBounds, greater},
    survey::{Findings, Survey},
};
use crate::{
    best::NO_ROW,
    cells::{
        Plan,
        graph::{self, Request},
        probe::{BATCH, Groups, Probe, Searcher},
    },
};

const TASK_SLOTS: usize = 1024;

layout! {
    pub(super) struct Surveying<F>(survey: Survey, workers: usize) {
        /// It starts with the cells, which stay there.
        graph: [u64; graph::scratch_len::<F>(survey.cells(), survey.k(), workers)],
        indices: [u32; survey.rows, survey.k()],
        keys: [F; survey.rows, survey.k()],
        slots: [u32; survey.rows],
    }
}

/// Does step number `step` of a survey.
pub(super) fn survey<F: Float>(
    survey: &Survey,
    step: usize,
    points: Rows<'_, F>,
    (mut findings, scratch): (Findings<'_, F>, &mut [u64]),
    exec: Exec<'_>,
) -> Step {
    let (work, k, count) =
        (Surveying::<F>::carve(scratch, *survey, exec.workers()), survey.k(), survey.seeds());
    let request = Request { k, recall: None, bounded: false, seed: 0 };
    let progress = graph::advance(step, points, request, (work.indices, work.keys), work.graph, exec);
    if progress != Step::Done {
        return progress;
    }

    let (searcher, rows) =
        (Searcher::new(survey.cells(), points, work.graph), core::mem::take(&mut findings.rows));
    rows.copy_from_slice(searcher.cells().members());
    searcher.find_slots(work.slots);
    exec.for_each(rows.chunks(TASK_SLOTS).zip(findings.parts(TASK_SLOTS)), |(rows, (cores, seeds, keys))| {
        cores.fill(F::INFINITY);
        for (at, &row) in rows.iter().enumerate().filter(|&(_, &row)| row != NO_ROW) {
            cores[at] =
                survey.keep(&mut seeds[at * count..][..count], &mut keys[at * count..][..count], |rank| {
                    let entry = row as usize * k + rank;
                    (work.keys[entry], work.slots[work.indices[entry] as usize])
                });
        }
    });
    Step::Done
}

/// The words of scratch that [`search`] needs.
pub(super) const fn search_len<F: Float>(plan: Plan, workers: usize) -> usize {
    all_of(&[words::<u32>(plan.cells), product(&[workers, Local::<F>::len(plan)])])
}

layout! {
    struct Local<F>(plan: Plan) {
        slots: [u32; TASK_SLOTS],
        labels: [u32; BATCH],
        /// For each query, the first in its batch with the same component, which keeps the limit of both.
        leaders: [u32; BATCH],
        limits: [F; BATCH],
        probe: [u64; Probe::<F>::len(plan, BATCH)],
    }
}

/// Does the searches of a round.
pub(super) fn search<F: Float>(
    searcher: &Searcher<'_, F>,
    cores: &[F],
    Round { labels, limits, candidates }: Round<'_, F>,
    mut scratch: &mut [u64],
    exec: Exec<'_>,
) {
    let cells = searcher.cells();
    let cell_labels = take::<u32>(&mut scratch, cells.plan.cells);
    for (cell, label) in cell_labels.iter_mut().enumerate() {
        let inside = cells.slots(cell).filter(|&slot| cores[slot] < F::INFINITY).map(|slot| labels[slot]);
        *label = inside.reduce(|a, b| if a == b { a } else { MIXED }).unwrap_or(MIXED);
    }
    let terrain = SearchInput { searcher, cores, labels, cell_labels, exec };
    exec.for_each_with(scratch, candidates.parts(TASK_SLOTS), |(first, candidates), local| {
        terrain.search_from(first, candidates, TaskBounds::new(limits), Local::carve(local, cells.plan));
    });
}

/// All that a search reads.
struct SearchInput<'a, F: Float> {
    searcher: &'a Searcher<'a, F>,
    cores: &'a [F],
    labels: &'a [u32],
    /// Each cell's one component, or [`MIXED`].
    cell_labels: &'a [u32],
    exec: Exec<'a>,
}

impl<F: Float> SearchInput<'_, F> {
    /// Searches from those slots, from `first` on, whose floors are under their limits.
    fn search_from(
        &self,
        first: usize,
        found: Candidates<'_, F>,
        mut lowered: TaskBounds<'_, F>,
        local: Local<'_, F>,
    ) {
        let Self { searcher, cores, exec, .. } = *self;
        let Local { slots, labels, leaders, limits, probe } = local;
        let mut count = 0;
        for (slot, &floor) in (first..).zip(&*found.floors) {
            slots[count] = slot as u32;
            count += usize::from(floor < lowered.get(self.labels[slot]));
        }
        for slots in slots[..count].chunks(BATCH) {
            for (query, &slot) in slots.iter().enumerate() {
                labels[query] = self.labels[slot as usize];
                leaders[query] = labels.iter().take_while(|&&label| label != labels[query]).count() as u32;
                limits[query] = lowered.get(labels[query]);
            }
            let groups = Groups { of_queries: labels, of_slots: self.labels, of_cells: self.cell_labels };
            let point = |query: usize| searcher.point(slots[query] as usize);
            let mut offer = |query: usize, target: Option<(usize, F)>| {
                let (slot, limit) = (slots[query] as usize, &mut limits[leaders[query] as usize]);
                if let Some((target, key)) = target {
                    let weight = greater(greater(key, cores[slot]), cores[target]);
                    if weight < *limit {
                        *limit = weight;
                        (found.weights[slot - first], found.targets[slot - first]) = (weight, target as u32);
                    }
                }
                if found.floors[slot - first] < *limit { *limit } else { F::ZERO }
            };
            searcher.among_others(&point, (slots.len(), groups, cores), &mut offer, probe, exec);
            for (query, &slot) in slots.iter().enumerate() {
                let (floor, limit) =
                    (&mut found.floors[slot as usize - first], limits[leaders[query] as usize]);
                *floor = greater(*floor, limit);
                lowered.set(labels[query], limit);
            }
        }
    }
}
