//! The nearest rows to sparse queries.

use core::ops::Range;

use skerry_core::{Exec, Float, Known, Metric, SparseRows, layout, scratch::max};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{aligned, aligned_len},
};

use super::{
    point,
    postings::{LISTED, PostingsRef, RUN},
    squared_length,
};
use crate::best::Best;

/// The queries of one task. They go through each block together, while it is in the cache.
pub(crate) const TASK_QUERIES: usize = if HAS_VECTORS { 128 } else { 8 };
/// The rows of a block, whose dot products stay in the first cache.
const BLOCK: usize = if HAS_VECTORS { 4096 } else { RUN };
/// The wide vectors that are finished at once.
const TOGETHER: usize = 4;

/// The terms that a task holds: at least those of any one query.
const fn terms(columns: usize) -> usize {
    max(columns, 32 * TASK_QUERIES)
}

layout! {
    pub(crate) struct Local<F>(columns: usize) {
        dots: [F; aligned_len::<F>(BLOCK)],
        /// For each value of the queries, what is left of its column's list; or the column's slot.
        cursors: [[u32; 2]; terms(columns)],
        weights: [F; terms(columns)],
        /// For each query, where its lists and its whole columns start and end among those.
        bounds: [[u32; 3]; TASK_QUERIES],
        lengths: [F; TASK_QUERIES],
    }
}

/// Sparse rows, and their postings.
#[derive(Clone, Copy)]
pub(crate) struct Searcher<'a, F: Float> {
    pub metric: Metric,
    pub rows: SparseRows<'a, F>,
    pub postings: PostingsRef<'a, F>,
}

/// One query on its way through a block.
struct Query<'a, F> {
    /// The queries, and its number among them.
    source: (SparseRows<'a, F>, usize),
    /// The row that it is, if any.
    own: Option<usize>,
    length: F,
    best: Best<'a, F>,
}

impl<F: Float> Searcher<'_, F> {
    /// Fills the lists of up to [`TASK_QUERIES`] `queries` with keys. If the queries are among the rows, `own` is the
    /// number of the first, and each leaves itself out.
    #[inline(never)]
    pub fn nearest(
        &self,
        (queries, own): (SparseRows<'_, F>, Option<usize>),
        (indices, keys): (&mut [u32], &mut [F]),
        local: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let (k, mut local) = (keys.len() / queries.len(), Local::<F>::carve(local, self.rows.columns()));
        let (dots, padded) =
            (&mut aligned(core::mem::take(&mut local.dots))[..BLOCK], self.postings.lengths.len());
        Best::clear(indices, keys);
        dots.fill(F::ZERO);
        let mut batch = 0..0;
        while batch.end < queries.len() {
            batch = self.load(queries, batch.end, &mut local);
            dispatch!(wide exec, simd => for first in (0..padded).step_by(BLOCK) {
                let dots = &mut dots[..BLOCK.min(padded - first)];
                for number in batch.clone() {
                    let [start, middle, end] = local.bounds[number].map(|at| at as usize);
                    let (best, own) = (Best::at(indices, keys, number, k), own.map(|first| first + number));
                    // Rows come in order, so none can displace an equal one.
                    if best.worst() > F::ZERO {
                        self.add_lists(&mut local.cursors[start..middle], &local.weights[start..], first, dots);
                        let query = Query { source: (queries, number), own, length: local.lengths[number], best };
                        self.finish(simd, query, (&local.cursors[middle..end], &local.weights[middle..]), first, dots);
                    }
                }
            });
        }
    }

    /// Takes in the terms of as many queries from `first` on as fit.
    fn load(&self, queries: SparseRows<'_, F>, first: usize, local: &mut Local<'_, F>) -> Range<usize> {
        let (PostingsRef { slots, starts, .. }, mut next) = (self.postings, 0);
        for number in first..queries.len() {
            if next + queries.row(number).0.len() > local.weights.len() {
                return first..number;
            }
            let point = point(self.metric, queries, number);
            local.lengths[number] = squared_length(self.metric, point.clone());
            local.bounds[number][0] = next as u32;
            for (part, are_lists) in [(1, true), (2, false)] {
                for (column, weight) in
                    point.clone().filter(|&(column, _)| (slots[column] == LISTED) == are_lists)
                {
                    let cursor =
                        if are_lists { [starts[column], starts[column + 1]] } else { [slots[column], 0] };
                    (local.cursors[next], local.weights[next]) = (cursor, weight);
                    next += 1;
                }
                local.bounds[number][part] = next as u32;
            }
        }
        first..queries.len()
    }

    /// Adds what some lists hold of the rows from `first` on to their `dots`.
    #[inline(always)]
    fn add_lists(&self, cursors: &mut [[u32; 2]], weights: &[F], first: usize, dots: &mut [F]) {
        for ([at, end], &weight) in cursors.iter_mut().zip(weights) {
            let (list, mut taken) = (*at as usize..*end as usize, 0);
            for (&row, &value) in self.postings.rows[list.clone()].iter().zip(&self.postings.values[list]) {
                let Some(dot) = dots.get_mut(row as usize - first) else { break };
                *dot += weight * value;
                taken += 1;
            }
            *at += taken;
        }
    }

    /// Adds the whole columns to the `dots`, offers the rows that may be among the best, and leaves zeros.
    ///
    /// Nothing is fused, so that keys have the same bits at every level.
    #[inline(always)]
    fn finish<S: Simd>(
        &self,
        simd: S,
        mut query: Query<'_, F>,
        (slots, weights): (&[[u32; 2]], &[F]),
        first: usize,
        dots: &mut [F],
    ) {
        let PostingsRef { lengths, dense, padding, .. } = self.postings;
        let (size, zero, mut filter) = (TOGETHER * F::WIDE, splat_wide(simd, F::ZERO), self.filter(&query));
        for (dots, first) in dots.chunks_exact_mut(size).zip((first..).step_by(size)) {
            let mut sums = [zero; TOGETHER];
            for part in 0..TOGETHER {
                sums[part] = load_wide(simd, &dots[part * F::WIDE..]);
            }
            for (&[slot, _], &weight) in slots.iter().zip(weights) {
                let values = &dense[padding[0] as usize + slot as usize * lengths.len() + first..][..size];
                for part in 0..TOGETHER {
                    sums[part] += load_wide(simd, &values[part * F::WIDE..]) * weight;
                }
            }
            let (own, mut passed) = (&lengths[first..][..size], 0);
            for part in 0..TOGETHER {
                let (both, dot) = (load_wide(simd, &own[part * F::WIDE..]) + query.length, sums[part]);
                let lead = dot.abs().mul_add(filter.slack, dot * filter.dot);
                passed |=
                    (both * filter.lengths - lead).simd_lt(filter.limit).to_bitmask() << (part * F::WIDE);
            }
            if passed != 0 {
                skerry_kernels::tile::store_all(sums, dots);
                filter = self.offer(&mut query, first, passed, dots);
            }
            skerry_kernels::tile::store_all([zero; TOGETHER], dots);
        }
    }

    #[inline(never)]
    fn offer(&self, query: &mut Query<'_, F>, first: usize, passed: u64, dots: &[F]) -> Filter<F> {
        for lane in set_bits(passed).filter(|lane| Some(first + lane) != query.own) {
            let (row, dot) = (first + lane, dots[lane]);
            let both = self.postings.lengths[row] + query.length;
            let key = match both - (dot + dot) {
                only if self.metric.norm().sees_only_zeros() => only / (both - dot).max(F::ONE),
                squared if squared >= dot + dot => squared,
                // The difference has lost its digits.
                _ => squared_distance(
                    point(self.metric, query.source.0, query.source.1),
                    point(self.metric, self.rows, row),
                ),
            };
            query.best.offer(key, row as u32);
        }
        self.filter(query)
    }

    fn filter(&self, query: &Query<'_, F>) -> Filter<F> {
        let (worst, two) = (query.best.worst(), F::of(2.0));
        let slack = F::of_usize(8 * query.source.0.row(query.source.1).0.len() + 32) * F::EPSILON;
        let (lengths, dot, limit) = match self.metric.norm().sees_only_zeros() {
            false => (F::ONE, two, worst),
            true if worst > F::ONE => (F::ONE, two, F::INFINITY),
            // Only another empty row is nearer than 1 to an empty one.
            true if query.length == F::ZERO => (F::ONE, two, F::ONE),
            true => (F::ONE - worst, two - worst, F::ZERO),
        };
        Filter { lengths, dot, slack, limit }
    }
}

/// A row can enter a list only if `lengths` × (‖a‖² + ‖b‖²) − `dot` × a·b − `slack` × |a·b| is under the `limit`.
#[derive(Clone, Copy)]
struct Filter<F> {
    lengths: F,
    dot: F,
    slack: F,
    limit: F,
}

/// Σ (aᵢ − bᵢ)² of two points, over the columns of either.
fn squared_distance<F: Float>(a: impl Iterator<Item = (usize, F)>, b: impl Iterator<Item = (usize, F)>) -> F {
    let (mut b, mut sum) = (b.peekable(), F::ZERO);
    for (column, value) in a {
        while let Some((_, only)) = b.next_if(|&(other, _)| other < column) {
            sum += only * only;
        }
        let gap = value - b.next_if(|&(other, _)| other == column).map_or(F::ZERO, |(_, other)| other);
        sum += gap * gap;
    }
    b.fold(sum, |sum, (_, only)| sum + only * only)
}
