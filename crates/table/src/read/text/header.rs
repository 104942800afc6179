//! Which of the first lines is the header, and which the first row.

use std::collections::HashSet;

use super::line::{Kind, Line};
use crate::statistics::extent;

/// The most lines of numbers above a header, such as years or the columns' numbers.
const LINES_ABOVE: usize = 3;

/// The places of the header, if there is one, and of the first row among the first lines.
#[derive(Clone, Copy)]
pub struct Head {
    pub header: Option<usize>,
    pub first_row: usize,
}

/// Whether each column is mostly numbers, judged on the later lines, which a preamble seldom reaches.
pub fn numeric_columns(lines: &[Line], width: usize) -> Vec<bool> {
    let is_remark = |line: &Line| width > 1 && !line.has_numbers() && line.filled().count() < 2;
    let rows: Vec<&Line> = lines.iter().filter(|line| !is_remark(line)).collect();
    let mostly_numbers = |column: usize| {
        let kinds = || rows[rows.len() / 2..].iter().filter_map(|line| line.kinds.get(column));
        let numbers = kinds().filter(|kind| matches!(kind, Kind::Number(_))).count();
        numbers > 0 && numbers >= kinds().filter(|&&kind| kind == Kind::Word).count()
    };
    (0..width).map(mostly_numbers).collect()
}

/// How many different names a line has. Group names repeat, and units repeat or stand in brackets.
fn distinct_names(line: &Line) -> usize {
    line.filled().filter(|name| !name.starts_with(['(', '['])).collect::<HashSet<_>>().len()
}

impl Head {
    /// In a table without numbers, the first full line is the header, unless its words come again in their columns.
    pub fn above_words(lines: &[Line], width: usize) -> Self {
        let at = lines
            .iter()
            .position(|line| line.width() == width && 2 * line.filled().count() > width)
            .unwrap_or(0);
        let Some([first, below @ ..]) = lines.get(at..) else { return Self { header: None, first_row: 0 } };
        let recurs =
            |column: &usize| below.iter().any(|line| line.texts.get(*column) == first.texts.get(*column));
        let is_header = 2 * (0..width).filter(recurs).count() <= width;
        Self { header: is_header.then_some(at), first_row: at + usize::from(is_header) }
    }

    /// In other tables, the header has words where the rows have numbers.
    pub fn above_numbers(lines: &[Line], width: usize) -> Self {
        let numeric = numeric_columns(lines, width);
        let measures = numeric.iter().filter(|&&numeric| numeric).count();
        // How many numbers, and how many words, a line has in the numeric columns.
        let census = |line: &Line| {
            let shift = usize::from(line.width() + 1 == width && !numeric[0]);
            let kinds = || line.kinds.iter().zip(&numeric[shift..]).filter(|(_, numeric)| **numeric);
            let numbers = kinds().filter(|(kind, _)| matches!(kind, Kind::Number(_))).count();
            (numbers, kinds().filter(|(kind, _)| **kind == Kind::Word).count())
        };
        // A title or a remark fills few cells; a row of numbers that was cut short is still a row.
        let is_wide = |line: &Line| line.filled().count() * 2 > width;
        let is_row =
            |line: &Line| census(line).0 > census(line).1 && (is_wide(line) || line.kinds[0] != Kind::Word);
        // Units stand over numbers only, so a line that fills a column of text is a header or a row.
        let fills_text = |line: &Line| {
            line.kinds.iter().zip(&numeric).any(|(&kind, &numeric)| !numeric && kind == Kind::Word)
        };

        // A line that names every column is the header even below a few lines of numbers.
        let named = lines.iter().position(|line| measures >= 2 && census(line).1 == measures);
        let named = named.filter(|&at| {
            let above = lines[..at].iter().filter(|line| line.width() == width && is_row(line)).count();
            above <= LINES_ABOVE
                && distinct_names(&lines[at]) >= lines[lines.len() / 2].filled().count().max(measures)
        });
        let numbers_from =
            (named.unwrap_or(0)..lines.len()).find(|&at| is_row(&lines[at])).unwrap_or(lines.len());
        let could_be_header = |line: &Line| {
            let spans = line.width() * 2 >= width && line.width() >= width.min(2);
            let has_words = census(line).1 > 0 || line.kinds.iter().all(|&kind| kind == Kind::Word);
            spans && has_words && (line.filled().count() >= 2 || width <= 2)
        };
        let mut candidates: Vec<usize> =
            (0..numbers_from).filter(|&at| could_be_header(&lines[at])).collect();
        // Below a header, a line with any number is a row, however many stray words it has.
        if let Some(last) = candidates.iter().rposition(|&at| census(&lines[at]).0 == 0) {
            candidates.truncate(last + 1);
        }
        let misfit = |at: usize| lines[at].width().abs_diff(width).min(2);
        let header = candidates
            .iter()
            .copied()
            .min_by_key(|&at| (misfit(at), usize::MAX - distinct_names(&lines[at])));
        candidates.truncate(
            candidates.iter().take_while(|&&at| Some(at) <= header || !fills_text(&lines[at])).count(),
        );

        let lacks_names = header.is_none_or(|at| lines[at].filled().count() + 1 < width);
        match (&lines[numbers_from..], candidates.last()) {
            ([line, below @ ..], _) if lacks_names && numbers_are_names(line, below) => {
                Self { header: Some(numbers_from), first_row: numbers_from + 1 }
            }
            (_, Some(last)) => {
                let is_ornament =
                    matches!(&lines[last + 1..], [line, below @ ..] if is_ornament(line, below, &numeric));
                Self { header, first_row: last + 1 + usize::from(is_ornament) }
            }
            (_, None) => {
                let above = lines[..numbers_from].iter().rev();
                let rows =
                    above.take_while(|line| line.width() == width && line.filled().count() >= width.min(2));
                Self { header: None, first_row: numbers_from - rows.count() }
            }
        }
    }
}

/// Whether a line below the header only underlines it, or numbers its columns.
fn is_ornament(line: &Line, below: &[Line], numeric: &[bool]) -> bool {
    let names = || line.texts.iter().zip(numeric).filter(|(_, numeric)| !**numeric).map(|(text, _)| text);
    let has_names = below.iter().any(|row| row.kinds.contains(&Kind::Word));
    let is_nameless =
        line.kinds.iter().zip(&line.texts).all(|(&kind, text)| kind != Kind::Word || text.len() == 1);
    let is_numbering = line.numbers().count() >= 3 && (line.counts_from(0.0) || line.counts_from(1.0));
    // A shorter dash marks a missing value, or else, in a line that names no row, a column without a unit.
    line.is_rule(if names().any(String::is_empty) { 1 } else { 3 })
        || is_numbering
            && below.len() >= 10
            && (is_nameless && has_names && !fits(line, below, 0.0) || !fits(line, below, 3.0))
}

/// Whether any number of `line` lies within so many times its column's range of the values `below`.
fn fits(line: &Line, below: &[Line], margin: f64) -> bool {
    (0..line.width()).any(|column| {
        let (low, high) = extent(below.iter().filter_map(|row| row.number(column)));
        line.number(column)
            .is_some_and(|number| (low - number).max(number - high) <= margin * (high - low).max(0.0))
    })
}

/// Whether the numbers in a line name the columns: years, the 0, 1, 2 that pandas writes, a scale such as
/// wavelengths, or the names of the rows, as in a table of distances.
fn numbers_are_names(line: &Line, below: &[Line]) -> bool {
    let numbers: Vec<f64> = line.numbers().collect();
    let counts = |line: &Line| {
        let years = line.numbers().all(|n| (1800.0..2200.0).contains(&n))
            && line.numbers().is_sorted_by(|a, b| a < b);
        let steps = line.counts_from(0.0) || line.kinds[0] == Kind::Word && line.counts_from(1.0);
        line.is_bare() && line.numbers().count() >= 2 && (years || steps)
    };
    // The first line of a table of distances is its first column again, and so is a header of its rows' names.
    let mut mirrored = (1..line.width()).zip(below).map(|(column, row)| (line.number(column), row.number(0)));
    if line.width() >= 4 && below.len() >= 3 && mirrored.all(|(name, row)| name.is_some() && name == row) {
        return line.number(0).is_none();
    }
    let fractions = below.iter().flat_map(Line::numbers).any(|n| n.fract() != 0.0);
    let ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
    let is_apart =
        line.is_bare() && ordered && numbers.len() >= 2 && below.len() >= 2 && !fits(line, below, 0.0);
    // The first row of a sorted table lies outside the others too, so it takes two more signs.
    let signs = || {
        [numbers.len() >= 3, !below.iter().any(Line::is_bare), below.len() >= 3 && !fits(line, below, 3.0)]
    };
    counts(line) && (fractions || numbers.len() >= 4) && !below.iter().any(counts)
        || is_apart && signs().into_iter().filter(|&sign| sign).count() >= 2
}
