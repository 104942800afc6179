//! Between points and the nodes of a grid, by cubic B-splines. Points are pairs of coordinates.

use core::f64::consts::TAU;

use skerry_core::{Exec, Float};
use skerry_kernels::{dispatch, simd::*};

use super::Plan;

/// The weights of four successive nodes as cubics in the offset from their middle, highest power first and
/// times 48.
const CUBICS: [[f64; 4]; 4] =
    [[-8.0, 12.0, -6.0, 1.0], [24.0, -12.0, -30.0, 23.0], [-24.0, -12.0, 30.0, 23.0], [8.0, 12.0, 6.0, 1.0]];
/// The coordinates whose weights are computed together.
const BATCH: usize = 32;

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

/// For each coordinate of a batch, the first of the four nodes around it, and their weights.
struct Stencils<F: Float> {
    /// In the low 16 bits.
    firsts: [F::Bits; BATCH],
    /// Four for each coordinate.
    weights: [F; 4 * BATCH],
}

impl<F: Float> Stencils<F> {
    #[inline(always)]
    fn new() -> Self {
        Self { firsts: [F::lane_of(0); BATCH], weights: [F::ZERO; 4 * BATCH] }
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, frame: &Frame<F>, coordinates: &[F]) {
        let low = Vector::<F, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| frame.low[lane % 2],
        );
        for first in (0..coordinates.len().min(BATCH)).step_by(F::LANES) {
            // Adding 1 / ε rounds to a whole number, and leaves it in the low bits.
            let (scaled, rounder) = (
                (load_padded(simd, &coordinates[first..], F::ZERO) - low) * frame.per_unit,
                F::ONE / F::EPSILON,
            );
            let rounded = scaled + rounder;
            store(rounded.to_bits(), &mut self.firsts[first..]);
            let (offsets, mut weights) = (scaled - (rounded - rounder), [splat(simd, F::ZERO); 4]);
            for (weights, cubic) in weights.iter_mut().zip(CUBICS) {
                *weights = splat(simd, F::of(cubic[0] / 48.0));
                for coefficient in &cubic[1..] {
                    *weights = weights.mul_add(offsets, F::of(coefficient / 48.0));
                }
            }
            let ((a, b), (c, d)) = (weights[0].interleave(weights[2]), weights[1].interleave(weights[3]));
            let ((a, b), (c, d)) = (a.interleave(c), b.interleave(d));
            for (index, weights) in [a, b, c, d].into_iter().enumerate() {
                store(weights, &mut self.weights[4 * first + index * F::LANES..]);
            }
        }
    }

    /// The first column and row of a point's nodes, and the weights of the columns and of the rows.
    #[inline(always)]
    fn of(&self, point: usize) -> (usize, usize, &[F], &[F]) {
        let (column, row) =
            (F::index_in(self.firsts[2 * point]) as u16, F::index_in(self.firsts[2 * point + 1]) as u16);
        (column.into(), row.into(), &self.weights[8 * point..][..4], &self.weights[8 * point + 4..][..4])
    }
}

impl<F: Float> Frame<F> {
    pub fn new(plan: &Plan, low: [F; 2]) -> Self {
        Self { low, per_unit: F::of(1.0 / plan.spacing), columns: plan.columns(), rows: plan.rows() }
    }

    /// Adds a unit of charge for each of `points` to `charges`, which has rows along x.
    pub fn spread(self, points: &[F], charges: &mut [F], exec: Exec<'_>) {
        dispatch!(exec, simd => {
            let (mut stencils, columns) = (Stencils::new(), self.columns);
            for batch in points.chunks(BATCH) {
                stencils.fill(simd, &self, batch);
                for point in 0..batch.len() / 2 {
                    let (column, row, across, down) = stencils.of(point);
                    let patch = &mut charges[row * columns + column..][..3 * columns + 4];
                    for (row, &share) in down.iter().enumerate() {
                        let (nodes, mut sums) = (&mut patch[row * columns..][..4], [F::ZERO; 4]);
                        for node in 0..4 {
                            sums[node] = nodes[node] + across[node] * share;
                        }
                        nodes.copy_from_slice(&sums);
                    }
                }
            }
        });
    }

    /// Writes the `forces` at `points` in `field`, which has rows along y of both components.
    pub fn interpolate(self, field: &[F], points: &[F], forces: &mut [F], exec: Exec<'_>) {
        dispatch!(exec, simd => {
            let (mut stencils, stride) = (Stencils::new(), 2 * self.rows);
            for (batch, forces) in points.chunks(BATCH).zip(forces.chunks_mut(BATCH)) {
                stencils.fill(simd, &self, batch);
                for (point, force) in forces.chunks_exact_mut(2).enumerate() {
                    let (column, row, across, down) = stencils.of(point);
                    let (patch, mut sums) = (&field[column * stride + 2 * row..][..3 * stride + 8], [F::ZERO; 8]);
                    for first in (0..8).step_by(F::LANES) {
                        let mut sum = load(simd, &patch[first..]) * across[0];
                        for column in 1..4 {
                            sum = load(simd, &patch[column * stride + first..]).mul_add(across[column], sum);
                        }
                        store(sum, &mut sums[first..]);
                    }
                    for axis in 0..2 {
                        force[axis] = (sums[axis] * down[0] + sums[4 + axis] * down[2]) + (sums[2 + axis] * down[1] + sums[6 + axis] * down[3]);
                    }
                }
            }
        });
    }
}
