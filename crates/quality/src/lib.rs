#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod contingency;
mod dbcv;
mod dispersion;
mod faithfulness;
mod labels;
#[cfg(feature = "defmt")]
mod logging;
mod medoids;
mod members;
mod offsets;
mod sample;
mod silhouette;
mod sums;

pub use contingency::Contingency;
pub use dbcv::{Dbcv, DbcvFit};
pub use dispersion::{Dispersion, DispersionFit};
pub use faithfulness::{Faithfulness, FaithfulnessFit, mapped};
pub use medoids::{Medoids, MedoidsFit};
pub use silhouette::{Silhouette, SilhouetteFit};
pub use skerry_core::common::*;

/// The mean of each row's score, added up in `f64` so that a million lose no digits.
fn mean<F: Float>(scores: &[F]) -> F {
    F::of(scores.iter().map(|score| score.as_f64()).sum::<f64>() / scores.len() as f64)
}
