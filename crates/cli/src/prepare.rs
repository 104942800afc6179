//! Normalising, scaling and reducing rows before an algorithm sees them.

use skerry::decomposition::{Normalizer, Pca, PcaFit, Scaler};
use skerry::{Exec, Features, Pipeline};
use skerry_report::Real;
use skerry_report::charts::axes::describe;
use skerry_table::memory::Buffer;
use skerry_table::{Failure, Matrix, Result, Wanted};

use crate::options::{PrepareOptions, Scale};
use crate::session::Session;

/// Rows that have been through some stages.
#[derive(Debug, Default)]
pub enum Prepared {
    /// The input as it is.
    #[default]
    Unchanged,
    Dense(Matrix),
    /// New values for a sparse input, as one column.
    Values(Matrix),
}

impl Prepared {
    pub fn features<'a, F: Real>(&'a self, session: &'a Session) -> Result<Features<'a, F>> {
        if let Self::Dense(matrix) = self {
            return session.rows(matrix).map(Features::Dense);
        }
        match (self, session.features()?) {
            (Self::Values(values), Features::Sparse(rows)) => {
                session.check(rows.with_values(values.values())).map(Features::Sparse)
            }
            (_, rows) => Ok(rows),
        }
    }
}

/// The input as the `options` and its categories change it.
pub fn prepare<F: Real>(options: PrepareOptions, session: &Session) -> Result<Prepared> {
    let normalized = normalize::<F>(options.normalizer(), session)?;
    let scaled = scale::<F>(options.scale, session, normalized)?;
    let Some(components) = options.pca else { return Ok(scaled) };
    let rows = scaled.features::<F>(session)?;
    session.check(skerry_core::check::count("pca", components, 1, rows.len().min(rows.columns())))?;
    let (fit, reduced) = project(session, Pca::new(components), rows)?;
    session.stages.set_pca(session.check(fit.model().to_bytes())?);
    session.console.say(format_args!("Reduced to {}.", describe(&fit)));
    Ok(Prepared::Dense(reduced))
}

fn normalize<F: Real>(normalizer: Normalizer, session: &Session) -> Result<Prepared> {
    if normalizer == Normalizer::new() {
        return Ok(Prepared::Unchanged);
    }
    session.stages.set_normalizer(normalizer);
    let rows = session.features::<F>()?;
    through(session, Pipeline::new(&"\n".repeat(rows.columns() - 1), &[]).normalizer(normalizer), rows)
}

/// The `given` rows with their numbers scaled and their categories weighed to match, as the session's model will do it.
fn scale<F: Real>(scale: Scale, session: &Session, given: Prepared) -> Result<Prepared> {
    let scaler = match scale {
        Scale::None => None,
        Scale::Standard => Some(Scaler::standard()),
        Scale::Minmax => Some(Scaler::min_max()),
        Scale::Maxabs => Some(Scaler::max_abs()),
        Scale::Robust => Some(Scaler::robust()),
        Scale::Power => Some(Scaler::yeo_johnson()),
    };
    let input = &session.input;
    if scaler.is_none() && input.categories.is_empty() {
        return Ok(given);
    }
    let model = match (scaler, given.features::<F>(session)?) {
        (Some(_), Features::Sparse(_)) if !matches!(scale, Scale::Standard | Scale::Maxabs) => {
            return Err(Failure::Usage(
                "this --scale would fill the zeros of a sparse matrix: use standard or maxabs".into(),
            ));
        }
        (Some(scaler), Features::Sparse(rows)) => Some(session.fit(scaler.center(false), rows)?),
        (Some(scaler), Features::Dense(rows)) if input.number_columns() > 0 => {
            Some(session.fit(scaler, rows.slice_columns(0..input.number_columns()))?)
        }
        _ => None,
    };
    if let Some(model) = model {
        session.stages.set_scaler(session.check(model.to_bytes())?);
    }
    session
        .stages
        .set_weights(input.category_weights(!matches!(scale, Scale::None | Scale::Minmax | Scale::Maxabs)));
    let rows = given.features::<F>(session)?;
    let nameless = Wanted {
        names: vec![String::new(); rows.columns()],
        categories: input.categories.clone(),
        ..Wanted::default()
    };
    session.check(session.stages.with_pipeline(&nameless, &[], |pipeline| {
        Ok(through(session, pipeline.normalizer(Normalizer::new()), rows))
    }))?
}

/// `rows` as the last model of `pipeline` takes them.
pub fn through<F: Real>(
    session: &Session,
    pipeline: Pipeline<'_, F>,
    rows: Features<'_, F>,
) -> Result<Prepared> {
    let (size, workers) = ((rows.len(), pipeline.prepared_columns()), rayon::current_num_threads());
    match rows {
        Features::Dense(rows) => {
            transformed(session, size, pipeline.scratch_len(rows.len(), workers), |out, scratch, exec| {
                pipeline.prepare_in(rows, out, scratch, exec)
            })
            .map(Prepared::Dense)
        }
        Features::Sparse(rows) => {
            let (stored, has_pca) = (rows.values().len(), pipeline.has_pca());
            let (size, scratch) =
                (if has_pca { size } else { (stored, 1) }, pipeline.sparse_scratch_len(stored, workers));
            transformed(session, size, scratch, |out, scratch, exec| {
                pipeline.prepare_sparse_in(rows, out, scratch, exec)
            })
            .map(if has_pca { Prepared::Dense } else { Prepared::Values })
        }
    }
}

/// The principal axes of `rows`, and the rows along them.
pub fn project<F: Real>(
    session: &Session,
    pca: Pca,
    rows: Features<'_, F>,
) -> Result<(PcaFit<F, Buffer>, Matrix)> {
    let fit = session.fit(pca, rows)?;
    let (model, workers) = (fit.model(), rayon::current_num_threads());
    let scratch = match rows {
        Features::Dense(_) => model.scratch_len(rows.len(), workers),
        Features::Sparse(_) => model.sparse_scratch_len(rows.len(), workers),
    };
    let size = (rows.len(), model.components().len());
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
