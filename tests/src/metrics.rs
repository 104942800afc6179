//! Tables for tests that try every metric.

use skerry::{Float, neighbors::Metric};
use skerry_testkit::data::Table;

/// The table, changed as little as will make every row valid under `metric`.
pub fn suited<F: Float>(metric: Metric, table: &Table<F>) -> Table<F> {
    let rows = table.rows();
    let value = |row: usize, column: usize| rows.row(row)[column % rows.columns()].as_f64();
    match metric {
        Metric::Haversine => Table::from_fn(rows.len(), 2, |row, column| value(row, column) % 0.75),
        Metric::Cosine | Metric::Correlation => {
            Table::from_fn(rows.len(), rows.columns() + 1, |row, column| {
                if column == 0 { -0.3 } else { value(row, column) }
            })
        }
        _ => table.clone(),
    }
}
