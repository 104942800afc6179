//! The points of a map, as the optimiser keeps them.
//!
//! A point is `[F; W]`, with `W` of 2 or 4 so that vectors hold whole points. Unused coordinates stay 0, which
//! makes a 1-D map a special case of a 2-D one.

use skerry_core::{
    Float,
    scope::{Branch, branch},
};
use skerry_kernels::simd::*;

/// Points with a `W` of 2, and of 4.
pub(crate) const FLAT: Branch = branch("flat t-SNE");
pub(crate) const SOLID: Branch = branch("solid t-SNE");

/// The `W` of a map of so many `dimensions`.
#[inline(always)]
pub(crate) const fn width(dimensions: usize) -> usize {
    if dimensions <= 2 { 2 } else { 4 }
}

/// The coordinates of a point of this `width` that can differ from 0.
#[inline(always)]
pub(crate) const fn axes(width: usize) -> usize {
    if width == 2 { 2 } else { 3 }
}

/// The smallest box around some points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds<F, const W: usize> {
    pub low: [F; W],
    pub high: [F; W],
}

impl<F: Float, const W: usize> Bounds<F, W> {
    #[inline(always)]
    pub fn around(points: impl Iterator<Item = [F; W]>) -> Self {
        let mut bounds = Self { low: [F::INFINITY; W], high: [-F::INFINITY; W] };
        for point in points {
            for (axis, &value) in point.iter().enumerate() {
                bounds.low[axis] = if value < bounds.low[axis] { value } else { bounds.low[axis] };
                bounds.high[axis] = if value > bounds.high[axis] { value } else { bounds.high[axis] };
            }
        }
        bounds
    }

    /// Writes the two corners.
    #[inline(always)]
    pub fn store(&self, corners: &mut [F]) {
        corners.copy_from_slice([self.low, self.high].as_flattened());
    }

    #[inline(always)]
    pub fn side(&self, axis: usize) -> F {
        self.high[axis] - self.low[axis]
    }

    pub fn longest_axis(&self) -> usize {
        (1..W).fold(0, |longest, axis| if self.side(axis) > self.side(longest) { axis } else { longest })
    }

    pub fn longest_side(&self) -> F {
        self.side(self.longest_axis())
    }
}

/// The points at the first `F::LANES` of `indices`, as one vector for each coordinate.
#[inline(always)]
pub(crate) fn gather<F: Float, S: Simd, const W: usize>(
    simd: S,
    points: &[[F; W]],
    indices: &[u32],
) -> [Vector<F, S>; W] {
    // Swapping the middle quarters before and after changes nothing, and spares AVX2 its slowest shuffle.
    let quarter = F::LANES / 4;
    let swapped = |lane: usize| [0, 2, 1, 3][lane / quarter] * quarter + lane % quarter;
    let mut gathered = [[F::ZERO; W]; 8];
    for lane in 0..F::LANES {
        gathered[lane] = points[indices[swapped(lane)] as usize];
    }
    let mut vectors = [splat(simd, F::ZERO); W];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = load(simd, &gathered.as_flattened()[index * F::LANES..]);
    }
    for _ in 0..W.ilog2() {
        let before = vectors;
        for pair in 0..W / 2 {
            (vectors[pair], vectors[pair + W / 2]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
        }
    }
    for vector in &mut vectors {
        let before = *vector;
        *vector = Vector::<F, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| before[swapped(lane)],
        );
    }
    vectors
}

/// `values` in the first `count` lanes, and 0 in the others.
#[inline(always)]
pub(crate) fn first_lanes<F: Float, S: Simd>(simd: S, values: Vector<F, S>, count: usize) -> Vector<F, S> {
    let kept = lane_numbers::<F, S, Vector<F, S>>(simd).simd_lt(F::of(count.min(F::LANES) as i32 as f64));
    kept.select(values, splat(simd, F::ZERO))
}

/// `point` minus each of `others`, axis by axis.
#[inline(always)]
pub(crate) fn gaps<F: Float, S: Simd, V: SimdFloat<S, Element = F>, const W: usize>(
    simd: S,
    point: [F; W],
    mut others: [V; W],
) -> [V; W] {
    for axis in 0..axes(W) {
        others[axis] = splat_any::<S, V>(simd, point[axis]) - others[axis];
    }
    others
}

/// Adds `strength` times `gaps` to `forces`.
#[inline(always)]
pub(crate) fn add_forces<S: Simd, V: SimdFloat<S>, const W: usize>(
    forces: &mut [V; W],
    strength: V,
    gaps: [V; W],
) {
    for axis in 0..axes(W) {
        forces[axis] = strength.mul_add(gaps[axis], forces[axis]);
    }
}

/// The sum of each coordinate's lanes.
#[inline(always)]
pub(crate) fn total<F: Float, S: Simd, const W: usize>(forces: [Vector<F, S>; W]) -> [F; W] {
    let mut sums = [F::ZERO; W];
    for axis in 0..axes(W) {
        sums[axis] = forces[axis].reduce_sum();
    }
    sums
}
