//! The graph, laid out so that a vector holds one edge of each of several vertices.
//!
//! Vertices are renumbered into *slots*, and a *block* is a vector's worth of slots. A block's lists are
//! padded to its longest, so vertices of similar degree are put together (Kreutzer et al., 2014).

use core::{cmp::Reverse, mem::take};

use skerry_core::{
    Exec, Float, Graph, Known, layout,
    scratch::{all_of, min, product, round_up},
};
use skerry_kernels::sort::sort_by_key;

/// Vertices are sorted by degree within runs of so many, which keeps neighbours close in memory.
const WINDOW: usize = 1024;
/// Vertices of a higher degree are sorted all together, which bounds the padding.
const HUB_DEGREE: usize = WINDOW / 8;
/// The blocks of one task.
const TASK_BLOCKS: usize = 64;

/// The slots of so many vertices: whole blocks.
pub(crate) const fn slots<F: Float>(rows: usize) -> usize {
    round_up(rows, F::LANES)
}

/// The edges that a graph of `k` neighbours a row can take once padded. In each sorted run, the padding is
/// less than a block of the run's longest list.
const fn capacity<F: Float>(rows: usize, k: usize) -> usize {
    let longest_lists = all_of(&[rows, product(&[rows.div_ceil(WINDOW), min(rows, HUB_DEGREE)])]);
    all_of(&[product(&[2, rows, k]), product(&[F::LANES, longest_lists])])
}

layout! {
    pub(crate) struct Edges / EdgesRef<F>(rows: usize, k: usize) {
        /// The vertex in each slot.
        vertices: [u32; rows],
        /// The slot of each vertex.
        slots: [u32; rows],
        /// The sum of each slot's weights.
        degrees: [F; slots::<F>(rows)],
        /// Where each block's edges start, in vectors.
        offsets: [u32; rows.div_ceil(F::LANES) + 1],
        targets: [u32; capacity::<F>(rows, k)],
        weights: [F; capacity::<F>(rows, k)],
    }
}

impl<F: Float> Edges<'_, F> {
    pub fn build(self, graph: Graph<'_, F>, exec: Exec<'_, impl Known>) {
        let degree = |vertex: u32| graph.row(vertex as usize).0.len();
        let all = 0..graph.len() as u32;
        let hubs = all.clone().filter(|&vertex| degree(vertex) > HUB_DEGREE);
        let others = all.filter(|&vertex| degree(vertex) <= HUB_DEGREE);
        self.vertices.iter_mut().zip(hubs.clone().chain(others)).for_each(|(slot, vertex)| *slot = vertex);
        let (hubs, others) = self.vertices.split_at_mut(hubs.count());
        exec.for_each([hubs].into_iter().chain(others.chunks_mut(WINDOW)), |run| {
            sort_by_key(run, |&vertex| (Reverse(degree(vertex)), vertex));
        });
        (0..).zip(&*self.vertices).for_each(|(slot, &vertex)| self.slots[vertex as usize] = slot);

        self.offsets[0] = 0;
        for (block, vertices) in self.vertices.chunks(F::LANES).enumerate() {
            let longest = vertices.iter().fold(0, |longest, &vertex| degree(vertex).max(longest));
            self.offsets[block + 1] = self.offsets[block] + longest as u32;
        }
        let (vertices, slots, offsets) = (&*self.vertices, &*self.slots, &*self.offsets);
        let (mut targets, mut weights) = (self.targets, self.weights);
        let tasks =
            self.degrees.chunks_mut(TASK_BLOCKS * F::LANES).enumerate().map(move |(task, degrees)| {
                let offsets = &offsets[task * TASK_BLOCKS..][..=degrees.len() / F::LANES];
                let len = (offsets[offsets.len() - 1] - offsets[0]) as usize * F::LANES;
                let (own_targets, own_weights);
                (own_targets, targets) = take(&mut targets).split_at_mut(len);
                (own_weights, weights) = take(&mut weights).split_at_mut(len);
                (task * TASK_BLOCKS * F::LANES, offsets, degrees, own_targets, own_weights)
            });
        exec.for_each(tasks, |(first, offsets, degrees, targets, weights)| {
            // Padding weighs nothing, and leads to a slot that is in the cache.
            targets.fill(first as u32);
            weights.fill(F::ZERO);
            degrees.fill(F::ZERO);
            for (index, (&vertex, degree)) in vertices[first..].iter().zip(degrees).enumerate() {
                let start = (offsets[index / F::LANES] - offsets[0]) as usize * F::LANES + index % F::LANES;
                let (others, strengths) = graph.row(vertex as usize);
                for (edge, (&other, &weight)) in others.iter().zip(strengths).enumerate() {
                    targets[start + edge * F::LANES] = slots[other as usize];
                    weights[start + edge * F::LANES] = weight;
                    *degree += weight;
                }
            }
        });
    }
}

impl<'a, F: Float> EdgesRef<'a, F> {
    /// The edges of a block, a vector's worth of targets and weights at a time.
    #[inline(always)]
    pub fn of_block(&self, block: usize) -> impl Iterator<Item = (&'a [u32], &'a [F])> + use<'a, F> {
        let edges = self.offsets[block] as usize * F::LANES..self.offsets[block + 1] as usize * F::LANES;
        self.targets[edges.clone()].chunks_exact(F::LANES).zip(self.weights[edges].chunks_exact(F::LANES))
    }
}
