#![doc = include_str!("../README.md")]

pub mod commands;
pub mod console;
mod density;
mod maps;
mod metric;
mod options;
mod pictures;
mod prepare;
mod save;
mod session;
mod translate;

use std::ffi::OsString;

use clap::Parser;
use skerry_table::Failure;

/// Runs the command line, whose `arguments` start with the program's name, and gives the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let (status, message) = match commands::Cli::parse_from(arguments).run() {
        Ok(()) | Err(Failure::ClosedPipe) => return 0,
        Err(Failure::Data(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    console::Console { quiet: false }.say(format_args!("error: {message}"));
    status
}
