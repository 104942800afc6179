//! Parquet files. Each column gets the narrowest type that holds all its cells unchanged.

use std::io::Write;
use std::sync::Arc;

use chrono::{NaiveDate, NaiveDateTime, Timelike};
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::grid::{Grid, distinct};
use crate::cell::Cell;

/// About how many cells a row group has, which is held in memory.
const GROUP_CELLS: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Flag,
    /// And whether an `f64` would round any.
    Whole {
        is_long: bool,
    },
    Single,
    Real,
    Date,
    Moment {
        is_utc: bool,
        has_nanoseconds: bool,
    },
    Text,
}

impl Kind {
    fn of(cell: &Cell<'_>) -> Option<Self> {
        Some(match *cell {
            Cell::Empty => return None,
            Cell::Flag(_) => Self::Flag,
            Cell::Whole(value) => Self::Whole { is_long: value.unsigned_abs() > 1 << 53 },
            Cell::Single(_) => Self::Single,
            Cell::Real(_) => Self::Real,
            Cell::Date(_) => Self::Date,
            Cell::Moment(moment, is_utc) => {
                Self::Moment { is_utc, has_nanoseconds: moment.nanosecond() % 1000 != 0 }
            }
            Cell::Text(_) | Cell::Spelled(_) => Self::Text,
        })
    }

    /// The kind that holds the cells of both.
    fn join(self, other: Self) -> Self {
        let holds = |wide: Self, narrow: Self| match (wide, narrow) {
            (Self::Whole { is_long: true }, Self::Whole { .. }) => true,
            (Self::Real, Self::Single | Self::Whole { is_long: false }) => true,
            (Self::Moment { is_utc: false, .. }, Self::Date) => true,
            (Self::Moment { is_utc, has_nanoseconds: true }, Self::Moment { is_utc: other, .. }) => {
                is_utc == other
            }
            _ => wide == narrow,
        };
        [(self, other), (other, self)]
            .into_iter()
            .find(|&(wide, narrow)| holds(wide, narrow))
            .map_or(Self::Text, |(wide, _)| wide)
    }

    fn field(self, name: &str) -> Result<Arc<Type>> {
        let (physical, logical) = match self {
            Self::Flag => (Physical::BOOLEAN, None),
            Self::Whole { .. } => (Physical::INT64, None),
            Self::Single => (Physical::FLOAT, None),
            Self::Real => (Physical::DOUBLE, None),
            Self::Date => (Physical::INT32, Some(LogicalType::Date)),
            Self::Moment { is_utc, has_nanoseconds } => {
                let unit = if has_nanoseconds { TimeUnit::NANOS } else { TimeUnit::MICROS };
                (Physical::INT64, Some(LogicalType::timestamp(is_utc, unit)))
            }
            Self::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    }
}

/// One column of a row group. Its kind says which of the vectors holds its values.
#[derive(Clone, Default)]
struct Chunk {
    /// For each row, 1 if it has a value.
    levels: Vec<i16>,
    wholes: Vec<i64>,
    reals: Vec<f64>,
    texts: Vec<ByteArray>,
}

impl Chunk {
    fn push(&mut self, kind: Kind, cell: &Cell<'_>) {
        let is_empty = matches!(cell, Cell::Empty | Cell::Spelled([]));
        self.levels.push((!is_empty).into());
        let ticks = |moment: NaiveDateTime| match kind {
            Kind::Moment { has_nanoseconds: true, .. } => {
                moment.and_utc().timestamp_nanos_opt().unwrap_or_default()
            }
            _ => moment.and_utc().timestamp_micros(),
        };
        match (kind, cell) {
            _ if is_empty => {}
            (Kind::Real, &Cell::Whole(value)) => self.reals.push(value as f64),
            (Kind::Date, &Cell::Date(date)) => self.wholes.push((date - NaiveDate::default()).num_days()),
            (Kind::Text, _) | (_, Cell::Empty | Cell::Text(_) | Cell::Spelled(_)) => {
                self.texts.push(cell.text().into_bytes().into());
            }
            (_, &Cell::Flag(flag)) => self.wholes.push(flag.into()),
            (_, &Cell::Whole(value)) => self.wholes.push(value),
            (_, &Cell::Single(value)) => self.reals.push(value.into()),
            (_, &Cell::Real(value)) => self.reals.push(value),
            (_, &Cell::Date(date)) => self.wholes.push(ticks(date.into())),
            (_, &Cell::Moment(moment, _)) => self.wholes.push(ticks(moment)),
        }
    }

    fn write(&self, writer: &mut ColumnWriter<'_>) -> Result<usize> {
        let (levels, wholes, reals) = (Some(&self.levels[..]), self.wholes.iter(), self.reals.iter());
        match writer {
            ColumnWriter::BoolColumnWriter(out) => {
                out.write_batch(&Vec::from_iter(wholes.map(|&flag| flag != 0)), levels, None)
            }
            ColumnWriter::Int32ColumnWriter(out) => {
                out.write_batch(&Vec::from_iter(wholes.map(|&days| days as i32)), levels, None)
            }
            ColumnWriter::Int64ColumnWriter(out) => out.write_batch(&self.wholes, levels, None),
            ColumnWriter::FloatColumnWriter(out) => {
                out.write_batch(&Vec::from_iter(reals.map(|&value| value as f32)), levels, None)
            }
            ColumnWriter::DoubleColumnWriter(out) => out.write_batch(&self.reals, levels, None),
            ColumnWriter::ByteArrayColumnWriter(out) => out.write_batch(&self.texts, levels, None),
            _ => unreachable!("no kind has another physical type"),
        }
    }
}

/// Writes `grid`, compressed with Snappy as pandas does.
pub fn write(out: &mut (dyn Write + Send), grid: &dyn Grid) -> Result<()> {
    let (names, rows) = (distinct(grid.names()), grid.rows());
    let mut kinds: Vec<Option<Kind>> = vec![None; names.len()];
    grid.visit(0..rows, &vec![true; names.len()], &mut |column, cell| {
        kinds[column] = kinds[column].into_iter().chain(Kind::of(cell)).reduce(Kind::join);
    });
    let kinds: Vec<Kind> = kinds.into_iter().map(|kind| kind.unwrap_or(Kind::Real)).collect();
    let typed: Vec<bool> = kinds.iter().map(|&kind| kind != Kind::Text).collect();

    let fields = kinds.iter().zip(&names).map(|(kind, name)| kind.field(name)).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(out, schema.into(), properties.into())?;
    let group_rows = GROUP_CELLS.div_ceil(names.len()).max(1024);
    for first in (0..rows).step_by(group_rows) {
        let mut chunks = vec![Chunk::default(); names.len()];
        grid.visit(first..rows.min(first + group_rows), &typed, &mut |column, cell| {
            chunks[column].push(kinds[column], cell);
        });
        let mut group = file.next_row_group()?;
        for chunk in chunks {
            if let Some(mut column) = group.next_column()? {
                chunk.write(column.untyped())?;
                column.close()?;
            }
        }
        group.close()?;
    }
    file.close().map(drop)
}
