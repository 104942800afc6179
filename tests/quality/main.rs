//! Tests of `skerry-quality`.

mod conformance;
mod dbcv;
mod fixed;
mod metrics;
mod pitfalls;
mod properties;
mod reference;
mod stability;
