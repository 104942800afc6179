//! Fitted centres, and how they are stored.

use skerry_core::{
    __private::normalize,
    Exec, Float, IntoRows, Owned, Result, Rows, Storage, check, layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
};
use skerry_kernels::nearest::Centers;

use super::{
    KMeans,
    cosine::{NONZERO_CENTER, check_directions},
    mean::Compensation,
};

layout! {
    pub(super) struct Payload / PayloadRef<F>(clusters: usize, columns: usize) {
        centers: [u64; Centers::<F>::len(clusters, columns)],
        sizes: [F; clusters],
        /// The mean squared distance of each cluster's rows to its centre.
        variances: [F; clusters],
    }
}

/// The centres that [`KMeans`] found. It labels new rows, scores them, and can go on learning from them.
///
/// ```
/// use skerry_mixture::{KMeans, KMeansModel};
///
/// let bytes = KMeans::new(2).fit(&[[0.0f32], [1.0], [10.0]])?.model().to_bytes()?;
/// let model = KMeansModel::<f32>::load(&bytes)?;
/// assert_eq!(model.centers().row(0), [0.5]);
/// assert_eq!(model.predict(&[[7.0], [2.0]])?, [1, 0]);
/// assert_eq!(model.anomaly_scores(&[[2.0]])?, [3.0]);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KMeansModel<F, S = Owned>(pub(super) Stored<F, Dims, S>);

model_methods!(KMeansModel);
skerry_core::impl_predictor!(KMeansModel);

impl<F: Float, S: AsRef<[u64]>> KMeansModel<F, S> {
    pub(super) fn new(dims: Dims, storage: S) -> Self {
        Self(Stored::new(dims, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.0.header().clusters
    }

    /// The centres, one a cluster.
    pub fn centers(&self) -> Rows<'_, F> {
        self.0.header().centers(self.0.words()).rows()
    }

    /// Each cluster's size: the number of its rows, or their total weight.
    pub fn sizes(&self) -> &[F] {
        self.payload().sizes
    }

    /// The total weight of the rows that the model stands for, against which new rows count.
    pub fn seen(&self) -> F {
        self.sizes().iter().sum()
    }

    /// Each cluster's radius: the root mean square of its rows' distances to its centre. Under cosine distance,
    /// those are between rows of length 1.
    pub fn radii(&self) -> impl ExactSizeIterator<Item = F> {
        self.payload().variances.iter().map(|variance| variance.sqrt())
    }

    /// Whether distances are cosine distances.
    pub fn is_cosine(&self) -> bool {
        self.0.header().cosine
    }

    /// The words of scratch that labelling or scoring so many `rows` needs on so many `workers`.
    /// [`KMeans::model_scratch_len`] gives it at compile time.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.0.header().scratch_len::<F>(rows, workers)
    }

    /// The same for sparse rows.
    pub fn sparse_scratch_len(&self, _rows: usize, workers: usize) -> usize {
        self.0.header().sparse_scratch_len::<F>(workers)
    }

    pub(super) fn payload(&self) -> PayloadRef<'_, F> {
        PayloadRef::carve(self.0.words(), self.0.header().clusters, self.0.header().columns)
    }
}

impl KMeans {
    /// A model with the given `centers`, in their order, that has seen no rows.
    ///
    /// # Errors
    /// Those of [`model_at_in`](Self::model_at_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn model_at<'a, F: Float>(&self, centers: impl IntoRows<'a, F>) -> Result<KMeansModel<F>> {
        let centers = centers.into();
        self.model_at_in(centers, Owned::new(self.clusters(centers.len()).model_len::<F>(centers.columns()))?)
    }

    /// A model with the given `centers`, in [`model_len`](Self::model_len) words of `storage`.
    ///
    /// # Errors
    /// If there is not one centre for each cluster, a value is not finite or is too large, a centre is all zeros
    /// under cosine, or `storage` is too short.
    pub fn model_at_in<'a, F: Float, S: Storage>(
        &self,
        centers: impl IntoRows<'a, F>,
        mut storage: S,
    ) -> Result<KMeansModel<F, S>> {
        let centers = centers.into();
        self.check_metric()?;
        check::count("clusters", self.clusters, 1, usize::MAX)?;
        check::length("centres", centers.len(), self.clusters)?;
        check::buffer("model", storage.as_ref().len(), self.model_len::<F>(centers.columns()))?;
        centers.check(Exec::serial())?;
        let dims = self.dims(centers.columns());
        storage.as_mut()[..dims.storage_len::<F>()].fill(0);
        let payload = dims.write(centers, storage.as_mut());
        if self.is_cosine() {
            check_directions(centers, NONZERO_CENTER)?;
            (0..dims.clusters).for_each(|cluster| _ = dims.change(payload.centers, cluster, normalize::<F>));
        }
        Ok(KMeansModel::new(dims, storage))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dims {
    pub clusters: usize,
    pub columns: usize,
    pub cosine: bool,
}

impl Dims {
    #[inline]
    pub fn centers<F: Float>(self, payload: &[u64]) -> Centers<'_, F> {
        Centers::view(payload, self.clusters, self.columns)
    }

    /// The words of a model that can learn.
    pub const fn storage_len<F: Float>(self) -> usize {
        Payload::<F>::len(self.clusters, self.columns)
            .saturating_add(Compensation::<F>::len(self.clusters, self.columns))
    }

    /// Lays out a model of `centers` that has seen no rows.
    #[inline]
    pub fn write<'w, F: Float>(self, centers: Rows<'_, F>, words: &'w mut [u64]) -> Payload<'w, F> {
        words[..Payload::<F>::len(self.clusters, self.columns)].fill(0);
        let payload = Payload::carve(words, self.clusters, self.columns);
        Centers::prepare(centers, payload.centers);
        payload
    }

    /// Lets `change` move one of the prepared `centers`.
    pub fn change<F: Float, T>(
        self,
        centers: &mut [u64],
        cluster: usize,
        change: impl FnOnce(&mut [F]) -> T,
    ) -> T {
        Centers::change(centers, self.clusters, self.columns, cluster, change)
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::KMeans;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.clusters as u32, self.columns as u32, self.cosine.into()]
    }

    fn from_fields(&[clusters, columns, cosine, ..]: &Fields) -> Option<Self> {
        let dims = Self { clusters: clusters as usize, columns: columns as usize, cosine: cosine == 1 };
        (clusters > 0 && columns > 0 && cosine <= 1).then_some(dims)
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(self.clusters, self.columns)
    }

    fn carries_len(&self) -> usize {
        Compensation::<F>::len(self.clusters, self.columns)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef::<F> { sizes, variances, .. } =
            PayloadRef::carve(payload, self.clusters, self.columns);
        self.centers::<F>(payload).is_valid()
            && sizes.iter().chain(variances).all(|&value| F::ZERO <= value && value <= F::max_value())
    }
}
