//! Lloyd's labels for a fraction of the distances: Yinyang k-means (Ding et al., 2015), by tiles.
//!
//! Each row keeps an upper bound on its distance to its own centre, and for each group of centres a lower bound
//! on its distance to the others there. When centres move, the triangle inequality loosens the bounds by as much,
//! and a group is searched only for the rows whose bounds then overlap. The bounds leave room for rounding, and
//! exact distances settle close calls, so the labels are those of a search of every centre.

use skerry_core::{__private::fearless_simd::i32x16, Exec, Float, Known, Rows, Shape, layout, scratch::min};
use skerry_kernels::{codes::PANEL, dispatch, distance::squared_distance, simd::*, tile::add_squared_gaps};

use super::{
    coded::{Coded, LONG, is_coded},
    estimate::{RoundingBound, TILE},
    groups::{Groups, most_groups},
};

/// The rows whose bounds are kept together, and tested into one mask.
const STRIP: usize = 64;
/// The rows that are searched together, so that each panel is fetched once for all of them.
const BLOCK: usize = 4 * STRIP;

layout! {
    pub(super) struct Bounds<F>(shape: Shape, clusters: usize, workers: usize) {
        groups: [u64; Groups::<F>::len(clusters, shape.columns)],
        /// For each strip, its rows' upper bounds, then their lower bounds for each group.
        strips: [F; shape.rows.div_ceil(STRIP), most_groups::<F>(clusters, shape.columns) + 1, STRIP],
        coded: [u64; if is_coded(clusters, shape.columns) { Coded::<F>::len(shape, clusters, workers) } else { 0 }],
        locals: [u64; workers, Local::<F>::len(shape.rows)],
    }
}

layout! {
    struct Local<F>(rows: usize) {
        /// The exact squared distance to its centre, of each row of a block that is in doubt.
        own: [F; min(rows, BLOCK)],
        /// The rows of the block that are to be searched, with room to fill the last tile.
        list: [u16; min(rows, BLOCK) + TILE],
    }
}

impl<F: Float> Bounds<'_, F> {
    /// Moves each label to the row's nearest centre. Unless `afresh`, the bounds and labels are those that the
    /// last call left, for as many centres; otherwise the labels are any guess.
    pub fn relabel(
        &mut self,
        rows: Rows<'_, F>,
        centers: Rows<'_, F>,
        labels: &mut [i32],
        afresh: bool,
        exec: Exec<'_, impl Known>,
    ) {
        let mut groups = Groups::<F>::carve(self.groups, centers.len(), rows.columns());
        if afresh {
            groups.form(centers, exec);
        }
        groups.follow(centers, exec);
        let (size, strip_len) = (groups.size(), (groups.count() + 1) * STRIP);
        let mut coded = is_coded(centers.len(), rows.columns()).then(|| {
            Coded::carve(self.coded, Shape::new(rows.len(), rows.columns()), centers.len(), exec.workers())
        });
        if let Some(coded) = &mut coded {
            if afresh {
                coded.take_rows(rows, exec);
            }
            coded.take_centers(Rows::packed(groups.rows, rows.columns()), exec);
        }
        let search = Search {
            groups: &groups,
            coded: coded.as_ref(),
            centers,
            size,
            strip_len,
            slack: RoundingBound::new(rows.columns()),
        };

        let task_rows = BLOCK * (rows.len() / BLOCK / 64).clamp(1, 16);
        let strips =
            self.strips[..rows.len().div_ceil(STRIP) * strip_len].chunks_mut(task_rows / STRIP * strip_len);
        let tasks = rows.chunks(task_rows).zip(labels.chunks_mut(task_rows)).zip(strips).enumerate();
        exec.for_each_with(self.locals, tasks, |(task, ((rows, labels), strips)), local| {
            let Local { own, list } = Local::carve(local, rows.len());
            let blocks = labels.chunks_mut(BLOCK).zip(strips.chunks_mut(BLOCK / STRIP * strip_len));
            for (number, (rows, (labels, strips))) in rows.chunks(BLOCK).zip(blocks).enumerate() {
                if afresh {
                    strips.fill(F::ZERO);
                }
                let first = task * task_rows + number * BLOCK;
                let mut block = Block { first, rows: exec.known_rows(rows), labels, strips, own };
                match HAS_VECTORS && rows.columns() > LONG {
                    true => dispatch!(wide exec, simd => search.block::<_, true>(simd, &mut block, list)),
                    false => dispatch!(wide exec, simd => search.block::<_, false>(simd, &mut block, list)),
                }
            }
        });
    }

    /// Keeps the bounds good for labels that are `renumbered`.
    pub fn renumber(&mut self, renumbered: &[u32], columns: usize) {
        Groups::<F>::carve(self.groups, renumbered.len(), columns).renumber(renumbered);
    }
}

#[derive(Clone, Copy)]
struct Search<'a, F: Float> {
    groups: &'a Groups<'a, F>,
    coded: Option<&'a Coded<'a, F>>,
    centers: Rows<'a, F>,
    /// The slots of a group.
    size: usize,
    strip_len: usize,
    slack: RoundingBound<F>,
}

struct Block<'a, F> {
    /// The number of its first row.
    first: usize,
    rows: Rows<'a, F>,
    labels: &'a mut [i32],
    strips: &'a mut [F],
    own: &'a mut [F],
}

impl<F: Float> Search<'_, F> {
    #[inline(always)]
    fn block<S: Simd, const IS_LONG: bool>(self, simd: S, block: &mut Block<'_, F>, list: &mut [u16]) {
        let strips = block.strips.chunks_exact_mut(self.strip_len).zip(block.labels.chunks(STRIP));
        let mut listed = 0;
        for (number, (strip, labels)) in strips.enumerate() {
            listed = append(list, listed, number, self.loosen(simd, strip, labels), block.rows.len());
        }
        for (place, row) in list[..listed].iter().map(|&row| usize::from(row)).enumerate() {
            // The processor cannot foresee which rows are in doubt.
            if HAS_VECTORS && let Some(&ahead) = list[..listed].get(place + if IS_LONG { 2 } else { 8 }) {
                prefetch_all(simd, block.rows.row(ahead.into()));
                if let Some(coded) = self.coded.filter(|_| IS_LONG) {
                    prefetch_all(simd, coded.row(block.first + usize::from(ahead)));
                }
            }
            let center = self.centers.row(block.labels[row] as usize);
            block.own[row] = squared_distance(simd, block.rows.row(row), center);
            block.strips[self.upper(row)] = self.slack.above(block.own[row]);
        }

        let panel_len = F::WIDE * block.rows.columns();
        for (group, panels) in self.groups.panels.chunks(self.size / F::WIDE * panel_len).enumerate() {
            let mut listed = 0;
            for (number, strip) in block.strips.chunks_exact(self.strip_len).enumerate() {
                let overlaps = overlapping(simd, &strip[..STRIP], &strip[(group + 1) * STRIP..][..STRIP]);
                listed = append(list, listed, number, overlaps, block.rows.len());
            }
            let Some(&last) = list[..listed].last() else { continue };
            list[listed..listed + TILE].fill(last);
            for &row in &list[..listed] {
                block.strips[self.lower(row.into(), group)] = F::INFINITY;
            }
            let coded = self.coded.filter(|_| IS_LONG);
            for lane in (0..panels.len() / block.rows.columns()).step_by(if coded.is_some() {
                PANEL
            } else {
                F::WIDE
            }) {
                let (first_slot, panel) =
                    (group * self.size + lane, &panels[lane * block.rows.columns()..][..panel_len]);
                let mut list = &list[..listed.next_multiple_of(TILE)];
                if IS_LONG && has_wide_registers(simd) {
                    self.panel::<S, { 2 * TILE }>(simd, block, list, (panel, coded), (group, first_slot));
                    list = list.as_chunks::<{ 2 * TILE }>().1;
                }
                self.panel::<S, TILE>(simd, block, list, (panel, coded), (group, first_slot));
            }
        }
    }

    /// Loosens a strip's bounds by the centres' moves, and returns a bit for each row whose bounds overlap.
    #[inline(always)]
    fn loosen<S: Simd>(self, simd: S, strip: &mut [F], labels: &[i32]) -> u64 {
        let (uppers, lowers) = strip.split_at_mut(STRIP);
        for (upper, &label) in uppers.iter_mut().zip(labels) {
            *upper += self.groups.moves[label as usize];
        }
        let (round_up, round_down) = (F::ONE + F::EPSILON + F::EPSILON, F::ONE - F::EPSILON - F::EPSILON);
        let mut overlaps = 0;
        for first in (0..STRIP).step_by(F::WIDE) {
            let upper = load_wide(simd, &uppers[first..]) * round_up;
            store(upper, &mut uppers[first..]);
            let mut least = splat_wide(simd, F::INFINITY);
            for (lowers, &drift) in lowers.chunks_exact_mut(STRIP).zip(&*self.groups.drifts) {
                let lower = (load_wide(simd, &lowers[first..]) - drift) * round_down;
                store(lower, &mut lowers[first..]);
                least = least.min(lower);
            }
            overlaps |= least.simd_le(upper).to_bitmask() << first;
        }
        overlaps
    }

    /// Searches one panel for the rows in `list`, and folds the distances into their lower bounds.
    #[inline(always)]
    fn panel<S: Simd, const R: usize>(
        self,
        simd: S,
        block: &mut Block<'_, F>,
        list: &[u16],
        (panel, coded): (&[F], Option<&Coded<'_, F>>),
        (group, first_slot): (usize, usize),
    ) {
        if let Some(coded) = coded {
            return self.coded_panel::<S, R>(simd, block, list, coded, (group, first_slot));
        }
        for tile in list.chunks_exact(R) {
            let (mut rows, mut sums) = ([panel; R], [splat_wide(simd, F::ZERO); R]);
            for r in 0..R {
                rows[r] = block.rows.row(tile[r].into());
                sums[r] = self.hiding(simd, block.labels[usize::from(tile[r])], first_slot);
            }
            let sums = add_squared_gaps(simd, rows, panel, sums);
            let mut leasts = [F::ZERO; R];
            for r in 0..R {
                leasts[r] = sums[r].reduce_min();
            }
            for r in 0..R {
                let (row, mut least) = (usize::from(tile[r]), leasts[r]);
                if least <= self.slack.widen(block.own[row]) {
                    least = self.challenge(simd, block, row, sums[r], least, first_slot);
                }
                let (lower, found) = (&mut block.strips[self.lower(row, group)], self.slack.below(least));
                *lower = if found < *lower { found } else { *lower };
            }
        }
    }

    /// Lets the centres that may be the nearest contest a row's label. Returns the least estimate of the losers.
    #[inline(always)]
    fn challenge<S: Simd>(
        self,
        simd: S,
        block: &mut Block<'_, F>,
        row: usize,
        estimates: Wide<F, S>,
        least: F,
        first_slot: usize,
    ) -> F {
        let holder = (block.own[row], block.labels[row]);
        let mut best = holder;
        let close = estimates.simd_le(self.slack.widen(least).min(F::max_value()));
        for lane in set_bits(close.to_bitmask()) {
            let cluster = self.groups.members[first_slot + lane];
            let exact = squared_distance(simd, block.rows.row(row), self.centers.row(cluster as usize));
            best = if (exact, cluster as i32) < best { (exact, cluster as i32) } else { best };
        }
        if best.1 != holder.1 {
            self.contest(block, row, best);
        }
        (estimates + self.hiding(simd, best.1, first_slot)).reduce_min()
    }

    /// The same by codes. They rule centres out, and exact distances try the others, from the nearest by code on.
    #[inline(always)]
    fn coded_panel<S: Simd, const R: usize>(
        self,
        simd: S,
        block: &mut Block<'_, F>,
        list: &[u16],
        coded: &Coded<'_, F>,
        (group, first_slot): (usize, usize),
    ) {
        let (floors, hidden) = (coded.floors(), i32x16::splat(simd, i32::MAX));
        let slots = i32x16::from_fn(
            simd,
            #[inline(always)]
            |lane| (first_slot + lane) as i32,
        );
        for tile in list.as_chunks::<R>().0 {
            let mut rows = [block.first; R];
            for r in 0..R {
                rows[r] += usize::from(tile[r]);
            }
            for (&row, mut squares) in tile.iter().zip(coded.tile(simd, rows, first_slot)) {
                let row = usize::from(row);
                let mut slot = self.groups.slots[block.labels[row] as usize] as usize;
                let floor = loop {
                    squares = slots.simd_eq(slot as i32).select(hidden, squares);
                    let least = squares.reduce_min();
                    if floors.below(least) >= block.strips[self.upper(row)] {
                        break floors.below(least);
                    }
                    slot = first_slot + squares.simd_eq(least).to_bitmask().trailing_zeros() as usize;
                    let cluster = self.groups.members[slot];
                    let exact =
                        squared_distance(simd, block.rows.row(row), self.centers.row(cluster as usize));
                    self.contest(block, row, (exact, cluster as i32));
                };
                let lower = &mut block.strips[self.lower(row, group)];
                *lower = if floor < *lower { floor } else { *lower };
            }
        }
    }

    /// Gives a row to the nearer of its centre and a `rival`, with its squared distance. The other bounds its group.
    #[inline(always)]
    fn contest(self, block: &mut Block<'_, F>, row: usize, rival: (F, i32)) {
        let mut loser = (block.own[row], block.labels[row]);
        if rival < loser {
            (block.own[row], block.labels[row]) = rival;
            block.strips[self.upper(row)] = self.slack.above(rival.0);
        } else {
            loser = rival;
        }
        let lower =
            &mut block.strips[self.lower(row, self.groups.slots[loser.1 as usize] as usize / self.size)];
        *lower = lower.min(self.slack.below(loser.0));
    }

    /// Infinity in the lane of the centre of `label`, if it is in the panel from `first_slot`, and 0 elsewhere.
    #[inline(always)]
    fn hiding<S: Simd>(self, simd: S, label: i32, first_slot: usize) -> Wide<F, S> {
        let lane = (self.groups.slots[label as usize] as usize).wrapping_sub(first_slot).min(F::WIDE);
        load_wide(simd, &self.groups.blind[F::WIDE - lane..])
    }

    /// Where in a block's strips a row's upper bound is.
    #[inline(always)]
    fn upper(self, row: usize) -> usize {
        row / STRIP * self.strip_len + row % STRIP
    }

    #[inline(always)]
    fn lower(self, row: usize, group: usize) -> usize {
        self.upper(row) + (group + 1) * STRIP
    }
}

/// A bit for each row of a strip whose lower bound does not exceed its upper one.
#[inline(always)]
fn overlapping<F: Float, S: Simd>(simd: S, uppers: &[F], lowers: &[F]) -> u64 {
    let mut overlaps = 0;
    for first in (0..STRIP).step_by(F::WIDE) {
        overlaps |= load_wide(simd, &lowers[first..]).simd_le(load_wide(simd, &uppers[first..])).to_bitmask()
            << first;
    }
    overlaps
}

/// Appends the rows of a `strip` that `mask` names, of a block of so many `rows`. Returns the list's new length.
#[inline(always)]
fn append(list: &mut [u16], mut listed: usize, strip: usize, mask: u64, rows: usize) -> usize {
    let present = u64::MAX >> STRIP.saturating_sub(rows - strip * STRIP);
    for lane in set_bits(mask & present) {
        list[listed] = (strip * STRIP + lane) as u16;
        listed += 1;
    }
    listed
}
