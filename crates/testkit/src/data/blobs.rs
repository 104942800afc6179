//! Gaussian blobs.

use skerry_core::{Float, Stream};

use super::Table;

/// Round Gaussian blobs of deviation 1, centred uniformly in `[-10, 10]` on each axis. Rows take the blobs
/// in turn.
///
/// ```
/// let table = skerry_testkit::data::blobs::<f64>(6, 2, 3, 0);
/// assert_eq!(table.groups(), [0, 1, 2, 0, 1, 2]);
/// ```
///
/// # Panics
/// If there are no columns or no blobs.
pub fn blobs<F: Float>(rows: usize, columns: usize, blobs: usize, seed: u64) -> Table<F> {
    let mut stream = Stream::new(seed);
    let centers = Table::<f64>::from_fn(blobs, columns, |_, _| 20.0 * stream.unit::<f64>() - 10.0);
    Table::from_fn(rows, columns, |row, column| {
        centers.rows().row(row % blobs)[column] + stream.normal::<f64>()
    })
    .grouped(|row| (row % blobs) as i32)
}
