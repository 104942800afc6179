//! Bringing one row of the matrix up to date.

use skerry_core::Float;
use skerry_kernels::simd::*;

use super::formula::{combine, farther, linear, ward};
use crate::{
    Method,
    least::{close, least, padded},
};

/// A matrix with rows of up to this many values stays in the caches.
const CACHED_ROW: usize = 1024;

/// The merges so far, as changes to a row.
///
/// A merge puts the new distance in the slot of the cluster that is kept, and moves the last slot into that of
/// the other. So a row that is up to date has no gaps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Log<'a, F> {
    pub method: Method,
    /// The slots at the start.
    pub rows: usize,
    /// The slots of the kept and the absorbed cluster.
    pub slots: &'a [[u32; 2]],
    /// See [`terms`](super::formula::terms).
    pub terms: &'a [[F; 3]],
    /// The size of the cluster in each slot, now.
    pub sizes: &'a [F],
}

/// A stored row, and the number of merges that it has had.
#[derive(Debug, Default)]
pub(super) struct Stale<'a, F> {
    pub values: &'a mut [F],
    pub version: usize,
}

/// The search of one cluster.
#[derive(Debug, Default)]
pub(super) struct Search<'a, F> {
    pub slot: usize,
    pub own: Stale<'a, F>,
    /// If the cluster has grown since its last search: that merge, and the row of the cluster that it absorbed.
    pub growth: Option<(usize, Stale<'a, F>)>,
}

impl<F: Float> Log<'_, F> {
    /// Brings the cluster's row up to date, and returns the nearest slot and its key.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, search: &mut Search<'_, F>) -> (usize, F) {
        let live = self.rows - self.slots.len();
        let padded = padded::<F>(live);
        if let Some((merge, absorbed)) = &mut search.growth {
            let terms = self.terms[*merge];
            self.replay(simd, &mut search.own, terms[0]);
            self.replay(simd, absorbed, terms[1]);
            combine(simd, self.method, &mut search.own.values[..padded], absorbed.values, self.sizes, terms);
        } else {
            self.replay(simd, &mut search.own, self.sizes[search.slot]);
        }
        let row = &mut *search.own.values;
        row[search.slot] = F::INFINITY;
        least(simd, close(simd, row, live))
    }

    /// Applies the merges that a row has missed. Only Ward reads the `size` of its cluster.
    #[inline(always)]
    fn replay<S: Simd>(&self, simd: S, row: &mut Stale<'_, F>, size: F) {
        let values = &mut row.values[..self.rows - row.version];
        let (slots, terms) = (&self.slots[row.version..], &self.terms[row.version..]);
        // Memory delivers a row faster in order than in the order of the merges.
        if HAS_VECTORS && values.len() > CACHED_ROW && slots.len() * F::WIDE > values.len() / 4 {
            prefetch_all(simd, values);
        }
        match self.method {
            Method::Complete => apply(values, slots, terms, |keys, _| farther(keys)),
            Method::Ward => apply(values, slots, terms, |keys, terms| ward(keys, size, F::ONE, terms)),
            _ => apply(values, slots, terms, linear),
        }
    }
}

#[inline(always)]
fn apply<F: Float>(row: &mut [F], slots: &[[u32; 2]], terms: &[[F; 3]], key: impl Fn([F; 2], [F; 3]) -> F) {
    for ((&[kept, absorbed], &terms), last) in slots.iter().zip(terms).zip((0..row.len()).rev()) {
        let (kept, absorbed) = (kept as usize, absorbed as usize);
        row[kept] = key([row[kept], row[absorbed]], terms);
        row[absorbed] = row[last];
    }
}
