//! What a model says of new rows.

use skerry_core::{
    Exec, Float, IntoRows, Known, Result, Rows, allocating_forms, check, compiled, scratch::product,
};

use super::{
    GaussianMixtureModel,
    density::Panel,
    lanes::lanes,
    model::{Dims, PayloadRef},
};

/// The rows of one task.
const TASK_ROWS: usize = 512;

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureModel<F, S> {
    /// The words of scratch that labelling or scoring so many rows needs on so many `workers`.
    /// [`GaussianMixture::model_scratch_len`](super::GaussianMixture::model_scratch_len) gives it at compile time.
    pub fn scratch_len(&self, _rows: usize, workers: usize) -> usize {
        self.0.header().scratch_len::<F>(workers)
    }

    allocating_forms! {
        /// Each row's most probable component.
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
    }

    /// Writes each row's most probable component to `labels`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    pub fn predict_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: GaussianMixtureModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            labels: &mut [i32],
                            scratch: &mut [u64]| {
            model.score(rows, ("labels", labels, 1), scratch, exec, |panel, lane, label| {
                label[0] = panel.labels[lane].as_usize() as i32;
            })
        })
    }

    allocating_forms! {
        /// For each row, the probability of each component.
        pub fn probabilities, probabilities_with(&self, rows) -> [F; self.components()]
            = probabilities_in(scratch_len);
    }

    /// Writes each row's probability of each component, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    pub fn probabilities_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        probabilities: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: GaussianMixtureModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            probabilities: &mut [F],
                            scratch: &mut [u64]| {
            let out = ("probabilities", probabilities, model.components());
            model.score(rows, out, scratch, exec, |panel, lane, probabilities| {
                for (probability, shares) in
                    probabilities.iter_mut().zip(panel.shares.chunks_exact(lanes::<F>()))
                {
                    *probability = shares[lane];
                }
            })
        })
    }

    allocating_forms! {
        /// ln p(x) for each row. The lower it is, the more unusual the row.
        pub fn log_densities, log_densities_with(&self, rows) -> [F; 1] = log_densities_in(scratch_len);
    }

    /// Writes ln p(x) for each row, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    pub fn log_densities_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        log_densities: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: GaussianMixtureModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            log_densities: &mut [F],
                            scratch: &mut [u64]| {
            model.score(rows, ("log-densities", log_densities, 1), scratch, exec, |panel, lane, log| {
                log[0] = panel.log_densities[lane];
            })
        })
    }

    /// Checks a call, scores the rows, and lets `read` fill each row's `width` values of `out` from its lane.
    #[inline]
    fn score<T: Send>(
        &self,
        rows: Rows<'_, F>,
        (name, out, width): (&'static str, &mut [T], usize),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
        read: impl Fn(&Panel<'_, F>, usize, &mut [T]) + Sync,
    ) -> Result<()> {
        exec.check_columns(self.columns())?;
        let dims = self.0.header().known(exec);
        check::call(
            (rows, dims.columns),
            (name, out, width),
            (scratch, dims.scratch_len::<F>(exec.workers())),
        )?;
        exec.known_rows(rows).check(exec)?;
        PayloadRef::carve(self.0.words(), dims).score(dims, rows, (out, width), scratch, exec, read);
        Ok(())
    }
}

impl<F: Float> PayloadRef<'_, F> {
    /// Scores the rows, and lets `read` fill each row's `width` values of `out` from its lane.
    #[inline(always)]
    pub(super) fn score<T: Send>(
        &self,
        dims: Dims,
        rows: Rows<'_, F>,
        (out, width): (&mut [T], usize),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
        read: impl Fn(&Panel<'_, F>, usize, &mut [T]) + Sync,
    ) {
        let tasks = out.chunks_mut(product(&[TASK_ROWS, width])).enumerate();
        exec.for_each_with(scratch, tasks, |(task, out), local| {
            let mut panel = Panel::carve(local, dims.known(exec));
            for (index, out) in out.chunks_exact_mut(width).enumerate() {
                let (row, lane) = (task * TASK_ROWS + index, index % lanes::<F>());
                if lane == 0 {
                    panel.score(dims, self, rows, row, exec);
                }
                read(&panel, lane, out);
            }
        });
    }
}

impl Dims {
    #[inline]
    pub(super) const fn scratch_len<F: Float>(self, workers: usize) -> usize {
        product(&[workers, Panel::<F>::len(self)])
    }
}
