//! `skerry pca`

use skerry::decomposition::{Pca, PcaFit};
use skerry::{Features, Rows};
use skerry_report::Real;
use skerry_report::charts::axes::{describe, panels, scree};
use skerry_report::plot::{Map, Panel};
use skerry_report::summaries;
use skerry_table::memory::Buffer;
use skerry_table::write::{Block, Summary};
use skerry_table::{Matrix, Result};

use super::Command;
use crate::pictures::coloring;
use crate::prepare::{project, transformed};
use crate::session::Session;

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
    /// Do not subtract the mean: the truncated SVD, or latent semantic analysis
    #[arg(long)]
    uncentered: bool,
    /// Also write each row's squared distance from its projection, which is large for an anomaly
    #[arg(long)]
    errors: bool,
}

impl Command for Options {
    const TAKES_DISTANCES: bool = false;

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let components = self.components.unwrap_or(rows.columns().min(2));
        let pca = self
            .variance
            .map_or(Pca::new(components), Pca::variance)
            .whiten(self.whiten)
            .center(!self.uncentered);
        let (fit, projected) = project(session, pca, rows)?;
        session.console.say(format_args!("Kept {}.", describe(&fit)));
        session.save::<F>(|| fit.model().to_bytes())?;
        if !fit.converged() {
            session
                .console
                .say("The components are approximate: their variances are too close to tell apart.");
        }
        session.summarize(|| {
            Ok(Summary::default().tables([summaries::components(&fit, session.column_names())]))
        })?;
        session.plot(&format!("PCA, k = {}", projected.columns), || {
            // Three components are seen from three sides. Of more, the first two are shown.
            let shown = session.rows::<F>(&projected)?;
            let shown = if shown.columns() > 3 { shown.slice_columns(0..2) } else { shown };
            let maps = Map::views("The first components", "PC", shown, coloring(session, None));
            let [_, loadings] = panels(&fit, session.column_names());
            // A scree shows where to cut only if it goes on past the cut.
            let kept = projected.columns;
            let longer =
                Pca::new((2 * kept).max(SCREE).min(rows.len()).min(rows.columns())).center(!self.uncentered);
            let scree = scree(&session.fit(longer, rows)?).chosen(kept as f64);
            Ok(maps.into_iter().map(Panel::Map).chain([Panel::Chart(scree), loadings]).collect())
        })?;

        let errors = self.errors.then(|| errors(session, &fit, session.dense(rows)?)).transpose()?;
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
