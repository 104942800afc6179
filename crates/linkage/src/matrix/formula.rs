//! The key to a merged cluster from the keys to its parts (Lance and Williams, 1967).

use core::ops::{Add, Div, Mul, Sub};

use skerry_core::Float;
use skerry_kernels::simd::*;

use crate::Method;

/// For clusters of sizes `a` and `b` that are `key` apart: the weights of their distances to a third, and what
/// to take from the sum. Ward's weights depend on the third cluster, so its terms are the arguments themselves.
#[inline(always)]
pub(super) fn terms<F: Float>(method: Method, a: F, b: F, key: F) -> [F; 3] {
    let [a, b] = match method {
        Method::Average | Method::Centroid => [a / (a + b), b / (a + b)],
        Method::Weighted | Method::Median => [F::of(0.5); 2],
        _ => return [a, b, key],
    };
    [a, b, if method.is_geometric() { a * b * key } else { F::ZERO }]
}

/// Ward's key to a merged cluster, from the keys to its parts and the `size` of the cluster at the other end, for
/// one value or a vector. Sizes become shares first, so that no product overflows.
#[inline(always)]
pub(super) fn ward<F: Float, T>([to_a, to_b]: [T; 2], size: T, one: T, [a, b, key]: [F; 3]) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
    T: Add<F, Output = T> + Mul<F, Output = T>,
{
    let share = one / (size + (a + b));
    (size + a) * share * to_a + (size + b) * share * to_b - size * share * key
}

/// The key to a merged cluster under the methods whose weights are the same for every other cluster.
#[inline(always)]
pub(super) fn linear<F: Float, T>([to_a, to_b]: [T; 2], [a, b, less]: [F; 3]) -> T
where
    T: Add<Output = T> + Sub<F, Output = T> + Mul<F, Output = T>,
{
    to_a * a + to_b * b - less
}

/// The key to a merged cluster under complete linkage.
#[inline(always)]
pub(super) fn farther<F: Float>([to_a, to_b]: [F; 2]) -> F {
    if to_a > to_b { to_a } else { to_b }
}

/// Turns the row of the `kept` cluster, which is padded, into that of the merged one. `sizes` are the other clusters'.
#[inline(always)]
pub(super) fn combine<F: Float, S: Simd>(
    simd: S,
    method: Method,
    kept: &mut [F],
    absorbed: &[F],
    sizes: &[F],
    terms: [F; 3],
) {
    if const { !HAS_VECTORS } {
        for (kept, (&absorbed, &size)) in kept.iter_mut().zip(absorbed.iter().zip(sizes)) {
            *kept = match method {
                Method::Complete => farther([*kept, absorbed]),
                Method::Ward => ward([*kept, absorbed], size, F::ONE, terms),
                _ => linear([*kept, absorbed], terms),
            };
        }
        return;
    }
    let others = absorbed.chunks_exact(F::WIDE).zip(sizes.chunks_exact(F::WIDE));
    for (kept, (absorbed, sizes)) in kept.chunks_exact_mut(F::WIDE).zip(others) {
        let keys = [load_wide(simd, kept), load_wide(simd, absorbed)];
        let merged = match method {
            Method::Complete => keys[0].max(keys[1]),
            Method::Ward => ward(keys, load_wide(simd, sizes), splat_wide(simd, F::ONE), terms),
            _ => linear(keys, terms),
        };
        store(merged, kept);
    }
}
