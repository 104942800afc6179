//! Tests of `skerry-density`.

mod conformance;
mod dbscan;
mod eps;
mod fixed;
mod hdbscan;
mod naive;
mod optics;
mod pitfalls;
mod reference;
