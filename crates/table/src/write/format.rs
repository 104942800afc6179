//! The format that a file's name asks for.

use std::path::Path;

use super::file::extension;
use crate::failure::{Failure, Result};

/// Names that promise a format which no table is written in.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "7z", "arrow", "avro", "bmp", "br", "bz2", "db", "doc", "docx", "dta", "duckdb", "feather", "gif", "gz", "h5",
    "h5ad", "hdf", "hdf5", "htm", "html", "ipc", "joblib", "jpeg", "jpg", "jsonl", "loom", "lz4", "mat", "mtx", "nc",
    "ndjson", "npz", "numbers", "ods", "orc", "pdf", "pickle", "pkl", "png", "pptx", "pt", "rar", "rda", "rdata",
    "rds", "safetensors", "sas7bdat", "sav", "sqlite", "sqlite3", "svg", "tar", "tgz", "tif", "tiff", "toml", "webp",
    "xls", "xlsb", "xlsm", "xml", "xz", "yaml", "yml", "zip", "zst",
];

/// How a file is written. A name that ends in `.gz` has the format of the rest, compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text, with this separator.
    Delimited(u8),
    /// The bare result, for NumPy.
    Npy,
    /// An `.xlsx` workbook.
    Workbook,
    /// Parquet.
    Parquet,
    /// JSON, which only a summary is written as.
    Json,
}

impl Format {
    /// CSV, unless the name of `path` promises another format; none if Skerry does not write that.
    fn of(path: &Path) -> Option<Self> {
        let name = if is_gzip(path) { Path::new(path.file_stem()?) } else { path };
        Some(match extension(name).as_str() {
            "npy" => Self::Npy,
            "xlsx" => Self::Workbook,
            "parquet" | "parq" | "pq" => Self::Parquet,
            "json" => Self::Json,
            "tsv" => Self::Delimited(b'\t'),
            other if FOREIGN.contains(&other) => return None,
            _ => Self::Delimited(b','),
        })
    }

    /// The format of the results at `path`.
    pub fn of_results(path: &Path) -> Result<Self> {
        let refusal = || refusal(path, "results are written as .csv, .tsv, .csv.gz, .xlsx, .parquet or .npy");
        Self::of(path).filter(|&format| format != Self::Json).ok_or_else(refusal)
    }

    /// The format of the summary at `path`.
    pub fn of_summary(path: &Path) -> Result<Self> {
        let refusal = || refusal(path, "a summary is written as .json, .xlsx, .csv, .tsv or .parquet");
        Self::of(path).filter(|&format| format != Self::Npy).ok_or_else(refusal)
    }

    /// Whether the name of `path` promises a table or any other known format.
    pub fn is_promised(path: &Path) -> bool {
        is_gzip(path) || extension(path) == "csv" || Self::of(path) != Some(Self::Delimited(b','))
    }
}

pub fn is_gzip(path: &Path) -> bool {
    extension(path) == "gz"
}

fn refusal(path: &Path, cause: &str) -> Failure {
    Failure::Usage(format!("cannot write {}: {cause}", path.display()))
}
