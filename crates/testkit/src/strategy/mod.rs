//! proptest strategies for inputs that break clustering code.
//!
//! Every value is finite. A failing table shrinks to the rows and columns that the failure needs, and loses its
//! offset, its scale and its fractions unless they are the cause.
//!
//! ```
//! use proptest::test_runner::{TestError, TestRunner};
//! use skerry_testkit::strategy;
//!
//! let outcome = TestRunner::deterministic().run(&strategy::duplicates::<f64>(1..=80, 1..=9), |table| {
//!     let rows = table.rows();
//!     proptest::prop_assert!(rows.iter().skip(1).all(|row| row != rows.row(0)));
//!     Ok(())
//! });
//! let Err(TestError::Fail(_, table)) = outcome else { panic!("no copy was found") };
//! assert!(format!("{table:?}").starts_with("[[0.0], [0.0]]"));
//! ```

mod shrink;

use core::ops::RangeInclusive;

use proptest::{prelude::*, sample::select};
use shrink::{Recipe, Shrinking};
use skerry_core::{Float, Stream};

use crate::data::{
    Pattern::{self, *},
    Table,
};

const PATTERNS: &[Pattern] = &[Blobs, Uniform, Ties, Duplicates, Line, Geometric];

/// Blobs, noise, ties, duplicates, lines and rows of uneven length, some scaled and some far from the origin.
///
/// # Panics
/// Each strategy does if `columns` starts at 0.
pub fn tables<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    let (scales, offsets) = (&[1.0, 1.0, 1.0 / 4096.0, 65536.0][..], &[0.0, 0.0, 0.0, 4096.0][..]);
    placed(rows, columns, select(PATTERNS), select(scales), select(offsets))
}

/// Tables with about four copies of each row, or with all rows equal.
pub fn duplicates<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    placed(rows, columns, select(&[Duplicates, Duplicates, Duplicates, LowRank(0)][..]), Just(1.0), Just(0.0))
}

/// Tables of 0, 1 and 2, in which many distances are exactly equal.
pub fn ties<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    placed(rows, columns, Just(Ties), Just(1.0), Just(0.0))
}

/// Tables so far from the origin, on either side, that a value has only 6 to 14 bits below the point.
///
/// Distances from |a|² + |b|² − 2 a·b and variances from Σx² − n x̄² keep no digit there.
pub fn offsets<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    let offsets = (6..=14, select(&[1.0, -1.0][..]))
        .prop_map(|(bits, sign)| sign / F::EPSILON.as_f64() / f64::from(1 << bits));
    placed(rows, columns, select(PATTERNS), Just(1.0), offsets)
}

/// Tables whose squares are within `F`, but near either end of it, and tables whose squares are beyond it.
///
/// The right answer is that for the unscaled rows, or an error.
pub fn extreme_scales<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    let exponents: &[f64] =
        if size_of::<F>() == 4 { &[-80.0, -36.0, 44.0, 80.0] } else { &[-660.0, -428.0, 460.0, 660.0] };
    let scales = select(exponents).prop_map(|exponent| Float::powf(2.0, exponent));
    placed(rows, columns, select(PATTERNS), scales, Just(0.0))
}

/// Tables in which half or most of the values are zero, and some whole rows and columns. See
/// [`SparseTable`](crate::data::SparseTable).
pub fn mostly_zero<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
) -> impl Strategy<Value = Table<F>> {
    let tables =
        placed::<F>(rows, columns, select(PATTERNS), select(&[1.0, 1.0 / 4096.0, 65536.0][..]), Just(0.0));
    (tables, select(&[2, 4, 16][..]), any::<u64>()).prop_map(|(table, one_in, seed)| {
        let draw = |row: usize, column: usize, among| {
            Stream::new(seed).keyed(row as u64).keyed(column as u64).below(among)
        };
        // A third of the rows share five patterns of zeros, so that some copies stay copies.
        let is_kept = |row: usize, column| {
            draw(row, usize::MAX, 12) > 0
                && draw(usize::MAX, column, 12) > 0
                && draw(row % 5 + 5 * draw(row, usize::MAX - 1, 3) * row, column, one_in) == 0
        };
        table.map(|row, column, value| if is_kept(row, column) { value } else { 0.0 })
    })
}

/// Tables of whole numbers whose rank is exactly `rank` or less, so that their covariance is singular.
pub fn low_rank<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
    rank: usize,
) -> impl Strategy<Value = Table<F>> {
    placed(rows, columns, Just(LowRank(rank)), Just(1.0), Just(0.0))
}

fn placed<F: Float>(
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
    patterns: impl Strategy<Value = Pattern>,
    scales: impl Strategy<Value = f64>,
    offsets: impl Strategy<Value = f64>,
) -> impl Strategy<Value = Table<F>> {
    let least = [*rows.start(), *columns.start()];
    assert!(least[1] > 0, "a table needs a column");
    let recipes = (rows, columns, patterns, scales, offsets, any::<u64>()).prop_map(
        move |(rows, columns, pattern, scale, offset, seed)| Recipe {
            table: pattern.table(rows, columns, seed),
            offset,
            scale,
            least,
        },
    );
    Shrinking(recipes)
        .prop_map(|Recipe { table, offset, scale, .. }| table.map(|_, _, value| (value + offset) * scale))
}
