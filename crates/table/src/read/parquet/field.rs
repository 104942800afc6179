//! One column of a Parquet file: what its values mean, and what a float cannot hold of them.

use std::io::Write;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::cell::Cell;
use crate::number::Decimal;
use crate::tally::{Example, Tally, has_fraction};

/// Every whole number up to this is an `f64`.
const EXACT: u128 = 1 << 53;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Flag,
    Signed,
    Unsigned,
    Half,
    Single,
    Real,
    /// A whole number with so many of its digits after the point.
    Decimal(usize),
    Text,
    Uuid,
    Date,
    /// So many ticks a second, since midnight.
    Time(i64),
    /// So many ticks a second since 1970, and whether that is in UTC.
    Moment(i64, bool),
}

impl Meaning {
    fn of(leaf: &ColumnDescriptor) -> Self {
        use ConvertedType::{
            DATE, DECIMAL, TIME_MICROS, TIME_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_MILLIS, UINT_32, UINT_64,
        };
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        // The library gives each logical type its older name too, if it has one.
        match (leaf.logical_type_ref(), leaf.converted_type(), leaf.physical_type()) {
            (Some(LogicalType::Timestamp(kind)), ..) => {
                Self::Moment(ticks(&kind.unit), kind.is_adjusted_to_u_t_c)
            }
            (Some(LogicalType::Time(kind)), ..) => Self::Time(ticks(&kind.unit)),
            (Some(LogicalType::Float16), ..) => Self::Half,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (_, TIMESTAMP_MILLIS, _) => Self::Moment(1_000, true),
            (_, TIMESTAMP_MICROS, _) => Self::Moment(1_000_000, true),
            (_, TIME_MILLIS, _) => Self::Time(1_000),
            (_, TIME_MICROS, _) => Self::Time(1_000_000),
            (_, DATE, _) => Self::Date,
            (_, DECIMAL, _) => Self::Decimal(leaf.type_scale().clamp(0, 76) as usize),
            (_, UINT_32 | UINT_64, _) => Self::Unsigned,
            (.., Type::BOOLEAN) => Self::Flag,
            (.., Type::INT32 | Type::INT64) => Self::Signed,
            (.., Type::INT96) => Self::Moment(1_000_000, false),
            (.., Type::FLOAT) => Self::Single,
            (.., Type::DOUBLE) => Self::Real,
            (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Self::Text,
        }
    }

    fn is_text(self) -> bool {
        matches!(self, Self::Decimal(_) | Self::Text | Self::Uuid)
    }

    fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Time(_) | Self::Moment(..))
    }
}

/// One column.
pub struct Field {
    /// Its place among the file's.
    pub index: usize,
    /// What it holds, unless that is text, which is tallied later.
    pub tally: Tally,
    meaning: Meaning,
    /// The definition level of a cell that has a value.
    present: i16,
    /// The rows that have been decoded.
    rows: usize,
    /// The times, and the whole numbers that a float would round, each after its row.
    wholes: Vec<(usize, i64)>,
    /// All its text, and where each row's ends.
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Field {
    /// A column of which nothing is decoded yet.
    pub fn new(index: usize, leaf: &ColumnDescriptor) -> Self {
        let (meaning, present) = (Meaning::of(leaf), leaf.max_def_level());
        let for_mark = matches!(meaning, Meaning::Decimal(_)).into();
        let tally = Tally { for_mark, flags: meaning == Meaning::Flag, ..Tally::default() };
        Self {
            index,
            tally,
            meaning,
            present,
            rows: 0,
            wholes: Vec::new(),
            text: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// The decimal mark of its text, if that is not the user's.
    pub fn decimal(&self) -> Option<Decimal> {
        matches!(self.meaning, Meaning::Decimal(_)).then_some(Decimal::Point)
    }

    /// Each row's text; none if it holds numbers or times.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|row| self.text_of(row))
    }

    fn text_of(&self, row: usize) -> &[u8] {
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    /// Decodes so many more `rows`, and leaves their numbers in `out`.
    pub fn decode(&mut self, reader: &mut ColumnReader, rows: usize, out: &mut Vec<f64>) -> Result<()> {
        let (is_unsigned, wholes) = (self.meaning == Meaning::Unsigned, self.wholes.len());
        out.clear();
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.pull(reader, rows, out, |_, _, &flag| f64::from(flag))
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.pull(reader, rows, out, |_, _, &value| value.into())
            }
            ColumnReader::DoubleColumnReader(reader) => self.pull(reader, rows, out, |_, _, &value| value),
            ColumnReader::Int32ColumnReader(reader) => self.pull(reader, rows, out, |own, row, &value| {
                own.whole(row, if is_unsigned { (value as u32).into() } else { value.into() })
            }),
            ColumnReader::Int64ColumnReader(reader) => self.pull(reader, rows, out, |own, row, &value| {
                own.whole(row, if is_unsigned { (value as u64).into() } else { value.into() })
            }),
            ColumnReader::Int96ColumnReader(reader) => {
                self.pull(reader, rows, out, |own, row, value| own.whole(row, value.to_micros().into()))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.pull(reader, rows, out, |own, row, value| own.bytes(row, value.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.pull(reader, rows, out, |own, row, value| own.bytes(row, value.data()))
            }
        }?;
        self.rows += rows;
        if self.meaning.is_text() {
            self.ends.resize(self.rows, self.text.len());
            return Ok(());
        }
        let numbers = out.iter().filter(|value| !value.is_nan()).count();
        let words = if self.meaning.is_time() { self.wholes.len() - wholes } else { 0 };
        let first = self.wholes.first().filter(|_| words > 0);
        let first_word = first.map(|&(row, _)| Example { row, text: self.cell(row, f64::NAN).text() });
        let fractions = !self.tally.fractions && out.iter().copied().any(has_fraction);
        let missing = rows - numbers - words;
        self.tally.absorb(Tally { numbers, words, missing, first_word, fractions, ..Tally::default() }, 0);
        Ok(())
    }

    fn pull<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        out: &mut Vec<f64>,
        number: impl Fn(&mut Self, usize, &T::T) -> f64,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
            return Err(ParquetError::General("a column has fewer rows than the others".into()));
        }
        let (first, present) = (self.rows, self.present);
        if values.len() == rows {
            // Doubles stay where they are.
            *out = values
                .into_iter()
                .enumerate()
                .map(|(row, value)| number(self, first + row, &value))
                .collect();
        } else {
            let mut values = values.iter();
            let cells = levels.iter().map(|&level| if level == present { values.next() } else { None });
            out.extend(
                cells
                    .enumerate()
                    .map(|(row, value)| value.map_or(f64::NAN, |value| number(self, first + row, value))),
            );
        }
        out.resize(rows, f64::NAN);
        Ok(())
    }

    #[inline]
    fn whole(&mut self, row: usize, value: i128) -> f64 {
        if let Meaning::Decimal(scale) = self.meaning {
            let digits = format!("{:01$}", value.unsigned_abs(), scale + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale);
            let (sign, point) = (if value < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" });
            return self.put(row, [sign, whole, point, fraction].concat().as_bytes());
        }
        if self.meaning.is_time() || value.unsigned_abs() >= EXACT {
            self.wholes.push((row, value as i64));
            return if self.meaning.is_time() { f64::NAN } else { value as f64 };
        }
        value as i64 as f64
    }

    fn bytes(&mut self, row: usize, bytes: &[u8]) -> f64 {
        match (self.meaning, bytes) {
            (Meaning::Half, &[low, high]) => half::f16::from_le_bytes([low, high]).into(),
            (Meaning::Decimal(_), [first, ..]) => {
                let sign = i128::from(first.cast_signed() >> 7);
                let value =
                    bytes.iter().try_fold(sign, |sum, &byte| sum.checked_mul(256)?.checked_add(byte.into()));
                match value {
                    Some(value) => self.whole(row, value),
                    None => self.put(row, b"a decimal of over 38 digits"),
                }
            }
            (Meaning::Text, _) if str::from_utf8(bytes).is_ok() => self.put(row, bytes),
            _ => {
                let mut text = Vec::new();
                for (at, byte) in bytes.iter().enumerate() {
                    let is_parted = self.meaning == Meaning::Uuid && [4, 6, 8, 10].contains(&at);
                    // Writing to a vector has no way to fail.
                    let _ = write!(text, "{}{byte:02x}", if is_parted { "-" } else { "" });
                }
                self.put(row, &text)
            }
        }
    }

    fn put(&mut self, row: usize, text: &[u8]) -> f64 {
        self.ends.resize(row, self.text.len());
        self.text.extend_from_slice(text);
        self.ends.push(self.text.len());
        f64::NAN
    }

    /// The cell in `row`, whose `number` was decoded.
    pub fn cell(&self, row: usize, number: f64) -> Cell<'_> {
        let whole = self.wholes.binary_search_by_key(&row, |&(row, _)| row).ok().map(|at| self.wholes[at].1);
        let moment = |ticks: i64, second: i64| {
            let nanoseconds = ticks.rem_euclid(second) * (1_000_000_000 / second);
            Some(DateTime::from_timestamp(ticks.div_euclid(second), nanoseconds as u32)?.naive_utc())
        };
        let cell = match (self.meaning, whole) {
            (meaning, _) if meaning.is_text() && self.text_of(row).is_empty() => None,
            (Meaning::Decimal(_), _) => Some(Cell::Spelled(self.text_of(row))),
            (Meaning::Text | Meaning::Uuid, _) => Some(Cell::Text(self.text_of(row).into())),
            (Meaning::Date, Some(days)) => TimeDelta::try_days(days)
                .and_then(|days| NaiveDate::default().checked_add_signed(days))
                .map(Cell::Date),
            (Meaning::Time(second), Some(ticks)) => {
                moment(ticks, second).map(|moment| NaiveTime::to_string(&moment.time()).into())
            }
            (Meaning::Moment(second, is_utc), Some(ticks)) => {
                moment(ticks, second).map(|moment| Cell::Moment(moment, is_utc))
            }
            (Meaning::Unsigned, Some(bits)) => Some(i128::from(bits as u64).into()),
            _ if number.is_nan() => None,
            (Meaning::Flag, _) => Some(Cell::Flag(number != 0.0)),
            (Meaning::Half | Meaning::Single, _) => Some(Cell::Single(number as f32)),
            (Meaning::Real, _) => Some(Cell::Real(number)),
            _ => Some(Cell::Whole(whole.unwrap_or(number as i64))),
        };
        // A time beyond the calendar keeps its count of ticks.
        cell.or(whole.map(Cell::Whole)).unwrap_or_default()
    }
}
