//! Searching the cells for a batch of query points.

use skerry_core::{__private::fearless_simd::u32x16, Exec, Float, Rows, layout, scratch::min};
use skerry_kernels::{
    codes::{Codes, distance_table},
    dispatch,
    distance::squared_distance,
    select::{RUN, under},
    simd::*,
};

use super::{BLOCK, Cells, Plan, SPAN, StoreRef, build::nearest, lenses::Frames, reach_of, spans};
use crate::best::Best;

/// The queries that share each visit to a cell.
pub(crate) const BATCH: usize = 4 * BLOCK;

/// So many slots of a run are offered as they come: picking out the nearest would cost more than it saves.
const FEW_OFFERS: u32 = 6;

layout! {
    /// The scratch of a search for up to so many `queries` at once.
    pub(crate) struct Probe<F>(plan: Plan, queries: usize) {
        centered: [F; plan.columns],
        floors: [F; min(queries, BATCH)],
        frames: [u8; min(queries, BATCH)],
        batch: [u64; Batch::len(plan, min(queries, BATCH))],
    }
}

layout! {
    struct Batch(plan: Plan, queries: usize) {
        codes: [i32; queries, plan.width()],
        lengths: [i32; queries],
        /// Only rows under this squared code distance are offered to a query.
        limits: [i32; queries],
        /// The gap under which a query visits a cell: at most the reach of its limit, and NaN for a query that is settled.
        reaches: [f32; queries],
        /// At [cell, query], the gap, or infinity once the cell is visited.
        gaps: [f32; plan.cells, queries],
        visitors: [u32; min(queries, BLOCK)],
        block: [i32; min(queries, BLOCK), plan.width()],
        block_lengths: [i32; min(queries, BLOCK)],
        table: [i32; min(queries, BLOCK), if plan.lanes() > SPAN { plan.lanes() } else { SPAN }],
    }
}

/// For each query of a batch, the frame that it is encoded for, and a key that is under those of all rows there.
#[derive(Clone, Copy)]
struct Aims<'a, F> {
    frames: &'a [u8],
    floors: &'a [F],
}

/// Points and their cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Searcher<'a, F: Float> {
    pub points: Rows<'a, F>,
    pub(super) frames: Frames<'a, F>,
    pub(super) cells: Cells<'a>,
}

impl<'a, F: Float> Searcher<'a, F> {
    pub fn new(plan: Plan, points: Rows<'a, F>, store: &'a [u64]) -> Self {
        let (frames, cells) = StoreRef::carve(store, plan).open(plan);
        Self { points, frames, cells }
    }

    /// Fills the lists, of `k` entries, of up to [`BATCH`] queries. `query` gives each one's point, and a row
    /// to leave out. All but the last `misses` entries, which are fewer than `k`, are exact.
    pub fn nearest<'q>(
        &self,
        query: &dyn Fn(usize) -> (&'q [F], u32),
        (k, misses): (usize, usize),
        (indices, keys): (&mut [u32], &mut [F]),
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        let count = keys.len() / k;
        Best::clear(indices, keys);
        for pass in self.passes() {
            let worst = &mut |number| Some(keys[number * k + k - 1]);
            let Some((mut batch, aims)) =
                self.batch(&|number| query(number).0, (count, pass), worst, scratch, exec)
            else {
                continue;
            };
            batch.search((self.cells, aims.frames), Offers::NearestFirst, exec, &mut |number, offered, limit, reach| {
                let ((point, left_out), mut best) = (query(number), Best::at(indices, keys, number, k));
                let (frame, mut took) = (usize::from(aims.frames[number]), false);
                let codec = self.frames.codec(frame);
                dispatch!(exec, simd => offered.each(limit, #[inline(always)] |_, row, limit| {
                    let other = self.points.row(row as usize);
                    let key = squared_distance(simd, point, other);
                    if key <= best.worst() && row != left_out && self.frames.locate(other, exec).frame == frame {
                        best.offer(key, row);
                        // Equal rows share a cell, and come in order, so later ones cannot enter.
                        let is_settled = best.worst() == F::ZERO || best.worst() < aims.floors[number];
                        *limit = if is_settled { 0 } else { codec.limit(best.worst()) };
                    }
                    took |= key <= best.worst();
                }));
                if misses > 0 && best.worst() < F::INFINITY {
                    *reach = reach_of(codec.limit(best.keys[k - 1 - misses]));
                }
                took
            });
        }
    }

    /// Calls `visit` with the query, the row and the key of every pair whose key is at most `limit`, for up
    /// to [`BATCH`] queries. The cells must have no lenses.
    pub fn within(
        &self,
        queries: Rows<'_, F>,
        limit: F,
        visit: &mut dyn FnMut(usize, u32, F),
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        let query = |number| queries.row(number);
        let Some((mut batch, aims)) =
            self.batch(&query, (queries.len(), None), &mut |_| Some(limit), scratch, exec)
        else {
            return;
        };
        batch.search((self.cells, aims.frames), Offers::All, exec, &mut |number, offered, code_limit, _| {
            dispatch!(exec, simd => offered.each(code_limit, #[inline(always)] |_, row, _| {
                let key = squared_distance(simd, queries.row(number), self.points.row(row as usize));
                if key <= limit {
                    visit(number, row, key);
                }
            }));
            true
        });
    }

    /// Shows `offer` the slots of other `groups` than their own that are near each of `count` queries, up to
    /// [`BATCH`], with their keys. Asked with a slot or without, it returns the bound that a slot's key and its
    /// `floors` must be under to be of use.
    pub fn among_others<'q>(
        &self,
        query: &dyn Fn(usize) -> &'q [F],
        (count, groups, floors): (usize, Groups<'_>, &[F]),
        offer: &mut OnCandidate<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        for pass in self.passes() {
            let bound = &mut |number| Some(offer(number, None)).filter(|&bound| bound > F::ZERO);
            let Some((mut batch, aims)) = self.batch(query, (count, pass), bound, scratch, exec) else {
                continue;
            };
            batch.search(
                (self.cells, aims.frames),
                Offers::Outside(groups),
                exec,
                &mut |number, offered, limit, _| {
                    let (point, mut bound) = (query(number), offer(number, None));
                    let codec = self.frames.codec(aims.frames[number].into());
                    let code_limit =
                        |bound: F| if bound > aims.floors[number] { codec.limit(bound) } else { 0 };
                    *limit = code_limit(bound);
                    dispatch!(exec, simd => offered.each(limit, #[inline(always)] |slot, row, limit| {
                        if floors[slot] < bound
                            && let key = squared_distance(simd, point, self.points.row(row as usize))
                            && key < bound
                        {
                            bound = offer(number, Some((slot, key)));
                            *limit = code_limit(bound);
                        }
                    }));
                    true
                },
            );
        }
    }

    pub fn cells(&self) -> Cells<'a> {
        self.cells
    }

    /// Writes each row's slot.
    pub fn find_slots(&self, slots: &mut [u32]) {
        self.cells.find_slots(slots);
    }

    /// The point in `slot`.
    #[inline(always)]
    pub fn point(&self, slot: usize) -> &'a [F] {
        self.points.row(self.cells.members()[slot] as usize)
    }

    /// The frames in which all queries are searched: first each in its own, and then in every other.
    fn passes(&self) -> impl Iterator<Item = Option<usize>> + use<F> {
        let frames = if self.frames.lenses() > 0 { self.frames.lenses() + 1 } else { 0 };
        (0..=frames).map(|pass: usize| pass.checked_sub(1))
    }

    /// Encodes `count` queries for a `pass`, unless none has a `bound` on its keys that reaches that frame.
    fn batch<'q, 's>(
        &self,
        query: &dyn Fn(usize) -> &'q [F],
        (count, pass): (usize, Option<usize>),
        bound: &mut dyn FnMut(usize) -> Option<F>,
        scratch: &'s mut [u64],
        exec: Exec<'_>,
    ) -> Option<(Batch<'s>, Aims<'s, F>)> {
        let plan = self.cells.plan;
        let Probe { centered, floors, frames, batch } = Probe::<F>::carve(scratch, plan, count);
        let batch = Batch::carve(batch, plan, count);
        dispatch!(exec, simd => for (number, code) in batch.codes.chunks_exact_mut(plan.width()).enumerate() {
            let location = self.frames.locate(query(number), exec);
            let (frame, floor) = pass.map_or((location.frame, F::ZERO), |frame| (frame, location.floors[frame]));
            let (codec, bound) = (self.frames.codec(frame), bound(number));
            (frames[number], floors[number]) = (frame as u8, floor);
            batch.lengths[number] = codec.encode(simd, query(number), centered, code);
            batch.limits[number] =
                bound.filter(|&bound| floor <= bound && floor < F::INFINITY).map_or(0, |bound| codec.limit(bound));
        });
        batch.limits.iter().any(|&limit| limit > 0).then_some((batch, Aims { frames, floors }))
    }
}

/// Hears of a query and perhaps a slot with its key, and answers with that query's bound.
pub(crate) type OnCandidate<'a, F> = dyn FnMut(usize, Option<(usize, F)>) -> F + 'a;

/// Hears of a query, some slots that are under its limit, and that limit and its reach, which it may lower. Says
/// whether any was of use.
type Offer<'a> = dyn FnMut(usize, Offered<'_>, &mut i32, &mut f32) -> bool + 'a;

/// Some `lanes` of a run of slots from `first` on, with the run's squared code distances.
struct Offered<'a> {
    cells: &'a Cells<'a>,
    first: usize,
    lanes: u64,
    distances: &'a [i32],
}

impl Offered<'_> {
    /// Calls `take` with each slot that is still under the `limit`, and its row.
    #[inline(always)]
    fn each(&self, limit: &mut i32, mut take: impl FnMut(usize, u32, &mut i32)) {
        for lane in set_bits(self.lanes) {
            let row = self.cells.members()[self.first + lane];
            if self.distances[lane] < *limit && (row as usize) < self.cells.plan.rows {
                take(self.first + lane, row, limit);
            }
        }
    }
}

/// Which of the slots under a query's limit are offered to it, and how.
#[derive(Clone, Copy)]
enum Offers<'a> {
    All,
    /// So that the limit falls at once, and few keys are computed.
    NearestFirst,
    /// Those of other groups than the query's.
    Outside(Groups<'a>),
}

/// The groups of queries, of slots, and of cells that lie wholly in one. No query meets its own group.
#[derive(Clone, Copy)]
pub(crate) struct Groups<'a> {
    pub of_queries: &'a [u32],
    pub of_slots: &'a [u32],
    pub of_cells: &'a [u32],
}

impl Groups<'_> {
    /// A bit for each of `count` slots from `first` on, a multiple of 16, that `query` may meet.
    #[inline(always)]
    fn others<S: Simd>(&self, simd: S, query: usize, first: usize, count: usize) -> u64 {
        let mut bits = 0;
        for (number, groups) in self.of_slots[first..][..count].as_chunks::<16>().0.iter().enumerate() {
            bits |= u32x16::load_array_ref(simd, groups).simd_eq(self.of_queries[query]).to_bitmask()
                << (16 * number);
        }
        !bits
    }
}

impl Batch<'_> {
    /// Visits each query's own cell, then those with small gaps, which tighten the limit, then the rest.
    fn search(
        &mut self,
        (cells, frames): (Cells<'_>, &[u8]),
        offers: Offers<'_>,
        exec: Exec<'_>,
        offer: &mut Offer<'_>,
    ) {
        let count = self.lengths.len();
        self.find_gaps(cells, exec);
        for (gaps, held) in self.gaps.chunks_exact_mut(count).zip(cells.frames) {
            let strangers = gaps.iter_mut().zip(frames).filter(|&(_, frame)| held >> frame & 1 == 0);
            strangers.for_each(|(gap, _)| *gap = f32::INFINITY);
        }
        self.reaches.fill(f32::INFINITY);
        (0..count).for_each(|query| self.renew_reach(query));
        for share in [0.0, 0.25, 1.0] {
            for cell in 0..cells.plan.cells {
                let mut waiting = 0;
                for first in (0..count).step_by(RUN) {
                    let gaps = &self.gaps[cell * count..][first..count.min(first + RUN)];
                    let near = within_reach(gaps, &self.reaches[first..], share, exec);
                    for query in set_bits(near).map(|lane| first + lane) {
                        self.gaps[cell * count + query] = f32::INFINITY;
                        self.visitors[waiting] = query as u32;
                        waiting += usize::from(
                            !matches!(offers, Offers::Outside(groups) if groups.of_cells[cell] == groups.of_queries[query]),
                        );
                        if waiting == BLOCK {
                            self.visit(cells, (cell, offers), core::mem::take(&mut waiting), exec, offer);
                        }
                    }
                }
                if waiting > 0 {
                    self.visit(cells, (cell, offers), waiting, exec, offer);
                }
            }
        }
    }

    fn renew_reach(&mut self, query: usize) {
        let (limit, reach) = (self.limits[query], &mut self.reaches[query]);
        *reach = if limit > 0 { reach.min(reach_of(limit)) } else { f32::NAN };
    }

    fn find_gaps(&mut self, cells: Cells<'_>, exec: Exec<'_>) {
        let (plan, count) = (cells.plan, self.lengths.len());
        for (number, (pairs, lengths)) in
            self.codes.chunks(BLOCK * plan.width()).zip(self.lengths.chunks(BLOCK)).enumerate()
        {
            distance_table(Codes { pairs, lengths }, cells.center_panels(), self.table, exec);
            for (query, distances) in
                (number * BLOCK..).zip(self.table.chunks_exact(plan.lanes()).take(lengths.len()))
            {
                let (own, least) = dispatch!(exec, simd => nearest(simd, distances));
                let own = own.min(plan.cells - 1);
                for (cell, &distance) in distances[..plan.cells].iter().enumerate() {
                    self.gaps[cell * count + query] = cells.gap(own, cell, distance.wrapping_sub(least));
                }
                self.gaps[own * count + query] = -1.0;
            }
        }
    }

    /// Offers the rows of `cell` to the first `count` visitors.
    fn visit(
        &mut self,
        cells: Cells<'_>,
        (cell, offers): (usize, Offers<'_>),
        count: usize,
        exec: Exec<'_>,
        offer: &mut Offer<'_>,
    ) {
        let (visitors, width) = (&self.visitors[..count], cells.plan.width());
        for (place, &query) in visitors.iter().enumerate() {
            self.block[place * width..][..width]
                .copy_from_slice(&self.codes[query as usize * width..][..width]);
            self.block_lengths[place] = self.lengths[query as usize];
        }
        for slots in spans(cells.slots(cell)) {
            let block = Codes { pairs: self.block, lengths: &self.block_lengths[..count] };
            distance_table(block, cells.panels(slots.clone()), self.table, exec);
            dispatch!(exec, simd => for (&query, distances) in visitors.iter().zip(self.table.chunks_exact_mut(slots.len())) {
                let (query, limit) = (query as usize, &mut self.limits[query as usize]);
                let reach = &mut self.reaches[query];
                let mut is_picking = matches!(offers, Offers::NearestFirst);
                for start in (0..slots.len()).step_by(RUN) {
                    let (first, run) = (slots.start + start, start..slots.len().min(start + RUN));
                    let mut lanes = under(simd, &distances[run.clone()], *limit);
                    if is_picking && lanes.count_ones() > FEW_OFFERS {
                        // Once the nearest by code is of no use, codes do not tell the rest apart.
                        let rest = &mut distances[start..];
                        while is_picking && let (lane, least) = nearest(simd, rest) && least < *limit {
                            rest[lane] = i32::MAX;
                            is_picking = offer(query, Offered { cells: &cells, first: first + lane, lanes: 1, distances: &[least] }, limit, reach);
                        }
                        lanes = under(simd, &distances[run.clone()], *limit);
                    } else if let (Offers::Outside(groups), 1..) = (offers, lanes) {
                        lanes &= groups.others(simd, query, first, run.len());
                    }
                    if lanes != 0 {
                        offer(query, Offered { cells: &cells, first, lanes, distances: &distances[run] }, limit, reach);
                    }
                }
            });
            if visitors.iter().all(|&query| self.limits[query as usize] == 0) {
                break;
            }
        }
        (0..count).for_each(|place| self.renew_reach(self.visitors[place] as usize));
    }
}

/// A bit for each of up to [`RUN`] `gaps` that is under a `share` of its reach.
#[inline(always)]
fn within_reach(gaps: &[f32], reaches: &[f32], share: f32, exec: Exec<'_>) -> u64 {
    let ((vectors, rest), mut bits) = (gaps.as_chunks::<8>(), 0);
    if !vectors.is_empty() {
        dispatch!(exec, simd => for (number, (gaps, reaches)) in vectors.iter().zip(reaches.as_chunks::<8>().0).enumerate() {
            bits |= load(simd, gaps).simd_lt(load(simd, reaches) * share).to_bitmask() << (8 * number);
        });
    }
    for lane in gaps.len() - rest.len()..gaps.len() {
        bits |= u64::from(gaps[lane] < reaches[lane] * share) << lane;
    }
    bits
}
