//! From results to a file or standard output.

mod block;
pub mod file;
mod format;
mod npy;
mod text;

use std::path::Path;

pub use block::{Block, Element, NO_LABEL};
pub use format::{Format, is_promised};

use crate::failure::Result;
use crate::input::Input;

/// Whether `path` takes only the first block of a result.
pub fn is_bare(path: &Path) -> bool {
    Format::of(path) == Ok(Format::Npy)
}

/// Writes results: the first block alone to a `.npy` file, otherwise all of them as text.
///
/// With `input`, the blocks have a row for each row that was computed on, and the file has one for each row of
/// the table. Without, they are written as they are.
pub fn write(path: &Path, blocks: &[Block], input: Option<&Input>) -> Result<()> {
    let format = Format::of(path)?;
    file::write(path, |out| match format {
        Format::Npy => npy::write(out, &blocks[0], input),
        Format::Delimited(separator) => text::write(out, blocks, input, separator),
    })
}
