//! Hierarchical clustering by its definitions, in `f64`.

use skerry::{Float, Rows, linkage::Method};
use skerry_testkit::check::squared_distance;

/// Distances between clusters, by their numbers. They are infinite between clusters that may not merge.
pub type Table = Vec<Vec<f64>>;

pub fn euclidean<F: Float>(rows: Rows<'_, F>) -> Table {
    rows.iter().map(|a| rows.iter().map(|b| squared_distance(a, b).sqrt()).collect()).collect()
}

pub fn condensed<F: Float>(table: &Table) -> Vec<F> {
    table.iter().enumerate().flat_map(|(a, row)| row[a + 1..].iter().map(|&value| F::of(value))).collect()
}

/// Extends the distances between rows to all the clusters of a linkage `matrix`. Where only one part of a cluster
/// has a finite distance to another, that one counts, as in scikit-learn.
pub fn between_clusters(mut table: Table, method: Method, matrix: &[f64]) -> Table {
    let mut sizes = vec![1.0; table.len()];
    for &[a, b, _, size] in matrix.as_chunks().0 {
        let [(to_a, a), (to_b, b)] = [a, b].map(|part| (&table[part as usize], sizes[part as usize]));
        let merged = to_a.iter().zip(to_b).map(|(&x, &y)| match method {
            Method::Single => x.min(y),
            _ if x.is_infinite() || y.is_infinite() => x.min(y),
            Method::Complete => x.max(y),
            Method::Average => (a * x + b * y) / size,
            _ => (x + y) / 2.0,
        });
        let merged: Vec<f64> = merged.chain([0.0]).collect();
        table.iter_mut().zip(&merged).for_each(|(row, &distance)| row.push(distance));
        table.push(merged);
        sizes.push(size);
    }
    table
}

/// The distances between all the clusters of a linkage `matrix` under Ward, centroid or median linkage.
pub fn between_centers<F: Float>(
    rows: Rows<'_, F>,
    weights: &[f64],
    method: Method,
    matrix: &[f64],
) -> Table {
    let centered =
        |row: &[F]| row.iter().zip(rows.row(0)).map(|(x, first)| x.as_f64() - first.as_f64()).collect();
    let mut clusters: Vec<(Vec<f64>, f64)> = rows.iter().map(centered).zip(weights.iter().copied()).collect();
    for &[a, b, ..] in matrix.as_chunks::<4>().0 {
        let ((a, a_weight), (b, b_weight)) = (&clusters[a as usize], &clusters[b as usize]);
        let share = if method == Method::Median { 0.5 } else { b_weight / (a_weight + b_weight) };
        clusters.push((a.iter().zip(b).map(|(a, b)| a + (b - a) * share).collect(), a_weight + b_weight));
    }
    let distance = |(a, v): &(Vec<f64>, f64), (b, w): &(Vec<f64>, f64)| {
        (squared_distance(a, b) * if method == Method::Ward { 2.0 * v * w / (v + w) } else { 1.0 }).sqrt()
    };
    clusters.iter().map(|a| clusters.iter().map(|b| distance(a, b)).collect()).collect()
}

/// The rows of each cluster of a linkage `matrix`, in ascending order.
pub fn members(matrix: &[f64]) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> = (0..=matrix.len() / 4).map(|row| vec![row]).collect();
    for &[a, b, ..] in matrix.as_chunks::<4>().0 {
        let mut both = [&members[a as usize][..], &members[b as usize]].concat();
        both.sort_unstable();
        members.push(both);
    }
    members
}

/// Every cluster of two rows or more that DIANA makes of `cluster`, with its diameter.
pub fn diana(table: &Table, cluster: Vec<usize>) -> Vec<(Vec<usize>, f64)> {
    if cluster.len() == 1 {
        return vec![];
    }
    let sum = |row: usize, others: &[usize]| others.iter().map(|&other| table[row][other]).sum::<f64>();
    let (mut rest, mut splinter) = (cluster.clone(), vec![]);
    while rest.len() > 1 {
        let gain = |row| {
            sum(row, &rest) / (rest.len() - 1) as f64 - sum(row, &splinter) / splinter.len().max(1) as f64
        };
        let place = (0..rest.len()).max_by(|&a, &b| gain(rest[a]).total_cmp(&gain(rest[b]))).unwrap();
        if gain(rest[place]) <= 0.0 {
            break;
        }
        splinter.push(rest.remove(place));
    }
    splinter.sort_unstable();
    let diameter =
        cluster.iter().flat_map(|&a| cluster.iter().map(move |&b| table[a][b])).fold(0.0, f64::max);
    [vec![(cluster, diameter)], diana(table, rest), diana(table, splinter)].concat()
}
