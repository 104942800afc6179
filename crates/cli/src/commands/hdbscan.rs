//! `skerry hdbscan`

use skerry::Features;
use skerry::density::{Hdbscan, Metric, Selection};
use skerry_report::Real;
use skerry_report::charts::density::icicle_chart;
use skerry_table::Result;
use skerry_table::write::Block;

use super::Command;
use crate::density::{Length, account, cluster_map};
use crate::metric::{MetricOption, unit};
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The fewest rows that make a cluster
    #[arg(long, value_name = "S", default_value_t = 5)]
    min_cluster_size: usize,
    /// The neighbours that set a row's density, itself included; more make more noise [default: S]
    #[arg(long, value_name = "M")]
    min_samples: Option<usize>,
    /// The most rows in a cluster
    #[arg(long, value_name = "N")]
    max_cluster_size: Option<usize>,
    /// Take the leaves of the tree, many and dense, in place of its most stable branches
    #[arg(long)]
    leaves: bool,
    /// Keep clusters that are closer than this as one; with haversine, such as 200m or 3km
    #[arg(long, value_name = "E", default_value = "0")]
    selection_epsilon: Length,
    /// Let the answer be one cluster
    #[arg(long)]
    allow_single_cluster: bool,
    #[command(flatten)]
    metric: MetricOption,
}

impl Options {
    /// What to try when every row is noise.
    fn advice(&self) -> String {
        let samples = self.min_samples.unwrap_or(self.min_cluster_size);
        let remedies = [
            (!self.allow_single_cluster)
                .then(|| "--allow-single-cluster, if the rows may be one group".into()),
            (self.min_cluster_size > 2)
                .then(|| format!("a --min-cluster-size under {}", self.min_cluster_size)),
            (samples > 1).then(|| format!("a --min-samples under {samples}")),
            self.max_cluster_size.map(|size| format!("a --max-cluster-size over {size}")),
            Some("fewer columns, as --pca gives".into()),
        ];
        let remedies: Vec<String> = remedies.into_iter().flatten().collect();
        format!("No group stands apart from the rest. Try {}.", remedies.join("; or "))
    }
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        let unit = unit(self.metric());
        let hdbscan = Hdbscan::new(self.min_cluster_size)
            .min_samples(self.min_samples.unwrap_or(self.min_cluster_size))
            .max_cluster_size(self.max_cluster_size.unwrap_or(usize::MAX))
            .selection(if self.leaves { Selection::Leaf } else { Selection::ExcessOfMass })
            .selection_epsilon(self.selection_epsilon.under(self.metric())?)
            .allow_single_cluster(self.allow_single_cluster)
            .metric(self.metric());
        let fit = session.fit(hdbscan.keep_model(session.is_saving()), session.samples(rows)?)?;

        session.console.say(account(fit.clusters(), fit.labels()));
        if fit.clusters() == 0 {
            session.console.say(self.advice());
        }
        session.save::<F>(|| fit.model()?.to_bytes())?;
        session.summarize(|| Ok(session.clusters(rows, fit.labels(), [])))?;
        session.plot(&format!("HDBSCAN, clusters of {} or more", self.min_cluster_size), || {
            Ok(vec![cluster_map(session, rows, fit.labels())?, icicle_chart(fit.condensed_tree(), unit)])
        })?;
        session.write(&[
            Block::column("cluster", fit.labels()),
            Block::column("strength", fit.strengths()),
            Block::column("outlier_score", fit.outlier_scores()),
        ])
    }
}
