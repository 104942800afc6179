//! Equal rows, which must not pass for a dense place unless they are one.

use alloc::vec::Vec;
use core::cmp::Ordering;

use skerry_core::{Float, Rows};

/// So many times the usual number of copies are a heap that means something, such as customers who bought nothing.
const HEAP: usize = 10;

/// The `sample` of the `rows`, in sets of equal rows.
pub(super) fn sets<F: Float>(rows: Rows<'_, F>, sample: &[usize]) -> Vec<Vec<usize>> {
    let mut sorted = sample.to_vec();
    sorted.sort_by(|&a, &b| rows.row(a).partial_cmp(rows.row(b)).unwrap_or(Ordering::Equal));
    sorted.chunk_by(|&a, &b| rows.row(a) == rows.row(b)).map(Vec::from).collect()
}

/// The distinct values of a `column` in the `sample`, ascending, and the least step between two.
pub(crate) fn levels<F: Float>(rows: Rows<'_, F>, sample: &[usize], column: usize) -> (Vec<f64>, f64) {
    let mut levels: Vec<f64> = sample.iter().map(|&row| rows.row(row)[column].as_f64()).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let step = levels.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
    (levels, step)
}

/// The rows of the `sample` that count as independent, ascending. Where a column is too fine for rows to be equal by
/// chance, a row that was written down several times counts once.
pub(crate) fn independent<F: Float>(rows: Rows<'_, F>, sample: &[usize]) -> Vec<usize> {
    let is_fine = |column: usize| {
        let (levels, step) = levels(rows, sample, column);
        levels.len() >= 20 && levels[levels.len() - 1] - levels[0] > 2.0 * levels.len() as f64 * step
    };
    let mut kept = sample.to_vec();
    if (0..rows.columns()).any(is_fine) {
        let mut sets = sets(rows, sample);
        sets.sort_by_key(Vec::len);
        let usual = sets[sets.len() / 2].len();
        let stride = |set: &[usize]| if set.len() >= HEAP * usual { usual } else { set.len() };
        kept = sets.iter().flat_map(|set| set.iter().step_by(stride(set))).copied().collect();
    }
    kept.sort_unstable();
    kept
}

/// The values of the `sample` of the `rows`, row after row.
pub(crate) fn gather<F: Float>(rows: Rows<'_, F>, sample: &[usize]) -> Vec<F> {
    sample.iter().flat_map(|&row| rows.row(row)).copied().collect()
}
