//! The pull of each point's neighbours, and the part of the divergence that goes with it.

use skerry_core::Float;
use skerry_kernels::{math::ln, simd::*};

use crate::{
    kernel::Kernel,
    points::{add_forces, axes, first_lanes, gaps, gather, total},
};

/// Some points, and weighted edges to them.
#[derive(Clone, Copy)]
pub(crate) struct Edges<'a, F, const W: usize> {
    pub points: &'a [[F; W]],
    /// Valid to the end of the last vector, as `weights` is.
    pub targets: &'a [u32],
    pub weights: &'a [F],
    pub kernel: Kernel<F>,
}

impl<F: Float, const W: usize> Edges<'_, F, W> {
    /// Asks for the edges `from..to` ahead of their use, if there are so many.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, from: usize, to: usize) {
        prefetch_all(simd, self.targets.get(from..to).unwrap_or_default());
        prefetch_all(simd, self.weights.get(from..to).unwrap_or_default());
    }

    /// Σⱼ pⱼ uⱼ (y − yⱼ) over the edges `from..to` of the point y.
    #[inline(always)]
    pub fn pull<S: Simd>(&self, simd: S, point: [F; W], from: usize, to: usize) -> [F; W] {
        let mut forces = [splat(simd, F::ZERO); W];
        self.for_each(
            simd,
            point,
            from,
            to,
            #[inline(always)]
            |weights, gaps| {
                add_forces(&mut forces, weights * self.kernel.at(&gaps[..axes(W)]).slope, gaps);
            },
        );
        total::<F, S, W>(forces)
    }

    /// Σⱼ pⱼ uⱼ over the edges `from..to` of `point`.
    #[inline(always)]
    pub fn stiffness<S: Simd>(&self, simd: S, point: [F; W], from: usize, to: usize) -> F {
        self.weighted_sum(
            simd,
            point,
            from,
            to,
            #[inline(always)]
            |_, gaps| self.kernel.at(gaps).slope,
        )
    }

    /// Σⱼ pⱼ ln(pⱼ / wⱼ) over the edges `from..to` of `point`.
    #[inline(always)]
    pub fn divergence<S: Simd>(&self, simd: S, point: [F; W], from: usize, to: usize) -> F {
        self.weighted_sum(
            simd,
            point,
            from,
            to,
            #[inline(always)]
            |weights, gaps| ln(weights) + self.kernel.surprise::<S>(gaps),
        )
    }

    #[inline(always)]
    fn weighted_sum<S: Simd>(
        &self,
        simd: S,
        point: [F; W],
        from: usize,
        to: usize,
        term: impl Fn(Vector<F, S>, &[Vector<F, S>]) -> Vector<F, S>,
    ) -> F {
        let mut sum = splat(simd, F::ZERO);
        self.for_each(
            simd,
            point,
            from,
            to,
            #[inline(always)]
            |weights, gaps| sum += weights * term(weights, &gaps[..axes(W)]),
        );
        sum.reduce_sum()
    }

    /// Visits the edges' weights and gaps a vector at a time. The last vector is filled with weights of 0.
    #[inline(always)]
    fn for_each<S: Simd>(
        &self,
        simd: S,
        point: [F; W],
        from: usize,
        to: usize,
        mut visit: impl FnMut(Vector<F, S>, [Vector<F, S>; W]),
    ) {
        let whole = from + (to - from).saturating_sub(1) / F::LANES * F::LANES;
        let (targets, weights) = (&self.targets[from..whole], &self.weights[from..whole]);
        for (targets, weights) in targets.chunks_exact(F::LANES).zip(weights.chunks_exact(F::LANES)) {
            visit(load(simd, weights), gaps(simd, point, gather(simd, self.points, targets)));
        }
        let weights = first_lanes::<F, S>(simd, load(simd, &self.weights[whole..]), to - whole);
        visit(weights, gaps(simd, point, gather(simd, self.points, &self.targets[whole..][..F::LANES])));
    }
}
