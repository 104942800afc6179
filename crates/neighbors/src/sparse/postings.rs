//! The points of sparse rows, column by column.

use skerry_core::{
    Float, Metric, Shape, SparseRows, layout,
    scratch::{all_of, min, product, round_up},
};
use skerry_kernels::{
    sort::select_nth_by,
    tile::{aligned, aligned_len},
};

use super::{point, squared_length};

/// The rows that a search finishes at once, in vectors.
pub(super) const RUN: usize = 64;
/// A column with a value in one of so many rows is quicker to read whole than as a list.
const DENSE_SHARE: usize = 32;
/// The slot of a column that is a list.
pub(super) const LISTED: u32 = u32::MAX;

/// The room for whole columns: twice that of the stored values.
const fn dense_len(shape: Shape) -> usize {
    min(product(&[2, shape.stored()]), product(&[round_up(shape.rows, RUN), shape.columns]))
}

layout! {
    pub(crate) struct Postings / PostingsRef<F>(shape: Shape) {
        /// Each point's squared length, and NaN past the last.
        lengths: [F; round_up(shape.rows, RUN)],
        /// For each column, its place among the whole ones, or [`LISTED`].
        slots: [u32; shape.columns],
        /// Where each column's list starts, and the last ends.
        starts: [u32; all_of(&[shape.columns, 2])],
        /// The lists' rows, ascending within each, and their values.
        rows: [u32; shape.stored()],
        values: [F; shape.stored()],
        /// The whole columns, from where the first is aligned.
        dense: [F; aligned_len::<F>(dense_len(shape))],
        /// Where that is. It is kept, since a buffer can move between steps.
        padding: [u32; 1],
    }
}

impl<F: Float> Postings<'_, F> {
    #[inline(never)]
    pub fn build(self, metric: Metric, rows: SparseRows<'_, F>) {
        let (counts, padded) = (&mut self.starts[2..], self.lengths.len());
        counts.fill(0);
        (0..rows.len()).flat_map(|row| rows.entries(row)).for_each(|(column, _)| counts[column] += 1);

        let shape = Shape::sparse(rows.len(), rows.columns(), rows.values().len());
        let least = least_dense_count(counts, (rows.len(), dense_len(shape) / padded), self.slots);
        let (mut whole, mut listed) = (0, 0);
        for (slot, count) in self.slots.iter_mut().zip(counts) {
            let is_dense = *count >= least;
            *slot = if is_dense { whole } else { LISTED };
            whole += u32::from(is_dense);
            listed += if is_dense { 0 } else { *count };
            *count = listed;
        }
        self.starts[..2].fill(0);

        self.padding[0] = (self.dense.len() - aligned(self.dense).len()) as u32;
        let dense = &mut aligned(self.dense)[..whole as usize * padded];
        dense.fill(F::ZERO);
        self.lengths.fill(F::nan());
        for row in 0..rows.len() {
            let point = point(metric, rows, row);
            self.lengths[row] = squared_length(metric, point.clone());
            for (column, value) in point {
                if self.slots[column] == LISTED {
                    // As a list fills, its start moves to that of the next.
                    let at = &mut self.starts[column + 1];
                    (self.rows[*at as usize], self.values[*at as usize]) = (row as u32, value);
                    *at += 1;
                } else {
                    dense[self.slots[column] as usize * padded + row] = value;
                }
            }
        }
    }
}

/// The count of values from which a column of so many `rows` is kept whole, if there is room for `most` such columns.
fn least_dense_count(counts: &[u32], (rows, most): (usize, usize), spare: &mut [u32]) -> u32 {
    spare.copy_from_slice(counts);
    let beyond = if most < spare.len() { select_nth_by(spare, most, |a, b| b.cmp(a)) } else { 0 };
    (beyond + 1).max((rows / DENSE_SHARE) as u32)
}
