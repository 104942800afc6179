//! Tests of `skerry-umap`, and of the fuzzy set beneath it.

mod conformance;
mod fixed;
mod fuzzy_set;
mod pitfalls;
mod properties;
mod reference;
