//! Tests of `skerry-mixture`.

mod conformance;
mod pitfalls;
mod properties;
mod sweeps;
