//! Changes to a table that should leave its structure alone.
//!
//! Fit before and after, bring the two results to the same terms, and compare them with [`check`](crate::check):
//!
//! ```
//! use skerry_testkit::{check, data, invariance::Change};
//!
//! // Each row's distance from the first.
//! let reach = |table: &data::Table<f64>| -> Vec<f64> {
//!     table.rows().iter().map(|row| check::distance(row, table.rows().row(0))).collect()
//! };
//! let table = data::blobs(50, 3, 2, 0);
//! let holds = Change::ALL.map(|change| {
//!     let changed = change.apply(&table, 7);
//!     let after = changed.in_original_order(&reach(changed.table()));
//!     check::close(&changed.in_original_units(&after, 1), &reach(&table), 1e-9).is_ok()
//! });
//! assert_eq!(holds, [false, true, true, true]); // "the first" depends on the order
//! ```

use alloc::vec::Vec;

use skerry_core::{Float, Stream};

use crate::data::Table;

/// A change that keeps the ratios between Euclidean distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Shuffles the rows. A method that takes the first of equal candidates may then take another.
    RowOrder,
    /// Adds from −100 to 100 steps to each column. A step is 1 if the widest column spans from 1 to 512, and
    /// otherwise the power of two that keeps those proportions. Whole numbers stay exact, and so do their ties.
    Translation,
    /// Turns the rows about the origin, in every plane of two columns. Rounding breaks ties.
    Rotation,
    /// Multiplies by a power of two from 2⁻²⁰ to 2²⁰, other than 1, which rounds nothing.
    Scale,
}

/// A changed table, and the way back from results on it.
#[derive(Clone, Debug)]
pub struct Changed<F> {
    table: Table<F>,
    /// Each row's number in the original.
    origins: Vec<usize>,
    factor: f64,
}

impl Change {
    /// Every change.
    pub const ALL: [Self; 4] = [Self::RowOrder, Self::Translation, Self::Rotation, Self::Scale];

    /// Changes `table`, with an order, a shift, angles or a factor drawn from `seed`.
    pub fn apply<F: Float>(self, table: &Table<F>, seed: u64) -> Changed<F> {
        let (rows, columns, mut stream) = (table.rows().len(), table.rows().columns(), Stream::new(seed));
        let (mut origins, mut factor) = (Vec::from_iter(0..rows), 1.0);
        let table = match self {
            Self::RowOrder => {
                stream.shuffle(&mut origins);
                table.select(&origins, &Vec::from_iter(0..columns))
            }
            Self::Translation => {
                let step = step_for(table);
                table.map(|_, column, value| {
                    value + step * (stream.keyed(column as u64).below(201) as f64 - 100.0)
                })
            }
            Self::Rotation => rotated(table, stream),
            Self::Scale => {
                let size = f64::from(2 << stream.below(20));
                factor = if stream.below(2) == 0 { size } else { 1.0 / size };
                table.map(|_, _, value| value * factor)
            }
        };
        Changed { table, origins, factor }
    }
}

/// A step that neither rounds the rows' differences away nor is lost beside them.
fn step_for<F: Float>(table: &Table<F>) -> f64 {
    let span = |column: usize| {
        let values = table.rows().iter().map(|row| row[column].as_f64());
        values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
    };
    let widest = (0..table.rows().columns()).map(span).fold(0.0, f64::max);
    // The exponent alone.
    let power = f64::from_bits(widest.to_bits() >> 52 << 52);
    if power.is_normal() { 1f64.clamp(power / 256.0, power) } else { 1.0 }
}

fn rotated<F: Float>(table: &Table<F>, mut stream: Stream) -> Table<F> {
    let columns = table.rows().columns();
    let mut values: Vec<f64> = table.values().iter().map(|value| value.as_f64()).collect();
    for (a, b) in (0..columns).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let [x, y] = [0; 2].map(|_| stream.normal::<f64>());
        let [cos, sin] = [x, y].map(|side| side / Float::sqrt(x * x + y * y));
        for row in values.chunks_mut(columns) {
            (row[a], row[b]) = (cos * row[a] - sin * row[b], sin * row[a] + cos * row[b]);
        }
    }
    table.map(|row, column, _| values[row * columns + column])
}

impl<F: Float> Changed<F> {
    /// The changed table.
    pub fn table(&self) -> &Table<F> {
        &self.table
    }

    /// What distances were multiplied by: multiply an option such as a radius by it too.
    pub fn factor(&self) -> f64 {
        self.factor
    }

    /// The number that a `row` of the changed table has in the original.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn origin(&self, row: usize) -> usize {
        self.origins[row]
    }

    /// Puts `values`, of which each row of the changed table has the same number, in the original's order.
    ///
    /// # Panics
    /// If they do not divide among the rows.
    pub fn in_original_order<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let (width, mut restored) = (values.len() / self.origins.len().max(1), values.to_vec());
        assert_eq!(width * self.origins.len(), values.len(), "each row needs the same number of values");
        for (row, origin) in self.origins.iter().enumerate() {
            restored[origin * width..][..width].copy_from_slice(&values[row * width..][..width]);
        }
        restored
    }

    /// Undoes the scale on `values` that grow with its `power`: 1 for distances, and 2 for variances.
    pub fn in_original_units<G: Float>(&self, values: &[G], power: i32) -> Vec<f64> {
        let unit = Float::powf(self.factor, power.into());
        values.iter().map(|value| value.as_f64() / unit).collect()
    }
}
