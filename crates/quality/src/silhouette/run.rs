//! The steps of a silhouette: pick the rows, lay them out cluster by cluster, and score a batch at a time.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Float, Input, Job, Result, Rows, Shape, Step, Stream, check, const_sizes, layout,
};
use skerry_kernels::{
    dispatch,
    tile::{panels_len, put_row},
};

use super::{
    Silhouette, SilhouetteFit,
    fit::Outcome,
    sums::{Clusters, TASK_ROWS},
};

/// About how many differences one step squares: a few hundredths of a second.
const STEP_VALUES: usize = 1 << 30;

layout! {
    pub(super) struct Work<F>(scored: usize, columns: usize) {
        /// The scored rows, sorted by label.
        members: [u32; scored],
        /// Their labels.
        labels: [i32; scored],
        /// Their values.
        panels: [F; panels_len::<F>(scored, columns)],
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// The rows that are not noise.
    clustered: usize,
    /// The rows to score.
    scored: usize,
    /// The rows scored so far, once they are laid out.
    done: Option<usize>,
}

impl<F: Float> Algorithm<F> for Silhouette<'_> {
    type State = State;
    type Fit<S: AsRef<[u64]>> = SilhouetteFit<F, S>;

    const_sizes!(F);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("sample", self.sample, 2, usize::MAX)?;
        crate::check_labels(input, self.labels)?;
        let clustered = self.clustered().count();
        Ok(State { clustered, scored: clustered.min(self.sample), done: None })
    }

    fn advance(&self, state: &mut State, job: Job<'_, F>) -> Result<Step> {
        let (rows, exec, scored) = (job.input.rows()?, job.exec, state.scored);
        let (outcome, work) =
            (Outcome::<F>::carve(job.result, scored), Work::carve(job.scratch, scored, rows.columns()));
        let Some(done) = state.done else {
            self.draw(state.clustered, outcome.rows);
            self.lay_out(rows, outcome.rows, work);
            state.done = Some(0);
            return Ok(Step::running("silhouette", 0, scored));
        };

        let tasks = STEP_VALUES / scored.saturating_mul(rows.columns()) / TASK_ROWS;
        let end = scored.min(done + tasks.max(4 * exec.workers()) * TASK_ROWS);
        let clusters = Clusters { labels: work.labels, panels: work.panels };
        let tasks =
            outcome.rows[done..end].chunks(TASK_ROWS).zip(outcome.scores[done..end].chunks_mut(TASK_ROWS));
        exec.for_each(tasks, |(picked, scores)| {
            dispatch!(wide exec, simd => clusters.score(simd, rows, self.labels, picked, scores));
        });
        state.done = Some(end);
        if end < scored {
            return Ok(Step::running("silhouette", end, scored));
        }
        outcome.mean[0] = crate::mean(outcome.scores);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, _: Shape, storage: S) -> SilhouetteFit<F, S> {
        SilhouetteFit { scored: state.scored, storage, float: PhantomData }
    }
}

impl Silhouette<'_> {
    /// The rows that are not noise.
    fn clustered(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.labels).filter(|(_, label)| **label >= 0).map(|(row, _)| row)
    }

    /// The first row of another cluster than that of `row`.
    fn outsider(&self, row: u32) -> Option<u32> {
        self.clustered().find(|&other| self.labels[other as usize] != self.labels[row as usize])
    }

    /// Fills `picked` with ascending rows of at least two clusters.
    fn draw(&self, clustered: usize, picked: &mut [u32]) {
        crate::sample::draw(self.clustered(), clustered, picked, Stream::new(self.seed));
        let first = picked[0];
        if picked.iter().all(|&row| self.labels[row as usize] == self.labels[first as usize]) {
            picked[0] = self.outsider(first).unwrap_or(first);
            picked.sort_unstable();
        }
    }

    fn lay_out<F: Float>(&self, rows: Rows<'_, F>, picked: &[u32], work: Work<'_, F>) {
        work.members.copy_from_slice(picked);
        work.members.sort_unstable_by_key(|&row| (self.labels[row as usize], row));
        work.panels[panels_len::<F>(picked.len(), rows.columns()) - F::WIDE * rows.columns()..].fill(F::ZERO);
        for (index, &row) in work.members.iter().enumerate() {
            work.labels[index] = self.labels[row as usize];
            put_row(work.panels, index, rows.row(row as usize));
        }
    }
}
