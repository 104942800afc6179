//! Tests of `skerry-tsne`, and of the affinities beneath it.

mod affinities;
mod conformance;
mod fixed;
mod gradient;
mod held;
mod naive;
mod options;
mod pitfalls;
mod reference;
