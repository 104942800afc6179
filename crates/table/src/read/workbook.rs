//! A sheet of an `.xlsx` workbook.
//!
//! People lay a sheet out as freely as a text, with titles and remarks, so it is handed to the reader of text.

use std::io::{self, Write};

use bytes::Bytes;
use calamine::{Data, Range, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveTime;

use super::binary;
use super::text::{self, Hints, NO_SEPARATOR, Text};
use crate::cell::Cell;
use crate::failure::{Failure, Result};
use crate::notes::Notes;
use crate::number::digits;
use crate::options::Reading;
use crate::part::{Cursor, Part, Source};
use crate::words::{list, quoted};

/// The sheet that `reading` names, or else the only one with a table.
pub fn read(bytes: &Bytes, reading: &Reading, hints: Hints<'_>, notes: &mut Notes) -> Result<Part> {
    let mut workbook = Xlsx::new(io::Cursor::new(&bytes[..])).map_err(|error| match error {
        XlsxError::Zip(_) => Failure::Data(format!("the workbook or zip archive is damaged: {error}")),
        _ if infer::doc::is_xlsx(bytes) => damaged(&error),
        _ => binary::refusal(bytes),
    })?;
    let (name, grid) = choose(&mut workbook, reading.sheet.as_deref())?;
    if reading.sheet.is_none() && workbook.sheets_metadata().len() > 1 {
        notes.push(format!("Read the sheet {}; --sheet picks another.", quoted(&name)));
    }
    if has_unsaved_formulas(&mut workbook, &name, &grid) {
        notes.change("Some formulas have no saved value, and count as empty: open the workbook in a spreadsheet, and save it.".into());
    }

    // Each row of the sheet becomes the line of that number.
    let separator = if grid.width() > 1 { b'\t' } else { NO_SEPARATOR };
    let above = grid.start().map_or(0, |(row, _)| row as usize);
    let (mut lines, mut starts) = (vec![b'\n'; above], Vec::new());
    for row in grid.rows() {
        starts.push(lines.len());
        row.iter().for_each(|data| spell(data, separator, &mut lines));
        lines.pop();
        lines.push(b'\n');
    }
    let hints = Hints { separator: Some(separator), ..hints };
    text::parse(lines.into(), reading, hints, notes, |text: Text, names| {
        let row_at = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
        if let Some(header) = text.header.map(row_at) {
            *names =
                (0..names.len()).map(|column| cell(&grid[(header, column)]).text().trim().into()).collect();
        }
        Box::new(Sheet { rows: text.offsets.into_iter().map(row_at).collect(), grid, above })
    })
}

/// Programs that write a formula do not compute it. Looking takes a second pass, so only a column of no more than a
/// name prompts it.
fn has_unsaved_formulas(workbook: &mut Xlsx<io::Cursor<&[u8]>>, name: &str, grid: &Range<Data>) -> bool {
    let is_bare = |column: usize| grid.rows().filter(|row| row[column] != Data::Empty).nth(1).is_none();
    (0..grid.width()).any(is_bare)
        && workbook.worksheet_formula(name).is_ok_and(|formulas| {
            let (top, left) = formulas.start().unwrap_or_default();
            let value = |row: usize, column: usize| grid.get_value((top + row as u32, left + column as u32));
            formulas
                .used_cells()
                .any(|(row, column, _)| value(row, column).is_none_or(|value| *value == Data::Empty))
        })
}

fn damaged(error: &XlsxError) -> Failure {
    Failure::Data(format!("cannot read the workbook: {error}"))
}

fn choose(workbook: &mut Xlsx<io::Cursor<&[u8]>>, wanted: Option<&str>) -> Result<(String, Range<Data>)> {
    let sheets = workbook.sheets_metadata().to_vec();
    let names = || list(sheets.iter().map(|sheet| quoted(&sheet.name)));
    let mut open = |name: &str| {
        workbook.worksheet_range(name).map(|grid| (name.into(), grid)).map_err(|error| damaged(&error))
    };
    if let Some(wanted) = wanted {
        let named =
            sheets.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let numbered = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let unknown =
            || Failure::Usage(format!("--sheet names {}, but the workbook has {}", quoted(wanted), names()));
        return open(&named.or_else(numbered).ok_or_else(unknown)?.name);
    }
    // Beside a sheet with rows of numbers, one with nothing but words is a cover or a legend.
    let (mut tables, mut others) = (Vec::new(), Vec::new());
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let (name, grid) = open(&sheet.name)?;
        let has_number = |row: &&[Data]| row.iter().any(|data| matches!(data, Data::Int(_) | Data::Float(_)));
        match grid.rows().filter(has_number).nth(1) {
            Some(_) => tables.push((name, grid)),
            None if !grid.is_empty() => others.push((name, grid)),
            None => {}
        }
        if tables.len() > 1 {
            break;
        }
    }
    let mut found = if tables.is_empty() { others } else { tables };
    match found.pop() {
        Some(only) if found.is_empty() => Ok(only),
        Some(_) => Err(Failure::Usage(format!(
            "the workbook has several tables: choose among {} with --sheet",
            names()
        ))),
        None => Err(Failure::Data("the workbook is empty".into())),
    }
}

/// Appends a cell and the `separator`. A number gets no decimal mark, so that only numbers in text decide on one.
fn spell(data: &Data, separator: u8, line: &mut Vec<u8>) {
    let start = line.len();
    match cell(data) {
        Cell::Real(value) => {
            let (digits, place) = digits(value);
            // Writing to a vector has no way to fail.
            let _ = write!(line, "{digits}e{place}");
        }
        other => other.print(line),
    }
    line[start..].iter_mut().filter(|byte| **byte < b' ').for_each(|byte| *byte = b' ');
    line[start..].iter_mut().filter(|byte| **byte == b'"').for_each(|byte| *byte = b'\'');
    line.push(separator);
}

fn cell(data: &Data) -> Cell<'_> {
    match data {
        Data::Empty => Cell::Empty,
        Data::Int(whole) => Cell::Whole(*whole),
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => Cell::Whole(*value as i64),
        Data::Float(value) => (*value).into(),
        Data::Bool(flag) => Cell::Flag(*flag),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.as_str().into(),
        Data::Error(error) => error.to_string().into(),
        // The library's arithmetic overflows far beyond the last day that a sheet can show.
        Data::DateTime(moment) if !(0.0..3e6).contains(&moment.as_f64()) => moment.as_f64().into(),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as u64;
            format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).into()
        }
        Data::DateTime(moment) => moment.as_datetime().map_or(Cell::Empty, |moment| match moment.time() {
            NaiveTime::MIN => Cell::Date(moment.date()),
            _ => Cell::Moment(moment, false),
        }),
    }
}

struct Sheet {
    grid: Range<Data>,
    /// The grid's row for each of the table's.
    rows: Vec<usize>,
    /// The sheet's rows above the grid.
    above: usize,
}

impl Source for Sheet {
    fn cursor(&self) -> Box<dyn Cursor + '_> {
        Box::new(self)
    }

    fn locate(&self, row: usize) -> String {
        format!("row {}", self.above + self.rows[row] + 1)
    }
}

impl Cursor for &Sheet {
    fn cell(&mut self, row: usize, column: usize) -> Cell<'_> {
        self.grid.get((self.rows[row], column)).map_or(Cell::Empty, cell)
    }
}
