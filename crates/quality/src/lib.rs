#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod contingency;
mod dispersion;
mod faithfulness;
#[cfg(feature = "defmt")]
mod logging;
mod sample;
mod silhouette;

pub use contingency::Contingency;
pub use dispersion::{Dispersion, DispersionFit};
pub use faithfulness::{Faithfulness, FaithfulnessFit, mapped};
pub use silhouette::{Silhouette, SilhouetteFit};
use skerry_core::check;
pub use skerry_core::common::*;

/// Checks that `input` has no weights or start, and that `labels` put its samples in two clusters or more.
fn check_labels<F: Float>(input: &Input<'_, F>, labels: &[i32]) -> Result<()> {
    input.refuse_weights()?;
    input.refuse_start()?;
    check::length("labels", labels.len(), input.shape().rows)?;
    check::rows(labels.len(), 2)?;
    let mut clusters = labels.iter().filter(|&&label| label >= 0);
    let several = clusters.next().is_some_and(|first| clusters.any(|label| label != first));
    if several {
        Ok(())
    } else {
        Err(Error::Unsupported("a clustering needs at least two clusters to be scored"))
    }
}

/// The mean of each row's score, added up in `f64` so that a million lose no digits.
fn mean<F: Float>(scores: &[F]) -> F {
    F::of(scores.iter().map(|score| score.as_f64()).sum::<f64>() / scores.len() as f64)
}
