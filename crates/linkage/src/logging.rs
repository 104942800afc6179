//! How this crate's fits appear in `defmt` logs.

use crate::{BirchFit, CutModel, Dendrogram};

skerry_core::defmt_summaries! {
    Dendrogram<F, S>: "a dendrogram of {} rows", rows();
    BirchFit<F, S>: "BIRCH: {} clusters of {} leaves in {} rows, threshold {}",
        clusters(), leaf_sizes().len(), labels().len(), threshold();
    CutModel<F, S>: "a cut of {}", shape();
}
