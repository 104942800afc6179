//! Tests of `skerry-community`.

mod conformance;
mod properties;
mod reference;
