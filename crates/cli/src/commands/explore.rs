//! `skerry explore`

use std::path::PathBuf;

use skerry::explore::Explore;

use crate::explore;
use crate::failure::{Failure, Result};
use crate::input::{self, InputOptions, Latitude};
use crate::options::{OutputOptions, RunOptions};
use crate::output::{file, is_promised};
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A delimited text table, a .npy matrix, or - for standard input [default: generated customers]
    table: Option<PathBuf>,
    /// Where to write the page; - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Also write each row's results, as CSV
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// Save the scaler, the PCA and the segments, for `skerry apply`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// How many segments to make [default: chosen]
    #[arg(short = 'k', long, value_name = "K", value_parser = clap::value_parser!(u16).range(2..=100))]
    clusters: Option<u16>,
    /// A column that the map must offer to be coloured by
    #[arg(long, value_name = "COLUMN")]
    color: Option<String>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    run: RunOptions,
}

/// Whether a column is named as principal components are: `PC1`, `PC_2`, `pc 3`.
fn is_component(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem != name && stem.trim_end_matches(['_', ' ']).eq_ignore_ascii_case("pc")
}

impl Options {
    pub fn run(&self) -> Result<()> {
        // Such a name is more likely a slip that would lose a table than a wish for a page.
        if is_promised(&self.output) && !file::extension(&self.output).starts_with("htm") {
            return Err(Failure::Usage(
                "explore writes a web page: give -o a name that ends in .html".into(),
            ));
        }
        let table = self.table.as_deref();
        let load = || table.map_or_else(|| Ok(explore::example(self.run.seed)), input::load);
        let output = OutputOptions {
            output: self.rows.clone().unwrap_or_else(|| "-".into()),
            save: self.save.clone(),
            color: self.color.clone(),
            ..OutputOptions::default()
        };
        let files = [&self.rows, &self.save].into_iter().flatten().chain([&self.output]);
        file::check_destinations(table.as_slice(), files.map(PathBuf::as_path))?;
        let session = Session::open(table.as_slice(), load, (&self.input, Latitude::Tidy), output, self.run)?;
        let title = match table {
            None => "Generated customers".into(),
            Some(path) if file::is_standard(path) => "Standard input".into(),
            Some(path) => path.file_name().unwrap_or_default().to_string_lossy(),
        };
        let options = Explore::new()
            .one_unit(session.input.names().iter().all(|name| is_component(name)))
            .seed(session.seed);
        let options = self.clusters.map_or(options, |clusters| options.clusters(clusters.into()));
        let report =
            if session.input.matrix().is_single() { explore::report::<f32> } else { explore::report::<f64> };
        let page = report(&title, &session, options, self.rows.is_some())?;
        file::write(&self.output, |out| out.write_all(page.as_bytes()))?;
        if !file::is_standard(&self.output) {
            session.console.say(format_args!("Wrote {}.", self.output.display()));
        }
        Ok(())
    }
}
