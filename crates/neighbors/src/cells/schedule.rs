//! Which cells meet, and when.
//!
//! Cells meet in pairs over three tournaments, near pairs first, so that reaches shrink before most pairs are
//! tried. A row's reach is fixed for a tournament, so what an approximate search will find can be foreseen.

use skerry_core::layout;

use super::{Cells, Plan, calibrate::Sample, reach_of};

/// The tournaments.
pub(super) const TOURNAMENTS: usize = 3;

/// The nearest cells that each asks to meet by the first tournament, and by the second.
const ASKED: [usize; 2] = [3, 24];

/// The comparisons for each row that a bounded search allows, about.
const BOUNDED_COMPARISONS: usize = 6000;

layout! {
    pub(super) struct Schedule(plan: Plan) {
        reaches: [f32; plan.slots()],
        /// The longest reach in each cell.
        longest: [f32; plan.cells],
        /// For each cell, the slopes to the last cells that it has [`ASKED`] for, and to the last that it will meet.
        closeness: [[f32; TOURNAMENTS]; plan.cells],
        sorted: [u32; plan.cells],
    }
}

impl Schedule<'_> {
    /// Decides the tournament of every pair. In a `bounded` search, far pairs never meet.
    pub fn rank(&mut self, cells: Cells<'_>, bounded: bool) {
        for (slopes, closeness) in cells.coded.slopes.chunks_exact(cells.plan.cells).zip(&mut *self.closeness)
        {
            self.sorted.iter_mut().zip(0..).for_each(|(place, cell)| *place = cell);
            let slope = |cell: u32| slopes[cell as usize];
            let nearer_first = |&a: &u32, &b: &u32| slope(b).total_cmp(&slope(a)).then(a.cmp(&b));
            let sorted = ASKED[1].max(if bounded { 128 } else { 0 }).min(slopes.len());
            self.sorted.select_nth_unstable_by(sorted - 1, nearer_first);
            self.sorted[..sorted].sort_unstable_by(nearer_first);

            // Each distance serves both cells, so a cell pays for half of the rows that it meets.
            let mut met = 0;
            let affordable = self.sorted[..sorted].iter().take_while(|&&cell| {
                met += cells.slots(cell as usize).len();
                met <= 2 * BOUNDED_COMPARISONS
            });
            let most = if bounded { affordable.count().max(12) } else { slopes.len() };
            *closeness = [ASKED[0], ASKED[1], most]
                .map(|count| if count < slopes.len() { slope(self.sorted[count - 1]) } else { 0.0 });
        }
    }

    /// Sets each row's reach to a `share` of the distance to its worst candidate.
    pub fn set_reaches(&mut self, cells: Cells<'_>, limits: &[i32], share: f32) {
        for (reach, &limit) in self.reaches.iter_mut().zip(limits) {
            *reach = match limit {
                0 => f32::NEG_INFINITY,
                skerry_kernels::codes::BEYOND => f32::INFINITY,
                _ => share * reach_of(limit),
            };
        }
        for (cell, longest) in self.longest.iter_mut().enumerate() {
            *longest = self.reaches[cells.slots(cell)].iter().copied().fold(f32::NEG_INFINITY, f32::max);
        }
    }

    /// The least share of the reaches that holds the sample's `recall` if it is kept from this tournament on.
    pub fn thoroughness(
        &self,
        cells: Cells<'_>,
        limits: &[i32],
        tournament: usize,
        sample: &mut Sample<'_>,
        recall: f64,
    ) -> f32 {
        let tournament_of = |ends: [u32; 2]| self.tournament_of(cells, ends.map(|cell| cell as usize));
        for (edge, need) in sample.needs.iter_mut().enumerate() {
            if (tournament..TOURNAMENTS).contains(&tournament_of(sample.cells[edge])) {
                let [a, b] = [0, 1]
                    .map(|end| sample.gaps[edge][end] / reach_of(limits[sample.slots[edge][end] as usize]));
                *need = a.min(b);
            } else if tournament == 0 {
                // Out of a bounded search's range, whatever its thoroughness.
                *need = 0.0;
            }
        }
        let share = sample.thoroughness(recall);
        for (need, &ends) in sample.needs.iter_mut().zip(&*sample.cells) {
            if tournament_of(ends) == tournament {
                *need = if *need <= share { 0.0 } else { f32::INFINITY };
            }
        }
        share
    }

    /// Whether this is the two cells' tournament, and some row of one could reach the other.
    pub fn should_meet(&self, cells: Cells<'_>, [a, b]: [usize; 2], tournament: usize) -> bool {
        self.tournament_of(cells, [a, b]) == tournament
            && cells.gap(a, b, 0) + cells.gap(b, a, 0) < self.longest[a].max(self.longest[b])
            && !cells.slots(a).is_empty()
            && !cells.slots(b).is_empty()
    }

    /// The tournament in which two cells meet, or [`TOURNAMENTS`] if they never do.
    fn tournament_of(&self, cells: Cells<'_>, [a, b]: [usize; 2]) -> usize {
        let slope = cells.coded.slopes[a * cells.plan.cells + b];
        let ([a_first, a_second, a_last], [b_first, b_second, b_last]) =
            (self.closeness[a], self.closeness[b]);
        match slope {
            _ if slope >= a_first.min(b_first) => 0,
            _ if slope < a_last.max(b_last) => TOURNAMENTS,
            _ if slope >= a_second.min(b_second) => 1,
            _ => 2,
        }
    }
}
