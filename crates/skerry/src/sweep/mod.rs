//! Choosing the number of clusters, by fitting each and comparing the fits.
//!
//! A sweep compares; it keeps no labels. Large inputs are compared on a sample, so fit the chosen options to
//! all the rows afterwards.

#[cfg(feature = "quality")]
mod kmeans;
mod mixture;

use core::ops::ControlFlow;

#[cfg(feature = "quality")]
pub use kmeans::{KMeansCandidate, KMeansSweep, KMeansSweepFit};
pub use mixture::{MixtureCandidate, MixtureSweep, MixtureSweepFit};
use skerry_core::{Exec, Float, Progress, Rows, Shape, Stream, scratch::min};

/// The shape of a sample of at most `sample` rows.
const fn sampled(shape: Shape, sample: usize) -> Shape {
    Shape::new(min(shape.rows, sample), shape.columns)
}

/// Fills `sample` with a uniform sample of `rows`, in their order (Knuth's algorithm S).
fn draw<F: Float>(rows: Rows<'_, F>, sample: &mut [F], seed: u64) {
    let (mut slots, mut stream) = (sample.chunks_exact_mut(rows.columns()), Stream::new(seed));
    for (index, row) in rows.iter().enumerate() {
        if stream.below(rows.len() - index) < slots.len() {
            slots.next().into_iter().for_each(|slot| slot.copy_from_slice(row));
        }
    }
}

/// The same workers for a fit within a sweep, whose progress would be mistaken for the sweep's.
fn unobserved(exec: Exec<'_>) -> Exec<'_> {
    exec.observed_by(&|_: Progress| ControlFlow::Continue(()))
}
