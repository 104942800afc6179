//! A table in delimited text.

use std::io;

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::layout::Layout;
use super::matrix::Matrix;
use super::number::{Decimal, Marks};
use super::records::{Records, line_at, pieces};
use super::scan::{Scanner, Tally};
use crate::failure::{Failure, Result};
use crate::memory::Buffer;
use crate::words::count;

/// How much of the text a first guess at the decimal marks is made on.
const GUESS_BYTES: usize = 32 << 10;

/// A table in delimited text. It keeps the text, from which names and labels are read when they are wanted.
#[derive(Debug)]
pub struct Sheet {
    text: Buffer,
    offsets: Vec<usize>,
    /// Where the table lies in the text.
    pub layout: Layout,
    /// What each column holds.
    pub tallies: Vec<Tally>,
    /// Whether neither an option nor any cell settles the decimal mark.
    pub mark_is_open: bool,
}

impl Sheet {
    /// Reads `bytes`, and returns every cell as a number too, NaN where it is none.
    pub fn read(
        bytes: &[u8],
        (marks, names): (&Marks, &[String]),
        decimal: Option<Decimal>,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Matrix)> {
        let decoded = decode(bytes)?;
        let text = decoded.values::<u8>();
        let layout = Layout::detect(text, (marks, names), notes).ok_or_else(|| {
            let cause = if text.trim_ascii().is_empty() { "is empty" } else { "has no rows with numbers" };
            Failure::Data(format!(
                "the input {cause}: expected delimited text, such as CSV, or a .npy matrix"
            ))
        })?;

        let scanner = Scanner { text, layout: &layout, marks };
        let mut decimals = vec![decimal.unwrap_or(Decimal::Point); layout.names.len()];
        // A guess from the first rows nearly always holds, so that the whole is read once.
        if decimal.is_none()
            && let Some(head) = pieces(text, layout.body.clone(), GUESS_BYTES).into_iter().next()
            && let Ok(guess) = scanner.scan(head, &decimals)
        {
            decimals = settle(&decimals, &guess.tallies).0;
        }
        let mut scan = scanner.scan(layout.body.clone(), &decimals)?;
        let (settled, known) = settle(&decimals, &scan.tallies);
        if decimal.is_none() && settled != decimals {
            scan = scanner.scan(layout.body.clone(), &settled)?;
        }
        if scan.empty_lines > 0 {
            notes.push(format!("Skipped {} between the rows.", count(scan.empty_lines, "empty line")));
        }
        let numbers = Matrix::new::<f64>(scan.values, scan.offsets.len(), decimals.len());
        let mark_is_open = decimal.is_none() && !known;
        Ok((
            Self { text: decoded, offsets: scan.offsets, layout, tallies: scan.tallies, mark_is_open },
            numbers,
        ))
    }

    /// The line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        line_at(self.text.values(), offset)
    }

    /// The line on which a row starts.
    pub fn line_of(&self, row: usize) -> usize {
        self.line_at(self.offsets[row])
    }

    /// Shows `visit` the cells of each of `rows`, which ascend.
    pub fn visit(&self, rows: impl IntoIterator<Item = usize>, mut visit: impl FnMut(usize, &ByteRecord)) {
        let mut rows = rows.into_iter().peekable();
        let Some(&first) = rows.peek() else { return };
        let mut records = Records::new(
            self.text.values(),
            self.offsets[first]..self.layout.body.end,
            self.layout.separator,
        );
        while rows.peek().is_some()
            && let Some((offset, record)) = records.read()
        {
            if let Some(row) = rows.next_if(|&row| self.offsets[row] == offset) {
                visit(row, record);
            }
        }
    }
}

/// The text of a file without its byte-order mark, and in UTF-8 if that mark said UTF-16.
fn decode(bytes: &[u8]) -> Result<Buffer> {
    // Only UTF-16 grows, two bytes to three at most, and its mark starts with a byte that UTF-8 never has.
    let growth = if matches!(bytes, [0xfe | 0xff, ..]) { bytes.len() / 2 } else { 0 };
    let mut text = Buffer::new::<u8>(bytes.len() + growth + 8)?;
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let copied = io::copy(&mut decoder, &mut text.values_mut::<u8>());
    text.truncate(copied.map_err(|error| Failure::io("decode the text", &error))? as usize);
    Ok(text)
}

/// Each column's decimal mark, given how its cells read under `tried`, and whether any cell settles one.
///
/// A column goes by its own cells. Where they leave it open, as 1.234 and 12 do, it follows the other columns.
fn settle(tried: &[Decimal], tallies: &[Tally]) -> (Vec<Decimal>, bool) {
    let own = |(&tried, tally): (&Decimal, &Tally)| {
        let is_text = tally.words - tally.against_mark > tally.numbers + tally.against_mark;
        let shown = if tally.against_mark > tally.for_mark { tried.other() } else { tried };
        (!is_text && tally.for_mark + tally.against_mark > 0).then_some(shown)
    };
    let shown: Vec<Option<Decimal>> = tried.iter().zip(tallies).map(own).collect();
    let votes = |mark| shown.iter().filter(|&&shown| shown == Some(mark)).count();
    let usual = if votes(Decimal::Comma) > votes(Decimal::Point) { Decimal::Comma } else { Decimal::Point };
    (shown.iter().map(|shown| shown.unwrap_or(usual)).collect(), votes(usual) > 0)
}
