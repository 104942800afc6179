//! The neighbour graph of the points themselves.
//!
//! Rows start from their own cells; then cells meet in pairs, as the [`Schedule`] says. For that, cells form
//! groups, which play a round-robin: within a round no group plays twice, so each pool has one writer, and
//! the order never depends on the workers.

use core::ops::Range;

use skerry_core::{
    Exec, Float, Parts, Rows, Step, layout,
    scratch::{all_of, any_of, product},
};
use skerry_kernels::codes::PANEL;

use super::{
    BLOCK, Cells, Plan, Store,
    build::{self, Building},
    calibrate::{Sample, is_worthwhile},
    pools::{PoolSize, Pools},
    probe::Searcher,
    rescore::{self, Rescorer, read_answer},
    schedule::{Schedule, TOURNAMENTS},
    sweep::{self, Sweep},
};

/// Above this, a sample cannot judge the recall and rounding to codes can spoil it, so the search is exact.
const HIGHEST_RECALL: f64 = 0.999;
const TASK_SLOTS: usize = 8 * BLOCK;

/// What to search for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub k: usize,
    /// The share of true neighbours to find, if not all.
    pub recall: Option<f64>,
    /// Whether to give up recall rather than make many comparisons.
    pub bounded: bool,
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

/// The scratch once the cells are built.
struct Searching<'a> {
    pools: Pools<'a>,
    schedule: Schedule<'a>,
    sample: Sample<'a>,
    spare: &'a mut [u64],
}

impl<'a> Searching<'a> {
    const fn len<F: Float>(plan: Plan, k: usize, workers: usize) -> usize {
        let locals = any_of(&[sweep::Local::len(plan), rescore::Local::<F>::len(plan, k)]);
        let spare = any_of(&[product(&[workers, locals]), Sample::scratch_len::<F>(plan, k, workers)]);
        all_of(&[
            Lists::len(plan, PoolSize::new::<F>(k, plan.rows, true)),
            Schedule::len(plan),
            Sample::len(plan, k),
            spare,
        ])
    }

    fn carve(words: &'a mut [u64], plan: Plan, size: PoolSize) -> Self {
        let (lists, rest) = words.split_at_mut(Lists::len(plan, size));
        let (schedule, rest) = rest.split_at_mut(Schedule::len(plan));
        let (sample, spare) = rest.split_at_mut(Sample::len(plan, size.k));
        let Lists { pools: words, limits, visiting } = Lists::carve(lists, plan, size);
        Self {
            pools: Pools { size, first: 0, words, limits, visiting },
            schedule: Schedule::carve(schedule, plan),
            sample: Sample::carve(sample, plan, size.k),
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
    let plan = Plan::of_graph(points.len(), points.columns());
    let (store, stage) = scratch.split_at_mut(Store::<F>::len(plan));
    let rounds = groups(plan).count();
    let running = Step::running("neighbours", step + 1, build::STEPS + 3 + TOURNAMENTS * rounds);
    let Some(step) = step.checked_sub(build::STEPS) else {
        build::advance(step, (plan, points), request.seed, (store, stage), exec);
        return running;
    };

    let recall = request.recall.filter(|&recall| recall <= HIGHEST_RECALL && is_worthwhile(plan));
    let (searcher, exact) = (Searcher::new(plan, points, store), recall.is_none());
    let (cells, size) = (searcher.cells, PoolSize::new::<F>(request.k, plan.rows, exact));
    let mut search = Searching::carve(stage, plan, size);
    match step.checked_sub(1).map(|step| (step / rounds, step % rounds)) {
        None => {
            search.start(cells, exec);
            search.schedule.rank(cells, request.bounded);
            if !exact {
                search.sample.draw(&searcher, request.seed, search.spare, exec);
            }
        }
        Some((tournament, round)) if tournament < TOURNAMENTS => {
            if round == 0 {
                let Searching { pools, schedule, sample, .. } = &mut search;
                pools.tighten(exec);
                let share = recall
                    .map(|recall| schedule.thoroughness(cells, pools.limits, tournament, sample, recall));
                schedule.set_reaches(cells, pools.limits, share.unwrap_or(1.0));
            }
            search.play(cells, tournament, round, exec);
        }
        Some(_) if step == 1 + TOURNAMENTS * rounds => {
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
        let pools = (0..cells.plan.cells).map(|cell| rest.take(cells.slots(cell)));
        exec.for_each_with(self.spare, pools.filter(|pools| !pools.limits.is_empty()), |pools, local| {
            Sweep { cells, reaches: &[], local: sweep::Local::carve(local, cells.plan), exec }.within(pools);
        });
        rest.limits.fill(0);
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
