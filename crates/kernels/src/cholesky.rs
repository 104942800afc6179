//! The Cholesky factor of a symmetric positive definite matrix, and its inverse, in place.

use skerry_core::{Exec, Float, Known};

use crate::{
    dispatch,
    distance::dot,
    simd::{HAS_VECTORS, Simd, unrolled},
};

/// Replaces the lower triangle of a row-major `matrix` A by that of L, where A = L Lᵀ. Nothing above the diagonal
/// is read or written. If `exec` knows the columns, they are the `order`.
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
    let order = exec.known_columns(order);
    let matrix = &mut matrix[..order * order];
    dispatch!(exec, simd => {
        for i in 0..order {
            let (above, row) = matrix.split_at_mut(i * order);
            if is_held::<F>(order) {
                hold(&mut row[..i], #[inline(always)] |own| unrolled(i, #[inline(always)] |j| {
                    let (earlier, mut sum) = (&above[j * order..][..j + 1], F::ZERO);
                    unrolled(j, #[inline(always)] |k| sum += own[k] * earlier[k]);
                    own[j] = (own[j] - sum) / earlier[j];
                }));
            } else {
                for (j, earlier) in above.chunks_exact(order).enumerate() {
                    row[j] = (row[j] - short_dot(simd, order, &row[..j], earlier)) / earlier[j];
                }
            }
            let pivot = row[i] - short_dot(simd, order, &row[..i], row);
            let is_positive = pivot > F::of(4.0) * F::EPSILON * row[i].abs();
            if !is_positive {
                return false;
            }
            row[i] = pivot.sqrt();
        }
        true
    })
}

/// [`dot`] of fewer than `order` values, with no code for vectors where they could fill none.
#[inline(always)]
fn short_dot<F: Float, S: Simd>(simd: S, order: usize, a: &[F], b: &[F]) -> F {
    if order > F::WIDE {
        return dot(simd, a, b);
    }
    a.iter().zip(&b[..a.len()]).fold(F::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// Replaces the triangle that [`factor`] left by that of its inverse.
pub fn invert<F: Float>(matrix: &mut [F], order: usize, exec: Exec<'_, impl Known>) {
    let order = exec.known_columns(order);
    let matrix = &mut matrix[..order * order];
    dispatch!(exec, _simd => for i in 0..order {
        // Row i of L⁻¹ is (eᵢ − Σⱼ Lᵢⱼ × row j of L⁻¹) / Lᵢᵢ, and term j reaches no further than column j.
        let (above, row) = matrix.split_at_mut(i * order);
        let reciprocal = F::ONE / row[i];
        if is_held::<F>(order) {
            hold(&mut row[..i], #[inline(always)] |own| unrolled(i, #[inline(always)] |j| {
                let scale = -core::mem::replace(&mut own[j], F::ZERO) * reciprocal;
                let earlier = &above[j * order..][..j + 1];
                unrolled(j + 1, #[inline(always)] |k| own[k] += scale * earlier[k]);
            }));
        } else {
            for (j, earlier) in above.chunks_exact(order).enumerate() {
                let scale = -core::mem::replace(&mut row[j], F::ZERO) * reciprocal;
                for (value, &earlier) in row[..j + 1].iter_mut().zip(earlier) {
                    *value += scale * earlier;
                }
            }
        }
        row[i] = reciprocal;
    });
}

/// Whether each row is worked on in registers, with the same arithmetic. Without vectors, starting so many short loops
/// takes several times their work. Smaller matrices are too quick to be worth the code.
#[inline(always)]
const fn is_held<F: Float>(order: usize) -> bool {
    !HAS_VECTORS && order > 8 && order <= F::WIDE
}

/// Lets `work` change a copy of fewer than 16 `values`, which stays in registers if every index is a constant.
#[inline(always)]
fn hold<F: Float>(values: &mut [F], work: impl FnOnce(&mut [F; 16])) {
    let mut held = [F::ZERO; 16];
    unrolled(
        values.len(),
        #[inline(always)]
        |at| held[at] = values[at],
    );
    work(&mut held);
    unrolled(
        values.len(),
        #[inline(always)]
        |at| values[at] = held[at],
    );
}
