//! One iteration of EM over rows that come in pieces.

use skerry_core::{
    Exec, Float, Input, Owned, Result, Storage, allocating_forms,
    model::{ModelKind, Stored},
    model_methods,
};

use super::{
    GaussianMixtureModel,
    learn::Lesson,
    model::{Dims, Payload},
    pass::{mean_log_likelihood, totals_len},
};
use crate::{
    tally::{self, Round, Summed, Tally},
    weights::finite,
};

/// The sums of one EM iteration, for rows that never fit in memory or lie on several machines.
///
/// Add every piece, merge the rounds of other machines, and [`advance`](Self::advance); repeat until the
/// likelihood stays. A round saves and loads as a model does.
///
/// ```
/// use skerry_mixture::{Exec, GaussianMixture, GaussianMixtureRound};
///
/// let start = GaussianMixture::new(1).regularization(0.0).model_at(1, &[[1.0, 0.0, 1.0]])?;
/// let (mut here, mut there) = (GaussianMixtureRound::new(&start)?, GaussianMixtureRound::new(&start)?);
/// here.add(&[[1.0]])?;
/// there.add(&[[5.0]])?;
/// here.merge(&there)?;
/// here.advance(Exec::serial());
/// assert_eq!(here.model().parameters().row(0), [1.0, 3.0, 4.0]);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct GaussianMixtureRound<F, S = Owned>(Stored<F, Round<Dims>, S>);

model_methods!(GaussianMixtureRound);

#[cfg(feature = "alloc")]
impl<F: Float> GaussianMixtureRound<F> {
    /// A round with no rows yet, from a copy of `model`.
    pub fn new(model: &GaussianMixtureModel<F, impl AsRef<[u64]>>) -> Result<Self> {
        Self::new_in(model, Owned::new(model.0.header().round_len::<F>())?)
    }
}

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureRound<F, S> {
    /// The model that scores this round's rows.
    pub fn model(&self) -> GaussianMixtureModel<F, &[u64]> {
        GaussianMixtureModel::new(self.0.header().0, tally::read(&self.0).model)
    }

    /// The weighted mean log-density of the rows added so far, or 0 if there are none.
    pub fn log_likelihood(&self) -> F {
        finite(F::of(mean_log_likelihood(tally::read(&self.0).sums)))
    }

    /// The words of scratch that adding so many `rows` needs on so many `workers`: what its model needs to learn.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.model().learning_scratch_len(rows, workers)
    }
}

impl<F: Float, S: Storage> GaussianMixtureRound<F, S> {
    /// A round with no rows yet, in [`round_len`](super::GaussianMixture::round_len) words of `storage`.
    pub fn new_in(model: &GaussianMixtureModel<F, impl AsRef<[u64]>>, storage: S) -> Result<Self> {
        tally::begin(model.0.view(), storage).map(Self)
    }

    allocating_forms! {
        /// Adds rows, with or without weights.
        pub fn add, add_with(&mut self, input: Input) = add_in(scratch_len);
    }

    /// Adds rows, without allocating. After an error, the round is as it was.
    pub fn add_in<'a>(
        &mut self,
        input: impl Into<Input<'a, F>>,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (dims, own) = (self.0.header().0, tally::write(&mut self.0));
        tally::add(own.sums, Lesson::new(dims, own.model, input.into(), scratch, exec)?.totals)
    }

    /// Adds the rows of another round of the same model.
    pub fn merge(&mut self, other: &GaussianMixtureRound<F, impl AsRef<[u64]>>) -> Result<()> {
        tally::merge(&mut self.0, other.0.view())
    }

    /// Gives the model the most likely parameters for the rows added, if any were, and begins the next round.
    pub fn advance(&mut self, exec: Exec<'_>) {
        let (dims, own) = (self.0.header().0, tally::write(&mut self.0));
        let mut model = Payload::<F>::carve(own.model, dims);
        model.maximize(dims, own.sums, None);
        // The sums have served, and outnumber the values of a covariance.
        model.factor(dims, skerry_core::bytemuck::cast_slice_mut(own.sums), exec.alone());
        own.sums.fill(0.0);
    }
}

impl Dims {
    pub(super) const fn round_len<F: Float>(self) -> usize {
        Tally::len(Payload::<F>::len(self), totals_len(self))
    }
}

impl<F: Float> Summed<F> for Dims {
    const ROUND_KIND: ModelKind = ModelKind::GaussianMixtureRound;

    fn sums_len(&self) -> usize {
        totals_len(*self)
    }
}
