//! Invariants of k-means and Gaussian mixtures.

use skerry_core::{Float, Rows};

use super::{
    Checked, Details, Place, clusters::labeled_centers, ensure_count, ensure_each, rounding, widened,
};

/// All that holds of k-means once it has settled: there are as many centres as the `clusters` that were asked for,
/// or as there are distinct rows if those are fewer; [`nearest_centers`](super::nearest_centers); and
/// [`centers_are_means`], within `tolerance`.
///
/// The last two alone are not enough, since one centre at the mean of all the rows passes them.
///
/// ```
/// use skerry_testkit::check::kmeans;
///
/// let rows = (&[[1.0], [3.0], [8.0]]).into();
/// assert!(kmeans(rows, 2, (&[[2.0], [8.0]]).into(), &[0, 0, 1], 1e-12).is_ok());
/// assert!(kmeans(rows, 2, (&[[4.0]]).into(), &[0, 0, 0], 1e-12).is_err());
/// ```
pub fn kmeans<F: Float>(
    rows: Rows<'_, F>,
    clusters: usize,
    centers: Rows<'_, F>,
    labels: &[i32],
    tolerance: f64,
) -> Checked {
    let distinct = (0..rows.len()).filter(|&row| (0..row).all(|earlier| rows.row(earlier) != rows.row(row)));
    let expected = distinct.take(clusters).count();
    ensure_count("there are as many clusters as asked for, or as distinct rows", centers.len(), expected)?;
    super::nearest_centers(rows, centers, labels)?;
    centers_are_means(rows, centers, labels, tolerance)
}

/// Each centre is the mean of the rows with its label: a fixed point of k-means.
///
/// In each column it may be off by `tolerance` times the largest size among those rows (or the rounding of the whole
/// column, if that is more), besides the rounding of a sum of their differences. A careful mean meets the float's
/// `EPSILON`, and a plain sum of n rows n times that.
///
/// ```
/// use skerry_testkit::check::centers_are_means;
///
/// let rows = [[1.0], [3.0], [8.0]];
/// assert!(centers_are_means((&rows).into(), (&[[2.0], [8.0]]).into(), &[0, 0, 1], 1e-12).is_ok());
/// assert!(centers_are_means((&rows).into(), (&[[1.0], [8.0]]).into(), &[0, 0, 1], 1e-12).is_err());
/// ```
pub fn centers_are_means<F: Float>(
    rows: Rows<'_, F>,
    centers: Rows<'_, F>,
    labels: &[i32],
    tolerance: f64,
) -> Checked {
    labeled_centers(rows, centers, labels)?;
    super::labels(labels, centers.len())?;
    for (cluster, center) in centers.iter().enumerate() {
        let members = rows.iter().zip(labels).filter(|&(_, &label)| label as usize == cluster);
        let count = members.clone().count();
        for (column, center) in widened(center).enumerate() {
            let values = members.clone().map(|(row, _)| row[column].as_f64());
            let gaps = values.clone().map(|value| value - center);
            // A centre that has moved here from other rows keeps a trace of their rounding, even among zeros.
            // Subnormal numbers round as the least normal one does.
            let trace = rows
                .iter()
                .map(|row| row[column].as_f64().abs() * rounding::<F>(rows.len()))
                .fold(F::TINY.as_f64(), f64::max);
            let room = gaps.clone().map(f64::abs).sum::<f64>() * rounding::<F>(count)
                + count as f64 * tolerance * values.map(f64::abs).fold(trace, f64::max);
            let gap: f64 = gaps.sum();
            Place::Cluster(cluster)
                .ensure("a centre is the mean of its rows", gap.is_finite() && gap.abs() <= room)
                .found(center)
                .expected(center + gap / count as f64)
                .other(Place::Column(column))?;
        }
    }
    Ok(())
}

/// Each row's probabilities are not negative and add up to 1, and its label has the highest.
///
/// ```
/// use skerry_testkit::check::probabilities;
///
/// assert!(probabilities((&[[0.25, 0.75]]).into(), &[1]).is_ok());
/// assert!(probabilities((&[[0.25, 0.75]]).into(), &[0]).is_err());
/// assert!(probabilities((&[[0.25, 0.5]]).into(), &[1]).is_err());
/// ```
pub fn probabilities<F: Float>(probabilities: Rows<'_, F>, labels: &[i32]) -> Checked {
    ensure_count("each row has a label", labels.len(), probabilities.len())?;
    probabilities.iter().zip(labels).enumerate().try_for_each(|(row, (all, &label))| {
        let place = Place::Row(row);
        ensure_each(
            "a probability is not negative",
            |_| place,
            widened(all),
            |probability| probability >= 0.0,
        )?;
        place.ensure_near("probabilities add up to 1", widened(all).sum(), 1.0, rounding::<F>(all.len()))?;
        place.ensure("a label is a component's number", (label as usize) < all.len()).found(label.into())?;
        let (own, highest) = (all[label as usize].as_f64(), widened(all).fold(0.0, f64::max));
        place.ensure_near("a label has its row's highest probability", own, highest, 0.0)
    })
}

/// The `weights` of a Gaussian mixture are not negative and add up to 1, its `means` are finite, and its
/// `covariances` are symmetric and, up to rounding, positive definite.
///
/// Each row of `covariances` is a component's matrix, its variance in each column, or its one variance.
/// Mirrored entries may differ by `tolerance` times the product of their columns' standard deviations.
///
/// ```
/// use skerry_testkit::check::mixture;
///
/// let means = (&[[0.0, 0.0]]).into();
/// assert!(mixture(&[1.0], means, (&[[2.0, 1.0, 1.0, 2.0]]).into(), 0.0).is_ok());
/// assert!(mixture(&[1.0], means, (&[[1.0, 2.0, 2.0, 1.0]]).into(), 0.0).is_err());
/// ```
#[cfg(feature = "alloc")]
pub fn mixture<F: Float>(
    weights: &[F],
    means: Rows<'_, F>,
    covariances: Rows<'_, F>,
    tolerance: f64,
) -> Checked {
    let (count, columns, width) = (weights.len(), means.columns(), covariances.columns());
    ensure_count("each weight has a mean", means.len(), count)?;
    ensure_count("each weight has a covariance", covariances.len(), count)?;
    let is_shaped = [1, columns, columns.saturating_mul(columns)].contains(&width);
    Place::Whole
        .ensure("a covariance has one value, one a column, or a matrix", is_shaped)
        .found(width as f64)?;
    ensure_each("a weight is not negative", Place::Cluster, widened(weights), |weight| weight >= 0.0)?;
    Place::Whole.ensure_near("the weights add up to 1", widened(weights).sum(), 1.0, rounding::<F>(count))?;
    for (at, (mean, covariance)) in means.iter().zip(covariances.iter()).enumerate() {
        let (place, is_matrix) = (Place::Cluster(at), width > columns);
        ensure_each(
            "means and covariances are finite",
            |_| place,
            widened(mean).chain(widened(covariance)),
            f64::is_finite,
        )?;
        let variances = widened(covariance).step_by(if is_matrix { columns + 1 } else { 1 });
        ensure_each("variances are above 0", |_| place, variances, |variance| variance > 0.0)?;
        if is_matrix {
            let entry = |a: usize, b: usize| covariance[a * columns + b].as_f64();
            for (a, b) in (0..columns).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let slack = tolerance * Float::sqrt(entry(a, a)) * Float::sqrt(entry(b, b));
                place
                    .ensure_near("a covariance is symmetric", entry(a, b), entry(b, a), slack)
                    .other(Place::Entry(a * columns + b))?;
            }
            place.ensure("a covariance is positive definite", is_positive_definite(covariance, columns))?;
        }
    }
    Ok(())
}

/// Whether every pivot of Gaussian elimination is above 0, once the diagonal has grown by its rounding.
#[cfg(feature = "alloc")]
fn is_positive_definite<F: Float>(matrix: &[F], order: usize) -> bool {
    let mut left: alloc::vec::Vec<f64> = matrix.iter().map(|entry| entry.as_f64()).collect();
    left.iter_mut().step_by(order + 1).for_each(|variance| *variance *= 1.0 + 16.0 * rounding::<F>(order));
    (0..order).all(|pivot| {
        for row in pivot + 1..order {
            let factor = left[row * order + pivot] / left[pivot * order + pivot];
            (pivot..order)
                .for_each(|column| left[row * order + column] -= factor * left[pivot * order + column]);
        }
        left[pivot * order + pivot] > 0.0
    })
}
