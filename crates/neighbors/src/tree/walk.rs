//! Walking the tree, nearest child first: one point alone, or all the points of a leaf together.

use skerry_core::Float;
use skerry_kernels::simd::*;

use super::{Plan, Tree, tag, untag};

/// What one point looks for.
pub(super) trait PointVisitor<F: Float> {
    /// The greatest key that is of use, and the row from which on an equal key is not.
    fn limit(&self) -> (F, u32);

    /// Takes the `keys` of a leaf's `rows`. Only those in `lanes` are within the limit.
    fn meet<S: Simd>(&mut self, keys: Wide<F, S>, rows: &[u32], lanes: u32);
}

/// What the *members* of a leaf look for. Sets of them are bits. Children are numbered from 0, node by node.
pub(crate) trait LeafVisitor<F: Float, S: Simd> {
    /// Given one member's `bounds` for the children of `node`: which of them it may need.
    fn may_need(&self, member: usize, node: usize, bounds: Wide<F, S>) -> Mask<F, S>;

    /// Given each member's `bounds` for one `child`: which of them need it.
    fn visitors(&self, child: usize, bounds: Wide<F, S>) -> Mask<F, S>;

    /// Compares the `visitors` with the points of `leaf`.
    fn meet(&mut self, simd: S, leaf: usize, visitors: u32);
}

/// A truth for each lane of a [`Wide`] vector.
pub(crate) type Mask<F, S> = <Wide<F, S> as SimdBase<S>>::Mask;

/// The children of a node that are yet to be visited.
///
/// Each lane holds its bound with the lane's number in the last bits, so the least names its own lane.
#[derive(Clone, Copy)]
struct Queue<F: Float, S: Simd>(Wide<F, S>);

impl<F: Float, S: Simd> Queue<F, S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(splat_wide(simd, F::INFINITY))
    }

    #[inline(always)]
    fn new(simd: S, bounds: Wide<F, S>) -> Self {
        // Normal numbers keep their last bits on processors that flush the others to 0.
        let bits = bounds.max(F::TINY).min(F::max_value()).to_bits() & !Self::lane_bits();
        let lanes: Wide<F, S> = SimdBase::from_fn(simd, |lane| tag(lane as u32));
        Self(SimdFloat::from_bits(bits | lanes.to_bits()))
    }

    #[inline(always)]
    fn lane_bits() -> F::Bits {
        F::lane_of(F::WIDE as u32 - 1)
    }

    /// Takes the nearest child, if its bound may be within `limit`. Returns its lane, and whether its bound
    /// is too close to the limit to tell.
    #[inline(always)]
    fn pop(&mut self, simd: S, limit: F) -> Option<(usize, bool)> {
        let limit = splat_wide(simd, limit).max(F::TINY).min(F::max_value() * F::of(0.5)).to_bits();
        if !self.0.simd_le(Wide::<F, S>::from_bits(limit | Self::lane_bits())).any_true() {
            return None;
        }
        let (low, high) = self.0.split();
        let least = low.min(high).reduce_min();
        self.0 = self.0.simd_eq(least).select(Self::empty(simd).0, self.0);
        Some((
            untag(least) as usize % F::WIDE,
            least >= Wide::<F, S>::from_bits(limit & !Self::lane_bits())[0],
        ))
    }
}

impl<F: Float> Tree<'_, F> {
    /// Shows `visitor` every leaf that may hold a point within its limit of `point`.
    #[inline(always)]
    pub(super) fn walk<S: Simd>(&self, simd: S, point: &[F], visitor: &mut impl PointVisitor<F>) {
        let mut queues = [Queue::<F, S>::empty(simd); Plan::TALLEST];
        let (mut at, mut depth) = (0, 0);
        loop {
            let mut queue = Queue::new(simd, self.bounds(simd, point, at));
            loop {
                let (limit, row) = visitor.limit();
                let Some((lane, is_close)) = queue.pop(simd, limit) else {
                    if depth == 0 {
                        return;
                    }
                    (at, depth) = ((at - 1) / F::WIDE, depth - 1);
                    queue = queues[depth];
                    continue;
                };
                let child = at * F::WIDE + lane;
                if is_close && (self.bounds(simd, point, at)[lane], self.store.firsts[child]) >= (limit, row)
                {
                    continue;
                }
                let Some(leaf) = (child + 1).checked_sub(self.plan.first_leaf) else {
                    queues[depth] = queue;
                    (at, depth) = (child + 1, depth + 1);
                    break;
                };
                prefetch(simd, &self.rows(leaf)[F::LANES]);
                let keys = self.keys(simd, point, leaf);
                let lanes = keys.simd_le(limit).to_bitmask() as u32 & self.plan.lanes_of::<F>(leaf);
                visitor.meet::<S>(keys, self.rows(leaf), lanes);
            }
        }
    }

    /// Takes some `members` of the leaf `home` to every other leaf that the `visitor` needs, climbing from home.
    #[inline(always)]
    pub fn walk_together<S: Simd>(
        &self,
        simd: S,
        home: usize,
        members: u32,
        visitor: &mut impl LeafVisitor<F, S>,
    ) {
        let mut queues = [Queue::<F, S>::empty(simd); Plan::TALLEST];
        // `summit` is the highest node so far, and `done` its child on the way home.
        let (mut done, mut depth) = (self.plan.first_leaf + home, self.plan.height - 1);
        let mut summit = (done - 1) / F::WIDE;
        let (mut at, mut visitors) = (summit, members);
        loop {
            let mut least = Queue::<F, S>::empty(simd).0;
            for member in set_bits(visitors.into()) {
                let bounds = self.bounds(simd, self.member(home, member), at);
                least = visitor.may_need(member, at, bounds).select(least.min(bounds), least);
            }
            let mut queue = Queue::new(simd, least);
            loop {
                let Some((lane, _)) = queue.pop(simd, F::INFINITY) else {
                    if depth == 0 {
                        return;
                    }
                    let left = at;
                    (at, depth) = ((at - 1) / F::WIDE, depth - 1);
                    if left == summit {
                        (done, summit, visitors) = (left, at, members);
                        break;
                    }
                    queue = queues[depth];
                    continue;
                };
                let child = at * F::WIDE + lane;
                if child + 1 == done {
                    continue;
                }
                let bounds = self.bounds_of_leaf(simd, home, at, lane);
                visitors = visitor.visitors(child, bounds).to_bitmask() as u32 & members;
                match (child + 1).checked_sub(self.plan.first_leaf) {
                    _ if visitors == 0 => {}
                    Some(leaf) => visitor.meet(simd, leaf, visitors),
                    None => {
                        queues[depth] = queue;
                        (at, depth) = (child + 1, depth + 1);
                        break;
                    }
                }
            }
        }
    }
}
