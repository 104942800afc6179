//! Refusing columns whose numbers would have to be guessed.

use crate::failure::{Failure, Result};
use crate::number::{Decimal, PERCENT, read_either, units};
use crate::table::Table;
use crate::words::{count, quoted};

/// Refuses a column that holds a word, a number that could mean two things, or numbers in two units. `saved` is the
/// decimal mark of a model that the numbers are for.
pub fn check_numbers(table: &Table, columns: &[usize], saved: Option<Decimal>) -> Result<()> {
    for &column in columns {
        let own = table.column(column);
        let Some(tally) = own.tally() else { continue };
        let (cell, fault) = if let Some(word) = &tally.first_word {
            let remedy =
                "correct it, mark it as missing with --na, or name the column in --drop or --categories";
            let all = count(tally.words, "such cell");
            (word, format!("is not a finite number like the column's others ({all} in all): {remedy}"))
        } else if let Some(number) = own.doubtful_number(saved) {
            let mark = if number.text.contains(',') { "comma" } else { "point" };
            let remedy = "say which with --decimal comma or --decimal point";
            (number, format!("may have a decimal {mark} or a thousands {mark}: {remedy}"))
        } else {
            continue;
        };
        return Err(refusal(table, (cell.row, column), &cell.text, &fault));
    }
    one_unit(table, columns)
}

fn refusal(table: &Table, (row, column): (usize, usize), text: &str, fault: &str) -> Failure {
    Failure::Data(format!("{}: {} in {} {fault}", table.locate_row(row), quoted(text), table.mention(column)))
}

/// Refuses two currencies in a column, and percentages beside other numbers: 0.12 may be 12%, or 0.12%.
fn one_unit(table: &Table, columns: &[usize]) -> Result<()> {
    let all_units = |column: usize| table.column(column).tally().map_or(0, |tally| tally.units);
    let suspects =
        columns.iter().filter(|&&column| all_units(column) == PERCENT || all_units(column).count_ones() > 1);
    let mut firsts: Vec<(usize, Option<String>)> = suspects.map(|&column| (column, None)).collect();
    let mut cells = table.cells();
    for row in table.plain_rows().take(if firsts.is_empty() { 0 } else { usize::MAX }) {
        // Zero is zero in any unit.
        for (column, first) in
            firsts.iter_mut().filter(|(column, _)| table.column(*column).values().get(row).abs() > 0.0)
        {
            let text = cells.get(row, *column).text();
            let unit = units(text.as_bytes());
            // An amount may leave its currency unsaid.
            if unit == 0 && all_units(*column) & PERCENT == 0 {
                continue;
            }
            let first = first.get_or_insert_with(|| text.clone());
            if units(first.as_bytes()) != unit {
                let fault = format!(
                    "has another unit than {} above it: write the whole column in one",
                    quoted(first)
                );
                return Err(refusal(table, (row, *column), &text, &fault));
            }
        }
    }
    Ok(())
}

/// Whether a column would be numbers but for bytes that are not UTF-8, such as another encoding's £.
pub fn is_garbled(table: &Table, column: usize) -> bool {
    let own = table.column(column);
    let is_number =
        |cell: &str| read_either(cell.replace(char::REPLACEMENT_CHARACTER, "").as_bytes()).is_some();
    let word = own.tally().and_then(|tally| tally.first_word.as_ref());
    word.is_some_and(|word| word.text.contains(char::REPLACEMENT_CHARACTER) && is_number(&word.text)) && {
        let mut cells = table.texts(column, 0..table.rows().min(100));
        cells.retain(|cell| !cell.is_empty());
        10 * cells.iter().filter(|cell| is_number(cell)).count() >= 8 * cells.len()
    }
}

/// A note on the decimal mark, if the table leaves it open and it matters.
pub fn assumed_mark(table: &Table, columns: &[usize]) -> Option<String> {
    let (column, cell) =
        columns.iter().find_map(|&column| Some((column, table.column(column).open_number()?)))?;
    let is_point = table.column(column).decimal() == Decimal::Point;
    let (own, other) = if is_point { ("point", "comma") } else { ("comma", "point") };
    let is_plain = table.own().spelling.separator == b',' && is_point && cell.text.contains('.');
    let (cell, name) = (quoted(&cell.text), table.mention(column));
    (!is_plain).then(|| {
        format!(
            "Read {cell} in {name} as in a table with decimal {own}s; --decimal {other} reads it otherwise."
        )
    })
}
