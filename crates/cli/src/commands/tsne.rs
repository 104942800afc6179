//! `skerry tsne`

use skerry::Features;
use skerry::neighbors::{Metric, Search};
use skerry::tsne::{Init, Repulsion, Tsne};
use skerry_report::Real;
use skerry_table::words::rounded;
use skerry_table::{Failure, Result};

use super::Command;
use crate::maps::{CompareOption, Made, Setter, deliver};
use crate::metric::MetricOption;
use crate::session::Session;

/// The options that `--compare` varies.
const VARIED: [(&str, Setter<Tsne>); 6] = [
    ("perplexity", |tsne, value| Some(tsne.perplexity(value.parse().ok()?))),
    ("exaggeration", |tsne, value| Some(tsne.exaggeration(value.parse().ok()?))),
    ("degrees-of-freedom", |tsne, value| Some(tsne.degrees_of_freedom(value.parse().ok()?))),
    ("learning-rate", |tsne, value| Some(tsne.learning_rate(value.parse().ok()?))),
    ("iterations", |tsne, value| Some(tsne.iterations(value.parse().ok()?))),
    ("seed", |tsne, value| Some(tsne.seed(value.parse().ok()?))),
];

#[derive(Debug, clap::Args)]
pub struct Options {
    /// About how many neighbours each row keeps; up to four values, as in 30,300 [default: 30, or less for a small table]
    #[arg(long, value_name = "P", value_delimiter = ',')]
    perplexity: Vec<f64>,
    /// The map's dimensions: 1, 2 or 3
    #[arg(long = "dims", value_name = "D", default_value_t = 2)]
    dimensions: usize,
    /// How many iterations to run [default: 500]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// The size of each step [default: from the number of rows]
    #[arg(long, value_name = "R")]
    learning_rate: Option<f64>,
    /// How many of the iterations are early ones [default: two fifths, at most 250]
    #[arg(long, value_name = "N")]
    early_iterations: Option<usize>,
    /// The factor of attraction in the early iterations [default: 12]
    #[arg(long, value_name = "X")]
    early_exaggeration: Option<f64>,
    /// The factor of attraction after them; near 4, the map looks like UMAP's [default: 1]
    #[arg(long, value_name = "X")]
    exaggeration: Option<f64>,
    /// The share of each step that carries over, after the early ones [default: 0.9]
    #[arg(long, value_name = "M")]
    momentum: Option<f64>,
    /// Below 1, tails are heavier and clusters split more finely [default: 1]
    #[arg(long, value_name = "A")]
    degrees_of_freedom: Option<f64>,
    /// Where the points start
    #[arg(long, value_enum, default_value = "pca")]
    init: Start,
    /// How the repulsion between all pairs is summed
    #[arg(long, value_enum, default_value = "auto")]
    repulsion: Method,
    /// Find the true neighbours, however large the table
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    compare: CompareOption,
    #[command(flatten)]
    metric: MetricOption,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Start {
    Pca,
    Random,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Method {
    Auto,
    Exact,
    Tree,
    Grid,
}

impl Options {
    fn tsne(&self) -> Tsne {
        let mut tsne = Tsne::new().dimensions(self.dimensions).metric(self.metric());
        if !self.perplexity.is_empty() {
            tsne = tsne.perplexities(&self.perplexity);
        }
        if self.exact {
            tsne = tsne.search(Search::Exact);
        }
        tsne = self.iterations.into_iter().fold(tsne, Tsne::iterations);
        tsne = self.learning_rate.into_iter().fold(tsne, Tsne::learning_rate);
        tsne = self.early_iterations.into_iter().fold(tsne, Tsne::early_iterations);
        tsne = self.early_exaggeration.into_iter().fold(tsne, Tsne::early_exaggeration);
        tsne = self.exaggeration.into_iter().fold(tsne, Tsne::exaggeration);
        tsne = self.momentum.into_iter().fold(tsne, Tsne::momentum);
        tsne = self.degrees_of_freedom.into_iter().fold(tsne, Tsne::degrees_of_freedom);
        tsne.init(match self.init {
            // Distances have no principal components.
            Start::Pca => Init::Auto,
            Start::Random => Init::Random,
        })
        .repulsion(match self.repulsion {
            Method::Auto => Repulsion::Auto,
            Method::Exact => Repulsion::Exact,
            Method::Tree => Repulsion::Tree,
            Method::Grid => Repulsion::Grid,
        })
    }
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        if self.perplexity.len() > 4 {
            return Err(Failure::Usage(format!(
                "--perplexity has {} values, but takes up to 4",
                self.perplexity.len()
            )));
        }
        let (samples, tsne) =
            (session.samples(rows)?, self.tsne().keep_model(session.is_saving()).seed(session.seed));
        let settings = self.compare.settings(session, samples, tsne, &VARIED)?;
        let mut fits = Vec::new();
        for (label, tsne) in &settings {
            let fit = session.fit(*tsne, samples)?;
            if self.perplexity.is_empty() && label.is_empty() {
                session.console.say(format_args!("Perplexity {}.", rounded(fit.perplexity())));
            }
            let at = if label.is_empty() { "" } else { " at " };
            session
                .console
                .say(format_args!("KL divergence {}{at}{label}.", rounded(fit.kl_divergence().into())));
            session.save::<F>(|| fit.model()?.to_bytes())?;
            fits.push(fit);
        }
        let given = Vec::from_iter(self.perplexity.iter().copied().map(rounded)).join(" and ");
        let maps = settings.iter().zip(&fits).map(|((label, _), fit)| Made {
            label,
            title: format!(
                "perplexity {}",
                if given.is_empty() { rounded(fit.perplexity()) } else { given.clone() }
            ),
            facts: vec![
                ("perplexity", fit.perplexity().into()),
                ("kl_divergence", fit.kl_divergence().cell()),
            ],
            places: fit.embedding(),
        });
        deliver(session, ("t-SNE", "tsne"), &Vec::from_iter(maps))
    }
}
