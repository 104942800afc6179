//! Fitted centres: labelling new rows, saving and loading.

use skerry_core::{
    Exec, Float, Owned, Result, Rows, check, layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scratch::{min, product},
};
use skerry_kernels::nearest::Centers;

/// The rows of one task.
const TASK_ROWS: usize = 1024;

layout! {
    struct Local<F>(rows: usize, dims: Dims) {
        squared: [F; min(rows, TASK_ROWS)],
        search: [u64; Centers::<F>::scratch_len(rows, dims.clusters, dims.columns)],
    }
}

/// The centres that [`KMeans`](super::KMeans) found.
///
/// ```
/// use skerry_mixture::{KMeans, KMeansModel};
///
/// let bytes = KMeans::new(2).fit(&[[0.0f32], [1.0], [10.0]])?.model().to_bytes()?;
/// let model = KMeansModel::<f32>::load(&bytes)?;
/// assert_eq!(model.centers().row(0), [0.5]);
/// assert_eq!(model.predict(&[[7.0], [2.0]])?, [1, 0]);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KMeansModel<F, S = Owned>(Stored<F, Dims, S>);

model_methods!(KMeansModel);

impl<F: Float, S: AsRef<[u64]>> KMeansModel<F, S> {
    pub(super) fn new(clusters: usize, columns: usize, storage: S) -> Self {
        Self(Stored::new(Dims { clusters, columns }, storage))
    }

    /// The centres, one a cluster.
    pub fn centers(&self) -> Rows<'_, F> {
        self.0.header().centers(self.0.words()).rows()
    }

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        product(&[workers, Local::<F>::len(rows, self.0.header())])
    }

    /// Each row's nearest centre.
    #[cfg(feature = "alloc")]
    pub fn predict<'a>(&self, rows: impl Into<Rows<'a, F>>) -> Result<alloc::vec::Vec<i32>> {
        let (rows, exec) = (rows.into(), Exec::default());
        let mut labels = skerry_core::zeroed(rows.len())?;
        let mut scratch = Owned::new(self.scratch_len(rows.len(), exec.workers()))?;
        self.predict_in(rows, &mut labels, scratch.as_mut(), exec)?;
        Ok(labels)
    }

    /// Writes each row's nearest centre to `labels`, without allocating.
    pub fn predict_in<'a>(
        &self,
        rows: impl Into<Rows<'a, F>>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        self.0.header().predict(self.0.words(), rows.into(), labels, scratch, exec)
    }
}

#[derive(Clone, Copy, Debug)]
struct Dims {
    clusters: usize,
    columns: usize,
}

impl Dims {
    #[inline]
    fn centers<F: Float>(self, payload: &[u64]) -> Centers<'_, F> {
        Centers::view(payload, self.clusters, self.columns)
    }

    fn predict<F: Float>(
        self,
        payload: &[u64],
        rows: Rows<'_, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        check::length("columns", rows.columns(), self.columns)?;
        check::length("labels", labels.len(), rows.len())?;
        check::buffer(
            "scratch",
            scratch.len(),
            product(&[exec.workers(), Local::<F>::len(rows.len(), self)]),
        )?;
        rows.check(exec)?;
        let centers = self.centers(payload);
        exec.for_each_with(
            scratch,
            rows.chunks(TASK_ROWS).zip(labels.chunks_mut(TASK_ROWS)),
            |(rows, labels), local| {
                let local = Local::carve(local, rows.len(), self);
                centers.nearest(rows, labels, local.squared, local.search, exec);
            },
        );
        Ok(())
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::KMeans;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.clusters as u32, self.columns as u32]
    }

    fn from_fields(&[clusters, columns, ..]: &Fields) -> Option<Self> {
        (clusters > 0 && columns > 0)
            .then_some(Self { clusters: clusters as usize, columns: columns as usize })
    }

    fn payload_len(&self) -> usize {
        Centers::<F>::len(self.clusters, self.columns)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        self.centers::<F>(payload).is_valid()
    }
}
