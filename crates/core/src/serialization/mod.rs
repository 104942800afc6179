//! How options and models appear to serde, where deriving is not enough.

#[cfg(feature = "alloc")]
pub mod model;
mod numbers;

pub use numbers::{count, float, optional_float};
pub use serde;
