//! The tables that describe clusters, axes and sweeps, in the table's own units.

use skerry::decomposition::PcaFit;
use skerry::sweep::{KMeansSweepFit, MixtureSweepFit};
use skerry::{Metric, NOISE, Rows};
use skerry_table::write::Listing;
use skerry_table::{Cell, Classes, Input};

use crate::Real;
use crate::charts::axes::shares;
use crate::charts::sweeps::shape_name;

/// How many typical rows are listed for each cluster.
const TYPICAL: usize = 3;

/// The clusters of an input.
#[derive(Clone, Copy, Debug)]
pub struct Clustering<'a, F> {
    /// The table.
    pub input: &'a Input,
    /// The rows that the method saw.
    pub rows: Rows<'a, F>,
    /// Each row's cluster, from 0, or noise.
    pub labels: &'a [i32],
    /// The distance that the method went by. Under haversine, longitudes wrap round at the 180th meridian.
    pub metric: Metric,
}

impl<F: Real> Clustering<'_, F> {
    /// `clusters`, with each one's size, most typical row and means; and `typical_rows`, which lie nearest to their
    /// cluster's mean. `name` names a cluster.
    pub fn tables(&self, name: impl Fn(i32) -> Cell<'static>) -> [Listing; 2] {
        let (input, value) = (self.input, self.input.matrix().reader());
        let names = if input.is_precomputed { Vec::new() } else { input.names() };
        let mut members = vec![Vec::new(); self.labels.iter().max().map_or(0, |&last| last + 2) as usize];
        self.labels.iter().enumerate().for_each(|(row, &label)| members[(label + 1) as usize].push(row));
        let mut groups: Vec<(i32, &Vec<usize>)> =
            (NOISE..).zip(&members).filter(|(_, rows)| !rows.is_empty()).collect();
        groups.sort_by_key(|&(label, _)| label == NOISE);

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

    /// Those of `rows` that are nearest to their mean, or, given distances alone, to all the others.
    fn nearest(&self, rows: &[usize]) -> Vec<usize> {
        let (value, turn) =
            (|row: usize, column: usize| self.rows.row(row)[column].as_f64(), std::f64::consts::TAU);
        let mean =
            self.mean(rows, if self.input.is_precomputed { 0 } else { self.rows.columns() }, turn, value);
        let center: Vec<F> = mean.iter().copied().map(F::of).collect();
        let remoteness = |row: usize| match self.input.is_precomputed {
            true => rows.iter().map(|&other| value(row, other)).sum(),
            // Rows that cancel out have no direction, and are all as typical.
            false if self.metric.is_angular() => {
                self.metric.between(self.rows.row(row), &center).map_or(0.0, F::as_f64)
            }
            false => mean
                .iter()
                .enumerate()
                .map(|(column, mean)| self.gap(column, turn, value(row, column) - mean).powi(2))
                .sum(),
        };
        let mut ranked: Vec<(f64, usize)> = rows.iter().map(|&row| (remoteness(row), row)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(TYPICAL).map(|(_, row)| row).collect()
    }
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
