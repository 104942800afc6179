//! Scaling and reducing rows before an algorithm sees them.

use skerry::decomposition::{Pca, PcaFit, Scaler};
use skerry::{Exec, Rows};

use crate::failure::Result;
use crate::input::Matrix;
use crate::memory::Buffer;
use crate::session::{Real, Session};
use crate::words::{count, percent};

/// How to put columns on one footing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scale {
    /// Use the values as they are
    None,
    /// Mean 0 and deviation 1
    Standard,
    /// From 0 to 1
    Minmax,
    /// Median 0 and interquartile range 1, which outliers do not sway
    Robust,
    /// Even out skew by Yeo-Johnson, then mean 0 and deviation 1
    Power,
}

/// The options that change the rows before the algorithm.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Preparing")]
pub struct PrepareOptions {
    /// Scale each column first
    #[arg(long, value_name = "HOW", default_value = "none")]
    pub scale: Scale,
    /// Then reduce the rows to their first K principal components
    #[arg(long, value_name = "K")]
    pub pca: Option<usize>,
}

impl PrepareOptions {
    /// The input as these options change it; none if they leave it as it is.
    pub fn apply<F: Real>(&self, session: &Session) -> Result<Option<Matrix>> {
        let scaler = match self.scale {
            Scale::None => None,
            Scale::Standard => Some(Scaler::standard()),
            Scale::Minmax => Some(Scaler::min_max()),
            Scale::Robust => Some(Scaler::robust()),
            Scale::Power => Some(Scaler::yeo_johnson()),
        };
        let given = session.input.matrix();
        let scaled = scaler.map(|scaler| scale(session, scaler, session.rows::<F>(given)?)).transpose()?;
        let Some(components) = self.pca else { return Ok(scaled) };

        let rows = session.rows::<F>(scaled.as_ref().unwrap_or(given))?;
        session.check(skerry_core::check::count("pca", components, 1, rows.len().min(rows.columns())))?;
        let (fit, reduced) = project(session, Pca::new(components), rows)?;
        session.stages.set_pca(session.check(fit.model().to_bytes())?);
        session.console.say(format_args!("Reduced to {}.", describe(&fit)));
        Ok(Some(reduced))
    }
}

/// `rows`, through a scaler fitted to them, which becomes the session's.
pub fn scale<F: Real>(session: &Session, scaler: Scaler, rows: Rows<'_, F>) -> Result<Matrix> {
    let model = session.fit(scaler, rows)?;
    session.stages.set_scaler(session.check(model.to_bytes())?);
    let scratch = model.scratch_len(rows.len(), rayon::current_num_threads());
    transformed(session, (rows.len(), rows.columns()), scratch, |out, scratch, exec| {
        model.transform_in(rows, out, scratch, exec)
    })
}

/// The principal axes of `rows`, and the rows along them.
pub fn project<F: Real>(
    session: &Session,
    pca: Pca,
    rows: Rows<'_, F>,
) -> Result<(PcaFit<F, Buffer>, Matrix)> {
    let fit = session.fit(pca, rows)?;
    let model = fit.model();
    let (size, scratch) =
        ((rows.len(), model.components().len()), model.scratch_len(rows.len(), rayon::current_num_threads()));
    let projected = transformed(session, size, scratch, |out, scratch, exec| {
        model.transform_in(rows, out, scratch, exec)
    })?;
    Ok((fit, projected))
}

/// Each component's share of the variance.
pub fn shares<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> Vec<f64> {
    fit.model().explained_variance_ratio().iter().map(|share| share.as_f64()).collect()
}

/// "2 principal components, with 87% of the variance".
pub fn describe<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> String {
    let shares = shares(fit);
    format!(
        "{}, with {} of the variance",
        count(shares.len(), "principal component"),
        percent(shares.iter().sum())
    )
}

/// A new matrix of so many rows and columns, which `transform` fills.
pub fn transformed<F: Real>(
    session: &Session,
    (rows, columns): (usize, usize),
    scratch_len: usize,
    transform: impl FnOnce(&mut [F], &mut [u64], Exec<'_>) -> skerry::Result<()>,
) -> Result<Matrix> {
    let (mut out, mut scratch) = (Buffer::new::<F>(rows * columns)?, Buffer::new::<u64>(scratch_len)?);
    session.call(|exec| transform(out.values_mut(), scratch.values_mut(), exec))?;
    Ok(Matrix::new::<F>(out, rows, columns))
}
