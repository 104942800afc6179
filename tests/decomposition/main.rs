//! Tests of `skerry-decomposition`.

mod conformance;
mod pca;
