//! The steps of a mixture's run: for each restart, split the rows by k-means, iterate, and keep the best.

use core::marker::PhantomData;

use skerry_core::{Algorithm, Float, Input, Job, Known, Result, Shape, Step, Stream, check, const_sizes};

use super::{
    GaussianMixture, GaussianMixtureFit,
    em::{Climb, Steps, Work},
    fit::Summary,
};
use crate::{KMeans, kmeans, weights::Weights};

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F> {
    restart: usize,
    weight_unit: F,
    stage: Stage<F>,
    best: Summary,
}

#[derive(Clone, Copy, Debug)]
enum Stage<F> {
    Starting,
    Splitting(kmeans::State<F>),
    Climbing(Climb),
}

impl<F: Float> Algorithm<F> for GaussianMixture {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = GaussianMixtureFit<F, S>;

    const_sizes!(F);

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
        Ok(State { restart: 0, weight_unit: F::ONE, stage: Stage::Starting, best: Summary::default() })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let job = job.erased();
        let (shape, Job { input, result, scratch, exec }) = (job.input.shape(), job);
        let work = Work::<F>::carve(scratch, self, shape, exec.workers());
        let weights = Weights::in_units(input.weights, state.weight_unit);
        let mut steps = Steps { options: self, rows: input.rows()?, weights, work, exec };
        let kmeans = KMeans::new(self.components)
            .restarts(1)
            .max_iterations(if input.start.is_some() { 1 } else { 100 })
            .seed(Stream::new(self.seed).keyed(state.restart as u64).bits());

        match &mut state.stage {
            Stage::Starting => {
                state.weight_unit = Weights::new(input.weights).unit;
                state.stage = match input.start.filter(|start| start.columns() != shape.columns) {
                    Some(given) => {
                        self.start_at(
                            self.dims(shape.columns),
                            given,
                            steps.work.model,
                            steps.work.scratch,
                            exec,
                        )?;
                        Stage::Climbing(Climb::new(self.components))
                    }
                    None => Stage::Splitting(kmeans.begin(&input)?),
                };
            }
            Stage::Splitting(splitting) => {
                let job = Job { input, result: steps.work.per_row, scratch: steps.work.scratch, exec };
                if kmeans.advance(splitting, job)? == Step::Done {
                    let split = kmeans.conclude(splitting, shape, &*core::mem::take(&mut steps.work.per_row));
                    state.stage = Stage::Climbing(steps.start_from(&split));
                }
            }
            Stage::Climbing(climb)
                if !climb.summary.converged && climb.summary.iterations < self.max_iterations =>
            {
                steps.iterate(climb);
            }
            Stage::Climbing(climb) => {
                let summary = steps.settle(climb.summary)?;
                if state.restart == 0 || summary.log_likelihood > state.best.log_likelihood {
                    steps.keep(summary, result);
                    state.best = summary;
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
        GaussianMixtureFit { rows: shape.rows, dims, summary: state.best, storage, float: PhantomData }
    }
}
