//! One parallel pass over the rows: every cell becomes a number or NaN, and each column is tallied.

use std::ops::Range;

use csv::ByteRecord;
use rayon::prelude::*;

use super::layout::Layout;
use super::records::{NO_SEPARATOR, Records, ends_line, line_at, line_ends, pieces};
use super::remarks::{Remark, remark};
use crate::failure::{Failure, Result};
use crate::memory::Buffer;
use crate::number::{Decimal, MissingMarks, read_either, trimmed};
use crate::tally::Tally;
use crate::words::count;

const PIECE_BYTES: usize = 256 << 10;

/// The rows of a table, as numbers.
#[derive(Debug)]
pub struct Scan {
    /// Every cell, row after row, with NaN for those that are not numbers. There may be room to spare.
    pub values: Buffer,
    /// Where each row starts in the text.
    pub offsets: Vec<usize>,
    /// What each column holds.
    pub tallies: Vec<Tally>,
    /// How many empty lines lie between the rows.
    pub empty_lines: usize,
    /// Where the first record starts that may be several rows, joined by stray quotes.
    pub joined: Option<usize>,
    /// Where each comment and each remark starts.
    pub remarks: Vec<usize>,
}

/// What one piece of the text held.
#[derive(Default)]
struct Piece {
    offsets: Vec<usize>,
    tallies: Vec<Tally>,
    /// Where each record starts that was passed over as a likely remark.
    remarks: Vec<(usize, Remark)>,
    /// Line ends inside quoted cells.
    inner_breaks: usize,
    /// Where the last record starts, if a quote in it may still be open.
    open_quote: Option<usize>,
    /// Where the first record starts that may be several rows, joined by stray quotes, and the first that surely is.
    joined: [Option<usize>; 2],
    /// The start and the length of the first record that does not fit the table.
    ragged: Option<(usize, usize)>,
}

/// Reads rows under given conventions.
#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a> {
    /// The whole text.
    pub text: &'a [u8],
    /// Where the table lies in it.
    pub layout: &'a Layout,
    /// The marks for missing.
    pub marks: &'a MissingMarks,
}

impl Scanner<'_> {
    /// Reads the rows in `range`, each column with its own decimal mark.
    pub fn scan(&self, range: Range<usize>, decimals: &[Decimal]) -> Result<Scan> {
        self.scan_in_pieces(range, decimals, PIECE_BYTES, 0)
    }

    /// Above the offset `footer`, a record that may be a remark is a row.
    fn scan_in_pieces(
        &self,
        range: Range<usize>,
        decimals: &[Decimal],
        size: usize,
        footer: usize,
    ) -> Result<Scan> {
        let width = decimals.len();
        let ranges = Vec::from_iter(pieces(self.text, range.clone(), size));
        let room: Vec<usize> =
            ranges.par_iter().map(|piece| line_ends(&self.text[piece.clone()]) + 1).collect();
        let mut values = Buffer::new::<f64>(room.iter().sum::<usize>().saturating_mul(width))?;
        let mut rest = values.values_mut::<f64>();
        let shares: Vec<_> = room.iter().filter_map(|rows| rest.split_off_mut(..rows * width)).collect();
        let read: Vec<Piece> = ranges
            .into_par_iter()
            .zip(shares)
            .map(|(piece, out)| self.read(piece, decimals, footer, out))
            .collect();

        let last = read.len().saturating_sub(1);
        if read[..last].iter().any(|piece| piece.open_quote.is_some()) {
            // A cut fell on a line break inside a cell.
            return self.scan_in_pieces(range, decimals, usize::MAX, footer);
        }
        let last_row = read
            .iter()
            .filter_map(|piece| piece.ragged.map(|(at, _)| at).or(piece.offsets.last().copied()))
            .max();
        let remarks = || read.iter().flat_map(|piece| &piece.remarks);
        let opening = remarks().find(|&&(at, kind)| Some(at) > last_row && kind != Remark::Lone);
        let opening = opening.map_or(range.end, |&(at, _)| at);
        if remarks().any(|&(at, kind)| at < opening && kind != Remark::Comment) {
            drop(values);
            return self.scan_in_pieces(range, decimals, size, opening);
        }
        let remarks: Vec<usize> = remarks().map(|&(at, _)| at).collect();
        let (mut offsets, mut tallies) = (Vec::new(), vec![Tally::default(); width]);
        let (mut from, mut inner_breaks, mut joined) = (0, 0, None);
        for (piece, room) in read.into_iter().zip(&room) {
            self.check(&piece, range.end)?;
            let len = piece.offsets.len() * width;
            values.values_mut::<f64>().copy_within(from..from + len, offsets.len() * width);
            from += room * width;
            inner_breaks += piece.inner_breaks;
            joined = joined.or(piece.joined[0]);
            tallies
                .iter_mut()
                .zip(piece.tallies)
                .for_each(|(tally, later)| tally.absorb(later, offsets.len()));
            offsets.extend(piece.offsets);
        }
        let last_row = last_row.unwrap_or(range.start);
        let lines = line_ends(&self.text[range.start..last_row]) + 1;
        let comments = remarks.partition_point(|&at| at < last_row);
        let empty_lines = lines.saturating_sub(offsets.len() + inner_breaks + comments);
        Ok(Scan { values, offsets, tallies, empty_lines, joined, remarks })
    }

    fn read(&self, range: Range<usize>, decimals: &[Decimal], footer: usize, out: &mut [f64]) -> Piece {
        let width = decimals.len();
        let named = self.layout.names.iter().rposition(|name| !name.is_empty());
        let needed = named.map_or(width, |last| last + 1);
        let quotes = memchr::memchr(b'"', &self.text[range.clone()]).is_some();
        let mut piece = Piece { tallies: vec![Tally::default(); width], ..Piece::default() };
        let mut rows = out.chunks_exact_mut(width);
        let mut records = Records::new(self.text, range, self.layout.separator);
        while let Some((offset, record)) = records.read() {
            if quotes {
                let broken = record.iter().next_back().is_some_and(|cell| cell.iter().any(|&b| ends_line(b)));
                piece.open_quote = broken.then_some(offset);
                let breaks = line_ends(record.as_slice());
                piece.inner_breaks += breaks;
                for (first, numbers) in piece.joined.iter_mut().zip([1, 2]) {
                    if breaks > 0 && first.is_none() && self.is_several_rows(record, numbers) {
                        *first = Some(offset);
                    }
                }
            }
            let mut cells = record.iter().map(trimmed);
            if record.as_slice().trim_ascii().is_empty() && self.layout.separator != NO_SEPARATOR {
                continue;
            }
            let kind = self
                .layout
                .may_have_remarks
                .then(|| remark(self.text, offset, record, needed, self.marks))
                .flatten();
            if let Some(kind) = kind.filter(|&kind| kind == Remark::Comment || offset >= footer) {
                piece.remarks.push((offset, kind));
                continue;
            }
            let Some(row) = rows.next() else { break };
            let place = piece.offsets.len();
            for ((value, tally), &decimal) in row.iter_mut().zip(&mut piece.tallies).zip(decimals) {
                *value = tally.take(cells.next().unwrap_or_default(), place, decimal, self.marks);
            }
            if record.len() < needed || cells.any(|cell| !cell.is_empty()) {
                // Going on would fill a whole row for each short line, however wide the table was taken to be.
                piece.ragged = Some((offset, record.len()));
                break;
            }
            piece.offsets.push(offset);
        }
        piece
    }

    /// Whether most lines of a record would be rows but for its quotes: as wide as the table, and with so many
    /// `numbers` in the same columns.
    fn is_several_rows(&self, record: &ByteRecord, numbers: usize) -> bool {
        let (separator, width) = (self.layout.separator, self.layout.names.len());
        if memchr::memchr_iter(separator, record.as_slice()).count() + 1 < width {
            return false;
        }
        let text = record.iter().collect::<Vec<_>>().join(&separator);
        // For each cell that is not missing, whether it is a number.
        let kinds = |line: &[u8]| -> Vec<Option<bool>> {
            let cells =
                line.split(|&byte| byte == separator).filter(|cell| separator != b' ' || !cell.is_empty());
            cells
                .map(trimmed)
                .map(|cell| (!self.marks.has_word(cell)).then(|| read_either(cell).is_some()))
                .collect()
        };
        let lines = || text.split(|&byte| ends_line(byte)).filter(|line| !line.is_empty());
        let mut rows = lines().map(kinds).filter(|kinds| kinds.len() == width && kinds.contains(&Some(true)));
        let Some(first) = rows.next() else { return false };
        let is_alike = |row: &Vec<Option<bool>>| {
            let pairs = || first.iter().zip(row).filter_map(|(a, b)| a.zip(*b));
            let shared = pairs().filter(|&(a, b)| a && b).count();
            shared >= numbers && shared > pairs().filter(|(a, b)| a != b).count()
        };
        2 * (1 + rows.filter(is_alike).count()) > lines().count().max(2)
    }

    fn check(&self, piece: &Piece, end: usize) -> Result<()> {
        let unpaired = |&offset: &usize| memchr::memchr_iter(b'"', &self.text[offset..end]).count() % 2 == 1;
        let is_first = |&offset: &usize| piece.ragged.is_none_or(|(first, _)| offset <= first);
        let (offset, fault) = if let Some(offset) = piece.open_quote.filter(unpaired).filter(is_first) {
            (offset, "opens a quote that is never closed".into())
        } else if let Some(offset) = piece.joined[1].filter(is_first) {
            let remedy =
                r#"remove it, or write "Big as """Big"; if the cell is meant so, remove its line breaks"#;
            (offset, format!("opens a quote that takes the rows below into one cell: {remedy}"))
        } else if let Some((offset, cells)) = piece.ragged {
            let width = count(self.layout.names.len(), "column");
            let hint = "a cell that holds the separator needs quotes, and a missing one its separator";
            (offset, format!("has {}, but the table has {width}: {hint}", count(cells, "cell")))
        } else {
            return Ok(());
        };
        Err(Failure::Data(format!("line {} {fault}", line_at(self.text, offset))))
    }
}
