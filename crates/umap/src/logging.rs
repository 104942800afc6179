//! How this crate's fits appear in `defmt` logs.

use crate::UmapFit;

skerry_core::defmt_summaries! {
    UmapFit<F, S>: "UMAP: {} rows, {} neighbours, {} epochs", embedding().len(), neighbors(), epochs();
}
