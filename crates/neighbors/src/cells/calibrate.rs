//! Finding how thorough an approximate search must be, from the exact neighbours of a sample.

use skerry_core::{
    Exec, Float, Stream, bytemuck, layout,
    scratch::{min, take},
};
use skerry_kernels::codes::{get_code, squared_length};

use super::{
    Cells, Plan,
    probe::{Probe, Searcher},
};

/// The queries of one task.
const TASK_ROWS: usize = 96;

/// The rows of the sample: enough to see some dozens of misses at a recall of 0.995.
const fn sample_rows(plan: Plan) -> usize {
    min(plan.rows, 6 * TASK_ROWS)
}

layout! {
    pub(crate) struct Calibration<F>(plan: Plan, k: usize, workers: usize) {
        indices: [u32; sample_rows(plan), k],
        keys: [F; sample_rows(plan), k],
        needs: [f32; sample_rows(plan), k],
        slots: [u32; plan.rows],
        locals: [u64; workers, Probe::<F>::len(plan, TASK_ROWS)],
    }
}

/// A sampled row and one of its true neighbours, in different cells.
pub(crate) struct Edge {
    /// The two slots, the sampled row's first.
    pub slots: [usize; 2],
    pub cells: [usize; 2],
    /// Each end's gap to the other's cell.
    pub gaps: [f32; 2],
    /// The distance from the sampled row to its k-th neighbour, in code units.
    pub radius: f32,
}

/// The least thoroughness that finds the share `recall` of a sample's `k` nearest neighbours, given the
/// thoroughness that each edge `needs`.
pub(crate) fn thoroughness<F: Float>(
    searcher: &Searcher<'_, F>,
    (k, recall, seed): (usize, f64, u64),
    needs: &(dyn Fn(Edge) -> f32 + Sync),
    scratch: &mut [u64],
    exec: Exec<'_>,
) -> f32 {
    let (cells, plan) = (searcher.cells, searcher.cells.plan);
    let (work, count) = (Calibration::<F>::carve(scratch, plan, k, exec.workers()), sample_rows(plan));
    cells.find_slots(work.slots);
    // One row from each stretch of the table.
    let sampled = |number: usize| {
        let [start, end] =
            [number, number + 1].map(|n| (n as u64 * plan.rows as u64 / count as u64) as usize);
        start + Stream::new(seed).keyed(number as u64).below(end - start)
    };

    let (all_needs, slots) = (work.needs, &*work.slots);
    let lists = work.indices.chunks_mut(TASK_ROWS * k).zip(work.keys.chunks_mut(TASK_ROWS * k));
    let tasks = all_needs.chunks_mut(TASK_ROWS * k).zip(lists).enumerate();
    exec.for_each_with(work.locals, tasks, |(task, (task_needs, (indices, keys))), local| {
        let row_of = |number| sampled(task * TASK_ROWS + number);
        let query = |number| (searcher.points.row(row_of(number)), row_of(number) as u32);
        searcher.nearest(&query, (k, 1.0), (indices, keys), local, exec);
        let code = take(&mut &mut *local, plan.width());
        for (at, need) in task_needs.iter_mut().enumerate() {
            let slots = [slots[row_of(at / k)] as usize, slots[indices[at] as usize] as usize];
            let radius = searcher.store.codec().units(keys[at / k * k + k - 1]);
            *need = cells.edge(slots, radius, code).map_or(0.0, needs);
        }
    });

    let missed = ((1.0 - recall) * all_needs.len() as f64) as usize;
    if missed == 0 {
        return 1.0;
    }
    let enough = *all_needs.select_nth_unstable_by(missed - 1, |a, b| b.total_cmp(a)).1;
    enough.clamp(0.0, 1.0)
}

impl Cells<'_> {
    /// Writes each row's slot.
    pub(super) fn find_slots(&self, slots: &mut [u32]) {
        for (&row, slot) in self.coded.members.iter().zip(0..) {
            if let Some(place) = slots.get_mut(row as usize) {
                *place = slot;
            }
        }
    }

    fn edge(&self, slots: [usize; 2], radius: f32, code: &mut [i32]) -> Option<Edge> {
        let cells = slots.map(|slot| self.coded.starts.partition_point(|&start| start as usize <= slot) - 1);
        if cells[0] == cells[1] {
            return None;
        }
        let gaps = [0, 1].map(|end| {
            get_code(self.coded.panels, slots[end], code);
            let (from, to) = (cells[end], cells[1 - end]);
            self.gap(from, to, self.center_distance(code, to) - self.center_distance(code, from))
        });
        Some(Edge { slots, cells, gaps, radius })
    }

    /// The squared distance from a code to a centre.
    fn center_distance(&self, code: &[i32], cell: usize) -> i32 {
        let center: &[i16] = bytemuck::cast_slice(&self.coded.centers[cell * code.len()..][..code.len()]);
        let code: &[i16] = bytemuck::cast_slice(code);
        let dot: i32 =
            code.iter().zip(center).map(|(&a, &b)| i32::from(a) * i32::from(b)).fold(0, i32::wrapping_add);
        squared_length(code) + self.coded.center_lengths[cell] - 2 * dot
    }
}
