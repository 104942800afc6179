//! Tests of `skerry-mixture`.

mod conformance;
mod fixed;
mod forgetting;
mod gaussian;
mod kmeans;
mod one_row;
mod pitfalls;
mod reference;
mod sparse;
mod streams;
mod sweeps;
