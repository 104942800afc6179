#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

pub use skerry_core::{Algorithm, Graph, Kind, Observer, Source, Storage, Stream, Workers, common::*, model};
#[cfg(feature = "mixture")]
pub use skerry_mixture as mixture;
#[cfg(feature = "testkit")]
pub use skerry_testkit as testkit;
