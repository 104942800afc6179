//! Tests of `skerry-neighbors`.

mod approximate;
mod conformance;
mod methods;
mod naive;
mod pitfalls;
mod properties;
mod reference;
mod spanning;
mod sparse;
