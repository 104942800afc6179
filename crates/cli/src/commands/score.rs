//! `skerry score`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use skerry::Rows;
use skerry::quality::{Contingency, Dispersion, Faithfulness, Silhouette, mapped};

use super::Command;
use crate::failure::{Failure, Result};
use crate::input::{self, Conventions, Input, Marks, Matrix, Notes, Table};
use crate::output::Block;
use crate::session::{Real, Session};
use crate::words::{count, grouped};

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
    /// A column of the input with the true classes, to compare the labels with; it is not computed on
    #[arg(long, value_name = "COLUMN", requires = "labels")]
    truth: Option<String>,
    /// How many neighbours a map should keep [default: 15, or fewer for a small table]
    #[arg(short = 'k', long, value_name = "K", requires = "map")]
    neighbors: Option<usize>,
    /// The most rows to score by the silhouette or by their neighbours
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    sample: usize,
}

impl Command for Options {
    const HAS_MODEL: bool = false;

    fn other_inputs(&self) -> (Vec<&Path>, Option<&String>) {
        (self.labels.iter().chain(&self.map).map(PathBuf::as_path).collect(), self.truth.as_ref())
    }

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let mut scores: Vec<(&str, f64)> = Vec::new();
        let labels =
            self.labels.as_deref().map(|path| beside(path, &session.input, read_labels)).transpose()?;
        if let Some((labels, clusters)) = &labels {
            let silhouette =
                session.fit(Silhouette::new(labels).sample(self.sample).seed(session.seed), rows)?;
            let dispersion = session.fit(Dispersion::new(labels, *clusters), rows)?;
            scores.extend([
                ("silhouette", silhouette.mean().into()),
                ("davies_bouldin", dispersion.davies_bouldin().into()),
                ("calinski_harabasz", dispersion.calinski_harabasz().into()),
            ]);
            if let Some(truth) = &self.truth {
                let table = &session.input.table;
                let (truth, _) = classes(table, table.find(truth, "--truth")?[0], &session.input, |_| false)?;
                let agreement = session.check(Contingency::new(&truth, labels))?;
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
            let options =
                Faithfulness::new(k).dimensions(map.columns()).sample(self.sample).seed(session.seed);
            let fit = session.fit(options.correlation_sample(1000), mapped(rows, map))?;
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
        session.plot(|| {
            Ok(vec![session.overview(map.unwrap_or(rows), labels.as_ref().map(|labels| &labels.0[..]))?])
        })?;
        let (names, values): (Vec<&str>, Vec<f64>) = scores.into_iter().unzip();
        session.write_summary(&[Block::named(names, &values)])
    }
}

/// What `read` makes of a file that has a row for each of the input's.
fn beside<T>(path: &Path, input: &Input, read: impl Fn(&Table, &Input) -> Result<T>) -> Result<T> {
    let attempt = || {
        let table =
            Table::read(input::load(path)?, Conventions::new(&Marks::default()), &mut Notes::default())?;
        if table.numbers.rows != input.table.numbers.rows {
            let (found, wanted) = (count(table.numbers.rows, "row"), grouped(input.table.numbers.rows));
            return Err(Failure::Data(format!("it has {found}, but the input has {wanted}")));
        }
        read(&table, input)
    };
    attempt().map_err(|failure| match failure {
        Failure::Data(message) => Failure::Data(format!("{}: {message}", path.display())),
        other => other,
    })
}

fn read_labels(table: &Table, input: &Input) -> Result<(Vec<i32>, usize)> {
    // Results follow the columns that were carried along, and step aside from their names.
    let is_result = |&column: &usize| {
        let name = table.header(column).trim_start_matches("new_");
        ["cluster", "segment"].iter().any(|result| name.eq_ignore_ascii_case(result))
    };
    let last = table.numbers.columns - 1;
    let column = (0..=last).rfind(is_result).unwrap_or(last);
    // Among words, None and NA are names like any other.
    let is_numbered = table
        .sheet
        .as_ref()
        .map(|sheet| &sheet.tallies[column])
        .is_none_or(|tally| tally.numbers > tally.words);
    classes(table, column, input, |text| {
        text.is_empty() || is_numbered && input.marks.has_word(text.as_bytes())
    })
}

/// A column's classes, numbered from 0 with -1 for noise and for a cell that `is_missing`, and how many there are.
fn classes(
    table: &Table,
    column: usize,
    input: &Input,
    is_missing: impl Fn(&str) -> bool,
) -> Result<(Vec<i32>, usize)> {
    let (rows, value) = ((0..input.matrix().rows).map(|row| input.table_row(row)), table.numbers.reader());
    let mut numbers = HashMap::new();
    let mut number = |(text, row): (String, usize)| match value(row, column) {
        value if value == -1.0 || is_missing(&text) => skerry::NOISE,
        value => {
            let next = numbers.len() as i32;
            *numbers.entry(if value.is_nan() { text } else { value.to_string() }).or_insert(next)
        }
    };
    let labels = table.texts(column, rows.clone()).into_iter().zip(rows).map(&mut number).collect();
    if numbers.len() > MOST_CLASSES {
        let (name, most) = (table.mention(column), grouped(MOST_CLASSES));
        return Err(Failure::Data(format!(
            "{name} has {} classes, past the limit of {most}",
            grouped(numbers.len())
        )));
    }
    Ok((labels, numbers.len()))
}

fn read_map<F: Real>(table: &Table, input: &Input) -> Result<Matrix> {
    let width = table.numbers.columns;
    let numbered_from = |&first: &usize| {
        let prefix = table.header(first).strip_suffix('1');
        prefix.is_some_and(|prefix| {
            (first..width).all(|at| table.header(at) == format!("{prefix}{}", at - first + 1))
        })
    };
    let columns: Vec<usize> = match (0..width).find(numbered_from) {
        Some(first) => (first..width).collect(),
        None => table.measures(),
    };
    let (rows, value) = (input.matrix().rows, table.numbers.reader());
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
