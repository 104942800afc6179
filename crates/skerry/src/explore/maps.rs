//! Maps of every row. Those of the sample are drawn, and the others are placed among their neighbours.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::zeroed, Exec, Float, Result, Rows};
use skerry_neighbors::{Index, Search};
use skerry_quality::{Faithfulness, FaithfulnessFit, mapped};
use skerry_tsne::Tsne;
use skerry_umap::Umap;

use super::in_batches;

/// The neighbours that a map is judged on.
const NEIGHBORS: usize = 15;
/// The sampled rows that another row is placed among.
const ANCHORS: usize = 6;

/// A map, and its scores.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JudgedMap {
    /// The method: "t-SNE", "UMAP" or "PCA".
    pub method: &'static str,
    /// Every row's place.
    pub places: Vec<[f32; 2]>,
    /// Every row's trustworthiness. One outside the sample has that of the nearest in it.
    pub trust: Vec<f32>,
    /// How well it keeps the neighbours and distances of the sample.
    pub faithfulness: FaithfulnessFit<f32>,
}

/// The first two coordinates.
fn place(row: &[f32]) -> [f32; 2] {
    [row[0], row.get(1).copied().unwrap_or(0.0)]
}

/// The t-SNE, UMAP and PCA maps of `rows`, of which those that are `sampled` have these `values`.
#[inline] // so that only a program that explores compiles every algorithm
pub(super) fn draw<F: Float>(
    rows: Rows<'_, F>,
    sampled: &[usize],
    values: Rows<'_, f32>,
    seed: u64,
    exec: Exec<'_>,
) -> Result<Vec<JudgedMap>> {
    let judge = |method, map: Rows<'_, f32>| -> Result<(JudgedMap, Vec<[f32; 2]>)> {
        let anchors: Vec<[f32; 2]> = map.iter().map(place).collect();
        let options = Faithfulness::new(NEIGHBORS.min((values.len() - 1) / 2)).seed(seed);
        let faithfulness = options.fit_with(mapped(values, &anchors[..]), exec)?;
        Ok((
            JudgedMap { method, places: zeroed(rows.len())?, trust: zeroed(rows.len())?, faithfulness },
            anchors,
        ))
    };
    let mut maps = vec![
        judge("t-SNE", Tsne::new().seed(seed).fit_with(values, exec)?.embedding())?,
        judge("UMAP", Umap::new().seed(seed).fit_with(values, exec)?.embedding())?,
        judge("PCA", values)?,
    ];
    let reaches = Vec::from_iter(maps.iter().map(|(_, anchors)| reach(anchors)));
    let (index, k) = (Index::new().search(Search::Exact).fit_with(values, exec)?, ANCHORS.min(values.len()));
    in_batches(rows, |start, batch| {
        let found = index.query_with(batch, k, exec)?;
        for (row, (nearest, distances)) in
            (start..).zip(found.indices().chunks(k).zip(found.distances().chunks(k)))
        {
            let own = sampled.binary_search(&row).ok();
            for ((map, anchors), &reach) in maps.iter_mut().zip(&reaches) {
                map.trust[row] = map.faithfulness.row_trustworthiness()[own.unwrap_or(nearest[0] as usize)];
                map.places[row] = match own {
                    _ if map.method == "PCA" => place(batch.row(row - start)),
                    Some(own) => anchors[own],
                    None => among(anchors, reach, nearest, distances),
                };
            }
        }
        Ok(())
    })?;
    Ok(maps.into_iter().map(|(map, _)| map).collect())
}

/// The square of the distance on a map within which `anchors` are neighbours: about that of a few dozen, if they were
/// spread evenly.
fn reach(anchors: &[[f32; 2]]) -> f32 {
    let variance = |axis: usize| {
        let mean = anchors.iter().map(|place| place[axis]).sum::<f32>() / anchors.len() as f32;
        anchors.iter().map(|place| (place[axis] - mean) * (place[axis] - mean)).sum::<f32>()
            / anchors.len() as f32
    };
    40.0 * (variance(0) + variance(1)) / anchors.len() as f32
}

/// The mean place of the `nearest` anchors, weighted by their inverse squared `distances` (Shepard, 1968). Those beyond
/// `reach` of the first are left out, so that no row lands in the water between two islands.
fn among(anchors: &[[f32; 2]], reach: f32, nearest: &[u32], distances: &[f32]) -> [f32; 2] {
    let first = anchors[nearest[0] as usize];
    let offset = |at: usize| [0, 1].map(|axis| anchors[nearest[at] as usize][axis] - first[axis]);
    let away = |at: usize| offset(at).iter().map(|offset| offset * offset).sum::<f32>();
    let (mut sum, mut total) = ([0.0; 2], 1.0);
    for at in (1..nearest.len()).filter(|&at| distances[0] > 0.0 && away(at) <= reach) {
        let weight = (distances[0] / distances[at]) * (distances[0] / distances[at]);
        (sum, total) = ([0, 1].map(|axis| sum[axis] + weight * offset(at)[axis]), total + weight);
    }
    [0, 1].map(|axis| first[axis] + sum[axis] / total)
}
