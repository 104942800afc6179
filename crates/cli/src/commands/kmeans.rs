//! `skerry kmeans`

use skerry::Rows;
use skerry::mixture::KMeans;

use super::Command;
use crate::failure::Result;
use crate::output::Block;
use crate::session::{Real, Session};
use crate::words::{count, rounded};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many clusters to look for
    #[arg(short = 'k', long, value_name = "K")]
    clusters: usize,
    /// How many starts to try; the best wins
    #[arg(long, value_name = "R", default_value_t = 10)]
    restarts: usize,
    /// The most iterations of each start
    #[arg(long = "max-iter", value_name = "N", default_value_t = 300)]
    max_iterations: usize,
    /// Stop when the centres move by less than this share of the variance
    #[arg(long = "tol", value_name = "T", default_value_t = 1e-4)]
    tolerance: f64,
}

impl Command for Options {
    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let kmeans = KMeans::new(self.clusters).restarts(self.restarts).seed(session.seed);
        let fit = session.fit(kmeans.max_iterations(self.max_iterations).tolerance(self.tolerance), rows)?;

        let (clusters, iterations) = (count(fit.clusters(), "cluster"), count(fit.iterations(), "iteration"));
        let ending = if fit.converged() { "converged in" } else { "still moving after" };
        session.console.say(format_args!(
            "{clusters}, inertia {}; {ending} {iterations}.",
            rounded(fit.inertia().into())
        ));
        session.save::<F>(|| fit.model().to_bytes())?;
        session.plot(|| Ok(vec![session.overview(rows, Some(fit.labels()))?]))?;
        session.write(&[Block::column("cluster", fit.labels())])
    }
}
