//! `skerry spectral`

use skerry::Features;
use skerry::neighbors::{Metric, Search};
use skerry::spectral::SpectralClustering;
use skerry_report::Real;
use skerry_report::plot::{Chart, Panel};
use skerry_table::Result;
use skerry_table::words::{count, rounded};
use skerry_table::write::{Block, Listing};

use super::Command;
use crate::metric::MetricOption;
use crate::pictures::overview;
use crate::session::Session;

/// The most clusters that are chosen unasked.
const MOST_CLUSTERS: usize = 60;

/// The least ratio of the eigenvalues around so many `clusters` that one cloud in so many `columns` does not reach.
fn clear_jump(clusters: usize, columns: usize) -> f64 {
    // Those of a line grow as the squares of 1, 2, 3. Those of a ball double after one for each column.
    let line = (clusters as f64 / (clusters as f64 - 1.0)).powi(2);
    1.25 * if clusters <= columns + 1 { line.max(2.0) } else { line }
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many clusters to look for [default: chosen from 2 to 60, by the eigenvalues and eigenvectors]
    #[arg(short = 'k', long, value_name = "K")]
    clusters: Option<usize>,
    /// The rows in a neighbourhood, counting the row itself [default: 10]
    #[arg(long, value_name = "N")]
    neighbors: Option<usize>,
    /// Never trade a few missed neighbours for speed, as large wide inputs otherwise do
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    const HAS_MODEL: bool = false;

    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let options = self.clusters.map_or(SpectralClustering::up_to(MOST_CLUSTERS), SpectralClustering::new);
        let options = self.neighbors.map_or(options, |neighbors| options.neighbors(neighbors));
        let search = if self.exact { Search::Exact } else { Search::Bounded };
        let fit = session
            .fit(options.metric(self.metric()).search(search).seed(session.seed), session.samples(rows)?)?;

        let (clusters, eigenvalues) = (count(fit.clusters(), "cluster"), fit.eigenvalues());
        let jump = clear_jump(fit.clusters(), rows.columns());
        let say = |message: String| session.console.say(message);
        match eigenvalues.get(fit.clusters() - 1..=fit.clusters()) {
            _ if fit.components() > fit.clusters() => say(format!(
                "{clusters}, but the neighbour graph is in {0} pieces, so some were merged blindly: \
                 use --clusters {0}, or raise --neighbors.",
                fit.components()
            )),
            Some(&[last, next]) if self.clusters.is_none() && next.as_f64() < jump * last.as_f64() => {
                say(format!(
                    "Took {clusters}, but no number stands out: the eigenvalues rise evenly, so the rows may be one cloud. --clusters picks another."
                ));
            }
            Some(&[last, next]) if self.clusters.is_none() => say(format!(
                "Chose {clusters}: after so many, the eigenvalues jump from {} to {}.",
                rounded(last.as_f64()),
                rounded(next.as_f64())
            )),
            _ => say(format!("{clusters}.")),
        }
        if !fit.converged() {
            say("The eigenvectors are rough: the graph is long and thin. More --neighbors would help.".into());
        }
        session.summarize(|| {
            let listed = eigenvalues.iter().enumerate().map(|(at, value)| [(at + 1).into(), value.cell()]);
            Ok(session.clusters(
                rows,
                fit.labels(),
                [Listing::new("eigenvalues", ["number", "eigenvalue"], listed)],
            ))
        })?;
        session.plot(&format!("spectral clustering, k = {}", fit.clusters()), || {
            let points = (1..).map(f64::from).zip(eigenvalues.iter().map(|value| value.as_f64()));
            let chart = Chart::new("Eigenvalues of the graph", "number", "eigenvalue").curve("", points);
            Ok(vec![
                overview(session, rows, Some(fit.labels()))?,
                Panel::Chart(chart.chosen(fit.clusters() as f64)),
            ])
        })?;
        session.write(&[Block::column("cluster", fit.labels())])
    }
}
