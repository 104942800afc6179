//! Scaling and reducing rows before an algorithm sees them.

use skerry::decomposition::{Pca, PcaFit, Scaler};
use skerry::{Exec, Pipeline, Rows};
use skerry_report::Real;
use skerry_report::charts::axes::describe;
use skerry_table::memory::Buffer;
use skerry_table::{Matrix, Result, Wanted};

use crate::options::{PrepareOptions, Scale};
use crate::session::Session;

/// The input as the `options` and its categories change it; none if they leave it as it is.
pub fn prepare<F: Real>(options: PrepareOptions, session: &Session) -> Result<Option<Matrix>> {
    let (given, scaled) = (session.input.matrix(), scale::<F>(options.scale, session)?);
    let Some(components) = options.pca else { return Ok(scaled) };

    let rows = session.rows::<F>(scaled.as_ref().unwrap_or(given))?;
    session.check(skerry_core::check::count("pca", components, 1, rows.len().min(rows.columns())))?;
    let (fit, reduced) = project(session, Pca::new(components), rows)?;
    session.stages.set_pca(session.check(fit.model().to_bytes())?);
    session.console.say(format_args!("Reduced to {}.", describe(&fit)));
    Ok(Some(reduced))
}

/// The input with its numbers scaled and its categories weighed to match, as the session's model will do it.
fn scale<F: Real>(scale: Scale, session: &Session) -> Result<Option<Matrix>> {
    let scaler = match scale {
        Scale::None => None,
        Scale::Standard => Some(Scaler::standard()),
        Scale::Minmax => Some(Scaler::min_max()),
        Scale::Robust => Some(Scaler::robust()),
        Scale::Power => Some(Scaler::yeo_johnson()),
    };
    let (input, rows) = (&session.input, session.rows::<F>(session.input.matrix())?);
    if scaler.is_none() && input.categories.is_empty() {
        return Ok(None);
    }
    if let Some(scaler) = scaler.filter(|_| input.number_columns() > 0) {
        let model = session.fit(scaler, rows.slice_columns(0..input.number_columns()))?;
        session.stages.set_scaler(session.check(model.to_bytes())?);
    }
    session.stages.set_weights(input.category_weights(!matches!(scale, Scale::None | Scale::Minmax)));
    let nameless = Wanted {
        names: vec![String::new(); rows.columns()],
        categories: input.categories.clone(),
        ..Wanted::default()
    };
    session
        .check(session.stages.with_pipeline(&nameless, &[], |pipeline| Ok(through(session, pipeline, rows))))?
        .map(Some)
}

/// `rows` as the last model of `pipeline` takes them.
pub fn through<F: Real>(session: &Session, pipeline: Pipeline<'_, F>, rows: Rows<'_, F>) -> Result<Matrix> {
    let scratch = pipeline.scratch_len(rows.len(), rayon::current_num_threads());
    transformed(session, (rows.len(), pipeline.prepared_columns()), scratch, |out, scratch, exec| {
        pipeline.prepare_in(rows, out, scratch, exec)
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
