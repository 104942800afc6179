//! A k-d tree, for points of up to [`NARROW`] columns, or of more under the squared norm.
//!
//! Points are halved along their most spread column until a *leaf* of `F::WIDE` is left. The halvings
//! are then forgotten: a *node* keeps the tight boxes of as many children. Leaves and nodes are stored column
//! by column, so one pass over the columns gives a vector of keys, or of lower bounds on them.
//!
//! The tree is filled from the left, and needs no pointers. Nodes and leaves are numbered as in a heap, the
//! children of `n` being `n × WIDE + 1` and on. A *slot* is the place of a point among the leaves.

pub(crate) mod build;
pub(crate) mod frontier;
pub(crate) mod graph;
mod join;
pub(crate) mod list;
pub(crate) mod query;
pub(crate) mod walk;

use core::ops::Range;

use skerry_core::{
    Exec, Float, Known, bytemuck, layout,
    scratch::{max, product},
};
use skerry_kernels::{dispatch, distance::NARROW, simd::*};

use crate::norm::{Keys, Norm, by_norm};

/// The dimensions of a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub rows: usize,
    pub columns: usize,
    pub leaves: usize,
    /// The nodes from the root to any leaf.
    height: usize,
    /// The number of the first leaf, in the heap's numbering.
    first_leaf: usize,
    pub nodes: usize,
}

impl Plan {
    /// The height of a tree of `f64` with the most rows that there can be.
    const TALLEST: usize = 10;

    #[inline]
    pub const fn new<F: Float>(rows: usize, columns: usize) -> Self {
        let (leaves, shift) = (max(rows.div_ceil(F::WIDE), 1), F::WIDE.ilog2());
        let height = max((usize::BITS - (leaves - 1).leading_zeros()).div_ceil(shift) as usize, 1);
        let first_leaf = ((1 << (height * shift as usize)) - 1) / (F::WIDE - 1);
        Self { rows, columns, leaves, height, first_leaf, nodes: (first_leaf + leaves - 2) / F::WIDE + 1 }
    }

    /// The slots, with those that pad the last leaf.
    #[inline(always)]
    pub const fn slots<F: Float>(&self) -> usize {
        product(&[self.leaves, F::WIDE])
    }

    /// The slots of `leaf` that hold rows.
    #[inline(always)]
    pub fn slots_of<F: Float>(&self, leaf: usize) -> Range<usize> {
        leaf * F::WIDE..self.rows.min((leaf + 1) * F::WIDE)
    }

    /// A bit for each lane of `leaf` that holds a row.
    #[inline(always)]
    pub fn lanes_of<F: Float>(&self, leaf: usize) -> u32 {
        (1 << self.slots_of::<F>(leaf).len()) - 1
    }

    /// Sums up a value of each slot in one for each child of each node, by folding `merge` over all beneath
    /// it. A child that does not exist gets `empty`.
    pub fn roll_up<F: Float, T: Copy>(
        &self,
        slots: &[T],
        children: &mut [T],
        empty: T,
        merge: impl Fn(T, T) -> T,
    ) {
        children.fill(empty);
        let (mut first, mut count) = (self.first_leaf - 1, self.leaves);
        let fold = |values: &[T]| values.iter().fold(values[0], |all, &value| merge(all, value));
        for (child, values) in children[first..].iter_mut().zip(slots[..self.rows].chunks(F::WIDE)) {
            *child = fold(values);
        }
        while first > 0 {
            let (above, level) = children.split_at_mut(first);
            first = first / F::WIDE - 1;
            for (child, values) in above[first..].iter_mut().zip(level[..count].chunks(F::WIDE)) {
                *child = fold(values);
            }
            count = count.div_ceil(F::WIDE);
        }
    }
}

layout! {
    pub(crate) struct Store / StoreRef<F>(plan: Plan) {
        /// Copies of its first point pad the last leaf.
        points: [F; plan.leaves, plan.columns, F::WIDE],
        /// For each node and column, its children's least values, then their greatest. Infinite for no child.
        boxes: [F; plan.nodes, plan.columns, 2, F::WIDE],
        /// Each slot's row, if it has one.
        rows: [u32; plan.slots::<F>()],
        /// The first row beneath each child of each node, by which ties are pruned.
        firsts: [u32; plan.nodes, F::WIDE],
    }
}

/// A built tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tree<'a, F: Float> {
    pub plan: Plan,
    pub norm: Norm,
    pub store: StoreRef<'a, F>,
}

impl<'a, F: Float> Tree<'a, F> {
    #[inline(always)]
    pub fn new(plan: Plan, norm: Norm, words: &'a [u64]) -> Self {
        let norm = if plan.columns > NARROW { Norm::WideSquared } else { norm };
        Self { plan, norm, store: StoreRef::carve(words, plan) }
    }

    /// The same tree, with what `exec` knows of it as constants.
    #[inline(always)]
    pub fn known(&self, exec: Exec<'_, impl Known>) -> Self {
        Self { norm: self.norm.known(exec), ..*self }
    }

    /// Whether a tree from an untrusted source is safe to search. Wrong boxes only make a search miss points, so
    /// long as they keep it from the children that do not exist, and hold no NaN: NEON's `min` passes one on,
    /// so a walk would take the same child for ever.
    pub fn is_valid(&self) -> bool {
        let (plan, StoreRef { points, boxes, rows, .. }) = (self.plan, self.store);
        let mut absent =
            (plan.nodes..plan.first_leaf).chain(plan.first_leaf + plan.leaves..=plan.nodes * F::WIDE);
        let is_shut = |child: usize| {
            let (node, lane) = ((child - 1) / F::WIDE, (child - 1) % F::WIDE);
            self.node(node).chunks_exact(F::WIDE).all(|sides| sides[lane] == F::INFINITY)
        };
        dispatch!(Exec::serial(), _simd => {
            F::all_within(points, F::LARGEST_INPUT)
                && F::all_within(boxes, F::INFINITY)
                && (rows[..plan.rows].iter().fold(0, |last, &row| row.max(last)) as usize) < plan.rows
        }) && absent.all(is_shut)
    }

    #[inline(always)]
    fn leaf(&self, leaf: usize) -> &'a [F] {
        let size = self.plan.columns * F::WIDE;
        &self.store.points[leaf * size..][..size]
    }

    #[inline(always)]
    fn rows(&self, leaf: usize) -> &'a [u32] {
        &self.store.rows[leaf * F::WIDE..][..F::WIDE]
    }

    #[inline(always)]
    fn node(&self, node: usize) -> &'a [F] {
        let size = self.plan.columns * 2 * F::WIDE;
        &self.store.boxes[node * size..][..size]
    }

    /// The keys of `point` and each point of `leaf`.
    #[inline(always)]
    pub fn keys<S: Simd>(&self, simd: S, point: impl Point<F>, leaf: usize) -> Wide<F, S> {
        by_norm!(simd, norm = self.norm => norm.keys(
            simd,
            point.values().zip(self.leaf(leaf).chunks_exact(F::WIDE)),
            #[inline(always)]
            move |(value, column)| (splat_wide(simd, point.read(value)), load_wide(simd, column)),
        ))
    }

    /// Lower bounds on the keys of `point` and all beneath each child of `node`.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, point: impl Point<F>, node: usize) -> Wide<F, S> {
        by_norm!(simd, norm = self.norm => norm.bounds(
            simd,
            point.values().zip(self.node(node).chunks_exact(2 * F::WIDE)),
            #[inline(always)]
            move |(value, sides)| {
                [splat_wide(simd, point.read(value)), load_wide(simd, sides), load_wide(simd, &sides[F::WIDE..])]
            },
        ))
    }

    /// Lower bounds on the keys of each point of `leaf` and all beneath one child of `node`.
    #[inline(always)]
    fn bounds_of_leaf<S: Simd>(&self, simd: S, leaf: usize, node: usize, lane: usize) -> Wide<F, S> {
        let lane = lane % F::WIDE;
        by_norm!(simd, norm = self.norm => norm.bounds(
            simd,
            self.leaf(leaf).chunks_exact(F::WIDE).zip(self.node(node).chunks_exact(2 * F::WIDE)),
            #[inline(always)]
            move |(column, sides)| {
                [load_wide(simd, column), splat_wide(simd, sides[lane]), splat_wide(simd, sides[F::WIDE + lane])]
            },
        ))
    }

    /// The point in one `lane` of `leaf`.
    #[inline(always)]
    pub fn member(&self, leaf: usize, lane: usize) -> Member<'a, F> {
        Member { leaf: self.leaf(leaf), lane }
    }
}

/// A point whose values are read in turn: a row, or a [`Member`] of a leaf.
pub(crate) trait Point<F>: Copy {
    type Value;
    fn values(self) -> impl ExactSizeIterator<Item = Self::Value> + Clone;
    fn read(self, value: Self::Value) -> F;
}

impl<'a, F: Float> Point<F> for &'a [F] {
    type Value = &'a F;

    #[inline(always)]
    fn values(self) -> impl ExactSizeIterator<Item = &'a F> + Clone {
        self.iter()
    }

    #[inline(always)]
    fn read(self, value: &F) -> F {
        *value
    }
}

/// One point of a leaf.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a, F> {
    leaf: &'a [F],
    lane: usize,
}

impl<'a, F: Float> Point<F> for Member<'a, F> {
    type Value = &'a [F];

    #[inline(always)]
    fn values(self) -> impl ExactSizeIterator<Item = &'a [F]> + Clone {
        self.leaf.chunks_exact(F::WIDE)
    }

    #[inline(always)]
    fn read(self, column: &[F]) -> F {
        column[self.lane % F::WIDE]
    }
}

/// A number in the bits of a float, so that it shares vectors and masks with keys. It is never computed with.
#[inline(always)]
pub(crate) fn tag<F: Float>(number: u32) -> F {
    bytemuck::cast(F::lane_of(number))
}

/// The [`tag`]s of the first `F::WIDE` `numbers`.
#[inline(always)]
pub(crate) fn tags<F: Float, S: Simd>(simd: S, numbers: &[u32]) -> Wide<F, S> {
    let numbers = &numbers[..F::WIDE];
    SimdBase::from_fn(
        simd,
        #[inline(always)]
        |lane| tag(numbers[lane]),
    )
}

/// The number in a [`tag`].
#[inline(always)]
pub(crate) fn untag<F: Float>(tag: F) -> u32 {
    F::index_in(bytemuck::cast(tag))
}
