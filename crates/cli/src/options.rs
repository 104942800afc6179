//! The options that commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use skerry::decomposition::{Norm, Normalizer};
use skerry_report::plot;
use skerry_table::{Decimal, Encoding, Missing, Reading, Selection, parse_encoding};

/// What `INPUT` may be.
pub const INPUT: &str =
    "A table: delimited text, .csv.gz, .xlsx, Parquet, .npy, or a sparse .npz or .mtx; - for standard input";

/// The options of every command that runs one algorithm.
#[derive(Debug, clap::Args)]
pub struct Common {
    #[arg(value_name = "INPUT", help = INPUT, required = true)]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputOptions,
    /// Also compute on these columns of categories, each of which counts as one column
    #[arg(long, value_name = "A,B,..", help_heading = "Input")]
    pub categories: Vec<String>,
    /// INPUT holds relations: a square table is distances, and a sparse matrix a weighted graph
    #[arg(long, help_heading = "Input", conflicts_with_all = ["categories", "missing", "normalize", "log1p", "scale", "pca", "save"])]
    pub precomputed: bool,
    #[command(flatten)]
    pub prepare: PrepareOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

/// Parses one of two named values.
fn either<T: Copy + Send + Sync + 'static>(
    values: [(&'static str, &'static str, T); 2],
) -> impl TypedValueParser<Value = T> {
    let names = values.map(|(name, help, _)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).map(move |name| values[usize::from(name == values[1].0)].2)
}

/// Parses the value of `--missing`.
pub fn missing() -> impl TypedValueParser<Value = Missing> {
    either([
        (
            "drop",
            "Leave their rows out of the computation; in the result those rows stay, empty",
            Missing::Drop,
        ),
        (
            "median",
            "Fill each with the median of its column, or with the commonest category",
            Missing::Median,
        ),
    ])
}

/// The options that say how to read a file.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// Attach this file's columns row by row, for names, colours and true classes; may be repeated
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// The sheet of a workbook, by name or by number from 1 [default: the only one with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// One more mark for a missing value, such as -200; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    na: Vec<String>,
    /// The decimal mark, for a table that leaves it open
    #[arg(long, value_name = "MARK", value_parser = either([("point", "1,234.5", Decimal::Point), ("comma", "1.234,5", Decimal::Comma)]))]
    decimal: Option<Decimal>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// The sparse matrix has a sample in each column, as 10x Genomics writes it
    #[arg(long)]
    transpose: bool,
    /// A file with a line for each column of the sparse matrix, such as features.tsv.gz
    #[arg(long, value_name = "FILE")]
    column_names: Option<PathBuf>,
}

impl ReadOptions {
    pub fn reading(&self) -> Reading {
        let Self { with, sheet, na, decimal, encoding, transpose, column_names } = self.clone();
        Reading { with, sheet, na, decimal, encoding, transpose, column_names, ..Reading::default() }
    }

    /// The attached files, and the `others` that a command reads.
    pub fn files<'a>(&'a self, others: impl IntoIterator<Item = &'a Path>) -> Vec<&'a Path> {
        self.with.iter().chain(&self.column_names).map(PathBuf::as_path).chain(others).collect()
    }
}

/// The options that say how to read a table that a model is fitted to.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Compute on these columns only, in this order: names, numbers from 1, or ranges such as 2-5
    #[arg(long, value_name = "A,B,..")]
    columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "A,B,..")]
    drop: Vec<String>,
    /// What to do about missing cells
    #[arg(long, value_name = "HOW", value_parser = missing())]
    missing: Option<Missing>,
    #[command(flatten)]
    pub read: ReadOptions,
    /// Keep the rows that are the sum of others, which are otherwise skipped as totals
    #[arg(long)]
    keep_sums: bool,
    /// Compute, and save any model, in f32, as a microcontroller does
    #[arg(long = "f32")]
    single: bool,
}

impl InputOptions {
    pub fn reading(&self) -> Reading {
        Reading { keep_sums: self.keep_sums, ..self.read.reading() }
    }

    pub fn selection(&self, results: &ResultOptions) -> Selection {
        let Self { columns, drop, missing, single, .. } = self.clone();
        Selection { columns, drop, missing, single, keep: results.keep.clone(), ..Selection::default() }
    }
}

/// How to put columns on one footing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scale {
    /// Use the values as they are
    None,
    /// Mean 0 and deviation 1
    Standard,
    /// From 0 to 1
    Minmax,
    /// Median 0 and interquartile range 1, which outliers do not sway
    Robust,
    /// Divide by the greatest magnitude
    Maxabs,
    /// Even out skew by Yeo-Johnson, then mean 0 and deviation 1
    Power,
}

/// The options that change the rows before the algorithm.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Preparing")]
pub struct PrepareOptions {
    /// First give each row length 1 (l2, l1 or max), or make its values add up to a total such as 10000
    #[arg(long, value_name = "HOW", value_parser = parse_length, conflicts_with = "categories")]
    pub normalize: Option<(Norm, f64)>,
    /// Then take ln(1 + x) of each value
    #[arg(long, conflicts_with = "categories")]
    pub log1p: bool,
    /// Then scale each column; sparse ones are not centred
    #[arg(long, value_name = "HOW", default_value = "none")]
    pub scale: Scale,
    /// Then reduce the rows to their first K principal components
    #[arg(long, value_name = "K")]
    pub pca: Option<usize>,
}

impl PrepareOptions {
    pub fn normalizer(&self) -> Normalizer {
        let plain = Normalizer::new().log1p(self.log1p);
        self.normalize.map_or(plain, |(norm, length)| plain.length(norm, length))
    }
}

pub fn parse_length(text: &str) -> Result<(Norm, f64), &'static str> {
    match &*text.to_lowercase() {
        "l1" => Some((Norm::L1, 1.0)),
        "l2" => Some((Norm::L2, 1.0)),
        "max" => Some((Norm::Max, 1.0)),
        total => {
            total.parse().ok().filter(|total| (1e-9..=1e9).contains(total)).map(|total| (Norm::L1, total))
        }
    }
    .ok_or("expected l2, l1, max, or a total from 1e-9 to 1e9")
}

/// The options that say what is written beside the results.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ResultOptions {
    /// Write these columns of the table beside each row's results, or all [default: those that name the rows]
    #[arg(long, value_name = "all|A,B,..")]
    pub keep: Vec<String>,
    /// Describe what was found, in the table's units: all of it as .json or .xlsx, or the main table as .csv
    #[arg(long, value_name = "FILE", num_args = 1)]
    pub summary: Option<Option<PathBuf>>,
}

impl ResultOptions {
    pub fn summary(&self) -> Option<&Path> {
        self.summary.as_ref()?.as_deref()
    }
}

/// What `-o` may be.
pub const OUTPUT: &str = "Where to write: .csv, .tsv, .csv.gz, .xlsx, .parquet, or .npy for the bare result";

/// The options that say where results go.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    #[arg(short, long, value_name = "FILE", default_value = "-", help = OUTPUT)]
    pub output: PathBuf,
    #[command(flatten)]
    pub results: ResultOptions,
    /// Draw the result, as .svg or .png
    #[arg(long, value_name = "FILE", value_parser = plot::parse_path)]
    pub plot: Option<PathBuf>,
    /// Colour the plot's points by this column
    #[arg(long, value_name = "COLUMN", requires = "plot")]
    pub color: Option<String>,
    /// Save the column names, the scaling, the PCA and the model, for `skerry apply` or a device
    #[arg(long, value_name = "MODEL")]
    pub save: Option<PathBuf>,
    /// Whether the result has no line for each row, as a tree or a score has not.
    #[arg(skip)]
    pub is_aggregate: bool,
}

impl OutputOptions {
    /// All the files that are written.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [self.plot.as_deref(), self.save.as_deref(), self.results.summary(), Some(&self.output)]
            .into_iter()
            .flatten()
    }
}

/// The options that say how to run.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use, which never changes a result [default: one a core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<u16>>,
    /// Use only arithmetic that gives the same bits on every processor, which is slower
    #[arg(long)]
    pub portable: bool,
    /// Print only errors, and what changes the data
    #[arg(short, long)]
    pub quiet: bool,
}
