//! Each segment, described in the table's own units.

use rayon::prelude::*;
use skerry::explore::Survey;
use skerry_table::Input;
use skerry_table::statistics::{moments, quantile};
use skerry_table::words::{count, percent, printable, rounded};

use super::categories::Category;
use super::histogram::Histogram;
use super::verdict::standing;
use crate::plot::{category, diverging, hex};

/// The most columns that the table of medians lists.
const MOST_LINES: usize = 40;
/// The bins of a column's histogram, unless it has only so many whole values.
const BINS: usize = 32;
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
    /// How far it can be believed, in a word, and why.
    pub standing: &'static str,
    pub evidence: String,
    pub border: Histogram,
}

/// One column, in each segment and then in all rows.
pub struct Line {
    pub name: String,
    pub cells: Vec<Cell>,
    /// How much of it was filled in.
    pub missing: String,
    pub histogram: Histogram,
    /// The values at the ends of that.
    pub ends: [String; 2],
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
    /// Describes the segments whose rows are `members`.
    pub fn new(
        input: &Input,
        survey: &Survey,
        scaled: &Scaled<'_>,
        members: &[Vec<usize>],
        categories: &[Category],
    ) -> Self {
        let all: Vec<usize> = (0..input.matrix().rows).collect();
        let line = |column: usize| {
            let (histogram, ends) = histogram(input, survey, input.used[column]);
            let missing = input.missing_share(input.used[column]);
            Line {
                name: printable(&input.table.name(input.used[column]), 60),
                cells: members
                    .iter()
                    .chain([&all])
                    .map(|rows| Cell::new(input, scaled, column, rows))
                    .collect(),
                missing: if missing > 0.0 { format!("{} missing", percent(missing)) } else { String::new() },
                histogram,
                ends,
            }
        };
        let mut lines: Vec<Line> = (0..input.used.len()).into_par_iter().map(line).collect();
        let segment = |(index, rows): (usize, &Vec<usize>)| {
            let (group, share) = (&survey.standings[index], percent(rows.len() as f64 / all.len() as f64));
            let own = survey
                .silhouettes
                .iter()
                .zip(&survey.segments)
                .filter(|(_, label)| **label as usize == index);
            let (silhouette, _) = moments(&own.map(|(&score, _)| score.into()).collect::<Vec<_>>());
            let (standing, evidence) = standing(group);
            Segment {
                color: hex(category(index)),
                size: format!("{}, {share}; silhouette {silhouette:.2}", count(rows.len(), "row")),
                traits: traits(&lines, index),
                makeup: categories.iter().filter_map(|category| category.makeup(rows)).collect(),
                standing,
                evidence,
                border: group.border.map(|border| Histogram::across(index, &border)).unwrap_or_default(),
            }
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

/// How the sampled rows of each segment are spread over one of the table's columns, and the ends of that.
fn histogram(input: &Input, survey: &Survey, column: usize) -> (Histogram, [String; 2]) {
    let values: Vec<f64> = input.observed(column, survey.rows.iter().copied()).collect();
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let [low, high] = [0.01, 0.99].map(|share| quantile(&mut known, share));
    // Bins that hold now two whole numbers and now one would look like a comb.
    let (low, high, width) = match known.iter().all(|value| value.fract() == 0.0) {
        true => (low.floor(), high.ceil(), ((high.ceil() - low.floor() + 1.0) / BINS as f64).ceil()),
        false => (low, high, (high - low) / (BINS as f64 - 0.01)),
    };
    let bin = |value: f64| (((value - low) / width) as usize).min(BINS - 1);
    let mut layers: Vec<_> =
        (0..survey.standings.len()).map(|segment| (segment, vec![0; bin(high) + 1])).collect();
    for (&value, &segment) in
        values.iter().zip(&survey.segments).filter(|(value, _)| (low..=high).contains(value))
    {
        layers[segment as usize].1[bin(value)] += 1;
    }
    (
        Histogram::stacked(&layers),
        [low, high].map(|end| if end.is_nan() { String::new() } else { rounded(end) }),
    )
}
