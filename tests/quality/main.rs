//! Tests of `skerry-quality`.

mod conformance;
mod fixed;
mod metrics;
mod pitfalls;
mod properties;
mod reference;
mod stability;
