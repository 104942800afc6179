#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod birch;
mod centroids;
mod constrained;
mod dendrogram;
mod divisive;
mod genie;
mod least;
mod linkage;
#[cfg(feature = "defmt")]
mod logging;
mod matrix;
mod merging;
mod method;
mod pairs;
mod placement;
mod stored;

pub use birch::{Birch, BirchFit, BirchSummary};
pub use constrained::{Connectivity, Constrained};
pub use dendrogram::{Cut, Dendrogram, Link};
pub use linkage::Linkage;
pub use method::Method;
pub use placement::{CutModel, Placement};
pub use skerry_core::{Graph, common::*};
