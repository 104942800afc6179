//! Second opinions on the segments: from a hierarchy, from a mixture, and from density.

use alloc::vec::Vec;

use skerry_core::{Exec, Result, Rows};
use skerry_density::{Hdbscan, HdbscanFit};
use skerry_linkage::{Cut, Dendrogram, Linkage, Method};
use skerry_mixture::{Covariance, GaussianMixture, GaussianMixtureFit};

use super::grouping::{Grouping, Judge};
use crate::sweep::{MixtureSweep, MixtureSweepFit};

/// The most columns in which a sample of this size can pay for full covariances.
const MOST_FULL_COLUMNS: usize = 10;

/// What other methods make of the rows that k-means has split.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opinions {
    /// Ward's hierarchy.
    pub tree: Dendrogram<f32>,
    /// Its cut into as many clusters as there are segments.
    pub cut: Vec<i32>,
    /// Gaussian mixtures with each number of components.
    pub mixtures: MixtureSweepFit<f32>,
    /// The mixture with as many components as there are segments.
    pub mixture: GaussianMixtureFit<f32>,
    /// Each row's probability of each of its components, row after row.
    pub probabilities: Vec<f32>,
    /// HDBSCAN, for clusters of at least a fiftieth of the rows.
    pub density: HdbscanFit<f32>,
    /// Its clusters, and how they fared.
    pub dense: Grouping,
}

impl Opinions {
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(
        rows: Rows<'_, f32>,
        segments: &[i32],
        judge: &Judge<'_>,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let clusters = segments.iter().max().map_or(1, |&last| last as usize + 1);
        let tree = Linkage::new(Method::Ward).fit_with(rows, exec)?;
        let cut = tree.cut(Cut::Clusters(clusters))?;

        let covariance =
            if rows.columns() <= MOST_FULL_COLUMNS { Covariance::Full } else { Covariance::Diagonal };
        let quick = GaussianMixture::new(1).restarts(1).max_iterations(100).regularization(1e-3);
        let sweep = MixtureSweep::up_to(clusters.saturating_add(2).clamp(10, 20))
            .mixture(quick)
            .covariance(covariance)
            .sample(2000)
            .seed(seed);
        let mixture = sweep.options(clusters, covariance).restarts(3).fit_with(rows, exec)?;
        let probabilities = mixture.model().probabilities_with(rows, exec)?.into_vec();

        let smallest = (rows.len() / 50).max(10).min(rows.len() / 2);
        let density = Hdbscan::new(smallest).min_samples(smallest.min(10)).fit_with(rows, exec)?;
        let dense = Grouping::new(rows, density.labels().into(), judge, exec)?;
        Ok(Self { tree, cut, mixtures: sweep.fit_with(rows, exec)?, mixture, probabilities, density, dense })
    }
}
