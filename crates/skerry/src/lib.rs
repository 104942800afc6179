#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(any(
    feature = "community",
    feature = "decomposition",
    feature = "density",
    feature = "linkage",
    feature = "mixture",
    feature = "neighbors",
    feature = "tsne",
    feature = "umap"
))]
mod any_model;
#[cfg(all(feature = "alloc", feature = "all"))]
pub mod explore;
#[cfg(feature = "defmt")]
mod logging;
#[cfg(feature = "decomposition")]
mod pipeline;
#[cfg(feature = "decomposition")]
mod saved;
#[cfg(all(feature = "affinities", feature = "mixture"))]
pub mod spectral;
#[cfg(all(feature = "alloc", feature = "neighbors", feature = "tsne"))]
pub mod stability;
#[cfg(feature = "mixture")]
pub mod sweep;

#[cfg(any(
    feature = "community",
    feature = "decomposition",
    feature = "density",
    feature = "linkage",
    feature = "mixture",
    feature = "neighbors",
    feature = "tsne",
    feature = "umap"
))]
pub use any_model::AnyModel;
#[cfg(feature = "decomposition")]
pub use pipeline::Pipeline;
#[cfg(feature = "decomposition")]
pub use saved::Saved;
#[cfg(feature = "affinities")]
pub use skerry_affinities as affinities;
#[cfg(feature = "community")]
pub use skerry_community as community;
pub use skerry_core::{Algorithm, Stream, common::*};
#[cfg(feature = "decomposition")]
pub use skerry_decomposition as decomposition;
#[cfg(feature = "density")]
pub use skerry_density as density;
#[cfg(feature = "linkage")]
pub use skerry_linkage as linkage;
#[cfg(feature = "mixture")]
pub use skerry_mixture as mixture;
#[cfg(feature = "neighbors")]
pub use skerry_neighbors as neighbors;
#[cfg(feature = "quality")]
pub use skerry_quality as quality;
#[cfg(feature = "testkit")]
pub use skerry_testkit as testkit;
#[cfg(feature = "tsne")]
pub use skerry_tsne as tsne;
#[cfg(feature = "umap")]
pub use skerry_umap as umap;

/// What saved bytes say about themselves, before they are loaded as a model.
pub mod model {
    pub use skerry_core::model::{Container, ModelError, ModelKind, PREFIX_BYTES, VERSION, saved_len};
}
