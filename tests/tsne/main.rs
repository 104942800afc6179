//! t-SNE, and the affinities beneath it.

mod conformance;
mod pitfalls;
