//! Histograms the size of a word, coloured by segment.

use skerry::stability::Border;

use crate::plot::{category, hex};

/// A histogram as SVG paths within a square of side 100, each with its colour.
#[derive(Default)]
pub struct Histogram(pub Vec<(String, String)>);

impl Histogram {
    /// Stacks each segment's counts, which are all of one length.
    pub fn stacked(layers: &[(usize, Vec<u32>)]) -> Self {
        let bins = layers.first().map_or(0, |(_, counts)| counts.len());
        let total = |bin: usize| layers.iter().map(|(_, counts)| counts[bin]).sum::<u32>();
        let (unit, width) = (100.0 / f64::from((0..bins).map(total).fold(1, u32::max)), 100.0 / bins as f64);
        let mut floors = vec![100.0; bins];
        let layer = |(segment, counts): &(usize, Vec<u32>)| {
            let bar = |(bin, &count): (usize, &u32)| {
                let (left, height) = (bin as f64 * width, f64::from(count) * unit);
                floors[bin] -= height;
                format!("M{left:.1} {:.1}h{:.1}v{height:.1}H{left:.1}z", floors[bin], 0.9 * width)
            };
            (
                counts.iter().enumerate().filter(|(_, count)| **count > 0).map(bar).collect(),
                hex(category(*segment)),
            )
        };
        Self(layers.iter().map(layer).collect())
    }

    /// The rows on the way from a `segment` across its `border`.
    pub fn across(segment: usize, border: &Border) -> Self {
        let half = |far: bool| {
            (0..Border::BINS)
                .map(|bin| if far == (bin >= Border::BINS / 2) { border.counts[bin] } else { 0 })
                .collect()
        };
        Self::stacked(&[(segment, half(false)), (border.toward, half(true))])
    }
}
