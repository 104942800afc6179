//! Searching the tree for one new point.

use skerry_core::{Exec, Float, Known};
use skerry_kernels::{dispatch, simd::*};

use super::{Tree, list, walk::PointVisitor};
use crate::best::{Best, NO_ROW};

/// The most neighbours that are kept in a [`list`] on the stack.
const SHORT: usize = 32;

impl<F: Float> Tree<'_, F> {
    /// Fills `best` with the points nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: &[F], best: Best<'_, F>, exec: Exec<'_, impl Known>) {
        let Best { indices, keys } = best;
        match keys.len() {
            1 => (keys[0], indices[0]) = self.very_nearest(point, exec),
            ..=SHORT if HAS_VECTORS => self.few_nearest(point, Best { indices, keys }, exec),
            _ => self.many_nearest(point, Best { indices, keys }, exec),
        }
        // A forged tree, which repeats a row, say, can leave the list short. Callers index by it.
        for (row, key) in indices.iter_mut().zip(keys).filter(|(row, _)| **row as usize >= self.plan.rows) {
            (*row, *key) = (0, F::LARGEST_INPUT);
        }
    }

    fn very_nearest(&self, point: &[F], exec: Exec<'_, impl Known>) -> (F, u32) {
        dispatch!(exec, simd => {
            let mut nearest = Nearest(F::INFINITY, NO_ROW); self.known(exec).walk(simd, point, &mut nearest);
            (nearest.0, nearest.1)
        })
    }

    fn few_nearest(&self, point: &[F], best: Best<'_, F>, exec: Exec<'_, impl Known>) {
        dispatch!(exec, simd => {
            let (k, mut list) = (best.keys.len(), [F::ZERO; 2 * SHORT]);
            let list = &mut list[..list::len::<F>(k)];
            self.walk(simd, point, &mut Few { list, k, limit: None });
            list::read(list, best.indices, best.keys);
        });
    }

    fn many_nearest(&self, point: &[F], mut best: Best<'_, F>, exec: Exec<'_, impl Known>) {
        Best::clear(best.indices, best.keys);
        dispatch!(exec, simd => self.known(exec).walk(simd, point, &mut best));
    }

    /// Calls `visit` with each row whose key to `point` is at most `limit`, and that key.
    pub fn within(&self, point: &[F], limit: F, visit: &mut dyn FnMut(u32, F), exec: Exec<'_, impl Known>) {
        dispatch!(exec, simd => self.walk(simd, point, &mut Within { limit, visit }));
    }

    /// The number of rows whose key to `point` is at most `limit`.
    pub fn count_within(&self, point: &[F], limit: F, exec: Exec<'_, impl Known>) -> u32 {
        let mut count = Count { limit, count: 0 };
        dispatch!(exec, simd => self.walk(simd, point, &mut count));
        count.count
    }
}

struct Nearest<F>(F, u32);

impl<F: Float> PointVisitor<F> for Nearest<F> {
    #[inline(always)]
    fn limit(&self) -> (F, u32) {
        (self.0, self.1)
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, keys: Wide<F, S>, rows: &[u32], lanes: u32) {
        let (low, high) = keys.split();
        let least = low.min(high).reduce_min();
        for lane in set_bits(keys.simd_eq(least).to_bitmask() & u64::from(lanes)) {
            if (least, rows[lane]) < (self.0, self.1) {
                *self = Self(least, rows[lane]);
            }
        }
    }
}

struct Few<'a, F> {
    list: &'a mut [F],
    k: usize,
    /// The k-th pair, once the list is started.
    limit: Option<(F, u32)>,
}

impl<F: Float> PointVisitor<F> for Few<'_, F> {
    #[inline(always)]
    fn limit(&self) -> (F, u32) {
        self.limit.unwrap_or((F::INFINITY, NO_ROW))
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, keys: Wide<F, S>, rows: &[u32], lanes: u32) {
        if self.limit.is_none() {
            list::start(keys.token(), self.list, keys, rows, lanes);
        } else {
            for lane in set_bits(lanes.into()) {
                list::insert(keys.token(), self.list, self.k, (keys[lane], rows[lane]));
            }
        }
        self.limit = Some(list::get(self.list, self.k - 1));
    }
}

impl<F: Float> PointVisitor<F> for Best<'_, F> {
    #[inline(always)]
    fn limit(&self) -> (F, u32) {
        (self.worst(), self.indices[self.indices.len() - 1])
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, keys: Wide<F, S>, rows: &[u32], lanes: u32) {
        for lane in set_bits(lanes.into()) {
            self.offer(keys[lane], rows[lane]);
        }
    }
}

struct Within<'a, F> {
    limit: F,
    visit: &'a mut dyn FnMut(u32, F),
}

impl<F: Float> PointVisitor<F> for Within<'_, F> {
    #[inline(always)]
    fn limit(&self) -> (F, u32) {
        (self.limit, NO_ROW)
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, keys: Wide<F, S>, rows: &[u32], lanes: u32) {
        for lane in set_bits(lanes.into()) {
            (self.visit)(rows[lane], keys[lane]);
        }
    }
}

struct Count<F> {
    limit: F,
    count: u32,
}

impl<F: Float> PointVisitor<F> for Count<F> {
    #[inline(always)]
    fn limit(&self) -> (F, u32) {
        (self.limit, NO_ROW)
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, _keys: Wide<F, S>, _rows: &[u32], lanes: u32) {
        self.count += lanes.count_ones();
    }
}
