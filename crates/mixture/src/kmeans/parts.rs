//! The sums of a large input: each part of the rows collects its changes, and those are added in order.

use skerry_core::{
    Exec, Float, Known, Parts, Rows, Shape, layout,
    scratch::{max, min},
};
use skerry_kernels::{dispatch, simd::*};

use super::sums::{PART_ROWS, Sums};
use crate::weights::Weights;

/// The label of a row that is in no sum.
const UNCOUNTED: i32 = -1;

/// Parts have enough rows that their sums take far less room than they do.
const fn parts(rows: usize, clusters: usize) -> Parts {
    Parts::new(rows, max(PART_ROWS, clusters.saturating_mul(16)), 32)
}

/// At least the sums of all the parts, for any number of clusters up to `clusters`.
const fn part_sums(rows: usize, clusters: usize) -> usize {
    let most = parts(rows, 1).capacity().saturating_mul(clusters);
    min(most, clusters.saturating_add(rows / 16))
}

layout! {
    pub(super) struct PartSums<F>(shape: Shape, clusters: usize) {
        /// The cluster whose sum each row is in.
        counted: [i32; shape.rows],
        /// What each part changes in the [`Sums`], for the clusters that it has `touched`.
        part_gaps: [F; part_sums(shape.rows, clusters), shape.columns],
        part_weights: [F; part_sums(shape.rows, clusters)],
        part_counts: [i32; part_sums(shape.rows, clusters)],
        touched: [u8; part_sums(shape.rows, clusters)],
    }
}

impl<F: Float> PartSums<'_, F> {
    /// Notes that the sums are empty.
    pub fn count_none(&mut self) {
        self.counted.fill(UNCOUNTED);
    }

    /// Moves the rows whose label has changed to their new sums.
    pub fn update(
        &mut self,
        sums: &mut Sums<'_, F>,
        rows: Rows<'_, F>,
        weights: Weights<'_, F>,
        labels: &[i32],
        centers: Rows<'_, F>,
        exec: Exec<'_, impl Known>,
    ) {
        let (clusters, columns) = (centers.len(), centers.columns());
        let parts = parts(rows.len(), clusters);
        let touched = &mut self.touched[..parts.count() * clusters];
        touched.fill(0);
        let tallies = self.part_weights.chunks_mut(clusters).zip(self.part_counts.chunks_mut(clusters));
        let changes =
            self.part_gaps.chunks_mut(clusters * columns).zip(tallies).zip(touched.chunks_mut(clusters));
        let tasks = self.counted.chunks_mut(parts.size()).zip(changes).enumerate();
        exec.for_each(tasks, |(part, (counted, ((gaps, (totals, counts)), touched)))| {
            let first = part * parts.size();
            let mut change = Change { centers, sums: Sums { gaps, weights: totals, counts }, touched };
            let (rows, weights) =
                (exec.known_rows(rows.slice(first..first + counted.len())), weights.known(exec));
            dispatch!(exec, simd => change.collect(simd, rows, weights.from(first), &labels[first..], counted));
        });

        for (index, _) in touched.iter().enumerate().filter(|(_, touched)| **touched != 0) {
            let cluster = index % clusters;
            let gaps = sums.gaps[cluster * columns..][..columns].iter_mut();
            gaps.zip(&self.part_gaps[index * columns..]).for_each(|(sum, &part)| *sum += part);
            sums.weights[cluster] += self.part_weights[index];
            sums.counts[cluster] += self.part_counts[index];
        }
    }
}

/// What one part changes.
struct Change<'a, F: Float> {
    centers: Rows<'a, F>,
    sums: Sums<'a, F>,
    touched: &'a mut [u8],
}

impl<F: Float> Change<'_, F> {
    #[inline(always)]
    fn collect(
        &mut self,
        simd: impl Simd,
        rows: Rows<'_, F>,
        weights: Weights<'_, F>,
        labels: &[i32],
        counted: &mut [i32],
    ) {
        const RUN: usize = 32;
        for (run, (counted, labels)) in counted.chunks_mut(RUN).zip(labels.chunks(RUN)).enumerate() {
            let mut changed = 0u32;
            for (bit, (counted, label)) in counted.iter().zip(labels).enumerate() {
                changed |= u32::from(counted != label) << bit;
            }
            for bit in set_bits(changed.into()).filter(|_| HAS_VECTORS && changed != u32::MAX) {
                prefetch_all(simd, rows.row(run * RUN + bit));
            }
            for bit in set_bits(changed.into()) {
                let (row, weight) = (rows.row(run * RUN + bit), weights.at(run * RUN + bit));
                let before = core::mem::replace(&mut counted[bit], labels[bit]);
                if weight > F::ZERO {
                    self.add(labels[bit] as usize, row, weight, 1);
                    if before != UNCOUNTED {
                        self.add(before as usize, row, weight, -1);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, cluster: usize, row: &[F], weight: F, sign: i32) {
        // Written only once, because the parts' flags share cache lines.
        if self.touched[cluster] == 0 {
            self.touched[cluster] = 1;
            self.sums.gaps[cluster * row.len()..][..row.len()].fill(F::ZERO);
            (self.sums.weights[cluster], self.sums.counts[cluster]) = (F::ZERO, 0);
        }
        self.sums.add(cluster, row, self.centers.row(cluster), weight, sign);
    }
}
