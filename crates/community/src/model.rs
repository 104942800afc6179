//! Communities that take new rows: labelling them, saving and loading.

use skerry_core::{
    Exec, Features, Float, IntoFeatures, Metric, NOISE, Owned, Result, Shape, allocating_forms, check,
    layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scratch::round_up,
};
use skerry_neighbors::{__private::IndexHeader, IndexModel};

use crate::weights::weigh;

/// The rows of one task.
const TASK_ROWS: usize = 256;

layout! {
    /// For so many rows, and an index of so many words.
    pub(crate) struct Payload / PayloadRef(sizes: [usize; 2]) {
        labels: [i32; round_up(sizes[0], 2)],
        index: [u64; sizes[1]],
    }
}

layout! {
    struct Work<F>(header: LeidenHeader, rows: usize, workers: usize) {
        neighbors: [u32; rows, header.neighbors],
        distances: [F; rows, header.neighbors],
        weights: [F; rows, header.neighbors],
        search: [u64; header.index.scratch_len::<F>(rows, workers)],
    }
}

/// The distinct rows that [`Leiden`](crate::Leiden) labelled, with an index of them.
///
/// A new row weighs its neighbours as a fitted one does, and gets the community with the most weight. A fitted row gets
/// its own, and one that has nothing in common with any gets [`NOISE`].
#[derive(Clone, Copy, Debug)]
pub struct LeidenModel<F, S = Owned>(Stored<F, LeidenHeader, S>);

model_methods!(LeidenModel);
skerry_core::impl_predictor!(LeidenModel);

impl<F: Float, S: AsRef<[u64]>> LeidenModel<F, S> {
    pub(crate) fn new(header: LeidenHeader, storage: S) -> Self {
        Self(Stored::new(header, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.shape().columns
    }

    /// The distance between rows.
    pub fn metric(&self) -> Metric {
        self.0.header().index.metric()
    }

    /// The shape of the rows that it holds: the fitted ones, without copies.
    pub fn shape(&self) -> Shape {
        self.0.header().index.shape()
    }

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.0.header().scratch_len::<F>(rows, workers)
    }

    allocating_forms! {
        /// The community of each row, which is dense or sparse as the fitted ones were.
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len, scratch_len);
    }

    /// Writes each row's community to `labels`, without allocating.
    ///
    /// # Errors
    ///
    /// If the rows have another form or number of columns than the model, or a value that is not finite or is too large;
    /// if the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the wrong length.
    #[inline(always)]
    pub fn predict_in<'a>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (rows, header): (Features<'_, F>, _) = (rows.into(), self.0.header());
        check::length("labels", labels.len(), rows.len())?;
        check::buffer("scratch", scratch.len(), self.scratch_len(rows.len(), exec.workers()))?;
        let (payload, work) = (
            PayloadRef::carve(self.0.words(), header.sizes::<F>()),
            Work::carve(scratch, header, rows.len(), exec.workers()),
        );
        IndexModel::from_parts(header.index, payload.index).query_in(
            rows,
            header.neighbors,
            work.neighbors,
            work.distances,
            work.search,
            exec,
        )?;
        header.vote(payload.labels, work, labels, exec);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LeidenHeader {
    pub index: IndexHeader,
    /// The neighbours that vote: from 1 to the number of rows.
    pub neighbors: usize,
}

impl LeidenHeader {
    pub const fn sizes<F: Float>(self) -> [usize; 2] {
        [self.index.shape().rows, self.index.len::<F>()]
    }

    pub const fn len<F: Float>(self) -> usize {
        Payload::len(self.sizes::<F>())
    }

    pub const fn scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        Work::<F>::len(self, rows, workers)
    }

    fn vote<F: Float>(self, known: &[i32], work: Work<'_, F>, labels: &mut [i32], exec: Exec<'_>) {
        let (k, size) = (self.neighbors, TASK_ROWS * self.neighbors);
        let unrelated = self.index.metric().unrelated_distance::<F>();
        let lists =
            work.neighbors.chunks(size).zip(work.distances.chunks(size)).zip(work.weights.chunks_mut(size));
        exec.for_each(
            labels.chunks_mut(TASK_ROWS).zip(lists),
            |(labels, ((neighbors, distances), weights))| {
                for ((label, neighbors), distances) in
                    labels.iter_mut().zip(neighbors.chunks(k)).zip(distances.chunks(k))
                {
                    let count = if distances[0] == F::ZERO { 1 } else { k };
                    weigh(&distances[..count], unrelated, weights);
                    // A forged index could name no row.
                    let votes = || {
                        neighbors[..count]
                            .iter()
                            .map(|&row| known.get(row as usize).copied().unwrap_or(NOISE))
                            .zip(&*weights)
                    };
                    let total =
                        |label: i32| votes().filter(|vote| vote.0 == label).map(|vote| *vote.1).sum::<F>();
                    let better = |best: (F, i32), (label, _)| {
                        if label != best.1 && total(label) > best.0 { (total(label), label) } else { best }
                    };
                    *label = votes().fold((F::ZERO, NOISE), better).1;
                }
            },
        );
    }
}

impl<F: Float> Header<F> for LeidenHeader {
    const KIND: ModelKind = ModelKind::Leiden;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        let mut fields = [self.neighbors as u32; IndexHeader::FIELDS + 1];
        fields[..IndexHeader::FIELDS].copy_from_slice(Header::<F>::to_fields(&self.index).as_ref());
        fields
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        let (index, neighbors) =
            (<IndexHeader as Header<F>>::from_fields(fields)?, fields[IndexHeader::FIELDS] as usize);
        (1..=index.shape().rows).contains(&neighbors).then_some(Self { index, neighbors })
    }

    fn payload_len(&self) -> usize {
        self.len::<F>()
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef { labels, index } = PayloadRef::carve(payload, self.sizes::<F>());
        labels.iter().all(|&label| label >= 0) && Header::<F>::is_valid(&self.index, index)
    }
}
