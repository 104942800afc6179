//! The search for an eigenvalue that a result has passed over.

use alloc::vec::Vec;

use skerry_core::{__private::normalize, Stream};

use super::{dot, rounding};

/// `sum += factor × term`.
pub(super) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// Looks for a vector x, at right angles to the `known` ones, whose xᵀA x / xᵀx is above `limit`, and gives that
/// quotient. `times` multiplies by A, which is symmetric and has eigenvalues from 0 to about 1.
///
/// Conjugate gradients on limit − A meet such a vector as soon as the space that they have spanned holds one.
/// So too few `steps` can miss an eigenvalue that is barely above the limit, but never make one up.
pub(super) fn quotient_above(
    limit: f64,
    mut known: Vec<Vec<f64>>,
    steps: usize,
    times: impl Fn(&[f64]) -> Vec<f64>,
) -> Option<f64> {
    let project = |vector: &mut [f64], axes: &[Vec<f64>]| {
        axes.iter().for_each(|axis| add_scaled(vector, -dot(vector, axis), axis));
    };
    for next in 0..known.len() {
        let (done, rest) = known.split_at_mut(next);
        project(&mut rest[0], done);
        normalize(&mut rest[0]);
    }
    let (order, mut stream) = (known.first()?.len(), Stream::new(0));
    let mut residual: Vec<f64> = (0..order).map(|_| stream.normal()).collect();
    let (mut direction, limit) = (residual.clone(), limit + rounding::<f64>(order));
    for _ in 0..steps {
        let mut image = direction.clone();
        project(&mut image, &known);
        image = times(&image);
        project(&mut image, &known);
        let (size, before) = (dot(&direction, &direction), dot(&residual, &residual));
        let quotient = dot(&direction, &image) / size;
        if quotient > limit {
            return Some(quotient);
        }
        add_scaled(&mut image, -limit, &direction);
        add_scaled(&mut residual, before / ((limit - quotient) * size), &image);
        let after = dot(&residual, &residual);
        // The residual's part along such a vector never shrinks.
        if after < f64::EPSILON {
            break;
        }
        direction.iter_mut().zip(&residual).for_each(|(old, new)| *old = new + after / before * *old);
    }
    None
}
