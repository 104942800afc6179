//! The nearest cluster to each of a block of clusters.
//!
//! Each looks in its own leaf, then in the rest of its own node, and so on up, so that its key falls early. Those
//! that share a node go down from it together: a leaf is fetched once for all that cannot rule it out, and meets
//! them in register tiles. Where boxes rule nothing out, as on wide noise, this is a plain scan by tiles.

use skerry_core::{Exec, Float, Known, layout};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps},
};

use super::{
    boxes::{BoxedCentroids, LEVELS},
    members::MEMBERS,
};

/// The most clusters of a block: one for each bit of a mask.
pub(super) const BLOCK: usize = if HAS_VECTORS { 64 } else { 4 };

/// After each run of so many columns, a tile is given up if every pair is already too far apart.
const RUN_COLUMNS: usize = 16;

layout! {
    pub(super) struct Local(wide: usize) {
        /// For the node in hand at each level: its number, and a mask of the children still to visit.
        path: [[u32; 2]; LEVELS],
        /// For each of those children, a mask of the clusters that visit it.
        visitors: [u64; LEVELS, wide],
    }
}

/// Writes the slot of the nearest cluster to each of `slots`, which ascend, and its key.
pub(super) fn nearest<F: Float>(
    clusters: &BoxedCentroids<'_, F, impl Known>,
    slots: &[u32],
    (nearest, keys): (&mut [u32], &mut [F]),
    local: Local<'_>,
    exec: Exec<'_, impl Known>,
) {
    keys.fill(F::INFINITY);
    nearest.copy_from_slice(slots);
    let (centers, eases, linkages) = ([&[][..]; BLOCK], [F::ZERO; BLOCK], [F::INFINITY; BLOCK]);
    let mut block = Block { clusters, slots, nearest, keys, local, centers, eases, linkages };
    for (query, &slot) in slots.iter().enumerate() {
        let cluster = clusters.boxes.members[slot as usize];
        (block.centers[query], block.eases[query]) =
            (clusters.centroids.center(cluster), clusters.centroids.ease(cluster));
    }
    dispatch!(wide exec, simd => for height in 0..=clusters.levels.count {
        let (shift, mut first) = ((height as u32 + 1) * F::WIDE.ilog2(), 0);
        let ancestor = |slot: &u32| slot.unbounded_shr(shift);
        for run in slots.chunk_by(|a, b| ancestor(a) == ancestor(b)) {
            block.descend(simd, height, ancestor(&run[0]) as usize, u64::MAX >> (64 - run.len()) << first);
            first += run.len();
        }
    });
    if exec.reaches::<MEMBERS>() && clusters.members.is_some() {
        block.keys.copy_from_slice(&block.linkages[..slots.len()]);
    }
}

struct Block<'a, F: Float, K> {
    clusters: &'a BoxedCentroids<'a, F, K>,
    slots: &'a [u32],
    nearest: &'a mut [u32],
    keys: &'a mut [F],
    local: Local<'a>,
    centers: [&'a [F]; BLOCK],
    eases: [F; BLOCK],
    /// The least keys from the rows of clusters. With those, `keys` only say how far a nearer centroid can lie.
    linkages: [F; BLOCK],
}

impl<F: Float, K: Known> Block<'_, F, K> {
    /// Takes the clusters of the mask `who` through their own leaf, if `top` is 0, or through all but their own
    /// child of their own node.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, top: usize, mut number: usize, mut who: u64) {
        let mut height = top;
        loop {
            if height == 0 {
                self.scan(simd, number, who);
                height = 1;
            } else {
                self.open(simd, height - 1, number, who, height == top);
            }
            while height <= top && self.local.path[height - 1][1] == 0 {
                height += 1;
            }
            if height > top {
                return;
            }
            height -= 1;
            let [node, children] = &mut self.local.path[height];
            let lane = children.trailing_zeros() as usize;
            *children &= *children - 1;
            (number, who) = (*node as usize * F::WIDE + lane, self.local.visitors[height * F::WIDE + lane]);
        }
    }

    /// Finds which of the clusters in `who` must visit each child of a node.
    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, level: usize, number: usize, who: u64, is_own: bool) {
        let len = self.clusters.node_len();
        let node =
            &self.clusters.boxes.nodes[(self.clusters.levels.firsts[level] as usize + number) * len..][..len];
        let (sides, eases) = node.split_at(len - F::WIDE);
        let (zero, mut visitors, mut visited) = (splat_wide(simd, F::ZERO), [0; 16], 0);
        for query in set_bits(who) {
            let mut bounds = zero;
            for (&value, sides) in self.centers[query].iter().zip(sides.chunks_exact(2 * F::WIDE)) {
                let value = splat_wide(simd, value);
                let gap = value.max(load_wide(simd, sides)).min(load_wide(simd, &sides[F::WIDE..])) - value;
                bounds = gap.mul_add(gap, bounds);
            }
            let limits = limits(load_wide(simd, eases), self.eases[query], self.keys[query]);
            let mut children = bounds.simd_lt(limits).to_bitmask();
            if is_own {
                let own = self.slots[query] as usize >> ((level as u32 + 1) * F::WIDE.ilog2());
                children &= !(1 << (own % F::WIDE));
            }
            if const { HAS_VECTORS } {
                // A loop over the set bits alone would be mispredicted for each query.
                for (lane, visitors) in visitors[..F::WIDE].iter_mut().enumerate() {
                    *visitors |= if children >> lane & 1 == 1 { 1 << query } else { 0 };
                }
            } else {
                set_bits(children).for_each(|lane| visitors[lane % F::WIDE] |= 1 << query);
            }
            visited |= children;
        }
        self.local.visitors[level * F::WIDE..][..F::WIDE].copy_from_slice(&visitors[..F::WIDE]);
        self.local.path[level] = [number as u32, visited as u32];
    }

    /// Compares the clusters in `who` with those of a leaf.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, leaf: usize, mut who: u64) {
        while who != 0 {
            let first = who.trailing_zeros() as usize;
            if GAP_ROWS == 1 || who.count_ones() < 3 {
                who &= who - 1;
                self.tile(simd, leaf, [first]);
                continue;
            }
            let mut queries = [first; GAP_ROWS];
            for (query, bit) in queries.iter_mut().zip(set_bits(who)) {
                (*query, who) = (bit, who & (who - 1));
            }
            self.tile(simd, leaf, queries);
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const R: usize>(&mut self, simd: S, leaf: usize, queries: [usize; R]) {
        let len = self.clusters.leaf_len();
        let (panel, eases) = self.clusters.boxes.leaves[leaf * len..][..len].split_at(len - F::WIDE);
        let (mut sums, mut centers) = ([splat_wide(simd, F::ZERO); R], [self.centers[queries[0]]; R]);
        for (run, columns) in panel.chunks(RUN_COLUMNS * F::WIDE).enumerate() {
            for r in 0..R {
                centers[r] = &self.centers[queries[r]][run * RUN_COLUMNS..];
            }
            sums = add_squared_gaps(simd, centers, columns, sums);
            let eases = load_wide(simd, eases);
            let mut within = sums[0].simd_lt(limits(eases, self.eases[queries[0]], self.keys[queries[0]]));
            for r in 1..R {
                within |= sums[r].simd_lt(limits(eases, self.eases[queries[r]], self.keys[queries[r]]));
            }
            if !within.any_true() {
                return;
            }
        }
        for r in 0..R {
            self.offer(simd, queries[r], leaf, sums[r], load_wide(simd, eases));
        }
    }

    /// Keeps the nearest cluster of a leaf, given its `squared` distances, if that is the nearest so far.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, query: usize, leaf: usize, squared: Wide<F, S>, eases: Wide<F, S>) {
        let within = squared.simd_lt(limits(eases, self.eases[query], self.keys[query]));
        if !within.any_true() {
            return;
        }
        let own = F::of_usize((self.slots[query] as usize).wrapping_sub(leaf * F::WIDE).min(F::WIDE));
        let others = within & !lane_numbers::<F, S, Wide<F, S>>(simd).simd_eq(own);
        let mut keys = others.select(squared / (eases + self.eases[query]), splat_wide(simd, F::INFINITY));
        while let mut key = keys.reduce_min()
            && key < self.keys[query]
        {
            let lane = keys.simd_eq(key).to_bitmask().trailing_zeros();
            let (slot, BoxedCentroids { boxes, members, exec, .. }) =
                ((leaf * F::WIDE) as u32 + lane, self.clusters);
            let (true, Some(members)) = (exec.reaches::<MEMBERS>(), members) else {
                return (self.nearest[query], self.keys[query]) = (slot, key);
            };
            // The centroids give only a lower bound, unless they are single rows or copies of one.
            let pair = [self.slots[query], slot].map(|slot| boxes.members[slot as usize]);
            if members.measured(pair[0]) + members.measured(pair[1]) > 2 {
                key = members.key(pair, self.linkages[query], *exec);
            }
            if key < self.linkages[query] {
                (self.nearest[query], self.linkages[query]) = (slot, key);
                self.keys[query] = reach(self.centers[query], key);
            }
            let is_done = lane_numbers::<F, S, Wide<F, S>>(simd).simd_eq(F::of_usize(lane as usize));
            keys = is_done.select(splat_wide(simd, F::INFINITY), keys);
        }
    }
}

/// The squared distance from `center` within which the centroid of a cluster nearer than `key` lies, once both
/// are rounded.
#[inline(always)]
fn reach<F: Float>(center: &[F], key: F) -> F {
    let distance = key.sqrt() + center.iter().fold(F::ZERO, |sum, value| sum + value.abs() * F::EPSILON);
    if key > F::ZERO { distance * distance } else { key }
}

/// The squared distances under which clusters of these `eases` are nearer than `key` to one of this `ease`. No
/// distance is under the limit of a vacant slot.
#[inline(always)]
fn limits<F: Float, S: Simd, V: SimdFloat<S, Element = F>>(eases: V, ease: F, key: F) -> V {
    (eases + ease) * key
}
