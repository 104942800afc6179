#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod forgetting;
mod gaussian;
mod kmeans;
#[cfg(feature = "defmt")]
mod logging;
mod order;
mod tally;
mod weights;

pub use gaussian::{
    Covariance, GaussianMixture, GaussianMixtureFit, GaussianMixtureModel, GaussianMixtureRound,
};
pub use kmeans::{KMeans, KMeansFit, KMeansModel, KMeansRound, Seeding};
pub use skerry_core::common::*;
