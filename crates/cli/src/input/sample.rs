//! The first lines of a text, from which its separator and its header are judged.

use std::collections::HashSet;

use super::number::{Marks, read_either, trimmed};
use super::records::Records;

/// How many records, and of how many bytes, the layout is judged on.
const SAMPLE_RECORDS: usize = 120;
const SAMPLE_BYTES: usize = 1 << 20;

/// Stands in as the separator of a table with one column.
const NO_SEPARATOR: u8 = 0x1f;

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

    /// Whether the numbers in a line name the columns: years, or the 0, 1, 2 that pandas writes.
    fn numbers_are_names(&self, index: usize) -> bool {
        let counts = |line: &Line| {
            let numbers: Vec<f64> = line.numbers().collect();
            let bare = line.texts.iter().zip(&line.cells).all(|(text, cell)| {
                !matches!(cell, Cell::Number(_)) || text.bytes().all(|byte| byte.is_ascii_digit())
            });
            let years =
                numbers.iter().all(|n| (1800.0..2200.0).contains(n)) && numbers.is_sorted_by(|a, b| a < b);
            let first =
                if line.cells[0] == Cell::Word { numbers.first().copied().unwrap_or(0.0) } else { 0.0 };
            let steps = first <= 1.0 && numbers.iter().enumerate().all(|(i, &n)| n == first + i as f64);
            bare && numbers.len() >= 2 && (years || steps)
        };
        let (line, below) = (&self.lines[index], &self.lines[index + 1..]);
        let fractions = below.iter().flat_map(Line::numbers).any(|n| n.fract() != 0.0);
        counts(line) && (fractions || line.numbers().count() >= 4) && !below.iter().any(counts)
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
                let is_rule =
                    |line: &Line| line.filled().all(|text| text.bytes().all(|b| b"-:=".contains(&b)));
                (header, last + 1 + usize::from(self.lines.get(last + 1).is_some_and(is_rule)))
            }
            None => {
                let above = self.lines[..numbers_from].iter().rev();
                let rows =
                    above.take_while(|line| line.cells.len() == self.width && line.filled().count() > 1);
                (None, numbers_from - rows.count())
            }
        }
    }
}

/// The sample under the separator that explains the most numbers.
pub fn best_sample(text: &[u8], marks: &Marks) -> Sample {
    let under = |separator| Sample::new(text, separator, marks);
    let whole = under(NO_SEPARATOR);
    let split = [b'|', b',', b';', b'\t'].map(under).into_iter().filter(|sample| sample.width > 1);
    match split.max_by_key(Sample::merit) {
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
        None => Some(under(b' ')).filter(|spaced| spaced.merit() > whole.merit()).unwrap_or(whole),
    }
}
