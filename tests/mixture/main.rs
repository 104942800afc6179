//! Tests of `skerry-mixture`.

mod conformance;
mod fixed;
mod forgetting;
mod gaussian;
mod kmeans;
mod pitfalls;
mod reference;
mod streams;
mod sweeps;
