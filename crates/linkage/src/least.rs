//! Finding the least of many values.

use core::hint::select_unpredictable;

use skerry_core::Float;
use skerry_kernels::simd::*;

/// Only the stretch of this many values that holds the least is read twice.
const STRETCH: usize = 256;

/// The place of the first of the least `values`, and that value. Their number is a multiple of `F::WIDE`.
#[inline(always)]
pub(crate) fn least<F: Float, S: Simd>(simd: S, values: &[F]) -> (usize, F) {
    let (mut start, mut best) = (0, F::INFINITY);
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
