//! From keys to distances, and back.

use super::Metric::{self, *};
use crate::{Exec, Float, Known};

impl Metric {
    /// The distance that a [`Norm`](super::Norm)'s key stands for. It never falls as the key grows.
    #[inline(always)]
    #[doc(hidden)]
    pub fn distance<F: Float>(self, key: F) -> F {
        match self {
            Cosine | Correlation => (key * F::of(0.5)).min(F::of(2.0)),
            Haversine => F::of(2.0 * libm::asin(Float::sqrt(0.25 * key.as_f64()).min(1.0))),
            Euclidean | Minkowski(2.0) => key.sqrt(),
            Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard => key,
        }
    }

    /// Turns keys into distances.
    #[inline]
    #[doc(hidden)]
    pub fn finish<F: Float>(self, keys: &mut [F], exec: Exec<'_, impl Known>) {
        if let Euclidean = self.known(exec) {
            // On its own, the usual case vectorises.
            keys.iter_mut().for_each(|key| *key = key.sqrt());
        } else {
            keys.iter_mut().for_each(|key| *key = self.distance(*key));
        }
    }

    /// The largest key whose distance is at most `radius`, which is not negative.
    #[inline]
    #[doc(hidden)]
    pub fn key_within<F: Float>(self, radius: F) -> F {
        if self.distance(F::max_value()) <= radius {
            return F::max_value();
        }
        let guess = match self {
            Cosine | Correlation => radius + radius,
            Haversine => {
                let chord = F::of(2.0 * libm::sin(0.5 * radius.as_f64()));
                chord * chord
            }
            Euclidean | Minkowski(2.0) => radius * radius,
            Manhattan | Chebyshev | Minkowski(_) | Hamming | Jaccard => return radius,
        };
        // Rounding leaves the answer within a few places of the guess: bisect for it.
        let room = F::of(16.0) * F::EPSILON;
        let (mut inside, mut outside) =
            (guess * (F::ONE - room), (guess * (F::ONE + room)).min(F::max_value()));
        loop {
            let middle = inside + (outside - inside) * F::of(0.5);
            if middle <= inside || middle >= outside {
                return inside;
            }
            *(if self.distance(middle) <= radius { &mut inside } else { &mut outside }) = middle;
        }
    }
}
