//! `skerry pca`

use skerry::Rows;
use skerry::decomposition::{Pca, PcaFit};

use super::Command;
use crate::failure::Result;
use crate::input::Matrix;
use crate::memory::Buffer;
use crate::output::Block;
use crate::plot::{Chart, Grid, Panel};
use crate::prepare::{describe, project, shares, transformed};
use crate::session::{Real, Session};

/// The fewest components that a scree shows, if there are so many.
const SCREE: usize = 12;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// How many components to keep [default: 2]
    #[arg(short = 'k', long, value_name = "K")]
    components: Option<usize>,
    /// Keep as many components as hold this share of the variance, such as 0.9
    #[arg(long, value_name = "SHARE", conflicts_with = "components")]
    variance: Option<f64>,
    /// Scale each component to variance 1
    #[arg(long)]
    whiten: bool,
    /// Also write each row's squared distance from its projection, which is large for an anomaly
    #[arg(long)]
    errors: bool,
}

impl Command for Options {
    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        let components = self.components.unwrap_or(rows.columns().min(2));
        let pca = self.variance.map_or(Pca::new(components), Pca::variance).whiten(self.whiten);
        let (fit, projected) = project(session, pca, rows)?;
        session.console.say(format_args!("Kept {}.", describe(&fit)));
        session.save::<F>(|| fit.model().to_bytes())?;
        if !fit.converged() {
            session
                .console
                .say("The components are approximate: their variances are too close to tell apart.");
        }
        session.plot(|| {
            let map = session.map("The first components", session.rows::<F>(&projected)?, None);
            let [_, loadings] = panels(&fit, session.column_names());
            // A scree shows where to cut only if it goes on past the cut.
            let kept = projected.columns;
            let longer = Pca::new((2 * kept).max(SCREE).min(rows.len()).min(rows.columns()));
            let scree = scree(&session.fit(longer, rows)?).chosen(kept as f64);
            Ok(vec![map, Panel::Chart(scree), loadings])
        })?;

        let errors = self.errors.then(|| errors(session, &fit, rows)).transpose()?;
        let mut blocks = vec![Block::numbered("PC", projected.columns, projected.values::<F>())];
        if let Some(errors) = &errors {
            let place = if session.is_bare() { 0 } else { 1 };
            blocks.insert(place, Block::column("reconstruction_error", errors.values::<F>()));
        }
        session.write(&blocks)
    }
}

fn errors<F: Real>(session: &Session, fit: &PcaFit<F, Buffer>, rows: Rows<'_, F>) -> Result<Matrix> {
    let model = fit.model();
    let scratch = model.inverse_scratch_len(rows.len(), rayon::current_num_threads());
    transformed(session, (rows.len(), 1), scratch, |out, scratch, exec| {
        model.reconstruction_errors_in(rows, out, scratch, exec)
    })
}

/// The scree, and the loadings of the columns that have these `names`.
pub fn panels<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>, names: Vec<String>) -> [Panel; 2] {
    let axes = fit.model();
    let loadings = Grid {
        title: "Loadings".into(),
        rows: names,
        columns: (1..=axes.components().len()).map(|component| format!("PC{component}")).collect(),
        values: axes.components().iter().flatten().map(|value| value.as_f64()).collect(),
    };
    [Panel::Chart(scree(fit)), Panel::Grid(loadings)]
}

fn scree<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> Chart {
    let each: Vec<(f64, f64)> =
        (1..).map(f64::from).zip(shares(fit).iter().map(|share| 100.0 * share)).collect();
    let so_far = each.iter().scan(0.0, |sum, &(component, share)| {
        *sum += share;
        Some((component, *sum))
    });
    Chart::new("Variance explained", "component", "% of the variance")
        .curve("each", each.iter().copied())
        .curve("so far", so_far)
}
