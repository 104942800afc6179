//! What a model says of new rows.

use skerry_core::{
    Exec, Features, Float, IntoFeatures, Known, Result, Rows, allocating_forms,
    bytemuck::cast_slice_mut,
    check, compiled, layout,
    scratch::{min, product},
};
use skerry_kernels::{
    dispatch,
    distance::{NARROW, squared_distance},
    nearest::Centers,
};

use super::{
    KMeansModel,
    cosine::{NONZERO_ROW, check_directions, directions},
    model::{Dims, PayloadRef},
    scan::TASK_ROWS,
    sparse::Wanted,
};
use crate::weights::finite;

layout! {
    struct Local<F>(rows: usize, dims: Dims) {
        /// Each row's squared distance or its label: whichever the caller has no room for.
        spare: [F; min(rows, TASK_ROWS)],
        directions: [F; if dims.cosine { min(rows, TASK_ROWS) } else { 0 }, dims.columns],
        search: [u64; Centers::<F>::scratch_len(rows, dims.clusters, dims.columns)],
    }
}

impl<F: Float, S: AsRef<[u64]>> KMeansModel<F, S> {
    allocating_forms! {
        /// Each row's nearest centre.
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len, sparse_scratch_len);
    }

    /// Writes each row's nearest centre to `labels`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the wrong length.
    #[inline(always)]
    pub fn predict_in<'a>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = match rows.into() {
            Features::Dense(rows) => (self.borrowed(), rows),
            Features::Sparse(rows) => return self.answer_sparse(rows, Wanted::Labels(labels), scratch, exec),
        };
        compiled!(F, exec, |model: KMeansModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            labels: &mut [i32],
                            scratch: &mut [u64]| {
            model.0.header().predict(model.0.words(), rows, labels, scratch, exec)
        })
    }

    allocating_forms! {
        /// For each row, its distance to each centre: Euclidean, or 1 − cos.
        pub fn distances, distances_with(&self, rows) -> [F; self.centers().len()]
            = distances_in(scratch_len, sparse_scratch_len);
    }

    /// Writes each row's distance to each centre, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the wrong length.
    #[inline(always)]
    pub fn distances_in<'a>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        distances: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = match rows.into() {
            Features::Dense(rows) => (self.borrowed(), rows),
            Features::Sparse(rows) => {
                return self.answer_sparse(rows, Wanted::Distances(distances), scratch, exec);
            }
        };
        compiled!(F, exec, |model: KMeansModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            distances: &mut [F],
                            scratch: &mut [u64]| {
            let (dims, centers) = (model.0.header(), model.centers());
            dims.each_task(rows, ("distances", distances, dims.clusters), scratch, exec, |rows, distances, _| {
            dispatch!(exec, simd => for (row, distances) in exec.known_rows(rows).iter().zip(distances.chunks_exact_mut(dims.clusters)) {
                for (center, distance) in centers.iter().zip(&mut *distances) {
                    *distance = squared_distance(simd, row, center);
                }
                for distance in distances {
                    *distance = if dims.cosine { *distance * F::of(0.5) } else { distance.sqrt() };
                }
            });
        })
        })
    }

    allocating_forms! {
        /// Each row's distance to its nearest centre, in [radii](Self::radii) of that cluster. Typical rows score
        /// about 1. A cluster of one distinct row borrows the radius of all the clusters together.
        pub fn anomaly_scores, anomaly_scores_with(&self, rows) -> [F; 1] = anomaly_scores_in(scratch_len, sparse_scratch_len);
    }

    /// Writes each row's distance to its nearest centre, in radii of that cluster, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the wrong length.
    #[inline(always)]
    pub fn anomaly_scores_in<'a>(
        &self,
        rows: impl IntoFeatures<'a, F>,
        scores: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = match rows.into() {
            Features::Dense(rows) => (self.borrowed(), rows),
            Features::Sparse(rows) => {
                return self.answer_sparse(rows, Wanted::AnomalyScores(scores), scratch, exec);
            }
        };
        compiled!(F, exec, |model: KMeansModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            scores: &mut [F],
                            scratch: &mut [u64]| {
            let (dims, payload) = (model.0.header(), model.payload());
            let centers = dims.centers(payload.centers);
            dims.each_task(rows, ("scores", scores, 1), scratch, exec, |rows, scores, local| {
                let labels = cast_slice_mut::<F, i32>(local.spare);
                centers.nearest(rows, labels, scores, local.search, exec);
                for (score, &label) in scores.iter_mut().zip(&*labels) {
                    *score = payload.in_radii(label as usize, *score);
                }
            })
        })
    }
}

impl<F: Float> PayloadRef<'_, F> {
    /// A distance from the centre of a `cluster` in its radii, from the `squared` one.
    #[inline]
    pub(super) fn in_radii(&self, cluster: usize, squared: F) -> F {
        let pooled = || {
            let total = self.sizes.iter().sum::<F>().max(F::TINY);
            self.sizes.iter().zip(self.variances).map(|(&weight, &variance)| weight / total * variance).sum()
        };
        let variance = if self.variances[cluster] > F::ZERO { self.variances[cluster] } else { pooled() };
        finite(squared / variance.max(F::TINY)).sqrt()
    }
}

impl Dims {
    pub(super) const fn scratch_len<F: Float>(self, rows: usize, workers: usize) -> usize {
        product(&[workers, Local::<F>::len(rows, self)])
    }

    pub(super) fn predict<F: Float>(
        self,
        payload: &[u64],
        rows: Rows<'_, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        exec.check_columns(self.columns)?;
        let centers = Self { columns: exec.known_columns(self.columns), ..self }.centers(payload);
        // One narrow row, as from a sensor, needs neither scratch nor tasks.
        let is_plain = !self.cosine && self.columns <= NARROW && rows.columns() == self.columns;
        if is_plain && (rows.len(), labels.len()) == (1, 1) && rows.is_in_range() {
            centers.nearest(rows, labels, &mut [F::ZERO], &mut [], exec);
            return Ok(());
        }
        self.each_task(rows, ("labels", labels, 1), scratch, exec, |rows, labels, local| {
            centers.nearest(rows, labels, local.spare, local.search, exec);
        })
    }

    /// Checks a call, and lets `work` fill `width` values of `out` for each row, a task at a time.
    #[inline]
    fn each_task<F: Float, T: Send>(
        self,
        rows: Rows<'_, F>,
        (name, out, width): (&'static str, &mut [T], usize),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
        work: impl Fn(Rows<'_, F>, &mut [T], Local<'_, F>) + Sync,
    ) -> Result<()> {
        exec.check_columns(self.columns)?;
        let needed = self.scratch_len::<F>(rows.len(), exec.workers());
        check::call((rows, self.columns), (name, out, width), (scratch, needed))?;
        rows.check(exec)?;
        if self.cosine {
            check_directions(rows, NONZERO_ROW)?;
        }
        let tasks = rows.chunks(TASK_ROWS).zip(out.chunks_mut(product(&[TASK_ROWS, width])));
        exec.for_each_with(scratch, tasks, |(rows, out), local| {
            let mut local = Local::carve(local, rows.len(), self);
            let units = core::mem::take(&mut local.directions);
            work(if self.cosine { directions(rows, units) } else { rows }, out, local);
        });
        Ok(())
    }
}
