#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod block;
mod curve;
mod density;
mod edges;
mod epoch;
mod fit;
#[cfg(feature = "defmt")]
mod logging;
mod model;
mod negative_samples;
mod optimizer;
mod options;
mod run;
mod start;

pub use fit::UmapFit;
pub use model::UmapModel;
pub use options::{Init, Umap};
pub use skerry_core::common::*;
pub use skerry_neighbors::Search;
