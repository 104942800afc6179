//! Invariants of cluster labels.

use skerry_core::{Float, NOISE, Rows};

use super::{Checked, Place, ensure, ensure_each, rounding, squared_distance};

/// Every label is noise or in `0..clusters`, and no cluster is empty.
///
/// ```
/// use skerry_testkit::check;
///
/// assert!(check::labels(&[1, -1, 0], 2).is_ok());
/// assert!(check::labels(&[2, -1, 0], 3).is_err());
/// ```
pub fn labels(labels: &[i32], clusters: usize) -> Checked {
    let valid = |row: usize| labels[row] == NOISE || (labels[row] as usize) < clusters;
    ensure_each("a label is noise or a cluster's number", Place::Row, labels.len(), valid)?;
    ensure_each("every cluster has a row", Place::Cluster, clusters, |cluster| {
        labels.contains(&(cluster as i32))
    })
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
    ensure("both label the same rows", first.len() == second.len())?;
    ensure_each("both have the same noise", Place::Row, first.len(), |row| {
        (first[row] == NOISE) == (second[row] == NOISE)
    })?;
    let founder = |labels: &[i32], row: usize| labels.iter().position(|&label| label == labels[row]);
    ensure_each("both group the same rows", Place::Row, first.len(), |row| {
        founder(first, row) == founder(second, row)
    })
}

/// Every row is labelled with a centre that no other is nearer than, up to rounding.
///
/// ```
/// use skerry_testkit::check::{Place, nearest_centers};
///
/// let (rows, centers) = ([[1.0], [8.0]], [[0.0], [10.0]]);
/// assert!(nearest_centers((&rows).into(), (&centers).into(), &[0, 1]).is_ok());
/// assert_eq!(nearest_centers((&rows).into(), (&centers).into(), &[0, 0]).unwrap_err().place, Place::Row(1));
/// ```
pub fn nearest_centers<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) -> Checked {
    ensure("each row has a label", labels.len() == rows.len())?;
    ensure("centres are as long as rows", centers.columns() == rows.columns())?;
    ensure_each("a label is a centre's number", Place::Row, rows.len(), |row| {
        (labels[row] as usize) < centers.len()
    })?;
    ensure_each("no centre is nearer than a row's own", Place::Row, rows.len(), |row| {
        let own = squared_distance(rows.row(row), centers.row(labels[row] as usize));
        // Squares below the least normal number have lost their digits.
        let limit = own * (1.0 - rounding::<F>(rows.columns())) - F::TINY.as_f64();
        centers.iter().all(|center| squared_distance(rows.row(row), center) >= limit)
    })
}
