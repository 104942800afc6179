//! The statistics of `f32` rows that stay in the cache, by the corrected two-pass algorithm (Chan, Golub and
//! LeVeque, 1983).
//!
//! A second pass over such rows is cheap, and with compensated sums it needs no `f64`, which a chip would have to
//! emulate.

use skerry_core::{
    __private::add_carried, Exec, Float, Known, Result, Rows, Shape, layout, scratch::product,
};
use skerry_kernels::dispatch;

use super::affine::Statistics;
use crate::columns::{for_runs, joined_len, joined_rows, widen};

/// Beyond so many values, the second pass costs a server more than `f64` does. Their squares cannot overflow.
const MOST_VALUES: usize = 1 << 13;

/// A column with a range under `SMALL` is magnified, so that its squares do not underflow. A power of two changes
/// no digit.
const SMALL: f64 = 1.0 / (1u64 << 40) as f64;
const MAGNIFIER: f64 = (1u128 << 70) as f64;

/// Whether rows of this `shape` take two passes.
pub(super) const fn suits<F: Float>(shape: Shape) -> bool {
    size_of::<F>() == 4 && product(&[shape.rows, shape.columns]) <= MOST_VALUES
}

layout! {
    /// Each of these has a *lane* for every value of a joined row.
    pub(super) struct Lanes<F>(len: usize) {
        origins: [F; len],
        lows: [F; len],
        highs: [F; len],
        magnifiers: [F; len],
        /// With c = (value − origin) × magnifier: Σ c and Σ c², and what rounding has dropped from each.
        sums: [F; len],
        squares: [F; len],
        sum_carries: [F; len],
        square_carries: [F; len],
    }
}

/// The words of scratch for so many `columns`, or fewer.
pub(super) const fn scratch_len<F: Float>(columns: usize) -> usize {
    if size_of::<F>() == 4 { Lanes::<F>::len(joined_len(columns)) } else { 0 }
}

/// Checks the values, and gives the statistics of each column.
#[inline(always)]
pub(super) fn statistics<F: Float>(
    rows: Rows<'_, F>,
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<impl Fn(usize) -> Statistics<F>> {
    let (columns, count) = (rows.columns(), F::of_usize(rows.len()));
    let len = joined_rows(rows) * columns;
    scratch[..Lanes::<F>::len(len)].fill(0);
    let Lanes { origins, lows, highs, magnifiers, sums, squares, sum_carries, square_carries } =
        Lanes::<F>::carve(scratch, len);
    for lane in 0..len {
        let first = rows.row(0)[lane % columns];
        (origins[lane], lows[lane], highs[lane]) = (first, first, first);
    }

    dispatch!(exec, _simd => for_runs(rows, len, #[inline(always)] |at, values| {
        survey(values, &origins[at..], &mut sums[at..], &mut lows[at..], &mut highs[at..]);
    }));
    for lane in columns..len {
        let (column, low, high) = (lane % columns, lows[lane], highs[lane]);
        sums[column] += sums[lane];
        widen(&mut lows[column], &mut highs[column], low, high);
    }
    for column in 0..columns {
        let mean = origins[column] + sums[column] / count;
        // A NaN slips past the range, but not past the mean.
        if !F::all_within(&[lows[column], highs[column], mean], F::LARGEST_INPUT) {
            rows.check(exec)?;
        }
        let magnifier = if highs[column] - lows[column] < F::of(SMALL) { F::of(MAGNIFIER) } else { F::ONE };
        for lane in (column..len).step_by(columns) {
            (origins[lane], magnifiers[lane], sums[lane]) = (mean, magnifier, F::ZERO);
        }
    }

    dispatch!(exec, _simd => for_runs(rows, len, #[inline(always)] |at, values| {
        let (origins, magnifiers) = (&origins[at..], &magnifiers[at..]);
        add_deviations(values, origins, magnifiers, &mut sums[at..], &mut sum_carries[at..], &mut squares[at..], &mut square_carries[at..]);
    }));
    for lane in columns..len {
        let (column, sum, square) = (lane % columns, sums[lane], squares[lane]);
        square_carries[column] += square_carries[lane];
        add_carried(&mut sums[column], &mut sum_carries[column], sum);
        add_carried(&mut squares[column], &mut square_carries[column], square);
    }
    Ok(move |column: usize| {
        let (shift, magnifier) = (sums[column] / count, magnifiers[column]);
        let rest = square_carries[column] - shift * sums[column];
        Statistics {
            low: lows[column],
            high: highs[column],
            mean: origins[column] + shift / magnifier,
            deviation: root_mean(squares[column], rest, count) / magnifier,
        }
    })
}

/// √((`sum` + `rest`) / `count`), or 0. A Newton step from the exact residual leaves it a single rounding.
#[inline(always)]
fn root_mean<F: Float>(sum: F, rest: F, count: F) -> F {
    let mean = (sum + rest) / count;
    if mean < F::TINY {
        return F::ZERO;
    }
    let root = mean.sqrt();
    let (square, square_error) = exact_product(root, root);
    let (total, total_error) = exact_product(square, count);
    root + ((sum - total + rest - total_error) / count - square_error) / (root + root)
}

/// The product of two `f32`, and what rounding dropped from it (Dekker, 1971).
#[inline(never)]
fn exact_product<F: Float>(a: F, b: F) -> (F, F) {
    let halves = |value: F| {
        let spread = value * F::of(4097.0);
        let high = spread - (spread - value);
        (high, value - high)
    };
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    (a * b, a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low)
}

// Slices that are arguments are known not to overlap. With equal lengths too, these two loops are vectorised.
#[inline(always)]
fn survey<F: Float>(values: &[F], origins: &[F], sums: &mut [F], lows: &mut [F], highs: &mut [F]) {
    let len = values.len();
    let (origins, sums, lows, highs) =
        (&origins[..len], &mut sums[..len], &mut lows[..len], &mut highs[..len]);
    for lane in 0..len {
        sums[lane] += values[lane] - origins[lane];
        widen(&mut lows[lane], &mut highs[lane], values[lane], values[lane]);
    }
}

#[inline(always)]
fn add_deviations<F: Float>(
    values: &[F],
    origins: &[F],
    magnifiers: &[F],
    sums: &mut [F],
    sum_carries: &mut [F],
    squares: &mut [F],
    square_carries: &mut [F],
) {
    let len = values.len();
    let (origins, magnifiers, sums, squares) =
        (&origins[..len], &magnifiers[..len], &mut sums[..len], &mut squares[..len]);
    let (sum_carries, square_carries) = (&mut sum_carries[..len], &mut square_carries[..len]);
    for lane in 0..len {
        let centered = (values[lane] - origins[lane]) * magnifiers[lane];
        add_carried(&mut sums[lane], &mut sum_carries[lane], centered);
        add_carried(&mut squares[lane], &mut square_carries[lane], centered * centered);
    }
}
