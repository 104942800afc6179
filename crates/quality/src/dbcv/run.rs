//! The steps of DBCV: core distances, each cluster's spanning tree, and the separations.

use core::{marker::PhantomData, ops::Range};

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Metric, Result, Shape, Step, Stream, check, compiled_steps,
    const_sizes, layout,
    scratch::{round_up, take, words},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{panels_len, put_row},
};
use skerry_neighbors::__private::{Keys, points};

use super::{Dbcv, DbcvFit, Outcome};
use crate::{
    labels::{self, clustered},
    members::{Members, clusters},
};

/// The pairs of one step, and the members of one task.
const STEP_PAIRS: usize = 1 << 23;
const TASK_MEMBERS: usize = 16;

layout! {
    pub(super) struct Work<F>(count: usize, columns: usize, workers: usize) {
        members: [u64; Members::<F>::len(count)],
        points: [F; count, columns],
        panels: [F; panels_len::<F>(count, columns)],
        cores: [F; count],
        /// Each member's edge in its tree, or its lightest one to the tree so far; and the member at its end.
        weights: [F; count],
        parents: [u32; count],
        /// Each member's edges in its tree; 0 until it joins.
        degrees: [u32; count],
        separations: [F; count],
        locals: [u64; workers, words::<F>(round_up(count, F::WIDE))],
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// The rows that are not noise.
    clustered: usize,
    /// The members that the three passes have done, once they are laid out.
    done: Option<usize>,
    /// The member that joined a tree last.
    newest: usize,
}

impl<F: Float> Algorithm<F> for Dbcv<'_> {
    type State = State;
    type Fit<S: AsRef<[u64]>> = DbcvFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Dbcv<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        check::count("sample", self.sample, 2, usize::MAX)?;
        self.metric.check(input.rows()?.columns())?;
        labels::check_several(input, self.labels)?;
        Ok(State { clustered: clustered(self.labels).count(), done: None, newest: 0 })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        labels::check_values(input, self.labels, self.metric, exec)
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, count, exec) = (job.input.rows()?, state.clustered.min(self.sample), job.exec);
        let (metric, columns) = (self.metric.known(exec), self.metric.point_columns(rows.columns()));
        let mut work = Work::<F>::carve(job.scratch, count, columns, exec.workers());
        let mut members = Members::<F>::carve(core::mem::take(&mut work.members), count);
        let Some(done) = state.done else {
            crate::sample::draw(
                clustered(self.labels),
                state.clustered,
                members.rows,
                Stream::new(self.seed),
            );
            members.sort(self.labels, None);
            work.panels.fill(F::ZERO);
            for (member, (point, &row)) in
                work.points.chunks_exact_mut(columns).zip(&*members.rows).enumerate()
            {
                points::place(metric, rows.slice(row as usize..row as usize + 1), point, exec.alone());
                put_row(work.panels, member, point);
            }
            work.weights.fill(F::INFINITY);
            work.degrees.fill(0);
            state.done = Some(0);
            return Ok(Step::running("DBCV", 0, 3 * count));
        };
        let (pass, first) = (done / count, done % count);
        let todo = first..count.min(first + STEP_PAIRS.div_ceil(count).max(8 * TASK_MEMBERS));
        let space = Space { metric, points: work.points, panels: work.panels, columns };
        match pass {
            0 => for_each(work.cores, todo.clone(), work.locals, exec, &|member, local| {
                core_distance(
                    space.distances(member, members.cluster_of(member), local, exec),
                    rows.columns(),
                )
            }),
            1 => {
                let mut trees = Trees {
                    cores: work.cores,
                    weights: work.weights,
                    parents: work.parents,
                    degrees: work.degrees,
                };
                for turn in todo.clone() {
                    let cluster = members.cluster_of(turn);
                    let newest = if turn == cluster.start { turn } else { state.newest };
                    state.newest = trees.grow(
                        newest,
                        cluster.clone(),
                        space.distances(newest, cluster, work.locals, exec),
                    );
                }
            }
            _ => for_each(work.separations, todo.clone(), work.locals, exec, &|member, local| {
                let own = members.cluster_of(member);
                let others = [0..own.start, own.end..count].into_iter().filter(|_| work.degrees[member] > 1);
                others.fold(F::INFINITY, |least, others| {
                    let inner = space
                        .distances(member, others.clone(), local, exec)
                        .iter()
                        .zip(others)
                        .filter(|&(_, other)| work.degrees[other] > 1);
                    inner.fold(least, |least, (&distance, other)| {
                        least.min(distance.max(work.cores[other]).max(work.cores[member]))
                    })
                })
            }),
        }
        state.done = Some(done + todo.len());
        if done + todo.len() < 3 * count {
            return Ok(Step::running("DBCV", done + todo.len(), 3 * count));
        }
        let mean = clusters(members.labels, 0..count)
            .map(|cluster| cluster.len() as f64 * work.validity(cluster))
            .sum::<f64>()
            / count as f64;
        Outcome::carve(job.result).score[0] = F::of(mean * state.clustered as f64 / rows.len() as f64);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &State, _: Shape, storage: S) -> DbcvFit<F, S> {
        DbcvFit { storage, float: PhantomData }
    }
}

impl<F: Float> Work<'_, F> {
    /// A cluster's (p − s) / max(p, s).
    fn validity(&self, cluster: Range<usize>) -> f64 {
        let edges = || cluster.clone().skip(1);
        let longest = |edges: &mut dyn Iterator<Item = usize>| {
            edges.map(|member| self.weights[member].as_f64()).reduce(f64::max)
        };
        let is_inner =
            |&member: &usize| self.degrees[member] > 1 && self.degrees[self.parents[member] as usize] > 1;
        // A tree with no inner edge has only its others to go by.
        let sparseness = longest(&mut edges().filter(is_inner)).or_else(|| longest(&mut edges()));
        let separation =
            self.separations[cluster].iter().fold(f64::INFINITY, |least, own| least.min(own.as_f64()));
        let sparseness = sparseness.filter(|&sparseness| sparseness != separation && separation.is_finite());
        sparseness.map_or(0.0, |sparseness| (separation - sparseness) / separation.max(sparseness))
    }
}

/// The members' points.
#[derive(Clone, Copy)]
struct Space<'a, F> {
    metric: Metric,
    points: &'a [F],
    panels: &'a [F],
    columns: usize,
}

impl<F: Float> Space<'_, F> {
    /// The distances from a `member` to some `others`, in a worker's words.
    #[inline(never)]
    fn distances<'l>(
        &self,
        member: usize,
        others: Range<usize>,
        mut local: &'l mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> &'l [F] {
        let (first, point) =
            (others.start / F::WIDE * F::WIDE, &self.points[member * self.columns..][..self.columns]);
        let keys = take::<F>(&mut local, round_up(others.end - first, F::WIDE));
        let (panels, norm) = (
            self.panels[first * self.columns..].chunks_exact(F::WIDE * self.columns),
            self.metric.norm().known(exec),
        );
        dispatch!(exec, simd => for (keys, panel) in keys.chunks_exact_mut(F::WIDE).zip(panels) {
            store(norm.panel_keys(simd, point, panel), keys);
        });
        let keys = &mut keys[others.start - first..others.end - first];
        self.metric.finish(keys, exec);
        keys
    }
}

/// Writes what `value` gives for some `members`.
fn for_each<F: Float>(
    values: &mut [F],
    members: Range<usize>,
    locals: &mut [u64],
    exec: Exec<'_, impl Known>,
    value: &(dyn Fn(usize, &mut [u64]) -> F + Sync),
) {
    let tasks = values[members.clone()].chunks_mut(TASK_MEMBERS).zip(members.step_by(TASK_MEMBERS));
    exec.for_each_with(locals, tasks, |(values, first), local| {
        values.iter_mut().zip(first..).for_each(|(own, member)| *own = value(member, local));
    });
}

/// The core distance of a row with these `distances` to its cluster. Those of 0, as to itself, add nothing.
fn core_distance<F: Float>(distances: &[F], columns: usize) -> F {
    let apart = || distances.iter().map(|distance| distance.as_f64()).filter(|&distance| distance > 0.0);
    // Relative to the nearest, no power overflows.
    let Some(nearest) = apart().reduce(f64::min) else { return F::ZERO };
    let power = |ratio: f64| {
        (0..=columns.ilog2())
            .rev()
            .fold(1.0, |power: f64, bit| power * power * if columns >> bit & 1 == 1 { ratio } else { 1.0 })
    };
    let sum: f64 = apart().map(|distance| power(nearest / distance)).sum();
    F::of(nearest * Float::powf((distances.len() - 1) as f64 / sum, 1.0 / columns as f64))
}

/// The clusters' trees, which grow by Prim's algorithm from their first members.
struct Trees<'a, F> {
    cores: &'a [F],
    weights: &'a mut [F],
    parents: &'a mut [u32],
    degrees: &'a mut [u32],
}

impl<F: Float> Trees<'_, F> {
    /// Offers the `cluster` its `distances` to the `newest` member, and returns the one that joins next. Weights often
    /// tie, and then the earlier member counts at either end, as in the `hdbscan` package.
    fn grow(&mut self, newest: usize, cluster: Range<usize>, distances: &[F]) -> usize {
        let mut lightest = (F::INFINITY, newest);
        for (member, &distance) in
            cluster.clone().zip(distances).skip(1).filter(|&(member, _)| self.degrees[member] == 0)
        {
            let offer = (distance.max(self.cores[member]).max(self.cores[newest]), newest as u32);
            if offer < (self.weights[member], self.parents[member]) {
                (self.weights[member], self.parents[member]) = offer;
            }
            lightest =
                if self.weights[member] < lightest.0 { (self.weights[member], member) } else { lightest };
        }
        if lightest.1 != newest {
            self.degrees[lightest.1] = 1;
            self.degrees[self.parents[lightest.1] as usize] += 1;
        } else if cluster.len() <= 2 {
            // A tree of only leaves has its first member stand for it.
            self.degrees[cluster.start] = 2;
        }
        lightest.1
    }
}
