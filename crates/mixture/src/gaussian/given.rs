//! Parameters that the caller gives, as a model or as a start.

use skerry_core::{
    Error, Exec, Float, IntoRows, Known, Result, Rows, Storage, bytemuck::cast_slice_mut, check,
};

use super::{
    Covariance, GaussianMixture, GaussianMixtureModel,
    factors::{Factoring, factor_lifted},
    model::{Dims, Payload},
};

impl GaussianMixture {
    /// A model with the given [`parameters`](GaussianMixtureModel::parameters), in their order. It counts as the
    /// fewest rows that could define it: one more for each component than there are columns.
    ///
    /// ```
    /// use skerry_mixture::{Covariance, GaussianMixture};
    ///
    /// // Weight, mean and variance: the standard normal distribution.
    /// let model = GaussianMixture::new(1).covariance(Covariance::Spherical).model_at(1, &[[1.0, 0.0, 1.0]])?;
    /// assert!((model.log_densities(&[[0.0f64]])?[0].exp() - 0.398942).abs() < 1e-6);
    /// # Ok::<(), skerry_mixture::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`model_at_in`](Self::model_at_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn model_at<'a, F: Float>(
        &self,
        columns: usize,
        parameters: impl IntoRows<'a, F>,
    ) -> Result<GaussianMixtureModel<F>> {
        let (parameters, dims) = (parameters.into(), self.checked_dims(columns)?);
        dims.check_table(parameters)?;
        let storage = skerry_core::Owned::new(dims.storage_len::<F>())?;
        let mut scratch = skerry_core::Owned::new(Factoring::<F>::len(dims))?;
        self.model_at_in(columns, parameters, storage, scratch.as_mut(), Exec::serial())
    }

    /// A model with the given `parameters`, in [`model_len`](Self::model_len) words of `storage`, and with the
    /// scratch for [learning](Self::learning_scratch_len).
    ///
    /// # Errors
    /// If an option is out of range, the table has the wrong shape or invalid parameters, or a buffer is too short.
    pub fn model_at_in<'a, F: Float, S: Storage>(
        &self,
        columns: usize,
        parameters: impl IntoRows<'a, F>,
        mut storage: S,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<GaussianMixtureModel<F, S>> {
        let (parameters, dims) = (parameters.into(), self.checked_dims(columns)?);
        dims.check_table(parameters)?;
        check::buffer("model", storage.as_ref().len(), dims.storage_len::<F>())?;
        check::buffer("scratch", scratch.len(), Factoring::<F>::len(dims))?;
        parameters.check(exec)?;
        dims.start_at(parameters, self.regularization.map(F::of), storage.as_mut(), scratch, exec.alone())?;
        storage.as_mut()[Payload::<F>::len(dims)..dims.storage_len::<F>()].fill(0);
        Ok(GaussianMixtureModel::new(dims, storage))
    }

    /// Checks the options that a model depends on.
    #[inline]
    pub(super) fn checked_dims(&self, columns: usize) -> Result<Dims> {
        check::count("components", self.components, 1, usize::MAX)?;
        check::range("regularization", self.regularization.unwrap_or(0.0), 0.0, 1e30)?;
        check::count("columns", columns, 1, usize::MAX)?;
        if self.covariance.is_matrix() {
            check::limit("columns for a covariance matrix", columns, Self::MAX_MATRIX_COLUMNS)?;
        }
        Ok(self.dims(columns))
    }
}

impl Dims {
    /// Lays out a model with `given` parameters, of the right shape and finite, if they describe a mixture.
    #[inline(never)]
    pub(super) fn start_at<F: Float>(
        self,
        given: Rows<'_, F>,
        regularization: Option<F>,
        words: &mut [u64],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let dims = self.known(exec);
        let (columns, width) = (dims.columns, dims.width());
        words[..Payload::<F>::len(dims)].fill(0);
        let mut model = Payload::of(words, dims, exec);
        let total: F = given.iter().map(|own| own[0]).sum();
        for (row, own) in model.parameters.chunks_exact_mut(width).enumerate() {
            own.copy_from_slice(given.row(row));
            let covariance = &own[1 + columns..];
            let (mut is_positive, mut is_symmetric) = (true, true);
            for i in 0..columns {
                is_positive &= own[dims.variance_at(i)] > F::ZERO;
                for j in (0..i).take_while(|_| dims.covariance.is_matrix()) {
                    let size = (own[dims.variance_at(i)] + own[dims.variance_at(j)]) * F::of(1e-4);
                    is_symmetric &=
                        (own[dims.covariance_at(i, j)] - own[dims.covariance_at(j, i)]).abs() <= size;
                }
            }
            let lift = F::of(1024.0) * F::EPSILON;
            let expected = if own[0] < F::ZERO || given.iter().all(|own| own[0] <= F::ZERO) {
                "a component's weight above 0"
            } else if !is_positive {
                "a component's variances above 0"
            } else if dims.covariance.is_matrix()
                && !(is_symmetric && factor_lifted(covariance, cast_slice_mut(scratch), columns, lift, exec))
            {
                "a component's covariance that is symmetric and positive definite"
            } else if dims.covariance == Covariance::Tied && *covariance != given.row(0)[1 + columns..] {
                "the first component's covariance, as they are tied"
            } else {
                own[0] /= total;
                continue;
            };
            return Err(Error::InvalidRow { row, expected });
        }
        model.seen[0] = F::of_usize(dims.components * (columns + 1));
        model.choose_regularization(dims, regularization, exec);
        model.factor(dims, scratch, exec);
        Ok(())
    }

    /// Checks the shape of a table of parameters.
    #[inline]
    pub(super) fn check_table<F: Float>(self, parameters: Rows<'_, F>) -> Result<()> {
        check::length("components", parameters.len(), self.components)?;
        check::length("parameters of a component", parameters.columns(), self.width())
    }
}
