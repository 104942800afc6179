//! How this crate's fits appear in `defmt` logs.

use crate::TsneFit;

skerry_core::defmt_summaries! {
    TsneFit<F, S>: "t-SNE: {} rows, KL divergence {}, {} iterations",
        embedding().len(), kl_divergence(), iterations();
}
