//! `skerry leiden`

use skerry::community::{Leiden, LeidenSweep, LeidenSweepFit, Search};
use skerry::umap::Umap;
use skerry::{Features, Metric};
use skerry_report::Real;
use skerry_report::plot::{Chart, Map, Panel};
use skerry_report::summaries::leiden_sweep;
use skerry_table::words::{grouped, list, rounded};
use skerry_table::write::Block;
use skerry_table::{Failure, Result};

use super::Command;
use crate::metric::MetricOption;
use crate::pictures::{coloring, overview};
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The rows in a neighbourhood, counting the row itself [default: 2 log2 of the rows, up to 30]
    #[arg(short = 'k', long, value_name = "K")]
    neighbors: Option<usize>,
    /// The higher it is, the more and the smaller the communities [default: 1]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// Maximise the constant Potts model, not the modularity: the resolution is then the least density of a community
    #[arg(long, requires = "resolution")]
    cpm: bool,
    /// The most times that the whole algorithm runs
    #[arg(long, value_name = "N", default_value_t = 2)]
    iterations: usize,
    /// Also try resolutions from a sixteenth of that to four times it, and say which are stable
    #[arg(long)]
    sweep: bool,
    /// Also write each row's place on a UMAP map
    #[arg(long)]
    map: bool,
    /// Never trade a few missed neighbours for speed, as large wide inputs otherwise do
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let is_graph = session.input.is_precomputed && session.input.sparse().is_some();
        if is_graph && (self.map || self.neighbors.is_some()) {
            return Err(Failure::Usage("a graph is used as it is, without --neighbors or --map".into()));
        }
        let (resolution, search) =
            (self.resolution.unwrap_or(1.0), if self.exact { Search::Exact } else { Search::Bounded });
        let leiden = if self.cpm { Leiden::cpm(resolution) } else { Leiden::new().resolution(resolution) };
        let leiden =
            leiden.iterations(self.iterations).metric(self.metric()).search(search).seed(session.seed);
        let (leiden, samples) =
            (self.neighbors.into_iter().fold(leiden, Leiden::neighbors), session.samples(rows)?);

        let sweep = self.sweep.then(|| session.fit(LeidenSweep::around(leiden), samples)).transpose()?;
        sweep.iter().for_each(|sweep| session.console.say(comparison(sweep)));
        let fit = session.fit(leiden.keep_model(session.is_saving()), samples)?;
        let (objective, noun) = (
            if self.cpm { "CPM" } else { "modularity" },
            if fit.clusters() == 1 { "community" } else { "communities" },
        );
        let (found, quality) = (grouped(fit.clusters()), rounded(fit.quality()));
        session
            .console
            .say(format_args!("{found} {noun} at resolution {resolution}; {objective} {quality}."));
        session.save::<F>(|| fit.model()?.to_bytes())?;
        session.summarize(|| {
            Ok(session
                .clusters(rows, fit.labels(), sweep.as_ref().map(leiden_sweep))
                .fact("resolution", resolution)
                .fact("quality", fit.quality()))
        })?;

        let umap = Umap::new().metric(self.metric()).search(search).seed(session.seed);
        let is_mapped = !is_graph && (session.is_plotting() || self.map && !session.is_bare());
        let map = is_mapped
            .then(|| session.fit(self.neighbors.into_iter().fold(umap, Umap::neighbors), samples))
            .transpose()?;
        session.plot(&format!("Leiden, resolution {resolution}"), || {
            let picture = match &map {
                Some(map) => {
                    Panel::Map(Map::new("UMAP", map.embedding(), coloring(session, Some(fit.labels()))))
                }
                None => overview(session, rows, Some(fit.labels()))?,
            };
            let chart = sweep.as_ref().map(|sweep| {
                let points = sweep.candidates().map(|each| (each.clusters as f64, each.stability));
                Chart::new("Stability of each resolution", "communities", "adjusted Rand index")
                    .curve("", points)
                    .chosen(fit.clusters() as f64)
            });
            Ok([picture].into_iter().chain(chart.map(Panel::Chart)).collect())
        })?;
        let places =
            map.iter().filter(|_| self.map).map(|map| Block::gathered("umap", 2, map.embedding().iter()));
        session.write(&Vec::from_iter([Block::column("cluster", fit.labels())].into_iter().chain(places)))
    }
}

/// The candidates as a table, and which of them are stable.
fn comparison<F: Real>(sweep: &LeidenSweepFit<F, impl AsRef<[u64]>>) -> String {
    let lines = sweep.candidates().map(|each| {
        let mark = if each.is_stable() { "  stable" } else { "" };
        format!("{:>10}{:13}{:11.2}{mark}\n", rounded(each.resolution), each.clusters, each.stability)
    });
    let verdict =
        match list(sweep.candidates().filter(|each| each.is_stable()).map(|each| rounded(each.resolution))) {
            stable if stable.is_empty() => {
                "No resolution is stable: each gives one community, or borders that move with the seed."
                    .into()
            }
            stable => {
                format!("Another seed and a slightly higher resolution give much the same at {stable}.")
            }
        };
    format!("resolution  communities  stability\n{}{verdict}", lines.collect::<String>())
}
