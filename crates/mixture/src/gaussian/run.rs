//! The steps of a mixture's run: for each restart, split the rows by k-means, iterate, and keep the best.

use core::ops::ControlFlow;

use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Shape, Step, Stream, check, compiled_steps, const_sizes,
};

use super::{
    GaussianMixture, GaussianMixtureFit,
    em::{Restart, Steps},
    fit::Summary,
    model::Payload,
};
use crate::{KMeans, kmeans, weights::Weights};

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F> {
    restart: usize,
    weight_unit: F,
    stage: Stage<F>,
    best: Summary<F>,
}

#[derive(Clone, Copy, Debug)]
enum Stage<F> {
    Starting,
    Splitting(Option<kmeans::State<F>>),
    Climbing(Restart<F>),
}

impl<F: Float> Algorithm<F> for GaussianMixture {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = GaussianMixtureFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, GaussianMixture);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let rows = input.rows()?;
        let dims = self.checked_dims(rows.columns())?;
        check::count("restarts", self.restarts, 1, usize::MAX)?;
        check::count("max_iterations", self.max_iterations, 1, usize::MAX)?;
        check::range("tolerance", self.tolerance, 0.0, f64::MAX)?;
        check::rows(rows.len(), self.components)?;
        match input.start {
            Some(means) if means.columns() == dims.columns => {
                check::length("components", means.len(), dims.components)?;
            }
            Some(parameters) => dims.check_table(parameters)?,
            None => {}
        }
        Ok(State { restart: 0, weight_unit: F::ONE, stage: Stage::Starting, best: Summary::new(0) })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, Job { input, result, scratch, exec }) = (job.input.shape(), job);
        let dims = self.dims(shape.columns).known(exec);
        let weights = Weights::in_units(input.weights, state.weight_unit);
        let steps = Steps {
            covariance: dims.covariance,
            regularization: self.regularization.map(F::of),
            rows: input.rows()?,
            weights,
            model_len: Payload::<F>::len(dims),
            exec,
        };
        let kmeans = KMeans::new(self.components)
            .restarts(1)
            .max_iterations(if input.start.is_some() { 1 } else { 100 })
            .seed(Stream::new(self.seed).keyed(state.restart as u64).bits());

        match &mut state.stage {
            Stage::Starting => {
                state.weight_unit = Weights::new(input.weights).unit;
                state.stage = match input.start.filter(|start| start.columns() != shape.columns) {
                    Some(given) => {
                        let (model, scratch) = scratch.split_at_mut(steps.model_len);
                        dims.start_at(given, steps.regularization, model, scratch, exec)?;
                        Stage::Climbing(Restart::new(self.components))
                    }
                    None => Stage::Splitting(None),
                };
            }
            Stage::Splitting(splitting) => {
                let (front, split) = scratch.split_at_mut(scratch.len() - kmeans.result_len::<F>(shape));
                if let ControlFlow::Break(split) =
                    kmeans.step_inside(splitting, input, (split, front), exec)?
                {
                    let components = steps.take_split(&split, front);
                    steps.step(components, true, scratch);
                    state.stage = Stage::Climbing(Restart::new(components));
                }
            }
            Stage::Climbing(climb)
                if !climb.summary.converged && climb.summary.iterations < self.max_iterations =>
            {
                let (likelihood, changed) = steps.step(climb.summary.components, false, scratch);
                // A tolerance above 0 stays so in any float.
                let least = if self.tolerance > 0.0 { F::TINY } else { F::ZERO };
                climb.record(&likelihood, changed, F::of(self.tolerance).max(least));
            }
            Stage::Climbing(Restart { summary, .. }) => {
                steps.settle(summary, scratch);
                if state.restart == 0 || summary.likelihood.gain(&state.best.likelihood) > F::ZERO {
                    steps.keep(summary, scratch, result);
                    state.best = *summary;
                }
                (state.restart, state.stage) = (state.restart + 1, Stage::Starting);
            }
        }
        let restarts = if input.start.is_some() { 1 } else { self.restarts };
        Ok(match state.stage {
            _ if state.restart == restarts => Step::Done,
            Stage::Climbing(climb) if restarts == 1 => {
                Step::running("EM", climb.summary.iterations, self.max_iterations)
            }
            _ => Step::running("EM", state.restart, restarts),
        })
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.restart > 0
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> Self::Fit<S> {
        let dims = self.components(state.best.components).dims(shape.columns);
        GaussianMixtureFit {
            rows: shape.rows,
            dims,
            summary: state.best,
            weight_unit: state.weight_unit,
            storage,
        }
    }
}
