//! The steps of OPTICS.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Shape, Step, check, compiled_steps, const_sizes, finished,
};
use skerry_neighbors::{
    __private::{Frontier, Taken},
    CoreDistances, Knn,
};

use super::{Optics, OpticsFit, fit::Outcome};
use crate::input::check_input;

/// The rows that one step puts in order.
const STEP_ROWS: usize = 256;

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub enum State<F: Float> {
    Cores(Option<<CoreDistances as Algorithm<F>>::State>),
    Copies(Option<<Knn as Algorithm<F>>::State>),
    /// The steps done.
    Building(usize),
    /// The rows in order.
    Walking(usize),
    Done {
        clusters: usize,
        valleys: usize,
    },
}

impl<F: Float> Algorithm<F> for Optics {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = OpticsFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Optics);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        input.refuse_weights()?;
        check_input(input, self.metric, false)?;
        self.check()?;
        check::rows(input.shape().rows, self.min_samples)?;
        self.cores().begin(input).map(Some).map(State::Cores)
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (input, exec, shape) = (job.input, job.exec, job.input.shape());
        let (outcome, frontier) =
            (Outcome::<F>::carve(job.result, shape.rows), Frontier::new(self.metric, shape));
        let radius = F::of(self.max_eps).min(F::max_value());
        match state {
            State::Cores(inner) => {
                let cores = finished!(self.cores().step_inside(
                    inner,
                    input,
                    self.cores().split(input, job.scratch),
                    exec
                ));
                for (core, &distance) in outcome.core_distances.iter_mut().zip(cores.distances()) {
                    *core = if distance <= radius { distance } else { F::INFINITY };
                }
                *state = State::Copies(None);
            }
            State::Copies(inner) => {
                let nearest = finished!(self.nearest().step_inside(
                    inner,
                    input,
                    self.nearest().split(input, job.scratch),
                    exec
                ));
                let others = nearest.indices().iter().zip(nearest.distances());
                for ((original, row), (&other, &distance)) in
                    outcome.originals.iter_mut().zip(0..).zip(others)
                {
                    *original = if distance == F::ZERO { other.min(row) } else { row };
                }
                *state = State::Building(0);
            }
            State::Building(step) => {
                frontier.build(*step, &input, job.scratch, exec)?;
                *step += 1;
                if *step == frontier.build_steps() {
                    *state = State::Walking(0);
                }
            }
            State::Walking(place) if *place < shape.rows => {
                let turns = *place..shape.rows.min(*place + STEP_ROWS);
                frontier.walk(
                    turns,
                    radius,
                    (&input, job.scratch),
                    exec,
                    &mut |Taken { row, offer, rounding, .. }| {
                        outcome.roundings[row] = rounding.0;
                        outcome.ordering[*place] = row as u32;
                        *place += 1;
                        (outcome.predecessors[row], outcome.reachability[row]) =
                            offer.map_or((-1, F::INFINITY), |(source, distance)| (source as i32, distance));
                        outcome.core_distances[row]
                    },
                )?;
                return Ok(Step::running("ordering", *place, shape.rows));
            }
            _ => {
                let (clusters, valleys) = self.extract(outcome, job.scratch);
                *state = State::Done { clusters, valleys };
                return Ok(Step::Done);
            }
        }
        Ok(Step::running("ordering", 0, shape.rows))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> OpticsFit<F, S> {
        let (clusters, valleys) =
            if let State::Done { clusters, valleys } = *state { (clusters, valleys) } else { (0, 0) };
        OpticsFit { options: *self, rows: shape.rows, clusters, valleys, storage, float: PhantomData }
    }
}
