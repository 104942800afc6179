//! `skerry birch`

use skerry::Rows;
use skerry::linkage::Birch;

use super::Command;
use crate::failure::Result;
use crate::output::Block;
use crate::plot::{Outline, Panel, Tree};
use crate::session::{Real, Session};
use crate::words::{count, grouped, rounded};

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
    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let birch = self.clusters.map_or(Birch::auto(), Birch::new).threshold(self.threshold);
        let fit = session.fit(birch.leaves(self.leaves).branching(self.branching), rows)?;

        let (clusters, leaves) = (count(fit.clusters(), "cluster"), fit.leaf_sizes().len());
        let leaves = format!("{} {}", grouped(leaves), if leaves == 1 { "leaf" } else { "leaves" });
        session.console.say(format_args!(
            "{clusters} of {leaves}, with a radius of up to {}.",
            rounded(fit.threshold().into())
        ));
        session.save::<F>(|| fit.model().to_bytes())?;
        session.plot(|| {
            let size = |tip: &[u32]| tip.iter().map(|&leaf| fit.leaf_sizes()[leaf as usize].as_usize()).sum();
            let (model, title) = (fit.model(), format!("Ward linkage of {leaves}"));
            let outline = Outline { tips: TIPS, labels: model.labels(), unit: 1.0 };
            let tree =
                Tree::new(title, &fit.dendrogram(), fit.clusters(), outline, |tip| count(size(tip), "row"));
            Ok(vec![Panel::Tree(session.check(tree)?), session.overview(rows, Some(fit.labels()))?])
        })?;
        session.write(&[Block::column("cluster", fit.labels())])
    }
}
