//! Second opinions on the segments: from a hierarchy, from a mixture, and from density.

use alloc::vec::Vec;

use skerry_core::{Exec, NOISE, Result, Rows};
use skerry_density::{Hdbscan, HdbscanFit};
use skerry_linkage::{Cut, Dendrogram, Linkage, Method};
use skerry_mixture::{Covariance, GaussianMixture, GaussianMixtureFit};
use skerry_neighbors::Index;

use crate::stability::GroupStability;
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
    /// How its clusters fared in the stability check, each with the noise nearest to it.
    pub dense_groups: Vec<GroupStability>,
}

impl Opinions {
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(
        rows: Rows<'_, f32>,
        segments: &[i32],
        judge: impl Fn(&[i32]) -> Result<Vec<GroupStability>>,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let clusters = segments.iter().max().map_or(1, |&last| last as usize + 1);
        let tree = Linkage::new(Method::Ward).fit_with(rows, exec)?;
        let cut = tree.cut(Cut::Clusters(clusters))?;

        let covariance =
            if rows.columns() <= MOST_FULL_COLUMNS { Covariance::Full } else { Covariance::Diagonal };
        let quick = GaussianMixture::new(1).restarts(1).max_iterations(100).regularization(1e-3);
        let sweep = MixtureSweep::up_to(super::Explore::MOST_CLUSTERS)
            .mixture(quick)
            .covariance(covariance)
            .sample(2000)
            .seed(seed);
        let mixture = sweep.options(clusters, covariance).restarts(3).fit_with(rows, exec)?;
        let probabilities = mixture.model().probabilities_with(rows, exec)?;

        let smallest = (rows.len() / 50).max(10).min(rows.len() / 2);
        let density = Hdbscan::new(smallest).min_samples(smallest.min(10)).fit_with(rows, exec)?;
        let dense_groups = if density.clusters() < 2 {
            Vec::new()
        } else {
            judge(&without_noise(rows, density.labels(), exec)?)?
        };
        Ok(Self {
            tree,
            cut,
            mixtures: sweep.fit_with(rows, exec)?,
            mixture,
            probabilities,
            density,
            dense_groups,
        })
    }
}

/// `labels`, with noise given to the nearest cluster. Any dense spot looks separate once its surroundings are
/// called noise; with them, only a real gap does.
fn without_noise(rows: Rows<'_, f32>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<i32>> {
    let clustered = || rows.iter().zip(labels).filter(|(_, label)| **label != NOISE);
    let (values, kept): (Vec<f32>, Vec<i32>) = (
        clustered().flat_map(|(row, _)| row).copied().collect(),
        clustered().map(|(_, &label)| label).collect(),
    );
    let index = Index::new().fit_with(Rows::packed(&values, rows.columns()), exec)?;
    Ok(index.query_with(rows, 1, exec)?.indices().iter().map(|&row| kept[row as usize]).collect())
}
