//! Each member's summed distances to clusters, a block of members at a time. No distance is kept.

mod block;

use block::{BLOCK_ROWS, Block, FIRST_SUM, LAST_SUM, LEAST_MEAN, STRETCH_ROWS};
use skerry_core::{Exec, Float, Input, Known, Metric, Result, Shape, layout, scratch::all_of, try_tasks};
use skerry_kernels::tile::{panels_len, put_row};
use skerry_neighbors::__private::points;

use crate::members::{Members, clusters};

/// About how many differences one step squares: a few hundredths of a second.
const STEP_VALUES: usize = 1 << 30;
/// A given distance takes about as long as so many of those.
const GIVEN_COST: usize = 128;
/// So does a difference under a norm other than the Euclidean one, at worst.
const NORM_COST: usize = 16;

layout! {
    struct Work<F>(metric: Metric, count: usize, columns: usize) {
        /// The members' points, unless those are their rows.
        points: [F; points::copy_len(metric, count, columns)],
        panels: [F; panels_len::<F>(count, metric.point_columns(columns))],
        /// Their least mean distances to the other clusters so far.
        nearest: [F; count],
        /// What each stretch adds for each row of a block.
        findings: [F; count.div_ceil(STRETCH_ROWS), BLOCK_ROWS, 3],
    }
}

/// The clusters that a member is measured against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Against {
    OwnCluster,
    AllClusters,
}

/// The summing, over a run's scratch. Until its block is done, a member's sum is that of its distances from the rows
/// so far of the cluster under way.
pub(crate) struct Sums<'a, F: Float> {
    pub members: Members<'a, F>,
    work: Work<'a, F>,
    input: &'a Input<'a, F>,
    metric: Metric,
}

impl<'a, F: Float> Sums<'a, F> {
    /// The words of scratch for `count` members of an input of `shape`.
    pub const fn len(metric: Metric, count: usize, shape: Shape) -> usize {
        all_of(&[Members::<F>::len(count), Work::<F>::len(metric.of(shape), count, shape.columns)])
    }

    #[inline(always)]
    pub fn new(metric: Metric, count: usize, input: &'a Input<'a, F>, scratch: &'a mut [u64]) -> Self {
        let (shape, (members, rest)) = (input.shape(), Members::split(scratch, count));
        let metric = metric.of(shape);
        Self { members, work: Work::carve(rest, metric, count, shape.columns), input, metric }
    }

    /// Once all are summed against all clusters, each member's least mean distance to another cluster.
    pub fn nearest(&self) -> &[F] {
        self.work.nearest
    }

    /// Sorts the members, whose rows the caller has listed, and packs their points.
    #[inline(never)]
    pub fn lay_out(&mut self, labels: &[i32], exec: Exec<'_, impl Known>) {
        let Self { members, work, input, metric } = self;
        members.sums.fill(F::ZERO);
        work.nearest.fill(F::INFINITY);
        members.sort(labels, input.rows().ok());
        let Ok(rows) = input.rows() else { return };
        let (copied, len) = (points::copy_len(*metric, 1, rows.columns()), work.panels.len());
        work.panels[len - F::WIDE * metric.point_columns(rows.columns())..].fill(F::ZERO);
        for (member, &row) in members.rows.iter().enumerate() {
            let copy = &mut work.points[member * copied..][..copied];
            put_row(work.panels, member, points::of_row(*metric, rows.row(row as usize), copy, exec));
        }
    }

    /// Sums a step's worth of the members after those that are `done`, and returns how many are then.
    pub fn advance(
        &mut self,
        mut done: usize,
        against: Against,
        exec: Exec<'_, impl Known>,
    ) -> Result<usize> {
        let cost = match self.input.shape().columns {
            0 => GIVEN_COST,
            columns if self.metric.known(exec).norm().is_squared() => columns,
            columns => columns.saturating_mul(NORM_COST),
        };
        let (count, mut budget) = (self.members.rows.len(), STEP_VALUES);
        while done < count && budget > 0 {
            let last = if against == Against::OwnCluster { self.members.cluster_of(done).end } else { count };
            let end = self.sum_block(done, last, exec)?;
            budget = budget.saturating_sub((last - done).saturating_mul(end - done).saturating_mul(cost));
            done = end;
        }
        Ok(done)
    }

    /// Measures a block of members from `start` against all of them from there up to `count`, and returns its end.
    #[inline(never)]
    fn sum_block(&mut self, start: usize, count: usize, exec: Exec<'_, impl Known>) -> Result<usize> {
        let own = self.members.cluster_of(start);
        let members = start..own.end.min(start + BLOCK_ROWS);
        let stretch = |index: usize| start.max(index * STRETCH_ROWS)..count.min((index + 1) * STRETCH_ROWS);
        let stretches = start / STRETCH_ROWS..count.div_ceil(STRETCH_ROWS);

        // Each member's summed distance to the cluster that its stretches have reached: at first its own.
        let mut sums = [F::ZERO; BLOCK_ROWS];
        sums[..members.len()].copy_from_slice(&self.members.sums[members.clone()]);
        let block = Block {
            source: &self.input.source,
            metric: self.metric,
            picked: members.clone(),
            rows: self.members.rows,
            labels: self.members.labels,
            points: self.work.points,
            panels: self.work.panels,
        };
        let findings = &mut self.work.findings.as_chunks_mut::<3>().0[..stretches.end * BLOCK_ROWS];
        let visit = |(index, (received, findings)): (usize, (&mut [F], &mut [[F; 3]]))| {
            block.visit(stretch(index), received, findings, exec)
        };
        try_tasks!(
            exec,
            self.members
                .sums
                .chunks_mut(STRETCH_ROWS)
                .zip(findings.chunks_mut(BLOCK_ROWS))
                .enumerate()
                .skip(stretches.start),
            visit
        )?;

        let nearest = &mut self.work.nearest[members.clone()];
        for (index, findings) in findings.chunks(BLOCK_ROWS).enumerate().skip(stretches.start) {
            let mut parts = clusters(self.members.labels, stretch(index));
            for (part, slot) in [(parts.next(), FIRST_SUM), (parts.last(), LAST_SUM)] {
                let Some(part) = part else { continue };
                let whole = self.members.cluster_of(part.start);
                for (at, nearest) in nearest.iter_mut().enumerate() {
                    *nearest = nearest.min(findings[at][LEAST_MEAN]);
                    sums[at] += findings[at][slot];
                    if part.end == own.end {
                        self.members.sums[start + at] = core::mem::replace(&mut sums[at], F::ZERO);
                    } else if part.end == whole.end {
                        *nearest = nearest
                            .min(core::mem::replace(&mut sums[at], F::ZERO) / F::of_usize(whole.len()));
                    }
                }
            }
        }
        if let Ok(rows) = self.input.rows() {
            // Equal rows add up their distances in other orders, but must get the same bits.
            let values = |member: usize| rows.row(self.members.rows[member] as usize);
            for member in
                members.clone().filter(|&member| member > own.start && values(member) == values(member - 1))
            {
                self.members.sums[member] = self.members.sums[member - 1];
                self.work.nearest[member] = self.work.nearest[member - 1];
            }
        }
        if members.end == own.end {
            for (nearest, sum) in
                self.work.nearest[own.end..count].iter_mut().zip(&mut self.members.sums[own.end..])
            {
                *nearest = nearest.min(core::mem::replace(sum, F::ZERO) / F::of_usize(own.len()));
            }
        }
        Ok(members.end)
    }
}
