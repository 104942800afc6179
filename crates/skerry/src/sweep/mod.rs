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
use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Progress, Result, Rows, Shape, Step, Stream, scratch::min,
};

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

/// Runs a whole fit within a step of a sweep. It repeats the sweep's own `progress`, so that the caller can cancel.
fn fit_within<'r, F: Float, A: Algorithm<F>>(
    options: A,
    rows: Rows<'_, F>,
    (result, scratch): (&'r mut [u64], &mut [u64]),
    progress: Progress,
    exec: Exec<'_, impl Known>,
) -> Result<A::Fit<&'r [u64]>> {
    let relay = |_: Progress| exec.report(progress).map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let (input, exec) = (Input::from(rows), exec.observed_by(&relay));
    let mut state = options.begin(&input)?;
    options.check_values(&input, exec)?;
    while options.step(&mut state, Job { input, result, scratch, exec })? != Step::Done {
        exec.report(progress)?;
    }
    Ok(options.conclude(&state, input.shape(), &*result))
}
