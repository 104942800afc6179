//! Choosing the number of clusters, by fitting each and comparing the fits.
//!
//! A sweep compares; it keeps no labels. Large inputs are compared on a sample, so fit the chosen options to
//! all the rows afterwards. A step of a sweep is a whole fit, though an observer can cancel it midway.

mod collapse;
#[cfg(feature = "quality")]
mod kmeans;
mod mixture;

use core::ops::ControlFlow;

#[cfg(feature = "quality")]
pub use kmeans::{KMeansCandidate, KMeansSweep, KMeansSweepFit};
pub use mixture::{MixtureCandidate, MixtureSweep, MixtureSweepFit};
use skerry_core::{Exec, Float, Observer, Progress, Rows, Shape, Stream, scratch::min};

/// The shape of a sample of at most `sample` rows.
const fn sampled(shape: Shape, sample: usize) -> Shape {
    Shape::new(min(shape.rows, sample), shape.columns)
}

/// Fills `sample` with a uniform sample of `rows`, in their order.
fn draw<F: Float>(rows: Rows<'_, F>, sample: &mut [F], seed: u64) {
    let slots = sample.chunks_exact_mut(rows.columns());
    for (row, slot) in Stream::new(seed).select(rows.iter(), rows.len(), slots.len()).zip(slots) {
        slot.copy_from_slice(row);
    }
}

/// The observer of a fit within a sweep. It repeats the sweep's own `progress`, so that the caller can cancel.
fn relay(exec: Exec<'_>, progress: Progress) -> impl Observer {
    move |_: Progress| exec.report(progress).map_or(ControlFlow::Break(()), ControlFlow::Continue)
}
