//! The format that a file's name asks for.

use std::path::Path;

use super::file::extension;
use crate::failure::{Failure, Result};

/// Names that promise a format which no table is written in.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "7z", "arrow", "avro", "bmp", "br", "bz2", "db", "doc", "docx", "dta", "duckdb", "feather", "gif", "gz", "h5",
    "h5ad", "hdf", "hdf5", "htm", "html", "ipc", "joblib", "jpeg", "jpg", "json", "jsonl", "loom", "lz4", "mat",
    "mtx", "nc", "ndjson", "npz", "numbers", "ods", "orc", "parq", "parquet", "pdf", "pickle", "pkl", "png", "pq",
    "pptx", "pt", "rar", "rda", "rdata", "rds", "safetensors", "sas7bdat", "sav", "sqlite", "sqlite3", "svg", "tar",
    "tgz", "tif", "tiff", "toml", "webp", "xls", "xlsb", "xlsm", "xlsx", "xml", "xz", "yaml", "yml", "zip", "zst",
];

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text, with this separator.
    Delimited(u8),
    /// The bare result, for NumPy.
    Npy,
}

impl Format {
    /// The format of the table at `path`: CSV, unless the name promises another.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "npy" => Ok(Self::Npy),
            "tsv" => Ok(Self::Delimited(b'\t')),
            other if FOREIGN.contains(&other) => Err(Failure::Usage(format!(
                "cannot write {}: a table is written as .csv, .tsv or .npy, not as .{other}",
                path.display()
            ))),
            _ => Ok(Self::Delimited(b',')),
        }
    }
}

/// Whether the name of `path` promises a table or any other known format.
pub fn is_promised(path: &Path) -> bool {
    extension(path) == "csv" || Format::of(path) != Ok(Format::Delimited(b','))
}
