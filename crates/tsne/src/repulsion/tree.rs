//! A balanced k-d tree over the map, for the approximation of Barnes and Hut (1986).
//!
//! The tree is implicit. A leaf is the next `F::WIDE` points in order, and a node of a higher level is
//! the next `F::LANES` nodes of the level below. Such siblings make a *block*, which one vector tests.
//! The depth follows from the number of points alone, however many coincide.

use skerry_core::{Exec, Float, Known, layout};
use skerry_kernels::{dispatch, simd::*};

use crate::points::{Bounds, axes, first_lanes};

/// Enough for `Shape::MAX_ROWS` points in `f64`.
const MOST_LEVELS: usize = 15;
/// The points of one task.
const TASK_POINTS: usize = 4096;
/// Added to a squared distance before a node is judged by it, for the kernel is smooth around 0.
const SOFTENING: f64 = 0.125;

/// The vectors of a block: its nodes' sizes squared, masses, and then for each axis these three.
const SIZE: usize = 0;
const MASS: usize = 1;
#[inline(always)]
const fn center(axis: usize) -> usize {
    2 + 3 * axis
}
#[inline(always)]
const fn low(axis: usize) -> usize {
    3 + 3 * axis
}
#[inline(always)]
const fn high(axis: usize) -> usize {
    4 + 3 * axis
}

#[inline(always)]
const fn block_len<F: Float>(width: usize) -> usize {
    center(axes(width)) * F::LANES
}

/// The blocks of all the levels over so many points.
#[inline(always)]
const fn blocks<F: Float>(points: usize) -> usize {
    let (mut nodes, mut blocks) = (points.div_ceil(F::WIDE), 0);
    loop {
        nodes = nodes.div_ceil(F::LANES);
        blocks += nodes;
        if nodes <= 1 {
            return blocks;
        }
    }
}

layout! {
    pub(crate) struct Nodes / NodesRef<F>(points: usize, width: usize) {
        /// Each leaf's points, axis by axis. The last leaf is filled up with copies.
        leaves: [F; points.div_ceil(F::WIDE), axes(width), F::WIDE],
        /// Level after level, from the leaves up.
        blocks: [F; blocks::<F>(points), block_len::<F>(width)],
    }
}

/// Writes the indices of `points`, in the order of the tree's leaves, to the low halves of `order`.
pub(crate) fn sort<F: Float, const W: usize>(
    points: &[[F; W]],
    order: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let split = |order: &mut [u64], half: usize| {
        let axis = Bounds::around(order.iter().map(|&entry| points[entry as u32 as usize])).longest_axis();
        for entry in &mut *order {
            let bits = (points[*entry as u32 as usize][axis].as_f64() as f32).to_bits();
            let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
            *entry = u64::from(key) << 32 | u64::from(*entry as u32);
        }
        match half {
            // Selecting is quicker, but takes too much code for a chip.
            _ if half == F::WIDE || !HAS_VECTORS => skerry_kernels::sort::sort(order),
            _ if half < order.len() => _ = order.select_nth_unstable(half),
            _ => {}
        }
    };
    order.iter_mut().zip(0..).for_each(|(entry, index)| *entry = index);
    for level in (F::WIDE.ilog2()..order.len().next_power_of_two().ilog2()).rev() {
        let half = 1 << level;
        exec.for_each(order.chunks_mut(TASK_POINTS.max(2 * half)), |order| {
            order.chunks_mut(2 * half).for_each(|order| split(order, half));
        });
    }
}

impl<F: Float> Nodes<'_, F> {
    /// Fits the nodes around `points`, taken in `order`. Any order is right, and a sorted one is quick to walk.
    pub fn refit<const W: usize>(&mut self, points: &[[F; W]], order: &[u64], exec: Exec<'_, impl Known>) {
        let (leaf_len, block_len) = (axes(W) * F::WIDE, block_len::<F>(W));
        let (task_leaves, mut count) = (TASK_POINTS / F::WIDE, order.len().div_ceil(F::WIDE * F::LANES));
        self.blocks.fill(F::ZERO);
        let (mut level, mut above) = self.blocks.split_at_mut(count * block_len);
        let parts = self
            .leaves
            .chunks_mut(task_leaves * leaf_len)
            .zip(level.chunks_mut(task_leaves / F::LANES * block_len));
        exec.for_each(order.chunks(TASK_POINTS).zip(parts), |(order, (leaves, blocks))| {
            dispatch!(exec, simd => {
                for (node, (order, leaf)) in order.chunks(F::WIDE).zip(leaves.chunks_exact_mut(leaf_len)).enumerate() {
                    fit_leaf(simd, points, order, leaf, &mut blocks[node / F::LANES * block_len + node % F::LANES..]);
                }
            });
        });
        while count > 1 {
            for (node, block) in level.chunks_exact(block_len).enumerate() {
                fit_parent::<F, W>(block, &mut above[node / F::LANES * block_len + node % F::LANES..]);
            }
            count = count.div_ceil(F::LANES);
            (level, above) = above.split_at_mut(count * block_len);
        }
    }
}

/// Fills `leaf`, and the node whose values start `node`, a vector apart.
#[inline(always)]
fn fit_leaf<F: Float, S: Simd, const W: usize>(
    simd: S,
    points: &[[F; W]],
    order: &[u64],
    leaf: &mut [F],
    node: &mut [F],
) {
    for lane in 0..F::WIDE {
        let point = points[order[lane.min(order.len() - 1)] as u32 as usize];
        for axis in 0..axes(W) {
            // Adding 0 turns −0 into 0, on which targets' `min` and `max` agree.
            leaf[axis * F::WIDE + lane] = point[axis] + F::ZERO;
        }
    }
    let mass = F::of_usize(order.len());
    node[MASS * F::LANES] = mass;
    for axis in 0..axes(W) {
        let (front, back) =
            (load(simd, &leaf[axis * F::WIDE..]), load(simd, &leaf[axis * F::WIDE + F::LANES..]));
        let sum = first_lanes::<F, S>(simd, front, order.len())
            + first_lanes::<F, S>(simd, back, order.len().saturating_sub(F::LANES));
        set_axis(
            node,
            axis,
            sum.reduce_sum() / mass,
            front.min(back).reduce_min(),
            front.max(back).reduce_max(),
        );
    }
}

/// Fills the node whose values start `node` from the `block` of its children.
fn fit_parent<F: Float, const W: usize>(block: &[F], node: &mut [F]) {
    let children = block[MASS * F::LANES..][..F::LANES].iter().take_while(|&&mass| mass > F::ZERO).count();
    let field = |field: usize| block[field * F::LANES..][..children].iter().copied();
    let mass: F = field(MASS).sum();
    node[MASS * F::LANES] = mass;
    for axis in 0..axes(W) {
        let moment: F = field(center(axis)).zip(field(MASS)).map(|(center, mass)| center * mass).sum();
        let bounds = Bounds::around(field(low(axis)).chain(field(high(axis))).map(|value| [value]));
        set_axis(node, axis, moment / mass, bounds.low[0], bounds.high[0]);
    }
}

#[inline(always)]
fn set_axis<F: Float>(node: &mut [F], axis: usize, mean: F, least: F, most: F) {
    node[SIZE * F::LANES] += (most - least) * (most - least);
    (node[center(axis) * F::LANES], node[low(axis) * F::LANES], node[high(axis) * F::LANES]) =
        (mean, least, most);
}

/// A fitted tree.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a, F: Float, const W: usize> {
    nodes: NodesRef<'a, F>,
    points: usize,
    /// The first block of each level.
    starts: [u32; MOST_LEVELS],
    top: usize,
}

/// The points of a leaf, or the nodes of a block, as sources of repulsion.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a, F, const W: usize> {
    pub coordinates: [&'a [F]; W],
    /// Empty for points, whose mass is 1.
    pub masses: &'a [F],
    /// One bit for each lane that counts.
    pub lanes: u64,
}

impl<'a, F: Float, const W: usize> Tree<'a, F, W> {
    pub fn new(words: &'a [u64], points: usize) -> Self {
        let (mut starts, mut top, mut count) = ([0; MOST_LEVELS], 0, points.div_ceil(F::WIDE * F::LANES));
        while count > 1 {
            starts[top + 1] = starts[top] + count as u32;
            (top, count) = (top + 1, count.div_ceil(F::LANES));
        }
        Self { nodes: NodesRef::carve(words, points, W), points, starts, top }
    }

    #[inline(always)]
    pub fn leaves(&self) -> usize {
        self.points.div_ceil(F::WIDE)
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: usize) -> Sources<'a, F, W> {
        let values = &self.nodes.leaves[leaf * axes(W) * F::WIDE..][..axes(W) * F::WIDE];
        let mut coordinates = [&values[..F::WIDE]; W];
        for axis in 1..axes(W) {
            coordinates[axis] = &values[axis * F::WIDE..][..F::WIDE];
        }
        Sources { coordinates, masses: &[], lanes: (1 << F::WIDE.min(self.points - leaf * F::WIDE)) - 1 }
    }

    #[inline(always)]
    pub fn leaf_bounds(&self, leaf: usize) -> Bounds<F, W> {
        let node = &self.block(0, leaf / F::LANES)[leaf % F::LANES..];
        let mut bounds = Bounds { low: [F::ZERO; W], high: [F::ZERO; W] };
        for axis in 0..axes(W) {
            (bounds.low[axis], bounds.high[axis]) = (node[low(axis) * F::LANES], node[high(axis) * F::LANES]);
        }
        bounds
    }

    #[inline(always)]
    fn block(&self, level: usize, block: usize) -> &'a [F] {
        &self.nodes.blocks[(self.starts[level] as usize + block) * block_len::<F>(W)..][..block_len::<F>(W)]
    }

    /// Visits every point once, but for those of the leaf `own`: within a node if its diagonal is seen from
    /// `bounds` at less than `angle`, and otherwise within its leaf.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        bounds: Bounds<F, W>,
        own: Option<usize>,
        angle: F,
        mut visit: impl FnMut(Sources<'a, F, W>),
    ) {
        // For each level, the nodes of the current block that are still to be opened.
        let mut waiting = [0u8; MOST_LEVELS];
        let (mut level, mut block) = (self.top, 0);
        loop {
            let values = self.block(level, block);
            let (mut squared, mut coordinates) = (splat(simd, F::of(SOFTENING)), [&values[..F::LANES]; W]);
            for axis in 0..axes(W) {
                coordinates[axis] = &values[center(axis) * F::LANES..][..F::LANES];
                let centers = load(simd, coordinates[axis]);
                let gap = centers - centers.max(bounds.low[axis]).min(bounds.high[axis]);
                squared = gap.mul_add(gap, squared);
            }
            let masses = &values[MASS * F::LANES..][..F::LANES];
            let nodes = self.leaves().div_ceil(1 << (level * F::LANES.ilog2() as usize));
            let present = (1 << F::LANES.min(nodes - block * F::LANES)) - 1;
            let ancestor = own
                .map(|own| own >> (level * F::LANES.ilog2() as usize))
                .filter(|node| node / F::LANES == block);
            let ancestor = ancestor.map_or(0, |node| 1 << (node % F::LANES));
            let far = load(simd, &values[SIZE * F::LANES..]).simd_lt(squared * (angle * angle)).to_bitmask()
                & !ancestor;
            visit(Sources { coordinates, masses, lanes: present & far });
            if level == 0 {
                for lane in set_bits(present & !far & !ancestor) {
                    visit(self.leaf(block * F::LANES + lane));
                }
            } else {
                waiting[level] = (present & !far) as u8;
            }
            while waiting[level] == 0 {
                if level == self.top {
                    return;
                }
                (level, block) = (level + 1, block / F::LANES);
            }
            let lane = waiting[level].trailing_zeros() as usize;
            waiting[level] &= waiting[level] - 1;
            (level, block) = (level - 1, block * F::LANES + lane);
        }
    }
}
