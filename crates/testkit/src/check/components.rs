//! Invariants of principal components.

use skerry_core::{Float, Rows};

use super::{Checked, Details, Place, dot, rounding};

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
    for (index, axis) in axes.iter().enumerate() {
        let place = Place::Axis(index);
        place.ensure_near("an axis has a squared length of 1", dot(axis, axis), 1.0, slack)?;
        for (before, other) in axes.iter().enumerate().take(index) {
            place
                .ensure_near("an axis is at right angles to those before it", dot(axis, other), 0.0, slack)
                .other(Place::Axis(before))?;
        }
    }
    Ok(())
}

/// The `components` are the leading orthonormal eigenvectors of the covariance C of `rows`, with falling
/// `variances`. C has the divisor n − 1, as in scikit-learn.
///
/// Each residual ‖C v − λ v‖ is at most `tolerance` times the largest variance, and no direction that is left
/// out has more variance than the last component by more than that. C is never formed: the search for such a
/// direction takes 32 products, so among hundreds of columns it can miss an excess of under 1%.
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
    use alloc::{vec, vec::Vec};

    use super::{
        distance, ensure, ensure_count, ensure_each,
        spectrum::{add_scaled, quotient_above},
        widened,
    };

    ensure("there is a component", !components.is_empty())?;
    ensure_count("each component has a variance", variances.len(), components.len())?;
    ensure_count("components are as long as rows", components.columns(), rows.columns())?;
    ensure_each("a variance is finite and not negative", Place::Axis, widened(variances), |variance| {
        (0.0..f64::INFINITY).contains(&variance)
    })?;
    for (axis, (variance, before)) in widened(variances).skip(1).zip(widened(variances)).enumerate() {
        Place::Axis(axis + 1).ensure_at_most("variances fall", variance, before, 0.0)?;
    }
    orthonormal(components)?;

    // Measuring from the first row keeps a large offset out of the sums.
    let shifted = |row: &[F], column: usize| row[column].as_f64() - rows.row(0)[column].as_f64();
    let mean_of = |column| rows.iter().map(|row| shifted(row, column)).sum::<f64>() / rows.len() as f64;
    let mean: Vec<f64> = (0..rows.columns()).map(mean_of).collect();
    let center = |row| mean.iter().enumerate().map(|(column, mean)| shifted(row, column) - mean).collect();
    let centered: Vec<Vec<f64>> = rows.iter().map(center).collect();
    // In units of the largest variance, whose square could overflow.
    let unit = variances[0].max(F::TINY).as_f64();
    let times_covariance = |vector: &[f64]| {
        let mut image = vec![0.0; vector.len()];
        for row in &centered {
            add_scaled(&mut image, dot(row, vector) / unit / (rows.len() - 1).max(1) as f64, row);
        }
        image
    };

    let axes: Vec<Vec<f64>> = components.iter().map(|axis| widened(axis).collect()).collect();
    for (index, (axis, variance)) in axes.iter().zip(widened(variances)).enumerate() {
        let (place, image) = (Place::Axis(index), times_covariance(axis));
        let residual = |value: f64| distance(&image, &Vec::from_iter(axis.iter().map(|entry| value * entry)));
        let along = dot(&image, axis) / dot(axis, axis);
        if !(..=tolerance).contains(&residual(variance / unit)) {
            // The variance is at fault, unless none would do.
            let rule = "a component is an eigenvector of the covariance, with a small residual";
            place.ensure_at_most(rule, residual(along) * unit, tolerance * unit, 0.0)?;
            let rule = "a variance is that of the rows along its component, with the divisor n − 1";
            return place.ensure(rule, false).found(variance).expected(along * unit);
        }
    }
    let (last, least) = (Place::Axis(axes.len() - 1), variances[axes.len() - 1].as_f64());
    quotient_above(least / unit + tolerance, axes, 32, times_covariance).map_or(Ok(()), |more| {
        last.ensure("no direction that is left out has more variance", false)
            .found(least)
            .expected(more * unit)
    })
}
