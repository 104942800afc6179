//! The `skerry` binary.

use std::process::ExitCode;

use skerry_table::memory;

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

fn main() -> ExitCode {
    skerry_cli::run(std::env::args_os().collect()).into()
}
