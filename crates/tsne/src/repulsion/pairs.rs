//! Repulsion summed pair by pair: over all the points, or over those and the nodes that a tree offers.

use skerry_core::Float;
use skerry_kernels::simd::*;

use super::tree::{Sources, Tree};
use crate::{
    kernel::Kernel,
    points::{Bounds, add_forces, axes, first_lanes, gaps, total},
};

/// Σ w and Σ w u (y − source), in each lane.
#[derive(Clone, Copy)]
struct Sums<F: Float, S: Simd, const W: usize> {
    similarity: Vector<F, S>,
    forces: [Vector<F, S>; W],
}

impl<F: Float, S: Simd, const W: usize> Sums<F, S, W> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { similarity: splat(simd, F::ZERO), forces: [splat(simd, F::ZERO); W] }
    }

    #[inline(always)]
    fn add(&mut self, kernel: Kernel<F>, gaps: [Vector<F, S>; W], masses: Option<Vector<F, S>>) {
        let terms = kernel.at::<S>(&gaps[..axes(W)]);
        let similarity = match masses {
            Some(masses) => terms.similarity * masses,
            None => terms.similarity,
        };
        self.similarity += similarity;
        add_forces::<F, S, W>(&mut self.forces, similarity * terms.slope, gaps);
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
    fn vectors<S: Simd>(&self, simd: S, first: usize) -> [Vector<F, S>; W] {
        let mut vectors = [splat(simd, F::ZERO); W];
        for (vector, coordinates) in vectors.iter_mut().zip(&self.coordinates[..axes(W)]) {
            *vector = load(simd, &coordinates[first..]);
        }
        vectors
    }
}

/// The points of one leaf, in two vectors, as they gather repulsion.
struct Targets<F: Float, S: Simd, const W: usize> {
    simd: S,
    kernel: Kernel<F>,
    points: [[Vector<F, S>; W]; 2],
    /// With the forces reversed.
    sums: [Sums<F, S, W>; 2],
}

impl<F: Float, S: Simd, const W: usize> Targets<F, S, W> {
    #[inline(always)]
    fn add(&mut self, source: [F; W], masses: [Option<Vector<F, S>>; 2]) {
        self.sums[0].add(self.kernel, gaps(self.simd, source, self.points[0]), masses[0]);
        self.sums[1].add(self.kernel, gaps(self.simd, source, self.points[1]), masses[1]);
    }

    #[inline(always)]
    fn add_leaf(&mut self, leaf: Sources<'_, F, W>) {
        for lane in 0..F::WIDE.min(leaf.lanes.trailing_ones() as usize) {
            self.add(leaf.point(lane), [None; 2]);
        }
    }

    #[inline(always)]
    fn add_nodes(&mut self, nodes: Sources<'_, F, W>) {
        for lane in set_bits(nodes.lanes) {
            let lane = lane % F::LANES;
            self.add(nodes.point(lane), [Some(splat(self.simd, nodes.masses[lane])); 2]);
        }
    }

    /// Adds the targets' own leaf, in which no point repels itself.
    #[inline(always)]
    fn add_own(&mut self, leaf: Sources<'_, F, W>) {
        let mut offsets = lane_numbers::<F, S, Vector<F, S>>(self.simd);
        for lane in 0..F::WIDE.min(leaf.lanes.trailing_ones() as usize) {
            let masses = [offsets.abs().min(F::ONE), (offsets + F::of_usize(F::LANES)).abs().min(F::ONE)];
            self.add(leaf.point(lane), [Some(masses[0]), Some(masses[1])]);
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
    let own = tree.leaf(leaf);
    let points = [own.vectors(simd, 0), own.vectors(simd, F::LANES)];
    let mut targets = Targets { simd, kernel, points, sums: [Sums::new(simd); 2] };
    targets.add_own(own);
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
    let mut similarity = F::ZERO;
    for (sums, forces) in targets.sums.iter().zip(forces.chunks_mut(F::LANES)) {
        similarity += first_lanes::<F, S>(simd, sums.similarity, forces.len()).reduce_sum();
        for (lane, force) in forces.iter_mut().enumerate() {
            for (force, sum) in force.iter_mut().zip(&sums.forces) {
                *force = -sum[lane];
            }
        }
    }
    similarity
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
    let (mut sums, one, zero) = (Sums::<F, S, W>::new(simd), splat(simd, F::ONE), splat(simd, F::ZERO));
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
