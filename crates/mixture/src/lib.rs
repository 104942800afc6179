#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod kmeans;

pub use kmeans::{KMeans, KMeansFit, KMeansModel};
pub use skerry_core::common::*;
