//! Second opinions: a hierarchy, a mixture, and the islands of a map.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::zeroed, Exec, Float, NOISE, Result, Rows};
use skerry_density::Dbscan;
use skerry_linkage::{Cut, Dendrogram, Linkage, Method};
use skerry_mixture::{Covariance, GaussianMixture};

use super::in_batches;
use crate::stability::{FEWEST, GroupStability, Partition, Terrain, count};
use crate::sweep::{KMeansSweep, KMeansSweepFit, MixtureSweep, MixtureSweepFit};

/// The most columns in which a sample can pay for full covariances.
const MOST_FULL_COLUMNS: usize = 10;
/// The narrowest water between two islands, in the units of a UMAP map, whose scale is fixed.
const STRAIT: f64 = 0.6;
/// Fewer rows than this lie farther apart on a map, and the strait widens with their spacing.
const CROWD: f64 = 1500.0;

/// A quick mixture for rows of so many `columns`.
pub(super) fn mixture(components: usize, columns: usize, seed: u64) -> GaussianMixture {
    let quick = GaussianMixture::new(components).restarts(1).max_iterations(100).regularization(1e-3);
    quick.covariance(covariance(columns)).seed(seed)
}

fn covariance(columns: usize) -> Covariance {
    if columns <= MOST_FULL_COLUMNS { Covariance::Full } else { Covariance::Diagonal }
}

/// The usual guides to the number of clusters. They count slices and bell curves, and have no say in the [`Verdict`](super::Verdict).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweeps {
    /// k-means with each number of clusters.
    pub kmeans: KMeansSweepFit<f32>,
    /// Gaussian mixtures with each number of components.
    pub mixtures: MixtureSweepFit<f32>,
}

impl Sweeps {
    /// The fewest slices with about the highest silhouette.
    pub(super) fn slices(&self) -> usize {
        let close = self.kmeans.chosen().silhouette.map(|highest| highest - 0.03);
        self.kmeans.candidates().skip(1).find(|each| each.silhouette >= close).map_or(2, |each| each.clusters)
    }

    /// Sweeps a little beyond so many `groups`, as far as that is quick.
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(rows: Rows<'_, f32>, groups: usize, seed: u64, exec: Exec<'_>) -> Result<Self> {
        let (most, columns) = ((groups + 2).clamp(10, 20), rows.columns());
        let mixtures =
            MixtureSweep::up_to(most).mixture(mixture(1, columns, seed)).covariance(covariance(columns));
        Ok(Self {
            kmeans: KMeansSweep::up_to(most).seed(seed).fit_with(rows, exec)?,
            mixtures: mixtures.sample(2000).seed(seed).fit_with(rows, exec)?,
        })
    }
}

/// What other methods make of the rows, when they are told the number of segments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opinions {
    /// Ward's hierarchy of the sample.
    pub tree: Dendrogram<f32>,
    /// Its cut.
    pub cut: Vec<i32>,
    /// Every row's likeliest component of a Gaussian mixture.
    pub components: Vec<i32>,
    /// The probability of that.
    pub probabilities: Vec<f32>,
}

impl Opinions {
    #[inline]
    pub(super) fn new<F: Float>(
        rows: Rows<'_, F>,
        sample: Rows<'_, f32>,
        clusters: usize,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let clusters = clusters.min(sample.len());
        let tree = Linkage::new(Method::Ward).fit_with(sample, exec)?;
        let mixture = mixture(clusters, sample.columns(), seed)
            .restarts(if clusters > 20 { 1 } else { 3 })
            .fit_with(sample, exec)?;
        let (mut components, mut probabilities) = (zeroed(rows.len())?, zeroed(rows.len())?);
        in_batches(rows, |start, batch| {
            let odds = mixture.model().probabilities_with(batch, exec)?;
            for (row, odds) in (start..).zip(odds.chunks(mixture.components())) {
                let likeliest =
                    (0..odds.len()).fold(0, |best, next| if odds[next] > odds[best] { next } else { best });
                (components[row], probabilities[row]) = (likeliest as i32, odds[likeliest]);
            }
            Ok(())
        })?;
        Ok(Self { cut: tree.cut(Cut::Clusters(clusters))?, tree, components, probabilities })
    }
}

/// The islands that an eye sees on the UMAP map of the sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Islands {
    /// Each sampled row's island. Specks are noise.
    pub labels: Vec<i32>,
    /// How each island fares in the table.
    pub groups: Vec<GroupStability>,
}

impl Islands {
    #[inline]
    pub(super) fn new(map: &[[f32; 2]], terrain: &Terrain, exec: Exec<'_>) -> Result<Self> {
        let strait = STRAIT * Float::sqrt(CROWD / map.len() as f64).max(1.0);
        let fit = Dbscan::new(strait).min_samples(3).fit_with(map, exec)?;
        let mut sizes = vec![0; fit.clusters()];
        fit.labels().iter().filter(|&&label| label != NOISE).for_each(|&label| sizes[label as usize] += 1);
        let large =
            Vec::from_iter((0..).zip(sizes).filter(|&(_, size)| size >= (map.len() / 100).max(FEWEST)));
        let renumbered =
            |label: &i32| large.binary_search_by_key(label, |island| island.0).map_or(NOISE, |at| at as i32);
        let labels: Vec<i32> = fit.labels().iter().map(renumbered).collect();
        let borders = Partition::new(terrain, &labels).borders(count(&labels));
        let groups = large.iter().zip(borders).map(|(&(_, size), border)| GroupStability::new(size, border));
        Ok(Self { groups: groups.collect(), labels })
    }
}
