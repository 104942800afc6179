#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod best;
mod cells;
mod index;
mod knn;
mod method;
mod metric;
mod norm;
pub mod points;
mod scan;
mod spanning;
mod tree;

pub use index::{Index, IndexHeader, IndexModel};
pub use knn::{Knn, KnnFit};
pub use method::Search;
pub use metric::Metric;
pub use norm::Norm;
pub use skerry_core::common::*;
pub use spanning::{CoreDistances, CoreDistancesFit, SpanningTree, SpanningTreeFit};
