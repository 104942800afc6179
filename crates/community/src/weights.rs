//! How much a row's link to each of its neighbours weighs.

use skerry_affinities::__private::related;
use skerry_core::Float;

/// Writes 2^(−d / d̄) for each of the ascending `distances` d, whose mean is d̄, and 0 from the `unrelated` one on.
///
/// In many columns a row's neighbours are about equally far, and which is the nearest is mostly chance, so they get
/// about equal weights. Links across a real gap weigh less.
pub(crate) fn weigh<F: Float>(distances: &[F], unrelated: F, weights: &mut [F]) {
    weights[..distances.len()].fill(F::ZERO);
    let distances = related(distances, unrelated);
    let mean = distances.iter().copied().sum::<F>() / F::of_usize(distances.len());
    for (weight, &distance) in weights.iter_mut().zip(distances) {
        *weight = (-F::of(core::f64::consts::LN_2) * (distance / mean.max(F::TINY))).exp();
    }
}
