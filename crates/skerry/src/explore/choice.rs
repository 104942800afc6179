//! How many segments to make.

use alloc::vec::Vec;

use skerry_core::{Exec, Float, Result, Rows, Stream};

use super::Survey;
use crate::stability::borders;
use crate::sweep::{KMeansSweep, KMeansSweepFit};

/// The most segments that are tried at first, and if the best of those is among the last.
const MOST_CLUSTERS: [usize; 2] = [10, 20];
/// By how much a silhouette must beat that of evenly spread rows to be more than the luck of a sample.
const MARGIN: f32 = 0.05;

/// What decided the number of segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The caller gave it.
    Asked,
    /// Its silhouette is the highest.
    Silhouette,
    /// It is finer than the split with the highest silhouette, and has a clear valley at every border.
    Valleys,
    /// No split stands out, and it is the fewest of those with about the highest silhouette.
    Fewest,
}

/// The number of segments, and the evidence for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The number of segments to look for.
    pub clusters: usize,
    /// What decided it.
    pub reason: Reason,
    /// k-means at each number of clusters, on a sample.
    pub sweep: KMeansSweepFit<f32>,
    /// The same on rows that are spread evenly, and as widely along each principal axis.
    pub baseline: KMeansSweepFit<f32>,
}

impl Choice {
    /// The size of the sample.
    pub const MAX_ROWS: usize = 10_000;
    /// Silhouettes closer than this do not tell two numbers of segments apart.
    pub const CLOSE: f32 = 0.03;

    /// Whether the segments are clearly tighter than as many slices of evenly spread rows.
    pub fn beats_baseline(&self) -> bool {
        let [own, even] =
            [&self.sweep, &self.baseline].map(|sweep| sweep.candidates().nth(self.clusters - 1)?.silhouette);
        own.zip(even).is_some_and(|(own, even)| own >= even + MARGIN)
    }

    /// Chooses on `rows`, which are principal components in random order.
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(rows: Rows<'_, f32>, asked: Option<usize>, seed: u64, exec: Exec<'_>) -> Result<Self> {
        let [first, further] = MOST_CLUSTERS.map(|most| KMeansSweep::up_to(most).seed(seed));
        // As many rows as the survey will judge the borders on.
        let few: Vec<f32> = rows.iter().take(Survey::MAX_ROWS).flatten().copied().collect();
        let few = Rows::packed(&few, rows.columns());
        let is_parted = |clusters: usize| -> Result<bool> {
            let fit = first.options(clusters).fit_with(few, exec)?;
            Ok(borders(few, fit.labels(), exec)?
                .iter()
                .all(|border| border.is_some_and(|own| own.is_clear())))
        };

        let mut sweep = first.fit_with(rows, exec)?;
        if sweep.chosen().clusters + 1 >= MOST_CLUSTERS[0] {
            let longer = further.fit_with(rows, exec)?;
            if longer.chosen().clusters > MOST_CLUSTERS[0] && is_parted(longer.chosen().clusters)? {
                sweep = longer;
            }
        }
        let (best, tried) = (sweep.chosen(), sweep.candidates().len());
        let even = evenly_spread(few, seed);
        let baseline =
            KMeansSweep::up_to(tried).seed(seed).fit_with(Rows::packed(&even, few.columns()), exec)?;
        let choice = Self { clusters: best.clusters.max(2), reason: Reason::Silhouette, sweep, baseline };
        if let Some(clusters) = asked {
            return Ok(Self { clusters, reason: Reason::Asked, ..choice });
        }

        // The silhouette favours the coarsest split, which lumps together groups that are near each other.
        for clusters in (choice.clusters..=tried).rev() {
            if is_parted(clusters)? {
                let reason = if clusters > choice.clusters { Reason::Valleys } else { Reason::Silhouette };
                return Ok(Self { clusters, reason, ..choice });
            }
        }
        let close = best.silhouette.map(|highest| highest - Self::CLOSE);
        let fewest = choice.sweep.candidates().skip(1).find(|candidate| candidate.silhouette >= close);
        Ok(match fewest.filter(|fewest| fewest.clusters < best.clusters && !choice.beats_baseline()) {
            Some(fewest) => Self { clusters: fewest.clusters, reason: Reason::Fewest, ..choice },
            None => choice,
        })
    }
}

/// As many rows as there are centred `rows`, uniform in a box with the same variances.
fn evenly_spread(rows: Rows<'_, f32>, seed: u64) -> Vec<f32> {
    let side = |column: usize| {
        let squares: f64 = rows.iter().map(|row| f64::from(row[column]) * f64::from(row[column])).sum();
        Float::sqrt(12.0 * squares / rows.len() as f64) as f32
    };
    let (sides, mut stream): (Vec<f32>, _) =
        ((0..rows.columns()).map(side).collect(), Stream::new(seed).keyed(1));
    (0..rows.len()).flat_map(|_| &sides).map(|side| side * (stream.unit::<f32>() - 0.5)).collect()
}
