//! `skerry kmeans`

use clap::builder::RangedU64ValueParser;
use skerry::mixture::{KMeans, Seeding};
use skerry::sweep::{KMeansSweep, KMeansSweepFit};
use skerry::{Features, Metric};
use skerry_report::Real;
use skerry_report::charts::sweeps::kmeans_charts;
use skerry_report::plot::Panel;
use skerry_report::summaries::kmeans_sweep;
use skerry_table::words::{count, grouped, rounded};
use skerry_table::write::Block;
use skerry_table::{Failure, Result};

use super::Command;
use crate::pictures::overview;
use crate::session::Session;

/// The silhouette under which clusters count as weak (Kaufman and Rousseeuw, 1990).
const WEAK: f64 = 0.25;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many clusters to look for [default: chosen by silhouette]
    #[arg(short = 'k', long, value_name = "K")]
    clusters: Option<usize>,
    /// The most clusters to try when choosing
    #[arg(long, value_name = "K", default_value_t = 10, conflicts_with = "clusters", value_parser = at_least_one())]
    max_clusters: usize,
    /// How many starts to try; the best wins
    #[arg(long, value_name = "R", default_value_t = 10)]
    restarts: usize,
    /// The most iterations of each start
    #[arg(long = "max-iter", value_name = "N", default_value_t = 300)]
    max_iterations: usize,
    /// Stop when the centres move by less than this share of the variance
    #[arg(long = "tol", value_name = "T", default_value_t = 1e-4)]
    tolerance: f64,
    /// How each start chooses its centres
    #[arg(long, value_enum, default_value = "plus-plus")]
    init: Init,
    /// The distance between rows: euclidean, or cosine to cluster by direction
    #[arg(long, value_enum, value_name = "NAME", default_value = "euclidean", ignore_case = true)]
    metric: Distance,
    /// Learn from mini-batches of so many rows
    #[arg(long = "batch", value_name = "ROWS")]
    mini_batch: Option<usize>,
    /// Also write each row's distance to its centre, in radii of its cluster
    #[arg(long)]
    anomaly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Init {
    PlusPlus,
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Distance {
    Euclidean,
    Cosine,
}

impl Command for Options {
    const TAKES_DISTANCES: bool = false;

    fn metric(&self) -> Metric {
        if self.metric == Distance::Cosine { Metric::Cosine } else { Metric::Euclidean }
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let kmeans = KMeans::new(1).restarts(self.restarts).max_iterations(self.max_iterations);
        let kmeans = kmeans.tolerance(self.tolerance).metric(self.metric()).seed(session.seed);
        let kmeans =
            kmeans.seeding(if self.init == Init::Random { Seeding::Random } else { Seeding::PlusPlus });
        let kmeans = self.mini_batch.map_or(kmeans, |rows| kmeans.mini_batch(rows));

        let (clusters, charts, tried) = match self.clusters {
            Some(clusters) => (clusters, Vec::new(), None),
            None => {
                let sweep = KMeansSweep::up_to(self.max_clusters).kmeans(kmeans).seed(session.seed);
                if let Features::Sparse(_) = rows {
                    return Err(Failure::Usage("k is chosen only for dense rows: give --clusters, reduce the sparse matrix with --pca, or try leiden".into()));
                }
                let sweep = session.fit(sweep, rows)?;
                session.console.say(comparison(&sweep));
                session.console.say(explanation(&sweep, rows.len()));
                (
                    sweep.chosen().clusters,
                    kmeans_charts(&sweep, sweep.chosen().clusters).map(Panel::Chart).into(),
                    Some(kmeans_sweep(&sweep)),
                )
            }
        };
        let fit = session.fit(kmeans.clusters(clusters), rows)?;
        let (inertia, ending) = (rounded(fit.inertia().into()), ending(fit.converged(), fit.iterations()));
        session
            .console
            .say(format_args!("{}, inertia {inertia}; {ending}.", found(fit.clusters(), clusters)));

        session.save::<F>(|| fit.model().to_bytes())?;
        session.summarize(|| {
            let summary = session.clusters(rows, fit.labels(), tried).fact("inertia", fit.inertia().cell());
            Ok(summary.fact("iterations", fit.iterations()).fact("converged", fit.converged()))
        })?;
        session.plot(&format!("k-means, k = {}", fit.clusters()), || {
            Ok([overview(session, rows, Some(fit.labels()))?].into_iter().chain(charts).collect())
        })?;
        let mut blocks = vec![Block::column("cluster", fit.labels())];
        let scores;
        if self.anomaly && !session.is_bare() {
            scores = session.check(fit.model().anomaly_scores_with(rows, session.exec()))?;
            blocks.push(Block::column("anomaly", &scores));
        }
        session.write(&blocks)
    }
}

/// Parses a count that the library knows by another name, and so could not name in an error.
pub fn at_least_one() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

/// "3 clusters", and how many were `wanted` if that is more.
pub fn found(clusters: usize, wanted: usize) -> String {
    match clusters < wanted {
        true => format!("{} (the rows fill no more of the {})", count(clusters, "cluster"), grouped(wanted)),
        false => count(clusters, "cluster"),
    }
}

/// How the best start ended.
pub fn ending(converged: bool, iterations: usize) -> String {
    format!(
        "{} {}",
        if converged { "converged in" } else { "still moving after" },
        count(iterations, "iteration")
    )
}

/// Names the sample that a sweep `fitted`, if it was not `all` the rows.
pub fn on_sample(fitted: usize, all: usize) -> String {
    if fitted < all { format!(" on a sample of {}", count(fitted, "row")) } else { String::new() }
}

/// The candidates as a table.
fn comparison<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>) -> String {
    let lines = sweep.candidates().map(|candidate| {
        let silhouette = candidate.silhouette.map_or(String::new(), |value| format!("{:12.3}", value.into()));
        format!("\n{:4}{:>14}{silhouette}", candidate.clusters, rounded(candidate.inertia.into()))
    });
    format!("{:>4}{:>14}{:>12}{}", "k", "inertia", "silhouette", lines.collect::<String>())
}

/// Why the sweep chose its k for so many `rows`, in a few sentences.
fn explanation<F: Real>(sweep: &KMeansSweepFit<F, impl AsRef<[u64]>>, rows: usize) -> String {
    let (chosen, most) = (sweep.chosen(), sweep.candidates().len());
    let Some(silhouette) = chosen.silhouette.map(Into::<f64>::into) else {
        return "Chose k = 1: no larger k could be tried.".into();
    };
    let (k, sample) = (chosen.clusters, on_sample(sweep.rows(), rows));
    let elbow = match sweep.elbow() {
        Some(elbow) if elbow == k => " The inertia's elbow agrees.".into(),
        Some(elbow) => format!(" The inertia's elbow is at {elbow}, which is also worth a look."),
        None => String::new(),
    };
    let more = if k == most && 2 * most < sweep.rows() {
        " That is the most tried: raise --max-clusters."
    } else {
        ""
    };
    let weak =
        if silhouette < WEAK { " So low a silhouette means that the clusters are not distinct." } else { "" };
    format!(
        "Chose k = {k}: its silhouette, {silhouette:.2}, is the highest up to k = {most}{sample}.{more}{elbow}{weak}"
    )
}
