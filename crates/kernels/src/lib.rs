#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

pub mod cholesky;
pub mod codes;
pub mod covariance;
pub mod distance;
pub mod eigen;
pub mod fft;
pub mod math;
pub mod nearest;
pub mod product;
pub mod reservoir;
pub mod select;
pub mod simd;
pub mod sort;
pub mod sparse;
pub mod tile;
