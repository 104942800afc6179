//! Maps of a sample, and how far they and the segments can be trusted.

use alloc::{vec, vec::Vec};
use core::iter::repeat;

use skerry_core::{__private::zeroed, Exec, Result, Rows, Stream};
use skerry_quality::{Faithfulness, FaithfulnessFit, Silhouette, mapped};
use skerry_tsne::Tsne;
use skerry_umap::Umap;

use super::{Grouping, Opinions};
use crate::stability::{GroupStability, Stability, StabilityFit, borders};

/// The neighbours that a map is judged on.
const NEIGHBORS: usize = 15;
/// The most rows of the stability check, which draws six maps of them.
const MOST_CHECKED: usize = 1000;
/// The rows that it takes of even the smallest segment: enough to judge it.
const FEWEST_CHECKED: usize = 15;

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
    /// Each one's own.
    pub silhouettes: Vec<f32>,
    /// Their maps.
    pub maps: Vec<JudgedMap>,
    /// Which of the sample the stability check saw.
    pub checked: Vec<usize>,
    /// Its maps, and how far they distort the segments.
    pub stability: StabilityFit<f32>,
    /// How each segment fared. The straight border of k-means can miss a gap by a few rows, so a segment also
    /// holds if it shares nine rows in ten with a density cluster that does.
    pub standings: Vec<GroupStability>,
    /// The islands of the UMAP map, and how they fared.
    pub islands: Grouping,
    /// What other methods make of the sample.
    pub opinions: Opinions,
}

impl Survey {
    /// The size of the sample.
    pub const MAX_ROWS: usize = 5000;

    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(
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

        let checked = sample(&segments, FEWEST_CHECKED, MOST_CHECKED, seed)?;
        let few = gather(values, &checked);
        let few = Rows::packed(&few, values.columns());
        let of_checked = |labels: &[i32]| -> Vec<i32> { checked.iter().map(|&row| labels[row]).collect() };
        let stability = Stability::new().seed(seed).fit_with(few, &of_checked(&segments), exec)?;
        let judge = |labels: &[i32]| -> Result<Vec<GroupStability>> {
            // Valleys need no map, so they are judged on the larger sample.
            let groups = stability
                .judge(few, &of_checked(labels), exec)?
                .into_iter()
                .chain(repeat(GroupStability::default()));
            Ok(groups
                .zip(borders(values, labels, exec)?)
                .map(|(own, border)| GroupStability { border, ..own })
                .collect())
        };
        let opinions = Opinions::new(values, &segments, &judge, seed, exec)?;
        let islands = Grouping::islands(values, &maps[1].places, &judge, exec)?;
        let standings = seconded(judge(&segments)?, &segments, &opinions.dense);
        let scores = Silhouette::new(&segments).fit_with(values, exec)?;
        let (silhouette, silhouettes) = (scores.mean(), scores.scores().into());
        Ok(Self {
            rows,
            segments,
            silhouette,
            silhouettes,
            maps,
            checked,
            stability,
            standings,
            islands,
            opinions,
        })
    }
}

/// How the `segments` fared: by their `own` standings, or those of the `dense` groups that they all but are.
fn seconded(mut own: Vec<GroupStability>, segments: &[i32], dense: &Grouping) -> Vec<GroupStability> {
    let pairs = || segments.iter().zip(&dense.labels);
    let are_alike = |segment: i32, cluster: i32| {
        let either = pairs().filter(|&(&a, &b)| a == segment || b == cluster).count();
        10 * pairs().filter(|&(&a, &b)| a == segment && b == cluster).count() >= 9 * either
    };
    for (segment, own) in (0..).zip(&mut own).filter(|(_, own)| !own.holds()) {
        let twin =
            (0..).zip(&dense.groups).find(|&(cluster, group)| group.holds() && are_alike(segment, cluster));
        *own = twin.map_or(*own, |(_, group)| GroupStability { border: own.border, ..*group });
    }
    own
}

/// At most so many rows, ascending: the `fewest` of each cluster, and the rest at random.
pub(super) fn sample(labels: &[i32], fewest: usize, most: usize, seed: u64) -> Result<Vec<usize>> {
    let clusters = labels.iter().max().map_or(1, |&last| last as usize + 1);
    let (mut rows, mut owed) = (shuffled(labels.len(), seed)?, vec![fewest.min(most / clusters); clusters]);
    let mut taken = 0;
    for at in 0..rows.len() {
        let owed = &mut owed[labels[rows[at]] as usize];
        if *owed > 0 {
            rows.swap(taken, at);
            (*owed, taken) = (*owed - 1, taken + 1);
        }
    }
    rows.truncate(most);
    rows.sort_unstable();
    rows.shrink_to_fit();
    Ok(rows)
}

pub(super) fn shuffled(rows: usize, seed: u64) -> Result<Vec<usize>> {
    let mut order = zeroed(rows)?;
    order.iter_mut().enumerate().for_each(|(row, slot)| *slot = row);
    Stream::new(seed).shuffle(&mut order);
    Ok(order)
}

fn gather(all: Rows<'_, f32>, rows: &[usize]) -> Vec<f32> {
    rows.iter().flat_map(|&row| all.row(row)).copied().collect()
}
