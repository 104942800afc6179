//! From the k-distance curve to an eps.

use skerry_core::Float;

/// How far above the knee, as a factor, an eps is looked for.
const WINDOW: f64 = 2.0;
/// Every large eps gives one cluster, so a range that does counts for this share of its length.
const LONE_SHARE: f64 = 0.1;
/// How far into its range, as a factor, the eps lies at most.
const MARGIN: f64 = 1.1;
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

/// An eps a little above `knee`, in the longest range over which the number of clusters holds still.
///
/// At any eps there are as many clusters as `cores`, the core distances, within it, less the `weights` of the
/// spanning tree within it. Both ascend.
pub(super) fn steady_eps<F: Float>(knee: F, cores: &[F], weights: &[F]) -> F {
    // Most rows have copies enough to be core rows at any eps, so keep apart those that differ.
    if knee == F::ZERO {
        let least = weights.iter().find(|&&weight| weight > F::ZERO);
        return least.map_or(F::ONE, |&least| (least * F::of(0.5)).max(F::TINY));
    }
    let (end, within) =
        (knee * F::of(WINDOW), |all: &[F], eps: F| all.partition_point(|&value| value <= eps));
    let (mut born, mut merged) = (within(cores, knee), within(weights, knee));
    let (mut start, mut clusters, mut best) = (knee, born - merged, (F::ZERO, knee));
    while start < end {
        let next = |all: &[F], at: usize| all.get(at).map_or(end, |&value| value.min(end));
        let eps = next(cores, born).min(next(weights, merged));
        born += cores[born..].iter().take_while(|&&core| core <= eps).count();
        merged += weights[merged..].iter().take_while(|&&weight| weight <= eps).count();
        if born - merged != clusters || eps == end {
            let length = Float::ln(eps / start) * if clusters == 1 { F::of(LONE_SHARE) } else { F::ONE };
            if length > best.0 {
                best = (length, start * (eps / start).sqrt().min(F::of(MARGIN)));
            }
            (start, clusters) = (eps, born - merged);
        }
    }
    best.1
}
