#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod dbscan;
mod hdbscan;
mod input;
mod k_distances;
#[cfg(feature = "defmt")]
mod logging;
mod model;
mod optics;
mod summary;

pub use dbscan::{Dbscan, DbscanFit};
pub use hdbscan::{Branch, CondensedTree, Hdbscan, HdbscanFit, Selection};
pub use k_distances::{KDistances, KDistancesFit};
pub use model::DensityModel;
pub use optics::{Extraction, Optics, OpticsFit};
pub use skerry_core::common::*;
pub use summary::{Summary, SummaryFit};
