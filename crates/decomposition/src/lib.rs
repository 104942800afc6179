#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod accumulator;
mod columns;
#[cfg(feature = "defmt")]
mod logging;
mod moments;
mod normalizer;
mod pca;
mod scaler;

pub use accumulator::Accumulator;
pub use normalizer::Normalizer;
pub use pca::{Pca, PcaFit, PcaModel};
pub use scaler::{Norm, Scaler, ScalerModel};
pub use skerry_core::common::*;
