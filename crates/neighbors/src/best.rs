//! The best neighbours of one row so far.

use skerry_core::Float;
use skerry_kernels::simd::HAS_VECTORS;

/// Stands for no row.
pub(crate) const NO_ROW: u32 = u32::MAX;

/// A pair that belongs so many places up a list is found by bisection, and the rest are moved in one copy.
const FAR: usize = 32;

/// The k least (key, row) pairs offered, in order, kept where the answer goes.
pub(crate) struct Best<'a, F> {
    pub indices: &'a mut [u32],
    pub keys: &'a mut [F],
}

impl<'a, F: Float> Best<'a, F> {
    /// Empties any number of lists.
    #[inline]
    pub fn clear(indices: &mut [u32], keys: &mut [F]) {
        indices.fill(NO_ROW);
        keys.fill(F::INFINITY);
    }

    /// List number `list`, of `k` entries.
    #[inline(always)]
    pub fn at(indices: &'a mut [u32], keys: &'a mut [F], list: usize, k: usize) -> Self {
        Self { indices: &mut indices[list * k..][..k], keys: &mut keys[list * k..][..k] }
    }

    /// The key that a row must not exceed to enter: infinite until the list is full.
    #[inline(always)]
    pub fn worst(&self) -> F {
        self.keys[self.keys.len() - 1]
    }

    /// Takes the row if it is among the best. Each row is offered once at most.
    #[inline(always)]
    pub fn offer(&mut self, key: F, index: u32) {
        self.append(key, index, usize::MAX);
    }

    /// As [`offer`](Self::offer), when at most `offered` rows came before. Quick if they come nearly in order.
    #[inline(always)]
    pub fn append(&mut self, key: F, index: u32, offered: usize) {
        let (keys, indices) = (&mut *self.keys, &mut *self.indices);
        let indices = &mut indices[..keys.len()];
        let mut place = offered.min(keys.len() - 1);
        if (key, index) >= (keys[place], indices[place]) {
            return;
        }
        if HAS_VECTORS && place > FAR && key < keys[place - FAR] {
            let last = place;
            place = keys[..last - FAR].partition_point(|&other| other <= key);
            keys.copy_within(place..last, place + 1);
            indices.copy_within(place..last, place + 1);
        }
        while place > 0 && (key, index) < (keys[place - 1], indices[place - 1]) {
            (keys[place], indices[place]) = (keys[place - 1], indices[place - 1]);
            place -= 1;
        }
        (keys[place], indices[place]) = (key, index);
    }
}
