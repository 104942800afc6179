//! A matrix of stored distances that is small enough for the nearest caches.
//!
//! There a column costs no more than a row, and less than keeping a log, so every merge is applied at once.

use core::cell::Cell;

use skerry_core::{
    Distances, Exec, Float, Job, Kind, Known, Result, Shape, layout,
    scratch::{min, round_up},
};
use skerry_kernels::{dispatch, simd::*};

use super::formula::{combine, terms};
use crate::{
    Method,
    dendrogram::Merges,
    least::place_of,
    linkage::to_heights,
    merging::{Clusters, Links, Merging, Width},
};

pub(crate) const MOST_ROWS: usize = 256;

/// Reducible methods follow a single chain. The others search every row at the start.
const WIDTH: Width = Width { thinning: 0, most: MOST_ROWS };

/// An odd number of cache lines keeps a column out of any one cache set.
const fn stride<F: Float>(rows: usize) -> usize {
    (rows.div_ceil(F::WIDE) | 1) * F::WIDE
}

layout! {
    struct Work<F>(rows: usize) {
        /// With ∞ on the diagonal, and room to start at a cache line.
        keys: [F; rows * stride::<F>(rows) + F::WIDE],
        /// For each column, a floor on its keys: 0, or ∞ once its cluster is gone.
        floors: [F; round_up(rows, F::WIDE)],
        sizes: [F; round_up(rows, F::WIDE)],
        /// The keys of the last search, raised to their floors.
        raised: [F; round_up(rows, F::WIDE)],
        links: [u64; Links::<F>::len(rows, WIDTH, false)],
    }
}

/// The words of scratch for an input of `shape`, or a smaller one.
pub(crate) const fn scratch_len<F: Float>(shape: Shape) -> usize {
    if matches!(shape.kind, Kind::Distances) { Work::<F>::len(min(shape.rows, MOST_ROWS)) } else { 0 }
}

/// Finds all the merges, with their heights.
#[inline(never)]
pub(crate) fn merge_all<F: Float>(
    method: Method,
    distances: Distances<'_, F>,
    job: &mut Job<'_, F, impl Known>,
) -> Result<()> {
    let (rows, mut work) = (distances.len(), Work::<F>::carve(job.scratch, distances.len()));
    let mut links = Links::carve(core::mem::take(&mut work.links), rows, WIDTH, false);
    let misalignment = work.keys.as_ptr().align_offset(64).min(F::WIDE);
    work.keys = &mut core::mem::take(&mut work.keys)[misalignment..][..rows * stride::<F>(rows)];
    let mut small = Small { work, method, stride: stride::<F>(rows), exec: job.exec };
    small.start(distances);
    let method = method.known(job.exec);
    if method == Method::Single {
        small.span(Merges::carve(job.result, rows));
        return Ok(());
    }
    let counts = &mut links.start(0..rows as u32);
    let mut merging = Merging {
        links,
        merges: Merges::carve(job.result, rows),
        counts,
        clusters: &mut small,
        width: Width::CHAIN,
    };
    while merging.counts.merges < rows - 1 {
        merging.advance(method.is_reducible(), 1, job.exec)?;
    }
    if method.is_geometric() {
        to_heights(merging.merges.keys, F::ONE);
    }
    Ok(())
}

struct Small<'a, F: Float, K> {
    work: Work<'a, F>,
    method: Method,
    stride: usize,
    exec: Exec<'a, K>,
}

impl<F: Float, K: Known> Small<'_, F, K> {
    fn start(&mut self, distances: Distances<'_, F>) {
        let (Work { keys, floors, sizes, .. }, rows) = (&mut self.work, distances.len());
        for sample in 0..rows {
            let (row, below) = keys[sample * self.stride..].split_at_mut(self.stride);
            let (tail, padding) = row[sample + 1..floors.len()].split_at_mut(rows - sample - 1);
            tail.copy_from_slice(distances.after(sample));
            padding.fill(F::ZERO);
            if self.method.is_geometric() {
                tail.iter_mut().for_each(|key| *key *= *key);
            }
            below.chunks_exact_mut(self.stride).zip(&*tail).for_each(|(other, &key)| other[sample] = key);
            row[sample] = F::INFINITY;
        }
        floors.fill(F::INFINITY);
        floors[..rows].fill(F::ZERO);
        sizes.fill(F::ONE);
    }

    /// Single linkage by Prim's algorithm (1957). Each sample may be joined to the one before, since the merges
    /// are then sorted stably (Müllner, 2011).
    fn span(&mut self, mut merges: Merges<'_, F>) {
        let Work { keys, floors, raised, .. } = &mut self.work;
        raised.fill(F::INFINITY);
        let mut last = 0;
        dispatch!(self.exec, simd => for merge in 0..merges.keys.len() {
            floors[last] = F::INFINITY;
            let (next, key) = raise_and_find(simd, &keys[last * self.stride..], floors, raised, true);
            merges.record(merge, [last as u32, next as u32], key);
            last = next;
        });
    }
}

impl<F: Float, K: Known> Clusters<F> for Small<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], found: &mut [F]) -> Result<()> {
        let Work { keys, floors, raised, .. } = &mut self.work;
        dispatch!(self.exec, simd => for (&cluster, (nearest, found)) in batch.iter().zip(nearest.iter_mut().zip(found)) {
            let (place, key) = raise_and_find(simd, &keys[cluster as usize * self.stride..], floors, raised, false);
            (*nearest, *found) = (place as u32, key);
        });
        Ok(())
    }

    fn merge(&mut self, kept: u32, absorbed: u32, key: F) {
        let (Work { keys, floors, sizes, .. }, stride) = (&mut self.work, self.stride);
        let (kept, absorbed) = (kept as usize, absorbed as usize);
        let (low, high) = keys.split_at_mut(kept.max(absorbed) * stride);
        let low = &mut low[kept.min(absorbed) * stride..];
        let (row, other) = if kept < absorbed { (low, high) } else { (high, low) };
        let terms = terms(self.method, sizes[kept], sizes[absorbed], key);
        dispatch!(self.exec, simd => combine(simd, self.method.known(self.exec), &mut row[..floors.len()], other, sizes, terms));
        (floors[absorbed], sizes[kept]) = (F::INFINITY, sizes[kept] + sizes[absorbed]);

        // Cells let a row be read while a column is written.
        let keys = Cell::from_mut(&mut **keys).as_slice_of_cells();
        for (other, key) in keys.chunks_exact(stride).zip(&keys[kept * stride..]) {
            other[kept].set(key.get());
        }
    }
}

/// Writes the keys of `row` to `raised`, or with `keep` the lesser of the two, but none under its floor. Returns the
/// place of the least, and that key.
#[inline(always)]
fn raise_and_find<F: Float, S: Simd>(
    simd: S,
    row: &[F],
    floors: &[F],
    raised: &mut [F],
    keep: bool,
) -> (usize, F) {
    let mut least = splat_wide(simd, F::INFINITY);
    let inputs = row.chunks_exact(F::WIDE).zip(floors.chunks_exact(F::WIDE));
    for (raised, (row, floors)) in raised.chunks_exact_mut(F::WIDE).zip(inputs) {
        let keys =
            if keep { load_wide(simd, row).min(load_wide(simd, raised)) } else { load_wide(simd, row) };
        let keys = keys.max(load_wide(simd, floors));
        store(keys, raised);
        least = least.min(keys);
    }
    let least = least.reduce_min();
    (place_of(simd, raised, least), least)
}
