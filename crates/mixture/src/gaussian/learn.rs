//! Learning from a stream: online EM (Cappé and Moulines, 2009), with the model itself as the past's statistics.

use skerry_core::{
    Exec, Float, Input, IntoInput, Known, Result, Rows, Storage, allocating_forms, check, compiled,
    scratch::max,
};

use super::{
    GaussianMixtureModel,
    model::{Compensation, Dims, Payload, PayloadRef},
    parameters::round_carried,
    pass::{PassInput, Totals},
    update::Update,
};
use crate::{
    forgetting::Shares,
    tally::check_room,
    weights::{Weights, piece},
};

/// The words of scratch for learning from so many `rows`, or from one.
#[inline]
pub(super) const fn scratch_len<F: Float>(dims: Dims, rows: usize, workers: usize) -> usize {
    max(Totals::<F, f64>::len(dims, rows, workers), Update::<F>::len(dims))
}

/// A piece of a stream.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a, F> {
    rows: Rows<'a, F>,
    weights: Option<&'a [F]>,
}

impl<'a, F: Float> Piece<'a, F> {
    /// Checks an `input`, and that the `scratch` is enough to learn from it.
    #[inline(always)]
    pub fn new(dims: Dims, input: Input<'a, F>, scratch: &[u64], exec: Exec<'_, impl Known>) -> Result<Self> {
        let (rows, weights) = piece(input)?;
        exec.check_columns(dims.columns)?;
        check::length("columns", rows.columns(), dims.columns)?;
        check::buffer(
            "scratch",
            scratch.len(),
            scratch_len::<F>(dims.known(exec), rows.len(), exec.workers()),
        )?;
        rows.check(exec)?;
        Ok(Self { rows, weights })
    }

    /// Sums it under `model`. Also returns its weighted sum of log-densities, and its weight.
    pub fn totals<'s>(
        self,
        dims: Dims,
        model: &[u64],
        scratch: &'s mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> (Totals<'s, F, f64>, [f64; 2]) {
        let (rows, weights) = (self.rows, Weights::new(self.weights));
        let evidence = PassInput { dims, model: PayloadRef::carve(model, dims), rows, weights, labels: None };
        let unit = weights.unit.as_f64();
        let totals = evidence.totals(unit, scratch, exec);
        let head = [totals.likelihood.total(), totals.likelihood.weight()].map(|sum| unit * sum);
        (totals, head)
    }
}

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureModel<F, S> {
    /// The words of scratch that learning from so many `rows` needs on so many `workers`.
    /// [`GaussianMixture::learning_scratch_len`](super::GaussianMixture::learning_scratch_len) gives it at compile
    /// time.
    pub fn learning_scratch_len(&self, rows: usize, workers: usize) -> usize {
        scratch_len::<F>(self.0.header(), rows, workers)
    }

    /// The total weight of the rows that the model stands for, against which new rows count.
    pub fn seen(&self) -> F {
        self.payload().seen[0]
    }
}

impl<F: Float, S: Storage> GaussianMixtureModel<F, S> {
    allocating_forms! {
        /// Learns from one row or a batch, with or without weights. Components keep their numbers.
        ///
        /// One row changes only the components that it counts for, and costs a few times what scoring it does. A batch
        /// factors every covariance anew.
        ///
        /// ```
        /// let mut model = skerry_mixture::GaussianMixture::new(1).fit(&[[0.0], [2.0]])?.model().to_owned()?;
        /// model.learn(&[[7.0]])?;
        /// assert_eq!((model.means().row(0), model.seen()), (&[3.0][..], 3.0));
        /// # Ok::<(), skerry_mixture::Error>(())
        /// ```
        pub fn learn, learn_with(&mut self, input: Input) = learn_in(learning_scratch_len);
    }

    /// Learns from one row or a batch, without allocating. After an error, the model is as it was.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// a weight is negative or not finite; or if the scratch is too short.
    pub fn learn_in<'a>(
        &mut self,
        input: impl IntoInput<'a, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, input) = (&mut self.borrowed_mut(), input.into());
        compiled!(F, exec, |model: &mut GaussianMixtureModel<F, &mut [u64]>,
                            input: Input<'_, F>,
                            scratch: &mut [u64]| {
            let piece = Piece::new(model.0.header(), input, scratch, exec)?;
            if piece.rows.len() != 1 {
                return model.learn_batch(piece, scratch, exec);
            }
            let (dims, weight) = (model.0.header(), piece.weights.map_or(F::ONE, |weights| weights[0]));
            if weight > F::ZERO {
                let (mut model, mut carries) = model.changing();
                model.learn_row(&mut carries, dims, (piece.rows, weight), scratch, exec.alone());
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn learn_batch(
        &mut self,
        piece: Piece<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (dims, past) = (self.0.header(), self.seen().as_f64());
        let (totals, [_, weight]) = piece.totals(dims, self.0.words(), scratch, exec);
        if weight > 0.0 {
            let (mut model, carries) = self.changing();
            let before = model.parameters.iter().map(|parameter| past * parameter.as_f64());
            check_room(before.chain(totals.moments.iter().copied()))?;
            let resting_size = carries.resting_size[0].as_f64();
            model.view().hold_resting(dims, totals.moments, resting_size);
            model.maximize::<f64, true>(dims, totals.moments, (carries.parameters, resting_size), exec);
            // The weights add up to 1 only roughly, so the components' shares are no count of a long past.
            model.seen[0] = round_carried(past + weight, &mut carries.seen[0], 1.0, F::max_value());
            model.factor(dims, totals.scratch, exec);
            carries.log_peaks.fill(F::ZERO);
        }
        Ok(())
    }

    /// Makes the model count as so many `rows` against what it learns next. Capping [`seen`](Self::seen) lets it
    /// follow a drift.
    ///
    /// A mode that pauses is kept, as in [`KMeansModel::count_as`](crate::KMeansModel::count_as). A component's size
    /// is its weight times `seen`, so the weights of small ones may rise. A tied covariance is that of the active
    /// components.
    ///
    /// # Errors
    /// If `rows` is negative, not finite or too large.
    pub fn count_as(&mut self, rows: F) -> Result<()> {
        check::range("rows", rows.as_f64(), 0.0, F::LARGEST_INPUT.as_f64())?;
        let (dims, seen) = (self.0.header(), self.seen());
        let (mut model, mut carries) = self.changing();
        (model.seen[0], carries.seen[0]) = (rows, F::ZERO);
        if rows < seen {
            let size = |own: &[F]| own[0].as_f64() * seen.as_f64();
            let shares = Shares::new(model.parameters.chunks_exact(dims.width()).map(size), rows.as_f64());
            carries.resting_size[0] = F::of(shares.resting_size());
            if shares.is_uneven {
                for own in model.parameters.chunks_exact_mut(dims.width()) {
                    own[0] = F::of(shares.of(size(own)) / rows.as_f64()).min(F::ONE);
                }
                (0..dims.components).for_each(|component| model.reweigh(dims, component, &mut carries));
            }
        }
        Ok(())
    }

    fn changing(&mut self) -> (Payload<'_, F>, Compensation<'_, F>) {
        let (dims, (words, carries)) = (self.0.header(), self.0.words_and_carries());
        (Payload::carve(words, dims), Compensation::carve(carries, dims))
    }
}
