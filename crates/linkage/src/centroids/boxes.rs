//! Bounding boxes over clusters that move and vanish.
//!
//! Clusters lie in *slots*, in the order of a k-d tree. A *leaf* is a panel of slots, and a *node* a panel of the
//! boxes of as many leaves or nodes. Beside each box stands the greatest ease within it, which turns a distance
//! into a bound on keys. A merge only widens boxes; once enough clusters are gone, all is built afresh.

use skerry_core::{
    Exec, Float, Known, Result, Rows, Shape, layout,
    scratch::{all_of, min, product},
};
use skerry_kernels::{distance::NARROW, sort::sort, tile::put_row};
use skerry_neighbors::__private::points::kd_order;

use super::{
    Centroids,
    members::{MEMBERS, Members},
    search::{self, BLOCK, Local},
};
use crate::merging::{Clusters, Width};

pub(crate) const WIDTH: Width = Width { thinning: 3, most: 4096 };

/// In place of a cluster.
const VACANT: u32 = u32::MAX;

/// The most levels that nodes of `f64` can have.
pub(super) const LEVELS: usize = 10;

/// Boxes are built afresh when no more than this many tenths of the slots are in use.
const REBUILD_TENTHS: u64 = 7;

/// The nodes, at every level, over so many slots.
const fn nodes<F: Float>(slots: usize) -> usize {
    slots.div_ceil(F::WIDE) / (F::WIDE - 1) + LEVELS
}

/// The columns that boxes bound: the most spread ones.
pub(super) const fn boxed(columns: usize) -> usize {
    min(columns, NARROW)
}

layout! {
    pub(crate) struct Boxes<F>(shape: Shape, workers: usize) {
        /// For each leaf: each column, and then the eases, which are −∞ for a vacant slot.
        leaves: [F; shape.rows.div_ceil(F::WIDE), all_of(&[shape.columns, 1]), F::WIDE],
        /// For each node, lowest level first: each boxed column's lows and highs, and then the eases.
        nodes: [F; nodes::<F>(shape.rows), 2 * boxed(shape.columns) + 1, F::WIDE],
        /// Each slot's cluster, and each cluster's slot.
        members: [u32; shape.rows],
        slots: [u32; shape.rows],
        /// The slots at the last build, and those still in use.
        counts: [u32; 2],
        /// For building: the boxed columns of the clusters, their order, and the scratch of finding it.
        packed: [F; shape.rows, boxed(shape.columns)],
        order: [u32; shape.rows],
        sorting: [u64; shape.rows],
        locals: [u64; product(&[workers, Local::len(F::WIDE)])],
    }
}

/// Where the levels of nodes lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Levels {
    /// Each level's first node.
    pub firsts: [u32; LEVELS],
    pub count: usize,
}

impl Levels {
    fn over<F: Float>(slots: usize) -> Self {
        let (mut levels, mut first) = (Self { firsts: [0; LEVELS], count: 0 }, 0);
        let mut width = slots.div_ceil(F::WIDE);
        while width > 1 {
            width = width.div_ceil(F::WIDE);
            levels.firsts[levels.count] = first;
            (levels.count, first) = (levels.count + 1, first + width as u32);
        }
        levels
    }
}

pub(crate) struct BoxedCentroids<'a, F: Float, K> {
    pub(super) centroids: Centroids<'a, F>,
    pub(super) boxes: Boxes<'a, F>,
    pub(super) levels: Levels,
    /// The clusters' rows, if keys come from those.
    pub members: Option<Members<'a, F>>,
    pub(super) exec: Exec<'a, K>,
}

impl<'a, F: Float, K: Known> BoxedCentroids<'a, F, K> {
    /// Builds the boxes of clusters that have just started.
    pub fn start(centroids: Centroids<'a, F>, boxes: Boxes<'a, F>, exec: Exec<'a, K>) -> Self {
        boxes.members.iter_mut().zip(0..).for_each(|(member, row)| *member = row);
        boxes.counts.fill(boxes.members.len() as u32);
        let mut clusters = Self::resume(centroids, boxes, exec);
        clusters.build();
        clusters
    }

    pub fn resume(centroids: Centroids<'a, F>, boxes: Boxes<'a, F>, exec: Exec<'a, K>) -> Self {
        Self { levels: Levels::over::<F>(boxes.counts[0] as usize), centroids, boxes, members: None, exec }
    }

    /// The clusters at the start, near ones together.
    pub fn order(&self) -> impl Iterator<Item = u32> {
        self.boxes.members.iter().copied()
    }

    #[inline(always)]
    pub(super) fn leaf_len(&self) -> usize {
        (self.centroids.columns() + 1) * F::WIDE
    }

    #[inline(always)]
    pub(super) fn node_len(&self) -> usize {
        (2 * boxed(self.centroids.columns()) + 1) * F::WIDE
    }

    fn build(&mut self) {
        let count = self.sort_members();
        let (leaf_len, node_len, centroids) = (self.leaf_len(), self.node_len(), &self.centroids);
        let Boxes { leaves, nodes, members, .. } = &mut self.boxes;
        let leaves = &mut leaves[..count.div_ceil(F::WIDE) * leaf_len];
        let (task, columns) = (F::WIDE * F::WIDE, boxed(centroids.columns()));
        let tasks = leaves.chunks_mut(F::WIDE * leaf_len).zip(members[..count].chunks(task));
        self.exec.for_each(tasks.zip(nodes.chunks_exact_mut(node_len)), |((leaves, members), node)| {
            clear(node);
            for (lane, (leaf, members)) in
                leaves.chunks_exact_mut(leaf_len).zip(members.chunks(F::WIDE)).enumerate()
            {
                let (panel, eases) = leaf.split_at_mut(leaf_len - F::WIDE);
                panel.fill(F::ZERO);
                eases.fill(-F::INFINITY);
                for (slot, &member) in members.iter().enumerate() {
                    put_row(panel, slot, centroids.center(member));
                    eases[slot] = centroids.ease(member);
                }
                let sides = panel.chunks_exact(F::WIDE).map(|values| [&values[..members.len()]; 2]);
                enclose(node, lane, sides.take(columns), eases);
            }
        });

        self.levels = Levels::over::<F>(count);
        for level in 1..self.levels.count {
            let [below, first] =
                [level - 1, level].map(|level| self.levels.firsts[level] as usize * node_len);
            let (children, nodes) = nodes[below..].split_at_mut(first - below);
            for (node, children) in nodes.chunks_exact_mut(node_len).zip(children.chunks(F::WIDE * node_len))
            {
                clear(node);
                for (lane, child) in children.chunks_exact(node_len).enumerate() {
                    let sides = child.chunks_exact(2 * F::WIDE).map(|sides| sides.split_at(F::WIDE).into());
                    enclose(node, lane, sides, &child[node_len - F::WIDE..]);
                }
            }
        }
    }

    /// Gives the clusters new slots, without gaps and in the order of a k-d tree, and returns their number.
    fn sort_members(&mut self) -> usize {
        let Boxes { members, slots, counts, packed, order, sorting, .. } = &mut self.boxes;
        let (columns, mut count) = (boxed(self.centroids.columns()), 0);
        for slot in 0..counts[0] as usize {
            if members[slot] != VACANT {
                members[count] = members[slot];
                packed[count * columns..][..columns]
                    .copy_from_slice(&self.centroids.center(members[slot])[..columns]);
                count += 1;
            }
        }
        let order = &mut order[..count];
        kd_order(Rows::packed(&packed[..count * columns], columns), order, sorting, self.exec);
        // The order within a leaf decides ties, so it must not be left to the sorting routine.
        order.chunks_mut(F::WIDE).for_each(sort);
        order.iter_mut().for_each(|place| *place = members[*place as usize]);
        members[..count].copy_from_slice(order);
        order.iter().zip(0..).for_each(|(&member, slot)| slots[member as usize] = slot);
        counts.fill(count as u32);
        count
    }

    /// Gives `slot` to `cluster` or leaves it vacant, and mends the boxes above it.
    fn place(&mut self, slot: usize, cluster: u32) {
        let (leaf_len, node_len) = (self.leaf_len(), self.node_len());
        let Boxes { leaves, nodes, members, slots, .. } = &mut self.boxes;
        let (panel, eases) = leaves[slot / F::WIDE * leaf_len..][..leaf_len].split_at_mut(leaf_len - F::WIDE);
        let mut center: &[F] = &[];
        (members[slot], eases[slot % F::WIDE]) = (cluster, -F::INFINITY);
        if cluster != VACANT {
            center = self.centroids.center(cluster);
            put_row(panel, slot % F::WIDE, center);
            (slots[cluster as usize], eases[slot % F::WIDE]) = (slot as u32, self.centroids.ease(cluster));
        }
        let (mut child, mut ease) = (slot / F::WIDE, greatest(eases));
        for &first in &self.levels.firsts[..self.levels.count] {
            let node = &mut nodes[(first as usize + child / F::WIDE) * node_len..][..node_len];
            let (lane, (sides, eases)) = (child % F::WIDE, node.split_at_mut(node_len - F::WIDE));
            let mut changed = core::mem::replace(&mut eases[lane], ease) != ease;
            for (sides, &value) in sides.chunks_exact_mut(2 * F::WIDE).zip(center) {
                if value < sides[lane] || value > sides[F::WIDE + lane] {
                    (sides[lane], sides[F::WIDE + lane]) =
                        (value.min(sides[lane]), value.max(sides[F::WIDE + lane]));
                    changed = true;
                }
            }
            if !changed {
                return;
            }
            (child, ease) = (child / F::WIDE, greatest(eases));
        }
    }
}

impl<F: Float, K: Known> Clusters<F> for BoxedCentroids<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()> {
        let [built, live] = [0, 1].map(|at| u64::from(self.boxes.counts[at]));
        if built > F::WIDE as u64 && 10 * live <= REBUILD_TENTHS * built {
            self.build();
        }
        // By slot, so that the clusters of a task are near each other.
        batch.iter_mut().for_each(|cluster| *cluster = self.boxes.slots[*cluster as usize]);
        sort(batch);
        let size = batch.len().div_ceil(self.exec.workers()).next_multiple_of(4).min(BLOCK);
        let locals = core::mem::take(&mut self.boxes.locals);
        let tasks = batch.chunks_mut(size).zip(nearest.chunks_mut(size).zip(keys.chunks_mut(size)));
        self.exec.for_each_with(locals, tasks, |(slots, (nearest, keys)), local| {
            search::nearest(self, slots, (nearest, keys), Local::carve(local, F::WIDE), self.exec);
            slots.iter_mut().chain(nearest).for_each(|slot| *slot = self.boxes.members[*slot as usize]);
        });
        self.boxes.locals = locals;
        Ok(())
    }

    fn merge(&mut self, kept: u32, absorbed: u32, _: F) {
        // The merged cluster lies nearer to the heavier one, so it takes that slot.
        let mut slots = [kept, absorbed].map(|cluster| self.boxes.slots[cluster as usize] as usize);
        if self.centroids.merge(kept, absorbed) {
            slots.reverse();
        }
        if let (true, Some(members)) = (self.exec.reaches::<MEMBERS>(), &mut self.members) {
            members.merge(kept, absorbed);
            self.centroids.place_at_mean(kept, members);
        }
        self.place(slots[1], VACANT);
        self.place(slots[0], kept);
        self.boxes.counts[1] -= 1;
    }
}

/// Makes every box of `node` empty.
fn clear<F: Float>(node: &mut [F]) {
    node.fill(-F::INFINITY);
    node.chunks_exact_mut(2 * F::WIDE).for_each(|sides| sides[..F::WIDE].fill(F::INFINITY));
}

/// Makes one box of `node` hold the lows and the highs that `columns` gives, and the `eases`.
fn enclose<'a, F: Float>(
    node: &mut [F],
    lane: usize,
    columns: impl Iterator<Item = [&'a [F]; 2]>,
    eases: &[F],
) {
    for (sides, [lows, highs]) in node.chunks_exact_mut(2 * F::WIDE).zip(columns) {
        sides[lane] = lows.iter().fold(F::INFINITY, |least, &low| if low < least { low } else { least });
        sides[F::WIDE + lane] = greatest(highs);
    }
    node[node.len() - F::WIDE + lane] = greatest(eases);
}

#[inline(always)]
fn greatest<F: Float>(values: &[F]) -> F {
    values.iter().fold(-F::INFINITY, |most, &value| if value > most { value } else { most })
}
