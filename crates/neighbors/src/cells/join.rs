//! The pairs within a radius. A group of queries lies in one cell, and visits the others nearest first.

use core::ops::Range;

use skerry_core::{Exec, Float, layout};
use skerry_kernels::{
    codes::{Codes, PANEL, distance_table, get_code},
    dispatch,
    distance::squared_distance,
    select::{RUN, under},
    simd::*,
};

use super::{Plan, SPAN, probe::Searcher, reach_of, spans};
use crate::{
    best::NO_ROW,
    join::{Candidates, GROUP, Request, Visitor, overlap, pieces},
};

layout! {
    pub(crate) struct Local(plan: Plan) {
        /// For each cell, the queries that may have a neighbour in it.
        visitors: [u64; plan.cells],
        /// The cells to visit, each beneath a number that grows with its distance.
        route: [u64; plan.cells],
        /// The codes of the group, and of those in it that visit a cell.
        codes: [i32; GROUP, plan.width()],
        block: [i32; GROUP, plan.width()],
        lengths: [i32; GROUP],
        table: [i32; GROUP, if plan.lanes() > SPAN { plan.lanes() } else { SPAN }],
    }
}

impl<F: Float> Searcher<'_, F> {
    #[inline(always)]
    pub fn row(&self, slot: usize) -> u32 {
        self.cells.coded.members[slot]
    }

    /// The cells must have no lenses.
    #[inline(never)]
    pub fn join<V: Visitor<F>>(
        &self,
        request: &Request<F>,
        visitor: &mut V,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        let (cells, code_limit) = (self.cells, self.frames.codec(0).limit(request.limit));
        let mut tour = CellVisits {
            searcher: self,
            local: Local::carve(scratch, cells.plan),
            group: 0,
            loaded: 0,
            code_limit,
            exec,
        };
        for home in 0..cells.plan.cells {
            let slots = overlap(&request.queries, cells.slots(home));
            let rows = slots.clone().take_while(|&slot| self.row(slot) != NO_ROW).count();
            for group in pieces(slots.start..slots.start + rows, GROUP) {
                let active = visitor.begin(group.clone());
                let stops = if active == 0 { 0 } else { tour.plan(home, group.start, active) };
                let seen = request.seen_from::<V>(&group);
                for stop in 0..stops {
                    let cell = tour.local.route[stop] as u32 as usize;
                    for slots in
                        spans(overlap(&cells.slots(cell), seen.start..seen.end.next_multiple_of(PANEL)))
                    {
                        let visitors = tour.local.visitors[cell] & visitor.wanting(slots.clone());
                        tour.visit(slots, visitors, request.limit, visitor);
                    }
                    if visitor.is_done() {
                        break;
                    }
                }
                visitor.end(group);
            }
        }
    }
}

/// One group's visits to the cells.
struct CellVisits<'a, F: Float> {
    searcher: &'a Searcher<'a, F>,
    local: Local<'a>,
    /// The group's first slot.
    group: usize,
    /// The queries whose codes are in the block.
    loaded: u64,
    code_limit: i32,
    exec: Exec<'a>,
}

impl<F: Float> CellVisits<'_, F> {
    /// Finds the cells that the `active` queries of a new group can reach, and returns how many there are.
    fn plan(&mut self, home: usize, group: usize, active: u64) -> usize {
        let (cells, width) = (self.searcher.cells, self.searcher.cells.plan.width());
        for lane in set_bits(active) {
            get_code(cells.coded.panels, group + lane, &mut self.local.codes[lane * width..][..width]);
        }
        (self.group, self.loaded) = (group, 0);
        self.measure(active, cells.center_panels());

        let (Local { visitors, route, table, .. }, reach) = (&mut self.local, reach_of(self.code_limit));
        let [slopes, offsets] = [cells.coded.slopes, cells.coded.offsets]
            .map(|all| &all[home * cells.plan.cells..][..cells.plan.cells]);
        visitors.fill(0);
        dispatch!(self.exec, _simd => for (lane, distances) in set_bits(active).zip(table.chunks_exact(cells.plan.lanes())) {
            let own = distances[home];
            for (((visitors, &distance), &slope), &offset) in visitors.iter_mut().zip(distances).zip(slopes).zip(offsets) {
                *visitors |= u64::from((distance - own) as f32 * slope + offset < reach) << lane;
            }
        });
        visitors[home] = active;

        let mut stops = 0;
        for cell in (0..cells.plan.cells).filter(|&cell| visitors[cell] != 0) {
            let remoteness = if cell == home { 0 } else { !slopes[cell].to_bits() };
            route[stops] = u64::from(remoteness) << 32 | cell as u64;
            stops += 1;
        }
        skerry_kernels::sort::sort(&mut route[..stops]);
        stops
    }

    /// Fills the table with the squared code distances from some `queries` to `panels`.
    fn measure(&mut self, queries: u64, panels: Codes<'_>) {
        let (cells, Local { codes, block, lengths, table, .. }) = (self.searcher.cells, &mut self.local);
        if core::mem::replace(&mut self.loaded, queries) != queries {
            let width = cells.plan.width();
            for (place, lane) in set_bits(queries).enumerate() {
                block[place * width..][..width].copy_from_slice(&codes[lane * width..][..width]);
                lengths[place] = cells.coded.lengths[self.group + lane];
            }
        }
        let block = Codes { pairs: block, lengths: &lengths[..queries.count_ones() as usize] };
        distance_table(block, panels, table, self.exec);
    }

    /// Offers `slots`, which are whole panels, to some `queries`.
    fn visit(&mut self, slots: Range<usize>, queries: u64, limit: F, visitor: &mut impl Visitor<F>) {
        if queries == 0 {
            return;
        }
        let searcher = self.searcher;
        self.measure(queries, searcher.cells.panels(slots.clone()));
        let point = |slot| searcher.points.row(searcher.row(slot) as usize);
        let rows = set_bits(queries).zip(self.local.table.chunks_exact(slots.len()));
        dispatch!(self.exec, simd => for (lane, distances) in rows {
            for (distances, first) in distances.chunks(RUN).zip(slots.clone().step_by(RUN)) {
                let bits = under(simd, distances, self.code_limit);
                if bits != 0 {
                    let own = point(self.group + lane);
                    let candidates = Candidates::new(first, bits, false, limit, #[inline(always)]
                        |slot| squared_distance(simd, own, point(slot)));
                    visitor.meet(lane, candidates);
                }
            }
        });
    }
}
