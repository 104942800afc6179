//! `skerry optics`

use skerry::Rows;
use skerry::density::{Extraction, Metric, Optics};

use super::Command;
use crate::density::{Length, Units, account, cluster_map, reachability_chart};
use crate::failure::Result;
use crate::metric::MetricOption;
use crate::output::Block;
use crate::session::{Real, Session};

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

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let units = Units(self.metric());
        let eps = self.eps.map(|eps| units.read(eps)).transpose()?;
        let optics = Optics::new()
            .min_samples(self.min_samples)
            .max_eps(units.read(self.max_eps)?)
            .extraction(eps.map_or(Extraction::Xi(self.xi), Extraction::Eps))
            .min_cluster_size(self.min_cluster_size.unwrap_or(self.min_samples))
            .metric(self.metric());
        let fit = session.fit(optics, rows)?;

        session.console.say(account(fit.clusters(), fit.labels()));
        session.plot(|| {
            Ok(vec![cluster_map(session, rows, fit.labels(), units)?, reachability_chart(&fit, units)])
        })?;
        let mut places = vec![0u32; rows.len()];
        (0..).zip(fit.ordering()).for_each(|(place, &row)| places[row as usize] = place);
        let [reachability, cores] = [fit.reachability(), fit.core_distances()]
            .map(|distances| Vec::from_iter(distances.iter().map(|&distance| F::of(units.show(distance)))));
        session.write(&[
            Block::column("cluster", fit.labels()),
            Block::column("order", &places),
            Block::column("reachability", &reachability),
            Block::column("core_distance", &cores),
        ])
    }
}
