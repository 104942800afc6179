//! Invariants of cluster labels.

use skerry_core::{Float, NOISE, Rows};

use super::{Checked, ensure, ensure_each, rounding, squared_distance};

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
    ensure_each("a label is noise or a cluster's number", labels.len(), valid)?;
    ensure("every cluster has a row", (0..clusters).all(|cluster| labels.contains(&(cluster as i32))))
}

/// Every row is labelled with a centre that no other is nearer than, up to rounding.
///
/// ```
/// use skerry_testkit::check::nearest_centers;
///
/// let (rows, centers) = ([[1.0], [8.0]], [[0.0], [10.0]]);
/// assert!(nearest_centers((&rows).into(), (&centers).into(), &[0, 1]).is_ok());
/// assert_eq!(nearest_centers((&rows).into(), (&centers).into(), &[0, 0]).unwrap_err().row, Some(1));
/// ```
pub fn nearest_centers<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) -> Checked {
    ensure("each row has a label", labels.len() == rows.len())?;
    ensure_each("a label is a centre's number", rows.len(), |row| (labels[row] as usize) < centers.len())?;
    ensure_each("no centre is nearer than a row's own", rows.len(), |row| {
        let own = squared_distance(rows.row(row), centers.row(labels[row] as usize));
        let limit = own * (1.0 - rounding::<F>(rows.columns()));
        centers.iter().all(|center| squared_distance(rows.row(row), center) >= limit)
    })
}
