//! Fitted components: transforming rows both ways, saving and loading.

use skerry_core::{
    Exec, Features, Float, IntoFeatures, IntoRows, Known, Owned, Result, Rows, SparseRows, allocating_forms,
    check, compiled, layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scratch::{any_of, min, product},
};
use skerry_kernels::{
    dispatch,
    distance::dot,
    product::{Centered, Right, multiply, scratch_len},
};

/// The rows that one task rebuilds.
const TASK_ROWS: usize = 192;

layout! {
    pub(super) struct Payload / PayloadRef<F>(components: usize, columns: usize) {
        mean: [F; columns],
        variances: [F; components],
        ratios: [F; components],
        deviations: [F; components],
        components: [F; components, columns],
    }
}

layout! {
    struct Local<F>(rows: usize, dims: Dims) {
        scores: [F; min(rows, TASK_ROWS), dims.components],
        rebuilt: [F; min(rows, TASK_ROWS), dims.columns],
        product: [u64; any_of(&[
            scratch_len::<F>(rows, dims.columns, dims.components, 1),
            scratch_len::<F>(rows, dims.components, dims.columns, 1),
        ])],
    }
}

/// The components that [`Pca`](super::Pca) found.
///
/// ```
/// use skerry_decomposition::{Pca, PcaModel};
///
/// let bytes = Pca::new(1).fit(&[[0.0f32, 1.0], [2.0, 1.0], [4.0, 1.0]])?.model().to_bytes()?;
/// let model = PcaModel::<f32>::load(&bytes)?;
/// assert_eq!(model.transform(&[[5.0, 3.0]])?, [3.0]);
/// assert_eq!(model.inverse_transform(&[[3.0]])?, [5.0, 1.0]);
/// assert_eq!(model.reconstruction_errors(&[[5.0, 3.0]])?, [4.0]);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PcaModel<F, S = Owned>(Stored<F, Dims, S>);

model_methods!(PcaModel);

impl<F: Float, S: AsRef<[u64]>> PcaModel<F, S> {
    pub(super) fn new(dims: Dims, storage: S) -> Self {
        Self(Stored::new(dims, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// The unit axes, one a row, from the most variance to the least.
    pub fn components(&self) -> Rows<'_, F> {
        self.payload().axes()
    }

    /// The mean of the fitted rows.
    pub fn mean(&self) -> &[F] {
        self.payload().mean
    }

    /// The variance along each component, with n − 1 as the divisor. It is 0 where rounding could explain it.
    pub fn explained_variance(&self) -> &[F] {
        self.payload().variances
    }

    /// Each component's share of the rows' total variance, whatever the number kept.
    pub fn explained_variance_ratio(&self) -> &[F] {
        self.payload().ratios
    }

    /// For each component, its axis times its standard deviation: the covariance of each column with the
    /// whitened score, which for standardised columns is their correlation.
    pub fn loadings(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = F>> {
        let axes = self.components().iter().zip(self.payload().deviations);
        axes.map(|(axis, &deviation)| axis.iter().map(move |&entry| entry * deviation))
    }

    /// Whether scores are scaled to variance 1.
    pub fn is_whitened(&self) -> bool {
        self.0.header().whiten
    }

    /// The words of scratch that [`transform_in`](Self::transform_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.0.header().scratch_len::<F>(rows, workers)
    }

    /// The same for sparse rows.
    pub fn sparse_scratch_len(&self, _rows: usize, workers: usize) -> usize {
        self.0.header().sparse_scratch_len::<F>(workers)
    }

    /// The same for [`inverse_transform_in`](Self::inverse_transform_in) and
    /// [`reconstruction_errors_in`](Self::reconstruction_errors_in).
    pub fn inverse_scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.0.header().inverse_scratch_len::<F>(rows, workers)
    }

    allocating_forms! {
        /// Each row's *scores*, its coordinates along the components, row after row.
        pub fn transform, transform_with(&self, rows) -> [F; self.components().len()]
            = transform_in(scratch_len, sparse_scratch_len);
    }

    /// Writes each row's scores to `out`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    #[inline(always)]
    pub fn transform_in<'a>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let model = self.borrowed();
        let rows = match rows.into() {
            Features::Dense(rows) => rows,
            Features::Sparse(rows) => return model.transform_sparse(rows, out, scratch, exec),
        };
        compiled!(F, exec, |model: PcaModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            let dims = model.0.header();
            exec.check_columns(dims.columns)?;
            let needed = model.scratch_len(rows.len(), exec.workers());
            check::call((rows, dims.columns), ("output values", out, dims.components), (scratch, needed))?;
            model.payload().transform(rows, dims.whiten, out, scratch, exec)
        })
    }

    allocating_forms! {
        /// The rows that have these `scores` and lie in the span of the components.
        pub fn inverse_transform, inverse_transform_with(&self, scores) -> [F; self.columns()]
            = inverse_transform_in(inverse_scratch_len);
    }

    /// Writes the rows that have these `scores` to `out`, without allocating.
    ///
    /// # Errors
    /// If there is not one score for each component, or one is not finite or is too large; or if a buffer has the
    /// wrong length.
    pub fn inverse_transform_in<'a>(
        &self,
        scores: impl IntoRows<'a, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, scores) = (self.borrowed(), scores.into());
        compiled!(F, exec, |model: PcaModel<F, &[u64]>,
                            scores: Rows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            let dims = model.0.header();
            exec.check_columns(dims.columns)?;
            let needed = model.inverse_scratch_len(scores.len(), exec.workers());
            check::call((scores, dims.components), ("output values", out, dims.columns), (scratch, needed))?;
            scores.check(exec)?;
            model.payload().inverse_transform(scores, dims, out, scratch, exec);
            Ok(())
        })
    }

    allocating_forms! {
        /// Each row's squared distance from its projection on the components: a score for anomalies.
        pub fn reconstruction_errors, reconstruction_errors_with(&self, rows) -> [F; 1]
            = reconstruction_errors_in(inverse_scratch_len);
    }

    /// Writes each row's reconstruction error to `out`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    pub fn reconstruction_errors_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: PcaModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            let dims = model.0.header();
            exec.check_columns(dims.columns)?;
            let needed = model.inverse_scratch_len(rows.len(), exec.workers());
            check::call((rows, dims.columns), ("output values", out, 1), (scratch, needed))?;
            rows.check(exec)?;
            model.payload().reconstruction_errors(rows, dims, out, scratch, exec);
            Ok(())
        })
    }

    fn transform_sparse(
        &self,
        rows: SparseRows<'_, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let model = self.borrowed();
        compiled!(F, exec, |model: PcaModel<F, &[u64]>,
                            rows: SparseRows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            let (dims, payload, needed) =
                (model.0.header(), model.payload(), model.sparse_scratch_len(rows.len(), exec.workers()));
            check::sparse_call(
                (rows, dims.columns),
                ("output values", out, dims.components),
                (scratch, needed),
                exec,
            )?;
            dims.project_sparse((rows, payload.mean), payload.axes(), out, scratch, exec);
            if dims.whiten {
                payload.whiten(out, exec);
            }
            Ok(())
        })
    }

    fn payload(&self) -> PayloadRef<'_, F> {
        PayloadRef::carve(self.0.words(), self.0.header().components, self.0.header().columns)
    }
}

impl<'a, F: Float> PayloadRef<'a, F> {
    fn axes(self) -> Rows<'a, F> {
        Rows::packed(self.components, self.mean.len())
    }

    fn project(self, rows: Rows<'_, F>, out: &mut [F], scratch: &mut [u64], exec: Exec<'_, impl Known>) {
        multiply(Centered::new(rows, self.mean), Right::Transposed(self.axes()), out, scratch, exec);
    }

    /// Writes the centred rows that have these unwhitened `scores`.
    fn rebuild(self, scores: Rows<'_, F>, out: &mut [F], scratch: &mut [u64], exec: Exec<'_, impl Known>) {
        multiply(scores.into(), Right::Plain(self.axes().into()), out, scratch, exec.alone());
    }

    fn transform(
        self,
        rows: Rows<'_, F>,
        whiten: bool,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        self.project(rows, out, scratch, exec);
        // A bad value spoils its row's scores, and those are far fewer to read.
        if !exec.all(out.chunks(1 << 16), |scores| F::all_within(scores, F::LARGEST_INPUT)) {
            rows.check(exec)?;
        }
        if whiten {
            self.whiten(out, exec);
        }
        Ok(())
    }

    fn whiten(self, out: &mut [F], exec: Exec<'_, impl Known>) {
        let count = self.deviations.len();
        exec.for_each(out.chunks_mut(((1 << 16) / count + 1) * count), |scores| {
            for row in scores.chunks_exact_mut(count) {
                for (score, &deviation) in row.iter_mut().zip(self.deviations) {
                    *score = if deviation > F::ZERO { *score / deviation } else { F::ZERO };
                }
            }
        });
    }

    fn inverse_transform(
        self,
        scores: Rows<'_, F>,
        dims: Dims,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let tasks = scores.chunks(TASK_ROWS).zip(out.chunks_mut(product(&[TASK_ROWS, dims.columns])));
        exec.for_each_with(scratch, tasks, |(mut scores, out), local| {
            let local = Local::<F>::carve(local, scores.len(), dims);
            if dims.whiten {
                let plain = scores.iter().flat_map(|row| row.iter().zip(self.deviations));
                local
                    .scores
                    .iter_mut()
                    .zip(plain)
                    .for_each(|(to, (&score, &deviation))| *to = score * deviation);
                scores = Rows::packed(local.scores, dims.components);
            }
            self.rebuild(scores, out, local.product, exec);
            for row in out.chunks_exact_mut(dims.columns) {
                row.iter_mut().zip(self.mean).for_each(|(value, &mean)| *value += mean);
            }
        });
    }

    fn reconstruction_errors(
        self,
        rows: Rows<'_, F>,
        dims: Dims,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        exec.for_each_with(scratch, rows.chunks(TASK_ROWS).zip(out.chunks_mut(TASK_ROWS)), |(rows, out), local| {
            let local = Local::<F>::carve(local, rows.len(), dims);
            self.project(rows, local.scores, local.product, exec.alone());
            self.rebuild(Rows::packed(local.scores, dims.components), local.rebuilt, local.product, exec);
            dispatch!(exec, simd => {
                for ((row, gaps), error) in rows.iter().zip(local.rebuilt.chunks_exact_mut(dims.columns)).zip(out) {
                    // Adding the mean back first would round the gap away at a large offset.
                    for ((gap, &value), &mean) in gaps.iter_mut().zip(row).zip(self.mean) {
                        *gap -= value - mean;
                    }
                    *error = dot(simd, gaps, gaps);
                }
            });
        });
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dims {
    pub components: usize,
    pub columns: usize,
    pub whiten: bool,
}

impl Dims {
    pub const fn scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        scratch_len::<F>(rows, self.columns, self.components, workers)
    }

    pub const fn inverse_scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        product(&[workers, Local::<F>::len(rows, self)])
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::Pca;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.components as u32, self.columns as u32, u32::from(self.whiten)]
    }

    fn from_fields(&[components, columns, whiten, ..]: &Fields) -> Option<Self> {
        let dims = Self { components: components as usize, columns: columns as usize, whiten: whiten == 1 };
        ((1..=columns).contains(&components) && whiten <= 1).then_some(dims)
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(self.components, self.columns)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let model = PayloadRef::<F>::carve(payload, self.components, self.columns);
        let about_one = F::of(1.01);
        // A mean can round past the largest input.
        F::all_within(model.mean, F::of(2.0) * F::LARGEST_INPUT)
            && F::all_within(model.variances, F::max_value())
            && F::all_within(model.deviations, F::max_value().sqrt())
            && F::all_within(model.ratios, about_one)
            && F::all_within(model.components, about_one)
    }
}
