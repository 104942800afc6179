//! Tests of `skerry-quality`.

mod conformance;
mod pitfalls;
mod properties;
mod reference;
mod stability;
