//! How this crate's fits appear in `defmt` logs.

use crate::{PcaFit, ScalerModel};

skerry_core::defmt_summaries! {
    ScalerModel<F, S>: "a scaler of {} columns", columns();
    PcaFit<F, S>: "PCA: {} components of {} columns, {} iterations, converged: {}",
        model().components().len(), model().mean().len(), iterations(), converged();
}
