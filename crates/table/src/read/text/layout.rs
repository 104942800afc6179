//! Where the table lies in a text: its separator, its header, and its rows.

use std::ops::Range;

use super::Hints;
use super::header::Head;
use super::line::Kind;
use super::records::{Records, ends_line, line_at, pieces};
use super::sample::Sample;
use crate::failure::{Failure, Result};
use crate::notes::Notes;
use crate::words::{count, quoted};

const MEGABYTE: usize = 1_000_000;
/// The longest line, which is held several times over while the separator is judged.
const LONGEST_LINE: usize = 32 * MEGABYTE;

/// Where the table lies in a text.
#[derive(Debug)]
pub struct Layout {
    /// The byte between cells.
    pub separator: u8,
    /// Each column's name, empty if it has none.
    pub names: Vec<String>,
    /// Where the header starts, if there is one.
    pub header: Option<usize>,
    /// The bytes that hold the rows, and any remarks below them.
    pub body: Range<usize>,
    /// Whether a remark can be told from a row, as it cannot in one column of words.
    pub may_have_remarks: bool,
}

impl Layout {
    /// Finds the table in `text`, and notes each line that it passes over. A line of the `expected` names is the header.
    pub fn detect(text: &[u8], hints: Hints<'_>, expected: &[String], notes: &mut Notes) -> Result<Self> {
        if let Some(piece) =
            pieces(text, 0..text.len(), MEGABYTE).find(|piece| piece.len() > LONGEST_LINE + MEGABYTE)
        {
            let (line, limit) = (line_at(text, piece.start + MEGABYTE), LONGEST_LINE / MEGABYTE);
            return Err(Failure::Data(format!("line {line} is longer than the limit of {limit} MB")));
        }
        let given = hints.separator.map(|separator| Sample::new(text, separator, hints.marks));
        let sample = given.unwrap_or_else(|| Sample::best(text, hints.marks))?;
        let (Sample { separator, lines, width, .. }, Head { mut header, mut first_row }) =
            (&sample, sample.head);
        if lines.is_empty() {
            return Err(Failure::Data("the input is empty: expected a table".into()));
        }
        // Names that are numbers can pass for a row, but not when they are the ones `expected`.
        let is_expected = || {
            let names: std::collections::HashSet<_> =
                lines.get(first_row).iter().flat_map(|line| line.filled()).collect();
            !expected.is_empty() && expected.iter().all(|name| names.contains(name))
        };
        match hints.has_header {
            Some(has_header) if hints.is_bare => {
                (header, first_row) = (has_header.then_some(0), has_header.into());
            }
            Some(false) => (header, first_row) = (None, header.unwrap_or(first_row)),
            wanted if header.is_none() && (wanted.is_some() || is_expected()) && first_row < lines.len() => {
                (header, first_row) = (Some(first_row), first_row + 1);
            }
            _ => {}
        }

        if sample.comments > 0 {
            notes.change(format!("Skipped {} of comments above the rows.", count(sample.comments, "line")));
        }
        for (_, line) in lines[..first_row].iter().enumerate().filter(|&(at, _)| Some(at) != header) {
            let words = quoted(&line.filled().cloned().collect::<Vec<_>>().join(" "));
            notes.change(format!("Skipped line {}, above the rows: {words}.", line_at(text, line.start)));
        }
        let names = header.map(|header| names(text, &sample, header, notes)).unwrap_or_else(|| {
            notes.push("Found no header: columns go by their numbers, from 1.".into());
            vec![String::new(); *width]
        });

        // Blank lines at the end are no cells, even of a lone column.
        let filled = text.trim_ascii_end().len();
        let end =
            text[filled..].iter().position(|&byte| ends_line(byte)).map_or(text.len(), |at| filled + at);
        let mut start = if hints.is_bare && header.is_none() {
            0
        } else {
            lines.get(first_row).map_or(end, |row| row.start)
        };
        if header.is_some() && *width == 1 {
            // A lone column may start with empty cells, which the sample passes over.
            let mut records = Records::new(text, lines[first_row - 1].start..start, *separator);
            records.read();
            start = records.read().map_or(start, |(offset, _)| offset);
        }
        let (header, may_have_remarks) =
            (header.map(|at| lines[at].start), !hints.is_bare && (sample.has_numbers || *width > 1));
        Ok(Self { separator: *separator, names, header, body: start.min(end)..end, may_have_remarks })
    }
}

/// The names in the `header`, one of the sample's lines.
fn names(text: &[u8], sample: &Sample, header: usize, notes: &mut Notes) -> Vec<String> {
    let (line, rows) = (&sample.lines[header], &sample.lines[sample.head.first_row.max(header + 1)..]);
    let mut names = line.texts.clone();
    if line.has_numbers() {
        notes.change(format!(
            "Took line {} for the header, though it holds numbers.",
            line_at(text, line.start)
        ));
    }
    // R writes no header cell above its row names, and always quotes them.
    let named_rows = rows.iter().all(|row| row.kinds[0] == Kind::Word || text[row.start] == b'"');
    let full = rows.iter().any(|row| row.texts.last().is_some_and(|text| !text.is_empty()));
    if names.len() + 1 == sample.width && named_rows && full {
        notes.push("The header is one name short: took the first column for row names.".into());
        names.insert(0, String::new());
    }
    names
}
