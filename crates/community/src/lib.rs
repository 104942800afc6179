#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod aggregation;
mod fit;
mod level;
mod linking;
#[cfg(feature = "defmt")]
mod logging;
mod model;
mod moving;
mod optimizer;
mod options;
mod refinement;
mod run;
mod sweep;
mod tally;
mod weights;

pub use fit::LeidenFit;
pub use model::LeidenModel;
pub use options::{Leiden, Objective};
pub use skerry_core::common::*;
pub use skerry_neighbors::Search;
pub use sweep::{Candidate, LeidenSweep, LeidenSweepFit};
