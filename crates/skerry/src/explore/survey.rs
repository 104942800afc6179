//! Maps of a sample, and how far they and the segments can be trusted.

use alloc::{vec, vec::Vec};

use skerry_core::{Exec, Float, Result, Rows, Stream};
use skerry_quality::{Faithfulness, FaithfulnessFit, Silhouette, mapped};
use skerry_tsne::Tsne;
use skerry_umap::Umap;

use super::Opinions;
use crate::stability::{GroupStability, Stability, StabilityFit};

/// The neighbours that a map is judged on.
const NEIGHBORS: usize = 15;
/// The most rows of the stability check, which draws six maps of them.
const MOST_CHECKED: usize = 1000;

/// A map, and its scores.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JudgedMap {
    /// The method: "t-SNE", "UMAP" or "PCA".
    pub method: &'static str,
    /// Each sampled row's place.
    pub places: Vec<[f32; 2]>,
    /// How well it keeps neighbours and distances.
    pub faithfulness: FaithfulnessFit<f32>,
}

/// A closer look at a sample of the scaled and reduced rows, for which `f32` is ample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The sampled rows, ascending. Every segment has one.
    pub rows: Vec<usize>,
    /// Their segments.
    pub segments: Vec<i32>,
    /// The segments' mean silhouette among them.
    pub silhouette: f32,
    /// Their maps.
    pub maps: Vec<JudgedMap>,
    /// Which of the sample the stability check saw.
    pub checked: Vec<usize>,
    /// How the segments fared in it.
    pub stability: StabilityFit<f32>,
    /// What other methods make of the sample.
    pub opinions: Opinions,
}

impl Survey {
    /// The size of the sample.
    pub const MOST_ROWS: usize = 5000;

    /// How each segment fared. The straight border of k-means can miss a gap by a few rows, so a segment also
    /// holds if it shares nine rows in ten with a density cluster that does.
    pub fn standings(&self) -> Vec<GroupStability> {
        let pairs = || self.segments.iter().zip(self.opinions.density.labels());
        let are_alike = |segment: i32, cluster: i32| {
            let either = pairs().filter(|&(&a, &b)| a == segment || b == cluster).count();
            10 * pairs().filter(|&(&a, &b)| a == segment && b == cluster).count() >= 9 * either
        };
        let standing = |(segment, own): (i32, &GroupStability)| {
            let mut dense = (0..).zip(&self.opinions.dense_groups);
            let twin =
                dense.find(|&(cluster, group)| !own.holds() && group.holds() && are_alike(segment, cluster));
            twin.map_or(*own, |(_, group)| GroupStability { rows: own.rows, ..*group })
        };
        (0..).zip(self.stability.groups()).map(standing).collect()
    }

    pub(super) fn new<F: Float>(all: Rows<'_, F>, labels: &[i32], seed: u64, exec: Exec<'_>) -> Result<Self> {
        let rows = sample(labels, Self::MOST_ROWS, seed);
        let values = gather(all, &rows);
        let segments = rows.iter().map(|&row| labels[row]).collect();
        Self::of_sample(rows, Rows::packed(&values, all.columns()), segments, seed, exec)
    }

    #[inline] // so that only a program that explores compiles every algorithm
    fn of_sample(
        rows: Vec<usize>,
        values: Rows<'_, f32>,
        segments: Vec<i32>,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let judge = |method, map: Rows<'_, f32>| -> Result<JudgedMap> {
            let places: Vec<[f32; 2]> =
                map.iter().map(|place| [place[0], place.get(1).copied().unwrap_or(0.0)]).collect();
            let options = Faithfulness::new(NEIGHBORS.min((rows.len() - 1) / 2)).seed(seed);
            let faithfulness = options.fit_with(mapped(values, &places[..]), exec)?;
            Ok(JudgedMap { method, places, faithfulness })
        };
        let maps = vec![
            judge("t-SNE", Tsne::new().seed(seed).fit_with(values, exec)?.embedding())?,
            judge("UMAP", Umap::new().seed(seed).fit_with(values, exec)?.embedding())?,
            judge("PCA", values)?,
        ];

        let checked = sample(&segments, MOST_CHECKED, seed);
        let few = gather(values, &checked);
        let few = Rows::packed(&few, values.columns());
        let of_checked = |labels: &[i32]| -> Vec<i32> { checked.iter().map(|&row| labels[row]).collect() };
        let stability = Stability::new().seed(seed).fit_with(few, &of_checked(&segments), exec)?;
        let judge_groups = |labels: &[i32]| stability.judge(few, &of_checked(labels), exec);
        let opinions = Opinions::new(values, &segments, judge_groups, seed, exec)?;
        let silhouette = Silhouette::new(&segments).fit_with(values, exec)?.mean();
        Ok(Self { rows, segments, silhouette, maps, checked, stability, opinions })
    }
}

/// At most so many rows, ascending: one of each cluster, and the rest at random.
fn sample(labels: &[i32], most: usize, seed: u64) -> Vec<usize> {
    let (mut rows, mut seen): (Vec<usize>, Vec<i32>) = ((0..labels.len()).collect(), Vec::new());
    Stream::new(seed).shuffle(&mut rows);
    for at in 0..rows.len() {
        if !seen.contains(&labels[rows[at]]) {
            rows.swap(seen.len(), at);
            seen.push(labels[rows[seen.len()]]);
        }
    }
    rows.truncate(most);
    rows.sort_unstable();
    rows
}

fn gather<F: Float>(all: Rows<'_, F>, rows: &[usize]) -> Vec<f32> {
    rows.iter().flat_map(|&row| all.row(row)).map(|value| value.as_f64() as f32).collect()
}
