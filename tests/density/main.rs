//! Tests of `skerry-density`.

mod conformance;
mod dbscan;
mod fixed;
mod eps;
mod hdbscan;
mod naive;
mod optics;
mod pitfalls;
mod reference;
