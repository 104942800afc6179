#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod algorithm;
mod convention;
mod distances;
mod error;
mod exec;
mod float;
mod forest;
mod graph;
mod input;
mod labels;
mod matrices;
pub mod model;
mod random;
mod rows;
mod run;
pub mod scratch;
mod storage;

pub use algorithm::{Algorithm, Job, Progress, Step};
pub use distances::{Distances, Measure};
pub use error::{Error, Result, check};
pub use exec::{Exec, Observer, Parts, Workers};
pub use float::Float;
pub use forest::Forest;
pub use graph::{Graph, Neighbors};
pub use input::{Input, Kind, Shape, Source};
pub use labels::{NOISE, number_by_first_row};
pub use random::Stream;
pub use rows::Rows;
pub use run::Run;
#[cfg(feature = "alloc")]
pub use storage::zeroed;
pub use storage::{Owned, Storage};
pub use {bytemuck, fearless_simd, rand_core};

/// What callers of any algorithm need. Every algorithm crate re-exports it.
pub mod common {
    pub use crate::{
        Distances, Error, Exec, Float, Input, Measure, NOISE, Neighbors, Owned, Progress, Result, Rows, Run,
        Shape, Step, include_model,
    };
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
pub use alloc::vec::Vec as __Vec;
