//! k-means++: each new centre is a row, drawn in proportion to its squared distance from the nearest so far.

use skerry_core::{Exec, Float, Rows, Stream};
use skerry_kernels::{dispatch, distance::squared_distance};

const TASK_ROWS: usize = 4096;

/// Fills `centers`, or as many as there are distinct rows, and returns that count.
pub(super) fn seed<F: Float>(
    rows: Rows<'_, F>,
    centers: &mut [F],
    squared: &mut [F],
    mut stream: Stream,
    exec: Exec<'_>,
) -> usize {
    squared.fill(F::INFINITY);
    let (mut next, mut count) = (Some(stream.below(rows.len())), 0);
    for center in centers.chunks_exact_mut(rows.columns()) {
        let Some(chosen) = next.map(|index| rows.row(index)) else { break };
        center.copy_from_slice(chosen);
        count += 1;
        exec.for_each(rows.chunks(TASK_ROWS).zip(squared.chunks_mut(TASK_ROWS)), |(rows, squared)| {
            dispatch!(exec, simd => for (row, least) in rows.iter().zip(squared) {
                *least = least.min(squared_distance(simd, row, chosen));
            });
        });
        next = draw(squared, &mut stream);
    }
    count
}

/// An index drawn in proportion to its weight, unless all weights are 0.
fn draw<F: Float>(weights: &[F], stream: &mut Stream) -> Option<usize> {
    let mut left = stream.unit::<f64>() * weights.iter().map(|weight| weight.as_f64()).sum::<f64>();
    let found = weights.iter().position(|weight| {
        left -= weight.as_f64();
        left < 0.0
    });
    found.or_else(|| weights.iter().rposition(|&weight| weight > F::ZERO))
}
