#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod components;
mod distinct;
mod front;
mod fuzzy;
mod isolated;
mod lists;
mod locality;
#[cfg(feature = "defmt")]
mod logging;
mod neighbor_options;
mod payload;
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
        distinct::Distinct,
        front::{AllRows, AllRowsRef, Front, FrontState, MODEL},
        isolated::related,
        lists::{Lists, ListsFit},
        locality::{Locality, LocalityRef},
        neighbor_options::NeighborOptions,
        payload::{MapHeader, MapPayload, MapPayloadRef, NewRow, Placer, placing_len},
        start::{Start, StartState},
        symmetric::{Directed, Symmetric, SymmetricRef, symmetrize},
    };
}
