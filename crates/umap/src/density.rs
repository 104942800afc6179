//! densMAP: a reward for the correlation of local radii in the input and the map (Narayan, Berger and Cho, 2021).
//!
//! A point's squared radius is the mean squared length of its edges: weighted by their memberships in the input,
//! and by the curve in the map. The logarithms of the two are what is correlated.

use skerry_affinities::__private::{Directed, LocalityRef, related};
use skerry_core::{
    Exec, Float, Known, Neighbors,
    bytemuck::cast_slice_mut,
    layout,
    scope::{Branch, branch},
};
use skerry_kernels::{dispatch, math::ln, simd::*};

use crate::{
    block::{Block, gather_pairs, with_block},
    curve::rough_power,
    edges::slots,
    epoch::{Epoch, TASK_SLOTS},
};

pub(crate) const DENSMAP: Branch = branch("densMAP");

layout! {
    pub(crate) struct Density<F>(rows: usize) {
        /// Each slot's standardised log radius in the input. Those with no edges of any length
        /// have infinity, and stay out of the correlation.
        wanted: [F; slots::<F>(rows)],
        /// Each slot's log radius in the map.
        found: [F; slots::<F>(rows)],
        /// For each slot, 1 / Σ q t and 1 / Σ q over its edges, and then its [`DensityGradient`].
        pairs: [F; slots::<F>(rows), 2],
    }
}

/// Writes each row's standardised log radius in the input to `radii`, working in `totals`.
pub(crate) fn input_radii<F: Float>(
    neighbors: Neighbors<'_, F>,
    directed: &Directed<'_, F>,
    combine: impl Fn(F, F) -> F,
    radii: &mut [F],
    totals: &mut [F],
) {
    let (rows, k) = (radii.len(), directed.targets.len() / radii.len());
    let order = LocalityRef::carve(directed.locality, rows).order;
    let farthest = |row| related(&neighbors.row(row).1[..k], F::INFINITY).last().copied();
    let longest = (0..rows).filter_map(farthest).fold(F::TINY, F::max);
    radii.fill(F::ZERO);
    totals.fill(F::ZERO);
    for (place, &row) in order.iter().enumerate() {
        for (edge, &distance) in (place * k..).zip(related(&neighbors.row(row as usize).1[..k], F::INFINITY))
        {
            let other = directed.targets[edge] as usize;
            let back = (other * k..(other + 1) * k).find(|&back| directed.targets[back] as usize == place);
            let weight = combine(directed.weights[edge], back.map_or(F::ZERO, |back| directed.weights[back]));
            // An edge in both lists reaches its far end from there.
            for end in [Some(place), back.is_none().then_some(other)].into_iter().flatten() {
                let end = order[end] as usize;
                radii[end] += weight * (distance / longest) * (distance / longest);
                totals[end] += weight;
            }
        }
    }
    for (radius, &total) in radii.iter_mut().zip(&*totals) {
        *radius = if *radius > F::ZERO { (*radius / total).ln() } else { F::INFINITY };
    }
    let (center, variance) = moments(radii, radii);
    // Radii that differ only by rounding stay near 0.
    let deviation = (variance + F::EPSILON).sqrt();
    radii.iter_mut().for_each(|radius| *radius = (*radius - center) / deviation);
}

/// The mean over the points that have a `wanted` radius.
fn mean<F: Float>(values: impl Iterator<Item = F>, wanted: &[F]) -> F {
    let counted = values.zip(wanted).filter(|(_, wanted)| wanted.is_finite());
    let (sum, count) = counted.fold((0.0, 0), |(sum, count), (value, _)| (sum + value.as_f64(), count + 1));
    F::of(sum) / F::of_usize(count.max(1))
}

/// Their mean and variance.
fn moments<F: Float>(values: &[F], wanted: &[F]) -> (F, F) {
    let center = mean(values.iter().copied(), wanted);
    (center, mean(values.iter().map(|&value| (value - center) * (value - center)), wanted))
}

/// How much each slot would gain by a larger radius, over Σ q t and over Σ q.
#[derive(Clone, Copy)]
pub(crate) struct DensityGradient<'a, F>(&'a [[F; 2]]);

impl<'a, F: Float> Density<'a, F> {
    /// Measures the map that `epoch` starts from. `weight` is the paper's λ.
    pub fn pressures(
        self,
        epoch: &Epoch<'_, F>,
        weight: F,
        variance_shift: F,
        locals: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> DensityGradient<'a, F> {
        let (pairs, degrees) = (self.pairs.as_chunks_mut().0, epoch.edges.degrees);
        let tasks = self.found.chunks_mut(TASK_SLOTS).zip(pairs.chunks_mut(TASK_SLOTS)).enumerate();
        exec.for_each_with(locals, tasks, |(task, (found, pairs)), local| {
            dispatch!(exec, simd => with_block(simd, exec, epoch.dimensions, cast_slice_mut(local), #[inline(always)] |mut block| {
                let outputs = found.chunks_exact_mut(F::LANES).zip(pairs.chunks_exact_mut(F::LANES));
                for (index, (found, pairs)) in (task * TASK_SLOTS / F::LANES..).zip(outputs) {
                    measure(&mut block, epoch, index, found, pairs);
                }
            }));
        });

        let (center, variance) = moments(self.found, self.wanted);
        let variance = variance + variance_shift + F::EPSILON;
        let both = || self.found.iter().zip(&*self.wanted).map(|(&found, &wanted)| (found - center, wanted));
        let slope = mean(both().map(|(found, wanted)| found * wanted), self.wanted) / variance;
        // umap-learn's scale, in units of the forces of `Block`.
        let scale =
            weight * mean(degrees.iter().copied(), self.wanted) / (F::of(2.0) * epoch.b * variance.sqrt());
        for (pair, (found, wanted)) in pairs.iter_mut().zip(both()) {
            let gain = if wanted.is_finite() { scale * (wanted - slope * found) } else { F::ZERO };
            *pair = pair.map(|inverse| gain * inverse);
        }
        DensityGradient(pairs)
    }
}

/// The log radii and the `pairs` of the block at `index`.
#[inline(always)]
fn measure<F: Float, S: Simd>(
    block: &mut Block<'_, F, S>,
    epoch: &Epoch<'_, F>,
    index: usize,
    found: &mut [F],
    pairs: &mut [[F; 2]],
) {
    block.load(
        epoch.positions,
        #[inline(always)]
        |lane| index * F::LANES + lane,
    );
    let zero = splat(block.simd, F::ZERO);
    let [mut moment, mut total] = [zero + F::EPSILON * F::EPSILON; 2];
    for (targets, weights) in epoch.edges.of_block(index) {
        let squared = block.reach(epoch.positions, targets);
        let q = (rough_power(squared, epoch.b) + F::ONE).recip();
        let q = load(block.simd, weights).simd_gt(zero).select(q, zero);
        (moment, total) = (q.mul_add(squared, moment), total + q);
    }
    store(ln(moment / total), found);
    let (first, second) = moment.recip().interleave(total.recip());
    store(first, pairs.as_flattened_mut());
    store(second, &mut pairs.as_flattened_mut()[F::LANES..]);
}

impl<F: Float> DensityGradient<'_, F> {
    /// Adds the gradient of the correlation to the forces on the block at `index`, and returns its stiffness.
    #[inline(always)]
    pub fn add_forces<S: Simd>(
        &self,
        block: &mut Block<'_, F, S>,
        epoch: &Epoch<'_, F>,
        index: usize,
    ) -> Vector<F, S> {
        let (simd, b) = (block.simd, epoch.b);
        let own = gather_pairs(
            simd,
            self.0,
            #[inline(always)]
            |lane| index * F::LANES + lane,
        );
        let zero = splat(simd, F::ZERO);
        let mut stiffness = zero;
        for (targets, weights) in epoch.edges.of_block(index) {
            let other = gather_pairs(
                simd,
                self.0,
                #[inline(always)]
                |lane| targets[lane] as usize,
            );
            let squared = block.reach(epoch.positions, targets);
            let power = rough_power(squared, b);
            let q = (power + F::ONE).recip();
            // d ln r² / dt = q ((1 − fall) / Σ q t + fall / (t Σ q)), where fall = −d ln q / d ln t.
            let fall = power * q * b;
            let push = q * ((own.0 + other.0) * (-fall + F::ONE) + (own.1 + other.1) * fall / squared);
            let push = load(simd, weights).simd_gt(zero).select(push, zero);
            block.pull(-push, None);
            stiffness += push.abs();
        }
        stiffness
    }
}
