//! `skerry optics`

use skerry::Features;
use skerry::density::{Extraction, Metric, Optics};
use skerry_report::Real;
use skerry_report::charts::density::reachability_chart;
use skerry_table::Result;
use skerry_table::words::rounded;
use skerry_table::write::Block;

use super::Command;
use crate::density::{Length, account, cluster_map};
use crate::metric::{MetricOption, unit};
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The neighbours that set a row's density, itself included
    #[arg(long, value_name = "M", default_value_t = 5)]
    min_samples: usize,
    /// Take distances beyond this as infinite, which saves time; with haversine, such as 200m or 3km
    #[arg(long, value_name = "E", default_value = "inf")]
    max_eps: Length,
    /// How steep the sides of a valley must be, as a share of their height
    #[arg(long, value_name = "XI", default_value_t = 0.05)]
    xi: f64,
    /// The fewest rows in a valley [default: M]
    #[arg(long, value_name = "S")]
    min_cluster_size: Option<usize>,
    /// Take DBSCAN's clusters at this distance, in place of the valleys
    #[arg(long, value_name = "E", conflicts_with_all = ["xi", "min_cluster_size"])]
    eps: Option<Length>,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    const HAS_MODEL: bool = false;

    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        let unit = unit(self.metric());
        let eps = self.eps.map(|eps| eps.under(self.metric())).transpose()?;
        let optics = Optics::new()
            .min_samples(self.min_samples)
            .max_eps(self.max_eps.under(self.metric())?)
            .extraction(eps.map_or(Extraction::Xi(self.xi), Extraction::Eps))
            .min_cluster_size(self.min_cluster_size.unwrap_or(self.min_samples))
            .metric(self.metric());
        let fit = session.fit(optics, session.samples(rows)?)?;

        session.console.say(account(fit.clusters(), fit.labels()));
        session.summarize(|| Ok(session.clusters(rows, fit.labels(), [])))?;
        let cut = eps.map_or(format!("xi {}", self.xi), |eps| {
            format!("eps {}{}", rounded(unit.show(eps)), unit.symbol)
        });
        session.plot(&format!("OPTICS, {cut}, {} samples", self.min_samples), || {
            Ok(vec![cluster_map(session, rows, fit.labels())?, reachability_chart(&fit, unit)])
        })?;
        let mut places = vec![0u32; rows.len()];
        (0..).zip(fit.ordering()).for_each(|(place, &row)| places[row as usize] = place);
        let [reachability, cores] = [fit.reachability(), fit.core_distances()]
            .map(|distances| Vec::from_iter(distances.iter().map(|&distance| F::of(unit.show(distance)))));
        session.write(&[
            Block::column("cluster", fit.labels()),
            Block::column("order", &places),
            Block::column("reachability", &reachability),
            Block::column("core_distance", &cores),
        ])
    }
}
