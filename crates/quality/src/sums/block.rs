//! The distances from a block of one cluster's rows to a stretch of later rows, a register tile at a time.
//!
//! Each distance is computed once, and added to the sums of both its rows. Differences are squared directly. The
//! dot-product form would lose the short distances within a cluster, and gains little: the subtractions run on
//! other units than the multiply-adds.

use core::ops::Range;

use skerry_core::{
    Distances, Exec, Float, Known, Metric, Result, Rows, Source,
    scope::{DISTANCES, ROWS, pruned},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps},
};
use skerry_neighbors::__private::Keys;

use crate::members::clusters;

/// The most rows of a block. They share each run of panels while it is in the nearest cache.
pub(super) const BLOCK_ROWS: usize = if HAS_VECTORS { 128 } else { 8 };

/// The later rows of a task: whole panels in either float.
pub(super) const STRETCH_ROWS: usize = 512;

/// The values of a run of panels.
const RUN_VALUES: usize = 3072;

/// What a stretch adds for one row of the block. Its first and last clusters may go on in other stretches.
pub(super) const FIRST_SUM: usize = 0;
pub(super) const LAST_SUM: usize = 1;
/// The least mean distance to any cluster between those.
pub(super) const LEAST_MEAN: usize = 2;

/// Some members of one cluster, and all the members, cluster after cluster.
pub(super) struct Block<'a, F> {
    pub source: &'a Source<'a, F>,
    pub metric: Metric,
    pub picked: Range<usize>,
    pub rows: &'a [u32],
    pub labels: &'a [i32],
    pub points: &'a [F],
    pub panels: &'a [F],
}

/// The distances from each point of a tile to those of a panel, under a metric that is Euclidean or angular.
#[inline(always)]
fn by_squares<F: Float, S: Simd>(
    simd: S,
    is_angular: bool,
    tile: [&[F]; GAP_ROWS],
    panel: &[F],
) -> [Wide<F, S>; GAP_ROWS] {
    let mut keys = add_squared_gaps(simd, tile, panel, [splat_wide(simd, F::ZERO); GAP_ROWS]);
    for key in &mut keys {
        *key = if is_angular { *key * F::of(0.5) } else { key.sqrt() };
    }
    keys
}

/// The same under any metric.
#[inline(always)]
fn by_norm<F: Float, S: Simd>(
    simd: S,
    metric: Metric,
    tile: [&[F]; GAP_ROWS],
    panel: &[F],
    exec: Exec<'_, impl Known>,
) -> [Wide<F, S>; GAP_ROWS] {
    let mut distances = [splat_wide(simd, F::ZERO); GAP_ROWS];
    for (distances, point) in distances.iter_mut().zip(tile) {
        *distances = metric.norm().known(exec).panel_keys(simd, point, panel);
        metric.finish(distances.as_mut_slice(), exec);
    }
    distances
}

impl<F: Float> Block<'_, F> {
    /// Fills `findings` for each row of the block, and adds to what the `members` of a stretch have `received`.
    pub fn visit(
        &self,
        members: Range<usize>,
        received: &mut [F],
        findings: &mut [[F; 3]],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        findings.fill([F::ZERO, F::ZERO, F::INFINITY]);
        for cluster in clusters(self.labels, members.clone()) {
            let sums = match *self.source {
                Source::Rows(rows) if exec.reaches::<ROWS>() => {
                    self.measured_sums(rows, &cluster, received, exec)
                }
                Source::Distances(distances) if exec.reaches::<DISTANCES>() => {
                    self.given_sums(distances, &cluster, received)?
                }
                _ => pruned(),
            };
            for (finding, sum) in findings.iter_mut().zip(sums) {
                if cluster.start == members.start {
                    finding[FIRST_SUM] = sum;
                } else if cluster.end == members.end {
                    finding[LAST_SUM] = sum;
                } else {
                    finding[LEAST_MEAN] = finding[LEAST_MEAN].min(sum / F::of_usize(cluster.len()));
                }
            }
        }
        Ok(())
    }

    /// [`sums`](Self::sums), by the kernel that suits the metric.
    #[inline(always)]
    fn measured_sums(
        &self,
        rows: Rows<'_, F>,
        members: &Range<usize>,
        received: &mut [F],
        exec: Exec<'_, impl Known>,
    ) -> [F; BLOCK_ROWS] {
        let metric = self.metric.known(exec);
        if metric.is_euclidean() || metric.is_angular() {
            dispatch!(wide exec, simd => {
                let is_angular = metric.known(exec).is_angular();
                self.sums(simd, rows, members, received, exec, #[inline(always)] |tile, panel| by_squares(simd, is_angular, tile, panel))
            })
        } else {
            dispatch!(exec, simd => {
                self.sums(simd, rows, members, received, exec, #[inline(always)] |tile, panel| by_norm(simd, metric, tile, panel, exec))
            })
        }
    }

    /// As [`sums`](Self::sums), a pair at a time.
    #[inline(never)]
    fn given_sums(
        &self,
        distances: Distances<'_, F>,
        members: &Range<usize>,
        received: &mut [F],
    ) -> Result<[F; BLOCK_ROWS]> {
        // One long sum in `f32` would lose the digits that the lanes of the other keep.
        let mut sums = [0.0; BLOCK_ROWS];
        for member in members.clone() {
            let mut across = 0.0;
            for (sum, &row) in sums.iter_mut().zip(&self.rows[self.picked.clone()]) {
                let distance = distances.checked(row as usize, self.rows[member] as usize)?.as_f64();
                *sum += distance;
                across += distance;
            }
            received[member % STRETCH_ROWS] += F::of(across);
        }
        Ok(sums.map(F::of))
    }

    /// The summed distances from each row of the block to the `members`. `measure` takes a tile and a panel.
    #[inline(always)]
    fn sums<S: Simd>(
        &self,
        simd: S,
        rows: Rows<'_, F>,
        members: &Range<usize>,
        received: &mut [F],
        exec: Exec<'_, impl Known>,
        measure: impl Fn([&[F]; GAP_ROWS], &[F]) -> [Wide<F, S>; GAP_ROWS],
    ) -> [F; BLOCK_ROWS] {
        let (metric, rows) = (self.metric.known(exec), exec.known_rows(rows));
        let columns = metric.point_columns(rows.columns());
        let (panel_len, zero) = (F::WIDE * columns, splat_wide(simd, F::ZERO));
        let panels = members.start / F::WIDE..members.end.div_ceil(F::WIDE);
        let run = RUN_VALUES.div_ceil(panel_len);
        let mut sums = [F::ZERO; BLOCK_ROWS];
        for first in panels.clone().step_by(run) {
            for (start, sums) in self.picked.clone().step_by(GAP_ROWS).zip(sums.chunks_mut(GAP_ROWS)) {
                // A short tile is filled with a row that counts for nothing.
                let (mut tile, mut weights) = ([&[][..]; GAP_ROWS], [F::ZERO; GAP_ROWS]);
                for ((point, weight), member) in tile.iter_mut().zip(&mut weights).zip(start..) {
                    *weight = if member < self.picked.end { F::ONE } else { F::ZERO };
                    let member = member.min(self.picked.end - 1);
                    *point = match metric.is_spherical() {
                        true => &self.points[member * columns..][..columns],
                        false => rows.row(self.rows[member] as usize),
                    };
                }
                let mut totals = [zero; GAP_ROWS];
                for panel in first..panels.end.min(first + run) {
                    let values = &self.panels[panel * panel_len..][..panel_len];
                    let measured = measure(tile, values);
                    // The first and last panels are shared with other clusters.
                    let lanes = lane_numbers::<F, S, Wide<F, S>>(simd);
                    let lane_of = |member: usize| F::of_usize(member.saturating_sub(panel * F::WIDE));
                    let inside = lanes.simd_ge(lane_of(members.start)) & lanes.simd_lt(lane_of(members.end));
                    let mut across = zero;
                    for ((total, distances), weight) in totals.iter_mut().zip(measured).zip(weights) {
                        let distances = inside.select(distances, zero);
                        *total += distances;
                        across += distances * weight;
                    }
                    let received = &mut received[panel * F::WIDE % STRETCH_ROWS..][..F::WIDE];
                    store(load_wide(simd, received) + across, received);
                }
                for (sum, total) in sums.iter_mut().zip(totals) {
                    *sum += total.reduce_sum();
                }
            }
        }
        sums
    }
}
