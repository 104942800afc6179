//! Delimited text as records that know where they start.

use std::ops::Range;

use csv::{ByteRecord, Reader, ReaderBuilder};

/// Stands in as the separator of a table with one column.
pub const NO_SEPARATOR: u8 = 0x1f;

/// Reads the records of one stretch of a text.
#[derive(Debug)]
pub struct Records<'a> {
    reader: Reader<&'a [u8]>,
    text: &'a [u8],
    start: usize,
    record: ByteRecord,
    /// Whether cells are parted by any number of spaces.
    spaced: bool,
    /// In a table of one column, what is still to be searched for blank lines, which are its empty cells.
    unsearched: Option<Range<usize>>,
}

impl<'a> Records<'a> {
    /// The records of `text[range]`.
    pub fn new(text: &'a [u8], range: Range<usize>, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(&text[range.clone()]);
        let (start, unsearched) = (range.start, (separator == NO_SEPARATOR).then_some(range));
        Self { reader, text, start, record: ByteRecord::new(), spaced: separator == b' ', unsearched }
    }

    /// The next record, and the offset of its first byte in the text. Blank lines are passed over, unless
    /// the table has one column.
    #[inline]
    pub fn read(&mut self) -> Option<(usize, &ByteRecord)> {
        let from = self.start + self.reader.position().byte() as usize;
        if let Some(unsearched) = &mut self.unsearched {
            let text = self.text;
            unsearched.start = unsearched.start.max(from);
            let is_blank = |&at: &usize| at > 0 && ends_line(text[at - 1]) && &text[at - 1..=at] != b"\r\n";
            if let Some(at) = unsearched.take_while(|&at| ends_line(text[at])).find(is_blank) {
                self.record.clear();
                self.record.push_field(b"");
                return Some((at, &self.record));
            }
        }
        // Reading bytes from memory, with records of any length allowed, has no way to fail.
        if !self.reader.read_byte_record(&mut self.record).ok()? {
            return None;
        }
        if self.spaced && self.record.iter().any(<[u8]>::is_empty) {
            self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        let blank = self.text[from..].iter().take_while(|&&byte| ends_line(byte)).count();
        Some((from + blank, &self.record))
    }

    /// The record that was read last.
    pub fn last(&self) -> &ByteRecord {
        &self.record
    }
}

/// Whether `byte` is part of a line end.
pub fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The number of line ends, of any of the three kinds.
pub fn line_ends(text: &[u8]) -> usize {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}

/// The line, counted from 1 as an editor does, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    line_ends(&text[..offset]) + 1
}

/// Cuts `range` after line ends into pieces of about `size` bytes.
pub fn pieces(text: &[u8], mut range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let aim = range.start.saturating_add(size).min(range.end);
        let end = memchr::memchr2(b'\n', b'\r', &text[aim..range.end]).map_or(range.end, |at| aim + at + 1);
        Some(std::mem::replace(&mut range.start, end)..end).filter(|piece| !piece.is_empty())
    })
}
