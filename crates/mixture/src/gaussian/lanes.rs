//! The rows that are scored at once: a wide vector of them, or one where the target has no vectors.
//!
//! Every lane gets the same arithmetic either way, so a row has the same bits in any batch and on any target.

use skerry_core::Float;
use skerry_kernels::simd::*;

/// The rows that are scored at once.
pub(super) const fn lanes<F: Float>() -> usize {
    if HAS_VECTORS { F::WIDE } else { 1 }
}

/// The first [`lanes`] of `values`. Without vectors, the other lanes are copies, whose work the compiler drops.
#[inline(always)]
pub(super) fn get<F: Float, S: Simd>(simd: S, values: &[F]) -> Wide<F, S> {
    if HAS_VECTORS { load_wide(simd, values) } else { splat_wide(simd, values[0]) }
}

/// Writes [`lanes`] values to the front of `out`.
#[inline(always)]
pub(super) fn put<F: Float, S: Simd>(vector: Wide<F, S>, out: &mut [F]) {
    if HAS_VECTORS { store(vector, out) } else { out[0] = vector[0] }
}
