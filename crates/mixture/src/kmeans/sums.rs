//! Each cluster's sum of rows, kept up to date from the rows that change cluster.

use skerry_core::{__private::normalize, Float, layout};

/// The fewest rows that are worth a worker and sums of their own.
pub(super) const PART_ROWS: usize = 2048;

layout! {
    pub(super) struct Sums<F>(clusters: usize, columns: usize) {
        /// Weighted sums of row − centre, which stay small under a large common offset.
        gaps: [F; clusters, columns],
        weights: [F; clusters],
        /// The rows of each cluster, but for those of weight 0.
        counts: [i32; clusters],
    }
}

impl<F: Float> Sums<'_, F> {
    /// The same sums, in a value that a loop can keep in registers.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Sums<'_, F> {
        Sums { gaps: self.gaps, weights: self.weights, counts: self.counts }
    }

    /// Takes every row out.
    pub fn clear(&mut self) {
        self.gaps.fill(F::ZERO);
        self.weights.fill(F::ZERO);
        self.counts.fill(0);
    }

    /// Puts a row into a `cluster` if the `sign` is 1, and takes it out if that is −1.
    #[inline(always)]
    pub fn add(&mut self, cluster: usize, row: &[F], center: &[F], weight: F, sign: i32) {
        if weight > F::ZERO {
            let weight = if sign < 0 { -weight } else { weight };
            let (gaps, center) = (&mut self.gaps[cluster * row.len()..][..row.len()], &center[..row.len()]);
            for column in 0..row.len() {
                gaps[column] += weight * (row[column] - center[column]);
            }
            self.weights[cluster] += weight;
            self.counts[cluster] += sign;
        }
    }

    /// Moves each centre that has rows to their mean, and returns the sum of the squared moves.
    ///
    /// `mean` is room for one centre.
    #[inline(always)]
    pub fn move_centers(&mut self, centers: &mut [F], mean: &mut [F], cosine: bool) -> F {
        let (columns, mut moved) = (mean.len(), F::ZERO);
        for cluster in 0..self.counts.len() {
            if self.counts[cluster] <= 0 {
                continue;
            }
            let center = &mut centers[cluster * columns..][..columns];
            let (gaps, weight) = (&mut self.gaps[cluster * columns..][..columns], self.weights[cluster]);
            for column in 0..columns {
                mean[column] = center[column] + gaps[column] / weight;
            }
            if cosine && !normalize(mean) {
                continue; // the rows cancel, so every direction is as good
            }
            for column in 0..columns {
                let step = mean[column] - center[column];
                gaps[column] -= weight * step;
                center[column] = mean[column];
                moved += step * step;
            }
        }
        moved
    }
}
