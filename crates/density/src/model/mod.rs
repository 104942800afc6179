//! Labelling new rows.

mod header;
mod rule;

pub(crate) use header::{Dims, MODEL, Payload, PayloadRef, branches, index};
pub(crate) use rule::{Neighbor, label_by_mutual_reachability};
use skerry_core::{
    Error, Exec, Float, IntoRows, Owned, Result, Rows, Shape, allocating_forms, check, compiled, layout,
    model::Stored, model_methods, scratch::min,
};
use skerry_neighbors::{IndexModel, Metric};

/// The new rows whose neighbours are held at once.
const BATCH: usize = 8192;

layout! {
    struct Work<F>(dims: Dims, rows: usize, workers: usize) {
        indices: [u32; min(rows, BATCH), dims.neighbors()],
        distances: [F; min(rows, BATCH), dims.neighbors()],
        search: [u64; dims.index.scratch_len::<F>(min(rows, BATCH), workers)],
    }
}

/// The clusters of [`Dbscan`](crate::Dbscan) or [`Hdbscan`](crate::Hdbscan), which give a new row one of
/// their labels, or noise. A training row gets its fitted label.
///
/// Under DBSCAN a row joins the nearest core row within eps. Under HDBSCAN it looks among its `min_samples`
/// nearest training rows for the least mutual reachability distance, and joins that row's cluster if the
/// cluster exists at that distance. New rows never change the clusters.
///
/// ```
/// use skerry_density::{Dbscan, DensityModel, NOISE};
///
/// let fit = Dbscan::new(1.0).min_samples(2).keep_model(true).fit(&[[0.0f32], [1.0], [7.0], [8.0]])?;
/// let model = DensityModel::<f32>::load(&fit.model()?.to_bytes()?)?;
/// assert_eq!(model.predict(&[[8.5], [4.0], [-1.0]])?, [1, NOISE, 0]);
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DensityModel<F, S = Owned>(Stored<F, Dims, S>);

model_methods!(DensityModel);
skerry_core::impl_predictor!(DensityModel);

impl<F: Float, S: AsRef<[u64]>> DensityModel<F, S> {
    pub(crate) fn new(dims: Dims, storage: S) -> Self {
        Self(Stored::new(dims, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.shape().columns
    }

    /// The distance between rows.
    pub fn metric(&self) -> Metric {
        self.0.header().index.metric()
    }

    /// The shape of the rows that the model holds: DBSCAN's core rows, or all of HDBSCAN's.
    pub fn shape(&self) -> Shape {
        self.0.header().index.shape()
    }

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        Work::<F>::len(self.0.header(), rows, workers)
    }

    allocating_forms! {
        /// Each row's cluster, or [`NOISE`](crate::NOISE).
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
    }

    /// Writes each row's cluster, or [`NOISE`](crate::NOISE), to `labels`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the wrong length.
    pub fn predict_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: DensityModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            labels: &mut [i32],
                            scratch: &mut [u64]| {
            model.0.header().predict(model.0.words(), rows, labels, scratch, exec.erased())
        })
    }
}

impl Dims {
    /// The words of scratch that labelling so many `rows` needs.
    pub const fn scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        Work::<F>::len(self, rows, workers)
    }

    fn predict<F: Float>(
        self,
        payload: &[u64],
        rows: Rows<'_, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let needed = self.scratch_len::<F>(rows.len(), exec.workers());
        check::call((rows, self.index.shape().columns), ("labels", labels, 1), (scratch, needed))?;
        rows.check(exec)?;
        let (known, k) = (PayloadRef::<F>::carve(payload, self), self.neighbors());
        let index = IndexModel::from_parts(self.index, known.index);
        for (number, (rows, labels)) in rows.chunks(BATCH).zip(labels.chunks_mut(BATCH)).enumerate() {
            let Work { indices, distances, search } = Work::carve(scratch, self, rows.len(), exec.workers());
            let found = index.query_in(rows, k, indices, distances, search, exec);
            found.map_err(|error| count_from(number * BATCH, error))?;
            for (label, (indices, distances)) in
                labels.iter_mut().zip(indices.chunks_exact(k).zip(distances.chunks_exact(k)))
            {
                *label = known.label(indices, distances);
            }
        }
        Ok(())
    }
}

impl<F: Float> PayloadRef<'_, F> {
    /// The label of a row with these nearest known rows.
    fn label(&self, indices: &[u32], distances: &[F]) -> i32 {
        let neighbor = |row: usize, distance, reach| Neighbor { distance, label: self.labels[row], reach };
        if self.core_distances.is_empty() {
            return neighbor(indices[0] as usize, distances[0], self.reaches[0]).label_within_reach();
        }
        let neighbors = indices.iter().map(|&row| row as usize).zip(distances);
        let neighbors = neighbors
            .map(|(row, &distance)| (neighbor(row, distance, self.reaches[row]), self.core_distances[row]));
        label_by_mutual_reachability(neighbors, indices.len())
    }
}

/// An error about a row of a batch that starts at row `first`, as one about the whole input.
fn count_from(first: usize, mut error: Error) -> Error {
    if let Error::InvalidRow { row, .. } | Error::InvalidValue { row, .. } = &mut error {
        *row += first;
    }
    error
}
