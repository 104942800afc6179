//! The library's errors, in the user's terms.

use clap::CommandFactory;
use skerry::Error;

use crate::commands::Cli;
use crate::failure::Failure;
use crate::input::{Input, REMEDY};
use crate::memory::Shortage;

/// Turns row and column indices into lines and names, and the names of options into flags.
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
        Error::OutOfRange { name, .. } => {
            // A command's field has the name of the library's option, whatever its flag is.
            let cli = Cli::command();
            let mut arguments = cli.get_subcommands().flat_map(clap::Command::get_arguments);
            let flag = arguments.find(|argument| argument.get_id() == name).and_then(clap::Arg::get_long);
            let shown = flag.map_or(name.into(), |flag| format!("--{flag}"));
            return Failure::Usage(error.to_string().replacen(name, &shown, 1));
        }
        Error::OutOfMemory { bytes } => Shortage(bytes).to_string(),
        Error::MatrixTooLarge { bytes } => {
            format!("{}. --method ward or single needs no matrix of distances", Shortage(bytes))
        }
        _ => error.to_string(),
    })
}
