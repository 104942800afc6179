//! The steps of a silhouette: pick the rows, sum their distances, and score them.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Shape, Step, Stream, check, compiled_steps,
    const_sizes,
};
use skerry_kernels::sort::sort;

use super::{Silhouette, SilhouetteFit, fit::Outcome};
use crate::{
    labels::{self, clustered},
    members::clusters,
    sums::{Against, Sums},
};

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
    compiled_steps!(F, Silhouette<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("sample", self.sample, 2, usize::MAX)?;
        self.metric.check_input(input)?;
        labels::check_several(input, self.labels)?;
        let clustered = clustered(self.labels).count();
        Ok(State { clustered, scored: clustered.min(self.sample), done: None })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        labels::check_values(input, self.labels, self.metric, exec)
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (outcome, scored) = (Outcome::<F>::carve(job.result, state.scored), state.scored);
        let mut sums = Sums::new(self.metric, scored, &job.input, job.scratch);
        let done = match state.done {
            Some(done) => sums.advance(done, Against::AllClusters, job.exec)?,
            None => {
                self.draw(state.clustered, outcome.rows);
                sums.members.rows.copy_from_slice(outcome.rows);
                sums.lay_out(self.labels, job.exec);
                0
            }
        };
        state.done = Some(done);
        if done < scored {
            return Ok(Step::running("silhouette", done, scored));
        }
        score(&sums, outcome);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, _: Shape, storage: S) -> SilhouetteFit<F, S> {
        SilhouetteFit { scored: state.scored, storage, float: PhantomData }
    }
}

fn score<F: Float>(sums: &Sums<'_, F>, outcome: Outcome<'_, F>) {
    let members = &sums.members;
    for cluster in clusters(members.labels, 0..members.rows.len()) {
        for member in cluster.clone() {
            // A row alone in its cluster has no mean distance within it.
            let a = (cluster.len() > 1).then(|| members.sums[member] / F::of_usize(cluster.len() - 1));
            let (b, place) =
                (sums.nearest()[member], outcome.rows.partition_point(|&row| row < members.rows[member]));
            outcome.scores[place] = a.filter(|&a| a != b).map_or(F::ZERO, |a| (b - a) / a.max(b));
        }
    }
    outcome.mean[0] = crate::mean(outcome.scores);
}

impl Silhouette<'_> {
    /// The first row of another cluster than that of `row`.
    fn outsider(&self, row: u32) -> Option<u32> {
        clustered(self.labels).find(|&other| self.labels[other as usize] != self.labels[row as usize])
    }

    /// Fills `picked` with ascending rows of at least two clusters.
    fn draw(&self, count: usize, picked: &mut [u32]) {
        crate::sample::draw(clustered(self.labels), count, picked, Stream::new(self.seed));
        let first = picked[0];
        if picked.iter().all(|&row| self.labels[row as usize] == self.labels[first as usize]) {
            picked[0] = self.outsider(first).unwrap_or(first);
            sort(picked);
        }
    }
}
