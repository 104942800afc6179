//! Two rings, one inside the other.

use skerry_core::{Float, Stream};

use super::Table;

/// Two circles around the origin, of radius 1 and 0.5, blurred by Gaussian `noise`: clusters with one centre.
/// Rows take the rings in turn, and go round them by the golden angle, which leaves no large gap.
///
/// ```
/// let table = skerry_testkit::data::rings::<f64>(100, 0.0, 0);
/// let inner = table.rows().row(7);
/// assert!((inner[0].hypot(inner[1]) - 0.5).abs() < 1e-12);
/// assert_eq!(table.groups()[..4], [0, 1, 0, 1]);
/// ```
pub fn rings<F: Float>(rows: usize, noise: f64, seed: u64) -> Table<F> {
    /// The cosine and the sine of π (3 − √5).
    const TURN: [f64; 2] = [-0.737_368_878_078_319_9, 0.675_490_294_261_523_6];
    let (mut stream, mut direction) = (Stream::new(seed), [1.0, 0.0]);
    Table::from_fn(rows, 2, |row, column| {
        if let ([x, y], 0, 0) = (direction, row % 2, column) {
            direction = [x * TURN[0] - y * TURN[1], x * TURN[1] + y * TURN[0]];
        }
        [1.0, 0.5][row % 2] * direction[column] + noise * stream.normal::<f64>()
    })
    .grouped(|row| (row % 2) as i32)
}
