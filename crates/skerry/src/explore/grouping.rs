//! Groups that a method finds by itself, and how they fare.

use alloc::{vec, vec::Vec};

use skerry_core::{Exec, Float, NOISE, Result, Rows};
use skerry_density::Dbscan;
use skerry_neighbors::Index;

use crate::stability::GroupStability;

/// The narrowest water between two islands, in the units of a UMAP map, whose scale is fixed.
const STRAIT: f64 = 0.6;
/// Fewer rows than this lie farther apart on a map, and the strait widens with their spacing.
const CROWD: f64 = 1500.0;

/// Says how the groups of a labelling of the sample fare.
pub(super) type Judge<'a> = dyn Fn(&[i32]) -> Result<Vec<GroupStability>> + 'a;

/// Groups of the sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grouping {
    /// Each sampled row's group, or noise.
    pub labels: Vec<i32>,
    /// How each group fared, with the noise nearest to it. Empty if there are fewer than two.
    pub groups: Vec<GroupStability>,
}

impl Grouping {
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(
        rows: Rows<'_, f32>,
        labels: Vec<i32>,
        judge: &Judge<'_>,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let several = labels.iter().any(|&label| label > 0);
        let groups = if several { judge(&without_noise(rows, &labels, exec)?)? } else { Vec::new() };
        Ok(Self { labels, groups })
    }

    /// The islands that an eye sees on a UMAP `map` of `rows`. Specks are noise.
    #[inline]
    pub(super) fn islands(
        rows: Rows<'_, f32>,
        map: &[[f32; 2]],
        judge: &Judge<'_>,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let strait = STRAIT * Float::sqrt(CROWD / rows.len() as f64).max(1.0);
        let fit = Dbscan::new(strait).min_samples(3).fit_with(map, exec)?;
        let mut sizes = vec![0; fit.clusters()];
        fit.labels().iter().filter(|&&label| label != NOISE).for_each(|&label| sizes[label as usize] += 1);
        let smallest = (rows.len() / 100).max(10);
        let large: Vec<i32> =
            (0..).zip(sizes).filter(|&(_, size)| size >= smallest).map(|(at, _)| at).collect();
        let renumbered = |label: &i32| large.binary_search(label).map_or(NOISE, |at| at as i32);
        Self::new(rows, fit.labels().iter().map(renumbered).collect(), judge, exec)
    }
}

/// `labels`, with noise given to the nearest cluster. Any dense spot looks separate once its surroundings are
/// called noise; with them, only a real gap does.
#[inline]
fn without_noise(rows: Rows<'_, f32>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<i32>> {
    let clustered = || rows.iter().zip(labels).filter(|(_, label)| **label != NOISE);
    let (values, kept): (Vec<f32>, Vec<i32>) = (
        clustered().flat_map(|(row, _)| row).copied().collect(),
        clustered().map(|(_, &label)| label).collect(),
    );
    let index = Index::new().fit_with(Rows::packed(&values, rows.columns()), exec)?;
    Ok(index.query_with(rows, 1, exec)?.indices().iter().map(|&row| kept[row as usize]).collect())
}
