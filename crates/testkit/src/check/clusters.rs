//! Invariants of cluster labels.

use skerry_core::{Float, NOISE, Rows};

use super::{Checked, Details, Place, distance, ensure_count, ensure_each, rounding, widened};

/// Every label is noise or in `0..clusters`, and no cluster is empty.
///
/// ```
/// use skerry_testkit::check;
///
/// assert!(check::labels(&[1, -1, 0], 2).is_ok());
/// assert!(check::labels(&[2, -1, 0], 3).is_err());
/// ```
pub fn labels(labels: &[i32], clusters: usize) -> Checked {
    label_range(labels, clusters)?;
    (0..clusters).try_for_each(|cluster| {
        Place::Cluster(cluster).ensure("every cluster has a row", labels.contains(&(cluster as i32)))
    })
}

/// Every label is noise or in `0..clusters`.
pub(super) fn label_range(labels: &[i32], clusters: usize) -> Checked {
    ensure_each(
        "a label is noise or a cluster's number",
        Place::Row,
        labels.iter().map(|&label| label.into()),
        |label| (NOISE.into()..clusters as f64).contains(&label),
    )
}

/// Two labellings have the same clusters, however they are numbered, and the same noise.
///
/// ```
/// use skerry_testkit::check::{Place, same_partition};
///
/// assert!(same_partition(&[0, 0, 1, -1], &[1, 1, 0, -1]).is_ok());
/// assert_eq!(same_partition(&[0, 0, 1, -1], &[1, 0, 0, -1]).unwrap_err().place, Place::Row(1));
/// ```
pub fn same_partition(first: &[i32], second: &[i32]) -> Checked {
    ensure_count("both label the same rows", second.len(), first.len())?;
    for (row, (&a, &b)) in first.iter().zip(second).enumerate() {
        Place::Row(row).ensure("both have the same noise", (a == NOISE) == (b == NOISE))?;
    }
    (0..first.len()).try_for_each(|row| {
        let founder = |labels: &[i32]| labels.iter().position(|&label| label == labels[row]).unwrap_or(row);
        let (a, b) = (founder(first), founder(second));
        Place::Row(row).ensure("both group the same rows", a == b).other(Place::Row(a.min(b)))
    })
}

/// The centres are finite, and every row is labelled with one that no other is nearer than, up to rounding.
///
/// ```
/// use skerry_testkit::check::{Place, nearest_centers};
///
/// let (rows, centers) = ([[1.0], [8.0]], [[0.0], [10.0]]);
/// assert!(nearest_centers((&rows).into(), (&centers).into(), &[0, 1]).is_ok());
/// assert_eq!(nearest_centers((&rows).into(), (&centers).into(), &[0, 0]).unwrap_err().place, Place::Row(1));
/// ```
pub fn nearest_centers<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) -> Checked {
    labeled_centers(rows, centers, labels)?;
    for (row, (values, &label)) in rows.iter().zip(labels).enumerate() {
        let own = distance(values, centers.row(label as usize));
        // A root halves the relative error of a sum of squares.
        let slack = own * rounding::<F>(rows.columns()) / 2.0;
        for (cluster, center) in centers.iter().enumerate() {
            Place::Row(row)
                .ensure_at_most("no centre is nearer than a row's own", own, distance(values, center), slack)
                .other(Place::Cluster(cluster))?;
        }
    }
    Ok(())
}

/// The centres are finite and as long as the rows, and each row's label is the number of one.
pub(super) fn labeled_centers<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) -> Checked {
    ensure_count("each row has a label", labels.len(), rows.len())?;
    ensure_count("centres are as long as rows", centers.columns(), rows.columns())?;
    for (cluster, center) in centers.iter().enumerate() {
        ensure_each("a centre is finite", |_| Place::Cluster(cluster), widened(center), f64::is_finite)?;
    }
    ensure_each(
        "a label is a centre's number",
        Place::Row,
        labels.iter().map(|&label| label.into()),
        |label| (0.0..centers.len() as f64).contains(&label),
    )
}
