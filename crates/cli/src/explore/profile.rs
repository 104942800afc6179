//! Each segment, described in the table's own units.

use rayon::prelude::*;

use crate::input::Input;
use crate::plot::{Coloring, category, diverging, hex};
use crate::summary::quantile;
use crate::words::{count, percent, printable, rounded};

/// The most columns that the table of medians lists.
const MOST_LINES: usize = 40;
/// By how many standard deviations a segment must differ in a column for that to be one of its traits.
const NOTABLE: f64 = 0.4;

/// Gives a cell in standard deviations from its column's mean, by row and column.
type Scaled<'a> = dyn Fn(usize, usize) -> f64 + Sync + 'a;

/// One segment, in words.
pub struct Segment {
    pub color: String,
    pub size: String,
    /// The columns in which it differs most.
    pub traits: Vec<String>,
    /// The categories that it is mostly made of.
    pub makeup: Vec<String>,
}

/// One column, in each segment and then in all rows.
pub struct Line {
    pub name: String,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub median: String,
    pub middle: String,
    pub color: String,
    /// The mean of the scaled column: how many standard deviations the segment lies from the whole.
    shift: f64,
}

pub struct Profile {
    pub segments: Vec<Segment>,
    pub lines: Vec<Line>,
    pub caption: String,
}

impl Profile {
    /// Describes the segments whose rows are `members`. `categories` colour all the rows.
    pub fn new(input: &Input, scaled: &Scaled<'_>, members: &[Vec<usize>], categories: &[Coloring]) -> Self {
        let all: Vec<usize> = (0..input.matrix().rows).collect();
        let line = |column: usize| Line {
            name: printable(&input.table.name(input.used[column]), 60),
            cells: members.iter().chain([&all]).map(|rows| Cell::new(input, scaled, column, rows)).collect(),
        };
        let mut lines: Vec<Line> = (0..input.used.len()).into_par_iter().map(line).collect();
        let segment = |(index, rows): (usize, &Vec<usize>)| Segment {
            color: hex(category(index)),
            size: format!("{}, {}", count(rows.len(), "row"), percent(rows.len() as f64 / all.len() as f64)),
            traits: traits(&lines, index),
            makeup: categories.iter().filter_map(|coloring| makeup(coloring, rows)).collect(),
        };
        let segments = members.iter().enumerate().map(segment).collect();

        let mut caption = String::new();
        if lines.len() > MOST_LINES {
            caption = format!(
                "These are the {MOST_LINES} of {} in which segments differ most.",
                count(lines.len(), "column")
            );
            let reach = |line: &Line| line.cells.iter().map(|cell| cell.shift.abs()).fold(0.0, f64::max);
            lines.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
            lines.truncate(MOST_LINES);
        }
        Self { segments, lines, caption }
    }
}

impl Cell {
    /// Cells that were filled in do not count towards the median or the middle half.
    fn new(input: &Input, scaled: &Scaled<'_>, column: usize, rows: &[usize]) -> Self {
        let observed = input.observed(input.used[column], rows.iter().copied());
        let mut values: Vec<f64> = observed.filter(|value| !value.is_nan()).collect();
        if values.is_empty() {
            return Self {
                median: "no values".into(),
                middle: String::new(),
                color: hex(diverging(0.0)),
                shift: 0.0,
            };
        }
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| rounded(quantile(&mut values, share)));
        let shift = rows.iter().map(|&row| scaled(row, column)).sum::<f64>() / rows.len() as f64;
        Self { median, middle: format!("{low} to {high}"), color: hex(diverging(shift / 2.0)), shift }
    }
}

fn traits(lines: &[Line], segment: usize) -> Vec<String> {
    let size = |line: &Line| line.cells[segment].shift.abs();
    let mut notable: Vec<&Line> = lines.iter().filter(|line| size(line) >= NOTABLE).collect();
    notable.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let describe = |line: &&Line| {
        let cell = &line.cells[segment];
        let degree = match (cell.shift > 0.0, size(line) >= 1.5) {
            (true, true) => "Very high",
            (true, false) => "High",
            (false, false) => "Low",
            (false, true) => "Very low",
        };
        format!("{degree} {}", line.name)
    };
    if notable.is_empty() {
        vec!["Near the average throughout".into()]
    } else {
        notable.iter().take(4).map(describe).collect()
    }
}

/// The category that most of `rows` are in, if it is clearly commoner among them than in the table.
fn makeup(coloring: &Coloring, rows: &[usize]) -> Option<String> {
    let Coloring::Categories { title, names, labels, .. } = coloring else { return None };
    let inside =
        |label: i32| rows.iter().filter(|&&row| labels[row] == label).count() as f64 / rows.len() as f64;
    let (label, name) = (0..).zip(names).find(|&(label, _)| inside(label) > 0.5)?;
    let overall = labels.iter().filter(|&&other| other == label).count() as f64 / labels.len() as f64;
    (inside(label) > overall + 0.15).then(|| {
        format!("{}: {} are “{}”", printable(title, 40), percent(inside(label)), printable(name, 40))
    })
}
