//! One cell, as its file holds it.

use std::borrow::Cow;
use std::io::Write;

use chrono::{DateTime, NaiveDate, NaiveDateTime};

/// One cell of a table or of a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    #[default]
    Empty,
    /// Text that is meant as text.
    Text(Cow<'a, [u8]>),
    /// Text that may stand for a number, as every cell of a CSV file may.
    Spelled(&'a [u8]),
    /// True or false.
    Flag(bool),
    /// A whole number.
    Whole(i64),
    /// An `f64`.
    Real(f64),
    /// An `f32`, which prints with fewer digits.
    Single(f32),
    /// A day.
    Date(NaiveDate),
    /// A day and a time, and whether they are in UTC.
    Moment(NaiveDateTime, bool),
}

impl Cell<'_> {
    /// Appends the shortest text that reads back as this cell.
    #[inline]
    pub fn print(&self, text: &mut Vec<u8>) {
        let mut put = |bytes: &[u8]| text.extend_from_slice(bytes);
        // Writing to a vector has no way to fail.
        match *self {
            Self::Empty => {}
            Self::Text(ref bytes) => put(bytes),
            Self::Spelled(bytes) => put(bytes),
            Self::Flag(flag) => put(if flag { b"True" } else { b"False" }),
            Self::Whole(value) => put(itoa::Buffer::new().format(value).as_bytes()),
            Self::Real(value) => put(ryu::Buffer::new().format(value).as_bytes()),
            Self::Single(value) => put(ryu::Buffer::new().format(value).as_bytes()),
            Self::Date(date) => drop(write!(text, "{date}")),
            Self::Moment(moment, is_utc) => {
                drop(write!(text, "{moment}{}", if is_utc { "+00:00" } else { "" }));
            }
        }
    }

    /// The days since 1970, if it is a date or a moment, or is spelled as ISO 8601 has them.
    pub fn day(&self) -> Option<f64> {
        let text = self.text().replacen(' ', "T", 1);
        let moment = match text.parse::<NaiveDate>() {
            Ok(date) => NaiveDateTime::from(date).and_utc(),
            Err(_) => {
                text.parse().or_else(|_| text.parse().map(|moment: NaiveDateTime| moment.and_utc())).ok()?
            }
        };
        Some(moment.timestamp_millis() as f64 / 86_400_000.0)
    }

    /// The date of so many `days` since 1970, or unless they are whole, that moment to the second.
    pub fn of_day(days: f64) -> Self {
        let moment =
            DateTime::from_timestamp((days * 86_400.0).round() as i64, 0).map(|moment| moment.naive_utc());
        moment.map_or(Self::Empty, |at| {
            if days.fract() == 0.0 { Self::Date(at.date()) } else { Self::Moment(at, false) }
        })
    }

    /// The same text as a string.
    pub fn text(&self) -> String {
        let mut text = Vec::new();
        self.print(&mut text);
        String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
    }
}

impl From<f64> for Cell<'_> {
    fn from(value: f64) -> Self {
        if value.is_nan() { Self::Empty } else { Self::Real(value) }
    }
}

impl From<f32> for Cell<'_> {
    fn from(value: f32) -> Self {
        if value.is_nan() { Self::Empty } else { Self::Single(value) }
    }
}

impl From<i128> for Cell<'_> {
    fn from(value: i128) -> Self {
        value.try_into().map_or_else(|_| value.to_string().into(), Self::Whole)
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        (count as i128).into()
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into_bytes().into())
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.as_bytes().into())
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
