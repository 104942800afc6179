//! Tests of connected components, the spectral embedding and spectral clustering.

mod clustering;
mod embedding;
mod fixed;
