//! How this crate's fits appear in `defmt` logs.

use crate::{LeidenFit, LeidenSweepFit};

skerry_core::defmt_summaries! {
    LeidenFit<F, S>: "Leiden: {} communities in {} rows, quality {}", clusters(), labels().len(), quality();
    LeidenSweepFit<F, S>: "a sweep of {} resolutions", candidates().len();
}
