//! Each row's nearest centre, exactly, with ties going to the first.

use skerry_core::{
    Exec, Float, Known, Rows, layout,
    scratch::{min, round_up},
};

use crate::{
    dispatch,
    distance::{NARROW, center, floor, squared_distance, squared_distances},
    simd::*,
    tile::{TILE_ROWS, multiply_add, pack, panels_len, put_row, tile_rows},
};

/// Wide rows are centred this many at a time, so that each panel is fetched once for all of them.
const BLOCK_ROWS: usize = 48;

layout! {
    struct Prepared / PreparedRef<F>(count: usize, columns: usize) {
        rows: [F; count, columns],
        /// Narrow centres as they are; wide ones subtracted from `origin`.
        panels: [F; panels_len::<F>(count, columns)],
        origin: [F; if columns > NARROW { columns } else { 0 }],
        /// See [`center`].
        floors: [F; if columns > NARROW { round_up(count, F::WIDE) } else { 0 }],
    }
}

impl<F: Float> Prepared<'_, F> {
    fn change<T>(&mut self, index: usize, columns: usize, change: impl FnOnce(&mut [F]) -> T) -> T {
        let center = &mut self.rows[index * columns..][..columns];
        let outcome = change(center);
        put_row(self.panels, index, center);
        if columns > NARROW {
            let lane = self.panels[index / F::WIDE * F::WIDE * columns + index % F::WIDE..].iter_mut();
            lane.step_by(F::WIDE).zip(&*self.origin).for_each(|(value, &origin)| *value = origin - *value);
            let length =
                dispatch!(Exec::serial().portable(), simd => squared_distance(simd, self.origin, center));
            self.floors[index] = floor(length, columns);
        }
        outcome
    }
}

layout! {
    struct Block<F>(rows: usize, count: usize, columns: usize) {
        centered: [F; rows, columns],
        floors: [F; rows],
        /// For each row and centre, a lower bound on half their squared distance, less the row's floor.
        bounds: [F; rows, round_up(count, F::WIDE)],
    }
}

/// Centres, laid out for finding the nearest one. The layout is the same at every SIMD level.
///
/// ```
/// use skerry_core::{Exec, Rows};
/// use skerry_kernels::nearest::Centers;
///
/// let mut words = [0; Centers::<f32>::len(2, 1)];
/// let centers = Centers::prepare(Rows::from(&[[0.0f32], [10.0]]), &mut words);
/// let (mut labels, mut squared) = ([0; 2], [0.0; 2]);
/// centers.nearest(Rows::from(&[[7.0], [1.0]]), &mut labels, &mut squared, &mut [], Exec::serial());
/// assert_eq!((labels, squared), ([1, 0], [9.0, 1.0]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Centers<'a, F: Float> {
    rows: Rows<'a, F>,
    prepared: PreparedRef<'a, F>,
}

impl<'a, F: Float> Centers<'a, F> {
    /// The words that `count` prepared centres take.
    pub const fn len(count: usize, columns: usize) -> usize {
        Prepared::<F>::len(count, columns)
    }

    /// The words of scratch that [`nearest`](Self::nearest) needs for so many `rows`: none if they are narrow.
    pub const fn scratch_len(rows: usize, count: usize, columns: usize) -> usize {
        if columns > NARROW { Block::<F>::len(min(rows, BLOCK_ROWS), count, columns) } else { 0 }
    }

    /// Lays out at least one centre in `words`.
    #[inline]
    pub fn prepare(centers: Rows<'_, F>, words: &'a mut [u64]) -> Self {
        let (count, columns) = (centers.len(), centers.columns());
        words[..Self::len(count, columns)].fill(0);
        let mut prepared = Prepared::<F>::carve(words, count, columns);
        if columns <= NARROW {
            // Farther from any input than a real centre can be.
            prepared.panels.fill(F::of(4.0) * F::LARGEST_INPUT);
        }
        prepared.floors.fill(F::max_value());
        for row in centers.iter() {
            prepared
                .origin
                .iter_mut()
                .zip(row)
                .for_each(|(mean, &value)| *mean += value / F::of_usize(count));
        }
        for (index, row) in centers.iter().enumerate() {
            prepared.change(index, columns, |center| center.copy_from_slice(row));
        }
        Self::view(words, count, columns)
    }

    /// Lets `change` move the centre at `index`, of those that [`prepare`](Self::prepare) left in `words`.
    pub fn change<T>(
        words: &mut [u64],
        count: usize,
        columns: usize,
        index: usize,
        change: impl FnOnce(&mut [F]) -> T,
    ) -> T {
        Prepared::carve(words, count, columns).change(index, columns, change)
    }

    /// The centres that [`prepare`](Self::prepare) left in `words`.
    #[inline]
    pub fn view(words: &'a [u64], count: usize, columns: usize) -> Self {
        let prepared = PreparedRef::carve(words, count, columns);
        Self { rows: Rows::packed(prepared.rows, columns), prepared }
    }

    /// The centres themselves.
    #[inline]
    pub fn rows(&self) -> Rows<'a, F> {
        self.rows
    }

    /// Whether centres from an untrusted source are safe to search.
    pub fn is_valid(&self) -> bool {
        let PreparedRef { panels, origin, floors, .. } = self.prepared;
        let moderate = |values| F::all_within(values, F::of(4.0) * F::LARGEST_INPUT);
        // A mean can round past the largest input.
        self.rows.iter().all(|center| F::all_within(center, F::of(2.0) * F::LARGEST_INPUT))
            && moderate(panels)
            && moderate(origin)
            && F::all_within(floors, F::max_value())
    }

    /// Writes each row's nearest centre, and its [`squared_distance`] to it, on the calling thread.
    /// Rows have the columns that `exec` knows, if it does.
    #[inline]
    pub fn nearest(
        &self,
        rows: Rows<'_, F>,
        labels: &mut [i32],
        squared: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let rows = exec.known_rows(rows);
        if rows.columns() > NARROW {
            let outputs = labels.chunks_mut(BLOCK_ROWS).zip(squared.chunks_mut(BLOCK_ROWS));
            for (rows, (labels, squared)) in rows.chunks(BLOCK_ROWS).zip(outputs) {
                let block = Block::carve(scratch, rows.len(), self.rows.len(), rows.columns());
                dispatch!(wide exec, simd => self.by_tiles(simd, rows, block, labels, squared));
            }
            return;
        }
        dispatch!(wide exec, simd => {
            let whole = if HAS_VECTORS { rows.len() / F::WIDE * F::WIDE } else { 0 };
            for first in (0..whole).step_by(F::WIDE) {
                self.across_rows(simd, rows.slice(first..first + F::WIDE), &mut labels[first..], &mut squared[first..]);
            }
            for index in whole..rows.len() {
                (labels[index], squared[index]) = self.across_centers(simd, rows.row(index));
            }
        });
    }

    /// One vector of narrow rows against each centre in turn.
    #[inline(always)]
    fn across_rows<S: Simd>(&self, simd: S, rows: Rows<'_, F>, labels: &mut [i32], squared: &mut [F]) {
        let mut panel = [F::ZERO; NARROW * 16];
        pack(rows, F::ZERO, &mut panel);
        let (best_index, [best, _]) = search_panel(simd, &panel, self.prepared.rows, rows.columns());
        store(best, squared);
        for (label, &index) in labels.iter_mut().zip(best_index.as_slice()) {
            *label = F::index_in(index) as i32;
        }
    }

    /// One narrow row against a vector of centres at a time.
    #[inline(always)]
    fn across_centers<S: Simd>(&self, simd: S, row: &[F]) -> (i32, F) {
        let (mut best_index, mut best) = (0, F::INFINITY);
        for (number, panel) in self.prepared.panels.chunks_exact(F::WIDE * row.len()).enumerate() {
            // Half a panel at a time fits the registers of a Cortex-M4.
            for half in [0, F::LANES] {
                let columns = panel.chunks_exact(F::WIDE).map(|column| &column[half..]);
                let distances: Vector<F, S> = squared_distances(simd, row, columns);
                for (lane, &distance) in distances.as_slice().iter().enumerate() {
                    if distance < best {
                        (best_index, best) = (number * F::WIDE + half + lane, distance);
                    }
                }
            }
        }
        (best_index.min(self.rows.len() - 1) as i32, best)
    }

    /// Bounds every distance of a block of wide rows with tiles, and computes those that could be the least.
    #[inline(always)]
    fn by_tiles<S: Simd>(
        &self,
        simd: S,
        rows: Rows<'_, F>,
        block: Block<'_, F>,
        labels: &mut [i32],
        squared: &mut [F],
    ) {
        let (PreparedRef { origin, floors, .. }, columns) = (self.prepared, rows.columns());
        for (index, centered) in block.centered.chunks_exact_mut(columns).enumerate() {
            block.floors[index] = center(simd, rows.row(index), origin, centered);
        }
        let centered = Rows::packed(block.centered, columns);
        let count = floors.len() / F::WIDE;
        let paired = if has_wide_registers(simd) { count / 2 * 2 } else { 0 };
        for number in (0..paired).step_by(2) {
            self.bound::<S, 2>(simd, centered, number, block.bounds);
        }
        for number in paired..count {
            self.bound::<S, 1>(simd, centered, number, block.bounds);
        }
        for (index, bounds) in block.bounds.chunks_exact(floors.len()).enumerate() {
            (labels[index], squared[index]) = self.settle(simd, rows.row(index), block.floors[index], bounds);
        }
    }

    /// Writes the `bounds` of `centered` rows for the `P` panels from `number` on.
    #[inline(always)]
    fn bound<S: Simd, const P: usize>(
        &self,
        simd: S,
        centered: Rows<'_, F>,
        number: usize,
        bounds: &mut [F],
    ) {
        let (PreparedRef { panels, floors, .. }, len) = (self.prepared, F::WIDE * centered.columns());
        let (mut each, mut start) = ([panels; P], [[splat_wide(simd, F::ZERO); TILE_ROWS]; P]);
        for p in 0..P {
            each[p] = &panels[(number + p) * len..][..len];
            start[p] = [load_wide(simd, &floors[(number + p) * F::WIDE..]); TILE_ROWS];
        }
        for first in (0..centered.len()).step_by(TILE_ROWS) {
            let tile = multiply_add(simd, tile_rows(centered, first), each, start);
            for p in 0..P {
                for (offset, &sums) in tile[p].iter().enumerate() {
                    let row = (first + offset).min(centered.len() - 1);
                    store(sums, &mut bounds[row * floors.len() + (number + p) * F::WIDE..]);
                }
            }
        }
    }

    /// The nearest centre, from the one with the least bound and any whose bound does not rule it out.
    #[inline(always)]
    fn settle<S: Simd>(&self, simd: S, row: &[F], floor: F, bounds: &[F]) -> (i32, F) {
        let mut least = splat_wide(simd, F::INFINITY);
        for bounds in bounds.chunks_exact(F::WIDE) {
            least = least.min(load_wide(simd, bounds));
        }
        let least = least.reduce_min();
        let mut likely = 0;
        for (number, bounds) in bounds.chunks_exact(F::WIDE).enumerate() {
            let found = load_wide(simd, bounds).simd_eq(least).to_bitmask();
            likely = if found == 0 { likely } else { number * F::WIDE + found.trailing_zeros() as usize };
        }
        let likely = likely.min(self.rows.len() - 1);
        let mut best = (squared_distance(simd, row, self.rows.row(likely)), likely);
        let limit = best.0 * F::of(0.5) - floor;
        for (number, bounds) in bounds.chunks_exact(F::WIDE).enumerate() {
            for lane in set_bits(load_wide(simd, bounds).simd_le(limit).to_bitmask()) {
                let index = number * F::WIDE + lane;
                if index != likely && index < self.rows.len() {
                    let other = (squared_distance(simd, row, self.rows.row(index)), index);
                    best = if other < best { other } else { best };
                }
            }
        }
        (best.1 as i32, best.0)
    }
}

/// For each `listed` one of narrow `rows`, tells `take` its number, the nearest of the packed `centers`, and the least
/// two of its [`squared_distance`]s to them. It needs no scratch.
///
/// ```
/// use skerry_kernels::{dispatch, nearest::two_nearest};
///
/// let (rows, mut found) = ((&[[0.0], [7.0]]).into(), None);
/// dispatch!(skerry_core::Exec::serial(), simd => {
///     two_nearest(simd, rows, &[1], &[0.0, 10.0, 2.0], |row, center, squared| found = Some((row, center, squared)));
/// });
/// assert_eq!(found, Some((1, 1, [9.0, 25.0])));
/// ```
#[inline(always)]
pub fn two_nearest<F: Float, S: Simd>(
    simd: S,
    rows: Rows<'_, F>,
    listed: &[u8],
    centers: &[F],
    mut take: impl FnMut(usize, usize, [F; 2]),
) {
    assert!(rows.columns() <= NARROW);
    if const { HAS_VECTORS } {
        let mut panel = [F::ZERO; NARROW * 16];
        for listed in listed.chunks(F::WIDE) {
            for (lane, &row) in listed.iter().enumerate() {
                put_row(&mut panel, lane % F::WIDE, rows.row(row.into()));
            }
            let (nearest, [least, second]) = search_panel(simd, &panel, centers, rows.columns());
            let mut found = [[F::ZERO; 16]; 2];
            store(least, &mut found[0]);
            store(second, &mut found[1]);
            for (lane, (&row, &nearest)) in listed.iter().zip(nearest.as_slice()).enumerate() {
                take(row.into(), F::index_in(nearest) as usize, [found[0][lane], found[1][lane]]);
            }
        }
    } else {
        let (first, others) = centers.split_at(rows.columns());
        for &index in listed {
            let row = rows.row(index.into());
            let (mut nearest, mut least, mut second) = (0, squared_distance(simd, row, first), F::INFINITY);
            for (number, center) in others.chunks_exact(row.len()).enumerate() {
                let squared = squared_distance(simd, row, center);
                if squared < second {
                    second = squared;
                    if squared < least {
                        (nearest, least, second) = (number + 1, squared, least);
                    }
                }
            }
            take(index.into(), nearest, [least, second]);
        }
    }
}

/// An integer in each lane of a wide vector.
type Indices<F, S> = <Wide<F, S> as SimdFloat<S>>::Bits;

/// For a panel of narrow rows, the number of each one's nearest centre, and its least two squared
/// distances.
#[inline(always)]
fn search_panel<F: Float, S: Simd>(
    simd: S,
    panel: &[F],
    centers: &[F],
    columns: usize,
) -> (Indices<F, S>, [Wide<F, S>; 2]) {
    let [mut least, mut second] = [splat_wide(simd, F::INFINITY); 2];
    let mut nearest = splat_wide(simd, F::ZERO).to_bits();
    for (index, center) in centers.chunks_exact(columns).enumerate() {
        let squared: Wide<F, S> = squared_distances(simd, center, panel.chunks_exact(F::WIDE));
        nearest = select(squared.simd_lt(least), SimdBase::splat(simd, F::lane_of(index as u32)), nearest);
        (least, second) = (least.min(squared), second.min(least.max(squared)));
    }
    (nearest, [least, second])
}
