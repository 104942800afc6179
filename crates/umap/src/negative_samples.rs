//! Negative sampling, without random reads.
//!
//! Each epoch copies the map, axis by axis, in an order that steps through the slots by the golden ratio.
//! Slots are in order of locality, so any run of that copy is spread evenly over the map. A block reads one
//! run, which starts at random and moves on each epoch: every point meets every other equally often.

use skerry_core::{
    Exec, Float, Known, Stream,
    scratch::{all_of, min},
};
use skerry_kernels::simd::*;

use crate::block::Block;

/// The values of one task.
const TASK_LEN: usize = 1 << 13;

/// The values on each axis of the copy. It goes on past its end, so that no run has to wrap round.
pub(crate) const fn axis_len<F: Float>(rows: usize, samples: usize) -> usize {
    all_of(&[rows, min(samples, rows), F::LANES])
}

/// One epoch's copy.
#[derive(Clone, Copy)]
pub(crate) struct NegativeSamples<'a, F> {
    copy: &'a [F],
    rows: usize,
    samples: usize,
    /// How far the runs have moved on.
    shift: usize,
    /// What one sample counts for, for each unit of a point's degree.
    weight: F,
}

impl<'a, F: Float> NegativeSamples<'a, F> {
    /// Fills `copy` from the `positions`, for so many `samples` a point that share a total of `repulsion`.
    pub fn draw(
        positions: skerry_core::Rows<'_, F>,
        samples: usize,
        repulsion: F,
        epoch: usize,
        copy: &'a mut [F],
        exec: Exec<'_, impl Known>,
    ) -> Self {
        let (rows, samples) = (positions.len(), samples.min(positions.len()));
        let stride = golden_stride(rows);
        let axes = copy.chunks_exact_mut(axis_len::<F>(rows, samples)).enumerate();
        let tasks = axes
            .flat_map(|(axis, values)| values.chunks_mut(TASK_LEN).enumerate().map(move |task| (axis, task)));
        let exec = if rows < TASK_LEN { exec.alone() } else { exec };
        exec.for_each(tasks, |(axis, (task, values))| {
            let mut slot = product_modulo(task * TASK_LEN, stride, rows);
            for value in values {
                *value = positions.row(slot)[axis];
                slot = (slot + stride).min((slot + stride).wrapping_sub(rows));
            }
        });
        let shift = product_modulo(epoch, samples, rows);
        Self { copy, rows, samples, shift, weight: repulsion / F::of_usize(samples.max(1)) }
    }

    /// Sets the forces on `block`, which has none yet, to its repulsion. `stream` is the same each epoch.
    #[inline(always)]
    pub fn repel<S: Simd>(
        &self,
        block: &mut Block<'_, F, S>,
        degrees: Vector<F, S>,
        b: F,
        stream: &mut Stream,
    ) {
        let (simd, len) = (block.simd, axis_len::<F>(self.rows, self.samples));
        let first = (stream.below(self.rows) + self.shift) % self.rows;
        for at in first..first + self.samples {
            block.repel(
                #[inline(always)]
                |axis| load(simd, &self.copy[axis * len + at..]),
                b,
            );
        }
        block.scale_forces(degrees * -self.weight);
    }
}

fn product_modulo(a: usize, b: usize, modulus: usize) -> usize {
    (a as u64 * b as u64 % modulus as u64) as usize
}

/// The first step from 0.382 of the way round that visits all of `len` items.
fn golden_stride(len: usize) -> usize {
    let coprime = |&stride: &usize| {
        let (mut a, mut b) = (stride, len);
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    (((len as u64 * 0x61c8_8647) >> 32) as usize..len).find(coprime).unwrap_or(0)
}
