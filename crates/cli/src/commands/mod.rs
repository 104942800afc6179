//! The subcommands: a file each, which parses, calls and prints.

mod apply;
mod birch;
mod dbscan;
mod explore;
mod gmm;
mod hdbscan;
mod kmeans;
mod knn;
mod leiden;
mod linkage;
mod optics;
mod pca;
mod plot;
mod score;
mod spectral;
mod tsne;
mod umap;

use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use skerry::Features;
use skerry::neighbors::Metric;
use skerry_report::Real;
use skerry_table::{Failure, Input, Result, Selection, load};

use crate::metric::radians;
use crate::options::{Common, Scale};
use crate::prepare::{Prepared, prepare};
use crate::session::{Session, title_of};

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
    /// Find the communities of the neighbour graph, without a count
    Leiden(WithCommon<leiden::Options>),
    /// Build the tree of clusters within clusters, and cut or draw it
    Linkage(WithCommon<linkage::Options>),
    /// Cluster very many rows by summing them up in a few leaves
    Birch(WithCommon<birch::Options>),
    /// Find dense clusters of any shape, and noise, at one density
    #[command(
        mut_arg("summary", |summary| summary.num_args(0..=1).help(dbscan::SUMMARY)),
        mut_arg("path", |path| path.required(false).required_unless_present("summary"))
    )]
    Dbscan(WithCommon<dbscan::Options>),
    /// Find dense clusters of any shape, and noise, at every density
    Hdbscan(WithCommon<hdbscan::Options>),
    /// Order the rows so that dense clusters show as valleys
    Optics(WithCommon<optics::Options>),
    /// Put new rows through a model that --save wrote
    Apply(apply::Options),
    /// Score a clustering or a map
    Score(WithCommon<score::Options>),
    /// Draw any two columns, coloured by any other
    Plot(plot::Options),
}

impl Cli {
    /// Runs the chosen command.
    pub fn run(&self) -> Result<()> {
        let outcome = match &self.command {
            Choice::Plot(command) => command.run(),
            Choice::Apply(command) => command.run(),
            Choice::Explore(command) => command.run(),
            Choice::Pca(command) => command.run(),
            Choice::Knn(command) => command.run(),
            Choice::Tsne(command) => command.run(),
            Choice::Umap(command) => command.run(),
            Choice::Kmeans(command) => command.run(),
            Choice::Gmm(command) => command.run(),
            Choice::Spectral(command) => command.run(),
            Choice::Leiden(command) => command.run(),
            Choice::Dbscan(command) => command.run(),
            Choice::Hdbscan(command) => command.run(),
            Choice::Optics(command) => command.run(),
            Choice::Score(command) => command.run(),
            Choice::Linkage(command) => command.run(),
            Choice::Birch(command) => command.run(),
        };
        outcome.map_err(with_flag)
    }
}

/// Puts the flag for the name of one of the library's options that opens a message. A command's field has that name,
/// whatever its flag is.
fn with_flag(failure: Failure) -> Failure {
    let Failure::Usage(message) = &failure else { return failure };
    let (cli, (name, rest)) = (Cli::command(), message.split_once(' ').unwrap_or_default());
    let mut arguments = cli.get_subcommands().flat_map(clap::Command::get_arguments);
    let flag = arguments.find(|argument| argument.get_id() == name).and_then(clap::Arg::get_long);
    flag.filter(|_| rest.starts_with("is "))
        .map(|flag| Failure::Usage(format!("--{flag} {rest}")))
        .unwrap_or(failure)
}

/// A command that runs one algorithm, as its own options.
trait Command: clap::Args {
    /// Whether `run` calls [`Session::save`].
    const HAS_MODEL: bool = true;

    /// Whether `run` takes its rows through [`Session::samples`].
    const TAKES_DISTANCES: bool = true;

    /// Whether `--summary` may come without a file, to be written in place of the result.
    const HAS_BARE_SUMMARY: bool = false;

    /// Whether the result has no line for each row.
    fn is_aggregate(&self) -> bool {
        false
    }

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
    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()>;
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
        let Common { path, input, categories, precomputed, prepare, output, run } = &self.common;
        let (mut output, metric) = (output.clone(), self.own.metric());
        // In `dbscan --summary INPUT`, the parser has taken the input for the summary's file.
        let taken = || output.results.summary.as_mut().filter(|_| C::HAS_BARE_SUMMARY)?.take();
        let path =
            path.clone().or_else(taken).ok_or_else(|| Failure::Usage("the INPUT is missing".into()))?;
        output.is_aggregate = self.own.is_aggregate() || output.results.summary == Some(None);
        self.check()?;

        let (others, truth) = self.own.other_inputs();
        let selection = Selection {
            categories: categories.clone(),
            precomputed: *precomputed,
            truth: truth.cloned(),
            weights: self.own.weights().cloned(),
            places: metric == Metric::Haversine,
            directions: metric.is_angular(),
            ..input.selection(&output.results)
        };
        let files = input.read.files(others.into_iter().chain([&*path]));
        let mut session =
            Session::open(&files, || Input::read(load(&path)?, &input.reading(), &selection), output, *run)?;
        (session.components, session.metric) = (prepare.pca, metric);
        session.heading = [format!("{}: ", title_of(&path)), self.main_options()];
        if session.input.matrix().is_single() {
            self.run_as::<f32>(&session)
        } else {
            self.run_as::<f64>(&session)
        }
    }

    /// Refuses options that do not go together.
    fn check(&self) -> Result<()> {
        let (Common { prepare, precomputed, categories, output, .. }, metric) =
            (&self.common, self.own.metric());
        let is_changed = prepare.scale != Scale::None
            || prepare.pca.is_some()
            || !categories.is_empty()
            || prepare.normalize.is_some()
            || prepare.log1p;
        Err(Failure::Usage(
            match () {
                () if metric == Metric::Haversine && is_changed => {
                    "--metric haversine takes degrees as they are, without --normalize, --log1p, --scale, --pca or --categories"
                }
                () if matches!(metric, Metric::Jaccard | Metric::Hamming) && prepare.pca.is_some() => "jaccard and hamming compare the values as they are, without --pca",
                () if output.save.is_some() && !C::HAS_MODEL => "this method cannot take new rows, so it has no model to --save",
                () if *precomputed && !C::TAKES_DISTANCES => {
                    "this method needs rows: --precomputed goes with linkage, dbscan, hdbscan, optics, spectral, leiden, knn, tsne, umap and score"
                }
                () if *precomputed && metric != Metric::Euclidean => "--precomputed gives the distances, so it takes no --metric",
                () => return Ok(()),
            }
            .into(),
        ))
    }

    /// The common options that shape a result, each after a comma.
    fn main_options(&self) -> String {
        let (Common { prepare, precomputed, run, .. }, metric) = (&self.common, self.own.metric());
        let options = [
            prepare.normalize.map(|_| "normalised".into()),
            prepare.log1p.then(|| "log1p".into()),
            (prepare.scale != Scale::None).then(|| format!("{:?} scale", prepare.scale).to_lowercase()),
            prepare.pca.map(|components| format!("PCA {components}")),
            (metric != Metric::Euclidean).then(|| metric.to_string()),
            precomputed.then(|| "given distances".into()),
            (run.seed != 0).then(|| format!("seed {}", run.seed)),
        ];
        options.into_iter().flatten().map(|option| format!(", {option}")).collect()
    }

    fn run_as<F: Real>(&self, session: &Session) -> Result<()> {
        let (metric, options) = (self.own.metric(), self.common.prepare);
        if metric.depends_on_units()
            && options.scale == Scale::None
            && !options.log1p
            && !session.console.quiet
        {
            session.input.dominance().into_iter().for_each(|warning| session.console.say(warning));
        }
        let prepared = match metric {
            Metric::Haversine => Prepared::Dense(radians(session, session.dense::<F>(session.features()?)?)?),
            _ => prepare::<F>(options, session)?,
        };
        self.own.run(session, prepared.features::<F>(session)?)
    }
}
