//! Tests of `skerry-kernels`.

mod cholesky;
mod distance;
mod linear;
mod math;
mod nearest;
