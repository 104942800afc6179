//! `skerry tsne`

use skerry::Rows;
use skerry::neighbors::{Metric, Search};
use skerry::tsne::{Init, Repulsion, Tsne};

use super::Command;
use crate::failure::{Failure, Result};
use crate::metric::MetricOption;
use crate::output::Block;
use crate::session::{Real, Session};
use crate::words::rounded;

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
            Start::Pca => Init::Pca,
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

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        if self.perplexity.len() > 4 {
            return Err(Failure::Usage(format!(
                "--perplexity has {} values, but takes up to 4",
                self.perplexity.len()
            )));
        }
        let fit = session.fit(self.tsne().keep_model(session.is_saving()).seed(session.seed), rows)?;
        if self.perplexity.is_empty() {
            session.console.say(format_args!("Perplexity {}.", rounded(fit.perplexity())));
        }
        session.console.say(format_args!("KL divergence {}.", rounded(fit.kl_divergence().into())));
        session.save::<F>(|| fit.model()?.to_bytes())?;
        session.plot(|| Ok(vec![session.map("t-SNE", fit.embedding(), None)]))?;
        session.write(&[Block::rows("tsne", fit.embedding())])
    }
}
