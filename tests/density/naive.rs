//! Distances between all pairs, and HDBSCAN from its definition.

use proptest::{prelude::*, sample::select};
use skerry::{
    Distances, Exec, Float, NOISE, Rows,
    neighbors::{
        __private::{Keys, points},
        Metric,
    },
};
use skerry_core::__private::{UnionFind, number_by_first_row};
use skerry_kernels::dispatch;
use skerry_testkit::{data::Table, strategy::tables};
use skerry_tests::suited;

/// Rows, and the distance that every search must find between each pair of them.
#[derive(Debug)]
pub struct Case<F> {
    pub table: Table<F>,
    pub metric: Metric,
    matrix: Vec<F>,
}

/// Cases of up to so many `rows`, under every metric, in the numbers of columns that each method takes.
pub fn cases<F: Float>(rows: usize) -> impl Strategy<Value = Case<F>> {
    use Metric::*;
    let others = [Cosine, Correlation, Manhattan, Chebyshev, Minkowski(3.5), Hamming, Jaccard, Haversine];
    let tables = prop_oneof![tables(8..=rows, 1..=3), tables(8..=rows, 4..=10), tables(8..=rows, 11..=20)];
    (tables, prop_oneof![Just(Euclidean), select(others.to_vec())])
        .prop_map(|(table, metric)| Case::new(suited(metric, &table), metric))
}

impl<F: Float> Case<F> {
    pub fn new(table: Table<F>, metric: Metric) -> Self {
        let rows = table.rows();
        let mut copy = vec![F::ZERO; points::copy_len(metric, rows.len(), rows.columns())];
        points::place(metric, rows, &mut copy, Exec::serial());
        let (points, mut matrix) = (points::view(metric, rows, &copy), vec![]);
        dispatch!(Exec::serial(), simd => for a in points.iter() {
            for b in points.iter() {
                matrix.push(metric.distance(metric.norm().key(simd, a, b)));
            }
        });
        Self { table, metric, matrix }
    }

    pub fn len(&self) -> usize {
        self.table.groups().len()
    }

    pub fn distance(&self) -> impl Fn(usize, usize) -> F + Copy {
        |a, b| self.matrix[a * self.len() + b]
    }

    /// The size of the coordinates, as far as their rounding reaches the distances. A globe's radius counts too.
    pub fn size(&self) -> F {
        let size = |row: &[F]| row.iter().map(|value| value.abs()).sum::<F>();
        let rows = self.table.rows().iter().filter(|_| self.metric.grows_with_coordinates());
        rows.map(size).fold(F::ZERO, F::max) + F::of_usize(usize::from(self.metric == Metric::Haversine))
    }

    pub fn given(&self) -> Distances<'_, F> {
        Distances::square(Rows::packed(&self.matrix, self.len())).unwrap()
    }

    pub fn core_distances(&self, min_samples: usize) -> Vec<F> {
        let core = |row: &[F]| *row.to_vec().select_nth_unstable_by(min_samples - 1, F::total_cmp).1;
        self.matrix.chunks(self.len()).map(core).collect()
    }

    /// A radius that some pair lies exactly on: a distance from the first row, more often a small one.
    pub fn radius(&self, share: f64) -> F {
        self.core_distances(1 + (share.powi(3) * self.len() as f64) as usize)[0].max(F::TINY)
    }
}

/// HDBSCAN from the top down, over all pairs, with no spanning tree.
pub struct Hierarchy {
    reachability: Vec<Vec<f64>>,
    floor: f64,
    min_cluster_size: usize,
    pub is_leaf_wise: bool,
    pub max_cluster_size: usize,
}

/// The best choice of clusters beneath a branch, and its total stability.
type Choice = (Vec<Vec<usize>>, f64);

impl Hierarchy {
    pub fn new<F: Float>(case: &Case<F>, min_cluster_size: usize, min_samples: usize) -> Self {
        let (cores, rows) = (case.core_distances(min_samples), 0..case.len());
        let mutual = |a: usize, b: usize| case.distance()(a, b).max(cores[a]).max(cores[b]).as_f64();
        let reachability: Vec<Vec<_>> =
            rows.clone().map(|a| rows.clone().map(|b| mutual(a, b)).collect()).collect();
        let (zeros, steps): (Vec<_>, Vec<_>) =
            joining_levels(&reachability).into_iter().partition(|&level| level == 0.0);
        let step = steps.get(zeros.len().min(steps.len()) / 8).unwrap_or(&2.0);
        Self {
            reachability,
            floor: step / 2.0,
            min_cluster_size,
            is_leaf_wise: false,
            max_cluster_size: usize::MAX,
        }
    }

    pub fn labels(&self) -> Vec<i32> {
        let mut labels = vec![NOISE; self.reachability.len()];
        for (cluster, rows) in self.choose((0..labels.len()).collect(), f64::INFINITY).0.iter().enumerate() {
            rows.iter().for_each(|&row| labels[row] = cluster as i32);
        }
        number_by_first_row(&mut labels, &mut vec![0; self.reachability.len()]);
        labels
    }

    fn choose(&self, members: Vec<usize>, birth: f64) -> Choice {
        let lambda = |distance: f64| 1.0 / distance.max(self.floor);
        let (mut left, mut stability) = (members.clone(), 0.0);
        let (level, children) = loop {
            let (level, mut parts) = self.split(&left);
            parts.retain(|part| part.len() >= self.min_cluster_size);
            let staying = if parts.len() == 1 { parts[0].len() } else { 0 };
            stability += (left.len() - staying) as f64 * (lambda(level) - lambda(birth));
            match parts.len() {
                1 => left = parts.remove(0),
                _ => break (level, parts),
            }
        };
        let is_leaf = children.is_empty();
        let beneath = children.into_iter().map(|child| self.choose(child, level));
        let beneath =
            beneath.fold((vec![], 0.0), |all: Choice, one| ([all.0, one.0].concat(), all.1 + one.1));
        let is_better = if self.is_leaf_wise { is_leaf } else { stability >= beneath.1 };
        match is_better && birth.is_finite() && members.len() <= self.max_cluster_size {
            true => (vec![members], stability),
            false => beneath,
        }
    }

    /// The least distance that connects `rows`, and the parts that they are in just beneath it.
    fn split(&self, rows: &[usize]) -> (f64, Vec<Vec<usize>>) {
        let mut levels: Vec<f64> =
            rows.iter().flat_map(|&a| rows.iter().map(move |&b| self.reachability[a][b])).collect();
        levels.sort_unstable_by(f64::total_cmp);
        let level = levels[levels.partition_point(|&level| self.parts(rows, level).len() > 1) - 1];
        (level, self.parts(rows, level))
    }

    fn parts(&self, rows: &[usize], beneath: f64) -> Vec<Vec<usize>> {
        let mut parents = vec![0; self.reachability.len()];
        let (mut parts, mut forest) = (vec![vec![]; parents.len()], UnionFind::new(&mut parents));
        for &a in rows {
            for &b in rows.iter().filter(|&&b| self.reachability[a][b] < beneath) {
                forest.join(a as u32, b as u32);
            }
        }
        rows.iter().for_each(|&row| parts[forest.root(row as u32) as usize].push(row));
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// The distances at which one part of the rows joins another, in ascending order.
fn joining_levels(reachability: &[Vec<f64>]) -> Vec<f64> {
    let rows = reachability.len();
    let mut pairs = Vec::from_iter((0..rows).flat_map(|a| (0..a).map(move |b| (reachability[a][b], a, b))));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut parents = vec![0; rows];
    let mut forest = UnionFind::new(&mut parents);
    pairs.into_iter().filter(|&(_, a, b)| forest.join(a as u32, b as u32)).map(|pair| pair.0).collect()
}
