//! How this crate's fits appear in `defmt` logs.

use crate::{DbscanFit, HdbscanFit, KDistancesFit, OpticsFit, SummaryFit};

skerry_core::defmt_summaries! {
    DbscanFit<F, S>: "DBSCAN: {} clusters in {} rows, eps {}", clusters(), labels().len(), eps();
    HdbscanFit<F, S>: "HDBSCAN: {} clusters in {} rows", clusters(), labels().len();
    OpticsFit<F, S>: "OPTICS: {} clusters in {} rows", clusters(), labels().len();
    KDistancesFit<F, S>: "k-distances of {} rows: eps {} for min_samples {}",
        curve().len(), eps(), min_samples();
    SummaryFit<F, S>: "a summary of {} clusters", sizes().len();
}
