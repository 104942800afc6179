//! One epoch: every point moves at once, by forces from a frozen copy of the map.
//!
//! The forces are the mean of those that umap-learn's epochs apply at random. Every edge pulls with its weight,
//! and only the repulsion is sampled. No point reads what another writes, so threads cannot change a bit.

use skerry_core::{Exec, Float, Known, Stream, bytemuck::cast_slice_mut};
use skerry_kernels::{dispatch, simd::*};

use crate::{
    block::{Block, with_block},
    density::{DENSMAP, DensityGradient},
    edges::EdgesRef,
    negative_samples::NegativeSamples,
};

/// The slots of one task.
pub(crate) const TASK_SLOTS: usize = 256;
/// The stiffness that a point has for each unit of its degree, however slack its edges are.
pub(crate) const DAMPING: f64 = 0.1;
/// The most that a point moves along an axis in one epoch. Faster clusters fly apart.
pub(crate) const TOP_SPEED: f64 = 0.5;

/// How fast points move in an epoch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LearningRates<F> {
    /// The share of the way to where a point's forces would balance, if the others stood still.
    pub step: F,
    /// The share of its velocity that a point keeps.
    pub momentum: F,
}

/// All that an epoch reads.
#[derive(Clone, Copy)]
pub(crate) struct Epoch<'a, F: Float> {
    pub edges: EdgesRef<'a, F>,
    /// A row for each slot.
    pub positions: &'a [F],
    pub dimensions: usize,
    pub b: F,
    pub pace: LearningRates<F>,
    pub negatives: Option<NegativeSamples<'a, F>>,
    pub pressures: Option<DensityGradient<'a, F>>,
}

impl<F: Float> Epoch<'_, F> {
    /// Writes the `next` positions. `velocities` has a vector for each block and axis.
    pub fn run(
        &self,
        next: &mut [F],
        velocities: &mut [F],
        seed: &Stream,
        locals: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let len = TASK_SLOTS * self.dimensions;
        let tasks = next.chunks_mut(len).zip(velocities.chunks_mut(len)).enumerate();
        exec.for_each_with(locals, tasks, |(task, (next, velocities)), local| {
            let epoch = Self { pressures: self.pressures.filter(|_| exec.reaches::<DENSMAP>()), ..*self };
 let mut stream = seed.keyed(task as u64);
            dispatch!(exec, simd => with_block(simd, exec, epoch.dimensions, cast_slice_mut(local), #[inline(always)] |mut block| {
                let len = block.dimensions * F::LANES;
                let outputs = next.chunks_exact_mut(len).zip(velocities.chunks_exact_mut(len));
                for (index, (next, velocities)) in (task * TASK_SLOTS / F::LANES..).zip(outputs) {
                    let stiffness = epoch.add_forces(&mut block, index, &mut stream);
                    epoch.advance(&mut block, stiffness, velocities, next);
                }
            }));
        });
    }

    /// Loads the block at `index`, adds up the forces on it, and returns its stiffness.
    #[inline(always)]
    fn add_forces<S: Simd>(
        &self,
        block: &mut Block<'_, F, S>,
        index: usize,
        stream: &mut Stream,
    ) -> Vector<F, S> {
        block.load(
            self.positions,
            #[inline(always)]
            |lane| index * F::LANES + lane,
        );
        let degrees = load(block.simd, &self.edges.degrees[index * F::LANES..]);
        if let Some(negatives) = &self.negatives {
            negatives.repel(block, degrees, self.b, stream);
        }
        let mut stiffness = degrees.mul_add(F::of(DAMPING), F::EPSILON);
        for (targets, weights) in self.edges.of_block(index) {
            stiffness += block.attract(self.positions, targets, weights, self.b);
        }
        if let Some(pressures) = &self.pressures {
            stiffness += pressures.add_forces(block, self, index);
        }
        stiffness
    }

    /// Nesterov's step. Dividing by the stiffness suits hubs and outliers, dense parts and sparse, alike.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        block: &mut Block<'_, F, S>,
        stiffness: Vector<F, S>,
        velocities: &mut [F],
        next: &mut [F],
    ) {
        let (simd, LearningRates { step, momentum }) = (block.simd, self.pace);
        block.scale_forces(splat(simd, step) / stiffness);
        for axis in 0..block.dimensions {
            let at = axis * F::LANES;
            let kick = load(simd, &block.forces[at..]);
            let velocity = limited::<F, S>(load(simd, &velocities[at..]).mul_add(momentum, kick));
            store(velocity, &mut velocities[at..]);
            let moved = load(simd, &block.own[at..]) + limited::<F, S>(velocity.mul_add(momentum, kick));
            for lane in 0..F::LANES {
                next[lane * block.dimensions + axis] = moved[lane];
            }
        }
    }
}

#[inline(always)]
fn limited<F: Float, S: Simd>(speed: Vector<F, S>) -> Vector<F, S> {
    speed.min(F::of(TOP_SPEED)).max(F::of(-TOP_SPEED))
}
