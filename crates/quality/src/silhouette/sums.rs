//! Each row's summed distance to each cluster, a register tile at a time.
//!
//! Differences are squared directly. The dot-product form would lose the short distances within a cluster, and
//! gains little: the subtractions run on other units than the multiply-adds.

use core::ops::Range;

use skerry_core::{Float, Rows};
use skerry_kernels::simd::*;

/// The rows of a task. They share each stretch of panels while it is in the nearest cache.
pub(super) const TASK_ROWS: usize = if HAS_VECTORS { 64 } else { 8 };

/// Four rows leave AVX2 the registers for a column and its differences.
const TILE_ROWS: usize = if HAS_VECTORS { 4 } else { 1 };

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
            for (picked, sums) in picked.chunks(TILE_ROWS).zip(sums.chunks_mut(TILE_ROWS)) {
                let mut tile = [rows.row(picked[0] as usize); TILE_ROWS];
                for (row, &index) in tile.iter_mut().zip(picked) {
                    *row = rows.row(index as usize);
                }
                let mut totals = [splat_wide(simd, F::ZERO); TILE_ROWS];
                for panel in first..panels.end.min(first + stretch) {
                    let squared =
                        squared_distances(simd, tile, &self.panels[panel * panel_len..][..panel_len]);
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

/// The squared distances from each of the `rows` to each row of `panel`.
#[inline(always)]
fn squared_distances<F: Float, S: Simd>(
    simd: S,
    mut rows: [&[F]; TILE_ROWS],
    panel: &[F],
) -> [Wide<F, S>; TILE_ROWS] {
    // Equal lengths let the compiler drop every bounds check from the loop.
    let columns = panel.len() / F::WIDE;
    for row in &mut rows {
        *row = &row[..columns];
    }
    let mut sums = [splat_wide(simd, F::ZERO); TILE_ROWS];
    for (index, column) in (0..columns).zip(panel.chunks_exact(F::WIDE)) {
        let column = load_wide(simd, column);
        for (sum, row) in sums.iter_mut().zip(rows) {
            let gap = column - row[index];
            *sum = gap.mul_add(gap, *sum);
        }
    }
    sums
}
