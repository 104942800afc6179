//! `.xlsx` workbooks. Text is stored as text, so that no cell is ever a formula.

use std::io::{self, Write};

use chrono::{NaiveDate, NaiveDateTime};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::grid::Grid;
use crate::cell::Cell;
use crate::words::{count, grouped, quoted};

/// The most rows below a header, and the most columns.
const SHEET: (usize, usize) = ((1 << 20) - 1, 1 << 14);
/// A spreadsheet rounds a whole number from here on.
const EXACT: u64 = 1_000_000_000_000_000;

/// Refuses more rows or columns than a sheet has.
pub fn check_size(rows: usize, columns: usize) -> io::Result<()> {
    if rows <= SHEET.0 && columns <= SHEET.1 {
        return Ok(());
    }
    let (rows, columns, most) =
        (count(rows, "row"), count(columns, "column"), [SHEET.0, SHEET.1].map(grouped));
    Err(io::Error::other(format!(
        "a sheet holds {} rows of {} columns, not {rows} of {columns}: write CSV or Parquet",
        most[0], most[1]
    )))
}

/// Writes each grid as a sheet of its name.
pub fn write(out: &mut (dyn Write + Send), sheets: &[(&str, &dyn Grid)]) -> io::Result<()> {
    let mut workbook = Workbook::new();
    let formats = ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(|pattern| Format::new().set_num_format(pattern));
    for &(name, grid) in sheets {
        let names = grid.names();
        check_size(grid.rows(), names.len())?;
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        head(sheet, name, &names).map_err(io::Error::other)?;
        let (mut row, mut outcome) = (0, Ok(()));
        grid.visit(0..grid.rows(), &vec![true; names.len()], &mut |column, cell| {
            row += u32::from(column == 0);
            if outcome.is_ok() {
                let refusal = |error| {
                    io::Error::other(format!("row {} of {}: {error}", row + 1, quoted(&names[column])))
                };
                outcome = put(sheet, (row, column as u16), cell, &formats).map_err(refusal);
            }
        });
        outcome?;
    }
    workbook.save_to_writer(out).map_err(io::Error::other)
}

fn head(sheet: &mut Worksheet, name: &str, names: &[String]) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    sheet.set_name(name)?.set_freeze_panes(1, 0)?;
    for (column, name) in (0..).zip(names) {
        // A date in a column that is too narrow shows as ####.
        sheet.set_column_width(column, name.chars().count().clamp(17, 40) as f64 + 1.0)?;
        sheet.write_string_with_format(0, column, name, &bold)?;
    }
    Ok(())
}

fn put(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell<'_>,
    formats: &[Format; 2],
) -> Result<(), XlsxError> {
    match *cell {
        Cell::Empty => return Ok(()),
        Cell::Flag(flag) => sheet.write_boolean(row, column, flag),
        Cell::Whole(value) if value.unsigned_abs() < EXACT => sheet.write_number(row, column, value as f64),
        Cell::Real(value) if value.is_finite() => sheet.write_number(row, column, value),
        // With the digits that text shows: 0.1, not 0.10000000149.
        Cell::Single(value) if value.is_finite() => {
            sheet.write_number(row, column, cell.text().parse().unwrap_or(f64::from(value)))
        }
        _ => match serial(cell) {
            Some(days) => sheet.write_number_with_format(
                row,
                column,
                days,
                &formats[usize::from(matches!(cell, Cell::Moment(..)))],
            ),
            None => sheet.write_string(row, column, cell.text()),
        },
    }
    .map(drop)
}

/// A date as a sheet holds it: in days since the end of 1899. Sheets know no zones, and miscount before March 1900.
fn serial(cell: &Cell<'_>) -> Option<f64> {
    let moment: NaiveDateTime = match *cell {
        Cell::Date(date) => date.into(),
        Cell::Moment(moment, false) => moment,
        _ => return None,
    };
    let days = (moment - NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(chrono::NaiveTime::MIN))
        .as_seconds_f64()
        / 86_400.0;
    (61.0..2_958_466.0).contains(&days).then_some(days)
}
