//! One iteration of EM over rows that come in pieces.

use skerry_core::{
    Exec, Float, Input, IntoInput, Known, Owned, Result, Storage, allocating_forms, compiled,
    model::{ModelKind, Stored},
    model_methods,
    scratch::product,
};

use super::{
    GaussianMixtureModel,
    learn::Piece,
    model::{Dims, Payload},
    pass::Totals,
};
use crate::{
    tally::{self, Round, Summed, Tally},
    weights::finite,
};

/// The sums before each component's moments: that of the weighted log-densities, and that of the weights.
const HEAD: usize = 2;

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
    ///
    /// # Errors
    /// If memory runs out.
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
        let sums = tally::read(&self.0).sums;
        if sums[1] > 0.0 { finite(F::of(sums[0] / sums[1])) } else { F::ZERO }
    }

    /// The words of scratch that adding so many `rows` needs on so many `workers`: what its model needs to learn.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        self.model().learning_scratch_len(rows, workers)
    }
}

impl<F: Float, S: Storage> GaussianMixtureRound<F, S> {
    /// A round with no rows yet, in [`round_len`](super::GaussianMixture::round_len) words of `storage`.
    ///
    /// # Errors
    /// If `storage` is too short.
    pub fn new_in(model: &GaussianMixtureModel<F, impl AsRef<[u64]>>, storage: S) -> Result<Self> {
        tally::begin(model.0.view(), storage).map(Self)
    }

    allocating_forms! {
        /// Adds rows, with or without weights.
        pub fn add, add_with(&mut self, input: Input) = add_in(scratch_len);
    }

    /// Adds rows, without allocating. After an error, the round is as it was.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// a weight is negative or not finite; if the scratch is too short; or if a sum would overflow.
    pub fn add_in<'a>(
        &mut self,
        input: impl IntoInput<'a, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, input) = (&mut self.borrowed_mut(), input.into());
        compiled!(F, exec, |model: &mut GaussianMixtureRound<F, &mut [u64]>,
                            input: Input<'_, F>,
                            scratch: &mut [u64]| {
            let (dims, own) = (model.0.header().0, tally::write(&mut model.0));
            let piece = Piece::new(dims, input, scratch, exec)?;
            let (Totals { moments, .. }, new_head) = piece.totals(dims, own.model, scratch, exec);
            let (head, sums) = own.sums.split_at_mut(HEAD);
            let mut room = Ok(());
            dims.in_rounds().beside(dims.in_totals(), |to, from| {
                room = room.and_then(|()| tally::check_sums(&sums[to], &moments[from]));
            });
            room.and_then(|()| tally::add(head, &new_head))?;
            dims.in_rounds()
                .beside(dims.in_totals(), |to, from| tally::add_unchecked(&mut sums[to], &moments[from]));
            Ok(())
        })
    }

    /// Adds the rows of another round of the same model.
    ///
    /// # Errors
    /// If `other` began from another model, or a sum would overflow.
    pub fn merge(&mut self, other: &GaussianMixtureRound<F, impl AsRef<[u64]>>) -> Result<()> {
        tally::merge(&mut self.0, other.0.view())
    }

    /// Gives the model the most likely parameters for the rows added, if any were, and begins the next round.
    pub fn advance(&mut self, exec: Exec<'_>) {
        let (dims, own) = (self.0.header().0, tally::write(&mut self.0));
        let mut model = Payload::<F>::carve(own.model, dims);
        let (head, sums) = own.sums.split_at_mut(HEAD);
        if head[1] > 0.0 {
            dims.in_rounds().beside(dims.in_totals(), |from, to| sums.copy_within(from, to.start));
            model.maximize::<f64, false>(dims, sums, (&mut [], 0.0), exec);
            model.seen[0] = finite(F::of(head[1]));
        }
        // The sums have served, and outnumber the values of a covariance.
        model.factor(dims, skerry_core::bytemuck::cast_slice_mut(own.sums), exec.alone());
        own.sums.fill(0.0);
    }
}

impl Dims {
    const fn round_sums_len(self) -> usize {
        product(&[self.components, self.in_rounds().len()]).saturating_add(HEAD)
    }

    pub(super) const fn round_len<F: Float>(self) -> usize {
        Tally::len(Payload::<F>::len(self), self.round_sums_len())
    }
}

impl<F: Float> Summed<F> for Dims {
    const ROUND_KIND: ModelKind = ModelKind::GaussianMixtureRound;

    fn sums_len(&self) -> usize {
        self.round_sums_len()
    }
}
