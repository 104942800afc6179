//! The tree of clustering features, in a fixed buffer.
//!
//! An *entry* sums up some rows by their weight, their mean and their mean squared distance to it, which, unlike
//! sums of squares, lose no digits far from the origin (Lang and Schubert, 2020). A *node* holds entries column
//! by column. Those of the lowest nodes are the *leaves*; every other one sums up a node below.

use skerry_core::{
    Float, layout,
    scratch::{all_of, max, product, round_up},
};
use skerry_kernels::{
    simd::*,
    tile::{add_squared_gaps, put_row},
};

use crate::least::least;

/// In place of a node or an entry.
pub(super) const NONE: u32 = u32::MAX;

/// The dimensions of a tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub leaves: usize,
    pub branching: usize,
    pub columns: usize,
}

impl Plan {
    /// Room for nodes that are a third full on average.
    pub const fn nodes(self) -> usize {
        all_of(&[product(&[3, self.leaves]) / max(self.branching, 1), 4])
    }

    /// The entries of a node, with one more for the moment before it splits.
    pub const fn width<F: Float>(self) -> usize {
        round_up(all_of(&[self.branching, 1]), F::WIDE)
    }
}

layout! {
    pub(super) struct Nodes / NodesRef<F>(plan: Plan) {
        /// The entries, in panels. Weights are `f64`, since an `f32` stops counting at 2²⁴.
        centers: [F; plan.nodes(), plan.width::<F>(), plan.columns],
        weights: [f64; plan.nodes(), plan.width::<F>()],
        spreads: [F; plan.nodes(), plan.width::<F>()],
        children: [u32; plan.nodes(), plan.width::<F>()],
        /// For each node: its number of entries, and the entry that sums it up.
        counts: [u32; plan.nodes()],
        parents: [u32; plan.nodes()],
        /// One mean, and two rows of squared distances to a node's entries.
        center: [F; plan.columns],
        squared: [F; 2, plan.width::<F>()],
    }
}

/// A tree's counters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counters<F> {
    /// The greatest mean squared distance of a leaf's rows from their mean.
    pub limit: F,
    pub leaves: usize,
    pub nodes: usize,
    pub root: usize,
    pub height: usize,
}

impl<F> Counters<F> {
    pub const fn empty(limit: F) -> Self {
        Self { limit, leaves: 0, nodes: 0, root: 0, height: 1 }
    }
}

/// A row or a leaf, on its way into a tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Feature<'a, F> {
    pub center: &'a [F],
    pub weight: f64,
    pub spread: F,
}

pub(super) struct Tree<'a, F: Float> {
    pub plan: Plan,
    pub nodes: Nodes<'a, F>,
    pub growth: &'a mut Counters<F>,
}

impl<F: Float> Tree<'_, F> {
    /// Adds `feature` to the nearest leaf, or as a new leaf. If there is no room, nothing changes, and the error
    /// is the limit at which the nearest leaf would have taken it.
    #[inline(always)]
    pub fn insert<S: Simd>(&mut self, simd: S, feature: Feature<'_, F>) -> Result<(), F> {
        if self.growth.nodes == 0 {
            let root = self.new_node();
            self.add_leaf(root, feature);
            return Ok(());
        }
        let (mut node, width) = (self.growth.root, self.plan.width::<F>());
        let (entry, squared) = loop {
            let entries =
                (&self.nodes.centers[node * width * self.plan.columns..], self.nodes.counts[node] as usize);
            let (place, squared) = least(simd, measure(simd, entries, feature.center, self.nodes.squared));
            match self.nodes.children[node * width + place] {
                NONE => break (node * width + place, squared),
                child => node = child as usize,
            }
        };
        let spread = self.merged_spread(entry, feature.weight, feature.spread, squared);
        let must_split = self.nodes.counts[node] as usize == self.plan.branching;
        if spread <= self.growth.limit {
            self.absorb(entry, feature.center, feature.weight);
            self.nodes.spreads[entry] = spread;
        } else if self.growth.leaves == self.plan.leaves
            || must_split && self.growth.nodes + self.growth.height >= self.plan.nodes()
        {
            return Err(spread);
        } else {
            self.add_leaf(node, feature);
        }
        let mut above = self.nodes.parents[node];
        while above != NONE {
            self.absorb(above as usize, feature.center, feature.weight);
            above = self.nodes.parents[above as usize / width];
        }
        while self.nodes.counts[node] as usize > self.plan.branching {
            node = self.split(simd, node);
        }
        Ok(())
    }

    /// The entries that are leaves.
    pub fn leaves(&self) -> impl Iterator<Item = usize> + use<'_, F> {
        (0..self.growth.nodes)
            .flat_map(|node| self.entries(node))
            .filter(|&entry| self.nodes.children[entry] == NONE)
    }

    /// Writes, for each leaf with a sibling, the limit at which it would merge with the nearest one. Returns how
    /// many there are.
    #[inline(always)]
    pub fn merging_limits<S: Simd>(&mut self, simd: S, limits: &mut [F]) -> usize {
        let mut count = 0;
        for node in 0..self.growth.nodes {
            let entries = self.entries(node);
            if entries.len() < 2 || self.nodes.children[entries.start] != NONE {
                continue;
            }
            for entry in entries.clone() {
                let squared = self.measure_from(simd, entry, 0);
                squared[entry - entries.start] = F::INFINITY;
                let (place, squared) = least(simd, squared);
                let (weight, spread) = (self.nodes.weights[entry], self.nodes.spreads[entry]);
                limits[count] = self.merged_spread(entries.start + place, weight, spread, squared);
                count += 1;
            }
        }
        count
    }

    #[inline(always)]
    fn entries(&self, node: usize) -> core::ops::Range<usize> {
        let first = node * self.plan.width::<F>();
        first..first + self.nodes.counts[node] as usize
    }

    /// The share that `weight` has once it is added to an entry.
    #[inline(always)]
    fn share(&self, entry: usize, weight: f64) -> F {
        F::of(weight) / F::of(self.nodes.weights[entry] + weight)
    }

    #[inline(always)]
    fn merged_spread(&self, entry: usize, weight: f64, spread: F, squared: F) -> F {
        let share = self.share(entry, weight);
        (F::ONE - share) * (self.nodes.spreads[entry] + share * squared) + share * spread
    }

    /// Adds to an entry's weight, and moves its mean.
    #[inline(always)]
    fn absorb(&mut self, entry: usize, center: &[F], weight: f64) {
        let share = self.share(entry, weight);
        move_toward(self.nodes.centers, entry, center, share);
        self.nodes.weights[entry] += weight;
    }

    fn new_node(&mut self) -> usize {
        let (node, len) = (self.growth.nodes, self.plan.width::<F>() * self.plan.columns);
        self.nodes.centers[node * len..][..len].fill(F::ZERO);
        (self.nodes.counts[node], self.nodes.parents[node]) = (0, NONE);
        self.growth.nodes += 1;
        node
    }

    fn new_entry(&mut self, node: usize) -> usize {
        self.nodes.counts[node] += 1;
        self.entries(node).end - 1
    }

    fn add_leaf(&mut self, node: usize, Feature { center, weight, spread }: Feature<'_, F>) {
        let entry = self.new_entry(node);
        put_row(self.nodes.centers, entry, center);
        (self.nodes.weights[entry], self.nodes.spreads[entry], self.nodes.children[entry]) =
            (weight, spread, NONE);
        self.growth.leaves += 1;
    }

    /// The squared distances from an entry to those of its node, in row `which` of `squared`.
    #[inline(always)]
    fn measure_from<S: Simd>(&mut self, simd: S, entry: usize, which: usize) -> &mut [F] {
        let width = self.plan.width::<F>();
        get_row(self.nodes.centers, entry, self.nodes.center);
        let node = (
            &self.nodes.centers[entry / width * width * self.plan.columns..],
            self.nodes.counts[entry / width] as usize,
        );
        measure(simd, node, self.nodes.center, &mut self.nodes.squared[which * width..])
    }

    /// Shares the entries of `node` between the two that are farthest apart, and returns the node above.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, node: usize) -> usize {
        let (entries, width) = (self.entries(node), self.plan.width::<F>());
        let (mut seeds, mut farthest) = ([entries.start, entries.start + 1], F::ZERO);
        for entry in entries.clone() {
            for (other, &squared) in entries.clone().zip(&*self.measure_from(simd, entry, 0)) {
                (seeds, farthest) =
                    if squared > farthest { ([entry, other], squared) } else { (seeds, farthest) };
            }
        }
        for (which, seed) in seeds.into_iter().enumerate() {
            self.measure_from(simd, seed, which);
        }
        let sibling = self.new_node();
        self.nodes.counts[node] = 0;
        for (place, entry) in entries.enumerate() {
            let stays = entry == seeds[0] || self.nodes.squared[place] < self.nodes.squared[width + place];
            self.move_entry(entry, if stays { node } else { sibling });
        }
        if node == self.growth.root {
            self.growth.root = self.new_node();
            self.nodes.parents[node] = self.new_entry(self.growth.root) as u32;
            self.growth.height += 1;
        }
        let above = self.nodes.parents[node] as usize / width;
        self.nodes.parents[sibling] = self.new_entry(above) as u32;
        self.sum_up(node);
        self.sum_up(sibling);
        above
    }

    fn move_entry(&mut self, from: usize, node: usize) {
        let to = self.new_entry(node);
        let Nodes { centers, weights, spreads, children, parents, center, .. } = &mut self.nodes;
        get_row(centers, from, center);
        put_row(centers, to, center);
        (weights[to], spreads[to], children[to]) = (weights[from], spreads[from], children[from]);
        if let Some(parent) = parents.get_mut(children[to] as usize) {
            *parent = to as u32;
        }
    }

    /// Fills the entry above `node`, which needs no spread.
    fn sum_up(&mut self, node: usize) {
        let (above, entries) = (self.nodes.parents[node] as usize, self.entries(node));
        let center = core::mem::take(&mut self.nodes.center);
        get_row(self.nodes.centers, entries.start, center);
        put_row(self.nodes.centers, above, center);
        (self.nodes.weights[above], self.nodes.spreads[above]) = (self.nodes.weights[entries.start], F::ZERO);
        self.nodes.children[above] = node as u32;
        for entry in entries.skip(1) {
            get_row(self.nodes.centers, entry, center);
            self.absorb(above, center, self.nodes.weights[entry]);
        }
        self.nodes.center = center;
    }
}

/// The squared distances from `center` to so many entries at the front of `panels`, padded with ∞ to whole panels.
#[inline(always)]
fn measure<'a, F: Float, S: Simd>(
    simd: S,
    (panels, count): (&[F], usize),
    center: &[F],
    squared: &'a mut [F],
) -> &'a mut [F] {
    let squared = &mut squared[..round_up(count, F::WIDE)];
    let panels = panels.chunks_exact(F::WIDE * center.len()).zip(squared.chunks_exact_mut(F::WIDE));
    for (number, (panel, squared)) in panels.enumerate() {
        let [sums] = add_squared_gaps(simd, [center], panel, [splat_wide(simd, F::ZERO)]);
        let in_use = lane_numbers::<F, S, Wide<F, S>>(simd).simd_lt(F::of_usize(count - number * F::WIDE));
        store(in_use.select(sums, splat_wide(simd, F::INFINITY)), squared);
    }
    squared
}

/// Reads row number `index` of `panels`.
#[inline(always)]
pub(super) fn get_row<F: Float>(panels: &[F], index: usize, row: &mut [F]) {
    let columns = panels[index / F::WIDE * F::WIDE * row.len()..].chunks_exact(F::WIDE);
    row.iter_mut().zip(columns).for_each(|(value, column)| *value = column[index % F::WIDE]);
}

/// Moves row number `index` of `panels` by a `share` of the way to `target`.
#[inline(always)]
fn move_toward<F: Float>(panels: &mut [F], index: usize, target: &[F], share: F) {
    for (column, &target) in
        panels[index / F::WIDE * F::WIDE * target.len()..].chunks_exact_mut(F::WIDE).zip(target)
    {
        let value = &mut column[index % F::WIDE];
        *value += (target - *value) * share;
    }
}
