//! How this crate's fits appear in `defmt` logs.

use crate::SpectralEmbeddingFit;

skerry_core::defmt_summaries! {
    SpectralEmbeddingFit<F, S>: "spectral embedding: {} rows in {} connected components, converged: {}",
        embedding().len(), components(), converged();
}
