//! Lines among and below the rows that are no rows: comments, and remarks such as a source.

use csv::ByteRecord;

use super::records::ends_line;
use crate::number::{MissingMarks, read_either, trimmed};

/// How far a record that is no full row seems to be a remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// It is a comment, wherever it stands.
    Comment,
    /// It is a remark if no row follows.
    Last,
    /// It is one if it also follows another. Otherwise it is a row with nothing but a name.
    Lone,
}

/// What the record at `offset` of `text` may be, in a table whose rows need so many cells.
#[inline]
pub fn remark(
    text: &[u8],
    offset: usize,
    record: &ByteRecord,
    needed: usize,
    marks: &MissingMarks,
) -> Option<Remark> {
    let mut filled = record.iter().map(trimmed).filter(|cell| !cell.is_empty());
    let (first, is_lone, is_short) = (filled.next()?, filled.next().is_none(), record.len() < needed);
    if text[offset..].starts_with(b"# ") && (is_lone || first == b"#" || record.len() != needed) {
        return Some(Remark::Comment);
    }
    if !(is_lone || is_short) || read_either(first).is_some() || marks.has_word(first) {
        return None;
    }
    let is_prose = first.ends_with(b":") || first.windows(2).any(|pair| pair == b": ");
    let has_numbers = record.iter().any(|cell| read_either(trimmed(cell)).is_some());
    match is_prose || is_lone && is_short || !has_numbers && follows_empty_line(text, offset) {
        true => Some(Remark::Last),
        false => (!has_numbers).then_some(Remark::Lone),
    }
}

/// Whether the line above the one at `offset` has nothing but separators.
fn follows_empty_line(text: &[u8], offset: usize) -> bool {
    let above = &text[..offset];
    let above = above.strip_suffix(b"\n").unwrap_or(above);
    let above = above.strip_suffix(b"\r").unwrap_or(above);
    above.iter().rev().take_while(|&&byte| !ends_line(byte)).all(|byte| b",;|\t \x1f".contains(byte))
}
