//! How this crate's fits appear in `defmt` logs.

use crate::{GaussianMixtureFit, KMeansFit};

skerry_core::defmt_summaries! {
    KMeansFit<F, S>: "k-means: {} clusters in {} rows, inertia {}, {} iterations, converged: {}",
        clusters(), labels().len(), inertia(), iterations(), converged();
    GaussianMixtureFit<F, S>: "mixture: {} components in {} rows, log-likelihood {}, {} iterations, converged: {}",
        components(), labels().len(), log_likelihood(), iterations(), converged();
}
