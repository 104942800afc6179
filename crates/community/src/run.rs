//! The steps of a Leiden run: link the rows, index them if a model is kept, and find the communities.

use core::marker::PhantomData;

use skerry_affinities::__private::Distinct;
use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Shape, Step,
    bytemuck::cast_slice_mut,
    compiled_steps, const_sizes, finished,
    scope::{Branch, branch},
};

use crate::{
    Leiden, LeidenFit,
    fit::{Outcome, Summary},
    linking::{LINKING, Linking},
    model::Payload,
    optimizer::Optimizer,
};

pub(crate) const MODEL: Branch = branch("Leiden model");

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    linking: Linking,
    /// The index's own state, for as long as one is still to be built.
    index: Option<Option<usize>>,
    optimizer: Optimizer,
    summary: Summary,
}

impl<F: Float> Algorithm<F> for Leiden {
    type State = State;
    type Fit<S: AsRef<[u64]>> = LeidenFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Leiden);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        let (linking, index) =
            (Linking::begin(self, input)?, self.neighbor_options.keep_model.then_some(None));
        Ok(State { linking, index, optimizer: Optimizer::default(), summary: Summary::default() })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        Self::check_graph(input, exec)
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (source, shape, exec) = (job.input.source, state.linking.distinct.shape(), job.exec);
        let has_model = exec.reaches::<MODEL>() && self.neighbor_options.keep_model;
        let model_len = if has_model { self.header(shape).len::<F>() } else { 0 };
        let Outcome { labels, model } = Outcome::carve(job.result, job.input.shape().rows, model_len);
        let labels: &mut [u32] = cast_slice_mut(labels);
        if let Some(index) = state.index.as_mut().filter(|_| has_model && state.linking.can_lend()) {
            let step = self.index(index, &state.linking.distinct, Job { result: model, ..job })?;
            state.index = state.index.filter(|_| step != Step::Done);
            return Ok(if step == Step::Done { Step::running("neighbours", 0, 1) } else { step });
        } else if exec.reaches::<LINKING>() && !state.linking.is_done() {
            return state.linking.advance(self, (source, labels), job.scratch, exec);
        }

        let (graph, places, scratch) = state.linking.split(self, source, job.scratch);
        let Some(mut partition) = state.optimizer.advance(self, graph, scratch, exec) else {
            return Ok(Step::running("communities", state.optimizer.iterations, self.iterations));
        };
        if places.is_none() {
            labels.iter_mut().zip(0..).for_each(|(vertex, row)| *vertex = row);
        }
        if has_model {
            // Vertices first appear among the rows in the order of the distinct rows, whose labels the model holds.
            let (kept, places) =
                (Payload::carve(model, self.header(shape).sizes::<F>()).labels, places.unwrap_or_default());
            let mut firsts = (0..).zip(&*labels);
            kept.fill(0);
            for (kept, &place) in kept.iter_mut().zip(places) {
                *kept = firsts.find(|&(_, &vertex)| vertex == place).map_or(0, |(row, _)| row);
            }
            partition.label(labels);
            kept[..places.len()].iter_mut().for_each(|row| *row = labels[*row as usize] as i32);
        } else {
            partition.label(labels);
        }
        state.summary = Summary {
            clusters: partition.count,
            quality: partition.quality,
            iterations: state.optimizer.iterations,
        };
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, shape: Shape, storage: S) -> LeidenFit<F, S> {
        let header = self.neighbor_options.keep_model.then(|| self.header(state.linking.distinct.shape()));
        LeidenFit { rows: shape.rows, summary: state.summary, header, storage, float: PhantomData }
    }
}

impl Leiden {
    /// A step of indexing the `distinct` rows, into the model that is the job's result.
    #[inline(never)]
    fn index<F: Float>(
        &self,
        state: &mut Option<usize>,
        distinct: &Distinct,
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let result = Payload::carve(job.result, self.header(distinct.shape()).sizes::<F>()).index;
        distinct.lend(job.input.source, job.scratch, |input, scratch| {
            finished!(self.neighbor_options.index(self.seed).step_inside(
                state,
                input,
                (result, scratch),
                job.exec
            ));
            Ok(Step::Done)
        })
    }
}
