//! Searching by looking at every pair: for distances that give nothing to prune by.

use skerry_core::{
    Exec, Float, Known, Result, Rows, Source,
    scope::{DISTANCES, ROWS, pruned},
};
use skerry_kernels::{dispatch, simd::*};

use crate::{
    best::Best,
    norm::{Keys, Norm},
};

/// The bytes of points that all the queries of a task visit before the next are fetched.
const BLOCK_BYTES: usize = 16 << 10;

/// Up to so many columns, adding up the lanes of each pair would cost more than the rest of its key.
const PANEL_COLUMNS: usize = 128;

/// Fills the lists of `queries` from all `points`. If the queries are points themselves, `own` is the
/// number of the first, and each leaves itself out.
pub(crate) fn nearest<F: Float>(
    norm: Norm,
    points: Rows<'_, F>,
    queries: Rows<'_, F>,
    own: Option<usize>,
    (indices, keys): (&mut [u32], &mut [F]),
    exec: Exec<'_, impl Known>,
) {
    let (k, block_rows) =
        (keys.len() / queries.len(), BLOCK_BYTES.div_ceil(size_of::<F>() * points.columns()));
    Best::clear(indices, keys);
    if const { HAS_VECTORS } && points.columns() <= PANEL_COLUMNS && queries.len() >= F::WIDE / 4 {
        let lists = indices.chunks_mut(F::WIDE * k).zip(keys.chunks_mut(F::WIDE * k));
        for (number, (queries, lists)) in queries.chunks(F::WIDE).zip(lists).enumerate() {
            let own = own.map(|first| first + number * F::WIDE);
            dispatch!(wide exec, simd => nearest_of_panel(simd, (norm, points), (queries, own), lists));
        }
        return;
    }
    let (norm, points, queries) = (norm.known(exec), exec.known_rows(points), exec.known_rows(queries));
    dispatch!(exec, simd => for first in (0..points.len()).step_by(block_rows) {
        for (number, query) in queries.iter().enumerate() {
            let (mut best, own) = (Best::at(indices, keys, number, k), own.map(|first| first + number));
            // Rows come in order, so none can displace an equal one.
            if best.worst() == F::ZERO {
                continue;
            }
            for index in (first..points.len().min(first + block_rows)).filter(|&index| Some(index) != own) {
                best.offer(norm.inlined_key(simd, query, points.row(index)), index as u32);
            }
        }
    });
}

/// Fills the lists of a vector's worth of `queries`, each in a lane. Lanes add in another order than keys do, so
/// they only pick out the pairs whose keys are worth computing.
#[inline(always)]
fn nearest_of_panel<F: Float, S: Simd>(
    simd: S,
    (norm, points): (Norm, Rows<'_, F>),
    (queries, own): (Rows<'_, F>, Option<usize>),
    (indices, keys): (&mut [u32], &mut [F]),
) {
    let (k, none) = (keys.len() / queries.len(), -F::ONE);
    let (mut panel, mut limits) = ([splat_wide(simd, F::ZERO); PANEL_COLUMNS], splat_wide(simd, none));
    for (lane, query) in queries.iter().enumerate() {
        panel.iter_mut().zip(query).for_each(|(column, &value)| column[lane] = value);
        limits[lane] = F::INFINITY;
    }
    let shrink = F::ONE - F::of_usize(points.columns() + 64) * F::EPSILON;
    for (index, point) in points.iter().enumerate() {
        let rough = norm.keys(
            simd,
            point.iter().zip(&panel),
            #[inline(always)]
            |(&value, &column)| (splat_wide(simd, value), column),
        );
        for lane in set_bits((rough * shrink).simd_le(limits).to_bitmask()) {
            if Some(index) != own.map(|first| first + lane) {
                let mut best = Best::at(indices, keys, lane, k);
                best.offer(norm.key(simd, queries.row(lane), point), index as u32);
                // Rows come in order, so none can displace an equal one.
                limits[lane] = if best.worst() == F::ZERO { none } else { best.worst() };
                if !limits.simd_gt(none).any_true() {
                    return;
                }
            }
        }
    }
}

/// Calls `visit` with each point whose key to `query` is at most `limit`, and that key.
pub(crate) fn within<F: Float>(
    norm: Norm,
    points: Rows<'_, F>,
    query: &[F],
    limit: F,
    visit: &mut dyn FnMut(u32, F),
    exec: Exec<'_, impl Known>,
) {
    dispatch!(exec, simd => for (index, point) in points.iter().enumerate() {
        let key = norm.known(exec).inlined_key(simd, query, point);
        if key <= limit {
            visit(index as u32, key);
        }
    });
}

/// Fills the lists, of `k` entries, of the samples from `first` on, which are points or have given distances.
pub(crate) fn nearest_among<F: Float>(
    source: Source<'_, F>,
    norm: Norm,
    (first, k): (usize, usize),
    (indices, keys): (&mut [u32], &mut [F]),
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let distances = match source {
        Source::Rows(points) if exec.reaches::<ROWS>() => {
            nearest(
                norm,
                points,
                points.slice(first..first + keys.len() / k),
                Some(first),
                (indices, keys),
                exec,
            );
            return Ok(());
        }
        Source::Distances(distances) if exec.reaches::<DISTANCES>() => distances,
        _ => pruned(),
    };
    Best::clear(indices, keys);
    for list in 0..keys.len() / k {
        let mut best = Best::at(indices, keys, list, k);
        for other in (0..distances.len()).filter(|&other| other != first + list) {
            best.offer(distances.checked(first + list, other)?, other as u32);
        }
    }
    Ok(())
}
