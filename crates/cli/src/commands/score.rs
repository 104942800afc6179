//! `skerry score`

use std::path::{Path, PathBuf};

use skerry::quality::{Contingency, Dbcv, Dispersion, Faithfulness, Silhouette, mapped};
use skerry::{Features, Metric};
use skerry_report::Real;
use skerry_report::summaries::{class_name, crosstab};
use skerry_table::words::{count, grouped};
use skerry_table::write::{Block, Summary};
use skerry_table::{Classes, Failure, Input, Matrix, Reading, Result, Role, Table, is_labelling};

use super::Command;
use crate::metric::MetricOption;
use crate::pictures::overview;
use crate::session::Session;

/// The most classes of a labelling: matching them takes their cube, and more are likely identifiers.
const MOST_CLASSES: usize = 2000;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true).multiple(true))]
pub struct Options {
    /// A clustering to score: the last column named cluster or segment, or else the last, with -1 for noise
    #[arg(long, value_name = "FILE", group = "subject")]
    labels: Option<PathBuf>,
    /// A map to score: the last columns, numbered as in tsne1 and tsne2, or else all the columns of numbers
    #[arg(long, value_name = "FILE", group = "subject")]
    map: Option<PathBuf>,
    /// A column of the input, or of a file that --with attaches, with the true classes, to compare the labels with; it is not computed on
    #[arg(long, value_name = "COLUMN", requires = "labels")]
    truth: Option<String>,
    /// Also give DBCV, which suits clusters of any shape, and noise
    #[arg(long, requires = "labels", conflicts_with = "precomputed")]
    dbcv: bool,
    /// How many neighbours a map should keep [default: 15, or fewer for a small table]
    #[arg(short = 'k', long, value_name = "K", requires = "map")]
    neighbors: Option<usize>,
    /// The most rows to score by the silhouette or by their neighbours
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    sample: usize,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    const HAS_MODEL: bool = false;

    fn is_aggregate(&self) -> bool {
        true
    }

    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn other_inputs(&self) -> (Vec<&Path>, Option<&String>) {
        (self.labels.iter().chain(&self.map).map(PathBuf::as_path).collect(), self.truth.as_ref())
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        // Known classes judge labels whatever the rows are.
        let are_scored = matches!(rows, Features::Dense(_)) || self.truth.is_none();
        let mut scores: Vec<(&'static str, f64)> = Vec::new();
        let (input, table, metric) = (&session.input, &session.input.table, self.metric());
        if input.is_precomputed && self.map.is_some() {
            return Err(Failure::Usage(
                "--map is scored against rows, not against --precomputed distances".into(),
            ));
        }
        let clusters = self.labels.as_deref().map(|path| beside(path, input, read_labels)).transpose()?;
        let truth = self
            .truth
            .as_ref()
            .map(|name| classes(table, table.find(name, "--truth")?[0], input))
            .transpose()?;
        if let Some(Classes { names, labels }) = clusters.as_ref().filter(|_| are_scored) {
            let rows = session.dense(rows)?;
            let silhouette = Silhouette::new(labels).metric(metric).sample(self.sample).seed(session.seed);
            scores.push(("silhouette", session.fit(silhouette, session.samples(rows)?)?.mean().into()));
            if !input.is_precomputed && metric.has_centroids() {
                let dispersion = session.fit(Dispersion::new(labels, names.len()).metric(metric), rows)?;
                scores.extend([
                    ("davies_bouldin", dispersion.davies_bouldin().into()),
                    ("calinski_harabasz", dispersion.calinski_harabasz().into()),
                ]);
            }
        }
        if let Some(Classes { labels, .. }) = &clusters {
            if self.dbcv {
                let dbcv = Dbcv::new(labels).metric(metric).sample(self.sample).seed(session.seed);
                scores.push(("dbcv", session.fit(dbcv, rows)?.score().into()));
            }
            if let Some(truth) = &truth {
                let agreement = session.check(Contingency::new(&truth.labels, labels))?;
                scores.extend([
                    ("adjusted_rand", agreement.adjusted_rand()),
                    ("normalized_mutual_information", agreement.normalized_mutual_information()),
                    ("accuracy", session.check(agreement.accuracy())?),
                ]);
            }
        }
        let map = self.map.as_deref().map(|path| beside(path, &session.input, read_map::<F>)).transpose()?;
        let map = map.as_ref().map(|map| session.rows::<F>(map)).transpose()?;
        if let Some(map) = map {
            let k = self.neighbors.unwrap_or(((rows.len() - 1) / 2).clamp(1, 15));
            let options = Faithfulness::new(k)
                .metric(metric)
                .dimensions(map.columns())
                .sample(self.sample)
                .seed(session.seed);
            let fit = session.fit(options.correlation_sample(1000), mapped(session.dense(rows)?, map))?;
            scores.extend([
                ("trustworthiness", fit.trustworthiness().into()),
                ("continuity", fit.continuity().into()),
                ("neighbor_overlap", fit.overlap().into()),
                ("rank_correlation", fit.rank_correlation().into()),
            ]);
        }
        if rows.len() > self.sample {
            session
                .console
                .say(format_args!("Scored a sample of {}; --sample sets it.", count(self.sample, "row")));
        }
        let labels = clusters.as_ref().map(|clusters| &clusters.labels[..]);
        session.plot("scored", || Ok(vec![overview(session, map.map_or(rows, Features::from), labels)?]))?;
        session.summarize(|| {
            let summary =
                scores.iter().fold(Summary::default(), |summary, &(name, score)| summary.fact(name, score));
            let Some(clusters) = &clusters else { return Ok(summary) };
            let described =
                session.clustering(rows, &clusters.labels).tables(|label| class_name(clusters, label));
            Ok(summary.tables(truth.map(|truth| crosstab(clusters, &truth))).tables(described))
        })?;
        let (names, values): (Vec<&str>, Vec<f64>) = scores.into_iter().unzip();
        session.write_aggregate(&[Block::named(names, &values)])
    }
}

/// What `read` makes of a file that has a row for each of the input's.
fn beside<T>(path: &Path, input: &Input, read: impl Fn(&Table, &Input) -> Result<T>) -> Result<T> {
    read(&input.table.beside(path, &Reading::default())?, input).map_err(|failure| failure.within(path))
}

fn read_labels(table: &Table, input: &Input) -> Result<Classes> {
    // Results follow the columns that were carried along.
    let last = table.width() - 1;
    classes(table, (0..=last).rfind(|&column| is_labelling(table.header(column))).unwrap_or(last), input)
}

/// A column's classes in the rows that are computed on. Noise, which is -1, is no class, like a missing cell.
fn classes(table: &Table, column: usize, input: &Input) -> Result<Classes> {
    let classes = Classes::of(table, column, input.table_rows(0..input.matrix().rows)).without_noise();
    if classes.names.len() > MOST_CLASSES {
        let (name, found, most) =
            (table.mention(column), grouped(classes.names.len()), grouped(MOST_CLASSES));
        return Err(Failure::Data(format!("{name} has {found} classes, past the limit of {most}")));
    }
    Ok(classes)
}

fn read_map<F: Real>(table: &Table, input: &Input) -> Result<Matrix> {
    let width = table.width();
    let numbered_from = |&first: &usize| {
        let prefix = table.header(first).strip_suffix('1');
        prefix.is_some_and(|prefix| {
            (first..width).all(|at| table.header(at) == format!("{prefix}{}", at - first + 1))
        })
    };
    let columns: Vec<usize> = match (0..width).find(numbered_from) {
        Some(first) => (first..width).collect(),
        None => Role::of_all(table)
            .iter()
            .enumerate()
            .filter(|(_, role)| **role == Role::Measure)
            .map(|(column, _)| column)
            .collect(),
    };
    let (rows, value) =
        (input.matrix().rows, |row: usize, column: usize| table.column(column).values().get(row));
    let mut cells =
        (0..rows).flat_map(|row| columns.iter().map(move |&column| (input.table_row(row), column)));
    match cells.find(|&(row, column)| !value(row, column).is_finite()) {
        Some((row, column)) => Err(Failure::Data(format!("{} is not a number", table.locate(row, column)))),
        None if columns.is_empty() => Err(Failure::Data("it has no column of coordinates".into())),
        None => {
            Matrix::from_fn(rows, columns.len(), |row, at| F::of(value(input.table_row(row), columns[at])))
        }
    }
}
