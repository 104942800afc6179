//! The label of a new row or item, from its nearest fitted ones, however they were found.

use skerry_core::{Float, NOISE};

/// A fitted row near a new one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbor<F> {
    pub distance: F,
    pub label: i32,
    /// The greatest distance at which its cluster takes a new row.
    pub reach: F,
}

impl<F: Float> Neighbor<F> {
    /// DBSCAN's rule, for the nearest core row.
    #[inline]
    pub fn label_within_reach(self) -> i32 {
        if self.distance <= self.reach { self.label } else { NOISE }
    }
}

/// HDBSCAN's rule, for the `min_samples` nearest rows, nearest first, each with its core distance.
#[inline]
pub(crate) fn label_by_mutual_reachability<F: Float>(
    neighbors: impl Iterator<Item = (Neighbor<F>, F)> + Clone,
    min_samples: usize,
) -> i32 {
    // The new row counts as one of its own samples.
    let own = min_samples.checked_sub(2).and_then(|last| neighbors.clone().nth(last));
    let own = own.map_or(F::ZERO, |(neighbor, _)| neighbor.distance);
    let (mut least, mut label) = (F::INFINITY, NOISE);
    for (neighbor, core_distance) in neighbors.take(min_samples) {
        if neighbor.distance == F::ZERO {
            return neighbor.label;
        }
        let distance = neighbor.distance.max(own).max(core_distance);
        if distance < least {
            (least, label) = (distance, Neighbor { distance, ..neighbor }.label_within_reach());
        }
    }
    label
}
