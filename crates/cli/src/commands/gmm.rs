//! `skerry gmm`

use skerry::mixture::{Covariance, GaussianMixture, GaussianMixtureModel};
use skerry::sweep::{MixtureCandidate, MixtureSweep, MixtureSweepFit};
use skerry::{Features, Rows};
use skerry_report::Real;
use skerry_report::charts::mixture::ellipses;
use skerry_report::charts::sweeps::{mixture_chart, shape_name, shapes};
use skerry_report::plot::Panel;
use skerry_report::summaries::mixture_sweep;
use skerry_table::Result;
use skerry_table::words::{count, rounded};
use skerry_table::write::Block;

use super::Command;
use super::kmeans::{at_least_one, ending, found, on_sample};
use crate::pictures::projection;
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many components to look for [default: chosen by BIC]
    #[arg(short = 'k', long, value_name = "K", value_parser = at_least_one())]
    clusters: Option<usize>,
    /// The most components to try when choosing
    #[arg(long, value_name = "K", default_value_t = 10, conflicts_with = "clusters", value_parser = at_least_one())]
    max_clusters: usize,
    /// The components' shapes: full, tied, diag or spherical [default: full with --clusters, else chosen by BIC]
    #[arg(long, value_name = "SHAPE", value_parser = parse)]
    covariance: Option<Covariance>,
    /// How many starts to try; the best wins
    #[arg(long, value_name = "R", default_value_t = 3)]
    restarts: usize,
    /// The most iterations of each start
    #[arg(long = "max-iter", value_name = "N", default_value_t = 1000)]
    max_iterations: usize,
    /// Stop when the mean log-likelihood changes by less than this
    #[arg(long = "tol", value_name = "T", default_value = "1e-7")]
    tolerance: f64,
    /// Added to every variance [default: 1e-6, or that share of a column's variance where it is under 1]
    #[arg(long, value_name = "V")]
    regularization: Option<f64>,
}

impl Command for Options {
    const TAKES_DISTANCES: bool = false;

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        let mixture = GaussianMixture::new(1).restarts(self.restarts).max_iterations(self.max_iterations);
        let mixture = mixture.tolerance(self.tolerance).seed(session.seed);
        let mixture = self.regularization.map_or(mixture, |added| mixture.regularization(added));

        let (components, covariance, sweep) = match self.clusters {
            Some(components) => (components, self.covariance.unwrap_or_default(), None),
            None => {
                let sweep = MixtureSweep::up_to(self.max_clusters).mixture(mixture).seed(session.seed);
                let sweep =
                    session.fit(self.covariance.map_or(sweep, |only| sweep.covariance(only)), rows)?;
                session.console.say(comparison(&sweep));
                session.console.say(self.explanation(&sweep, rows.len()));
                (sweep.chosen().components, sweep.chosen().covariance, Some(sweep))
            }
        };
        let fit = session.fit(mixture.components(components).covariance(covariance), rows)?;
        session.console.say(format_args!(
            "{} with {} covariance, log-likelihood {} a row, BIC {}; {}.",
            found(fit.components(), components),
            shape_name(covariance),
            rounded(fit.log_likelihood().into()),
            rounded(fit.bic()),
            ending(fit.converged(), fit.iterations()),
        ));

        session.save::<F>(|| fit.model().to_bytes())?;
        session.summarize(|| {
            let summary = session.clusters(rows, fit.labels(), sweep.as_ref().map(mixture_sweep));
            let summary = summary
                .fact("covariance", shape_name(covariance))
                .fact("log_likelihood", fit.log_likelihood().cell());
            Ok(summary
                .fact("bic", fit.bic())
                .fact("iterations", fit.iterations())
                .fact("converged", fit.converged()))
        })?;
        session.plot(
            &format!("mixture, k = {}, {} covariance", fit.components(), shape_name(covariance)),
            || {
                let (mut map, plane) = projection(session, rows, Some(fit.labels()))?;
                map.outlines = plane.map(|plane| ellipses(&fit.model(), &plane)).unwrap_or_default();
                Ok([Panel::Map(map)].into_iter().chain(sweep.as_ref().map(mixture_chart)).collect())
            },
        )?;
        write(session, &fit.model(), rows, fit.labels())
    }
}

/// Writes the `labels` of `rows`, with their log-densities and each cluster's probability.
pub(super) fn write<F: Real>(
    session: &Session,
    model: &GaussianMixtureModel<F, &[u64]>,
    rows: Rows<'_, F>,
    labels: &[i32],
) -> Result<()> {
    let labels = Block::column("cluster", labels);
    if session.is_bare() {
        return session.write(&[labels]);
    }
    let log_densities = session.check(model.log_densities_with(rows, session.exec()))?;
    let probabilities = session.check(model.probabilities_with(rows, session.exec()))?;
    let names = (0..model.components()).map(|component| format!("p{component}"));
    session.write(&[
        labels,
        Block::column("log_density", &log_densities),
        Block::named(names, &probabilities),
    ])
}

impl Options {
    /// Why the sweep chose its mixture for so many `rows`, in a few sentences.
    fn explanation<F: Real>(&self, sweep: &MixtureSweepFit<F, impl AsRef<[u64]>>, rows: usize) -> String {
        let MixtureCandidate { components, covariance, bic, .. } = sweep.chosen();
        let (tried, sample) = (count(sweep.candidates().count(), "mixture"), on_sample(sweep.rows(), rows));
        let mut text = format!(
            "Chose k = {components} with {} covariance: its BIC, {}, is the lowest of {tried}{sample}.",
            shape_name(covariance),
            rounded(bic)
        );
        if sweep.candidates().any(|candidate| candidate.collapsed) {
            text += " In those marked *, a component collapsed on to a few rows or a repeated value: what that gains does not count.";
        }
        if components == self.max_clusters {
            text += " More components may fit better: raise --max-clusters.";
        }
        text
    }
}

/// The candidates' BICs as a table.
fn comparison<F: Real>(sweep: &MixtureSweepFit<F, impl AsRef<[u64]>>) -> String {
    let most = sweep.candidates().map(|candidate| candidate.components).max().unwrap_or(0);
    let line = |first: &str, cell: &dyn Fn(Covariance) -> String| {
        let cells: String = shapes(sweep).map(|shape| format!("{:>14}", cell(shape))).collect();
        format!("{first:>4}{cells}").trim_end().to_owned()
    };
    let lines = (1..=most).map(|k| {
        line(&k.to_string(), &|shape| {
            let own = sweep.candidates().find(|each| (each.components, each.covariance) == (k, shape));
            own.map_or(String::new(), |own| rounded(own.bic) + if own.collapsed { "*" } else { " " })
        })
    });
    [line("k", &|shape| format!("{} ", shape_name(shape)))]
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

fn parse(text: &str) -> Result<Covariance, &'static str> {
    let named = Covariance::ALL.into_iter().find(|&shape| shape_name(shape).eq_ignore_ascii_case(text));
    named.ok_or("expected full, tied, diag or spherical")
}
