//! Tests of `skerry-linkage`.

mod birch;
mod conformance;
mod fixed;
mod genie;
mod naive;
mod pitfalls;
mod properties;
mod reference;

use skerry::linkage::Method::{self, *};

/// The methods that SciPy has.
const METHODS: [Method; 7] = [Single, Complete, Average, Weighted, Ward, Centroid, Median];
