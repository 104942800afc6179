//! Tests of `skerry-decomposition`.

mod accumulator;
mod conformance;
mod pca;
mod pitfalls;
mod reference;
mod scalers;
