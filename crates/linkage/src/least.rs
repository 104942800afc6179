//! Finding the least of many values.

use core::hint::select_unpredictable;

use skerry_core::{Float, scratch::round_up};
use skerry_kernels::simd::*;

/// Only the stretch of this many values that holds the least is read twice.
const STRETCH: usize = 256;

/// So many values in whole wide vectors, where there are any.
pub(crate) const fn padded<F: Float>(len: usize) -> usize {
    if HAS_VECTORS { round_up(len, F::WIDE) } else { len }
}

/// The room that [`close`] needs for so many values.
pub(crate) const fn room<F: Float>(len: usize) -> usize {
    if HAS_VECTORS { len.saturating_add(F::WIDE) } else { len }
}

/// The first `len` of `values`, [`padded`] with ∞.
#[inline(always)]
pub(crate) fn close<F: Float, S: Simd>(simd: S, values: &mut [F], len: usize) -> &[F] {
    if const { HAS_VECTORS } {
        store(splat_wide(simd, F::INFINITY), &mut values[len..]);
    }
    &values[..padded::<F>(len)]
}

/// The place of the first of the least `values`, which are [`padded`], and that value.
#[inline(always)]
pub(crate) fn least<F: Float, S: Simd>(simd: S, values: &[F]) -> (usize, F) {
    let (mut start, mut best) = (0, F::INFINITY);
    if const { !HAS_VECTORS } {
        let lesser = |best: (usize, F), (place, &value): (usize, &F)| {
            if value < best.1 { (place, value) } else { best }
        };
        return values.iter().enumerate().fold((start, best), lesser);
    }
    for (number, stretch) in values.chunks(STRETCH).enumerate() {
        let mut lanes = splat_wide(simd, F::INFINITY);
        for values in stretch.chunks_exact(F::WIDE) {
            lanes = lanes.min(load_wide(simd, values));
        }
        let found = lanes.reduce_min();
        if found < best {
            (start, best) = (number * STRETCH, found);
        }
    }
    let stretch = &values[start..values.len().min(start + STRETCH)];
    (start + place_of(simd, stretch, best), best)
}

/// The first place of `value` among `values`, in whole panels, which hold it. No branch depends on them.
#[inline(always)]
pub(crate) fn place_of<F: Float, S: Simd>(simd: S, values: &[F], value: F) -> usize {
    let mut place = 0;
    for (number, values) in values.chunks_exact(F::WIDE).enumerate().rev() {
        let lanes = load_wide(simd, values).simd_eq(value).to_bitmask();
        place = select_unpredictable(lanes == 0, place, number * F::WIDE + lanes.trailing_zeros() as usize);
    }
    place
}
