//! How far the segments can be trusted, on a sample.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::zeroed, Exec, Float, Result, Rows, Stream};
use skerry_density::HdbscanFit;
use skerry_quality::Silhouette;

use super::segments::Tested;
use super::{Islands, JudgedMap, Opinions, Sample, Segments, maps};
use crate::stability::copies::gather;
use crate::stability::{GroupStability, Stability, StabilityFit, count, members};

/// The most rows of the stability check, which draws six maps of them.
const MOST_CHECKED: usize = 1000;
/// The rows that it takes of even the smallest segment: enough to judge it.
const FEWEST_CHECKED: usize = 15;

/// A closer look at a sample of the scaled and reduced rows, for which `f32` is ample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The sampled rows, ascending.
    pub rows: Vec<usize>,
    /// Their segments.
    pub segments: Vec<i32>,
    /// The segments' mean silhouette among them.
    pub silhouette: f32,
    /// Each one's own.
    pub silhouettes: Vec<f32>,
    /// HDBSCAN of them.
    pub density: HdbscanFit<f32>,
    /// The maps, which have every row.
    pub maps: Vec<JudgedMap>,
    /// Which of the sample the stability check saw.
    pub checked: Vec<usize>,
    /// Its maps, and how far they distort the segments.
    pub stability: StabilityFit<f32>,
    /// How each segment fared.
    pub standings: Vec<GroupStability>,
    /// The islands of the UMAP map, and how they fared.
    pub islands: Islands,
    /// What other methods make of the rows.
    pub opinions: Opinions,
}

impl Survey {
    /// The size of the sample.
    pub const MAX_ROWS: usize = 5000;

    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new<F: Float>(
        reduced: Rows<'_, F>,
        sample: &Sample,
        (segments, Tested { labels: judged, mut borders }): (&Segments<F>, Tested),
        density: HdbscanFit<f32>,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let (values, clusters) = (sample.values(), segments.clusters());
        let maps = maps::draw(reduced, &sample.rows, values, seed, exec)?;
        let islands = Islands::new(
            &Vec::from_iter(sample.rows.iter().map(|&row| maps[1].places[row])),
            &sample.terrain,
            exec,
        )?;

        let checked = stratified(&judged, seed)?;
        let few = gather(values, &checked);
        let few = Rows::packed(&few, values.columns());
        let mut groups = members(few, &Vec::from_iter(checked.iter().map(|&row| judged[row])), exec)?;
        groups.resize(clusters, Vec::new());
        borders.resize(clusters, None);
        let stability =
            StabilityFit::new(few, Stability::new().seed(seed).draw(few, exec)?, &groups, borders, exec)?;

        let labels: Vec<i32> = sample.rows.iter().map(|&row| segments.labels()[row]).collect();
        let silhouettes = match labels.iter().any(|&label| label != labels[0]) {
            true => Silhouette::new(&labels).fit_with(values, exec)?.scores().into(),
            false => vec![0.0; labels.len()],
        };
        Ok(Self {
            rows: sample.rows.clone(),
            silhouette: (silhouettes.iter().map(|&score| f64::from(score)).sum::<f64>() / labels.len() as f64)
                as f32,
            segments: labels,
            silhouettes,
            density,
            maps,
            checked,
            standings: stability.groups().into(),
            stability,
            islands,
            opinions: Opinions::new(reduced, values, clusters, seed, exec)?,
        })
    }
}

/// The rows of the stability check, ascending: the fewest of each cluster, and the rest at random.
fn stratified(labels: &[i32], seed: u64) -> Result<Vec<usize>> {
    let (mut rows, mut owed) = (shuffled(labels.len(), seed)?, vec![FEWEST_CHECKED; count(labels)]);
    let mut taken = 0;
    for at in 0..rows.len() {
        let owed = &mut owed[labels[rows[at]] as usize];
        if *owed > 0 {
            rows.swap(taken, at);
            (*owed, taken) = (*owed - 1, taken + 1);
        }
    }
    rows.truncate(MOST_CHECKED.max(taken));
    rows.sort_unstable();
    Ok(rows)
}

pub(super) fn shuffled(rows: usize, seed: u64) -> Result<Vec<usize>> {
    let mut order = zeroed(rows)?;
    order.iter_mut().enumerate().for_each(|(row, slot)| *slot = row);
    Stream::new(seed).shuffle(&mut order);
    Ok(order)
}
