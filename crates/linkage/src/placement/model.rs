//! A cut that takes new rows: labelling them, saving and loading.

use skerry_core::{
    Exec, Float, IntoRows, Known, Owned, Result, Rows, Shape, allocating_forms, bytemuck, check, compiled,
    layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scratch::round_up,
};
use skerry_neighbors::{__private::IndexHeader, IndexModel, Metric};

layout! {
    /// For so many rows, and an index of so many words.
    pub(crate) struct Payload / PayloadRef(sizes: [usize; 2]) {
        labels: [i32; round_up(sizes[0], 2)],
        index: [u64; sizes[1]],
    }
}

layout! {
    struct Work<F>(header: CutHeader, rows: usize, workers: usize) {
        distances: [F; rows],
        search: [u64; header.0.scratch_len::<F>(rows, workers)],
    }
}

/// Labelled rows, or leaves of [`Birch`](crate::Birch). A new row gets the label of the nearest of them.
///
/// ```
/// use skerry_linkage::{CutModel, Placement};
///
/// let bytes = Placement::new(&[0, 0, 1]).fit(&[[0.0f32], [1.0], [10.0]])?.to_bytes()?;
/// assert_eq!(CutModel::<f32>::load(&bytes)?.predict(&[[7.0], [2.0]])?, [1, 0]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CutModel<F, S = Owned>(Stored<F, CutHeader, S>);

model_methods!(CutModel);
skerry_core::impl_predictor!(CutModel);

impl<F: Float, S: AsRef<[u64]>> CutModel<F, S> {
    pub(crate) fn new(header: CutHeader, storage: S) -> Self {
        Self(Stored::new(header, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.shape().columns
    }

    /// The distance between rows.
    pub fn metric(&self) -> Metric {
        self.0.header().0.metric()
    }

    /// The shape of the rows that it holds.
    pub fn shape(&self) -> Shape {
        self.0.header().0.shape()
    }

    /// The labels of the rows or leaves that it holds.
    pub fn labels(&self) -> &[i32] {
        let sizes = self.0.header().sizes::<F>();
        &PayloadRef::carve(self.0.words(), sizes).labels[..sizes[0]]
    }

    /// The index of those rows.
    pub fn index(&self) -> IndexModel<F, &[u64]> {
        let header = self.0.header();
        IndexModel::from_parts(header.0, PayloadRef::carve(self.0.words(), header.sizes::<F>()).index)
    }

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.0.header().scratch_len::<F>(rows, workers)
    }

    allocating_forms! {
        /// Each row's cluster.
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
    }

    /// Writes each row's cluster to `labels`, without allocating.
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
        compiled!(F, exec, |model: CutModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            labels: &mut [i32],
                            scratch: &mut [u64]| {
            model.label(rows, labels, scratch, exec)
        })
    }

    /// The same, within a fit.
    #[inline]
    pub(crate) fn label(
        &self,
        rows: Rows<'_, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        check::length("labels", labels.len(), rows.len())?;
        check::buffer("scratch", scratch.len(), self.scratch_len(rows.len(), exec.workers()))?;
        let work = Work::carve(scratch, self.0.header(), rows.len(), exec.workers());
        self.index().query_within_fit(
            rows,
            1,
            bytemuck::cast_slice_mut(labels),
            work.distances,
            work.search,
            exec,
        )?;
        // A forged index could name no row.
        let known = self.labels();
        labels.iter_mut().for_each(|label| *label = known.get(*label as usize).copied().unwrap_or(0));
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CutHeader(pub IndexHeader);

impl CutHeader {
    pub const fn sizes<F: Float>(self) -> [usize; 2] {
        [self.0.shape().rows, self.0.len::<F>()]
    }

    pub const fn scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        Work::<F>::len(self, rows, workers)
    }
}

impl<F: Float> Header<F> for CutHeader {
    const KIND: ModelKind = ModelKind::Cut;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        Header::<F>::to_fields(&self.0)
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        Header::<F>::from_fields(fields).map(Self)
    }

    fn payload_len(&self) -> usize {
        Payload::len(self.sizes::<F>())
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef { labels, index } = PayloadRef::carve(payload, self.sizes::<F>());
        labels.iter().all(|&label| label >= 0) && Header::<F>::is_valid(&self.0, index)
    }
}
