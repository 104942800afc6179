//! A centre as the running mean of the rows that it has won.
//!
//! After many rows, one more moves a mean by less than its last bit. Those moves are carried until they add up.

use skerry_core::{
    __private::{add_carried, normalize},
    Float, layout,
};

layout! {
    /// What rounding has dropped from each cluster's numbers.
    pub(super) struct Compensation<F>(clusters: usize, columns: usize) {
        centers: [F; clusters, columns],
        sizes: [F; clusters],
        variances: [F; clusters],
        /// The size under which a cluster [rests](crate::forgetting): 0 until the model forgets.
        resting_size: [F; 1],
    }
}

/// One cluster's centre and size, each with its carry.
pub(super) struct RunningMean<'a, F> {
    center: (&'a mut [F], &'a mut [F]),
    size: (&'a mut F, &'a mut F),
}

impl<'a, F: Float> RunningMean<'a, F> {
    pub fn new(
        center: &'a mut [F],
        size: &'a mut F,
        carries: &'a mut Compensation<'_, F>,
        cluster: usize,
    ) -> Self {
        let own = &mut carries.centers[cluster * center.len()..];
        Self { center: (center, own), size: (size, &mut carries.sizes[cluster]) }
    }

    /// Adds `row`, and returns its share of the new size.
    pub fn add(self, row: &[F], weight: F, cosine: bool) -> F {
        let Self { center: (center, carries), size: (size, carry) } = self;
        add_carried(size, carry, weight);
        let share = (weight / *size).min(F::ONE);
        for ((value, carry), &target) in center.iter_mut().zip(carries).zip(row) {
            approach(value, carry, target, share);
        }
        if cosine && !normalize(center) {
            center.copy_from_slice(row);
        }
        share
    }
}

/// Moves `value` a `share` of the way to `target`.
pub(super) fn approach<F: Float>(value: &mut F, carry: &mut F, target: F, share: F) {
    *carry *= F::ONE - share;
    add_carried(value, carry, share * (target - *value));
}
