//! Euclidean search in many columns, exact or approximate.
//!
//! Points are rounded to 16-bit codes ([`codec`]) and cut into about √n k-means *cells* ([`build`]). For
//! cells A and B, every row of B lies beyond some plane across the line between their centres. A row's
//! distance to that plane, its *gap* to B, is a lower bound on its distance to all of B, and a far tighter
//! one than a bounding ball gives, because a cell is thin along any one direction.
//!
//! An exact search visits the cells whose gap is within the row's *reach*, the distance to its worst
//! neighbour so far. An approximate graph shrinks the reach by a factor that a sample shows to be enough
//! ([`calibrate`]). No sample speaks for new rows, so an approximate query reaches to the last neighbour that it
//! must not miss. Codes only select: what is reported is computed from the points.

pub(crate) mod build;
pub(crate) mod calibrate;
mod codec;
pub(crate) mod graph;
pub(crate) mod join;
mod lenses;
mod pools;
pub(crate) mod probe;
mod rescore;
mod schedule;
mod sweep;

use core::ops::Range;

use codec::{Ball, Codec};
use lenses::{Frames, Lenses, LensesRef, MOST_LENSES};
use skerry_core::{
    Float, layout,
    scratch::{all_of, max, min, round_up},
};
use skerry_kernels::codes::{Codes, PANEL};

use crate::best::NO_ROW;

/// The code rows that go through the tiles together.
const BLOCK: usize = 48;
/// The rows of a cell that a block meets at once, so that their table stays in the first cache.
const SPAN: usize = 128;

/// The dimensions of cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub rows: usize,
    pub columns: usize,
    pub cells: usize,
    /// The most [`lenses`].
    lenses: usize,
}

impl Plan {
    /// Keeps the centres' sums of codes within 32 bits.
    const MOST_CELLS: usize = 4096;

    #[inline]
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, cells: max(min(min(rows.isqrt(), rows / 128), Self::MOST_CELLS), 1), lenses: 0 }
    }

    /// The plan of a [`graph`], which has lenses once there are rows enough to pay for placing them.
    #[inline]
    pub const fn of_graph(rows: usize, columns: usize) -> Self {
        Self { lenses: if rows > 4096 { MOST_LENSES } else { 0 }, ..Self::new(rows, columns) }
    }

    /// The `i32`s of a code row.
    const fn width(self) -> usize {
        self.columns.div_ceil(2)
    }

    /// The *slots*: places for rows in the order of their cells, each cell padded to whole panels.
    pub const fn slots(self) -> usize {
        round_up(all_of(&[self.rows, self.cells * (PANEL - 1)]), PANEL)
    }

    /// The cells, padded to whole panels.
    const fn lanes(self) -> usize {
        round_up(self.cells, PANEL)
    }
}

layout! {
    /// The cells of a set of points.
    pub(crate) struct Store / StoreRef<F>(plan: Plan) {
        origin: [F; plan.columns],
        scale: [F; 1],
        period: [F; 1],
        coded: [u64; Coded::len(plan)],
        lenses: [u64; Lenses::<F>::len(plan)],
    }
}

layout! {
    /// The part of a [`Store`] that is the same for both floats.
    pub(crate) struct Coded / CodedRef(plan: Plan) {
        /// The centres' codes, row after row, in panels, and their squared lengths.
        centers: [i32; plan.cells, plan.width()],
        center_panels: [i32; plan.lanes(), plan.width()],
        center_lengths: [i32; plan.lanes()],
        /// At [A, B], 1 / (2 ‖A − B‖) for the two centres, or 0 if they coincide.
        slopes: [f32; plan.cells, plan.cells],
        /// At [A, B], how far all of B lies beyond the plane halfway between the two centres.
        offsets: [f32; plan.cells, plan.cells],
        /// Each cell's first slot, and the end of the last.
        starts: [u32; plan.cells + 1],
        /// Each slot's row, in ascending order within a cell, or [`NO_ROW`].
        members: [u32; plan.slots()],
        lengths: [i32; plan.slots()],
        panels: [i32; plan.slots(), plan.width()],
    }
}

/// Built cells, as far as codes go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells<'a> {
    pub plan: Plan,
    coded: CodedRef<'a>,
    /// For each cell, a bit for each frame that it has rows of; nothing if there are no lenses.
    frames: &'a [u8],
}

impl<'a, F: Float> StoreRef<'a, F> {
    fn open(&self, plan: Plan) -> (Frames<'a, F>, Cells<'a>) {
        let codec =
            Codec { origin: self.origin, scale: self.scale[0], period: self.period[0], ball: Ball::WHOLE };
        let LensesRef { centers, radii, of_cells } = LensesRef::carve(self.lenses, plan);
        let frames = Frames::new(codec, centers, radii);
        let of_cells = if frames.lenses() > 0 { of_cells } else { &[] };
        (frames, Cells { plan, coded: CodedRef::carve(self.coded, plan), frames: of_cells })
    }

    /// Whether cells from an untrusted source are safe to search.
    pub fn is_valid(&self, plan: Plan) -> bool {
        let CodedRef { starts, members, .. } = CodedRef::carve(self.coded, plan);
        F::all_within(self.origin, F::LARGEST_INPUT)
            && self.scale[0] > F::ZERO
            && self.scale[0].is_finite()
            && starts.is_sorted()
            && starts
                .iter()
                .all(|&start| (start as usize).is_multiple_of(PANEL) && start as usize <= plan.slots())
            && members.iter().fold(true, |all, &row| all & ((row == NO_ROW) | (row < plan.rows as u32)))
    }
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn slots(&self, cell: usize) -> Range<usize> {
        self.coded.starts[cell] as usize..self.coded.starts[cell + 1] as usize
    }

    /// Each slot's row, or [`NO_ROW`].
    pub fn members(&self) -> &'a [u32] {
        self.coded.members
    }

    /// The codes of slots in whole panels.
    #[inline(always)]
    fn panels(&self, slots: Range<usize>) -> Codes<'a> {
        let width = self.plan.width();
        Codes {
            pairs: &self.coded.panels[slots.start * width..slots.end * width],
            lengths: &self.coded.lengths[slots],
        }
    }

    #[inline(always)]
    fn center_panels(&self) -> Codes<'a> {
        Codes { pairs: self.coded.center_panels, lengths: self.coded.center_lengths }
    }

    /// The gap to cell `to` of a row whose squared distance to that centre is `excess` more than to `from`'s.
    #[inline(always)]
    fn gap(&self, from: usize, to: usize, excess: i32) -> f32 {
        let at = from * self.plan.cells + to;
        excess as f32 * self.coded.slopes[at] + self.coded.offsets[at]
    }
}

/// `slots` in pieces of at most [`SPAN`].
#[inline(always)]
fn spans(slots: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let end = slots.end;
    slots.step_by(SPAN).map(move |first| first..end.min(first + SPAN))
}

/// The reach that covers every squared code distance up to `limit`, and the rounding of gaps.
#[inline(always)]
fn reach_of(limit: i32) -> f32 {
    Float::sqrt(limit as f32) + 0.25
}
