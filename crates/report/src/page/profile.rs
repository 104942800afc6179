//! Each segment, described in the table's own units.

use std::ops::Range;

use rayon::prelude::*;
use skerry::explore::{Exploration, Survey};
use skerry_table::Input;
use skerry_table::statistics::{moments, quantile};
use skerry_table::words::{count, list, percent, printable};

use super::categories::Category;
use super::features::Features;
use super::figures::{figure, hundredths};
use super::histogram::Histogram;
use super::listings::{Entry, highest};
use super::names::LONGEST;
use super::texts::frequent_words;
use super::verdict::standing;
use crate::Real;
use crate::plot::{category, hex};

/// The most segments in one table of medians, which then fits on a sheet of paper.
const MOST_ACROSS: usize = 8;
/// The most columns that the table of medians lists.
const MOST_LINES: usize = 40;
/// The bins of a column's histogram, unless it has only so many whole values.
const BINS: usize = 32;
/// By how many standard deviations a segment must differ in a column for that to be one of its traits.
const NOTABLE: f64 = 0.4;

/// One segment, in words.
pub struct Segment {
    /// What the user calls it; empty if that is its number.
    pub name: String,
    pub color: String,
    pub size: String,
    /// The columns in which it differs most.
    pub traits: Vec<String>,
    /// The categories that it is mostly made of.
    pub makeup: Vec<String>,
    /// The rows nearest to its centre, if rows have names.
    pub typical: Vec<Entry>,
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
    /// How many standard deviations the segment lies from the whole.
    shift: f64,
}

pub struct Profile {
    pub segments: Vec<Segment>,
    pub header: Vec<Entry>,
    pub lines: Vec<Line>,
    pub caption: String,
}

/// The segments.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub members: &'a [Vec<usize>],
    pub header: &'a [Entry],
    pub features: &'a Features<'a>,
    pub categories: &'a [Category],
}

impl Profile {
    /// Describes the segments. The columns of an `embedding` mean nothing one by one, and are passed over.
    pub fn new<F: Real>(input: &Input, found: &Exploration<F>, parts: Parts<'_>, embedding: bool) -> Self {
        let (survey, Parts { members, header, features, categories }) = (&found.survey, parts);
        let all: Vec<usize> = (0..found.anomalies.len()).collect();
        let numbers = if embedding || input.sparse().is_some() { 0 } else { input.number_columns() };
        let (mut columns, mut caption) = (Vec::from_iter(0..numbers), String::new());
        if numbers > MOST_LINES {
            caption = format!(
                "These are the {MOST_LINES} of {} in which segments differ most.",
                count(numbers, "column")
            );
            let reach =
                |column: usize| features.shifts.iter().map(|own| own[column].abs()).fold(0.0, f64::max);
            columns.sort_by(|&a, &b| reach(b).total_cmp(&reach(a)));
            columns.truncate(MOST_LINES);
        }
        let line = |column: usize| {
            let (source, spread) = (input.used[column], features.spreads[column]);
            let ((histogram, ends), missing) =
                (histogram(input, survey, source), input.missing_share(source));
            let shifts = features.shifts.iter().map(|own| own[column]).chain([0.0]);
            Line {
                name: printable(&features.names[column], LONGEST),
                cells: members
                    .iter()
                    .chain([&all])
                    .zip(shifts)
                    .map(|(rows, shift)| Cell::new(input, source, rows, spread, shift))
                    .collect(),
                missing: if missing > 0.0 { format!("{} missing", percent(missing)) } else { String::new() },
                histogram,
                ends: ends.map(|end| if end.is_nan() { String::new() } else { figure(end, spread) }),
            }
        };

        // One pass over the table reads the names of all the typical rows.
        let central = |rows: &Vec<usize>| {
            highest(3, rows.iter().map(|&row| (row, 1.0 / (1.0 + found.anomalies[row].as_f64()))))
        };
        let has_names = input.naming_column().is_some();
        let central =
            Vec::from_iter(members.iter().map(|rows| if has_names { central(rows) } else { Vec::new() }));
        let mut typical =
            Entry::of_rows(input, &Vec::from_iter(central.iter().flatten().map(|&(row, _)| row))).into_iter();
        let words = frequent_words(input, survey);
        let segment = |(index, rows): (usize, &Vec<usize>)| {
            let (group, share) = (&survey.standings[index], percent(rows.len() as f64 / all.len() as f64));
            let own = survey
                .silhouettes
                .iter()
                .zip(&survey.segments)
                .filter(|(_, label)| **label as usize == index);
            let (silhouette, _) = moments(&own.map(|(&score, _)| score.into()).collect::<Vec<_>>());
            let silhouette = if silhouette.is_nan() {
                String::new()
            } else {
                format!("; silhouette {}", hundredths(silhouette))
            };
            let (standing, evidence) = standing(group);
            let mut traits = if embedding { Vec::new() } else { traits(input, features, index) };
            if !words[index].is_empty() {
                traits.insert(0, format!("Frequent words: {}", list(words[index].clone())));
            }
            Segment {
                name: Some(header[index].text.clone())
                    .filter(|name| *name != index.to_string())
                    .unwrap_or_default(),
                color: hex(category(index)),
                size: format!("{}, {share}{silhouette}", count(rows.len(), "row")),
                traits,
                makeup: categories.iter().filter_map(|category| category.makeup(rows)).collect(),
                typical: typical.by_ref().take(central[index].len()).collect(),
                standing,
                evidence,
                border: group.border.map(|border| Histogram::across(index, &border)).unwrap_or_default(),
            }
        };
        let segments = members.iter().enumerate().map(segment).collect();
        Self { segments, header: header.into(), lines: columns.into_par_iter().map(line).collect(), caption }
    }

    /// The segments of each table of medians.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let count = self.segments.len();
        let across = count.div_ceil(count.div_ceil(MOST_ACROSS));
        (0..count).step_by(across).map(|start| start..count.min(start + across)).collect()
    }
}

impl Line {
    /// The cells of some `segments`, and that of all rows.
    pub fn cells_of(&self, segments: &Range<usize>) -> Vec<&Cell> {
        self.cells[segments.clone()].iter().chain(self.cells.last()).collect()
    }
}

impl Cell {
    /// The `rows` of a `column` with this `spread`. Cells that were filled in do not count.
    fn new(input: &Input, column: usize, rows: &[usize], spread: f64, shift: f64) -> Self {
        let mut values: Vec<f64> =
            input.observed(column, rows.iter().copied()).filter(|value| !value.is_nan()).collect();
        if values.is_empty() {
            return Self { median: "no values".into(), middle: String::new(), shift: 0.0 };
        }
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| figure(quantile(&mut values, share), spread));
        Self { median, middle: format!("{low} to {high}"), shift }
    }

    /// Its colour, for the style sheet.
    pub fn shade(&self) -> String {
        let hue = if self.shift > 0.0 { "#e8825a" } else { "#5b9bd0" };
        format!("--hue: {hue}; --shade: {:.0}%", (35.0 * self.shift.abs()).min(70.0))
    }
}

fn traits(input: &Input, features: &Features<'_>, segment: usize) -> Vec<String> {
    let shifts = &features.shifts[segment];
    // That a segment lacks one category follows from its having another.
    let is_number = |column: usize| input.sparse().is_some() || column < input.number_columns();
    let notable = (0..shifts.len())
        .filter(|&column| shifts[column] >= NOTABLE || shifts[column] <= -NOTABLE && is_number(column));
    let describe = |(column, _): (usize, f64)| {
        let degree = match (shifts[column] > 0.0, shifts[column].abs() >= 1.5) {
            _ if !is_number(column) => "Often",
            (true, true) => "Very high",
            (true, false) => "High",
            (false, false) => "Low",
            (false, true) => "Very low",
        };
        format!("{degree} {}", printable(&features.names[column], LONGEST))
    };
    match highest(4, notable.map(|column| (column, features.weight(segment, column)))) {
        none if none.is_empty() => vec!["Near the average throughout".into()],
        traits => traits.into_iter().map(describe).collect(),
    }
}

/// How the sampled rows of each segment are spread over one of the table's columns, and the ends of that.
fn histogram(input: &Input, survey: &Survey, column: usize) -> (Histogram, [f64; 2]) {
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
    (Histogram::stacked(&layers), [low, high])
}
