//! How this crate's fits appear in `defmt` logs.

skerry_core::defmt_summaries! {
    #[cfg(all(feature = "mixture", feature = "quality"))]
    crate::sweep::KMeansSweepFit<F, S>: "k-means sweep: {} clusters, inertia {}, of {} candidates",
        chosen().clusters, chosen().inertia, candidates().len();
    #[cfg(feature = "mixture")]
    crate::sweep::MixtureSweepFit<F, S>: "mixture sweep: {} components, BIC {}, of {} candidates",
        chosen().components, chosen().bic, candidates().count();
    #[cfg(all(feature = "affinities", feature = "mixture"))]
    crate::spectral::SpectralClusteringFit<F, S>: "spectral clustering: {} clusters in {} rows, converged: {}",
        clusters(), labels().len(), converged();
    #[cfg(all(feature = "alloc", feature = "neighbors", feature = "tsne"))]
    crate::stability::StabilityFit<F>: "the stability of {} groups in {} maps", groups().len(), maps().len();
    #[cfg(all(feature = "alloc", feature = "all"))]
    crate::explore::Exploration<F>: "an exploration, with {} segments", segments.clusters();
}
