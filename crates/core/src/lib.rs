#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod algorithm;
mod arguments;
#[cfg(feature = "alloc")]
mod cached_distances;
pub mod check;
mod clustering;
mod compiled;
mod convention;
mod decimal;
mod distances;
mod error;
mod exec;
mod float;
mod graph;
mod input;
mod labels;
#[cfg(feature = "defmt")]
mod logging;
mod matrices;
mod metric;
pub mod model;
mod new_item;
#[cfg(feature = "alloc")]
mod owned_rows;
mod plan;
mod random;
mod rows;
mod run;
pub mod scope;
pub mod scratch;
#[cfg(feature = "serde")]
mod serialization;
mod sparse;
mod storage;
mod union_find;

pub use algorithm::{Algorithm, Job, Progress, Step};
pub use arguments::{IntoFeatures, IntoInput, IntoRows};
pub use clustering::{Clustering, Predictor};
pub use distances::{Distances, Measure};
pub use error::{Error, Result};
pub use exec::{Exec, Observer, Parts, Workers};
pub use float::Float;
pub use graph::{Graph, Neighbors};
pub use input::{Input, Kind, Shape, Source};
pub use labels::NOISE;
#[cfg(all(feature = "ndarray", feature = "alloc"))]
pub use matrices::CowRows;
pub use metric::Metric;
pub use random::Stream;
pub use rows::Rows;
pub use run::Run;
pub use scope::{Branches, Known};
pub use sparse::{Features, SparseRows};
pub use storage::{Owned, Storage};
pub use {bytemuck, rand_core};
#[cfg(feature = "alloc")]
pub use {cached_distances::CachedDistances, owned_rows::OwnedRows};

/// What callers of any algorithm need. Every algorithm crate re-exports it.
pub mod common {
    #[cfg(all(feature = "ndarray", feature = "alloc"))]
    pub use crate::CowRows;
    #[cfg(feature = "alloc")]
    pub use crate::{CachedDistances, OwnedRows};
    pub use crate::{Clustering, Features, IntoFeatures, IntoInput, IntoRows, Predictor, SparseRows};
    pub use crate::{
        Distances, Error, Exec, Float, Graph, Input, Kind, Measure, Metric, NOISE, Neighbors, Observer,
        Owned, Progress, Result, Rows, Run, Shape, Source, Step, Storage, Workers, fixed, include_model,
        model::ModelError, scratch::any_of as longest,
    };
}

/// What the macros and Skerry's other crates need. It can change in any release, so those pin this crate's version.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "defmt")]
    pub use defmt;
    pub use fearless_simd;
    #[cfg(feature = "alloc")]
    pub use {crate::storage::zeroed, alloc::vec::Vec};

    pub use crate::{
        float::{Element, add_carried, length, normalize},
        labels::number_by_first_row,
        metric::Norm,
        new_item::NewItem,
        union_find::UnionFind,
    };

    pub mod compiled {
        pub use crate::compiled::*;
    }

    pub mod plan {
        pub use crate::plan::*;
    }

    #[cfg(feature = "serde")]
    pub mod serialization {
        pub use crate::serialization::*;
    }
}
