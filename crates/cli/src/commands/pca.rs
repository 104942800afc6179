//! `skerry pca`

use skerry::Rows;
use skerry::decomposition::{Pca, PcaFit};

use super::Command;
use crate::failure::Result;
use crate::memory::Buffer;
use crate::output::Block;
use crate::plot::{Chart, Grid, Panel};
use crate::prepare::{describe, project, shares};
use crate::session::{Real, Session};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many components to keep [default: 2]
    #[arg(short = 'k', long, value_name = "K")]
    components: Option<usize>,
    /// Keep as many components as hold this share of the variance, such as 0.9
    #[arg(long, value_name = "SHARE", conflicts_with = "components")]
    variance: Option<f64>,
}

impl Command for Options {
    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let components = self.components.unwrap_or(rows.columns().min(2));
        let (fit, projected) =
            project(session, self.variance.map_or(Pca::new(components), Pca::variance), rows)?;
        session.console.say(format_args!("Kept {}.", describe(&fit)));
        session.save::<F>(|| fit.model().to_bytes())?;
        session.plot(|| {
            let map = session.map("The first components", session.rows::<F>(&projected)?, None);
            Ok([map].into_iter().chain(panels(&fit, session.column_names())).collect())
        })?;
        session.write(&[Block::numbered("PC", projected.columns, projected.values::<F>())])
    }
}

/// The scree, and the loadings of the columns that have these `names`.
pub fn panels<F: Real>(fit: &PcaFit<F, Buffer>, names: Vec<String>) -> [Panel; 2] {
    let each: Vec<(f64, f64)> =
        (1..).map(f64::from).zip(shares(fit).iter().map(|share| 100.0 * share)).collect();
    let so_far = each.iter().scan(0.0, |sum, &(component, share)| {
        *sum += share;
        Some((component, *sum))
    });
    let scree = Chart::new("Variance explained", "component", "% of the variance");
    let loadings = Grid {
        title: "Loadings".into(),
        rows: names,
        columns: (1..=each.len()).map(|component| format!("PC{component}")).collect(),
        values: fit.model().components().iter().flatten().map(|value| value.as_f64()).collect(),
    };
    [Panel::Chart(scree.curve("each", each.iter().copied()).curve("so far", so_far)), Panel::Grid(loadings)]
}
