//! Runs Skerry from static buffers with no allocator, on any target. It prints these kinds of line, which
//! `./run` and `./footprints` read:
//!
//! - `bits:` a digest of a result at the portable level, which must be the host's;
//! - `figure:` a result at the target's own level, which must be near the host's;
//! - `instructions:`, `footprint:` and `stack:`, measured and held to their budgets on the Cortex-M4.
#![cfg_attr(not(any(unix, windows)), no_std, no_main)]

mod blobs;
mod board;
mod catalog;
mod checks;
#[cfg(target_os = "none")]
mod predict_only;

/// The one part to link, so that its code can be measured: a name in the catalogue, or in `predict_only`.
const ONLY: Option<&str> = option_env!("SKERRY_ONLY");

#[cfg(any(unix, windows))]
fn main() {
    run();
}

fn run() {
    #[cfg(target_os = "none")]
    if const { predict_only::IS_CHOSEN } {
        return predict_only::run();
    }
    let mut board = board::Board::new();
    if const { ONLY.is_none() } {
        checks::all(&mut board);
    }
    catalog::all(&mut board);
}

const fn is_only(name: &str) -> bool {
    matches!(ONLY, Some(only) if only.eq_ignore_ascii_case(name))
}
