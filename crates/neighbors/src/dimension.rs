//! How many columns count for a search, which can be far fewer than a table has.
//!
//! A k-d tree looks at about the points in the cube around a query's ball (Friedman, Bentley and Finkel, 1977). The
//! cube holds 1.3 times as many as the ball if two columns count, 6 times if five do, and 60 times if eight do.

use skerry_core::{Exec, Float, Known, Rows};
use skerry_kernels::{dispatch, distance::squared_distance};

use crate::best::Best;

/// The points whose balls are tried, and the points in each ball.
const PROBES: usize = 16;
const BALL: usize = 4;
/// One point in so many is looked at.
const THINNING: usize = 16;
/// The mean ratio of cube to ball up to which a tree is quicker than cells.
const MOST_RATIO: usize = 16;

/// Point `number` of a sequence that covers the table evenly, but with no period that its rows could share.
#[inline(always)]
pub(crate) fn sampled<'a, F: Float>(points: Rows<'a, F>, number: usize) -> &'a [F] {
    const GOLDEN_FRACTION: u32 = 0x9e37_79b9;
    points
        .row(((u64::from(GOLDEN_FRACTION.wrapping_mul(number as u32)) * points.len() as u64) >> 32) as usize)
}

/// Whether a tree's boxes would rule out most `points`, as beside a column in far larger units.
#[inline(never)]
pub(crate) fn is_low<F: Float>(points: Rows<'_, F>, exec: Exec<'_, impl Known>) -> bool {
    let others = || (PROBES..points.len() / THINNING).map(|number| sampled(points, number));
    let mut ratios = 0;
    (0..PROBES).map(|number| sampled(points, number)).all(|probe| {
        let (mut indices, mut keys) = ([0; BALL], [F::INFINITY; BALL]);
        let (mut best, mut cube, mut ball) = (Best::at(&mut indices, &mut keys, 0, BALL), 0, 0);
        dispatch!(exec, simd => {
            for point in others() {
                best.offer(squared_distance(simd, probe, point), 0);
            }
            for point in others() {
                let gaps = probe.iter().zip(point).map(|(&a, &b)| a - b);
                if gaps.fold(true, |all, gap| all & (gap * gap <= best.worst())) {
                    cube += 1;
                    ball += usize::from(squared_distance(simd, probe, point) <= best.worst());
                }
            }
        });
        ratios += cube / ball.max(1);
        ratios <= MOST_RATIO * PROBES
    })
}
