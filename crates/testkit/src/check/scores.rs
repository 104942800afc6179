//! Invariants of quality scores.

use skerry_core::{Float, Rows};

use super::{Checked, Place, ascending_rows, distance, ensure, ensure_count, ensure_each, rounding, widened};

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
    ensure("some row is scored", !scored.is_empty())?;
    ensure_count("each scored row has a score", scores.len(), scored.len())?;
    ensure_count("each row has a label", labels.len(), rows.len())?;
    ascending_rows(scored, rows.len())?;
    let place = |index: usize| Place::Row(scored[index] as usize);
    let own_labels = scored_rows().map(|row| labels[row].into());
    ensure_each("only rows of clusters are scored", place, own_labels, |label| label >= 0.0)?;
    scored_rows().zip(widened(scores)).try_for_each(|(row, score)| {
        let mean_distance = |label: i32| {
            let others = || scored_rows().filter(|&other| labels[other] == label && other != row);
            let sum: f64 = others().map(|other| distance(rows.row(row), rows.row(other))).sum();
            sum / others().count() as f64
        };
        let other_labels = scored_rows().map(|other| labels[other]).filter(|&label| label != labels[row]);
        let (a, b) =
            (mean_distance(labels[row]), other_labels.map(mean_distance).fold(f64::INFINITY, f64::min));
        let expected = Some((b - a) / a.max(b)).filter(|score| !score.is_nan()).unwrap_or(0.0);
        let slack = rounding::<F>(rows.columns() + scored.len());
        Place::Row(row).ensure_near("a score follows the definition", score, expected, slack)
    })
}
