//! Where the table lies in a text: its separator, its header, and the lines above and below it.

use std::ops::Range;

use super::notes::Notes;
use super::number::Marks;
use super::records::{NO_SEPARATOR, Records, line_at};
use super::sample::{Cell, Line, best_sample};
use crate::words::quoted;

/// Where the table lies in a text.
#[derive(Debug)]
pub struct Layout {
    /// The byte between cells.
    pub separator: u8,
    /// Each column's name, empty if it has none.
    pub names: Vec<String>,
    /// Whether the table has a header.
    pub has_header: bool,
    /// The bytes that hold the rows, and any remarks below them.
    pub body: Range<usize>,
}

impl Layout {
    /// Finds the table in `text`, and notes each line that it passes over. `None` if there is no number in it.
    pub fn detect(text: &[u8], (marks, expected): (&Marks, &[String]), notes: &mut Notes) -> Option<Self> {
        let sample = best_sample(text, marks);
        if sample.width == 0 {
            return None;
        }
        let (mut header, mut first_row) = sample.header_and_first_row();
        // Names that are numbers can pass for a row, but not when they are the ones `expected`.
        let is_named =
            |line: &Line| expected.iter().all(|name| !name.is_empty() && line.texts.contains(name));
        if header.is_none() && !expected.is_empty() && sample.lines.get(first_row).is_some_and(is_named) {
            (header, first_row) = (Some(first_row), first_row + 1);
        }
        for (_, line) in sample.lines[..first_row].iter().enumerate().filter(|&(i, _)| Some(i) != header) {
            let words = line.filled().cloned().collect::<Vec<_>>().join(" ");
            notes.change(format!(
                "Skipped line {}, above the rows: {}.",
                line_at(text, line.start),
                quoted(&words)
            ));
        }
        let rows = &sample.lines[first_row..];
        let mut names = vec![String::new(); sample.width];
        if let Some(header) = header {
            names.clone_from(&sample.lines[header].texts);
            if sample.lines[header].numbers().next().is_some() {
                let line = line_at(text, sample.lines[header].start);
                notes.change(format!("Took line {line} for the header, though it holds numbers."));
            }
            // R writes no header cell above its row names, and always quotes them.
            let named_rows = rows.iter().all(|row| row.cells[0] == Cell::Word || text[row.start] == b'"');
            let full = rows.iter().any(|row| row.texts.last().is_some_and(|text| !text.is_empty()));
            if names.len() + 1 == sample.width && named_rows && full {
                notes.push("The header is one name short: took the first column for row names.".into());
                names.insert(0, String::new());
            }
        } else {
            notes.push("Found no header: columns go by their numbers, from 1.".into());
        }
        let mut start = rows.first().map_or(text.len(), |row| row.start);
        if sample.separator == NO_SEPARATOR && header.is_some() {
            // A lone column may start with empty cells, which the sample passes over.
            let mut records = Records::new(text, sample.lines[first_row - 1].start..start, NO_SEPARATOR);
            records.read();
            start = records.read().map_or(start, |(offset, _)| offset);
        }
        let body = start..text.len();
        Some(Self { separator: sample.separator, names, has_header: header.is_some(), body })
    }
}
