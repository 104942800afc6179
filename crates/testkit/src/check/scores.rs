//! Invariants of quality scores.

use skerry_core::{Float, Rows};

use super::{
    Checked, Details, Place, ascending_rows, distance, ensure, ensure_count, ensure_each, rounding, widened,
};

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
    ensure_count("each row has a label", labels.len(), rows.len())?;
    let slack = rounding::<F>(rows.columns() + scored.len());
    silhouettes_by(|a, b| distance(rows.row(a), rows.row(b)), labels, scored, scores, slack)
}

/// As [`silhouettes`], under any `distance` between two rows, and within `slack`.
///
/// ```
/// use skerry_testkit::check::silhouettes_by;
///
/// let distance = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(silhouettes_by(distance, &[0, 0, 1], &[0, 1, 2], &[0.5, 0.0, 0.0], 1e-9).is_ok());
/// ```
pub fn silhouettes_by<F: Float>(
    distance: impl Fn(usize, usize) -> f64,
    labels: &[i32],
    scored: &[u32],
    scores: &[F],
    slack: f64,
) -> Checked {
    let scored_rows = || scored.iter().map(|&row| row as usize);
    ensure("some row is scored", !scored.is_empty())?;
    ensure_count("each scored row has a score", scores.len(), scored.len())?;
    ascending_rows(scored, labels.len())?;
    let place = |index: usize| Place::Row(scored[index] as usize);
    let own_labels = scored_rows().map(|row| labels[row].into());
    ensure_each("only rows of clusters are scored", place, own_labels, |label| label >= 0.0)?;
    scored_rows().zip(widened(scores)).try_for_each(|(row, score)| {
        let mean_distance = |label: i32| {
            let others = || scored_rows().filter(|&other| labels[other] == label && other != row);
            let sum: f64 = others().map(|other| distance(row, other)).sum();
            sum / others().count() as f64
        };
        let other_labels = scored_rows().map(|other| labels[other]).filter(|&label| label != labels[row]);
        let (a, b) =
            (mean_distance(labels[row]), other_labels.map(mean_distance).fold(f64::INFINITY, f64::min));
        let expected = Some((b - a) / a.max(b)).filter(|score| !score.is_nan()).unwrap_or(0.0);
        Place::Row(row).ensure_near("a score follows the definition", score, expected, slack)
    })
}

/// `listed` holds, by ascending label, the `per_cluster` rows of each cluster that have the least mean `distance` to
/// its others, from the least up. Means within `slack` of each other may come in either order.
///
/// ```
/// use skerry_testkit::check::medoids;
///
/// let distance = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(medoids(distance, &[0, 0, 0, -1, 1], 1, &[1, 4], 0.0).is_ok());
/// assert!(medoids(distance, &[0, 0, 0, -1, 1], 1, &[0, 4], 0.0).is_err());
/// assert!(medoids(distance, &[0, 0, 0, -1, 1], 1, &[1], 0.0).is_err());
/// ```
pub fn medoids(
    distance: impl Fn(usize, usize) -> f64,
    labels: &[i32],
    per_cluster: usize,
    listed: &[u32],
    slack: f64,
) -> Checked {
    let cluster = |row: usize| (0..labels.len()).filter(move |&other| labels[other] == labels[row]);
    let mean = |row: usize| {
        let others = cluster(row).filter(|&other| other != row);
        others.clone().map(|other| distance(row, other)).sum::<f64>() / others.count().max(1) as f64
    };
    for (entry, &row) in listed.iter().enumerate() {
        let (place, earlier) = (Place::Entry(entry), &listed[..entry]);
        let label = labels.get(row as usize).copied().unwrap_or(-1);
        place.ensure("each listed row is in a cluster", label >= 0).found(row.into())?;
        place.ensure("no row is listed twice", !earlier.contains(&row)).found(row.into())?;
        place.ensure("labels ascend", earlier.last().is_none_or(|&last| labels[last as usize] <= label))?;
        let own = mean(row as usize);
        for other in cluster(row as usize).filter(|&other| !earlier.contains(&(other as u32))) {
            place
                .ensure_at_most("no row left has a smaller mean distance", own, mean(other), slack)
                .other(Place::Row(other))?;
        }
    }
    (0..labels.len()).filter(|&row| labels[row] >= 0).try_for_each(|row| {
        let found = listed.iter().filter(|&&other| labels[other as usize] == labels[row]).count();
        let expected = cluster(row).count().min(per_cluster);
        Place::Cluster(labels[row] as usize).ensure_near(
            "each cluster has its number of rows",
            found as f64,
            expected as f64,
            0.0,
        )
    })
}
