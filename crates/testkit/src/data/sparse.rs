//! A table in compressed sparse rows.

use alloc::vec::Vec;

use skerry_core::{Float, SparseRows};

use super::Table;

/// [`SparseRows`] that own their values.
///
/// ```
/// use skerry_testkit::data::{SparseTable, Table};
///
/// let diagonal = Table::<f32>::from_fn(3, 3, |row, column| f64::from(row == column));
/// assert_eq!(SparseTable::new(&diagonal).rows().indices(), [0, 1, 2]);
/// assert_eq!(SparseTable::with_zeros(&diagonal, |row, _| row == 0).rows().indices(), [0, 1, 2, 1, 2]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SparseTable<F> {
    offsets: Vec<u32>,
    indices: Vec<u32>,
    values: Vec<F>,
    columns: usize,
}

impl<F: Float> SparseTable<F> {
    /// The values of `table` that are not zero.
    pub fn new(table: &Table<F>) -> Self {
        Self::with_zeros(table, |_, _| false)
    }

    /// Those, and the zeros for which `is_stored(row, column)`.
    pub fn with_zeros(table: &Table<F>, is_stored: impl Fn(usize, usize) -> bool) -> Self {
        let (mut offsets, mut indices, mut values) = (alloc::vec![0], Vec::new(), Vec::new());
        for (row, all) in table.rows().iter().enumerate() {
            for (column, &value) in all.iter().enumerate() {
                if value != F::ZERO || is_stored(row, column) {
                    indices.push(column as u32);
                    values.push(value);
                }
            }
            offsets.push(values.len() as u32);
        }
        Self { offsets, indices, values, columns: table.rows().columns() }
    }

    /// The rows, which nothing has checked.
    pub fn rows(&self) -> SparseRows<'_, F> {
        SparseRows::packed(&self.offsets, &self.indices, &self.values, self.columns)
    }
}
