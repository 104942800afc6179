//! Rows that lie far out: too few for a segment or for the sample, and so looked for among all the rows.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::zeroed, Float, Result, Rows};

use super::segments::centers;
use crate::stability::FEWEST;

fn distance<F: Float>(a: &[F], b: impl Iterator<Item = f64>) -> f64 {
    Float::sqrt(a.iter().zip(b).map(|(a, b)| (a.as_f64() - b) * (a.as_f64() - b)).sum::<f64>())
}

/// Of some `standardized` rows, those beyond an empty shell round all the others, ascending: a group that lies
/// together, and strays that are too few for one. Each is at most a twentieth of the rows.
pub(super) fn far_rows<F: Float>(standardized: Rows<'_, F>) -> Result<(Vec<usize>, Vec<usize>)> {
    /// The least ratios of the shell's two radii. The last few rows of a long tail lie far apart by chance.
    const SHELLS: [f64; 2] = [1.3, 3.0];
    let (mut norms, most) = (zeroed::<f64>(standardized.len())?, standardized.len() / 20);
    let norm = |row: usize| distance(standardized.row(row), core::iter::repeat(0.0));
    norms.iter_mut().enumerate().for_each(|(row, slot)| *slot = norm(row));
    norms.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).0.sort_unstable_by(|a, b| b.total_cmp(a));
    let ratio = |size: &usize| norms[size - 1] / norms[*size].max(f64::MIN_POSITIVE);
    let [group, strays] =
        [(FEWEST..most + 1, SHELLS[0]), (1..FEWEST.min(most + 1), SHELLS[1])].map(|(sizes, shell)| {
            let size = sizes.filter(|size| ratio(size) >= shell).max_by(|a, b| ratio(a).total_cmp(&ratio(b)));
            size.map_or(Vec::new(), |size| (0..norms.len()).filter(|&row| norm(row) > norms[size]).collect())
        });

    // A long tail has no such shell, or spreads wider than it.
    let size = group.len();
    let mean = |of: &dyn Fn(&[F]) -> f64| {
        group.iter().map(|&row| of(standardized.row(row))).sum::<f64>() / size as f64
    };
    let center: Vec<f64> =
        (0..standardized.columns()).map(|column| mean(&|row| row[column].as_f64())).collect();
    let is_together =
        size > 0 && mean(&|row| distance(row, center.iter().copied())) < norms[size - 1] - norms[size];
    Ok((if is_together { group } else { Vec::new() }, strays))
}

/// Each row's distance from its segment's centre, in radii. An outlier can get a segment of its own, so the rows of
/// a tiny one are measured from the nearest that is not.
pub(super) fn anomalies<F: Float>(rows: Rows<'_, F>, labels: &[i32]) -> Result<Vec<F>> {
    let (centers, sizes) = centers(rows, labels);
    let away = |row: &[F], segment: usize| distance(row, centers[segment * row.len()..].iter().copied());
    let mut radii = vec![0.0; sizes.len()];
    for (row, own) in rows.iter().zip(labels.iter().map(|&label| label as usize)) {
        radii[own] += away(row, own) * away(row, own) / sizes[own] as f64;
    }
    radii.iter_mut().for_each(|radius| *radius = Float::sqrt(*radius));

    let mut scores = zeroed(rows.len())?;
    for ((row, &label), score) in rows.iter().zip(labels).zip(&mut scores) {
        let mut from = label as usize;
        if sizes[from] < FEWEST {
            let others = (0..sizes.len()).filter(|&other| sizes[other] >= FEWEST && radii[other] > 0.0);
            from = others.min_by(|&a, &b| away(row, a).total_cmp(&away(row, b))).unwrap_or(from);
        }
        *score = F::of(if radii[from] > 0.0 { away(row, from) / radii[from] } else { 0.0 });
    }
    Ok(scores)
}
