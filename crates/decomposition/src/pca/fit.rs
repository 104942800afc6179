//! The result of PCA, and the last touches that every method gives it.

use core::marker::PhantomData;

use skerry_core::{Float, Owned};

use super::{
    PcaModel,
    model::{Dims, Payload},
};

/// What a run knows besides its buffers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    /// The components are the most that may be kept, until the eigenvalues are known.
    pub dims: Dims,
    pub rows: f64,
    /// Σ ‖row − mean‖², which the eigenvalues add up to.
    pub total: f64,
    pub iterations: usize,
    pub converged: bool,
    /// Whether the method has started again, with more care: see [`Summary::needs_care`].
    pub careful: bool,
}

/// The share of a sum of squares that rounding in the products and in the eigensolver can account for.
pub(super) fn rounding<F: Float>() -> f64 {
    4.0 * F::EPSILON.as_f64() + 32.0 * f64::EPSILON
}

/// The share of the largest eigenvalue that the methods for long rows can tell from 0.
pub(super) fn resolution<F: Float>() -> f64 {
    (256.0 * rounding::<F>() * rounding::<F>()).max(rounding::<f64>())
}

impl Summary {
    /// Whether the methods for long rows must start again. In `f32` they err by a share of the largest of the
    /// wanted `values`, which swamps the least if one column dwarfs the others.
    pub(super) fn needs_care<F: Float>(&self, values: &[f64]) -> bool {
        size_of::<F>() == 4 && !self.careful && values[values.len() - 1] < 1e-3 * values[0]
    }

    /// Starts the model, once the number of components is known.
    pub(super) fn begin_model<F: Float>(&self, result: &mut [u64], mean: &[F]) {
        result[..Payload::<F>::len(self.dims.components, self.dims.columns)].fill(0);
        self.payload(result).mean.copy_from_slice(mean);
    }

    pub(super) fn payload<'a, F: Float>(&self, result: &'a mut [u64]) -> Payload<'a, F> {
        Payload::carve(result, self.dims.components, self.dims.columns)
    }

    /// Signs the component numbered `index` and records its eigenvalue, which counts as 0 if rounding could
    /// have made it: the method's, of up to `error`, or that of the rows' own values.
    pub(super) fn record<F: Float>(&self, model: &mut Payload<'_, F>, index: usize, value: f64, error: f64) {
        let axis = &mut model.components[index * self.dims.columns..][..self.dims.columns];
        let largest =
            axis.iter().fold(F::ZERO, |best, &next| if next.abs() > best.abs() { next } else { best });
        if largest < F::ZERO {
            axis.iter_mut().for_each(|entry| *entry = F::ZERO - *entry);
        }
        let half_steps =
            axis.iter().zip(&*model.mean).map(|(&entry, &mean)| (entry * mean * F::EPSILON).as_f64() / 2.0);
        let noise =
            error + (self.rows + self.dims.columns as f64) * half_steps.map(|step| step * step).sum::<f64>();
        // Beside the others, a column that a scaler takes as constant has no variance.
        let least = crate::Scaler::least_spread::<F>();
        let is_dead = value <= self.rows * least * least && value <= f64::EPSILON * self.total;
        let value = if value < self.total { value } else { self.total };
        let variance = value / (self.rows - 1.0);
        if value > noise && !is_dead && F::of(variance) > F::ZERO {
            model.variances[index] = F::of(variance);
            model.ratios[index] = F::of(value / self.total);
            model.deviations[index] = F::of(Float::sqrt(variance));
        }
    }

    /// Moves components without variance behind the others. Only columns of very different scales put one ahead.
    pub(super) fn finish_model<F: Float>(&self, model: Payload<'_, F>) {
        let (columns, mut next) = (self.dims.columns, 0);
        for index in 0..self.dims.components {
            if model.variances[index] > F::ZERO {
                if next < index {
                    model.variances.swap(next, index);
                    model.ratios.swap(next, index);
                    model.deviations.swap(next, index);
                    let (front, back) = model.components.split_at_mut(index * columns);
                    front[next * columns..][..columns].swap_with_slice(&mut back[..columns]);
                }
                next += 1;
            }
        }
    }
}

/// The result of [`Pca`](super::Pca).
#[derive(Clone, Copy, Debug)]
pub struct PcaFit<F, S = Owned> {
    pub(super) summary: Summary,
    pub(super) storage: S,
    pub(super) float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> PcaFit<F, S> {
    /// The components and their variances, to transform rows with or to save.
    pub fn model(&self) -> PcaModel<F, &[u64]> {
        PcaModel::new(self.summary.dims, self.storage.as_ref())
    }

    /// The iterations of block Lanczos, or 0 if an exact method ran.
    pub fn iterations(&self) -> usize {
        self.summary.iterations
    }

    /// Whether the components are exact, or met the tolerance.
    pub fn converged(&self) -> bool {
        self.summary.converged
    }
}
