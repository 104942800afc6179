//! Invariants of quality scores.

use skerry_core::{Float, Rows};

use super::{Checked, Place, ascending_rows, ensure, ensure_each, rounding, squared_distance};

/// Each of `scores` is the silhouette, by its definition and up to rounding, of its row among the `scored` ones.
///
/// ```
/// use skerry_testkit::check::silhouettes;
///
/// let rows = [[0.0], [2.0], [4.0]];
/// assert!(silhouettes((&rows).into(), &[0, 0, 1], &[0, 1, 2], &[0.5, 0.0, 0.0]).is_ok());
/// assert!(silhouettes((&rows).into(), &[0, 0, 1], &[0, 1, 2], &[0.5, 0.0, 1.0]).is_err());
/// ```
pub fn silhouettes<F: Float>(rows: Rows<'_, F>, labels: &[i32], scored: &[u32], scores: &[F]) -> Checked {
    let scored_rows = || scored.iter().map(|&row| row as usize);
    ensure("each scored row has a score", scores.len() == scored.len())?;
    ensure("each row has a label", labels.len() == rows.len())?;
    ascending_rows(scored, rows.len())?;
    let place = |index: usize| Place::Row(scored[index] as usize);
    ensure_each("only rows of clusters are scored", place, scored.len(), |index| {
        labels[scored[index] as usize] >= 0
    })?;
    ensure_each("a score follows the definition", place, scored.len(), |index| {
        let row = scored[index] as usize;
        let mean_distance = |label: i32| {
            let others = || scored_rows().filter(|&other| labels[other] == label && other != row);
            let sum: f64 =
                others().map(|other| Float::sqrt(squared_distance(rows.row(row), rows.row(other)))).sum();
            sum / others().count() as f64
        };
        let other_labels = scored_rows().map(|other| labels[other]).filter(|&label| label != labels[row]);
        let (a, b) =
            (mean_distance(labels[row]), other_labels.map(mean_distance).fold(f64::INFINITY, f64::min));
        let expected = Some((b - a) / a.max(b)).filter(|score| !score.is_nan()).unwrap_or(0.0);
        (scores[index].as_f64() - expected).abs() <= rounding::<F>(rows.columns() + scored.len())
    })
}
