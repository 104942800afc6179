//! The library's errors, in the user's terms.

use skerry::Error;
use skerry_table::memory::Shortage;
use skerry_table::{Failure, Input, REMEDY};

/// Turns row and column indices into lines and names.
pub fn translate(error: Error, input: &Input) -> Failure {
    let matrix = input.matrix();
    let is_cell = |row, column| row < matrix.rows && column < matrix.columns;
    let cell = |row, column: usize| input.table.locate(input.table_row(row), input.used[column]);
    Failure::Data(match error {
        Error::NotFinite { row, column } if is_cell(row, column) => match matrix.reader()(row, column) {
            value if value.is_nan() => format!("{} has no value: {REMEDY}", cell(row, column)),
            _ => format!("{} is infinite", cell(row, column)),
        },
        Error::ValueTooLarge { row, column, limit } if is_cell(row, column) => {
            format!("{} is beyond ±{limit:.0e}, where squares overflow: rescale the data", cell(row, column))
        }
        Error::InvalidValue { row, column, expected } if is_cell(row, column) => {
            format!("{}: expected {expected}", cell(row, column))
        }
        Error::InvalidRow { row, expected } if row < matrix.rows => {
            format!("{}: expected {expected}", input.table.locate_row(input.table_row(row)))
        }
        Error::OutOfRange { .. } => return Failure::Usage(error.to_string()),
        Error::OutOfMemory { bytes } => Shortage(bytes).to_string(),
        Error::MatrixTooLarge { bytes } => {
            format!("{}. --method ward or single needs no matrix of distances", Shortage(bytes))
        }
        _ => error.to_string(),
    })
}
