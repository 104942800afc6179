//! Seeded tables with known groups. A seed gives the same table on every target.

mod blobs;
mod customers;
mod moons;
mod patterns;
mod rings;
mod sparse;

use alloc::vec::Vec;
use core::fmt;

pub use blobs::blobs;
pub use customers::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};
pub use moons::moons;
pub use patterns::Pattern;
pub use rings::rings;
use skerry_core::{Float, Rows};
pub use sparse::SparseTable;

/// Rows that own their values, and the group that each was drawn from.
///
/// ```
/// let table = skerry_testkit::data::Table::<f32>::from_fn(3, 2, |row, column| (row * 10 + column) as f64);
/// assert_eq!(table.rows().row(2), [20.0, 21.0]);
/// ```
#[derive(Clone, PartialEq)]
pub struct Table<F> {
    values: Vec<F>,
    columns: usize,
    groups: Vec<i32>,
}

impl<F: Float> Table<F> {
    /// The table whose values, row after row, are `value(row, column)`. All rows are in group 0.
    ///
    /// # Panics
    /// If there are no columns.
    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        assert!(columns > 0, "a table needs a column");
        let values = (0..rows * columns).map(|at| F::of(value(at / columns, at % columns))).collect();
        Self { values, columns, groups: alloc::vec![0; rows] }
    }

    /// Puts each row in the group `group(row)`.
    pub fn grouped(self, group: impl FnMut(usize) -> i32) -> Self {
        Self { groups: (0..self.groups.len()).map(group).collect(), ..self }
    }

    /// The table of `change(row, column, value)`, in either float, with the same groups.
    pub fn map<G: Float>(&self, mut change: impl FnMut(usize, usize, f64) -> f64) -> Table<G> {
        let rows = self.rows();
        Table::from_fn(rows.len(), self.columns, |row, column| {
            change(row, column, rows.row(row)[column].as_f64())
        })
        .grouped(|row| self.groups[row])
    }

    /// The table of these `rows` and `columns`, in the order given.
    ///
    /// # Panics
    /// If there are no columns, or there is no such row or column.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self::from_fn(rows.len(), columns.len(), |row, column| {
            self.rows().row(rows[row])[columns[column]].as_f64()
        })
        .grouped(|row| self.groups[rows[row]])
    }

    /// The rows.
    pub fn rows(&self) -> Rows<'_, F> {
        Rows::packed(&self.values, self.columns)
    }

    /// The values, row after row.
    pub fn values(&self) -> &[F] {
        &self.values
    }

    /// Each row's true group.
    pub fn groups(&self) -> &[i32] {
        &self.groups
    }
}

/// The rows as an array, on one line, to paste into a test, and their groups unless all are 0.
impl<F: fmt::Debug> fmt::Debug for Table<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", Vec::from_iter(self.values.chunks(self.columns)))?;
        if self.groups.iter().any(|&group| group != 0) {
            write!(f, " in groups {:?}", self.groups)?;
        }
        Ok(())
    }
}

impl<'a, F: Float> From<&'a Table<F>> for Rows<'a, F> {
    fn from(table: &'a Table<F>) -> Self {
        table.rows()
    }
}
