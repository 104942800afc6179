//! What a map makes of given groups.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::UnionFind, Exec, Float, Result, Rows};
use skerry_neighbors::Knn;

use super::{FEWEST, copies};

/// A group is apart if at most one in so many of its links leaves it.
const LEAK: usize = 20;

/// Whether each group is apart on the `map`, and whether it is together. Links join distinct places. A group with
/// few of those clings to the nearest island however far that is, so its links do not count.
pub(super) fn shapes<F: Float>(
    map: Rows<'_, F>,
    members: &[Vec<usize>],
    exec: Exec<'_>,
) -> Result<Vec<[bool; 2]>> {
    let (mut rows, mut groups) = (Vec::new(), Vec::new());
    for (group, members) in members.iter().enumerate() {
        let places = copies::sets(map, members);
        if places.len() >= FEWEST {
            rows.extend(places.iter().map(|set| set[0]));
            groups.resize(rows.len(), group);
        }
    }
    let (mut leaks, mut parents) = (vec![0; members.len()], vec![0; rows.len()]);
    let mut pieces = UnionFind::new(&mut parents);
    let k = FEWEST - 1;
    if !rows.is_empty() {
        let knn = Knn::new(k).fit_with(Rows::packed(&copies::gather(map, &rows), map.columns()), exec)?;
        for (from, &to) in knn.indices().iter().enumerate().map(|(at, to)| (at / k, to)) {
            match groups[from] == groups[to as usize] {
                true => drop(pieces.join(from as u32, to)),
                false => leaks[groups[from]] += 1,
            }
        }
    }
    let mut sizes = vec![0; rows.len()];
    (0..rows.len()).for_each(|row| sizes[pieces.root(row as u32) as usize] += 1);
    let shape = |group: usize| {
        let own = &sizes
            [groups.partition_point(|&other| other < group)..groups.partition_point(|&other| other <= group)];
        [
            members[group].len() >= FEWEST && LEAK * leaks[group] <= k * own.len(),
            10 * own.iter().max().unwrap_or(&0) >= 9 * own.len(),
        ]
    };
    Ok((0..members.len()).map(shape).collect())
}

fn distance(a: &[f64], b: impl Iterator<Item = f64>) -> f64 {
    Float::sqrt(a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>())
}

/// The mean radius of each group that can be judged, and the distance between each two of their centres.
pub(super) fn lengths<F: Float>(rows: Rows<'_, F>, members: &[Vec<usize>]) -> [Vec<f64>; 2] {
    let (mut centers, mut radii, mut gaps) = (Vec::<Vec<f64>>::new(), Vec::new(), Vec::new());
    for members in members.iter().filter(|members| members.len() >= FEWEST) {
        let mean = |of: &dyn Fn(&[F]) -> f64| {
            members.iter().map(|&row| of(rows.row(row))).sum::<f64>() / members.len() as f64
        };
        let center: Vec<f64> = (0..rows.columns()).map(|column| mean(&|row| row[column].as_f64())).collect();
        radii.push(mean(&|row| distance(&center, row.iter().map(|value| value.as_f64()))));
        gaps.extend(centers.iter().map(|other| distance(&center, other.iter().copied())));
        centers.push(center);
    }
    [radii, gaps]
}

/// The greatest ratio of a length on a map to the real one, over the least; none without two lengths to compare.
pub(super) fn distortion(real: &[f64], drawn: &[f64]) -> Option<f64> {
    let ratios = || {
        real.iter()
            .zip(drawn)
            .filter(|(real, drawn)| **real > 0.0 && **drawn > 0.0)
            .map(|(real, drawn)| drawn / real)
    };
    (ratios().count() >= 2).then(|| ratios().fold(0.0, f64::max) / ratios().fold(f64::INFINITY, f64::min))
}
