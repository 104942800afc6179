//! A table in delimited text.

mod encoding;
mod header;
mod layout;
mod line;
mod records;
mod remarks;
mod sample;
mod scan;

use bytes::Bytes;

use self::encoding::{complaint, decode};
use self::layout::Layout;
pub use self::records::NO_SEPARATOR;
use self::records::{Records, ends_line, line_at, pieces};
use self::scan::{Scan, Scanner};
use crate::cell::Cell;
use crate::failure::Result;
use crate::matrix::Matrix;
use crate::notes::Notes;
use crate::number::{Decimal, MissingMarks, trimmed};
use crate::options::Reading;
use crate::part::{Cursor, Part, Source, Spelling};
use crate::tally::settle;
use crate::words::{count, quoted};

/// How much of the text a first guess at the decimal marks is made on.
const GUESS_BYTES: usize = 32 << 10;
/// The remarks that are quoted in notes. The others are counted.
const QUOTED_REMARKS: usize = 8;
/// Within so many bytes, reading on to a row is quicker than starting again there.
const NEAR_BYTES: usize = 4 << 10;

/// What need not be guessed of a text.
#[derive(Clone, Copy, Debug)]
pub struct Hints<'a> {
    /// The marks for a missing value.
    pub marks: &'a MissingMarks,
    /// The byte between cells.
    pub separator: Option<u8>,
    /// Whether there is a header.
    pub has_header: Option<bool>,
    /// Whether every line below any header is a row.
    pub is_bare: bool,
}

impl<'a> Hints<'a> {
    /// Nothing but the `marks`.
    pub fn new(marks: &'a MissingMarks) -> Self {
        Self { marks, separator: None, has_header: None, is_bare: false }
    }
}

/// The table in a text file.
pub fn read(bytes: &[u8], reading: &Reading, hints: Hints<'_>, notes: &mut Notes) -> Result<Part> {
    parse(decode(bytes, reading.encoding)?, reading, hints, notes, |text, _| Box::new(text))
}

/// A text file as one column with a cell for each line, whatever that holds. One line more than `rows` is a header.
pub fn read_lines(bytes: &[u8], rows: usize, reading: &Reading, marks: &MissingMarks) -> Result<Part> {
    let text = decode(bytes, reading.encoding)?;
    let lines = Vec::from_iter(
        String::from_utf8_lossy(&text).lines().map(|line| format!("\"{}\"\n", line.replace('"', "\"\""))),
    );
    let has_header = Some(lines.len() == rows + 1);
    let hints = Hints { marks, separator: Some(NO_SEPARATOR), has_header, is_bare: true };
    parse(lines.concat().into(), reading, hints, &mut Notes::default(), |text, _| Box::new(text))
}

/// The table in decoded `text`. Its cells are found again in what `source` gives, which may also change the names.
pub fn parse(
    text: Bytes,
    reading: &Reading,
    hints: Hints<'_>,
    notes: &mut Notes,
    source: impl FnOnce(Text, &mut Vec<String>) -> Box<dyn Source>,
) -> Result<Part> {
    let encoding_complaint = complaint(&text);
    let mut attempt = || {
        let layout = Layout::detect(&text, hints, &reading.names, notes)?;
        let scanned = scan(&Scanner { text: &text, layout: &layout, marks: hints.marks }, reading)?;
        Result::<_>::Ok((layout, scanned))
    };
    let (layout, (scan, decimals, is_open)) =
        attempt().map_err(|failure| failure.besides(encoding_complaint.as_deref()))?;
    if let Some(complaint) = &encoding_complaint {
        notes.push(format!("Words may be garbled, since {complaint}."));
    }
    note(&text, &scan, notes);

    let Layout { separator, mut names, header, .. } = layout;
    let numbers = Matrix::new::<f64>(scan.values, scan.offsets.len(), decimals.len());
    names.truncate(if header.is_some() { names.len() } else { 0 });
    let source = source(Text { text, separator, header, offsets: scan.offsets }, &mut names);
    let spelling = Spelling { decimals, is_open, separator, encoding_complaint };
    Ok(Part { numbers, names, tallies: scan.tallies, spelling, totals: Vec::new(), source })
}

/// The rows, each column's decimal mark, and whether nothing settles that.
fn scan(scanner: &Scanner<'_>, reading: &Reading) -> Result<(Scan, Vec<Decimal>, bool)> {
    let (Scanner { text, layout, .. }, given) = (scanner, reading.decimal);
    let usual =
        reading.usual_decimal.filter(|mark| mark.byte() != layout.separator).unwrap_or(Decimal::Point);
    let mut decimals = vec![given.unwrap_or(usual); layout.names.len()];
    // A guess from the first rows nearly always holds, so that the whole is read once.
    if given.is_none()
        && let Some(head) = pieces(text, layout.body.clone(), GUESS_BYTES).next()
        && let Ok(guess) = scanner.scan(head, &decimals)
    {
        decimals = settle(&decimals, &guess.tallies, usual).0;
    }
    let mut scan = scanner.scan(layout.body.clone(), &decimals)?;
    let (settled, is_known) = settle(&decimals, &scan.tallies, usual);
    if given.is_none() && settled != decimals {
        decimals = settled;
        drop(scan);
        scan = scanner.scan(layout.body.clone(), &decimals)?;
    }
    Ok((scan, decimals, given.is_none() && !is_known))
}

/// Notes the lines that gave no row.
fn note(text: &[u8], scan: &Scan, notes: &mut Notes) {
    if let Some(line) = scan.joined.map(|offset| line_at(text, offset)) {
        notes.change(format!("A quote on line {line} takes lines that look like rows into one cell; if they are rows, remove it."));
    }
    for &start in scan.remarks.iter().take(QUOTED_REMARKS) {
        let line = text[start..].split(|&byte| ends_line(byte)).next().unwrap_or_default();
        let words = quoted(String::from_utf8_lossy(line).trim_end_matches([',', ';', '\t']));
        notes.change(format!("Skipped line {}, a remark: {words}.", line_at(text, start)));
    }
    if let more @ 1.. = scan.remarks.len().saturating_sub(QUOTED_REMARKS) {
        notes.change(format!("Skipped {} of that kind.", count(more, "more line")));
    }
    if scan.empty_lines > 0 {
        notes.push(format!("Skipped {} between the rows.", count(scan.empty_lines, "empty line")));
    }
}

/// A text, from which cells are read again when they are wanted.
pub struct Text {
    text: Bytes,
    separator: u8,
    /// Where the header starts, if there is one.
    pub header: Option<usize>,
    /// Where each row starts.
    pub offsets: Vec<usize>,
}

impl Source for Text {
    fn cursor(&self) -> Box<dyn Cursor + '_> {
        Box::new(Place { source: self, records: None, offset: 0 })
    }

    fn locate(&self, row: usize) -> String {
        format!("line {}", line_at(&self.text, self.offsets[row]))
    }
}

struct Place<'a> {
    source: &'a Text,
    records: Option<Records<'a>>,
    /// Where the record starts that was read last.
    offset: usize,
}

impl Cursor for Place<'_> {
    fn cell(&mut self, row: usize, column: usize) -> Cell<'_> {
        let (Text { text, separator, offsets, .. }, last) = (self.source, self.offset);
        let wanted = offsets[row];
        // A row's successor is next however long the row is.
        let is_near = (last..last + NEAR_BYTES).contains(&wanted) || row > 0 && offsets[row - 1] == last;
        let mut is_there =
            self.records.take_if(|_| !is_near).is_none() && self.records.is_some() && last == wanted;
        let records = self.records.get_or_insert_with(|| Records::new(text, wanted..text.len(), *separator));
        while !is_there {
            is_there = records.read().is_none_or(|(offset, _)| offset >= wanted);
        }
        self.offset = wanted;
        Cell::Spelled(trimmed(records.last().get(column).unwrap_or_default()))
    }
}
