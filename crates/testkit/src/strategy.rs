//! proptest strategies for inputs that break clustering code.

use core::ops::RangeInclusive;

use proptest::{prelude::*, sample::select};
use skerry_core::{Float, Stream};

use crate::data::{Table, blobs};

#[derive(Clone, Copy, Debug)]
enum Pattern {
    Blobs,
    Uniform,
    /// Small whole numbers, so that distances tie.
    Grid,
    /// Copies of a few rows.
    Duplicates,
    /// Rows on one line.
    Line,
    /// Rows whose sizes differ by orders of magnitude.
    Geometric,
}

/// Tables of blobs, noise, ties, duplicates, low rank or uneven scales, some far from the origin.
///
/// ```
/// use proptest::prelude::*;
///
/// proptest!(|(table in skerry_testkit::strategy::tables::<f32>(1..=20, 1..=4))| {
///     prop_assert!(table.values().iter().all(|value| value.is_finite()));
/// });
/// ```
pub fn tables<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    use Pattern::*;
    let patterns = select(&[Blobs, Uniform, Grid, Duplicates, Line, Geometric][..]);
    let scales = select(&[1.0, 1.0, 1.0 / 4096.0, 65536.0][..]);
    let offsets = select(&[0.0, 0.0, 0.0, 4096.0][..]);
    (rows, columns, patterns, scales, offsets, any::<u64>().no_shrink()).prop_map(
        |(rows, columns, pattern, scale, offset, seed)| {
            generate(pattern, rows, columns, seed).map(|_, _, value| (value + offset) * scale)
        },
    )
}

fn generate(pattern: Pattern, rows: usize, columns: usize, seed: u64) -> Table<f64> {
    let (blobs, mut stream) = (blobs::<f64>(rows, columns, 3, seed), Stream::new(seed));
    let keys = stream.keyed(0);
    let of_row = |row: usize| keys.keyed(row as u64);
    blobs.map(|row, column, value| match pattern {
        Pattern::Blobs => value,
        Pattern::Uniform => stream.unit(),
        Pattern::Grid => stream.below(3) as f64,
        Pattern::Duplicates => blobs.rows().row(of_row(row).below(rows / 4 + 1))[column],
        Pattern::Line => blobs.rows().row(0)[column] * of_row(row).unit::<f64>(),
        Pattern::Geometric => value * (1u32 << of_row(row).below(16)) as f64,
    })
}
