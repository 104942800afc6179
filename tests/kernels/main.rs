//! Tests of `skerry-kernels`.

mod distance;
mod math;
mod nearest;
