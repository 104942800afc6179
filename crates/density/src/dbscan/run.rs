//! The steps of DBSCAN.

use skerry_core::{
    Algorithm, Error, Float, Input, Job, Known, Result, Rows, Shape, Step, check, compiled_steps,
    const_sizes, finished, layout,
    scope::pruned,
    scratch::{all_of, any_of, take},
};
use skerry_neighbors::{
    __private::join::{Built, Join},
    Index, Metric,
};

use super::{
    CHOOSING, Dbscan, DbscanFit,
    fit::Outcome,
    search::{Pass, Search, Searching},
};
use crate::{
    KDistances,
    input::check_input,
    model::{self, MODEL, Payload},
};

layout! {
    struct Indexing<F>(metric: Metric, shape: Shape, workers: usize) {
        core_rows: [F; shape.rows, shape.columns],
        scratch: [u64; model::index(metric).scratch_len::<F>(shape, workers)],
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage<F>,
    eps: F,
    slots: usize,
    cores: usize,
    clusters: usize,
}

#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Choosing(Option<<KDistances as Algorithm<F>>::State>),
    Building(Built<F>),
    Searching(Built<F>, Pass),
    Indexing(Option<<Index as Algorithm<F>>::State>),
}

impl Dbscan {
    /// The words of scratch of the stage that needs the most.
    pub(super) const fn stages_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let (join, curve) = (Join::new(self.metric, shape), self.curve());
        let choosing = all_of(&[curve.result_len::<F>(shape), curve.scratch_len::<F>(shape, workers)]);
        let searching = any_of(&[join.scratch_len::<F>(workers), Searching::len(&join, workers)]);
        any_of(&[
            if self.eps.is_none() { choosing } else { 0 },
            all_of(&[join.store_len::<F>(), searching]),
            if self.keep_model { Indexing::<F>::len(self.metric, shape, workers) } else { 0 },
        ])
    }

    /// The shape of the rows in the model. With no core row, it holds one row of noise.
    fn model_shape<F: Float>(state: &State<F>, shape: Shape) -> Shape {
        Shape::new(state.cores.max(1), shape.columns)
    }

    /// Copies the core rows and their labels, to be indexed.
    #[inline(never)]
    fn start_model<F: Float>(&self, state: &State<F>, job: Job<'_, F, impl Known>) -> Result<()> {
        let (rows, shape) = (job.input.rows()?, Self::model_shape(state, job.input.shape()));
        let outcome = Outcome::carve(job.result, state.slots, self.model_len::<F>(shape));
        outcome.model.fill(0);
        let model = Payload::<F>::carve(outcome.model, self.dims(shape));
        let copies = Indexing::<F>::carve(job.scratch, self.metric, shape, job.exec.workers()).core_rows;
        let cores = if state.cores == 0 { &[0] } else { &outcome.core_rows[..state.cores] };
        for ((&row, copy), label) in
            cores.iter().zip(copies.chunks_exact_mut(shape.columns)).zip(model.labels)
        {
            copy.copy_from_slice(rows.row(row as usize));
            *label = outcome.labels[row as usize];
        }
        model.reaches[0] = state.eps;
        Ok(())
    }
}

impl<F: Float> Algorithm<F> for Dbscan {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = DbscanFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Dbscan);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let shape = input.shape();
        check_input(input, self.metric, self.keep_model)?;
        check::count("min_samples", self.samples(shape), 1, usize::MAX)?;
        check::limit("rows", self.slots(shape), Shape::MAX_ROWS)?;
        let eps = F::of(self.eps.unwrap_or(0.0)).min(F::max_value());
        let stage = match self.eps {
            Some(given) => {
                check::positive("eps", given)?;
                Stage::Building(Join::new(self.metric, shape).begin(eps))
            }
            None if input.weights.is_some() => {
                return Err(Error::Unsupported("sample weights need a given eps"));
            }
            None => Stage::Choosing(Some(self.curve().begin(input)?)),
        };
        Ok(State { stage, eps, slots: self.slots(shape), cores: 0, clusters: 0 })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (input, exec, shape) = (job.input, job.exec, job.input.shape());
        let (join, model_shape) =
            (Join::new(self.metric, shape).known(exec), Self::model_shape(state, shape));
        match &mut state.stage {
            Stage::Choosing(inner) if exec.reaches::<CHOOSING>() => {
                state.eps = finished!(self.curve().step_inside(
                    inner,
                    input,
                    self.curve().split(input, job.scratch),
                    exec
                ))
                .eps();
                state.stage = Stage::Building(join.begin(state.eps));
            }
            Stage::Building(built) => {
                let (result, scratch) = job.scratch.split_at_mut(join.store_len::<F>());
                if let step @ Step::Running(_) =
                    join.build(built, job.result, Job { input, result, scratch, exec })?
                {
                    return Ok(step);
                }
                state.stage = Stage::Searching(*built, Pass::Count(0));
            }
            Stage::Searching(built, pass) => {
                let (store, scratch) = job.scratch.split_at_mut(join.store_len::<F>());
                let mut outcome = Outcome::carve(job.result, join.slots(), 0);
                let search = Search {
                    pairs: &join.pairs(built, &input, store, exec)?,
                    weights: input.weights,
                    min_samples: self.samples(shape),
                };
                let work = Searching::carve(scratch, &join, exec.workers());
                if let step @ Step::Running(_) = search.advance(pass, &mut outcome, work) {
                    return Ok(step);
                }
                let numbers = take(&mut &mut *job.scratch, join.slots());
                (state.cores, state.clusters) = outcome.number(shape.rows, numbers);
                if !(exec.reaches::<MODEL>() && self.keep_model) {
                    return Ok(Step::Done);
                }
                self.start_model(state, job)?;
                state.stage = Stage::Indexing(None);
            }
            Stage::Indexing(inner) if exec.reaches::<MODEL>() => {
                let model = Outcome::carve(job.result, join.slots(), self.model_len::<F>(model_shape)).model;
                let result = Payload::<F>::carve(model, self.dims(model_shape)).index;
                let Indexing { core_rows, scratch } =
                    Indexing::<F>::carve(job.scratch, self.metric, model_shape, exec.workers());
                let input = Rows::packed(core_rows, shape.columns).into();
                finished!(model::index(self.metric).step_inside(inner, input, (result, scratch), exec));
                return Ok(Step::Done);
            }
            _ => pruned(),
        }
        Ok(Step::running("index", 1, 1))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> DbscanFit<F, S> {
        DbscanFit {
            rows: shape.rows,
            slots: state.slots,
            cores: state.cores,
            clusters: state.clusters,
            eps: state.eps,
            min_samples: self.samples(shape),
            model: self.keep_model.then(|| self.dims(Self::model_shape(state, shape))),
            storage,
        }
    }
}
