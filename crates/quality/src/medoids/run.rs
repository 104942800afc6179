//! The steps of finding medoids: sum each row's distances within its cluster, and list the least.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Shape, Step, check, compiled_steps, const_sizes,
    scratch::take,
};
use skerry_kernels::sort::sort_by;

use super::{Medoids, MedoidsFit, angular, fit::Outcome};
use crate::{
    labels::{self, clustered},
    members::{Members, clusters},
    sums::{Against, Sums},
};

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// The rows that are not noise.
    clustered: usize,
    /// The rows summed so far, once they are laid out.
    done: Option<usize>,
    /// The rows in the result.
    listed: usize,
}

impl<F: Float> Algorithm<F> for Medoids<'_> {
    type State = State;
    type Fit<S: AsRef<[u64]>> = MedoidsFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Medoids<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("per_cluster", self.per_cluster, 1, usize::MAX)?;
        self.metric.check_input(input)?;
        labels::check(input, self.labels)?;
        Ok(State { clustered: clustered(self.labels).count(), done: None, listed: 0 })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        labels::check_values(input, self.labels, self.metric, exec)
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (count, exec) = (state.clustered, job.exec);
        if count == 0 {
            return Ok(Step::Done);
        }
        if state.done.is_none() {
            let (members, _) = Members::<F>::split(job.scratch, count);
            members.rows.iter_mut().zip(clustered(self.labels)).for_each(|(slot, row)| *slot = row);
        }
        let (metric, mut done) = (self.metric.of(job.input.shape()).known(exec), 0);
        if metric.is_angular() {
            let (mut members, scratch) = Members::split(job.scratch, count);
            match state.done {
                None => members.sort(self.labels, None),
                Some(from) => {
                    done = angular::advance(&mut members, from, (metric, job.input.rows()?), scratch, exec);
                }
            }
        } else {
            let mut sums = Sums::new(metric, count, &job.input, job.scratch);
            match state.done {
                None => sums.lay_out(self.labels, exec),
                Some(from) => done = sums.advance(from, Against::OwnCluster, exec)?,
            }
        }
        state.done = Some(done);
        if done < count {
            return Ok(Step::running("medoids", done, count));
        }
        state.listed = self.list(&Members::<F>::split(job.scratch, count).0, job.result);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, _: Shape, storage: S) -> MedoidsFit<F, S> {
        MedoidsFit { listed: state.listed, storage, float: PhantomData }
    }
}

impl Medoids<'_> {
    /// Writes the `members` of each cluster that have the least sums to `result`, and returns how many those are.
    #[inline(never)]
    fn list<F: Float>(&self, members: &Members<'_, F>, result: &mut [u64]) -> usize {
        // The members are ranked where the outcome's rows will be.
        let (order, mut listed) = (take::<u32>(&mut &mut *result, members.rows.len()), 0);
        for cluster in clusters(members.labels, 0..members.rows.len()) {
            let ranked = &mut order[listed..][..cluster.len()];
            ranked.iter_mut().zip(cluster).for_each(|(slot, member)| *slot = member as u32);
            sort_by(ranked, |&a, &b| {
                let (a, b) = (a as usize, b as usize);
                Float::total_cmp(&members.sums[a], &members.sums[b])
                    .then(members.rows[a].cmp(&members.rows[b]))
            });
            listed += ranked.len().min(self.per_cluster);
        }
        let Outcome { rows, labels, mean_distances, .. } = Outcome::<F>::carve(result, listed);
        for ((row, label), mean) in rows.iter_mut().zip(labels).zip(mean_distances) {
            let member = *row as usize;
            let others = members.cluster_of(member).len() - 1;
            (*row, *label) = (members.rows[member], members.labels[member]);
            *mean = members.sums[member] / F::of_usize(others.max(1));
        }
        listed
    }
}
