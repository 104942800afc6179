//! Tests of `skerry-kernels`.

mod distance;
mod linear;
mod math;
mod nearest;
