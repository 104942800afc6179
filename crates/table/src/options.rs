//! How a table is to be read, and which of its columns are wanted.

use std::path::PathBuf;

use encoding_rs::Encoding;

use crate::number::Decimal;

/// The encoding that has this `label`, such as `windows-1252`.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as windows-1252, utf-16le, shift_jis or gbk")
}

/// What is known of a file before it is read. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// More marks for a missing value.
    pub na: Vec<String>,
    /// The decimal mark of every column.
    pub decimal: Option<Decimal>,
    /// Failing that, the decimal mark if no cell settles one.
    pub usual_decimal: Option<Decimal>,
    /// The encoding, if it is neither UTF-8 nor given by a byte-order mark.
    pub encoding: Option<&'static Encoding>,
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// Whether rows that sum up others are rows like any other.
    pub keep_sums: bool,
    /// A line with all these names is the header.
    pub names: Vec<String>,
    /// Files whose columns are attached, row by row.
    pub with: Vec<PathBuf>,
    /// Whether a sparse matrix has its samples in its columns.
    pub transpose: bool,
    /// A file with a line for each column of a sparse matrix.
    pub column_names: Option<PathBuf>,
}

/// What to do about missing cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// Leave their rows out of the computation. In the result those rows stay, empty.
    Drop,
    /// Fill each with the median of its column, or with the commonest category.
    Median,
}

/// Which columns to compute on, and how. A list of columns holds names, numbers from 1, or ranges such as `2-5`,
/// parted by commas or not.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these columns of numbers, in this order.
    pub columns: Vec<String>,
    /// Not these.
    pub drop: Vec<String>,
    /// Also these, with a column of 0 and 1 for each of their categories.
    pub categories: Vec<String>,
    /// A column of weights, whose missing cells count like those of the columns computed on.
    pub weights: Option<String>,
    /// A column of true classes, which is not computed on.
    pub truth: Option<String>,
    /// The columns to write beside a result, or `all`. By default, those that tell the rows apart.
    pub keep: Vec<String>,
    /// What to do about missing cells. By default they are refused.
    pub missing: Option<Missing>,
    /// Whether to also fill missing cells, honour a number that evidently marks them, and leave out constant columns.
    pub tidy: bool,
    /// Whether the table holds the distances between its rows.
    pub precomputed: bool,
    /// Whether the columns are a latitude and a longitude, to be put in that order.
    pub places: bool,
    /// Whether rows are compared by direction, so that a sparse one without values is missing.
    pub directions: bool,
    /// Whether to give the numbers as `f32`.
    pub single: bool,
}
