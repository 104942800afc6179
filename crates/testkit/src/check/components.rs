//! Invariants of principal components.

use skerry_core::{Float, Rows};

use super::{Checked, Place, ensure_each, rounding};

fn dot<F: Float>(a: &[F], b: &[F]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.as_f64() * b.as_f64()).sum()
}

/// The rows of `axes` have length 1 and are at right angles, up to rounding.
///
/// ```
/// use skerry_testkit::check::{Place, orthonormal};
///
/// assert!(orthonormal((&[[0.6, 0.8], [-0.8, 0.6]]).into()).is_ok());
/// assert_eq!(orthonormal((&[[0.6, 0.8], [0.8, 0.6]]).into()).unwrap_err().place, Place::Axis(1));
/// ```
pub fn orthonormal<F: Float>(axes: Rows<'_, F>) -> Checked {
    let slack = 8.0 * rounding::<F>(axes.columns().min(100));
    ensure_each("an axis has length 1", Place::Axis, axes.len(), |row| {
        (dot(axes.row(row), axes.row(row)) - 1.0).abs() <= slack
    })?;
    ensure_each("an axis is at right angles to those before it", Place::Axis, axes.len(), |row| {
        axes.iter().take(row).all(|other| dot(axes.row(row), other).abs() <= slack)
    })
}

/// The `components` are orthonormal eigenvectors of the covariance C of `rows`, with falling `variances`.
///
/// Each residual ‖C v − λ v‖ is at most `tolerance` times the largest variance. C is never formed.
///
/// ```
/// use skerry_testkit::check::principal_components;
///
/// let rows = [[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]];
/// assert!(principal_components((&rows).into(), (&[[0.6, 0.8]]).into(), &[25.0], 1e-12).is_ok());
/// assert!(principal_components((&rows).into(), (&[[0.8, 0.6]]).into(), &[25.0], 1e-12).is_err());
/// ```
#[cfg(feature = "alloc")]
pub fn principal_components<F: Float>(
    rows: Rows<'_, F>,
    components: Rows<'_, F>,
    variances: &[F],
    tolerance: f64,
) -> Checked {
    use alloc::vec::Vec;

    use super::ensure;

    ensure("each component has a variance", variances.len() == components.len())?;
    ensure("components are as long as rows", components.columns() == rows.columns())?;
    ensure_each("variances fall, and not below 0", Place::Axis, variances.len(), |axis| {
        (F::ZERO..=variances[axis.saturating_sub(1)]).contains(&variances[axis])
            && variances[axis].is_finite()
    })?;
    orthonormal(components)?;

    // Measuring from the first row keeps a large offset out of the sums.
    let shifted = |row: &[F], column: usize| row[column].as_f64() - rows.row(0)[column].as_f64();
    let mean_of = |column| rows.iter().map(|row| shifted(row, column)).sum::<f64>() / rows.len() as f64;
    let mean: Vec<f64> = (0..rows.columns()).map(mean_of).collect();
    ensure_each("a component is an eigenvector of the covariance", Place::Axis, components.len(), |index| {
        let axis: Vec<f64> = components.row(index).iter().map(|entry| entry.as_f64()).collect();
        let mut residual: Vec<f64> = axis.iter().map(|entry| -variances[index].as_f64() * entry).collect();
        for row in rows.iter() {
            let centered: Vec<f64> =
                (0..row.len()).map(|column| shifted(row, column) - mean[column]).collect();
            let weight = dot(&centered, &axis) / (rows.len() - 1).max(1) as f64;
            residual.iter_mut().zip(centered).for_each(|(sum, value)| *sum += weight * value);
        }
        // In units of the largest variance, whose square could overflow.
        residual.iter_mut().for_each(|entry| *entry /= variances[0].max(F::TINY).as_f64());
        Float::sqrt(dot(&residual, &residual)) <= tolerance
    })
}
