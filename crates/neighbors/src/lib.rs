#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod best;
mod cells;
#[doc(hidden)]
pub mod copies;
mod frontier;
mod index;
pub mod join;
mod knn;
#[cfg(feature = "defmt")]
mod logging;
mod method;
mod norm;
#[doc(hidden)]
pub mod points;
mod rounding;
mod scan;
mod spanning;
mod tree;

pub use frontier::{Frontier, Taken};
pub use index::{Index, IndexModel, MeasuredIndex};
pub use knn::{Knn, KnnFit};
pub use method::Search;
pub use skerry_core::common::*;
pub use spanning::{CoreDistances, CoreDistancesFit, SpanningTree, SpanningTreeFit};
// What the crates above this one build on. With `copies`, `points` and the hidden methods, it is no part of the API.
#[doc(hidden)]
pub use {
    index::IndexHeader,
    norm::{Keys, Norm},
    rounding::Rounding,
};
