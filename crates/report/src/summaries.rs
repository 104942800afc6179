//! The tables that describe clusters, axes and sweeps, in the table's own units.

use std::collections::HashMap;

use skerry::community::LeidenSweepFit;
use skerry::decomposition::PcaFit;
use skerry::sweep::{KMeansSweepFit, MixtureSweepFit};
use skerry::{Features, Metric, NOISE, Rows, SparseRows};
use skerry_table::write::Listing;
use skerry_table::{Cell, Classes, Input, Sparse};

use crate::Real;
use crate::charts::axes::shares;
use crate::charts::sweeps::shape_name;

/// How many typical rows are listed for each cluster.
const TYPICAL: usize = 3;

/// How many columns of a sparse matrix are listed for each cluster.
const LEADING: usize = 10;

/// The clusters of an input.
#[derive(Clone, Copy, Debug)]
pub struct Clustering<'a, F> {
    /// The table.
    pub input: &'a Input,
    /// The rows that the method saw.
    pub rows: Features<'a, F>,
    /// Each row's cluster, from 0, or noise.
    pub labels: &'a [i32],
    /// The distance that the method went by. Under haversine, longitudes wrap round at the 180th meridian.
    pub metric: Metric,
}

impl<F: Real> Clustering<'_, F> {
    /// `clusters`, with each one's size, most typical row and means; and `typical_rows`, which lie nearest to their
    /// cluster's mean. Sparse rows have `top_columns` in place of all the means. `name` names a cluster.
    pub fn tables(&self, name: impl Fn(i32) -> Cell<'static>) -> Vec<Listing> {
        let (input, value) = (self.input, self.input.matrix().reader());
        let names = if input.is_precomputed || input.sparse().is_some() { Vec::new() } else { input.names() };
        let mut members = vec![Vec::new(); self.labels.iter().max().map_or(0, |&last| last + 2) as usize];
        self.labels.iter().enumerate().for_each(|(row, &label)| members[(label + 1) as usize].push(row));
        let mut groups: Vec<(i32, &Vec<usize>)> =
            (NOISE..).zip(&members).filter(|(_, rows)| !rows.is_empty()).collect();
        groups.sort_by_key(|&(label, _)| label == NOISE);

        let leading = input
            .sparse()
            .filter(|_| !input.is_precomputed)
            .map(|sparse| top_columns(sparse, &input.names(), &groups, &name));
        let (mut cells, naming) = (input.table.cells(), input.naming_column());
        let (mut clusters, mut typical) = (Vec::new(), Vec::new());
        for (label, rows) in groups {
            let nearest = if label == NOISE { Vec::new() } else { self.nearest(rows) };
            let mut identify = |&row: &usize| -> [Cell<'static>; 2] {
                let row = input.table_row(row);
                [row.into(), naming.map(|column| cells.get(row, column).text()).into()]
            };
            let means = self.mean(rows, names.len(), 360.0, value).into_iter().map(Cell::from);
            let size =
                [name(label), rows.len().into(), (rows.len() as f64 / self.labels.len() as f64).into()];
            clusters.push(Vec::from_iter(
                size.into_iter().chain(nearest.first().map(&mut identify).unwrap_or_default()).chain(means),
            ));
            for row in &nearest {
                let values = (0..names.len()).map(|column| value(*row, column).into());
                typical.push(Vec::from_iter([name(label)].into_iter().chain(identify(row)).chain(values)));
            }
        }
        let means = names.iter().enumerate().map(|(at, name)| {
            format!("{} {name}", if at < input.number_columns() { "mean" } else { "share" })
        });
        let heads = ["cluster", "size", "share", "typical_row", "typical_name"]
            .map(String::from)
            .into_iter()
            .chain(means);
        [
            Listing::new("clusters", heads, clusters),
            Listing::new(
                "typical_rows",
                ["cluster", "row", "name"].map(String::from).into_iter().chain(names),
                typical,
            ),
        ]
        .into_iter()
        .chain(leading)
        .collect()
    }

    /// The difference of two values of a `column`, which is at most half a `turn` for longitudes.
    fn gap(&self, column: usize, turn: f64, gap: f64) -> f64 {
        if self.metric == Metric::Haversine && column == 1 { gap - turn * (gap / turn).round() } else { gap }
    }

    /// The weighted mean of `rows`, in each of so many `columns`.
    fn mean(
        &self,
        rows: &[usize],
        columns: usize,
        turn: f64,
        value: impl Fn(usize, usize) -> f64,
    ) -> Vec<f64> {
        let weight = |row: usize| self.input.weights().map_or(1.0, |weights| weights[row]);
        let anchor =
            |column: usize| if self.metric == Metric::Haversine { value(rows[0], column) } else { 0.0 };
        let (mut sums, total) = (vec![0.0; columns], rows.iter().map(|&row| weight(row)).sum::<f64>());
        for &row in rows {
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum += weight(row) * self.gap(column, turn, value(row, column) - anchor(column));
            }
        }
        sums.iter()
            .enumerate()
            .map(|(column, sum)| self.gap(column, turn, anchor(column) + sum / total))
            .collect()
    }

    /// The most typical of `rows`.
    fn nearest(&self, rows: &[usize]) -> Vec<usize> {
        let remoteness = match self.rows {
            Features::Dense(all) => self.remoteness(all, rows),
            Features::Sparse(all) => self.sparse_remoteness(all, rows),
        };
        let mut ranked: Vec<(f64, usize)> = remoteness.into_iter().zip(rows.iter().copied()).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(TYPICAL).map(|(_, row)| row).collect()
    }

    /// Numbers that order sparse `rows` by their distance from their mean, or in a graph by their weight to the others.
    fn sparse_remoteness(&self, all: SparseRows<'_, F>, rows: &[usize]) -> Vec<f64> {
        let entries = |row: usize| all.entries(row).map(|(column, value)| (column, value.as_f64()));
        if self.input.is_precomputed {
            let inside = |row: usize| {
                entries(row)
                    .filter(|&(other, _)| self.labels[other] == self.labels[row])
                    .map(|edge| edge.1)
                    .sum::<f64>()
            };
            return rows.iter().map(|&row| -inside(row)).collect();
        }
        let mut sums = HashMap::new();
        rows.iter()
            .flat_map(|&row| entries(row))
            .for_each(|(column, value)| *sums.entry(column).or_insert(0.0) += value);
        let remoteness = |&row: &usize| {
            let dot =
                entries(row).map(|(column, value)| value * sums[&column]).sum::<f64>() / rows.len() as f64;
            let square: f64 = entries(row).map(|(_, value)| value * value).sum();
            if self.metric.is_angular() { -dot / square.sqrt() } else { square - 2.0 * dot }
        };
        rows.iter().map(remoteness).collect()
    }

    /// The same for dense `rows`, which given distances alone order by those to all the others.
    fn remoteness(&self, all: Rows<'_, F>, rows: &[usize]) -> Vec<f64> {
        let (value, turn) =
            (|row: usize, column: usize| all.row(row)[column].as_f64(), std::f64::consts::TAU);
        let mean = self.mean(rows, if self.input.is_precomputed { 0 } else { all.columns() }, turn, value);
        let center: Vec<F> = mean.iter().copied().map(F::of).collect();
        let remoteness = |row: usize| match self.input.is_precomputed {
            true => rows.iter().map(|&other| value(row, other)).sum(),
            // Rows that cancel out have no direction, and are all as typical.
            false if self.metric.is_angular() => {
                self.metric.between(all.row(row), &center).map_or(0.0, F::as_f64)
            }
            false => mean
                .iter()
                .enumerate()
                .map(|(column, mean)| self.gap(column, turn, value(row, column) - mean).powi(2))
                .sum(),
        };
        rows.iter().copied().map(remoteness).collect()
    }
}

/// `top_columns`: for each of the `groups`, the columns whose share of a row is farthest above that in all the rows.
/// By means alone, a group of long texts or large cells would list whatever is common everywhere.
fn top_columns(
    sparse: &Sparse,
    names: &[String],
    groups: &[(i32, &Vec<usize>)],
    name: impl Fn(i32) -> Cell<'static>,
) -> Listing {
    // The mean value and the mean share of each column that some of the rows use.
    let means = |rows: &mut dyn ExactSizeIterator<Item = usize>| {
        let (count, mut means) = (rows.len() as f64, HashMap::<usize, [f64; 2]>::new());
        for row in rows {
            let total: f64 = sparse.row(row).map(|(_, value)| value.abs()).sum();
            for (column, value) in sparse.row(row).filter(|entry| entry.1 != 0.0) {
                let [mean, share] = means.entry(column).or_default();
                (*mean, *share) = (*mean + value / count, *share + value / total / count);
            }
        }
        means
    };
    let overall = means(&mut (0..sparse.rows()));
    let leading = |&(label, rows): &(i32, &Vec<usize>)| {
        let excess = |(column, [mean, share]): (usize, [f64; 2])| (share - overall[&column][1], column, mean);
        let mut own = Vec::from_iter(
            means(&mut rows.iter().copied()).into_iter().map(excess).filter(|each| each.0 > 0.0),
        );
        own.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let line = |&(_, column, mean): &(f64, usize, f64)| {
            [
                name(label),
                column.into(),
                names[column].clone().into(),
                mean.into(),
                overall[&column][0].into(),
            ]
        };
        Vec::from_iter(own.iter().take(LEADING).map(line))
    };
    Listing::new(
        "top_columns",
        ["cluster", "column", "name", "mean", "overall_mean"],
        groups.iter().flat_map(leading),
    )
}

/// `sweep`: each resolution that was tried.
pub fn leiden_sweep<F: Real>(sweep: &LeidenSweepFit<F, impl AsRef<[u64]>>) -> Listing {
    let rows = sweep.candidates().map(|each| {
        [
            each.resolution.into(),
            each.clusters.into(),
            each.quality.into(),
            each.stability.into(),
            each.is_stable().into(),
        ]
    });
    Listing::new("sweep", ["resolution", "clusters", "quality", "stability", "stable"], rows)
}

/// `components`: each one's variance and share of it, and the weight in its unit axis of the columns of these `names`.
pub fn components<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>, names: Vec<String>) -> Listing {
    let (model, shares) = (fit.model(), shares(fit));
    let row = |(at, axis): (usize, &[F])| {
        let (variance, so_far) = (model.explained_variance()[at].cell(), shares[..=at].iter().sum::<f64>());
        let figures = [format!("PC{}", at + 1).into(), variance, shares[at].into(), so_far.into()];
        Vec::from_iter(figures.into_iter().chain(axis.iter().map(|weight| weight.cell())))
    };
    let heads = ["component", "variance", "share", "cumulative_share"].map(String::from);
    let loadings = names.iter().map(|name| format!("loading {name}"));
    Listing::new(
        "components",
        heads.into_iter().chain(loadings),
        model.components().iter().enumerate().map(row),
    )
}

/// `sweep`: each k that was tried.
pub fn kmeans_sweep<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>) -> Listing {
    let rows =
        sweep.candidates().map(|k| [k.clusters.into(), k.inertia.cell(), k.silhouette.map(F::cell).into()]);
    Listing::new("sweep", ["k", "inertia", "silhouette"], rows)
}

/// `sweep`: each mixture that was tried.
pub fn mixture_sweep<F: Real>(sweep: &MixtureSweepFit<F, impl AsRef<[u64]>>) -> Listing {
    let rows = sweep.candidates().map(|each| {
        [
            each.components.into(),
            shape_name(each.covariance).into(),
            each.bic.into(),
            each.aic.into(),
            each.collapsed.into(),
        ]
    });
    Listing::new("sweep", ["k", "covariance", "bic", "aic", "collapsed"], rows)
}

/// A class's name as a cell: a number if it is one, and -1 for noise.
pub fn class_name(classes: &Classes, label: i32) -> Cell<'static> {
    let name = classes.names.get(label as usize).map_or("-1", String::as_str);
    name.parse().map_or_else(|_| name.to_owned().into(), Cell::Whole)
}

/// `crosstab`: for each of the `clusters`, how many of its rows are of each class of the `truth`.
///
/// ```
/// use skerry_table::Classes;
///
/// let clusters = Classes { names: vec!["0".into(), "1".into()], labels: vec![0, 0, 1] };
/// let truth = Classes { names: vec!["cat".into()], labels: vec![0, 0, -1] };
/// let table = skerry_report::summaries::crosstab(&clusters, &truth);
/// assert_eq!(table.columns, ["cluster", "cat", "none"]);
/// assert_eq!(table.rows[0], [0usize, 2, 0].map(Into::into));
/// ```
pub fn crosstab(clusters: &Classes, truth: &Classes) -> Listing {
    // Noise comes last.
    let len = |classes: &Classes| classes.names.len() + usize::from(classes.labels.contains(&NOISE));
    let place = |classes: &Classes, label: i32| (label as usize).min(classes.names.len());
    let mut counts = vec![vec![0usize; len(truth)]; len(clusters)];
    clusters
        .labels
        .iter()
        .zip(&truth.labels)
        .for_each(|(&cluster, &class)| counts[place(clusters, cluster)][place(truth, class)] += 1);
    let heads = ["cluster"]
        .into_iter()
        .chain(truth.names.iter().map(String::as_str))
        .chain(["none"])
        .take(1 + len(truth));
    let rows = (0..).zip(counts).map(|(label, counts)| {
        [class_name(clusters, label)].into_iter().chain(counts.into_iter().map(Cell::from))
    });
    Listing::new("crosstab", heads, rows)
}
