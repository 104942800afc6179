//! The steps of a silhouette: pick the rows, lay them out cluster by cluster, and score a block at a time.

use core::{cmp::Ordering, marker::PhantomData};

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Shape, Step, Stream, check, compiled_steps,
    const_sizes, layout, scratch::round_up, try_tasks,
};
use skerry_kernels::{
    dispatch,
    tile::{panels_len, put_row},
};

use super::{
    Silhouette, SilhouetteFit,
    fit::Outcome,
    sums::{BLOCK_ROWS, Block, FIRST_SUM, LAST_SUM, LEAST_MEAN, STRETCH_ROWS, Samples, clusters},
};

/// About how many differences one step squares: a few hundredths of a second.
const STEP_VALUES: usize = 1 << 30;
/// A given distance takes about as long as so many of those.
const GIVEN_COST: usize = 128;

layout! {
    pub(super) struct Work<F>(scored: usize, columns: usize) {
        /// The scored rows, sorted by label and then by their values.
        members: [u32; scored],
        /// Their labels.
        labels: [i32; scored],
        /// Their values.
        panels: [F; panels_len::<F>(scored, columns)],
        /// Their summed distances from the rows so far of the cluster under way.
        received: [F; round_up(scored, F::WIDE)],
        /// Their least mean distances to the clusters before that.
        nearest: [F; scored],
        /// What each stretch adds for each row of a block.
        findings: [F; scored.div_ceil(STRETCH_ROWS), BLOCK_ROWS, 3],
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
    compiled_steps!(F, Silhouette<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("sample", self.sample, 2, usize::MAX)?;
        Samples::of(input)?;
        crate::check_labels(input, self.labels)?;
        let clustered = self.clustered().count();
        Ok(State { clustered, scored: clustered.min(self.sample), done: None })
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let job = job.erased();
        let (samples, exec, scored) = (Samples::of(&job.input)?, job.exec, state.scored);
        let columns = job.input.shape().columns;
        let (outcome, mut work) =
            (Outcome::<F>::carve(job.result, scored), Work::carve(job.scratch, scored, columns));
        let Some(done) = state.done else {
            self.draw(state.clustered, outcome.rows);
            self.lay_out(samples, outcome.rows, work);
            state.done = Some(0);
            return Ok(Step::running("silhouette", 0, scored));
        };

        let cost = if columns == 0 { GIVEN_COST } else { columns };
        let goal = scored.min(done + 1 + STEP_VALUES / (scored - done).saturating_mul(cost));
        let mut end = done;
        while end < goal {
            end = work.score_block(samples, end, outcome.rows, outcome.scores, exec)?;
        }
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

impl<F: Float> Work<'_, F> {
    /// Scores a block of members from `start`, into the `scores` of the `picked` rows, and returns its end.
    fn score_block(
        &mut self,
        samples: Samples<'_, F>,
        start: usize,
        picked: &[u32],
        scores: &mut [F],
        exec: Exec<'_>,
    ) -> Result<usize> {
        let (labels, count) = (&*self.labels, self.labels.len());
        let cluster_of = |member: usize| {
            let label = labels[member];
            labels.partition_point(|&other| other < label)..labels.partition_point(|&other| other <= label)
        };
        let own = cluster_of(start);
        let members = start..own.end.min(start + BLOCK_ROWS);
        let stretch = |index: usize| start.max(index * STRETCH_ROWS)..count.min((index + 1) * STRETCH_ROWS);

        // Each member's summed distance to the cluster that its stretches have reached: at first its own.
        let (mut sums, mut within) = ([F::ZERO; BLOCK_ROWS], [F::ZERO; BLOCK_ROWS]);
        sums[..members.len()].copy_from_slice(&self.received[members.clone()]);
        let block = Block {
            samples,
            picked: &self.members[members.clone()],
            members: self.members,
            labels,
            panels: self.panels,
        };
        let (findings, first) = (self.findings.as_chunks_mut::<3>().0, start / STRETCH_ROWS);
        let visit = |(index, (received, findings)): (usize, (&mut [F], &mut [[F; 3]]))| dispatch!(wide exec, simd => block.visit(simd, stretch(index), received, findings));
        try_tasks!(
            exec,
            self.received
                .chunks_mut(STRETCH_ROWS)
                .zip(findings.chunks_mut(BLOCK_ROWS))
                .enumerate()
                .skip(first),
            visit
        )?;

        let nearest = &mut self.nearest[members.clone()];
        for (index, findings) in findings.chunks(BLOCK_ROWS).enumerate().skip(first) {
            let mut parts = clusters(labels, stretch(index));
            for (part, slot) in [(parts.next(), FIRST_SUM), (parts.last(), LAST_SUM)] {
                let Some(part) = part else { continue };
                let whole = cluster_of(part.start);
                for (at, nearest) in nearest.iter_mut().enumerate() {
                    *nearest = nearest.min(findings[at][LEAST_MEAN]);
                    sums[at] += findings[at][slot];
                    if part.end == own.end {
                        within[at] = core::mem::replace(&mut sums[at], F::ZERO);
                    } else if part.end == whole.end {
                        *nearest = nearest
                            .min(core::mem::replace(&mut sums[at], F::ZERO) / F::of_usize(whole.len()));
                    }
                }
            }
        }
        let place = |member: usize| picked.partition_point(|&row| row < self.members[member]);
        let values = |member: usize| samples.values(self.members[member]);
        for ((member, &b), sum) in members.clone().zip(&*nearest).zip(within) {
            // A row alone in its cluster has no mean distance within it.
            let a = (own.len() > 1).then(|| sum / F::of_usize(own.len() - 1));
            scores[place(member)] =
                if member > own.start && values(member).is_some() && values(member) == values(member - 1) {
                    // Equal rows add up their distances in other orders, but must get the same bits.
                    scores[place(member - 1)]
                } else {
                    a.filter(|&a| a != b).map_or(F::ZERO, |a| (b - a) / a.max(b))
                };
        }
        if members.end == own.end {
            for (nearest, sum) in self.nearest.iter_mut().zip(&mut *self.received).skip(own.end) {
                *nearest = nearest.min(core::mem::replace(sum, F::ZERO) / F::of_usize(own.len()));
            }
        }
        Ok(members.end)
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

    fn lay_out<F: Float>(&self, samples: Samples<'_, F>, picked: &[u32], work: Work<'_, F>) {
        work.received.fill(F::ZERO);
        work.nearest.fill(F::INFINITY);
        work.members.copy_from_slice(picked);
        let key = |row: u32| (self.labels[row as usize], samples.values(row), row);
        work.members.sort_unstable_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        work.labels
            .iter_mut()
            .zip(&*work.members)
            .for_each(|(label, &row)| *label = self.labels[row as usize]);
        let Samples::Rows(rows) = samples else { return };
        work.panels[panels_len::<F>(picked.len(), rows.columns()) - F::WIDE * rows.columns()..].fill(F::ZERO);
        for (index, &row) in work.members.iter().enumerate() {
            put_row(work.panels, index, rows.row(row as usize));
        }
    }
}
