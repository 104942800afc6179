//! Rows that lie far out: too few for a segment or for the sample, and so looked for among all the rows.

use alloc::vec::Vec;

use skerry_core::{__private::zeroed, Exec, Float, Result, Rows};
use skerry_mixture::KMeansFit;

/// The fewest rows that make a group.
const FEWEST: usize = 10;

fn distance<F: Float>(a: &[F], b: impl Iterator<Item = f64>) -> f64 {
    Float::sqrt(a.iter().zip(b).map(|(a, b)| (a.as_f64() - b) * (a.as_f64() - b)).sum::<f64>())
}

/// At most a twentieth of some `standardized` rows, ascending, that lie together beyond an empty shell round all
/// the others. A long tail has no such shell, or spreads wider than it.
pub(super) fn far_group<F: Float>(standardized: Rows<'_, F>) -> Result<Vec<usize>> {
    /// The least ratio of the shell's two radii.
    const SHELL: f64 = 1.3;
    let (mut norms, most) = (zeroed::<f64>(standardized.len())?, standardized.len() / 20);
    let norm = |row: usize| distance(standardized.row(row), core::iter::repeat(0.0));
    norms.iter_mut().enumerate().for_each(|(row, slot)| *slot = norm(row));
    norms.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).0.sort_unstable_by(|a, b| b.total_cmp(a));
    let ratio = |size: &usize| norms[size - 1] / norms[*size].max(f64::MIN_POSITIVE);
    let sizes = (FEWEST..=most).filter(|size| ratio(size) >= SHELL);
    let Some(size) = sizes.max_by(|a, b| ratio(a).total_cmp(&ratio(b))) else { return Ok(Vec::new()) };

    let mut group: Vec<usize> = zeroed(size)?;
    let beyond = (0..standardized.len()).filter(|&row| norm(row) > norms[size]);
    group.iter_mut().zip(beyond).for_each(|(slot, row)| *slot = row);
    let mean = |of: &dyn Fn(&[F]) -> f64| {
        group.iter().map(|&row| of(standardized.row(row))).sum::<f64>() / size as f64
    };
    let center: Vec<f64> =
        (0..standardized.columns()).map(|column| mean(&|row| row[column].as_f64())).collect();
    let is_together = mean(&|row| distance(row, center.iter().copied())) < norms[size - 1] - norms[size];
    Ok(if is_together { group } else { Vec::new() })
}

/// Each row's distance from its segment's centre, in radii. An outlier can get a segment of its own, so the rows of
/// a tiny one are measured from the nearest that is not.
pub(super) fn anomalies<F: Float>(
    rows: Rows<'_, F>,
    segments: &KMeansFit<F>,
    exec: Exec<'_>,
) -> Result<Vec<F>> {
    let model = segments.model();
    let mut scores = model.anomaly_scores_with(rows, exec)?;
    let is_tiny = |segment: usize| model.sizes()[segment] < F::of_usize(FEWEST);
    for (row, _) in segments.labels().iter().enumerate().filter(|&(_, &label)| is_tiny(label as usize)) {
        let others = model.radii().enumerate().filter(|&(other, radius)| !is_tiny(other) && radius > F::ZERO);
        let away =
            |other| distance(rows.row(row), model.centers().row(other).iter().map(|value| value.as_f64()));
        let nearest = others.map(|(other, radius)| (away(other), radius)).min_by(|a, b| a.0.total_cmp(&b.0));
        scores[row] = nearest.map_or(scores[row], |(away, radius)| F::of(away) / radius);
    }
    Ok(scores)
}
