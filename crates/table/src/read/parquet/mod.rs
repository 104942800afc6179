//! Parquet files: columns are decoded side by side, a batch of rows at a time.

mod field;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use self::field::Field;
use crate::cell::Cell;
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::memory::Buffer;
use crate::notes::Notes;
use crate::number::{Decimal, MissingMarks, trimmed};
use crate::options::Reading;
use crate::part::{Cursor, Part, Source, Spelling};
use crate::tally::{Tally, settle};
use crate::words::{list, quoted};

/// About how many cells a batch has, which then stays in the cache until it is turned into rows.
const BATCH_CELLS: usize = 1 << 18;
/// The rows that one task turns.
const TASK_ROWS: usize = 256;

/// The table in a Parquet file.
pub fn read(bytes: &Bytes, reading: &Reading, marks: &MissingMarks, notes: &mut Notes) -> Result<Part> {
    let damaged = |error: ParquetError| match error.to_string() {
        cause if cause.contains("brotli") => {
            Failure::Data("the Parquet file uses Brotli: save it with Snappy or Zstandard".into())
        }
        cause => Failure::Data(format!("cannot read the Parquet file: {cause}")),
    };
    let file = SerializedFileReader::new(bytes.clone()).map_err(damaged)?;
    let leaves = file.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    let (flat, lists): (Vec<_>, Vec<_>) = leaves.partition(|(_, leaf)| leaf.max_rep_level() == 0);
    let lists = list(lists.iter().map(|(_, leaf)| quoted(&leaf.path().parts()[0])));
    if flat.is_empty() {
        let cause = if lists.is_empty() { "no columns".into() } else { format!("only lists, in {lists}") };
        return Err(Failure::Data(format!(
            "the Parquet file has {cause}: give each number a column of its own"
        )));
    } else if !lists.is_empty() {
        notes.change(format!("Skipped {lists}, whose cells are lists."));
    }

    let mut fields: Vec<Field> = flat.iter().map(|&(index, leaf)| Field::new(index, leaf)).collect();
    let counts = file.metadata().row_groups().iter().map(|group| group.num_rows() as usize);
    let (rows, width) = (counts.fold(0, usize::saturating_add), fields.len());
    let mut buffer = Buffer::new::<f64>(rows.saturating_mul(width))?;

    decode(&file, &mut fields, buffer.values_mut()).map_err(damaged)?;
    let (tallies, spelling) = read_texts(&fields, reading, marks, buffer.values_mut());
    let numbers = Matrix::new::<f64>(buffer, rows, width);
    Ok(Part {
        names: flat.iter().map(|(_, leaf)| leaf.path().string()).collect(),
        source: Box::new(Columns { fields, numbers: numbers.clone() }),
        numbers,
        tallies,
        spelling,
        totals: Vec::new(),
    })
}

fn decode(file: &dyn FileReader, fields: &mut [Field], mut out: &mut [f64]) -> Result<(), ParquetError> {
    let width = fields.len();
    let mut batch = vec![Vec::new(); width];
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        let mut readers =
            fields.iter().map(|field| group.get_column_reader(field.index)).collect::<Result<Vec<_>, _>>()?;
        let cells = out.split_off_mut(..group.metadata().num_rows() as usize * width).unwrap_or_default();
        for cells in cells.chunks_mut((BATCH_CELLS / width).max(4 * TASK_ROWS) * width) {
            let rows = cells.len() / width;
            let columns = fields.par_iter_mut().zip(&mut readers).zip(&mut batch);
            let decode =
                || columns.try_for_each(|((field, reader), values)| field.decode(reader, rows, values));
            // The system clears a page when it is first written. Done just before, that leaves it in the cache.
            rayon::join(decode, || cells.chunks_mut(512).for_each(|page| page[0] = 0.0)).0?;
            cells.par_chunks_mut(TASK_ROWS * width).enumerate().for_each(|(task, cells)| {
                for (cells, row) in cells.chunks_exact_mut(width).zip(task * TASK_ROWS..) {
                    cells.iter_mut().zip(&batch).for_each(|(cell, values)| *cell = values[row]);
                }
            });
        }
    }
    Ok(())
}

/// Tallies every column. Numbers that are stored as text are read as those of a CSV file are, into `out`.
fn read_texts(
    fields: &[Field],
    reading: &Reading,
    marks: &MissingMarks,
    out: &mut [f64],
) -> (Vec<Tally>, Spelling) {
    let read = |field: &Field, decimal: Decimal, put: &mut dyn FnMut(usize, f64)| {
        let (mut tally, decimal) = (field.tally.clone(), field.decimal().unwrap_or(decimal));
        field
            .texts()
            .enumerate()
            .for_each(|(row, text)| put(row, tally.take(trimmed(text), row, decimal, marks)));
        tally
    };
    let usual = reading.decimal.or(reading.usual_decimal).unwrap_or(Decimal::Point);
    let tried: Vec<Decimal> = fields.iter().map(|field| field.decimal().unwrap_or(usual)).collect();
    let mut tallies: Vec<Tally> = fields.par_iter().map(|field| read(field, usual, &mut |_, _| {})).collect();
    let (settled, is_known) = settle(&tried, &tallies, usual);
    let decimals = if reading.decimal.is_some() { tried } else { settled };
    for (column, (field, tally)) in fields.iter().zip(&mut tallies).enumerate() {
        if tally.numbers + tally.against_mark > 0 {
            *tally =
                read(field, decimals[column], &mut |row, value| out[row * fields.len() + column] = value);
        }
    }
    (tallies, Spelling { decimals, is_open: reading.decimal.is_none() && !is_known, ..Spelling::default() })
}

struct Columns {
    fields: Vec<Field>,
    numbers: Matrix,
}

impl Source for Columns {
    fn cursor(&self) -> Box<dyn Cursor + '_> {
        Box::new(self)
    }
}

impl Cursor for &Columns {
    fn cell(&mut self, row: usize, column: usize) -> Cell<'_> {
        self.fields[column].cell(row, self.numbers.column(column).get(row))
    }
}
