//! The neighbour graph of the points themselves.
//!
//! Rows start from their own cells. Then cells meet in pairs, near pairs first, so that reaches shrink
//! before most pairs are tried. Cells form groups, and the groups play a round-robin tournament: within a
//! round no group plays twice, so each pool has one writer, and the order never depends on the workers.

use core::ops::Range;

use skerry_core::{
    Exec, Float, Parts, Rows, Step, layout,
    scratch::{all_of, any_of, product},
};
use skerry_kernels::codes::PANEL;

use super::{
    BLOCK, Cells, Plan, Store,
    build::{self, Building},
    calibrate::{self, Calibration, Edge},
    pools::{PoolSize, Pools},
    probe::Searcher,
    reach_of,
    rescore::{self, Rescorer, read_answer},
    sweep::{self, Sweep},
};

/// Two cells meet in the first tournament for which one is among so many nearest to the other.
const NEAREST_CELLS: [usize; 2] = [3, 24];
const TASK_SLOTS: usize = 8 * BLOCK;

/// What to search for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub k: usize,
    /// The share of true neighbours to find, if not all.
    pub recall: Option<f64>,
    pub seed: u64,
}

/// The words of scratch that [`advance`] needs: the cells, and room first to build and then to search them.
pub(crate) const fn scratch_len<F: Float>(plan: Plan, k: usize, workers: usize) -> usize {
    let stage = any_of(&[Building::<F>::len(plan, workers), Searching::len::<F>(plan, k, workers)]);
    all_of(&[Store::<F>::len(plan), stage])
}

layout! {
    struct Lists(plan: Plan, size: PoolSize) {
        pools: [u64; plan.slots(), size.words],
        limits: [i32; plan.slots()],
        visiting: [u16; plan.slots() / PANEL],
    }
}

layout! {
    struct Schedule(plan: Plan) {
        reaches: [f32; plan.slots()],
        /// The longest reach in each cell.
        longest: [f32; plan.cells],
        /// For each cell, the slopes to the cells that are last among its [`NEAREST_CELLS`].
        closeness: [[f32; NEAREST_CELLS.len()]; plan.cells],
        sorted: [f32; plan.cells],
    }
}

/// The scratch once the cells are built.
struct Searching<'a> {
    pools: Pools<'a>,
    schedule: Schedule<'a>,
    spare: &'a mut [u64],
}

impl<'a> Searching<'a> {
    const fn len<F: Float>(plan: Plan, k: usize, workers: usize) -> usize {
        let locals = any_of(&[sweep::Local::len(plan), rescore::Local::<F>::len(plan, k)]);
        let spare = any_of(&[product(&[workers, locals]), Calibration::<F>::len(plan, k, workers)]);
        all_of(&[Lists::len(plan, PoolSize::new::<F>(k, plan.rows, true)), Schedule::len(plan), spare])
    }

    fn carve(words: &'a mut [u64], plan: Plan, size: PoolSize) -> Self {
        let (lists, rest) = words.split_at_mut(Lists::len(plan, size));
        let (schedule, spare) = rest.split_at_mut(Schedule::len(plan));
        let Lists { pools: words, limits, visiting } = Lists::carve(lists, plan, size);
        Self {
            pools: Pools { size, first: 0, words, limits, visiting },
            schedule: Schedule::carve(schedule, plan),
            spare,
        }
    }
}

/// Does step number `step` of finding each point's neighbours. The last writes them, with their keys.
pub(crate) fn advance<F: Float>(
    step: usize,
    points: Rows<'_, F>,
    request: Request,
    lists: (&mut [u32], &mut [F]),
    scratch: &mut [u64],
    exec: Exec<'_>,
) -> Step {
    let plan = Plan::new(points.len(), points.columns());
    let (store, stage) = scratch.split_at_mut(Store::<F>::len(plan));
    let (rounds, tournaments) = (groups(plan).count(), NEAREST_CELLS.len() + 1);
    let running = Step::running("neighbours", step + 1, build::STEPS + 3 + tournaments * rounds);
    let Some(step) = step.checked_sub(build::STEPS) else {
        build::advance(step, points, request.seed, (store, stage), exec);
        return running;
    };

    let (searcher, exact) = (Searcher::new(points, store), request.recall.is_none());
    let (cells, size) = (searcher.cells, PoolSize::new::<F>(request.k, plan.rows, exact));
    let mut search = Searching::carve(stage, plan, size);
    match step.checked_sub(1).map(|step| (step / rounds, step % rounds)) {
        None => search.start(cells, exec),
        Some((tournament, round)) if tournament < tournaments => {
            if round == 0 && (exact || tournament < 2) {
                search.schedule.update(cells, search.pools.limits, 1.0);
            }
            if let (1, 0, Some(recall)) = (tournament, round, request.recall) {
                let needs = |edge| search.schedule.thoroughness_for(cells, edge);
                let share = calibrate::thoroughness(
                    &searcher,
                    (request.k, recall, request.seed),
                    &needs,
                    search.spare,
                    exec,
                );
                search.schedule.update(cells, search.pools.limits, share);
            }
            search.play(cells, tournament, round, exec);
        }
        Some(_) if step == 1 + tournaments * rounds => {
            let rescorer = Rescorer { searcher, size, exact, exec };
            let tasks = cells
                .coded
                .members
                .chunks(TASK_SLOTS)
                .zip(search.pools.words.chunks_mut(TASK_SLOTS * size.words));
            exec.for_each_with(search.spare, tasks, |(rows, pools), local| {
                rescorer.answer(rows, pools, rescore::Local::carve(local, plan, size.k));
            });
        }
        Some(_) => {
            deliver(cells, search, lists, exec);
            return Step::Done;
        }
    }
    running
}

const fn groups(plan: Plan) -> Parts {
    Parts::new(plan.cells, 4, 96)
}

impl Searching<'_> {
    /// Fills each pool from its own cell.
    fn start(&mut self, cells: Cells<'_>, exec: Exec<'_>) {
        let mut rest = self.pools.reborrow();
        let parts = (0..cells.plan.cells).flat_map(|cell| {
            let slots = cells.slots(cell);
            slots
                .clone()
                .step_by(TASK_SLOTS)
                .map(move |first| (cell, first..slots.end.min(first + TASK_SLOTS)))
        });
        exec.for_each_with(
            self.spare,
            parts.map(|(cell, slots)| (cell, rest.take(slots))),
            |(cell, pools), local| {
                Sweep { cells, reaches: &[], local: sweep::Local::carve(local, cells.plan), exec }
                    .within(cell, pools);
            },
        );
        rest.clear(&cells.coded.lengths[rest.slots()]);
        self.schedule.rank(cells);
    }

    /// Plays one round, in which the groups whose numbers add up to `round`, modulo their count, meet.
    fn play(&mut self, cells: Cells<'_>, tournament: usize, round: usize, exec: Exec<'_>) {
        let (groups, starts, schedule) = (groups(cells.plan), cells.coded.starts, &self.schedule);
        let cells_of =
            move |group: usize| group * groups.size()..cells.plan.cells.min((group + 1) * groups.size());
        let slots_of = move |cells: Range<usize>| starts[cells.start] as usize..starts[cells.end] as usize;
        let played = self.pools.part(slots_of(0..cells.plan.cells));
        let (low, high) = played.split_at(slots_of(cells_of(round)).end);
        let matches = [(0..round + 1, low), (round + 1..groups.count(), high)].into_iter().flat_map(
            |(mut left, mut rest)| {
                core::iter::from_fn(move || {
                    let mut take = |group| (cells_of(group), rest.take(slots_of(cells_of(group))));
                    Some((take(left.next()?), left.next_back().map(take)))
                })
            },
        );
        exec.for_each_with(self.spare, matches, |((home, mut home_pools), mut away), local| {
            let mut sweep = Sweep {
                cells,
                reaches: schedule.reaches,
                local: sweep::Local::carve(local, cells.plan),
                exec,
            };
            for a in home.clone() {
                let others = away.as_ref().map_or(a + 1..home.end, |(others, _)| others.clone());
                for b in others.filter(|&b| schedule.should_meet(cells, [a, b], tournament)) {
                    let (mut a_side, mut b_side) = match &mut away {
                        Some((_, away_pools)) => (home_pools.reborrow(), away_pools.reborrow()),
                        None => home_pools.reborrow().split_at(cells.slots(b).start),
                    };
                    sweep.between((a, a_side.part(cells.slots(a))), (b, b_side.part(cells.slots(b))));
                }
            }
        });
    }
}

impl Schedule<'_> {
    fn rank(&mut self, cells: Cells<'_>) {
        for (slopes, closeness) in cells.coded.slopes.chunks_exact(cells.plan.cells).zip(&mut *self.closeness)
        {
            self.sorted.copy_from_slice(slopes);
            *closeness = NEAREST_CELLS.map(|count| {
                *self.sorted.select_nth_unstable_by(count.min(slopes.len()) - 1, |a, b| b.total_cmp(a)).1
            });
        }
    }

    /// Sets each row's reach to a `share` of the distance to its worst candidate.
    fn update(&mut self, cells: Cells<'_>, limits: &[i32], share: f32) {
        for (reach, &limit) in self.reaches.iter_mut().zip(limits) {
            *reach = if limit > 0 { share * reach_of(limit) } else { f32::NEG_INFINITY };
        }
        for (cell, longest) in self.longest.iter_mut().enumerate() {
            *longest = self.reaches[cells.slots(cell)].iter().copied().fold(f32::NEG_INFINITY, f32::max);
        }
    }

    fn tournament_of(&self, cells: Cells<'_>, [a, b]: [usize; 2]) -> usize {
        let slope = cells.coded.slopes[a * cells.plan.cells + b];
        self.closeness[a].iter().zip(self.closeness[b]).filter(|&(&a, b)| slope < a.min(b)).count()
    }

    /// Whether this is the two cells' tournament, and some row of one could reach the other.
    fn should_meet(&self, cells: Cells<'_>, [a, b]: [usize; 2], tournament: usize) -> bool {
        self.tournament_of(cells, [a, b]) == tournament
            && cells.gap(a, b, 0) + cells.gap(b, a, 0) < self.longest[a].max(self.longest[b])
            && !cells.slots(a).is_empty()
            && !cells.slots(b).is_empty()
    }

    /// The share of the reaches with which one end of the edge visits the other, after the first tournament.
    fn thoroughness_for(&self, cells: Cells<'_>, edge: Edge) -> f32 {
        let [a, b] = [0, 1].map(|end| edge.gaps[end] / self.reaches[edge.slots[end]].max(f32::MIN_POSITIVE));
        if self.tournament_of(cells, edge.cells) == 0 { 0.0 } else { a.min(b) }
    }
}

/// Copies the answers from the order of the slots to that of the rows.
fn deliver<F: Float>(
    cells: Cells<'_>,
    search: Searching<'_>,
    (indices, keys): (&mut [u32], &mut [F]),
    exec: Exec<'_>,
) {
    let Pools { size: PoolSize { k, words, .. }, words: pools, limits, .. } = search.pools;
    let slots = &mut skerry_core::bytemuck::cast_slice_mut(limits)[..cells.plan.rows];
    cells.find_slots(slots);
    let lists = indices.chunks_mut(TASK_SLOTS * k).zip(keys.chunks_mut(TASK_SLOTS * k));
    exec.for_each(slots.chunks(TASK_SLOTS).zip(lists), |(slots, (indices, keys))| {
        for (&slot, (indices, keys)) in
            slots.iter().zip(indices.chunks_exact_mut(k).zip(keys.chunks_exact_mut(k)))
        {
            let answer = read_answer(&pools[slot as usize * words..], k);
            keys.copy_from_slice(answer.0);
            indices.copy_from_slice(answer.1);
        }
    });
}
