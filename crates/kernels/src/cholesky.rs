//! The Cholesky factor of a symmetric positive definite matrix, and its inverse, in place.

use skerry_core::{Exec, Float, Known};

use crate::{dispatch, distance::dot};

/// Replaces the lower triangle of a row-major `matrix` A by that of L, where A = L Lᵀ. Nothing above the diagonal
/// is read or written.
///
/// Returns false, leaving the triangle half done, if A is not positive definite as far as rounding can tell.
///
/// ```
/// use skerry_core::Exec;
/// use skerry_kernels::cholesky::{factor, invert};
///
/// let mut matrix = [4.0, 0.0, 2.0, 5.0];
/// assert!(factor(&mut matrix, 2, Exec::serial()));
/// assert_eq!(matrix, [2.0, 0.0, 1.0, 2.0]);
/// invert(&mut matrix, 2, Exec::serial());
/// assert_eq!(matrix, [0.5, 0.0, -0.25, 0.5]);
/// assert!(!factor(&mut [1.0, 0.0, 1.0, 1.0], 2, Exec::serial()));
/// ```
#[must_use]
pub fn factor<F: Float>(matrix: &mut [F], order: usize, exec: Exec<'_, impl Known>) -> bool {
    dispatch!(exec, simd => {
        for i in 0..order {
            let (above, row) = matrix.split_at_mut(i * order);
            for (j, earlier) in above.chunks_exact(order).enumerate() {
                row[j] = (row[j] - dot(simd, &row[..j], earlier)) / earlier[j];
            }
            let pivot = row[i] - dot(simd, &row[..i], row);
            let is_positive = pivot > F::of(4.0) * F::EPSILON * row[i].abs();
            if !is_positive {
                return false;
            }
            row[i] = pivot.sqrt();
        }
        true
    })
}

/// Replaces the triangle that [`factor`] left by that of its inverse.
pub fn invert<F: Float>(matrix: &mut [F], order: usize, exec: Exec<'_, impl Known>) {
    dispatch!(exec, _simd => for i in 0..order {
        // Row i of L⁻¹ is (eᵢ − Σⱼ Lᵢⱼ × row j of L⁻¹) / Lᵢᵢ, and term j reaches no further than column j.
        let (above, row) = matrix.split_at_mut(i * order);
        let reciprocal = F::ONE / row[i];
        for (j, earlier) in above.chunks_exact(order).enumerate() {
            let scale = -core::mem::replace(&mut row[j], F::ZERO) * reciprocal;
            for (value, &earlier) in row[..=j].iter_mut().zip(earlier) {
                *value += scale * earlier;
            }
        }
        row[i] = reciprocal;
    });
}
