//! Finding how thorough the search for an approximate graph must be, from the exact neighbours of a sample.

use skerry_core::{Exec, Float, Stream, bytemuck, layout, scratch::take};
use skerry_kernels::{
    codes::{dot, get_code},
    dispatch,
};

use super::{
    Cells, Plan,
    probe::{Probe, Searcher},
};

/// The tasks that share the sample's searches.
const TASKS: usize = 4;

/// The sample may show only this share of the misses that are allowed, because the other rows may show more.
const CAUTION: f64 = 0.7;

/// The rows of the sample: enough to see some dozens of misses at a recall of 0.99.
const fn sample_rows(plan: Plan) -> usize {
    if is_worthwhile(plan) { TASKS * 144 } else { 0 }
}

/// Whether there are enough rows for an approximate search to be quicker than an exact one.
pub(super) const fn is_worthwhile(plan: Plan) -> bool {
    plan.rows > 1024
}

layout! {
    /// The edges from some rows to their `k` true neighbours. Of an edge's two ends, the sampled row is first.
    pub(crate) struct Sample(plan: Plan, k: usize) {
        slots: [[u32; 2]; sample_rows(plan), k],
        cells: [[u32; 2]; sample_rows(plan), k],
        /// Each end's gap to the other's cell: 0 if that is its own.
        gaps: [[f32; 2]; sample_rows(plan), k],
        /// The share of the reach that a search needs to find the edge.
        needs: [f32; sample_rows(plan), k],
        sorted: [f32; sample_rows(plan), k],
    }
}

layout! {
    struct Drawing<F>(plan: Plan, k: usize, workers: usize) {
        indices: [u32; sample_rows(plan), k],
        keys: [F; sample_rows(plan), k],
        slots: [u32; plan.rows],
        locals: [u64; workers, Probe::<F>::len(plan, sample_rows(plan).div_ceil(TASKS))],
    }
}

impl Sample<'_> {
    /// The words of scratch that [`draw`](Self::draw) needs.
    pub const fn scratch_len<F: Float>(plan: Plan, k: usize, workers: usize) -> usize {
        Drawing::<F>::len(plan, k, workers)
    }

    /// Searches one row from each stretch of the table exactly.
    pub fn draw<F: Float>(
        &mut self,
        searcher: &Searcher<'_, F>,
        seed: u64,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        let (cells, plan) = (searcher.cells, searcher.cells.plan);
        let count = sample_rows(plan);
        let (k, task_rows) = (self.needs.len() / count, count.div_ceil(TASKS));
        let Drawing { indices, keys, slots, locals } = Drawing::<F>::carve(scratch, plan, k, exec.workers());
        let sampled = |number: usize| {
            let [start, end] =
                [number, number + 1].map(|n| (n as u64 * plan.rows as u64 / count as u64) as usize);
            start + Stream::new(seed).keyed(number as u64).below(end - start)
        };
        let lists = indices.chunks_mut(task_rows * k).zip(keys.chunks_mut(task_rows * k));
        exec.for_each_with(locals, (0..count).step_by(task_rows).zip(lists), |(first, lists), local| {
            let query =
                |number| (searcher.points.row(sampled(first + number)), sampled(first + number) as u32);
            searcher.nearest(&query, (k, 0), lists, local, exec);
        });

        cells.find_slots(slots);
        for (edge, &neighbor) in indices.iter().enumerate() {
            self.slots[edge] = [slots[sampled(edge / k)], slots[neighbor as usize]];
            self.cells[edge] = self.slots[edge].map(|slot| cells.cell_of(slot));
        }
        let ends = self.slots.chunks(task_rows).zip(self.cells.chunks(task_rows));
        exec.for_each_with(
            locals,
            ends.zip(self.gaps.chunks_mut(task_rows)),
            |((slots, ends), gaps), mut local| {
                let code = take(&mut local, plan.width());
                for ((slots, &[a, b]), gaps) in slots.iter().zip(ends).zip(gaps) {
                    *gaps = [
                        cells.gap_of(slots[0], [a, b], code, exec),
                        cells.gap_of(slots[1], [b, a], code, exec),
                    ];
                }
            },
        );
    }

    /// The least share of the reach that meets the needs of the share `recall` of the edges.
    pub fn thoroughness(&mut self, recall: f64) -> f32 {
        // The fewer misses a sample can show, the more it is down to chance.
        let expected = (1.0 - recall) * self.needs.len() as f64;
        let allowed = (CAUTION * expected).min(expected - 2.0 * Float::sqrt(expected)) as usize;
        self.sorted.copy_from_slice(self.needs);
        // With no miss allowed, the sample is too small to judge by.
        allowed.checked_sub(1).map_or(1.0, |last| {
            self.sorted.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1.clamp(0.0, 1.0)
        })
    }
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

    fn cell_of(&self, slot: u32) -> u32 {
        self.coded.starts.partition_point(|&start| start <= slot) as u32 - 1
    }

    /// The gap from a slot in cell `from` to cell `to`. Its code is read into `code`.
    fn gap_of(&self, slot: u32, [from, to]: [u32; 2], code: &mut [i32], exec: Exec<'_>) -> f32 {
        if from == to {
            return 0.0;
        }
        get_code(self.coded.panels, slot as usize, code);
        let [near, far] = [from, to].map(|cell| {
            let center = &self.coded.centers[cell as usize * code.len()..][..code.len()];
            let product =
                dispatch!(exec, _simd => dot(bytemuck::cast_slice(code), bytemuck::cast_slice(center)));
            self.coded.center_lengths[cell as usize] - 2 * product
        });
        self.gap(from as usize, to as usize, far - near)
    }
}
