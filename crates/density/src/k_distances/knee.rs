//! The knee of the k-distance curve, and the eps that it gives.

use skerry_core::Float;

use super::MARGIN;

/// The steps of [`MARGIN`] above the knee at which an eps is tried. They about double it.
const STEPS: usize = 7;
/// One row in so many, at the top of the curve, is taken for an outlier.
const OUTLIERS: usize = 1000;
/// The rows without many copies that it takes to show a knee.
const LEAST_UNCOPIED: usize = 10;

/// The place where an ascending `curve` lies farthest beneath its chord (Satopää et al., 2011).
pub(super) fn knee<F: Float>(curve: &[F]) -> usize {
    // Rows with many copies say nothing of the gaps to bridge, so the others decide, if there are enough.
    let copied = curve.partition_point(|&distance| distance == F::ZERO);
    let skipped = if curve.len() - copied >= LEAST_UNCOPIED { copied } else { 0 };
    let curve = &curve[skipped..];
    // One far outlier would tilt the chord so much that the knee fell on the last of the other rows.
    let last = curve.len() - 1 - curve.len() / OUTLIERS;
    let slope = (curve[last] - curve[0]) / F::of_usize(last.max(1));
    let depth = |place: usize| slope * F::of_usize(place) - (curve[place] - curve[0]);
    skipped + (0..=last).fold(last, |best, place| if depth(place) > depth(best) { place } else { best })
}

/// An eps for rows that show no clusters: the first a little above `knee` that leaves the fewest pieces.
///
/// At any eps there are as many pieces as `cores`, the core distances, within it, less the `weights` of the
/// spanning tree within it. Both ascend. Every `min_samples` rows that are not core rows count as a piece too.
pub(super) fn whole_eps<F: Float>(knee: F, cores: &[F], weights: &[F], min_samples: usize) -> F {
    // Most rows have copies enough to be core rows at any eps, so keep apart those that differ.
    if knee == F::ZERO {
        let least = weights.iter().find(|&&weight| weight > F::ZERO);
        return least.map_or(F::ONE, |&least| (least * F::of(0.5)).max(F::TINY));
    }
    let within = |all: &[F], eps: F| all.partition_point(|&value| value <= eps);
    let steps = core::iter::successors(Some(knee), |&eps| Some(eps * F::of(MARGIN))).skip(1).take(STEPS);
    let pieces = |&eps: &F| {
        within(cores, eps) - within(weights, eps) + (cores.len() - within(cores, eps)) / min_samples
    };
    steps.min_by_key(pieces).unwrap_or(knee)
}
