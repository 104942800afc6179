//! The first lines of a text, from which its separator and its header are judged.

use std::collections::HashSet;

use super::number::{Marks, read_either, trimmed};
use super::records::{NO_SEPARATOR, Records};

/// How many records, and of how many bytes, the layout is judged on.
const SAMPLE_RECORDS: usize = 120;
const SAMPLE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Number(f64),
    Missing,
    Word,
}

/// One of the first records.
pub struct Line {
    pub start: usize,
    pub texts: Vec<String>,
    pub cells: Vec<Cell>,
}

impl Line {
    pub fn filled(&self) -> impl Iterator<Item = &String> {
        self.texts.iter().filter(|text| !text.is_empty())
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().filter_map(|cell| if let Cell::Number(value) = cell { Some(*value) } else { None })
    }

    /// Whether its numbers are digits alone.
    fn is_bare(&self) -> bool {
        let mut numbers =
            self.texts.iter().zip(&self.cells).filter(|(_, cell)| matches!(cell, Cell::Number(_)));
        numbers.all(|(text, _)| text.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Whether its numbers mark off a scale, such as wavelengths, that has nothing to do with the lines `below`.
    fn is_scale(&self, below: &[Self]) -> bool {
        let numbers: Vec<f64> = self.numbers().collect();
        let ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        // Whether each number is further from its column's range than so many times that range.
        let outside = |margin: f64| {
            self.cells.iter().enumerate().all(|(column, cell)| {
                let &Cell::Number(name) = cell else { return true };
                let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
                for line in below {
                    if let Some(&Cell::Number(value)) = line.cells.get(column) {
                        (low, high) = (low.min(value), high.max(value));
                    }
                }
                (low - name).max(name - high) > margin * (high - low).max(0.0)
            })
        };
        // The first row of a sorted table lies outside the others too, so it takes two more signs.
        let signs = [numbers.len() >= 3, !below.iter().any(Self::is_bare), below.len() >= 3 && outside(3.0)];
        let is_plain = signs.into_iter().filter(|&sign| sign).count() >= 2;
        self.is_bare() && ordered && numbers.len() >= 2 && below.len() >= 2 && outside(0.0) && is_plain
    }
}

/// The first records under one separator.
pub struct Sample {
    pub separator: u8,
    pub lines: Vec<Line>,
    /// The usual number of cells in a line.
    pub width: usize,
}

impl Sample {
    fn new(text: &[u8], separator: u8, marks: &Marks) -> Self {
        let mut records = Records::new(text, 0..text.len(), separator);
        let mut lines = Vec::new();
        while let Some((start, record)) = records.read() {
            let cell = |text| match read_either(text) {
                Some(value) => Cell::Number(value),
                None if marks.has_word(text) => Cell::Missing,
                None => Cell::Word,
            };
            // NumPy writes its header as a comment.
            let skipped = usize::from(separator == b' ' && record.get(0) == Some(b"#"));
            let cells = || record.iter().skip(skipped).map(trimmed);
            let texts = cells().map(|text| String::from_utf8_lossy(text).into_owned()).collect();
            let line = Line { start, texts, cells: cells().map(cell).collect() };
            if line.filled().next().is_some() {
                lines.push(line);
            }
            if lines.len() == SAMPLE_RECORDS || (start > SAMPLE_BYTES && lines.len() > 4) {
                break;
            }
        }
        let widths =
            || lines.iter().filter(|line| line.numbers().next().is_some()).map(|line| line.cells.len());
        let width = widths().max_by_key(|&width| widths().filter(|&other| other == width).count());
        Self { separator, width: width.unwrap_or(0), lines }
    }

    /// How many bytes this separator leaves in numbers. A wrong one glues numbers together or cuts them up.
    fn merit(&self) -> usize {
        let cells = self.lines.iter().flat_map(|line| line.texts.iter().zip(&line.cells));
        cells.filter(|(_, cell)| matches!(cell, Cell::Number(_))).map(|(text, _)| text.len()).sum()
    }

    /// Whether each column is mostly numbers, judged on the later lines, which a preamble seldom reaches.
    fn numeric_columns(&self) -> Vec<bool> {
        let later = &self.lines[self.lines.len() / 2..];
        let mostly_numbers = |column: usize| {
            let cells = || later.iter().filter_map(|line| line.cells.get(column));
            let numbers = cells().filter(|cell| matches!(cell, Cell::Number(_))).count();
            numbers > 0 && numbers >= cells().filter(|&&cell| cell == Cell::Word).count()
        };
        (0..self.width).map(mostly_numbers).collect()
    }

    /// Whether the numbers in a line name the columns: years, the 0, 1, 2 that pandas writes, or a scale.
    fn numbers_are_names(&self, index: usize) -> bool {
        let counts = |line: &Line| {
            let numbers: Vec<f64> = line.numbers().collect();
            let years =
                numbers.iter().all(|n| (1800.0..2200.0).contains(n)) && numbers.is_sorted_by(|a, b| a < b);
            let first =
                if line.cells[0] == Cell::Word { numbers.first().copied().unwrap_or(0.0) } else { 0.0 };
            let steps = first <= 1.0 && numbers.iter().enumerate().all(|(i, &n)| n == first + i as f64);
            line.is_bare() && numbers.len() >= 2 && (years || steps)
        };
        let (line, below) = (&self.lines[index], &self.lines[index + 1..]);
        let fractions = below.iter().flat_map(Line::numbers).any(|n| n.fract() != 0.0);
        counts(line) && (fractions || line.numbers().count() >= 4) && !below.iter().any(counts)
            || line.is_scale(below)
    }

    /// Whether there is a header as wide as most rows, but for a cell of row names or a closing separator.
    fn header_fits(&self) -> bool {
        let (Some(header), first_row) = self.header_and_first_row() else { return false };
        let (names, rows) = (&self.lines[header].texts, &self.lines[first_row..]);
        let full = rows.iter().filter(|row| row.cells.len() == self.width && row.numbers().next().is_some());
        let is_split = names.len() > 1 && !names.iter().any(|name| name.contains([';', '\t']));
        is_split && names.len().abs_diff(self.width) <= 1 && full.count() * 2 > rows.len()
    }

    /// Whether spaces, which also stand within cells, part every line alike and leave no other separator over.
    fn is_evenly_spaced(&self) -> bool {
        let (header, first_row) = self.header_and_first_row();
        let is_even = |row: &Line| {
            let is_whole = |(text, &cell): (&String, &Cell)| match cell {
                Cell::Word => header.is_some() && !text.contains([',', ';', '|', '\t']),
                _ => !text.starts_with(',') && !text.ends_with(','),
            };
            row.cells.len() == self.width && row.texts.iter().zip(&row.cells).all(is_whole)
        };
        header.map_or(first_row == 0, |at| self.lines[at].cells.len() == self.width)
            && self.lines[first_row..].iter().filter(|row| row.numbers().next().is_some()).all(is_even)
    }

    /// The index of the header, if there is one, and that of the first row.
    pub fn header_and_first_row(&self) -> (Option<usize>, usize) {
        let numeric = self.numeric_columns();
        // How many numbers, and how many words, a line has in the numeric columns.
        let census = |line: &Line| {
            let shift = usize::from(line.cells.len() + 1 == self.width && !numeric[0]);
            let cells = || line.cells.iter().zip(&numeric[shift..]).filter(|(_, numeric)| **numeric);
            let numbers = cells().filter(|(cell, _)| matches!(cell, Cell::Number(_))).count();
            (numbers, cells().filter(|(cell, _)| **cell == Cell::Word).count())
        };
        // A title or a remark fills few cells; a row of numbers that was cut short is still a row.
        let is_wide = |line: &Line| line.filled().count() * 2 > self.width;
        let is_row =
            |line: &Line| census(line).0 > census(line).1 && (is_wide(line) || line.cells[0] != Cell::Word);
        let numbers_from = self.lines.iter().position(is_row).unwrap_or(self.lines.len());
        let could_be_header = |line: &Line| {
            let spans = line.cells.len() * 2 >= self.width && line.cells.len() >= self.width.min(2);
            let has_words = census(line).1 > 0 || line.cells.iter().all(|&cell| cell == Cell::Word);
            spans && has_words && (line.filled().count() >= 2 || self.width <= 2)
        };
        let mut candidates: Vec<usize> =
            (0..numbers_from).filter(|&at| could_be_header(&self.lines[at])).collect();
        // Below a header, a line with any number is a row, however many stray words it has.
        let has_numbers = |&at: &usize| census(&self.lines[at]).0 > 0;
        if let Some(last) = candidates.iter().rposition(|at| !has_numbers(at)) {
            candidates.truncate(last + 1);
        }
        // Names differ from each other, as neither the group names above them nor the units below them do.
        let distinct = |&at: &usize| {
            self.lines[at].filled().filter(|name| !name.starts_with(['(', '['])).collect::<HashSet<_>>().len()
        };
        let misfit = |&at: &usize| self.lines[at].cells.len().abs_diff(self.width).min(2);
        let header = candidates.iter().copied().min_by_key(|at| (misfit(at), usize::MAX - distinct(at)));
        // Units stand over numbers only: below the header, a line that fills a column of text is a row.
        let fills_text = |at: usize| {
            self.lines[at].cells.iter().zip(&numeric).any(|(&cell, &numeric)| !numeric && cell == Cell::Word)
        };
        let rows_from = candidates.iter().position(|&at| Some(at) > header && fills_text(at));
        candidates.truncate(rows_from.unwrap_or(candidates.len()));
        let names_in_numbers = numbers_from < self.lines.len()
            && header.is_none_or(|at| self.lines[at].filled().count() + 1 < self.width)
            && self.numbers_are_names(numbers_from);
        match candidates.last() {
            _ if names_in_numbers => (Some(numbers_from), numbers_from + 1),
            Some(last) => {
                // A shorter dash marks a missing value, or else, in a line that names no row, a column without a unit.
                let is_rule = |line: &Line| {
                    let is_nameless =
                        line.texts.iter().zip(&numeric).any(|(text, &numeric)| !numeric && text.is_empty());
                    line.filled().all(|text| {
                        (text.len() >= 3 || is_nameless) && text.bytes().all(|b| b"-:=".contains(&b))
                    })
                };
                (header, last + 1 + usize::from(self.lines.get(last + 1).is_some_and(is_rule)))
            }
            None => {
                let above = self.lines[..numbers_from].iter().rev();
                let rows = above.take_while(|line| {
                    line.cells.len() == self.width && line.filled().count() >= self.width.min(2)
                });
                (None, numbers_from - rows.count())
            }
        }
    }
}

/// The sample under the separator that gives the header the width of the rows, or else explains the most numbers.
pub fn best_sample(text: &[u8], marks: &Marks) -> Sample {
    let under = |separator| Sample::new(text, separator, marks);
    let (whole, spaced) = (under(NO_SEPARATOR), under(b' '));
    let split = [b'|', b',', b';', b'\t'].map(under).into_iter().filter(|sample| sample.width > 1);
    match split.max_by_key(|sample| (sample.header_fits(), sample.merit())) {
        Some(sample) if sample.header_fits() => sample,
        _ if spaced.width > 1 && spaced.is_evenly_spaced() => spaced,
        // One name over lines such as 1,5 heads one column of decimal commas.
        Some(sample) if whole.merit() > sample.merit() && sample.lines[0].cells == [Cell::Word] => {
            let one_column = sample.separator == b',' && sample.lines[1].numbers().next().is_some();
            if one_column && whole.lines[1..].iter().all(|line| line.cells != [Cell::Word]) {
                whole
            } else {
                sample
            }
        }
        Some(sample) => sample,
        None if spaced.merit() > whole.merit() => spaced,
        None => whole,
    }
}
