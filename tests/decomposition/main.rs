//! Tests of `skerry-decomposition`.

mod accumulator;
mod conformance;
mod fixed;
mod pca;
mod pitfalls;
mod reference;
mod scalers;
mod sparse;
