//! Where the table lies in a text: its separator, its header, and the lines above and below it.

use std::cell::LazyCell;
use std::ops::Range;

use super::number::{Marks, read_either, trimmed};
use super::records::{NO_SEPARATOR, Records, ends_line, line_at};
use super::sample::{Cell, Line, best_sample};
use crate::words::{count, quoted};

/// Where the table lies in a text.
#[derive(Debug)]
pub struct Layout {
    /// The byte between cells.
    pub separator: u8,
    /// Each column's name, empty if it has none.
    pub names: Vec<String>,
    /// Whether the table has a header.
    pub has_header: bool,
    /// The bytes that hold the rows.
    pub body: Range<usize>,
}

/// The labels of a line that sums up the rows above it.
const TOTALS: [&str; 17] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "average",
    "mean",
    "median",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "total général",
    "somme",
    "total general",
    "suma",
    "totale",
    "totaal",
    "eindtotaal",
];

/// How a remark below a table opens.
const REMARKS: [&str; 10] =
    ["```", "# ", "source:", "note:", "generated ", "exported ", "printed ", "created ", "copyright ", "©"];

/// The lines below a table that are quoted in notes. The others are counted.
const QUOTED_LINES: usize = 8;

/// Whether any of `rows` has `label` in `column`, which makes it a category like any other.
fn has_label(mut rows: Records<'_>, column: usize, label: &str) -> bool {
    while let Some((_, record)) = rows.read() {
        if record.get(column).is_some_and(|cell| trimmed(cell).eq_ignore_ascii_case(label.as_bytes())) {
            return true;
        }
    }
    false
}

/// Where the rows end, above any empty lines, comments and totals.
fn end_of_rows(text: &[u8], start: usize, separator: u8, notes: &mut Vec<String>) -> usize {
    let mut skipped = Vec::new();
    let end = above_remarks(text, start, separator, &mut skipped);
    for line in skipped.iter().take(QUOTED_LINES) {
        let words = quoted(&String::from_utf8_lossy(&text[line.clone()]));
        notes.push(format!("Skipped line {}, below the table: {words}.", line_at(text, line.start)));
    }
    if let more @ 1.. = skipped.len().saturating_sub(QUOTED_LINES) {
        notes.push(format!("Skipped {} of that kind.", count(more, "more line")));
    }
    end
}

/// Finds that end from the last line up, and lists the lines that it has `skipped`.
fn above_remarks(text: &[u8], start: usize, separator: u8, skipped: &mut Vec<Range<usize>>) -> usize {
    // A line inside a quoted cell starts no row.
    let row_starts = LazyCell::new(|| {
        let mut rows = Records::new(text, start..text.len(), separator);
        Vec::from_iter(std::iter::from_fn(|| rows.read().map(|(start, _)| start)))
    });
    // Looking for a label among the rows takes a pass over them, so each is looked for once.
    let (mut end, mut totals) = (text.len(), Vec::new());
    loop {
        let filler = |byte: &u8| *byte == separator || byte.is_ascii_whitespace() || *byte == b'"';
        let Some(last) = text[start..end].iter().rposition(|byte| !filler(byte)) else { return start };
        let (last, limit) = (start + last, end);
        end = text[last..end].iter().position(|&byte| ends_line(byte)).map_or(end, |at| last + at);
        let from =
            text[start..last].iter().rposition(|&byte| ends_line(byte)).map_or(start, |at| start + at + 1);
        let mut cells = text[from..end]
            .split(|&byte| byte == separator)
            .map(|cell| String::from_utf8_lossy(cell).trim_matches(['"', ' ', ':']).to_lowercase());
        let first = cells.find(|cell| !cell.is_empty()).unwrap_or_default();
        let is_repeated = || {
            let mut line = Records::new(text, from..end, separator);
            let column =
                line.read().and_then(|(_, cells)| cells.iter().position(|cell| !trimmed(cell).is_empty()));
            has_label(Records::new(text, start..from, separator), column.unwrap_or(0), &first)
        };
        let is_total = totals.contains(&first) || TOTALS.contains(&first.as_str()) && !is_repeated();
        let is_remark = REMARKS.iter().any(|opening| first.starts_with(opening))
            && cells.all(|cell| read_either(cell.as_bytes()).is_none());
        let is_in_cell = || text[from..limit].contains(&b'"') && row_starts.binary_search(&from).is_err();
        if !(is_total || is_remark) || is_in_cell() {
            // A quoted cell may end with a line break.
            let closes =
                text[end..].iter().position(|&byte| !ends_line(byte)).filter(|at| text[end + at] == b'"');
            let open = text[from..end].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
            return if open && closes.is_some() { text.len() } else { end };
        }
        if is_total && !totals.contains(&first) {
            totals.push(first);
        }
        skipped.push(from..end);
        end = from;
    }
}

impl Layout {
    /// Finds the table in `text`, and notes each line that it passes over. `None` if there is no number in it.
    pub fn detect(
        text: &[u8],
        (marks, expected): (&Marks, &[String]),
        notes: &mut Vec<String>,
    ) -> Option<Self> {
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
            notes.push(format!(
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
                notes.push(format!("Took line {line} for the header, though it holds numbers."));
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
        let body = start..end_of_rows(text, start, sample.separator, notes);
        Some(Self { separator: sample.separator, names, has_header: header.is_some(), body })
    }
}
