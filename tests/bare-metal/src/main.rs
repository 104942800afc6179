//! Runs Skerry from static buffers with no allocator, on any target. It prints four kinds of line, which
//! `./run` and `./footprints` read:
//!
//! - `bits:` a digest of a result at the portable level, which must be the host's;
//! - `figure:` a result at the target's own level, which must be near the host's;
//! - `instructions:` and `footprint:`, measured and held to their budgets on the Cortex-M4.
#![cfg_attr(not(any(unix, windows)), no_std, no_main)]

mod board;
mod catalog;
mod checks;

#[cfg(any(unix, windows))]
fn main() {
    run();
}

fn run() {
    let mut board = board::Board::new();
    if catalog::ONLY.is_none() {
        checks::all(&mut board);
    }
    catalog::all(&mut board);
}
