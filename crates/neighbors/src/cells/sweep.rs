//! Comparing the rows of one cell, or of two. Each distance is computed once, and offered to both rows.

use core::ops::Range;

use skerry_core::{
    __private::fearless_simd::{f32x16, i32x16},
    Exec, bytemuck, layout,
};
use skerry_kernels::{
    codes::{BEYOND, Codes, PANEL, distance_table, dot_tile, get_code},
    dispatch,
    select::{RUN, under_each},
    simd::*,
};

use super::{BLOCK, Cells, Plan, SPAN, pools::Pools, spans};

layout! {
    pub(super) struct Local(plan: Plan) {
        /// From one centre to the other.
        axis: [i32; plan.width()],
        slots: [u32; BLOCK],
        block: [i32; BLOCK, plan.width()],
        lengths: [i32; BLOCK],
        masked_lengths: [i32; SPAN],
        table: [i32; BLOCK, SPAN],
    }
}

/// What a worker compares cells with.
pub(super) struct Sweep<'a> {
    pub cells: Cells<'a>,
    /// For each slot, the gap within which it visits another cell.
    pub reaches: &'a [f32],
    pub local: Local<'a>,
    pub exec: Exec<'a>,
}

impl Sweep<'_> {
    /// Starts the `pools` of one cell from its own rows: each block meets the earlier ones, then itself.
    pub fn within(&mut self, mut pools: Pools<'_>) {
        pools.clear(&self.cells.coded.lengths[pools.slots()]);
        let end = pools.first + pools.limits.iter().take_while(|&&limit| limit > 0).count();
        for first in (pools.first..end).step_by(BLOCK) {
            let count = BLOCK.min(end - first);
            (0..count).for_each(|place| self.load(place, first + place));
            let (mut earlier, mut later) = pools.reborrow().split_at(first);
            let mut block = later.part(first..first + count.next_multiple_of(PANEL));
            for slots in spans(earlier.slots()) {
                self.compare(count, &mut block, &mut earlier.part(slots), false);
                // Rows with a pool full of earlier copies can add nothing. This keeps many copies linear.
                if block.limits.iter().all(|&limit| limit == 0) {
                    break;
                }
            }
            let (Local { block: pairs, lengths, table, .. }, slots) = (&mut self.local, block.slots());
            distance_table(
                Codes { pairs, lengths: &lengths[..count] },
                self.cells.panels(slots.clone()),
                table,
                self.exec,
            );
            dispatch!(self.exec, simd => for (number, distances) in table.chunks_exact(slots.len()).take(count).enumerate() {
                block.offer_run(simd, number, distances, first);
            });
        }
    }

    /// Compares the rows of cells `a` and `b` that have the other cell within reach with all of its rows.
    pub fn between<'p>(
        &mut self,
        (a, mut a_pools): (usize, Pools<'p>),
        (b, mut b_pools): (usize, Pools<'p>),
    ) {
        let (from_a, from_b) =
            (self.select_visitors(a, b, &mut a_pools), self.select_visitors(b, a, &mut b_pools));
        let (a_rows, b_rows) = (a_pools.limits.len() as u64, b_pools.limits.len() as u64);
        if from_a * b_rows + from_b * a_rows >= a_rows * b_rows {
            // One pass over all pairs is the cheaper. Visitors are copied, so they come from the smaller cell.
            if b_rows < a_rows {
                core::mem::swap(&mut a_pools, &mut b_pools);
            }
            let lengths = self.cells.coded.lengths[a_pools.slots()].chunks_exact(PANEL);
            for (visiting, lengths) in a_pools.visiting.iter_mut().zip(lengths) {
                *visiting = u16::MAX >> lengths.iter().filter(|&&length| length == BEYOND).count();
            }
            b_pools.visiting.fill(0);
        }
        self.visit(&mut a_pools, &mut b_pools, false);
        self.visit(&mut b_pools, &mut a_pools, true);
    }

    /// Selects the rows of `from` whose gap to `to` is within their reach, and counts them.
    fn select_visitors(&mut self, from: usize, to: usize, pools: &mut Pools<'_>) -> u64 {
        let (cells, width) = (self.cells, self.cells.plan.width());
        let center =
            |cell: usize| bytemuck::cast_slice::<i32, i16>(&cells.coded.centers[cell * width..][..width]);
        let axis = &mut *self.local.axis;
        // ‖x − to‖² − ‖x − from‖² = ‖to‖² − ‖from‖² + 2 x·(from − to)
        let lengths = cells.coded.center_lengths[to] - cells.coded.center_lengths[from];
        let (slope, offset) = (cells.coded.slopes[from * cells.plan.cells + to], cells.gap(from, to, 0));
        let fours = cells.panels(pools.slots()).pairs.chunks(4 * PANEL * width);
        let reaches = self.reaches[pools.slots()].chunks_exact(PANEL);
        dispatch!(wide self.exec, simd => {
            let values = bytemuck::cast_slice_mut::<i32, i16>(axis).iter_mut();
            values.zip(center(from).iter().zip(center(to))).for_each(|(axis, (from, to))| *axis = from.wrapping_sub(*to));
            let mut count = 0;
            let mut lanes = reaches.zip(&mut *pools.visiting);
            // One panel's sum would wait for itself at every term, and for one stream from memory.
            for panels in fours {
                let mut dots = [i32x16::splat(simd, 0); 4];
                let present = panels.len() / (PANEL * width);
                match present {
                    4 => [dots] = dot_tile(simd, [&*axis], panels),
                    3 => dots[..3].copy_from_slice(&dot_tile::<_, 1, 3>(simd, [&*axis], panels)[0]),
                    2 => dots[..2].copy_from_slice(&dot_tile::<_, 1, 2>(simd, [&*axis], panels)[0]),
                    _ => [[dots[0]]] = dot_tile(simd, [&*axis], panels),
                }
                for (&dots, (reaches, visiting)) in dots[..present].iter().zip(&mut lanes) {
                    let gaps = (dots + dots + lengths).to_float::<f32x16<_>>() * slope + offset;
                    *visiting = gaps.simd_lt(f32x16::from_slice(simd, reaches)).to_bitmask() as u16;
                    count += u64::from(visiting.count_ones());
                }
            }
            count
        })
    }

    /// Compares the visitors among `guests` with the rows of `hosts`, leaving out the hosts' own visitors
    /// if those `have_met` them already.
    fn visit(&mut self, guests: &mut Pools<'_>, hosts: &mut Pools<'_>, have_met: bool) {
        let mut count = 0;
        for panel in 0..guests.visiting.len() {
            for lane in set_bits(guests.visiting[panel].into()) {
                self.load(count, guests.first + panel * PANEL + lane);
                count += 1;
                if count == BLOCK {
                    self.compare(core::mem::take(&mut count), guests, hosts, have_met);
                }
            }
        }
        if count > 0 {
            self.compare(count, guests, hosts, have_met);
        }
    }

    #[inline(always)]
    fn load(&mut self, place: usize, slot: usize) {
        let (coded, width) = (&self.cells.coded, self.cells.plan.width());
        get_code(coded.panels, slot, &mut self.local.block[place * width..][..width]);
        (self.local.slots[place], self.local.lengths[place]) = (slot as u32, coded.lengths[slot]);
    }

    /// Compares the first `count` rows of the block with `hosts`.
    fn compare(&mut self, count: usize, guests: &mut Pools<'_>, hosts: &mut Pools<'_>, have_met: bool) {
        let Local { slots: guest_slots, block, lengths, masked_lengths, table, .. } = &mut self.local;
        for slots in spans(hosts.slots()) {
            let mut panels = self.cells.panels(slots.clone());
            let numbers = slots.start - hosts.first..slots.end - hosts.first;
            if have_met {
                panels.lengths =
                    mask(panels.lengths, &hosts.visiting[numbers.start / PANEL..], masked_lengths);
            }
            distance_table(Codes { pairs: block, lengths: &lengths[..count] }, panels, table, self.exec);
            let rows = guest_slots[..count].iter().zip(table.chunks_exact(slots.len()));
            dispatch!(wide self.exec, simd => for (&guest, distances) in rows {
                offer_to_both(simd, (guests, guest as usize), (hosts, numbers.clone()), distances);
            });
        }
    }
}

/// The squared `lengths`, with those that are `selected` raised beyond every limit.
fn mask<'a>(lengths: &[i32], selected: &[u16], masked: &'a mut [i32]) -> &'a [i32] {
    let masked = &mut masked[..lengths.len()];
    masked.copy_from_slice(lengths);
    for (panel, &selected) in masked.chunks_exact_mut(PANEL).zip(selected) {
        set_bits(selected.into()).for_each(|lane| panel[lane] |= BEYOND);
    }
    masked
}

/// Offers the `distances` from one guest slot to some hosts, each to whichever of the two pools it suits.
#[inline(always)]
fn offer_to_both<S: Simd>(
    simd: S,
    (guests, guest): (&mut Pools<'_>, usize),
    (hosts, numbers): (&mut Pools<'_>, Range<usize>),
    distances: &[i32],
) {
    let own = guest - guests.first;
    for (distances, first) in distances.chunks(RUN).zip(numbers.step_by(RUN)) {
        guests.offer_run(simd, own, distances, hosts.first + first);
        for lane in set_bits(under_each(simd, distances, &hosts.limits[first..])) {
            hosts.offer(simd, first + lane, distances[lane], guest);
        }
    }
}
