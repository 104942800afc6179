//! The pairs within a radius. A group of queries is a leaf, which climbs from its place towards the root.

use core::ops::Range;

use skerry_core::Float;
use skerry_kernels::simd::*;

use super::Tree;
use crate::{
    best::NO_ROW,
    join::{Candidates, Request, Visitor, low_bits, overlap, pieces},
};

/// One leaf's search.
struct LeafSearch<'a, F: Float, V> {
    tree: &'a Tree<'a, F>,
    home: usize,
    seen: Range<usize>,
    limit: F,
    visitor: &'a mut V,
}

/// A node or a leaf, and the slots that it has room for.
#[derive(Clone, Copy)]
struct Branch {
    number: usize,
    first: usize,
    size: usize,
}

impl<F: Float> Tree<'_, F> {
    #[inline(always)]
    pub fn row(&self, slot: usize) -> u32 {
        self.store.rows.get(slot).copied().unwrap_or(NO_ROW)
    }

    #[inline(always)]
    pub fn join<S: Simd, V: Visitor<F>>(&self, simd: S, request: &Request<F>, visitor: &mut V) {
        for group in pieces(request.queries.clone(), F::WIDE) {
            let (active, home) = (visitor.begin(group.clone()), group.start / F::WIDE);
            if active != 0 {
                let seen = request.seen_from::<V>(&group);
                let mut climb = LeafSearch { tree: self, home, seen, limit: request.limit, visitor };
                let mut done =
                    Branch { number: self.plan.first_leaf + home, first: group.start, size: F::WIDE };
                climb.enter(simd, done, active);
                while done.number > 0 && !climb.visitor.is_done() {
                    let (lane, size) = ((done.number - 1) % F::WIDE, done.size.saturating_mul(F::WIDE));
                    done = Branch {
                        number: (done.number - 1) / F::WIDE,
                        first: done.first - lane * done.size,
                        size,
                    };
                    climb.explore(simd, done, !(1 << lane), active);
                }
            }
            visitor.end(group);
        }
    }
}

impl<F: Float, V: Visitor<F>> LeafSearch<'_, F, V> {
    /// The slots of `branch` that are looked among, and those of the `queries` that want some of them.
    #[inline(always)]
    fn wanted(&mut self, branch: Branch, queries: u64) -> (Range<usize>, u64) {
        let slots = overlap(&self.seen, branch.first..branch.first.saturating_add(branch.size));
        (slots.clone(), if slots.is_empty() { 0 } else { queries & self.visitor.wanting(slots) })
    }

    /// Offers all beneath `branch` to some `queries`.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, branch: Branch, queries: u64) {
        let Some(leaf) = branch.number.checked_sub(self.tree.plan.first_leaf) else {
            return self.explore(simd, branch, u64::MAX, queries);
        };
        let (slots, queries) = self.wanted(branch, queries);
        for lane in set_bits(queries) {
            let keys = self.tree.keys(simd, self.tree.member(self.home, lane), leaf);
            let bits = keys.simd_le(self.limit).to_bitmask() & low_bits(slots.len());
            if bits != 0 {
                let key = |slot: usize| keys[slot % F::WIDE];
                self.visitor.meet(lane, Candidates::new(branch.first, bits, true, self.limit, key));
            }
        }
    }

    /// Enters those of some `children` of a node that are within reach. Calls nest no deeper than the tree is tall.
    #[inline(never)]
    fn explore<S: Simd>(&mut self, simd: S, node: Branch, children: u64, queries: u64) {
        simd.vectorize(
            #[inline(always)]
            || {
                let ((slots, queries), size) = (self.wanted(node, queries), node.size / F::WIDE);
                if queries == 0 {
                    return;
                }
                let shift = size.trailing_zeros();
                let (first, last) =
                    ((slots.start - node.first) >> shift, (slots.end - 1 - node.first) >> shift);
                let children = children & low_bits(last + 1) & !low_bits(first);
                // Each child's visitors, as a sum of powers of two.
                let mut visitors = splat_wide(simd, F::ZERO);
                for lane in set_bits(if children == 0 { 0 } else { queries }) {
                    let bounds = self.tree.bounds(simd, self.tree.member(self.home, lane), node.number);
                    visitors =
                        bounds.simd_le(self.limit).select(visitors + F::of(f64::from(1 << lane)), visitors);
                }
                for lane in set_bits(children & visitors.simd_gt(F::ZERO).to_bitmask()) {
                    let child = Branch {
                        number: node.number * F::WIDE + 1 + lane,
                        first: node.first + lane * size,
                        size,
                    };
                    self.enter(simd, child, visitors[lane].as_usize() as u64);
                }
            },
        );
    }
}
