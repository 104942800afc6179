#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod best;
mod bits;
mod cells;
mod copies;
mod dimension;
mod frontier;
mod index;
mod join;
mod knn;
#[cfg(feature = "defmt")]
mod logging;
mod method;
mod norm;
mod points;
mod rounding;
mod scan;
mod spanning;
mod sparse;
mod tree;

pub use index::{Index, IndexModel, MeasuredIndex};
pub use knn::{Knn, KnnFit};
pub use method::Search;
pub use skerry_core::common::*;
pub use spanning::{CoreDistances, CoreDistancesFit, SpanningTree, SpanningTreeFit};

/// What Skerry's other crates need. It can change in any release, so they pin this crate's version.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        frontier::{Frontier, Taken},
        index::IndexHeader,
        method::Steps,
        norm::{Keys, Norm},
        rounding::Rounding,
    };

    pub mod copies {
        pub use crate::copies::*;
    }

    pub mod join {
        pub use crate::join::{Built, Candidates, GROUP, Join, Pairs, Visitor};
    }

    pub mod points {
        pub use crate::points::*;
    }
}
