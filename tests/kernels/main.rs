//! Tests of `skerry-kernels`.

mod cholesky;
mod distance;
mod fft;
mod linear;
mod math;
mod nearest;
