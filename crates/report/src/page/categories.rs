//! Columns that sort the rows into a few kinds, which the segments can be compared with.

use skerry::explore::Survey;
use skerry::quality::Contingency;
use skerry_table::Input;
use skerry_table::words::{percent, printable};

use super::names::LONGEST;
use crate::plot::Coloring;

/// How many such columns the page tells of.
const MOST: usize = 3;

pub struct Category {
    pub name: String,
    pub kinds: Vec<String>,
    /// Each row's kind; negative where it is missing.
    pub labels: Vec<i32>,
    /// The adjusted Rand index with the segments.
    pub agreement: f64,
}

impl Category {
    /// Those of the `columns` that agree best with the `segments` of all the rows, the best first.
    pub fn among(input: &Input, columns: &[usize], survey: &Survey, segments: &[i32]) -> Vec<Self> {
        let of = |column: usize, rows: &mut dyn Iterator<Item = usize>, segments: &[i32]| {
            let Coloring::Categories { title, names, labels, grey: "missing" } =
                Coloring::column(&input.table, column, input.table_rows(rows))
            else {
                return None;
            };
            let agreement = Contingency::new(&labels, segments).ok()?.adjusted_rand();
            let kinds: Vec<String> = names.iter().map(|name| printable(name, LONGEST)).collect();
            (2..=labels.len() / 4).contains(&kinds.len()).then(|| Self {
                name: printable(&title, LONGEST),
                kinds,
                labels,
                agreement,
            })
        };
        // Reading a column's text takes a pass over the file, so the sample picks them.
        let sampled = |&column: &usize| {
            Some((column, of(column, &mut survey.rows.iter().copied(), &survey.segments)?.agreement))
        };
        let mut ranked: Vec<(usize, f64)> = columns.iter().filter_map(sampled).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
            .iter()
            .take(MOST)
            .filter_map(|&(column, _)| of(column, &mut (0..segments.len()), segments))
            .collect()
    }

    /// The kind that most of `rows` are, if it is clearly commoner among them than in the table.
    pub fn makeup(&self, rows: &[usize]) -> Option<String> {
        let inside = |label: i32| {
            rows.iter().filter(|&&row| self.labels[row] == label).count() as f64 / rows.len() as f64
        };
        let (label, kind) = (0..).zip(&self.kinds).find(|&(label, _)| inside(label) > 0.5)?;
        let overall =
            self.labels.iter().filter(|&&other| other == label).count() as f64 / self.labels.len() as f64;
        (inside(label) > overall + 0.15)
            .then(|| format!("{}: {} are “{kind}”", self.name, percent(inside(label))))
    }
}
