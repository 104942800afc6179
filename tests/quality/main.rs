//! Tests of `skerry-quality`.

mod conformance;
mod metrics;
mod pitfalls;
mod properties;
mod reference;
mod stability;
