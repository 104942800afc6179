//! The steps of BIRCH: summing up, merging the leaves, indexing them, and labelling the rows.

use skerry_core::{
    __private::number_by_first_row,
    Algorithm, Branches, Float, Input, Job, Known, NOISE, Result, Rows, Shape, Step, compiled_steps,
    const_sizes, finished, layout,
    scratch::{any_of, min},
};
use skerry_neighbors::Index;

use super::{
    Birch, BirchFit, BirchSummary,
    fit::Outcome,
    summary,
    tree::{Counters, Plan},
};
use crate::{Cut, CutModel, Linkage, Method, Placement, placement::Payload};

const WARD: Linkage = Linkage::new(Method::Ward);

/// The rows that a step sums up or labels.
const STEP_ROWS: usize = 1 << 15;

layout! {
    /// The scratch once the leaves are in the result.
    struct Work(leaves: usize, nested: usize) {
        labels: [i32; leaves],
        nested: [u64; nested],
    }
}

pub(super) const fn branches<F: Float>(plan: Plan) -> Branches {
    WARD.branches::<F>(plan.shape()).with_all(Placement::new(&[]).branches::<F>(plan.shape()), true)
}

pub(super) const fn scratch_len<F: Float>(plan: Plan, rows: usize, workers: usize) -> usize {
    let nested = nested_len::<F>(plan.shape(), rows, workers);
    any_of(&[summary::len::<F>(plan), Work::len(plan.leaves, nested)])
}

const fn nested_len<F: Float>(leaves: Shape, rows: usize, workers: usize) -> usize {
    any_of(&[
        WARD.scratch_len::<F>(leaves, workers),
        Placement::new(&[]).scratch_len::<F>(leaves, workers),
        Placement::new(&[]).model_scratch_len::<F>(leaves, min(rows, STEP_ROWS), workers),
    ])
}

#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Summing { done: usize },
    Merging(Option<<Linkage as Algorithm<F>>::State>),
    Indexing(Option<<Index as Algorithm<F>>::State>),
    Labeling { done: usize },
}

/// How far a [`Birch`] has come.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage<F>,
    growth: Counters<F>,
    clusters: usize,
}

impl Birch {
    #[inline(never)]
    fn sum_up<F: Float>(
        &self,
        state: &mut State<F>,
        done: usize,
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (shape, end) = (job.input.shape(), job.input.shape().rows.min(done + STEP_ROWS));
        let mut summary = BirchSummary::new(self.plan_for(shape), state.growth, job.scratch);
        let weights = job.input.weights.map(|weights| &weights[done..end]);
        summary.add_checked(job.input.rows()?.slice(done..end), weights, job.exec);
        (state.growth, state.stage) = (summary.growth(), Stage::Summing { done: end });
        if end == shape.rows {
            let leaves = summary.leaves()?;
            let outcome = Outcome::<F>::carve(job.result, shape.rows, leaves.shape());
            outcome
                .centers
                .iter_mut()
                .zip(leaves.rows()?.iter().flatten())
                .for_each(|(to, &from)| *to = from);
            outcome.weights.copy_from_slice(leaves.weights.unwrap_or_default());
            state.stage = Stage::Merging(None);
        }
        Ok(Step::running("summing up", end, shape.rows))
    }
}

impl<F: Float> Algorithm<F> for Birch {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = BirchFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Birch);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        input.refuse_start()?;
        let growth = self.check(input.rows()?.columns())?;
        skerry_core::check::rows(input.shape().rows, self.clusters.unwrap_or(1))?;
        Ok(State { stage: Stage::Summing { done: 0 }, growth, clusters: 0 })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        if let Stage::Summing { done } = state.stage {
            return self.sum_up(state, done, job);
        }
        let (rows, exec) = (job.input.rows()?, job.exec);
        let shape = Shape::new(state.growth.leaves, rows.columns());
        let outcome = Outcome::<F>::carve(job.result, rows.len(), shape);
        let work = Work::carve(job.scratch, shape.rows, nested_len::<F>(shape, rows.len(), exec.workers()));
        let (input, scratch) = (Input::from(Rows::packed(outcome.centers, shape.columns)), work.nested);
        match &mut state.stage {
            Stage::Merging(merging) => {
                let (leaves, buffers) = (input.weighted(outcome.weights), (outcome.dendrogram, scratch));
                let dendrogram = finished!(WARD.step_inside(merging, leaves, buffers, exec));
                let cut =
                    self.clusters.map_or(Cut::Suggested, |clusters| Cut::Clusters(clusters.min(shape.rows)));
                state.clusters = dendrogram.cut_in(cut, work.labels)?;
                state.stage = Stage::Indexing(None);
            }
            Stage::Indexing(indexing) => {
                finished!(Placement::new(work.labels).step_inside(
                    indexing,
                    input,
                    (outcome.model, scratch),
                    exec
                ));
                state.stage = Stage::Labeling { done: 0 };
            }
            Stage::Summing { done } | Stage::Labeling { done } => {
                let (header, batch) =
                    (Placement::new(&[]).header(shape), *done..rows.len().min(*done + STEP_ROWS));
                let labels = &mut outcome.labels[batch.clone()];
                CutModel::new(header, &*outcome.model).label(
                    rows.slice(batch.clone()),
                    labels,
                    scratch,
                    exec,
                )?;
                *done = batch.end;
                if *done < rows.len() {
                    return Ok(Step::running("labelling", *done, rows.len()));
                }
                let leaf_labels =
                    &mut Payload::carve(outcome.model, header.sizes::<F>()).labels[..shape.rows];
                renumber(outcome.labels, leaf_labels, &mut work.labels[..state.clusters]);
                return Ok(Step::Done);
            }
        }
        Ok(Step::running("labelling", 0, rows.len()))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> BirchFit<F, S> {
        let (leaves, threshold) = (Shape::new(state.growth.leaves, shape.columns), state.growth.limit.sqrt());
        BirchFit { rows: shape.rows, leaves, clusters: state.clusters, threshold, storage }
    }
}

/// Numbers the clusters by their first rows. One whose leaves are nearest to no row comes last.
fn renumber(labels: &mut [i32], leaf_labels: &mut [i32], renumbered: &mut [i32]) {
    let with_rows = number_by_first_row(labels, renumbered) as i32;
    renumbered.iter_mut().filter(|new| **new == NOISE).zip(with_rows..).for_each(|(new, next)| *new = next);
    leaf_labels.iter_mut().for_each(|label| *label = renumbered[*label as usize]);
}
