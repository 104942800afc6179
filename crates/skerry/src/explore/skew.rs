//! Whether the columns have long tails, which a power transform should draw in.

use alloc::vec::Vec;

use skerry_core::{Float, Rows};

/// From this skewness on, a column's few extreme rows would decide the segments.
const HEAVY_SKEW: f64 = 2.0;
/// How many times the sum of their deviations apart two sides of a column are groups. Halves of an even spread are
/// 1.7 times apart, and a tail is nearer still to the rest.
const APART: f64 = 2.5;
/// The fewest rows of a group.
const FEWEST: usize = 10;

/// The standardised columns with a long tail.
///
/// A small group far along a column skews it too, and a transform would blur that group. Since all the columns
/// are transformed or none, there are no tails to report if more columns have such a group.
pub(super) fn long_tailed<F: Float>(rows: Rows<'_, F>, sample: &[usize]) -> Vec<usize> {
    let is_grouped =
        |&column: &usize| has_two_groups(sample.iter().map(|&row| rows.row(row)[column].as_f64()).collect());
    let skewed = (0..rows.columns()).filter(|&column| is_heavily_skewed(rows, column));
    let (grouped, tailed): (Vec<usize>, Vec<usize>) = skewed.partition(is_grouped);
    if grouped.len() > tailed.len() { Vec::new() } else { tailed }
}

/// A column of a few values, such as yes and no, never is.
fn is_heavily_skewed<F: Float>(rows: Rows<'_, F>, column: usize) -> bool {
    const FEW: usize = 10;
    let (mut cubes, mut seen) = (0.0, Vec::new());
    for value in rows.iter().map(|row| row[column].as_f64()) {
        cubes += value * value * value;
        if seen.len() <= FEW && !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen.len() > FEW && cubes.abs() > HEAVY_SKEW * rows.len() as f64
}

/// Whether the cut that leaves the least variance (Otsu, 1979) has a compact group on each side.
fn has_two_groups(mut values: Vec<f64>) -> bool {
    values.sort_unstable_by(f64::total_cmp);
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let (mut below, mut best) = (0.0, (0.0, 0));
    for cut in 1..values.len() {
        below += values[cut - 1];
        let excess = below - total * cut as f64 / count;
        let explained = excess * excess / (cut as f64 * (count - cut as f64));
        if explained > best.0 {
            best = (explained, cut);
        }
    }
    let (low, high) = values.split_at(best.1);
    let [(from, low_spread), (to, high_spread)] = [low, high].map(|side| {
        let mean = side.iter().sum::<f64>() / side.len() as f64;
        let squares: f64 = side.iter().map(|value| (value - mean) * (value - mean)).sum();
        (mean, Float::sqrt(squares / side.len() as f64))
    });
    low.len().min(high.len()) >= FEWEST.max(values.len() / 100)
        && to - from >= APART * (low_spread + high_spread)
}
