//! Expectation–maximisation from one start.

use skerry_core::{
    Exec, Float, Known, Rows, Shape,
    scope::{Branch, branch, pruned},
    scratch::{all_of, any_of, product, take, take_ref, words},
};

use super::{
    Covariance,
    fit::{Outcome, Summary},
    likelihood::{Likelihood, Partial},
    model::{Dims, Payload},
    pass::{LARGEST_PART, PassInput, Totals},
};
use crate::{KMeans, KMeansFit, order, weights::Weights};

/// The iterations without a new high after which the likelihood is taken to be lost in rounding.
const PATIENCE: usize = 10;

/// Totals in `f64`.
pub(super) const WIDE_TOTALS: Branch = branch("mixture totals in f64");

/// Whether there are too many `rows` to sum in their own float.
#[inline]
pub(super) const fn has_wide_totals(rows: usize) -> bool {
    rows > LARGEST_PART
}

/// The words of a fit's scratch. Its stages take turns in it:
///
/// | Stage | From the front | At the back |
/// | --- | --- | --- |
/// | Splitting | The scratch of k-means | Its result |
/// | Taking the split | The model, the labels | The result of k-means |
/// | Starting, iterating | The model, the labels, the [`Totals`] | |
/// | Sorting | The model, the unsorted parameters, their order | |
/// | Scoring | The model, each row's label and log-density, the workers' panels | |
pub(super) const fn scratch_len<F: Float>(dims: Dims, shape: Shape, workers: usize) -> usize {
    let kmeans = KMeans::new(dims.components);
    let (split, labels) = (kmeans.result_len::<F>(shape), words::<i32>(shape.rows));
    let totals = match has_wide_totals(shape.rows) {
        true => Totals::<F, f64>::len(dims, shape.rows, workers),
        false => Totals::<F, F>::len(dims, shape.rows, workers),
    };
    let beside_the_model = any_of(&[
        all_of(&[labels, any_of(&[split, totals])]),
        all_of(&[words::<F>(product(&[dims.components, dims.width()])), words::<u32>(dims.components)]),
        all_of(&[words::<[F; 2]>(shape.rows), dims.scratch_len::<F>(workers)]),
    ]);
    any_of(&[
        all_of(&[kmeans.scratch_len::<F>(shape, workers), split]),
        all_of(&[Payload::<F>::len(dims), beside_the_model]),
    ])
}

/// A restart under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Restart<F> {
    pub summary: Summary<F>,
    highest: Likelihood<F>,
    since_highest: usize,
}

impl<F: Float> Restart<F> {
    pub fn new(components: usize) -> Self {
        Self { summary: Summary::new(components), highest: Likelihood::ZERO, since_highest: 0 }
    }

    /// Counts an iteration that began at this `likelihood`.
    #[inline(never)]
    pub fn record(&mut self, likelihood: &Likelihood<F>, changed: bool, tolerance: F) {
        let is_first = self.summary.iterations == 0;
        self.since_highest += 1;
        if is_first || likelihood.gain(&self.highest) > F::ZERO {
            (self.highest, self.since_highest) = (*likelihood, 0);
        }
        let is_level = !is_first && likelihood.gain(&self.summary.likelihood).abs() < tolerance;
        self.summary.converged =
            is_level || (self.since_highest >= PATIENCE && tolerance > F::ZERO) || !changed;
        (self.summary.likelihood, self.summary.iterations) = (*likelihood, self.summary.iterations + 1);
    }
}

/// The rows of one restart. Each step takes the scratch.
pub(super) struct Steps<'a, F: Float, K> {
    pub covariance: Covariance,
    pub regularization: Option<F>,
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    /// The words of the model, at the front of the scratch.
    pub model_len: usize,
    pub exec: Exec<'a, K>,
}

// Each step keeps its own frame, off the stack beneath k-means, which a chip has little of.
impl<F: Float, K: Known> Steps<'_, F, K> {
    #[inline(always)]
    fn dims(&self, components: usize) -> Dims {
        Dims { components, columns: self.rows.columns(), covariance: self.covariance }.known(self.exec)
    }

    /// Copies the centres and the labels of a `split`, and returns how many clusters it has.
    #[inline(never)]
    pub fn take_split(&self, split: &KMeansFit<F, &[u64]>, scratch: &mut [u64]) -> usize {
        let (dims, (words, mut rest)) = (self.dims(split.clusters()), scratch.split_at_mut(self.model_len));
        words.fill(0);
        let (parameters, model) = (Payload::<F>::of(words, dims, self.exec).parameters, split.model());
        for (component, own) in parameters.chunks_exact_mut(dims.width()).enumerate() {
            own[1..1 + dims.columns].copy_from_slice(model.centers().row(component));
        }
        take(&mut rest, self.rows.len()).copy_from_slice(split.labels());
        dims.components
    }

    /// One M step: from the labels that were taken, if it `is_start`, or else after an E step. Returns the likelihood
    /// that the E step found, and whether anything changed.
    #[inline(always)]
    pub fn step(&self, components: usize, is_start: bool, scratch: &mut [u64]) -> (Likelihood<F>, bool) {
        match has_wide_totals(self.rows.len()) {
            false => self.step_in::<F>(components, is_start, scratch),
            true if self.exec.reaches::<WIDE_TOTALS>() => self.step_in::<f64>(components, is_start, scratch),
            true => pruned(),
        }
    }

    #[inline(never)]
    fn step_in<T: Float>(
        &self,
        components: usize,
        is_start: bool,
        scratch: &mut [u64],
    ) -> (Likelihood<F>, bool) {
        let (dims, exec, (words, mut rest)) =
            (self.dims(components), self.exec, scratch.split_at_mut(self.model_len));
        let mut model = Payload::<F>::of(words, dims, exec);
        let labels = Some(&*take(&mut rest, self.rows.len())).filter(|_| is_start);
        let evidence =
            PassInput { dims, model: model.view(), rows: self.rows, weights: self.weights, labels };
        let totals = evidence.totals(T::ONE, rest, exec);
        let changed = model.maximize::<T, false>(dims, totals.moments, (&mut [], T::ZERO), exec);
        if is_start {
            model.choose_regularization(dims, self.regularization, exec);
            let variances = if dims.covariance == Covariance::Spherical { 1 } else { dims.columns };
            for own in model.parameters.chunks_exact_mut(dims.width()) {
                (0..variances)
                    .for_each(|column| own[dims.variance_at(column)] += model.regularization[column]);
            }
        }
        model.factor(dims, totals.scratch, exec);
        (totals.likelihood, changed)
    }

    /// Puts the components that have rows in their canonical order, and scores every row by them.
    #[inline(never)]
    pub fn settle(&self, summary: &mut Summary<F>, scratch: &mut [u64]) {
        let (before, exec) = (self.dims(summary.components), self.exec);
        let (model, mut rest) = scratch.split_at_mut(self.model_len);
        let (parameters, mut sorting) = (Payload::<F>::of(model, before, exec).parameters, &mut *rest);
        let unsorted = take(&mut sorting, parameters.len());
        unsorted.copy_from_slice(parameters);
        let order = order::by_coordinates(
            before.means(unsorted),
            |index| unsorted[index * before.width()] > F::ZERO,
            take(&mut sorting, before.components),
        );
        let dims = Dims { components: order.len(), ..before };
        // The regularisation comes first, and stays where it is.
        model[words::<F>(dims.columns)..].fill(0);
        let mut model = Payload::<F>::of(model, dims, exec);
        order::gather(Rows::packed(unsorted, dims.width()), order, model.parameters);
        model.factor(dims, rest, exec);

        let scored: &mut [[F; 2]] = take(&mut rest, self.rows.len());
        model.view().score(dims, self.rows, (scored, 1), rest, exec, |panel, lane, row| {
            row[0] = [panel.labels[lane], panel.log_densities[lane]];
        });
        (summary.components, summary.likelihood) = (dims.components, Likelihood::ZERO);
        for (part, scored) in scored.chunks(LARGEST_PART).enumerate() {
            let (mut partial, weights) = (Partial::ZERO, self.weights.known(exec).from(part * LARGEST_PART));
            scored.iter().enumerate().for_each(|(row, own)| partial.add(row, &own[1..], weights));
            summary.likelihood.merge(&partial.finish());
        }
        model.seen[0] = summary.likelihood.weight::<F>() * self.weights.unit;
    }

    /// Makes a settled restart the result.
    #[inline(never)]
    pub fn keep(&self, summary: &Summary<F>, scratch: &[u64], result: &mut [u64]) {
        let outcome = Outcome::<F>::carve(result, self.rows.len(), self.dims(summary.components));
        let scored: &[[F; 2]] = take_ref(&mut &scratch[self.model_len..], self.rows.len());
        outcome.labels.iter_mut().zip(scored).for_each(|(label, [own, _])| *label = own.as_usize() as i32);
        outcome.model.copy_from_slice(&scratch[..outcome.model.len()]);
    }
}
