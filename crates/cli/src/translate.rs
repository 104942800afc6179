//! The library's errors, in the user's terms.

use skerry::Error;
use skerry_table::memory::Shortage;
use skerry_table::{Failure, Input, REMEDY};

/// Turns row and column indices into lines and names.
pub fn translate(error: Error, input: &Input) -> Failure {
    let matrix = input.matrix();
    let is_cell = |row, column| row < matrix.rows && column < matrix.columns;
    let cell = |row, column: usize| input.table.locate(input.table_row(row), input.used[column]);
    let sparse_cell = |row, column: usize| {
        format!("{}, column {}", input.table.locate_row(input.table_row(row)), column + 1)
    };
    Failure::Data(match error {
        _ if error == Error::NEEDS_DENSE_ROWS && input.is_precomputed => {
            return Failure::Usage("only leiden and spectral take a graph".into());
        }
        _ if error == Error::NEEDS_DENSE_ROWS => {
            return Failure::Usage(
                "this needs dense rows: reduce the sparse matrix with --pca, such as --pca 50".into(),
            );
        }
        Error::Unsupported(cause) if cause.ends_with("by PCA first") => {
            return Failure::Usage(cause.replace("by PCA first", "with --pca"));
        }
        Error::NotFinite { row, column } if input.sparse().is_some() => format!(
            "{} is NaN or infinite; --missing drop leaves out rows with NaN",
            sparse_cell(row, column)
        ),
        Error::InvalidValue { row, column, expected } if input.sparse().is_some() => {
            format!("{}: expected {expected}", sparse_cell(row, column))
        }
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
