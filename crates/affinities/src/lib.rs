#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod atlas;
mod components;
mod distinct;
mod finder;
mod front;
mod fuzzy;
mod isolated;
mod lists;
mod locality;
#[cfg(feature = "defmt")]
mod logging;
mod perplexity;
mod spectral;
mod start;
mod symmetric;

pub use atlas::{Atlas, AtlasHeader, AtlasRef, Newcomer, Placer, placing_len};
pub use components::components;
pub use distinct::Distinct;
pub use finder::Finder;
pub use front::{AllRows, AllRowsRef, Front, FrontState, MODEL};
pub use fuzzy::FuzzySet;
pub use isolated::related;
pub use lists::{Lists, ListsFit};
pub use locality::{Locality, LocalityRef};
pub use perplexity::calibrate;
pub use skerry_core::{Graph, common::*};
pub use spectral::{SpectralEmbedding, SpectralEmbeddingFit};
pub use start::{Init, Start, StartState};
pub use symmetric::{Directed, Symmetric, SymmetricRef, symmetrize};
