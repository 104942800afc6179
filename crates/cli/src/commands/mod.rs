//! The subcommands: a file each, which parses, calls and prints.

mod apply;
mod birch;
mod dbscan;
mod explore;
mod gmm;
mod hdbscan;
mod kmeans;
mod knn;
pub(crate) mod linkage;
mod optics;
pub(crate) mod pca;
mod score;
mod spectral;
mod tsne;
mod umap;

use std::path::Path;

use clap::{Parser, Subcommand};
use skerry::Rows;
use skerry::neighbors::Metric;

use crate::failure::{Failure, Result};
use crate::input::{self, Latitude};
use crate::metric::radians;
use crate::options::Common;
use crate::prepare::Scale;
use crate::session::{Real, Session};

/// Finds the structure in a table: clusters, axes, neighbours and maps.
#[derive(Debug, Parser)]
#[command(name = "skerry", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Choice,
    /// Use only arithmetic that gives the same bits on every processor, which is slower
    // Clap hands this down to the command's own option of the same name.
    #[arg(long, global = true)]
    portable: bool,
}

#[derive(Debug, Subcommand)]
enum Choice {
    /// Scale, cluster and map a table, and write a report
    Explore(explore::Options),
    /// Project the rows onto their principal axes
    Pca(WithCommon<pca::Options>),
    /// List each row's nearest neighbours
    Knn(WithCommon<knn::Options>),
    /// Map the rows by t-SNE, so that neighbours stay neighbours
    Tsne(WithCommon<tsne::Options>),
    /// Draw a map in which neighbours stay neighbours, and clusters part
    Umap(WithCommon<umap::Options>),
    /// Cluster the rows around k centres
    Kmeans(WithCommon<kmeans::Options>),
    /// Fit a Gaussian mixture, and give each row's probabilities
    Gmm(WithCommon<gmm::Options>),
    /// Cluster the rows into groups of any shape, by cutting their neighbour graph
    Spectral(WithCommon<spectral::Options>),
    /// Build the tree of clusters within clusters, and cut or draw it
    Linkage(WithCommon<linkage::Options>),
    /// Cluster very many rows by summing them up in a few leaves
    Birch(WithCommon<birch::Options>),
    /// Find dense clusters of any shape, and noise, at one density
    Dbscan(WithCommon<dbscan::Options>),
    /// Find dense clusters of any shape, and noise, at every density
    Hdbscan(WithCommon<hdbscan::Options>),
    /// Order the rows so that dense clusters show as valleys
    Optics(WithCommon<optics::Options>),
    /// Put new rows through a model that --save wrote
    Apply(apply::Options),
    /// Score a clustering or a map
    Score(WithCommon<score::Options>),
}

impl Cli {
    /// Runs the chosen command.
    pub fn run(&self) -> Result<()> {
        match &self.command {
            Choice::Apply(command) => command.run(),
            Choice::Explore(command) => command.run(),
            Choice::Pca(command) => command.run(),
            Choice::Knn(command) => command.run(),
            Choice::Tsne(command) => command.run(),
            Choice::Umap(command) => command.run(),
            Choice::Kmeans(command) => command.run(),
            Choice::Gmm(command) => command.run(),
            Choice::Spectral(command) => command.run(),
            Choice::Dbscan(command) => command.run(),
            Choice::Hdbscan(command) => command.run(),
            Choice::Optics(command) => command.run(),
            Choice::Score(command) => command.run(),
            Choice::Linkage(command) => command.run(),
            Choice::Birch(command) => command.run(),
        }
    }
}

/// A command that runs one algorithm, as its own options.
trait Command: clap::Args {
    /// Whether `run` calls [`Session::save`].
    const HAS_MODEL: bool = true;

    /// The distance that the command works with. For haversine, `run` gets the table's degrees as radians.
    fn metric(&self) -> Metric {
        Metric::Euclidean
    }

    /// Any other files that the command reads, which no output may replace, and a column not to compute on.
    fn other_inputs(&self) -> (Vec<&Path>, Option<&String>) {
        (Vec::new(), None)
    }

    /// A column that says how many times each row counts.
    fn weights(&self) -> Option<&String> {
        None
    }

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
        let Common { path, input, prepare, output, run } = &self.common;
        if self.own.metric() == Metric::Haversine && (prepare.scale != Scale::None || prepare.pca.is_some()) {
            return Err(Failure::Usage(
                "--metric haversine takes degrees as they are, without --scale or --pca".into(),
            ));
        }
        if output.save.is_some() && !C::HAS_MODEL {
            return Err(Failure::Usage(
                "this method cannot take new rows, so it has no model to --save".into(),
            ));
        }
        let (mut paths, aside) = self.own.other_inputs();
        paths.push(path);
        let mut input = input.clone();
        input.aside.extend(aside.cloned());
        input.weights = self.own.weights().cloned();
        input.places = self.own.metric() == Metric::Haversine;
        let mut session =
            Session::open(&paths, || input::load(path), (&input, Latitude::AsGiven), output.clone(), *run)?;
        session.components = prepare.pca;
        if session.input.matrix().is_single() {
            self.run_as::<f32>(&session)
        } else {
            self.run_as::<f64>(&session)
        }
    }

    fn run_as<F: Real>(&self, session: &Session) -> Result<()> {
        let (given, metric) = (session.input.matrix(), self.own.metric());
        let units_matter = !matches!(metric, Metric::Hamming | Metric::Jaccard | Metric::Haversine);
        if units_matter && self.common.prepare.scale == Scale::None && !session.console.quiet {
            session.input.dominance().into_iter().for_each(|warning| session.console.say(warning));
        }
        let prepared = match metric {
            Metric::Haversine => Some(radians(session, session.rows::<F>(given)?)?),
            _ => self.common.prepare.apply::<F>(session)?,
        };
        self.own.run(session, session.rows::<F>(prepared.as_ref().unwrap_or(given))?)
    }
}
