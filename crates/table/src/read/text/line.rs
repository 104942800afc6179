//! One of the first lines of a text, on which its layout is judged.

use csv::ByteRecord;

use crate::number::{MissingMarks, read_either, read_flag, trimmed};

/// What a cell is, under either decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number(f64),
    /// Missing, or true or false: as likely in a header as in a row.
    Neither,
    Word,
}

/// One record.
pub struct Line {
    /// Its offset in the text.
    pub start: usize,
    pub texts: Vec<String>,
    pub kinds: Vec<Kind>,
}

impl Line {
    pub fn new(start: usize, record: &ByteRecord, separator: u8, marks: &MissingMarks) -> Self {
        let kind = |text| match read_either(text) {
            Some(value) => Kind::Number(value),
            None if marks.has_word(text) || read_flag(text).is_some() => Kind::Neither,
            None => Kind::Word,
        };
        // NumPy writes its header as a comment.
        let skipped = usize::from(separator == b' ' && record.get(0) == Some(b"#"));
        let cells = || record.iter().skip(skipped).map(trimmed);
        let texts = cells().map(|text| String::from_utf8_lossy(text).into_owned()).collect();
        Self { start, texts, kinds: cells().map(kind).collect() }
    }

    pub fn width(&self) -> usize {
        self.kinds.len()
    }

    pub fn filled(&self) -> impl Iterator<Item = &String> {
        self.texts.iter().filter(|text| !text.is_empty())
    }

    pub fn number(&self, column: usize) -> Option<f64> {
        if let Some(&Kind::Number(value)) = self.kinds.get(column) { Some(value) } else { None }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.width()).filter_map(|column| self.number(column))
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers().next().is_some()
    }

    /// Whether its numbers are digits alone.
    pub fn is_bare(&self) -> bool {
        let is_digits = |column: usize| self.texts[column].bytes().all(|byte| byte.is_ascii_digit());
        (0..self.width()).all(|column| self.number(column).is_none() || is_digits(column))
    }

    /// Whether its numbers count up from `first`, in brackets or not.
    pub fn counts_from(&self, first: f64) -> bool {
        self.numbers().enumerate().all(|(place, number)| number.abs() == first + place as f64)
    }

    /// Whether it is drawn with dashes and the like, each run of which is at least so `long`.
    pub fn is_rule(&self, long: usize) -> bool {
        self.filled().all(|text| text.len() >= long && text.bytes().all(|byte| b"-:=# ".contains(&byte)))
    }
}
