#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod silhouette;

pub use silhouette::{Silhouette, SilhouetteFit};
pub use skerry_core::common::*;
