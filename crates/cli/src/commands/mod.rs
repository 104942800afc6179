//! The subcommands: a file each, which parses, calls and prints.

mod kmeans;

use clap::{Parser, Subcommand};
use skerry::Rows;

use crate::failure::Result;
use crate::input::{self, Latitude};
use crate::options::Common;
use crate::session::{Real, Session};

/// Finds the structure in a table: clusters, axes, neighbours and maps.
#[derive(Debug, Parser)]
#[command(name = "skerry", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Choice,
}

#[derive(Debug, Subcommand)]
enum Choice {
    /// Cluster the rows around k centres
    Kmeans(WithCommon<kmeans::Options>),
}

impl Cli {
    /// Runs the chosen command.
    pub fn run(&self) -> Result<()> {
        match &self.command {
            Choice::Kmeans(command) => command.run(),
        }
    }
}

/// A command that runs one algorithm, as its own options.
trait Command: clap::Args {
    /// Computes on `rows`, which are read, scaled and reduced as the common options say, and writes the result.
    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()>;
}

#[derive(Debug, clap::Args)]
struct WithCommon<C: Command> {
    #[command(flatten)]
    own: C,
    #[command(flatten)]
    common: Common,
}

impl<C: Command> WithCommon<C> {
    fn run(&self) -> Result<()> {
        let Common { path, input, output, run, .. } = &self.common;
        let session = Session::open(
            Some(path),
            || input::load(path),
            (input, Latitude::AsGiven),
            output.clone(),
            *run,
        )?;
        if session.input.matrix().is_single() {
            self.run_as::<f32>(&session)
        } else {
            self.run_as::<f64>(&session)
        }
    }

    fn run_as<F: Real>(&self, session: &Session) -> Result<()> {
        if !session.console.quiet {
            session.input.dominance().into_iter().for_each(|warning| session.console.say(warning));
        }
        self.own.run(session, session.rows::<F>(session.input.matrix())?)
    }
}
