//! Between points and the nodes of a grid, by cubic B-splines.

use core::f64::consts::TAU;

use skerry_core::{Float, bytemuck};
use skerry_kernels::simd::*;

use super::Plan;

/// The weights of four successive nodes as cubics in s, the offset from the middle of the four, highest power
/// first and times 48.
const CUBICS: [[f64; 4]; 4] =
    [[-8.0, 24.0, -24.0, 8.0], [12.0, -12.0, -12.0, 12.0], [-6.0, -30.0, 30.0, 6.0], [1.0, 23.0, 23.0, 1.0]];

/// How much a spline through the nodes damps `frequency`. Dividing by it makes the splines interpolate.
pub(super) fn damping(frequency: usize, period: usize) -> f64 {
    (2.0 + libm::cos(TAU * frequency as f64 / period as f64)) / 3.0
}

/// A plan laid over a map.
#[derive(Clone, Copy)]
pub(crate) struct Frame<F> {
    low: [F; 2],
    per_unit: F,
    columns: usize,
    rows: usize,
}

impl<F: Float> Frame<F> {
    pub fn new(plan: &Plan, low: [F; 2]) -> Self {
        Self { low, per_unit: F::of(1.0 / plan.spacing), columns: plan.columns(), rows: plan.rows() }
    }

    /// The first of the four nodes around `value` on `axis`, and its s.
    #[inline(always)]
    fn locate(&self, value: F, axis: usize) -> (usize, F) {
        // Adding 1 / ε rounds to a whole number, and leaves it in the low bits.
        let (scaled, rounder) = ((value - self.low[axis]) * self.per_unit, F::ONE / F::EPSILON);
        let rounded = scaled + rounder;
        (F::index_in(bytemuck::cast(rounded)) as u16 as usize, scaled - (rounded - rounder))
    }

    /// Adds a unit of charge for each of `points` to `charges`, which has rows along x.
    #[inline(always)]
    pub fn spread<const W: usize>(&self, points: &[[F; W]], charges: &mut [F]) {
        for point in points {
            let ((column, s), (row, t)) = (self.locate(point[0], 0), self.locate(point[1], 1));
            let (across, down) = (weights::<F, 4>(s), weights::<F, 4>(t));
            let patch = &mut charges[row * self.columns + column..];
            for (row, share) in down.into_iter().enumerate() {
                let nodes = &mut patch[row * self.columns..][..4];
                let mut sums = [F::ZERO; 4];
                for node in 0..4 {
                    sums[node] = nodes[node] + across[node] * share;
                }
                nodes.copy_from_slice(&sums);
            }
        }
    }

    /// The force at `point` in `field`, which has rows along y of both components.
    #[inline(always)]
    pub fn interpolate<S: Simd, const W: usize>(&self, simd: S, field: &[F], point: [F; W]) -> [F; W] {
        let ((column, s), (row, t)) = (self.locate(point[0], 0), self.locate(point[1], 1));
        let (across, down) = (weights::<F, 4>(s), weights::<F, 8>(t));
        let patch = &field[2 * (column * self.rows + row)..];
        let mut force = [F::ZERO; W];
        for first in (0..8).step_by(F::LANES) {
            let mut sums = splat(simd, F::ZERO);
            for (column, share) in across.into_iter().enumerate() {
                sums = load(simd, &patch[2 * column * self.rows + first..]).mul_add(share, sums);
            }
            sums *= load(simd, &down[first..]);
            for pair in sums.as_slice().chunks_exact(2) {
                (force[0], force[1]) = (force[0] + pair[0], force[1] + pair[1]);
            }
        }
        force
    }
}

/// The four nodes' weights at `s`, each repeated to fill `N` values.
#[inline(always)]
fn weights<F: Float, const N: usize>(s: F) -> [F; N] {
    let mut weights = [F::ZERO; N];
    for (index, weight) in weights.iter_mut().enumerate() {
        let node = index * 4 / N;
        *weight = F::of(CUBICS[0][node] / 48.0);
        for coefficients in &CUBICS[1..] {
            *weight = *weight * s + F::of(coefficients[node] / 48.0);
        }
    }
    weights
}
