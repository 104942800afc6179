//! What the page calls a row.

use skerry_table::Input;
use skerry_table::words::printable;

/// The most characters of a name, which may be a whole text.
pub const LONGEST: usize = 200;

/// Each of the `rows` by its number, and by its cell in the column that best tells rows apart.
pub fn row_names(input: &Input, rows: &[usize]) -> Vec<String> {
    // The cells are quickest to read in order.
    let mut ascending = Vec::from_iter(input.table_rows(rows.iter().copied()));
    ascending.sort_unstable();
    let texts = input.naming_column().map(|column| input.table.texts(column, ascending.iter().copied()));
    let name = |row: usize| match &texts {
        Some(texts) => format!(
            "{} (row {})",
            printable(&texts[ascending.partition_point(|&other| other < row)], LONGEST),
            row + 1
        ),
        None => format!("Row {}", row + 1),
    };
    input.table_rows(rows.iter().copied()).map(name).collect()
}
