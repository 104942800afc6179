//! Tests of what spans the crates: the ways in, the shared traits, loading any model, and serde.

mod any_model;
mod chaining;
mod items;
mod serialization;
mod summaries;
