//! Two interleaved half circles.

use skerry_core::{Float, Stream};

use super::Table;

/// Two interleaved half circles of radius 1 in the plane, blurred by Gaussian `noise`: clusters that density
/// finds and centres miss. Rows take the moons in turn.
///
/// ```
/// let table = skerry_testkit::data::moons::<f64>(100, 0.0, 0);
/// let upper = table.rows().row(0);
/// assert!((upper[0].hypot(upper[1]) - 1.0).abs() < 1e-12 && upper[1] >= 0.0);
/// assert_eq!(table.groups()[..4], [0, 1, 0, 1]);
/// ```
pub fn moons<F: Float>(rows: usize, noise: f64, seed: u64) -> Table<F> {
    Table::from_fn(rows, 2, |row, column| {
        let mut stream = Stream::new(seed).keyed(row as u64);
        // A pair of normal values points in a uniform direction.
        let [x, y, blur @ ..] = [(); 4].map(|()| stream.normal::<f64>());
        let arc = [x, y.abs()][column] / Float::sqrt(x * x + y * y);
        (if row % 2 == 0 { arc } else { [1.0, 0.5][column] - arc }) + noise * blur[column]
    })
    .grouped(|row| (row % 2) as i32)
}
