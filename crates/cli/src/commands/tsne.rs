//! `skerry tsne`

use skerry::Rows;
use skerry::neighbors::Metric;
use skerry::tsne::Tsne;

use super::Command;
use crate::failure::Result;
use crate::metric::MetricOption;
use crate::output::Block;
use crate::session::{Real, Session};
use crate::words::rounded;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// About how many neighbours each row keeps [default: 30, or less for a small table]
    #[arg(long, value_name = "P")]
    perplexity: Option<f64>,
    /// The map's dimensions: 1, 2 or 3
    #[arg(long = "dims", value_name = "D", default_value_t = 2)]
    dimensions: usize,
    /// How many iterations to run [default: 750]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// The size of each step [default: from the number of rows]
    #[arg(long, value_name = "R")]
    learning_rate: Option<f64>,
    #[command(flatten)]
    metric: MetricOption,
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let mut tsne = Tsne::new()
            .keep_model(session.is_saving())
            .dimensions(self.dimensions)
            .metric(self.metric())
            .seed(session.seed);
        tsne = self.perplexity.map_or(tsne, |perplexity| tsne.perplexity(perplexity));
        tsne = self.iterations.map_or(tsne, |iterations| tsne.iterations(iterations));
        tsne = self.learning_rate.map_or(tsne, |rate| tsne.learning_rate(rate));
        let fit = session.fit(tsne, rows)?;

        session.console.say(format_args!("KL divergence {}.", rounded(fit.kl_divergence().into())));
        session.save::<F>(|| fit.model()?.to_bytes())?;
        session.plot(|| Ok(vec![session.map("t-SNE", fit.embedding(), None)]))?;
        session.write(&[Block::rows("tsne", fit.embedding())])
    }
}
