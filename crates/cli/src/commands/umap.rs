//! `skerry umap`

use skerry::Features;
use skerry::neighbors::{Metric, Search};
use skerry::umap::{Init, Umap};
use skerry_report::Real;
use skerry_table::Result;
use skerry_table::words::count;

use super::Command;
use crate::maps::{CompareOption, Made, Setter, deliver};
use crate::metric::MetricOption;
use crate::session::Session;

/// The options that `--compare` varies.
const VARIED: [(&str, Setter<Umap>); 5] = [
    ("neighbors", |umap, value| Some(umap.neighbors(value.parse().ok()?))),
    ("min-dist", |umap, value| Some(umap.min_dist(value.parse().ok()?))),
    ("spread", |umap, value| Some(umap.spread(value.parse().ok()?))),
    ("epochs", |umap, value| Some(umap.epochs(value.parse().ok()?))),
    ("seed", |umap, value| Some(umap.seed(value.parse().ok()?))),
];

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The rows in a neighbourhood, counting the row itself; more keep larger structure [default: 15]
    #[arg(short = 'k', long, value_name = "K")]
    neighbors: Option<usize>,
    /// How close points may pack, from 0 to the spread
    #[arg(long, value_name = "D", default_value_t = 0.1)]
    min_dist: f64,
    /// The scale of the map
    #[arg(long, value_name = "S", default_value_t = 1.0)]
    spread: f64,
    /// The map's dimensions
    #[arg(long = "dims", value_name = "N", default_value_t = 2)]
    dimensions: usize,
    /// How many times every point moves [default: 300, or 200 for plain UMAP on over 10,000 rows]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The size of the first step
    #[arg(long, value_name = "R", default_value_t = 1.0)]
    learning_rate: f64,
    /// Negative samples drawn for each edge
    #[arg(long, value_name = "M", default_value_t = 5)]
    negative_samples: usize,
    /// The weight of each negative sample
    #[arg(long = "repulsion", value_name = "G", default_value_t = 1.0)]
    repulsion_strength: f64,
    /// Where the points start
    #[arg(long, value_enum, default_value_t = Start::Pca)]
    init: Start,
    /// Make the size of each island follow the spread of its rows
    #[arg(long)]
    densmap: bool,
    /// Never trade a few missed neighbours for speed, as large wide inputs otherwise do
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    compare: CompareOption,
    #[command(flatten)]
    metric: MetricOption,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Start {
    /// At the first principal components, which keeps global structure
    Pca,
    /// At the graph's smoothest eigenvectors, which unrolls curved sheets
    Spectral,
    /// At random
    Random,
}

impl Options {
    fn umap(&self) -> Umap {
        let init = match self.init {
            // Distances have no principal components.
            Start::Pca => Init::Auto,
            Start::Spectral => Init::Spectral,
            Start::Random => Init::Random,
        };
        let umap = if self.densmap { Umap::densmap() } else { Umap::new() }
            .dimensions(self.dimensions)
            .min_dist(self.min_dist)
            .spread(self.spread)
            .learning_rate(self.learning_rate)
            .negative_samples(self.negative_samples)
            .repulsion_strength(self.repulsion_strength)
            .init(init)
            .metric(self.metric())
            .search(if self.exact { Search::Exact } else { Search::Bounded });
        let umap = self.neighbors.map_or(umap, |neighbors| umap.neighbors(neighbors));
        self.epochs.map_or(umap, |epochs| umap.epochs(epochs))
    }
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let (samples, umap) =
            (session.samples(rows)?, self.umap().seed(session.seed).keep_model(session.is_saving()));
        let settings = self.compare.settings(session, samples, umap, &VARIED)?;
        let (name, mut fits) = (if self.densmap { "densMAP" } else { "UMAP" }, Vec::new());
        for (_, umap) in &settings {
            let fit = session.fit(*umap, samples)?;
            let (neighbors, epochs) = (count(fit.neighbors(), "neighbour"), count(fit.epochs(), "epoch"));
            session.console.say(format_args!("{name} with {neighbors}, in {epochs}."));
            session.save::<F>(|| fit.model()?.to_bytes())?;
            fits.push(fit);
        }
        let maps = settings.iter().zip(&fits).map(|((label, _), fit)| Made {
            label,
            title: format!("{}, min-dist {}", count(fit.neighbors(), "neighbour"), self.min_dist),
            facts: vec![("neighbors", fit.neighbors().into()), ("epochs", fit.epochs().into())],
            places: fit.embedding(),
        });
        deliver(session, (name, "umap"), &Vec::from_iter(maps))
    }
}
