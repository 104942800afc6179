//! What the page calls a row.

use skerry_table::Input;
use skerry_table::words::printable;

/// Each of `rows`, which ascend, by its number and by its cell in the column that best tells rows apart.
pub fn row_names(input: &Input, rows: &[usize]) -> Vec<String> {
    let rows = rows.iter().map(|&row| input.table_row(row));
    let column = input.naming_column();
    let mut texts =
        column.map(|column| input.table.texts(column, rows.clone())).unwrap_or_default().into_iter();
    let name = |row: usize| match texts.next() {
        Some(text) => format!("{} (row {})", printable(&text, 40), row + 1),
        None => format!("Row {}", row + 1),
    };
    rows.map(name).collect()
}
