//! Opening any saved file: a model, with or without a pipeline around it.

use skerry_core::{
    Exec, Float, IntoRows, Result, Rows, allocating_forms, check, layout,
    model::{Container, ModelKind},
    scratch::max,
};

use crate::{AnyModel, Pipeline};

layout! {
    struct Work<F>(rows: usize, columns: usize, nested: usize) {
        prepared: [F; rows, columns],
        nested: [u64; nested],
    }
}

/// Whatever a saved file holds: a model of any kind, and the [`Pipeline`] before it if there is one.
///
/// If the float is not known either, [`Container::holds`] tells it.
///
/// ```
/// use skerry::{Owned, Pipeline, Saved, decomposition::Scaler, mixture::KMeans};
///
/// let rows = [[1.0f32, 1000.0], [1.2, 1010.0], [9.0, 990.0], [9.2, 1005.0]];
/// let scaler = Scaler::standard().fit(&rows)?;
/// let centers = KMeans::new(2).fit(&scaler.transform(&rows)?)?.model().to_bytes()?;
/// let file = Pipeline::new("speed\npressure", &centers).scaler(scaler.view()).to_bytes()?;
///
/// let aligned = Owned::copy_of(&file)?;
/// assert_eq!(Saved::<f32>::from_bytes(aligned.as_bytes())?.predict(&[[8.0, 1000.0]])?, [1]);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Saved<'a, F: Float> {
    /// What must be done to rows before they reach the model.
    pub pipeline: Option<Pipeline<'a, F>>,
    /// The model.
    pub model: AnyModel<F, &'a [u64]>,
}

impl<'a, F: Float> Saved<'a, F> {
    /// Checks a saved model or pipeline and borrows it, without a copy. The bytes must start at a multiple of 8.
    ///
    /// # Errors
    /// Those of [`AnyModel::from_bytes`].
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let is_pipeline = Container::open(bytes)?.is(ModelKind::Pipeline);
        let pipeline = is_pipeline.then(|| Pipeline::from_bytes(bytes)).transpose()?;
        Ok(Self { pipeline, model: AnyModel::from_bytes(pipeline.as_ref().map_or(bytes, Pipeline::model))? })
    }

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        let columns = self.pipeline.as_ref().map_or(0, Pipeline::prepared_columns);
        Work::<F>::len(rows, columns, self.nested_len(rows, workers))
    }

    allocating_forms! {
        /// Each row's cluster, after the pipeline if there is one.
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
    }

    /// Writes each row's cluster to `labels`, without allocating.
    ///
    /// # Errors
    /// If the model does not label rows, if it or the pipeline refuses them, or if a buffer has the wrong size.
    pub fn predict_in<'r>(
        &self,
        rows: impl IntoRows<'r, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (rows, model): (Rows<'_, F>, _) = (rows.into(), self.model.predictor()?);
        let Some(pipeline) = &self.pipeline else { return model.predict_in(rows, labels, scratch, exec) };
        check::buffer("scratch", scratch.len(), self.scratch_len(rows.len(), exec.workers()))?;
        let (columns, nested) = (pipeline.prepared_columns(), self.nested_len(rows.len(), exec.workers()));
        let Work { prepared, nested } = Work::carve(scratch, rows.len(), columns, nested);
        pipeline.prepare_in(rows, prepared, nested, exec)?;
        model.predict_in(Rows::packed(prepared, columns), labels, nested, exec)
    }

    fn nested_len(&self, rows: usize, workers: usize) -> usize {
        let preparing = self.pipeline.as_ref().map_or(0, |pipeline| pipeline.scratch_len(rows, workers));
        max(preparing, self.model.predictor().map_or(0, |model| model.scratch_len(rows, workers)))
    }
}
