//! Drawing rows from a mixture.

use skerry_core::{Exec, Float, Result, Stream, check, scratch::product};

use super::GaussianMixtureModel;
use crate::weights::{draw, finite};

/// The rows of one task.
const TASK_ROWS: usize = 1024;

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureModel<F, S> {
    /// Draws `count` rows. Returns their values, row after row, and the component that each came from.
    ///
    /// ```
    /// let fit = skerry_mixture::GaussianMixture::new(1).fit(&[[99.0], [101.0]])?;
    /// let (values, _) = fit.model().sample(1000, 7)?;
    /// assert!((values.iter().sum::<f64>() / 1000.0 - 100.0).abs() < 0.1);
    /// # Ok::<(), skerry_mixture::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn sample(&self, count: usize, seed: u64) -> Result<(alloc::vec::Vec<F>, alloc::vec::Vec<i32>)> {
        self.sample_with(count, seed, Exec::default())
    }

    /// [`sample`](Self::sample), as `exec` says.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn sample_with(
        &self,
        count: usize,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<(alloc::vec::Vec<F>, alloc::vec::Vec<i32>)> {
        let mut values = skerry_core::__private::zeroed(product(&[count, self.0.header().columns]))?;
        let mut labels = skerry_core::__private::zeroed(count)?;
        self.sample_in(seed, &mut values, &mut labels, exec)?;
        Ok((values, labels))
    }

    /// Draws a row into `values` for each of `labels`, which receive their components, without allocating.
    ///
    /// # Errors
    /// Unless `values` has a whole row for each label.
    pub fn sample_in(&self, seed: u64, values: &mut [F], labels: &mut [i32], exec: Exec<'_>) -> Result<()> {
        let (dims, model) = (self.0.header(), self.payload());
        check::length("values", values.len(), product(&[labels.len(), dims.columns]))?;
        let weights = || model.parameters.iter().step_by(dims.width()).copied();
        let tasks = values.chunks_mut(product(&[TASK_ROWS, dims.columns])).zip(labels.chunks_mut(TASK_ROWS));
        exec.for_each(tasks.enumerate(), |(task, (values, labels))| {
            for (index, (row, label)) in values.chunks_exact_mut(dims.columns).zip(labels).enumerate() {
                let mut stream = Stream::new(seed).keyed((task * TASK_ROWS + index) as u64);
                let component = draw(weights(), &mut stream);
                // Solves L⁻¹ row = z from the first column on.
                for i in 0..dims.columns {
                    row[i] = stream.normal();
                    for (j, factor) in model.inverse_row(dims, component, i) {
                        // Only a forged factor overflows.
                        row[i] = finite(if j < i { row[i] - factor * row[j] } else { row[i] / factor });
                    }
                }
                let mean = dims.means(model.parameters).row(component);
                row.iter_mut().zip(mean).for_each(|(value, &mean)| *value += mean);
                *label = component as i32;
            }
        });
        Ok(())
    }
}
