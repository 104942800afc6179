//! Invariants of dendrograms, as SciPy's linkage matrix: two clusters, a height and a size for each merge.

use super::{Checked, Details, Place, ensure_count, ensure_each};

/// The merges join so many `rows` into one tree, with the right sizes.
///
/// ```
/// use skerry_testkit::check::linkage_matrix;
///
/// assert!(linkage_matrix(3, &[0.0, 2.0, 1.5, 2.0, /**/ 1.0, 3.0, 4.0, 3.0]).is_ok());
/// assert!(linkage_matrix(3, &[0.0, 2.0, 1.5, 2.0, /**/ 2.0, 3.0, 4.0, 3.0]).is_err());
/// ```
pub fn linkage_matrix(rows: usize, matrix: &[f64]) -> Checked {
    let merges = matrix.as_chunks::<4>().0;
    ensure_count("each merge has four values", matrix.len(), matrix.len().next_multiple_of(4))?;
    Place::Whole.ensure_near(
        "there is one merge fewer than there are rows",
        merges.len() as f64,
        rows as f64 - 1.0,
        0.0,
    )?;
    let size = |cluster: f64| (cluster as usize).checked_sub(rows).map_or(1.0, |merge| merges[merge][3]);
    for (merge, &[a, b, height, total]) in merges.iter().enumerate() {
        let place = Place::Merge(merge);
        for (cluster, end) in [(b, (rows + merge) as f64), (a, b)] {
            let holds = cluster == cluster as usize as f64 && cluster < end;
            place
                .ensure("a merge joins two earlier clusters, the lower number first", holds)
                .found(cluster)?;
            for (before, earlier) in merges[..merge].iter().enumerate() {
                let is_free = !earlier[..2].contains(&cluster);
                place
                    .ensure("no cluster merges twice", is_free)
                    .found(cluster)
                    .other(Place::Merge(before))?;
            }
        }
        place
            .ensure("a height is finite and not negative", (0.0..f64::INFINITY).contains(&height))
            .found(height)?;
        place.ensure_near("sizes add up", total, size(a) + size(b), 0.0)?;
    }
    Ok(())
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
/// assert!(nearest_pairs_merge(3, &[0.0, 1.0, 1.0, 2.0, /**/ 2.0, 3.0, 4.0, 3.0], distance, |_| 0.0).is_ok());
/// assert!(nearest_pairs_merge(3, &[1.0, 2.0, 4.0, 2.0, /**/ 0.0, 3.0, 4.0, 3.0], distance, |_| 0.0).is_err());
/// ```
pub fn nearest_pairs_merge(
    rows: usize,
    matrix: &[f64],
    distance: impl Fn(usize, usize) -> f64,
    slack: impl Fn(f64) -> f64,
) -> Checked {
    linkage_matrix(rows, matrix)?;
    let merges = matrix.as_chunks::<4>().0;
    for (merge, &[a, b, height, _]) in merges.iter().enumerate() {
        let rule = "a height is the distance between the merged clusters";
        Place::Merge(merge).ensure_near(rule, height, distance(a as usize, b as usize), slack(height))?;
    }
    for (merge, &[_, _, height, _]) in merges.iter().enumerate() {
        // The clusters that have been made, and are yet to merge.
        let later = merges[merge..].iter().flat_map(|&[a, b, ..]| [a as usize, b as usize]);
        let (clusters, slack) = (later.filter(|&cluster| cluster < rows + merge), slack(height));
        for a in clusters.clone() {
            clusters.clone().filter(|&b| a < b).try_for_each(|b| {
                let rule = "no two clusters are nearer than those that merge";
                Place::Merge(merge)
                    .ensure_at_most(rule, height, distance(a, b), slack)
                    .other(Place::Cluster(a))
            })?;
        }
    }
    Ok(())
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
    ensure_each("a cut leaves no noise", Place::Row, labels.iter().map(|&label| label.into()), |label| {
        label >= 0.0
    })?;
    let label = |mut cluster: usize| {
        while cluster >= rows {
            cluster = merges[cluster - rows][0] as usize;
        }
        labels[cluster]
    };
    merges[..rows - clusters].iter().enumerate().try_for_each(|(merge, &[a, b, ..])| {
        let [a, b] = [a, b].map(|cluster| label(cluster as usize).into());
        Place::Merge(merge).ensure_near("a merge below the cut joins rows of one label", b, a, 0.0)
    })
}
