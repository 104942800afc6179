//! How this crate's fits appear in `defmt` logs.

use crate::{DbcvFit, DispersionFit, FaithfulnessFit, MedoidsFit, SilhouetteFit};

skerry_core::defmt_summaries! {
    SilhouetteFit<F, S>: "silhouette {} over {} rows", mean(), scores().len();
    DbcvFit<F, S>: "DBCV {}", score();
    MedoidsFit<F, S>: "{} medoids", rows().len();
    DispersionFit<F, S>: "Davies-Bouldin {}, Calinski-Harabasz {}", davies_bouldin(), calinski_harabasz();
    FaithfulnessFit<F, S>: "trustworthiness {}, continuity {}, overlap {}, rank correlation {}",
        trustworthiness(), continuity(), overlap(), rank_correlation();
}
