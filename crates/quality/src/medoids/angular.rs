//! Sums of cosine distances in linear time.
//!
//! Between points of length 1, the cosine distance is half the squared distance. So for a cluster of n points with
//! mean c, Σⱼ d(xᵢ, xⱼ) = (n ‖xᵢ − c‖² + Σⱼ ‖xⱼ − c‖²) / 2. Unlike n − xᵢ · Σⱼ xⱼ, this keeps the digits of a tight
//! cluster.

use skerry_core::{
    Exec, Float, Known, Metric, Rows, Shape,
    scratch::{all_of, take},
};

use crate::{
    members::{Members, clusters},
    offsets::{Offsets, squared_distance},
};

/// A step ends with the cluster that takes it past so many values.
const STEP_VALUES: usize = 1 << 24;

/// The words of the members, the offsets and a mean.
pub(super) const fn scratch_len<F: Float>(metric: Metric, shape: Shape) -> usize {
    all_of(&[Members::<F>::len(shape.rows), Offsets::<F>::len(metric, shape.columns), shape.columns])
}

/// Sums a step's worth of the `members` after those that are `done`, and returns how many are then.
#[inline(never)]
pub(super) fn advance<F: Float>(
    members: &mut Members<'_, F>,
    done: usize,
    (metric, rows): (Metric, Rows<'_, F>),
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> usize {
    let (mut offsets, mut rest) = Offsets::split(metric, rows, scratch, exec);
    let mean = take::<f64>(&mut rest, rows.columns());
    let goal = members.rows.len().min(done + STEP_VALUES.div_ceil(rows.columns()));
    let end = members.cluster_of(goal - 1).end;
    for cluster in clusters(members.labels, done..end) {
        let (rows, sums, size) =
            (&members.rows[cluster.clone()], &mut members.sums[cluster.clone()], cluster.len() as f64);
        // From one of them, two points are exactly as far from their mean, so that they tie.
        offsets.set_origin(rows[0]);
        mean.fill(0.0);
        for &row in rows {
            mean.iter_mut().zip(offsets.of(row)).for_each(|(sum, value)| *sum += value);
        }
        mean.iter_mut().for_each(|sum| *sum /= size);
        let mut scatter = 0.0;
        for (&row, sum) in rows.iter().zip(&mut *sums) {
            let squared = squared_distance(offsets.of(row), mean);
            (*sum, scatter) = (F::of(squared), scatter + squared);
        }
        sums.iter_mut().for_each(|sum| *sum = F::of((size * sum.as_f64() + scatter) / 2.0));
    }
    end
}
