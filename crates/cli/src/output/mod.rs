//! From results to a file or standard output.

mod block;
pub mod file;
mod npy;
mod text;

use std::path::Path;

pub use block::{Block, Element, NO_LABEL};

use crate::failure::Result;
use crate::input::Input;

/// Whether `path` takes only the first block of a result.
pub fn is_bare(path: &Path) -> bool {
    file::extension(path) == "npy"
}

/// Writes results: the first block alone to a `.npy` file, otherwise all of them as text.
///
/// With `input`, the blocks have a row for each row that was computed on, and the file has one for each row of
/// the table. Without, they are written as they are.
pub fn write(path: &Path, blocks: &[Block], input: Option<&Input>) -> Result<()> {
    let separator = if file::extension(path) == "tsv" { b'\t' } else { b',' };
    file::write(path, |out| {
        if is_bare(path) {
            npy::write(out, &blocks[0], input)
        } else {
            text::write(out, blocks, input, separator)
        }
    })
}
