//! Tables in both forms, for tests that sparse rows give what dense ones do.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use skerry_core::Float;
use skerry_testkit::{
    data::{SparseTable, Table},
    strategy::mostly_zero,
};

/// A table with empty rows and columns, and its sparse form, which in half the cases stores some zeros.
pub fn both_forms<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = (Table<F>, SparseTable<F>)> {
    (mostly_zero::<F>(rows, columns), any::<bool>()).prop_map(|(table, stores_zeros)| {
        let sparse = SparseTable::with_zeros(&table, |row, column| stores_zeros && (row + column) % 5 == 0);
        (table, sparse)
    })
}

/// The same table with a direction for every row, which the cosine needs.
pub fn without_empty_rows<F: Float>(table: &Table<F>) -> (Table<F>, SparseTable<F>) {
    let is_empty = |row| table.rows().row(row).iter().all(|&value| value == F::ZERO);
    let table = table.map(|row, column, value| if column == 0 && is_empty(row) { 1.0 } else { value });
    let sparse = SparseTable::new(&table);
    (table, sparse)
}
