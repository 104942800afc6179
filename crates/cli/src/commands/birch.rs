//! `skerry birch`

use skerry::Features;
use skerry::linkage::Birch;
use skerry_report::Real;
use skerry_report::plot::{Outline, Panel, Tree};
use skerry_table::Result;
use skerry_table::words::{count, grouped, rounded};
use skerry_table::write::Block;

use super::Command;
use crate::pictures::overview;
use crate::session::Session;

/// The tips of a dendrogram that is as tall as the map beside it.
const TIPS: usize = 26;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many clusters to cut the leaves into [default: where the heights of their dendrogram jump most]
    #[arg(short = 'k', long, value_name = "K")]
    clusters: Option<usize>,
    /// The greatest radius of a leaf at the start; it rises whenever the leaves run out
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true)]
    threshold: f64,
    /// The most leaves to sum the rows up in
    #[arg(long, value_name = "N", default_value_t = 2048)]
    leaves: usize,
    /// The most entries in a node of the tree that leads to the leaves
    #[arg(long, value_name = "B", default_value_t = 50)]
    branching: usize,
}

impl Command for Options {
    const TAKES_DISTANCES: bool = false;

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        let birch = self.clusters.map_or(Birch::auto(), Birch::new).threshold(self.threshold);
        let fit = session.fit(birch.leaves(self.leaves).branching(self.branching), rows)?;

        let (clusters, leaves) = (count(fit.clusters(), "cluster"), fit.leaf_sizes().len());
        let leaves = format!("{} {}", grouped(leaves), if leaves == 1 { "leaf" } else { "leaves" });
        session.console.say(format_args!(
            "{clusters} of {leaves}, with a radius of up to {}.",
            rounded(fit.threshold().into())
        ));
        session.save::<F>(|| fit.model().to_bytes())?;
        session.summarize(|| {
            Ok(session
                .clusters(rows, fit.labels(), [])
                .fact("leaves", fit.leaf_sizes().len())
                .fact("threshold", fit.threshold().cell()))
        })?;
        session.plot(&format!("BIRCH, {clusters}"), || {
            let size = |tip: &[u32]| tip.iter().map(|&leaf| fit.leaf_sizes()[leaf as usize].as_usize()).sum();
            let (model, title) = (fit.model(), format!("Ward linkage of {leaves}"));
            let outline = Outline { tips: TIPS, labels: model.labels(), unit: 1.0 };
            let tree =
                Tree::new(title, &fit.dendrogram(), fit.clusters(), outline, |tip| count(size(tip), "row"));
            Ok(vec![Panel::Tree(session.check(tree)?), overview(session, rows, Some(fit.labels()))?])
        })?;
        session.write(&[Block::column("cluster", fit.labels())])
    }
}
