//! From results to a file or standard output, in the format that the name asks for.
//!
//! ```
//! use skerry_table::write::{self, Block};
//! use skerry_table::{Input, Reading, Selection};
//!
//! let input = Input::read("name,x\nAda,1.5\nBo,9\n", &Reading::default(), &Selection::default())?;
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("out.csv");
//! write::results(&path, &[Block::column("cluster", &[0, 1])], Some(&input))?;
//! assert_eq!(std::fs::read_to_string(path)?, "name,cluster\nAda,0\nBo,1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod eager;
pub mod file;
mod format;
mod grid;
mod npy;
mod parquet;
mod summary;
mod text;
mod workbook;

use std::io::{self, Write};
use std::path::Path;

use flate2::{Compression, write::GzEncoder};

pub use self::block::{Block, Element, NO_LABEL};
pub use self::format::Format;
use self::grid::{Grid, Results};
pub use self::summary::{Listing, Summary};
use crate::failure::{Failure, Result};
use crate::input::Input;

/// Refuses, before any work is done, a format that cannot hold a result for each row of `input`.
pub fn check_size(path: &Path, input: &Input) -> Result<()> {
    match Format::of_results(path)? {
        Format::Workbook => workbook::check_size(input.table.rows(), input.carried.len() + 1)
            .map_err(|error| Failure::io(format_args!("write {}", path.display()), &error)),
        _ => Ok(()),
    }
}

/// Writes results: the first block alone to a `.npy` file, otherwise all of them.
///
/// With `input`, the blocks have a row for each row that was computed on, and the file has one for each row of
/// the table. Without, they are written as they are.
pub fn results(path: &Path, blocks: &[Block<'_>], input: Option<&Input>) -> Result<()> {
    match Format::of_results(path)? {
        Format::Npy => packed(path, |out| npy::write(out, &blocks[0], input)),
        format => grids(path, format, &[("results", &Results { blocks, input })]),
    }
}

/// Writes a summary: all of it as JSON or as a workbook, and otherwise its main table, or its facts if it has none.
pub fn summary(path: &Path, summary: &Summary) -> Result<()> {
    let facts = summary.facts_listed();
    let tables = summary.tables.iter().chain([&facts]).map(|table| (table.name, table as &dyn Grid));
    match Format::of_summary(path)? {
        Format::Json => packed(path, |out| summary.write_json(out)),
        format => grids(path, format, &Vec::from_iter(tables)),
    }
}

/// Writes the first of the named grids, or all of them to a workbook.
fn grids(path: &Path, format: Format, grids: &[(&str, &dyn Grid)]) -> Result<()> {
    packed(path, |out| match format {
        Format::Delimited(separator) => text::write(out, grids[0].1, separator),
        Format::Workbook => workbook::write(out, grids),
        _ => parquet::write(out, grids[0].1).map_err(io::Error::other),
    })
}

/// Lets `fill` write `path`, through gzip if the name asks for it.
pub fn packed(path: &Path, fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
    file::write(path, |out| {
        if !format::is_gzip(path) {
            return fill(out);
        }
        let mut packer = GzEncoder::new(out, Compression::default());
        fill(&mut packer).and_then(|()| packer.try_finish())
    })
}
