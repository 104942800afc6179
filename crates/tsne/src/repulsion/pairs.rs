//! Repulsion summed pair by pair: over all the points, or over those and the nodes that a tree offers.

use skerry_core::Float;
use skerry_kernels::simd::*;

use super::tree::{Sources, Tree};
use crate::{
    kernel::Kernel,
    points::{Bounds, add_forces, axes, gaps, total},
};

/// Σ w and Σ w u (y − source), in each lane.
#[derive(Clone, Copy)]
struct Sums<V, const W: usize> {
    similarity: V,
    forces: [V; W],
}

impl<V: Copy, const W: usize> Sums<V, W> {
    #[inline(always)]
    fn new(zero: V) -> Self {
        Self { similarity: zero, forces: [zero; W] }
    }

    #[inline(always)]
    fn add<F: Float, S: Simd>(&mut self, kernel: Kernel<F>, gaps: [V; W], masses: Option<V>)
    where
        V: SimdFloat<S, Element = F>,
    {
        let terms = kernel.at(&gaps[..axes(W)]);
        let similarity = match masses {
            Some(masses) => terms.similarity * masses,
            None => terms.similarity,
        };
        self.similarity += similarity;
        add_forces(&mut self.forces, similarity * terms.slope, gaps);
    }
}

impl<F: Float, const W: usize> Sources<'_, F, W> {
    #[inline(always)]
    fn point(&self, lane: usize) -> [F; W] {
        let mut point = [F::ZERO; W];
        for (value, coordinates) in point.iter_mut().zip(&self.coordinates[..axes(W)]) {
            *value = coordinates[lane];
        }
        point
    }

    /// The coordinates of a vector's worth of lanes from `first` on.
    #[inline(always)]
    fn vectors<S: Simd, V: SimdFloat<S, Element = F>>(&self, simd: S, first: usize) -> [V; W] {
        let mut vectors = [splat_any(simd, F::ZERO); W];
        for (vector, coordinates) in vectors.iter_mut().zip(&self.coordinates[..axes(W)]) {
            *vector = V::from_slice(simd, &coordinates[first..][..V::LEN]);
        }
        vectors
    }
}

/// A vector `V` of the points of one leaf, as they gather repulsion.
struct Targets<F, S, V, const W: usize> {
    simd: S,
    kernel: Kernel<F>,
    points: [V; W],
    /// With the forces reversed.
    sums: Sums<V, W>,
}

impl<F: Float, S: Simd, V: SimdFloat<S, Element = F>, const W: usize> Targets<F, S, V, W> {
    #[inline(always)]
    fn add(&mut self, source: [F; W], masses: Option<V>) {
        self.sums.add(self.kernel, gaps(self.simd, source, self.points), masses);
    }

    #[inline(always)]
    fn add_leaf(&mut self, leaf: Sources<'_, F, W>) {
        for lane in 0..F::WIDE.min(leaf.lanes.trailing_ones() as usize) {
            self.add(leaf.point(lane), None);
        }
    }

    #[inline(always)]
    fn add_nodes(&mut self, nodes: Sources<'_, F, W>) {
        for lane in set_bits(nodes.lanes) {
            let lane = lane % F::LANES;
            self.add(nodes.point(lane), Some(splat_any(self.simd, nodes.masses[lane])));
        }
    }

    /// Adds the targets' own leaf, in which they start at lane `first`. No point repels itself.
    #[inline(always)]
    fn add_own(&mut self, leaf: Sources<'_, F, W>, first: usize) {
        let mut offsets = lane_numbers::<F, S, V>(self.simd) + F::of_usize(first);
        for lane in 0..F::WIDE.min(leaf.lanes.trailing_ones() as usize) {
            self.add(leaf.point(lane), Some(offsets.abs().min(F::ONE)));
            offsets -= F::ONE;
        }
    }
}

/// Writes the repulsion on each point of `leaf` to `forces`, and returns their share of Z = Σ w.
///
/// The tree is walked once for the whole leaf. Without an `angle`, every pair is summed.
#[inline(always)]
pub(super) fn repel_leaf<F: Float, S: Simd, const W: usize>(
    simd: S,
    tree: &Tree<'_, F, W>,
    leaf: usize,
    kernel: Kernel<F>,
    angle: Option<F>,
    forces: &mut [[F; W]],
) -> F {
    if const { HAS_VECTORS } {
        return repel_lanes::<F, S, Wide<F, S>, W>(simd, tree, (leaf, 0), kernel, angle, forces, F::ZERO);
    }
    // A chip's registers hold the sums of half a leaf.
    let mut sum = F::ZERO;
    for (forces, first) in forces.chunks_mut(F::LANES).zip([0, F::LANES]) {
        sum = repel_lanes::<F, S, Vector<F, S>, W>(simd, tree, (leaf, first), kernel, angle, forces, sum);
    }
    sum
}

/// The same for one vector of the leaf's points, from lane `first` on. Their share of Z is added to `sum`.
#[inline(always)]
fn repel_lanes<F: Float, S: Simd, V: SimdFloat<S, Element = F>, const W: usize>(
    simd: S,
    tree: &Tree<'_, F, W>,
    (leaf, first): (usize, usize),
    kernel: Kernel<F>,
    angle: Option<F>,
    forces: &mut [[F; W]],
    sum: F,
) -> F {
    let own = tree.leaf(leaf);
    let sums = Sums::new(splat_any::<S, V>(simd, F::ZERO));
    let mut targets = Targets { simd, kernel, points: own.vectors(simd, first), sums };
    targets.add_own(own, first);
    match angle {
        Some(angle) => tree.walk(
            simd,
            tree.leaf_bounds(leaf),
            Some(leaf),
            angle,
            #[inline(always)]
            |sources| {
                if sources.masses.is_empty() { targets.add_leaf(sources) } else { targets.add_nodes(sources) }
            },
        ),
        None => {
            for other in 0..tree.leaves() {
                if other != leaf {
                    targets.add_leaf(tree.leaf(other));
                }
            }
        }
    }
    for (lane, force) in forces.iter_mut().enumerate() {
        for (force, sum) in force.iter_mut().zip(&targets.sums.forces) {
            *force = -sum[lane];
        }
    }
    targets.sums.similarity.as_slice()[..forces.len()].iter().fold(sum, |sum, &share| sum + share)
}

/// The repulsion on a `point` that is not in the tree, and its Σ w.
#[inline(always)]
pub(crate) fn repel_point<F: Float, S: Simd, const W: usize>(
    simd: S,
    tree: &Tree<'_, F, W>,
    point: [F; W],
    kernel: Kernel<F>,
    angle: F,
) -> ([F; W], F) {
    let (one, zero) = (splat(simd, F::ONE), splat(simd, F::ZERO));
    let mut sums = Sums::<_, W>::new(zero);
    tree.walk(
        simd,
        Bounds { low: point, high: point },
        None,
        angle,
        #[inline(always)]
        |sources| {
            for half in 0..sources.coordinates[0].len() / F::LANES {
                let masses = if sources.masses.is_empty() { one } else { load(simd, sources.masses) };
                let counted = SimdMask::from_bitmask(simd, sources.lanes >> (half * F::LANES));
                let gaps = gaps(simd, point, sources.vectors(simd, half * F::LANES));
                sums.add(kernel, gaps, Some(select(counted, masses, zero)));
            }
        },
    );
    (total::<F, S, W>(sums.forces), sums.similarity.reduce_sum())
}
