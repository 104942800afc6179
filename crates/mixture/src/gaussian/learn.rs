//! Learning from a stream: online EM (Cappé and Moulines, 2009), with the model itself as the past's statistics.

use skerry_core::{
    Exec, Float, Input, Result, Storage, allocating_forms, check, layout,
    scratch::{any_of, product},
};

use super::{
    GaussianMixtureModel,
    factors::Factoring,
    model::{Carries, Dims, Payload, PayloadRef},
    pass::{Evidence, HEAD, Pass, totals_len},
};
use crate::{
    forgetting::{Shares, follows},
    tally::check_room,
    weights::{Weights, piece},
};

layout! {
    /// All that one iteration needs beside the model.
    pub(super) struct Lesson<F>(dims: Dims, rows: usize, workers: usize) {
        totals: [f64; totals_len(dims)],
        scratch: [u64; any_of(&[Pass::<F>::len(dims, rows, workers), product(&[workers, Factoring::<F>::len(dims)])])],
    }
}

impl<'s, F: Float> Lesson<'s, F> {
    /// Checks a piece of a stream, and sums it under `model`.
    pub fn new(
        dims: Dims,
        model: &[u64],
        input: Input<'_, F>,
        scratch: &'s mut [u64],
        exec: Exec<'_>,
    ) -> Result<Self> {
        let (rows, weights) = piece(input)?;
        check::length("columns", rows.columns(), dims.columns)?;
        check::buffer("scratch", scratch.len(), Self::len(dims, rows.len(), exec.workers()))?;
        rows.check(exec)?;
        let weights = Weights::new(weights);
        let evidence = Evidence { dims, model: PayloadRef::carve(model, dims), rows, weights, labels: None };
        Ok(Self::of(evidence, weights.unit.as_f64(), scratch, exec))
    }

    /// Sums the `evidence`, counted `gain` times.
    pub fn of(evidence: Evidence<'_, F>, gain: f64, scratch: &'s mut [u64], exec: Exec<'_>) -> Self {
        let lesson = Self::carve(scratch, evidence.dims, evidence.rows.len(), exec.workers());
        lesson.totals.fill(0.0);
        evidence.add_to(lesson.totals, gain, lesson.scratch, exec);
        lesson
    }
}

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureModel<F, S> {
    /// The words of scratch that learning from so many `rows` needs on so many `workers`.
    /// [`GaussianMixture::learning_scratch_len`](super::GaussianMixture::learning_scratch_len) gives it at compile
    /// time.
    pub fn learning_scratch_len(&self, rows: usize, workers: usize) -> usize {
        Lesson::<F>::len(self.0.header(), rows, workers)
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
        /// Each call factors the covariances anew, so batches are cheaper than single rows.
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
    pub fn learn_in<'a>(
        &mut self,
        input: impl Into<Input<'a, F>>,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (dims, past) = (self.0.header(), self.seen().as_f64());
        let lesson = Lesson::new(dims, self.0.words(), input.into(), scratch, exec)?;
        if lesson.totals[1] > 0.0 {
            let resting_size = self.changing().1.resting_size[0].as_f64();
            self.payload().hold_resting(dims, &mut lesson.totals[HEAD..], resting_size);
            let (mut model, carries) = self.changing();
            let before = model.parameters.iter().map(|parameter| past * parameter.as_f64());
            check_room(before.chain(lesson.totals[1..].iter().copied()))?;
            model.maximize(dims, lesson.totals, Some(carries));
            model.factor(dims, lesson.scratch, exec);
        }
        Ok(())
    }

    /// Makes the model count as so many `rows` against what it learns next. Capping [`seen`](Self::seen) lets it
    /// follow a drift.
    ///
    /// A mode that pauses is kept, as in [`KMeansModel::count_as`](crate::KMeansModel::count_as). A component's size
    /// is its weight times `seen`, so the weights of small ones may rise. A tied covariance is that of the active
    /// components.
    pub fn count_as(&mut self, rows: F) -> Result<()> {
        check::range("rows", rows.as_f64(), 0.0, F::LARGEST_INPUT.as_f64())?;
        let (dims, seen) = (self.0.header(), self.seen());
        let (mut model, carries) = self.changing();
        (model.seen[0], carries.seen[0]) = (rows, F::ZERO);
        if rows < seen {
            let size = |own: &[F]| own[0].as_f64() * seen.as_f64();
            let shares = Shares::new(model.parameters.chunks_exact(dims.width()).map(size), rows.as_f64());
            carries.resting_size[0] = F::of(shares.resting_size());
            if shares.is_uneven {
                for own in model.parameters.chunks_exact_mut(dims.width()) {
                    own[0] = F::of(shares.of(size(own)) / rows.as_f64()).min(F::ONE);
                }
                model.set_offsets(dims);
            }
        }
        Ok(())
    }

    fn changing(&mut self) -> (Payload<'_, F>, Carries<'_, F>) {
        let (dims, (words, carries)) = (self.0.header(), self.0.words_and_carries());
        (Payload::carve(words, dims), Carries::carve(carries, dims))
    }
}

impl<F: Float> PayloadRef<'_, F> {
    /// Clears the `moments`, all but the share, of each resting component that is not to follow the mean of its new rows.
    /// Distances are Mahalanobis's, by that component.
    #[inline(never)]
    fn hold_resting(&self, dims: Dims, moments: &mut [f64], resting_size: f64) {
        let means = dims.means(self.parameters);
        for (component, moments) in moments.chunks_exact_mut(dims.moments_len()).enumerate() {
            let firsts = dims.firsts(moments);
            let past = self.seen[0].as_f64() * self.parameters[component * dims.width()].as_f64();
            let share = firsts[dims.columns];
            if share == 0.0 || past + share >= resting_size {
                continue;
            }
            let squared_length = |offset: &dyn Fn(usize) -> f64| {
                let whitened = |i| {
                    self.inverse_row(dims, component, i).map(|(j, value)| value.as_f64() * offset(j)).sum()
                };
                (0..dims.columns).map(whitened).map(|value: f64| value * value).sum::<f64>()
            };
            let gap = |other| squared_length(&|j| (means.row(other)[j] - means.row(component)[j]).as_f64());
            let gaps = (0..dims.components).filter(|&other| other != component).map(gap);
            if !follows(squared_length(&|j| firsts[j] / share), dims.columns as f64, gaps) {
                moments.fill(0.0);
                moments[dims.firsts_at() + dims.columns] = share;
            }
        }
    }
}
