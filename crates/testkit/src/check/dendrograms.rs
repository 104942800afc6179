//! Invariants of dendrograms, as SciPy's linkage matrix: two clusters, a height and a size for each merge.

use super::{Checked, Place, ensure, ensure_each};

/// The merges join so many `rows` into one tree, with the right sizes.
///
/// ```
/// use skerry_testkit::check::linkage_matrix;
///
/// assert!(linkage_matrix(3, &[0.0, 2.0, 1.5, 2.0, /**/ 1.0, 3.0, 4.0, 3.0]).is_ok());
/// assert!(linkage_matrix(3, &[0.0, 2.0, 1.5, 2.0, /**/ 2.0, 3.0, 4.0, 3.0]).is_err());
/// ```
pub fn linkage_matrix(rows: usize, matrix: &[f64]) -> Checked {
    ensure("there is one merge fewer than there are rows", matrix.len() + 4 == 4 * rows)?;
    let merges = matrix.as_chunks::<4>().0;
    ensure_each(
        "a merge joins two earlier clusters, the lower number first",
        Place::Merge,
        merges.len(),
        |merge| {
            let [a, b, ..] = merges[merge];
            [a, b].iter().all(|&number| number == number as usize as f64)
                && a < b
                && b < (rows + merge) as f64
        },
    )?;
    ensure_each("no cluster merges twice", Place::Merge, merges.len(), |merge| {
        merges[..merge]
            .iter()
            .all(|earlier| earlier[..2].iter().all(|cluster| !merges[merge][..2].contains(cluster)))
    })?;
    ensure_each("a height is finite and not negative", Place::Merge, merges.len(), |merge| {
        (0.0..f64::INFINITY).contains(&merges[merge][2])
    })?;
    let size = |cluster: f64| (cluster as usize).checked_sub(rows).map_or(1.0, |merge| merges[merge][3]);
    ensure_each("sizes add up", Place::Merge, merges.len(), |merge| {
        let [a, b, _, total] = merges[merge];
        total == size(a) + size(b)
    })
}

/// A [`linkage_matrix`] whose every merge is one that the naive algorithm could have made: its height is its
/// clusters' `distance`, and no two clusters at that time are nearer. So any way of breaking ties passes.
///
/// `distance` takes two cluster numbers. `slack` gives the rounding error that is allowed at a height.
///
/// ```
/// use skerry_testkit::check::nearest_pairs_merge;
///
/// // Single linkage of 0, 1 and 5, where cluster 3 is the first merge.
/// let distance = |a: usize, b: usize| if a + b == 1 { 1.0 } else if a + b == 2 { 5.0 } else { 4.0 };
/// assert!(nearest_pairs_merge(&[0.0, 1.0, 1.0, 2.0, /**/ 2.0, 3.0, 4.0, 3.0], distance, |_| 0.0).is_ok());
/// assert!(nearest_pairs_merge(&[1.0, 2.0, 4.0, 2.0, /**/ 0.0, 3.0, 4.0, 3.0], distance, |_| 0.0).is_err());
/// ```
pub fn nearest_pairs_merge(
    matrix: &[f64],
    distance: impl Fn(usize, usize) -> f64,
    slack: impl Fn(f64) -> f64,
) -> Checked {
    let merges = matrix.as_chunks::<4>().0;
    linkage_matrix(merges.len() + 1, matrix)?;
    ensure_each(
        "a height is the distance between the merged clusters",
        Place::Merge,
        merges.len(),
        |merge| {
            let [a, b, height, _] = merges[merge];
            (distance(a as usize, b as usize) - height).abs() <= slack(height)
        },
    )?;
    ensure_each("no two clusters are nearer than those that merge", Place::Merge, merges.len(), |merge| {
        let lowest = merges[merge][2] - slack(merges[merge][2]);
        // The clusters that have been made, and are yet to merge.
        let later = merges[merge..].iter().flat_map(|&[a, b, ..]| [a as usize, b as usize]);
        let clusters = later.filter(|&cluster| cluster <= merges.len() + merge);
        clusters.clone().all(|a| clusters.clone().all(|b| a >= b || distance(a, b) >= lowest))
    })
}

/// The `labels` are the groups that the first merges of a [`linkage_matrix`] make, when so many `clusters` are left.
///
/// ```
/// use skerry_testkit::check::dendrogram_cut;
///
/// let matrix = [0.0, 2.0, 1.5, 2.0, /**/ 1.0, 3.0, 4.0, 3.0];
/// assert!(dendrogram_cut(&matrix, &[0, 1, 0], 2).is_ok());
/// assert!(dendrogram_cut(&matrix, &[0, 0, 1], 2).is_err());
/// ```
pub fn dendrogram_cut(matrix: &[f64], labels: &[i32], clusters: usize) -> Checked {
    let (rows, merges) = (labels.len(), matrix.as_chunks::<4>().0);
    linkage_matrix(rows, matrix)?;
    super::labels(labels, clusters)?;
    ensure_each("a cut leaves no noise", Place::Row, rows, |row| labels[row] >= 0)?;
    let label = |mut cluster: usize| {
        while cluster >= rows {
            cluster = merges[cluster - rows][0] as usize;
        }
        labels[cluster]
    };
    ensure_each("a merge below the cut joins rows of one label", Place::Merge, rows - clusters, |merge| {
        label(merges[merge][0] as usize) == label(merges[merge][1] as usize)
    })
}
