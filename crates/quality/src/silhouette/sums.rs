//! Each row's summed distance to each cluster, a register tile at a time.
//!
//! Differences are squared directly. The dot-product form would lose the short distances within a cluster, and
//! gains little: the subtractions run on other units than the multiply-adds.

use core::ops::Range;

use skerry_core::{Float, Rows};
use skerry_kernels::{
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps},
};

/// The rows of a task. They share each stretch of panels while it is in the nearest cache.
pub(super) const TASK_ROWS: usize = if HAS_VECTORS { 64 } else { 8 };

/// The values of a stretch, which is also short enough to add up without losing digits.
const STRETCH_VALUES: usize = 4096;

/// The scored rows, cluster after cluster.
pub(super) struct Clusters<'a, F> {
    pub labels: &'a [i32],
    pub panels: &'a [F],
}

impl<F: Float> Clusters<'_, F> {
    /// Scores the `picked` rows, of which there are at most [`TASK_ROWS`].
    #[inline(always)]
    pub fn score<S: Simd>(
        &self,
        simd: S,
        rows: Rows<'_, F>,
        labels: &[i32],
        picked: &[u32],
        scores: &mut [F],
    ) {
        // A row alone in its cluster has no mean distance within it.
        let (mut within, mut nearest) = ([None; TASK_ROWS], [F::INFINITY; TASK_ROWS]);
        let mut start = 0;
        while let Some(&label) = self.labels.get(start) {
            let size = self.labels[start..].partition_point(|&other| other == label);
            let sums = self.sums(simd, rows, picked, start..start + size);
            for (index, &row) in picked.iter().enumerate() {
                if labels[row as usize] != label {
                    nearest[index] = nearest[index].min(sums[index] / F::of_usize(size));
                } else if size > 1 {
                    within[index] = Some(sums[index] / F::of_usize(size - 1));
                }
            }
            start += size;
        }
        for ((score, a), b) in scores.iter_mut().zip(within).zip(nearest) {
            *score = a.filter(|&a| a != b).map_or(F::ZERO, |a| (b - a) / a.max(b));
        }
    }

    /// The summed distances from each of the `picked` rows to the `members`.
    #[inline(always)]
    fn sums<S: Simd>(
        &self,
        simd: S,
        rows: Rows<'_, F>,
        picked: &[u32],
        members: Range<usize>,
    ) -> [F; TASK_ROWS] {
        let panel_len = F::WIDE * rows.columns();
        let panels = members.start / F::WIDE..members.end.div_ceil(F::WIDE);
        let stretch = STRETCH_VALUES.div_ceil(panel_len);
        let mut sums = [F::ZERO; TASK_ROWS];
        for first in panels.clone().step_by(stretch) {
            for (picked, sums) in picked.chunks(GAP_ROWS).zip(sums.chunks_mut(GAP_ROWS)) {
                let mut tile = [rows.row(picked[0] as usize); GAP_ROWS];
                for (row, &index) in tile.iter_mut().zip(picked) {
                    *row = rows.row(index as usize);
                }
                let zeros = [splat_wide(simd, F::ZERO); GAP_ROWS];
                let mut totals = zeros;
                for panel in first..panels.end.min(first + stretch) {
                    let squared =
                        add_squared_gaps(simd, tile, &self.panels[panel * panel_len..][..panel_len], zeros);
                    // The first and last panels are shared with other clusters.
                    let lanes = lane_numbers::<F, S, Wide<F, S>>(simd);
                    let lane_of = |member: usize| F::of_usize(member.saturating_sub(panel * F::WIDE));
                    let inside = lanes.simd_ge(lane_of(members.start)) & lanes.simd_lt(lane_of(members.end));
                    for (total, squared) in totals.iter_mut().zip(squared) {
                        *total += inside.select(squared.sqrt(), splat_wide(simd, F::ZERO));
                    }
                }
                for (sum, total) in sums.iter_mut().zip(totals) {
                    *sum += total.reduce_sum();
                }
            }
        }
        sums
    }
}
