#![doc = include_str!("../README.md")]

pub mod charts;
pub mod page;
pub mod plot;
pub mod summaries;

use skerry_table::write::Element;
use skerry_table::{Failure, Result};

/// `f32` or `f64`.
pub trait Real: skerry::Float + Element + Into<f64> {}

impl<F: skerry::Float + Element + Into<f64>> Real for F {}

/// A library call on results that the library itself gave, which can fail only for want of memory.
fn checked<T>(outcome: skerry::Result<T>) -> Result<T> {
    outcome.map_err(|error| Failure::Data(error.to_string()))
}
