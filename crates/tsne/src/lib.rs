#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod attraction;
mod descent;
mod fit;
mod held;
mod kernel;
#[cfg(feature = "defmt")]
mod logging;
mod model;
mod optimizer;
mod options;
mod perplexities;
mod points;
mod repulsion;
mod run;

pub use fit::TsneFit;
pub use model::TsneModel;
pub use options::Tsne;
pub use repulsion::Repulsion;
pub use skerry_affinities::Init;
pub use skerry_core::common::*;
pub use skerry_neighbors::Search;
