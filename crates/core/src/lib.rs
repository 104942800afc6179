#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod algorithm;
pub mod check;
#[doc(hidden)]
pub mod compiled;
mod convention;
mod decimal;
mod distances;
mod error;
mod exec;
mod float;
mod forest;
mod graph;
mod input;
mod labels;
#[cfg(feature = "defmt")]
mod logging;
mod matrices;
mod metric;
pub mod model;
pub mod plan;
mod random;
mod rows;
mod run;
pub mod scope;
pub mod scratch;
mod storage;

pub use algorithm::{Algorithm, Job, Progress, Step};
#[cfg(feature = "defmt")]
pub use defmt;
pub use distances::{Distances, Measure};
pub use error::{Error, Result};
pub use exec::{Exec, Observer, Parts, Workers};
#[doc(hidden)]
pub use float::Element;
pub use float::{Float, add_carried, normalize};
pub use forest::Forest;
pub use graph::{Graph, Neighbors};
pub use input::{Input, Kind, Shape, Source};
pub use labels::{NOISE, number_by_first_row};
pub use metric::Metric;
#[doc(hidden)]
pub use metric::Norm;
pub use random::Stream;
pub use rows::Rows;
pub use run::Run;
pub use scope::{Branches, Known};
#[cfg(feature = "alloc")]
pub use storage::zeroed;
pub use storage::{Owned, Storage};
pub use {bytemuck, fearless_simd, rand_core};

/// What callers of any algorithm need. Every algorithm crate re-exports it.
pub mod common {
    pub use crate::{
        Distances, Error, Exec, Float, Graph, Input, Kind, Measure, Metric, NOISE, Neighbors, Observer,
        Owned, Progress, Result, Rows, Run, Shape, Source, Step, Storage, Workers, fixed, include_model,
        model::ModelError, scratch::any_of as longest,
    };
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
pub use alloc::vec::Vec as __Vec;
