//! Arrangements of rows that break clustering code.

use skerry_core::Stream;

use super::{Table, blobs};

/// An arrangement of rows.
///
/// ```
/// use skerry_testkit::data::Pattern;
///
/// let table = Pattern::Ties.table(50, 2, 7);
/// assert!(table.values().iter().all(|value| [0.0, 1.0, 2.0].contains(value)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// Three [`blobs`].
    Blobs,
    /// Noise in the unit cube.
    Uniform,
    /// The values 0, 1 and 2, so that many distances are equal.
    Ties,
    /// About four copies of each row.
    Duplicates,
    /// Rows on one line, up to rounding.
    Line,
    /// Rows whose lengths differ by up to 2¹⁵ times.
    Geometric,
    /// Whole numbers of this rank or less, exactly. At 0, all rows are equal.
    LowRank(usize),
}

impl Pattern {
    /// The table for this `seed`. Its groups mean something only for blobs.
    ///
    /// # Panics
    /// If there are no columns.
    pub fn table(self, rows: usize, columns: usize, seed: u64) -> Table<f64> {
        let (blobs, mut stream) = (blobs::<f64>(rows, columns, 3, seed), Stream::new(seed));
        let keys = stream.keyed(0);
        let of_row = |row: usize| keys.keyed(row as u64);
        let factor = |line: usize, axis: usize| of_row(line).keyed(axis as u64).below(17) as f64 - 8.0;
        blobs.map(|row, column, value| match self {
            Self::Blobs => value,
            Self::Uniform => stream.unit(),
            Self::Ties => stream.below(3) as f64,
            Self::Duplicates => blobs.rows().row(of_row(row).below(rows / 4 + 1))[column],
            Self::Line => blobs.rows().row(0)[column] * of_row(row).unit::<f64>(),
            Self::Geometric => value * (1u32 << of_row(row).below(16)) as f64,
            Self::LowRank(rank) => {
                (0..rank).fold(0.0, |sum, axis| sum + factor(row, axis) * factor(rows + column, axis))
            }
        })
    }
}
