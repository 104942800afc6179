//! Sorting points into a grid.

use skerry_core::{Exec, Float, Known, Rows, scratch::take};
use skerry_kernels::simd::HAS_VECTORS;

use super::{AXES, Entry, FEW_ROWS, Grid, Store, digit_bits};

const TASK_ROWS: usize = 1 << 14;

/// The rows that may share a typical row's cell before a tree is the quicker: where cells are as small as the
/// radius allows, and where they had to be far larger, so that few of those rows are neighbours.
const CROWD: usize = 1024;
const LOOSE_CROWD: usize = 32;

/// Where cells lie.
struct Frame<F> {
    origin: [F; AXES],
    cells_per_unit: F,
    /// Along each column. Strays beyond either end share the cell at that end.
    last_cells: [usize; AXES],
    /// What a step along each column adds to an entry.
    steps: [Entry; AXES],
    /// The bits of an entry that are in use.
    bits: u32,
    is_loose: bool,
}

impl Grid {
    /// Builds a grid in which points that differ by `reach` at most in a column are at most one cell apart.
    /// It gives up if it `may_decline` and the cells are crowded.
    pub fn build<F: Float>(
        points: Rows<'_, F>,
        reach: F,
        may_decline: bool,
        (store, mut scratch): (&mut [u64], &mut [u64]),
        mut spare: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Option<Self> {
        let (grid, frame) = Self::plan(points, reach);
        let entries = Store::<F>::carve(store, grid.rows, grid.columns).entries;
        let (entries, sentinels) = entries.split_at_mut(grid.rows);
        sentinels.fill(Entry::MAX);

        // A radix sort goes back and forth between the entries and the spare words.
        let (mut from, mut to) = (take::<Entry>(&mut spare, grid.rows), &mut *entries);
        let passes = (frame.bits - grid.row_bits).div_ceil(digit_bits(grid.rows));
        let digit = (frame.bits - grid.row_bits).div_ceil(passes);
        if passes.is_multiple_of(2) {
            (from, to) = (to, from);
        }
        let tasks = from.chunks_mut(TASK_ROWS).zip(points.chunks(TASK_ROWS)).enumerate();
        exec.for_each(tasks, |(task, (entries, points))| {
            for ((entry, point), row) in entries.iter_mut().zip(points.iter()).zip(task * TASK_ROWS..) {
                *entry = row as Entry;
                for (column, &value) in (0..AXES).zip(point) {
                    let cell = ((value - frame.origin[column]) * frame.cells_per_unit).as_usize();
                    *entry += (cell.min(frame.last_cells[column]) as Entry + 1) * frame.steps[column];
                }
            }
        });
        let counts = take(&mut scratch, 1 << digit);
        for pass in 0..passes {
            sort_by_digit(from, to, grid.row_bits + pass * digit, counts);
            (from, to) = (to, from);
        }

        if may_decline && grid.is_crowded(entries, if frame.is_loose { LOOSE_CROWD } else { CROWD }) {
            return None;
        }
        if const { HAS_VECTORS } {
            grid.gather(points, Store::carve(store, grid.rows, grid.columns), exec);
        }
        Some(grid)
    }

    /// Covers all points if that leaves the cells small, and otherwise all but the strays.
    fn plan<F: Float>(points: Rows<'_, F>, reach: F) -> (Self, Frame<F>) {
        let (mut origin, mut extents) = ([F::ZERO; AXES], [F::ZERO; AXES]);
        // So few make no more pairs than there are rows, even in one cell.
        let (mut strays, most_strays) = (0, 1 << (points.len().ilog2() / 2));
        loop {
            for column in 0..points.columns() {
                (origin[column], extents[column]) = span(points, column, strays);
            }
            let (grid, frame) = Self::cover(points, reach, origin, extents);
            if !frame.is_loose || strays > 0 {
                return (grid, frame);
            }
            strays = most_strays;
        }
    }

    fn cover<F: Float>(
        points: Rows<'_, F>,
        reach: F,
        origin: [F; AXES],
        extents: [F; AXES],
    ) -> (Self, Frame<F>) {
        // The margins cover the rounding of keys, and of places in the grid.
        let widest = extents.into_iter().fold(F::ZERO, F::max);
        let reach = reach.min(widest).max(F::TINY.sqrt());
        let mut side = reach + (reach + widest) * F::of(8.0) * F::EPSILON;
        let (rows, columns, row_bits) = (points.len(), points.columns(), points.len().ilog2() + 1);
        let narrowest = extents.iter().rposition(|extent| extents.iter().all(|other| extent <= other));
        let uncut = narrowest.filter(|_| columns == AXES && rows <= FEW_ROWS);
        loop {
            let (cells_per_unit, is_loose) = (F::ONE / side, side > reach + reach);
            let mut grid = Self { rows, columns, row_bits, axes: 0, steps: [0; AXES] };
            let (mut steps, mut last_cells, mut end) = ([0; AXES], [0; AXES], (1 as Entry) << row_bits);
            for column in (0..columns).filter(|&column| Some(column) != uncut) {
                (steps[column], grid.steps[grid.axes]) = (end, end);
                grid.axes += 1;
                last_cells[column] = (extents[column] * cells_per_unit).as_usize();
                // An empty cell lies at each end of every axis. In `f64`, the cells can outnumber a 32-bit `usize`.
                let cells = last_cells[column].checked_add(3);
                end = end.saturating_mul(cells.and_then(|cells| cells.try_into().ok()).unwrap_or(Entry::MAX));
            }
            if end < Entry::MAX / 2 {
                return (
                    grid,
                    Frame { origin, cells_per_unit, last_cells, steps, bits: end.ilog2() + 1, is_loose },
                );
            }
            side += side;
        }
    }

    /// Whether a typical row shares its cell with a `crowd`, or some rows with a far larger one.
    fn is_crowded(&self, entries: &[Entry], crowd: usize) -> bool {
        // The pairs in a cell, counted among evenly spaced slots.
        let (spacing, mut pairs, mut run) = (crowd / 8, 0, 0u64);
        for (&entry, &later) in entries.iter().zip(&entries[spacing..]).step_by(spacing) {
            run = if self.cell(entry) == self.cell(later) { run + 1 } else { 0 };
            pairs += 2 * run;
        }
        pairs > 8 * (entries.len() / spacing) as u64
    }

    fn gather<F: Float>(&self, points: Rows<'_, F>, store: Store<'_, F>, exec: Exec<'_, impl Known>) {
        let (stride, row_mask) = (self.rows + F::WIDE, self.steps[0] - 1);
        let mut columns = store.columns.chunks_exact_mut(stride).map(|column| {
            column[self.rows..].fill(F::ZERO);
            column[..self.rows].chunks_mut(TASK_ROWS)
        });
        let mut columns: [_; AXES] = core::array::from_fn(|_| columns.next());
        let tasks = store.entries[..self.rows].chunks(TASK_ROWS);
        let tasks = tasks.map(|entries| (entries, columns.each_mut().map(|column| column.as_mut()?.next())));
        exec.for_each(tasks, |(entries, mut columns)| {
            for (slot, &entry) in entries.iter().enumerate() {
                let point = points.row((entry & row_mask) as usize);
                for (axis, column) in columns.iter_mut().enumerate() {
                    if let Some(column) = column {
                        column[slot] = point.get(axis).copied().unwrap_or(F::ZERO);
                    }
                }
            }
        });
    }
}

/// The least value of a column, and how far the greatest lies above it. While one half of that range holds no more
/// than so many `strays`, with those beyond it, that half is left out.
fn span<F: Float>(points: Rows<'_, F>, column: usize, strays: usize) -> (F, F) {
    let (mut floor, mut ceiling) = (-F::INFINITY, F::INFINITY);
    loop {
        let (mut low, mut high) = (F::INFINITY, -F::INFINITY);
        for value in points.iter().map(|point| point[column]) {
            if (value < low || value > high) && floor < value && value <= ceiling {
                (low, high) = (low.min(value), high.max(value));
            }
        }
        let middle = low + (high - low) * F::of(0.5);
        if strays == 0 || middle >= high {
            return (low, high - low);
        }
        // Each round leaves out one more row at least.
        match points.iter().filter(|point| point[column] <= middle).count() {
            below if below <= strays => floor = middle,
            below if points.len() - below <= strays => ceiling = middle,
            _ => return (low, high - low),
        }
    }
}

/// One pass of a radix sort: moves the entries in the order of their digit at `shift`, keeping that of equals.
fn sort_by_digit(from: &[Entry], to: &mut [Entry], shift: u32, counts: &mut [u32]) {
    let mask = counts.len() - 1;
    let digit = |entry: Entry| (entry >> shift) as usize & mask;
    counts.fill(0);
    from.iter().for_each(|&entry| counts[digit(entry)] += 1);
    counts.iter_mut().fold(0, |before, count| before + core::mem::replace(count, before));
    for &entry in from {
        let place = &mut counts[digit(entry)];
        to[*place as usize] = entry;
        *place += 1;
    }
}
