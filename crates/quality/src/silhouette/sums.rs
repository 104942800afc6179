//! The distances from a block of one cluster's rows to a stretch of later rows, a register tile at a time.
//!
//! Each distance is computed once, and added to the sums of both its rows. Differences are squared directly. The
//! dot-product form would lose the short distances within a cluster, and gains little: the subtractions run on
//! other units than the multiply-adds.

use core::ops::Range;

use skerry_core::{Distances, Error, Float, Input, Result, Rows, Source};
use skerry_kernels::{
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps},
};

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

/// What is scored.
#[derive(Clone, Copy)]
pub(super) enum Samples<'a, F> {
    Rows(Rows<'a, F>),
    Given(Distances<'a, F>),
}

impl<'a, F: Float> Samples<'a, F> {
    pub fn of(input: &Input<'a, F>) -> Result<Self> {
        match input.source {
            Source::Rows(rows) => Ok(Self::Rows(rows)),
            Source::Distances(distances) => Ok(Self::Given(distances)),
            _ => Err(Error::Unsupported("a silhouette needs rows or distances")),
        }
    }

    /// The values of a sample, if it has any.
    pub fn values(self, sample: u32) -> Option<&'a [F]> {
        if let Self::Rows(rows) = self { Some(rows.row(sample as usize)) } else { None }
    }
}

/// Some rows of one cluster, and all the scored rows, cluster after cluster.
pub(super) struct Block<'a, F> {
    pub samples: Samples<'a, F>,
    pub picked: &'a [u32],
    pub members: &'a [u32],
    pub labels: &'a [i32],
    pub panels: &'a [F],
}

/// The part of `members` that each cluster has.
pub(super) fn clusters(labels: &[i32], mut members: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || {
        let rest = &labels[members.clone()];
        let (start, &label) = (members.start, rest.first()?);
        members.start += rest.partition_point(|&other| other == label);
        Some(start..members.start)
    })
}

impl<F: Float> Block<'_, F> {
    /// Fills `findings` for each row of the block, and adds to what the `members` of a stretch have `received`.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        members: Range<usize>,
        received: &mut [F],
        findings: &mut [[F; 3]],
    ) -> Result<()> {
        findings.fill([F::ZERO, F::ZERO, F::INFINITY]);
        for cluster in clusters(self.labels, members.clone()) {
            let sums = match self.samples {
                Samples::Rows(rows) => self.sums(simd, rows, &cluster, received),
                Samples::Given(distances) => self.given_sums(distances, &cluster, received)?,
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
            for (sum, &row) in sums.iter_mut().zip(self.picked) {
                let distance = distances.checked(row as usize, self.members[member] as usize)?.as_f64();
                *sum += distance;
                across += distance;
            }
            received[member % STRETCH_ROWS] += F::of(across);
        }
        Ok(sums.map(F::of))
    }

    /// The summed distances from each row of the block to the `members`.
    #[inline(always)]
    fn sums<S: Simd>(
        &self,
        simd: S,
        rows: Rows<'_, F>,
        members: &Range<usize>,
        received: &mut [F],
    ) -> [F; BLOCK_ROWS] {
        let (panel_len, zero) = (F::WIDE * rows.columns(), splat_wide(simd, F::ZERO));
        let panels = members.start / F::WIDE..members.end.div_ceil(F::WIDE);
        let run = RUN_VALUES.div_ceil(panel_len);
        let mut sums = [F::ZERO; BLOCK_ROWS];
        for first in panels.clone().step_by(run) {
            for (picked, sums) in self.picked.chunks(GAP_ROWS).zip(sums.chunks_mut(GAP_ROWS)) {
                // A short tile is filled with a row that counts for nothing.
                let (mut tile, mut weights) = ([rows.row(picked[0] as usize); GAP_ROWS], [F::ZERO; GAP_ROWS]);
                for ((row, weight), &index) in tile.iter_mut().zip(&mut weights).zip(picked) {
                    (*row, *weight) = (rows.row(index as usize), F::ONE);
                }
                let mut totals = [zero; GAP_ROWS];
                for panel in first..panels.end.min(first + run) {
                    let values = &self.panels[panel * panel_len..][..panel_len];
                    let squared = add_squared_gaps(simd, tile, values, [zero; GAP_ROWS]);
                    // The first and last panels are shared with other clusters.
                    let lanes = lane_numbers::<F, S, Wide<F, S>>(simd);
                    let lane_of = |member: usize| F::of_usize(member.saturating_sub(panel * F::WIDE));
                    let inside = lanes.simd_ge(lane_of(members.start)) & lanes.simd_lt(lane_of(members.end));
                    let mut across = zero;
                    for ((total, squared), weight) in totals.iter_mut().zip(squared).zip(weights) {
                        let distances = inside.select(squared.sqrt(), zero);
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
