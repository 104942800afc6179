//! The options that commands share.

use std::num::NonZero;
use std::path::PathBuf;

use crate::input::InputOptions;
use crate::plot;
use crate::prepare::PrepareOptions;

/// The options of every command that runs one algorithm.
#[derive(Debug, clap::Args)]
pub struct Common {
    /// A delimited text table, a .npy matrix, or - for standard input
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,
    /// How to read it.
    #[command(flatten)]
    pub input: InputOptions,
    /// How to scale and reduce it.
    #[command(flatten)]
    pub prepare: PrepareOptions,
    /// Where the results go.
    #[command(flatten)]
    pub output: OutputOptions,
    /// How to run.
    #[command(flatten)]
    pub run: RunOptions,
}

/// The options that say where results go.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Where to write: .npy for the bare result, .tsv for tabs, any other name for CSV
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// Draw the result, as .svg or .png
    #[arg(long, value_name = "FILE", value_parser = plot::parse_path)]
    pub plot: Option<PathBuf>,
    /// Colour the plot's points by this column
    #[arg(long, value_name = "COLUMN", requires = "plot")]
    pub color: Option<String>,
    /// Save the column names, the scaling, the PCA and the model, for `skerry apply` or a device
    #[arg(long, value_name = "MODEL")]
    pub save: Option<PathBuf>,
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
