//! Expectation–maximisation from one start.

use skerry_core::{
    Exec, Float, Result, Rows, Shape, layout,
    scratch::{any_of, take, take_ref, words as words_of},
};

use super::{
    Covariance, GaussianMixture, GaussianMixtureModel,
    fit::{Outcome, Summary},
    learn::Lesson,
    model::{Dims, Payload, PayloadRef},
    pass::{Evidence, mean_log_likelihood},
};
use crate::{
    KMeans, KMeansFit, order,
    weights::{Weights, finite},
};

/// The iterations without a new high after which the likelihood is taken to be lost in rounding.
const PATIENCE: usize = 10;

layout! {
    pub(super) struct Work<F>(options: &GaussianMixture, shape: Shape, workers: usize) {
        model: [u64; Payload::<F>::len(options.dims(shape.columns))],
        unsorted: [F; options.components, options.dims(shape.columns).width()],
        order: [u32; options.components],
        /// The result of k-means, and at the end each row's label and log-density.
        per_row: [u64; any_of(&[
            KMeans::new(options.components).result_len::<F>(shape),
            words_of::<[F; 2]>(shape.rows),
        ])],
        scratch: [u64; any_of(&[
            KMeans::new(options.components).scratch_len::<F>(shape, workers),
            Lesson::<F>::len(options.dims(shape.columns), shape.rows, workers),
        ])],
    }
}

/// A restart under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Climb {
    pub summary: Summary,
    highest: f64,
    since_highest: usize,
}

impl Climb {
    pub fn new(components: usize) -> Self {
        let summary = Summary { components, log_likelihood: f64::MIN, ..Summary::default() };
        Self { summary, highest: f64::MIN, since_highest: 0 }
    }
}

/// The rows and the buffers of one restart.
pub(super) struct Steps<'a, F: Float> {
    pub options: &'a GaussianMixture,
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    pub work: Work<'a, F>,
    pub exec: Exec<'a>,
}

// Each step keeps its own frame, off the stack beneath k-means, which a chip has little of.
impl<F: Float> Steps<'_, F> {
    fn dims(&self, components: usize) -> Dims {
        self.options.components(components).dims(self.rows.columns())
    }

    /// Makes a component of each cluster.
    #[inline(never)]
    pub fn start_from(&mut self, split: &KMeansFit<F, &[u64]>) -> Climb {
        let (dims, options, exec) = (self.dims(split.clusters()), self.options, self.exec);
        self.work.model.fill(0);
        let parameters = Payload::<F>::carve(self.work.model, dims).parameters;
        for (own, center) in parameters.chunks_exact_mut(dims.width()).zip(split.model().centers().iter()) {
            own[1..=dims.columns].copy_from_slice(center);
        }
        let (lesson, mut model) = self.pass(dims, Some(split.labels()));
        model.maximize(dims, lesson.totals, None);
        model.choose_regularization(dims, options.regularization);
        for own in model.parameters.chunks_exact_mut(dims.width()) {
            let variances = if dims.covariance == Covariance::Spherical { 1 } else { dims.columns };
            (0..variances).for_each(|column| own[dims.variance_at(column)] += model.regularization[column]);
        }
        model.factor(dims, lesson.scratch, exec);
        Climb::new(dims.components)
    }

    /// One E step and one M step.
    #[inline(never)]
    pub fn iterate(&mut self, climb: &mut Climb) {
        let (dims, tolerance, exec) =
            (self.dims(climb.summary.components), self.options.tolerance, self.exec);
        let (lesson, mut model) = self.pass(dims, None);
        let log_likelihood = mean_log_likelihood(lesson.totals);
        let changed = model.maximize(dims, lesson.totals, None);
        model.factor(dims, lesson.scratch, exec);

        climb.since_highest = if log_likelihood > climb.highest { 0 } else { climb.since_highest + 1 };
        climb.highest = climb.highest.max(log_likelihood);
        let gain = log_likelihood - core::mem::replace(&mut climb.summary.log_likelihood, log_likelihood);
        let stalled = gain.abs() < tolerance || (climb.since_highest >= PATIENCE && tolerance > 0.0);
        climb.summary.converged = stalled || !changed;
        climb.summary.iterations += 1;
    }

    /// Sums the rows under the model, or by their `labels`.
    fn pass(&mut self, dims: Dims, labels: Option<&[i32]>) -> (Lesson<'_, F>, Payload<'_, F>) {
        let model = PayloadRef::carve(self.work.model, dims);
        let evidence = Evidence { dims, model, rows: self.rows, weights: self.weights, labels };
        (Lesson::of(evidence, 1.0, self.work.scratch, self.exec), Payload::carve(self.work.model, dims))
    }

    /// Puts the components that have rows in their canonical order, and scores every row by them.
    #[inline(never)]
    pub fn settle(&mut self, summary: Summary) -> Result<Summary> {
        let (before, Work { model: words, unsorted, order, per_row, scratch }) =
            (self.dims(summary.components), &mut self.work);
        let model = PayloadRef::<F>::carve(words, before);
        let unsorted = &mut unsorted[..model.parameters.len()];
        unsorted.copy_from_slice(model.parameters);
        let order = order::by_coordinates(
            before.means(unsorted),
            |index| unsorted[index * before.width()] > F::ZERO,
            order,
        );
        let dims = Dims { components: order.len(), ..before };
        // The regularisation comes first, and stays where it is.
        words[words_of::<F>(dims.columns)..].fill(0);
        let mut model = Payload::<F>::carve(words, dims);
        order::gather(Rows::packed(unsorted, dims.width()), order, model.parameters);
        model.factor(dims, scratch, self.exec);

        let scored: &mut [[F; 2]] = take(&mut &mut **per_row, self.rows.len());
        GaussianMixtureModel::new(dims, &**words).score(
            self.rows,
            ("rows", scored, 1),
            scratch,
            self.exec,
            |panel, lane, row| {
                row[0] = [panel.labels[lane], panel.log_densities[lane]];
            },
        )?;
        let (mut weight, mut sum) = (0.0, 0.0);
        for (row, [_, log_density]) in scored.iter().enumerate() {
            weight += self.weights.at(row).as_f64();
            sum += self.weights.at(row).as_f64() * log_density.as_f64();
        }
        let (log_likelihood, weight) = (finite(sum / weight), weight * self.weights.unit.as_f64());
        Payload::<F>::carve(words, dims).seen[0] = F::of(weight);
        Ok(Summary { components: dims.components, log_likelihood, weight, ..summary })
    }

    /// Makes a settled restart the result.
    #[inline(never)]
    pub fn keep(&self, summary: Summary, result: &mut [u64]) {
        let outcome = Outcome::<F>::carve(result, self.rows.len(), self.dims(summary.components));
        let scored: &[[F; 2]] = take_ref(&mut &*self.work.per_row, self.rows.len());
        outcome.labels.iter_mut().zip(scored).for_each(|(label, [own, _])| *label = own.as_usize() as i32);
        outcome.score[0] = finite(F::of(summary.log_likelihood));
        outcome.model.copy_from_slice(&self.work.model[..outcome.model.len()]);
    }
}
