//! A sorted grid, for points of up to three columns.
//!
//! Cells are a little wider than the radius, so a point's neighbours lie in the cells around its own. Points
//! are sorted by the number of their cell, and only they are stored: empty cells cost nothing. Three cells in
//! a line have consecutive numbers, so the neighbours lie in 3 or 9 ranges of slots, which only ever move
//! forwards as the queries do.

mod build;
mod search;

use skerry_core::{
    bytemuck::cast_slice,
    layout,
    scratch::{all_of, max, min, words},
};
use skerry_kernels::simd::HAS_VECTORS;

/// The most columns of a grid.
pub(super) const AXES: usize = 3;

/// Up to so many rows, even a crowded grid is quick. Its narrowest column of three is not cut, because nine
/// ranges cost more to follow than the pairs that they save.
pub(super) const FEW_ROWS: usize = 2048;

/// A slot's cell, above its row. A 32-bit chip has too few rows to need more than one register for that.
#[cfg(not(all(target_pointer_width = "32", target_os = "none")))]
type Entry = i64;
#[cfg(all(target_pointer_width = "32", target_os = "none"))]
type Entry = i32;

/// So many rows would leave an entry too few bits for its cell.
pub(super) const TOO_MANY_ROWS: usize = if size_of::<Entry>() == 4 { 1 << 20 } else { usize::MAX };

/// The entries that a cursor passes at once.
const STRIDE: usize = if HAS_VECTORS { 8 } else { 1 };

layout! {
    pub(super) struct Store / StoreRef<F>(rows: usize, columns: usize) {
        /// The greatest number follows the last.
        entries: [Entry; all_of(&[rows, STRIDE])],
        /// The points column by column, with room to load a vector at any slot. One column is stored as two.
        /// Without vectors, the rows are read where they are.
        columns: [F; if HAS_VECTORS { max(columns, 2) } else { 0 }, all_of(&[rows, F::WIDE])],
    }
}

/// The bits that each pass of the sort takes.
const fn digit_bits(rows: usize) -> u32 {
    min(max(rows / 4, 16), 2048).ilog2()
}

/// The words of scratch that building needs.
pub(super) const fn scratch_len(rows: usize) -> usize {
    words::<u32>(1 << digit_bits(rows))
}

/// The dimensions of a built grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    rows: usize,
    columns: usize,
    /// The low bits of an entry, which hold its row.
    row_bits: u32,
    /// The columns that cells are cut along, and what a step along each adds to an entry.
    axes: usize,
    steps: [Entry; AXES],
}

impl Grid {
    #[inline(always)]
    pub fn row(&self, store: &[u64], slot: usize) -> u32 {
        (cast_slice::<u64, Entry>(store)[slot] & (self.steps[0] - 1)) as u32
    }

    #[inline(always)]
    fn cell(&self, entry: Entry) -> Entry {
        entry & -self.steps[0]
    }
}
