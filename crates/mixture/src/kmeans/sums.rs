//! Each cluster's sum of rows, kept up to date from the rows that change cluster.

use skerry_core::{
    Exec, Float, Parts, Rows, Shape, layout,
    scratch::{max, min},
};
use skerry_kernels::{dispatch, simd::set_bits};

use crate::weights::Weights;
use skerry_core::normalize;

/// The label of a row that is in no sum.
const UNCOUNTED: i32 = -1;

/// Parts have enough rows that their sums take far less room than they do.
const fn parts(rows: usize, clusters: usize) -> Parts {
    Parts::new(rows, max(2048, clusters.saturating_mul(16)), 32)
}

/// At least the sums of all the parts, for any number of clusters up to `clusters`.
const fn part_sums(rows: usize, clusters: usize) -> usize {
    let most = parts(rows, 1).capacity().saturating_mul(clusters);
    min(most, clusters.saturating_add(rows / 16))
}

layout! {
    pub(super) struct Sums<F>(shape: Shape, clusters: usize) {
        /// The cluster whose sum each row is in.
        counted: [i32; shape.rows],
        /// Weighted sums of row − centre, which stay small under a large common offset.
        gaps: [F; clusters, shape.columns],
        weights: [F; clusters],
        /// The rows of each cluster, but for those of weight 0.
        counts: [i32; clusters],
        /// What each part changes in the three above, for the clusters that it has `touched`.
        part_gaps: [F; part_sums(shape.rows, clusters), shape.columns],
        part_weights: [F; part_sums(shape.rows, clusters)],
        part_counts: [i32; part_sums(shape.rows, clusters)],
        touched: [u8; part_sums(shape.rows, clusters)],
    }
}

impl<F: Float> Sums<'_, F> {
    /// Takes every row out.
    pub fn clear(&mut self) {
        self.counted.fill(UNCOUNTED);
        self.gaps.fill(F::ZERO);
        self.weights.fill(F::ZERO);
        self.counts.fill(0);
    }

    /// Moves the rows whose label has changed to their new sums.
    pub fn update(
        &mut self,
        rows: Rows<'_, F>,
        weights: Weights<'_, F>,
        labels: &[i32],
        centers: Rows<'_, F>,
        exec: Exec<'_>,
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
            let mut change = Change { centers, gaps, weights: totals, counts, touched };
            let rows = rows.slice(first..first + counted.len());
            dispatch!(exec, _simd => change.collect(rows, weights.from(first), &labels[first..], counted));
        });

        for (index, _) in touched.iter().enumerate().filter(|(_, touched)| **touched != 0) {
            let cluster = index % clusters;
            let gaps = self.gaps[cluster * columns..][..columns].iter_mut();
            gaps.zip(&self.part_gaps[index * columns..]).for_each(|(sum, &part)| *sum += part);
            self.weights[cluster] += self.part_weights[index];
            self.counts[cluster] += self.part_counts[index];
        }
    }

    /// Moves each centre that has rows to their mean, and returns the sum of the squared moves.
    ///
    /// `mean` is room for one centre.
    pub fn move_centers(&mut self, centers: &mut [F], mean: &mut [F], cosine: bool) -> F {
        let mut moved = F::ZERO;
        let clusters = centers.chunks_exact_mut(mean.len()).zip(self.gaps.chunks_exact_mut(mean.len()));
        for (((center, gaps), &weight), _) in
            clusters.zip(&*self.weights).zip(&*self.counts).filter(|(_, count)| **count > 0)
        {
            for ((mean, &value), &gap) in mean.iter_mut().zip(&*center).zip(&*gaps) {
                *mean = value + gap / weight;
            }
            if cosine && !normalize(mean) {
                continue; // the rows cancel, so every direction is as good
            }
            for ((value, gap), &mean) in center.iter_mut().zip(gaps).zip(&*mean) {
                let step = mean - *value;
                *gap -= weight * step;
                *value = mean;
                moved += step * step;
            }
        }
        moved
    }
}

/// What one part changes.
struct Change<'a, F> {
    centers: Rows<'a, F>,
    gaps: &'a mut [F],
    weights: &'a mut [F],
    counts: &'a mut [i32],
    touched: &'a mut [u8],
}

impl<F: Float> Change<'_, F> {
    #[inline(always)]
    fn collect(&mut self, rows: Rows<'_, F>, weights: Weights<'_, F>, labels: &[i32], counted: &mut [i32]) {
        const RUN: usize = 32;
        for (run, (counted, labels)) in counted.chunks_mut(RUN).zip(labels.chunks(RUN)).enumerate() {
            let mut changed = 0u32;
            for (bit, (counted, label)) in counted.iter().zip(labels).enumerate() {
                changed |= u32::from(counted != label) << bit;
            }
            for bit in set_bits(changed.into()) {
                let (row, weight) = (rows.row(run * RUN + bit), weights.at(run * RUN + bit));
                let before = core::mem::replace(&mut counted[bit], labels[bit]);
                if weight > F::ZERO {
                    self.add(labels[bit] as usize, row, weight, 1);
                    if before != UNCOUNTED {
                        self.add(before as usize, row, -weight, -1);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, cluster: usize, row: &[F], weight: F, count: i32) {
        let gaps = &mut self.gaps[cluster * row.len()..][..row.len()];
        // Written only once, because the parts' flags share cache lines.
        if self.touched[cluster] == 0 {
            self.touched[cluster] = 1;
            gaps.fill(F::ZERO);
            (self.weights[cluster], self.counts[cluster]) = (F::ZERO, 0);
        }
        for ((gap, &value), &center) in gaps.iter_mut().zip(row).zip(self.centers.row(cluster)) {
            *gap += weight * (value - center);
        }
        self.weights[cluster] += weight;
        self.counts[cluster] += count;
    }
}
