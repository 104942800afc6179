//! The `skerry` binary.

use std::process::ExitCode;

use clap::Parser;
use skerry_cli::commands::Cli;
use skerry_cli::console::Console;
use skerry_table::{Failure, memory};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

fn main() -> ExitCode {
    let (status, message) = match Cli::parse().run() {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Data(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    Console { quiet: false }.say(format_args!("error: {message}"));
    ExitCode::from(status)
}
