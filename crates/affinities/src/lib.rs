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

pub use components::components;
pub use fuzzy::FuzzySet;
pub use perplexity::calibrate;
pub use skerry_core::common::*;
pub use spectral::{SpectralEmbedding, SpectralEmbeddingFit};
pub use start::Init;

/// The stages that Skerry's maps share. They can change in any release, so those crates pin this one's version.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        atlas::{Atlas, AtlasHeader, AtlasRef, Newcomer, Placer, placing_len},
        distinct::Distinct,
        finder::Finder,
        front::{AllRows, AllRowsRef, Front, FrontState, MODEL},
        isolated::related,
        lists::{Lists, ListsFit},
        locality::{Locality, LocalityRef},
        start::{Start, StartState},
        symmetric::{Directed, Symmetric, SymmetricRef, symmetrize},
    };
}
