//! The panels that go with each algorithm's result.

pub mod axes;
pub mod density;
pub mod mixture;
pub mod sweeps;
pub mod tree;
