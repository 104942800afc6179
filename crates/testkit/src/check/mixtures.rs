//! Invariants of k-means and Gaussian mixtures.

use skerry_core::{Float, Rows};

use super::{Checked, Place, ensure, ensure_each, rounding};

/// Each centre is the mean of the rows with its label, up to rounding: a fixed point of k-means.
///
/// ```
/// use skerry_testkit::check::centers_are_means;
///
/// let rows = [[1.0], [3.0], [8.0]];
/// assert!(centers_are_means((&rows).into(), (&[[2.0], [8.0]]).into(), &[0, 0, 1]).is_ok());
/// assert!(centers_are_means((&rows).into(), (&[[1.0], [8.0]]).into(), &[0, 0, 1]).is_err());
/// ```
pub fn centers_are_means<F: Float>(rows: Rows<'_, F>, centers: Rows<'_, F>, labels: &[i32]) -> Checked {
    ensure("each row has a label", labels.len() == rows.len())?;
    ensure("centres are as long as rows", centers.columns() == rows.columns())?;
    ensure_each("a centre is the mean of its rows", Place::Cluster, centers.len(), |cluster| {
        let members = rows.iter().zip(labels).filter(|&(_, &label)| label as usize == cluster);
        let count = members.clone().count();
        centers.row(cluster).iter().enumerate().all(|(column, center)| {
            let gaps = members.clone().map(|(row, _)| row[column].as_f64() - center.as_f64());
            let largest = rows.iter().map(|row| row[column].as_f64().abs()).fold(0.0, f64::max);
            let room = gaps.clone().map(f64::abs).sum::<f64>() * rounding::<F>(count)
                + count as f64 * largest * F::EPSILON.as_f64();
            count > 0 && gaps.sum::<f64>().abs() <= room
        })
    })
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
    ensure("each row has a label", labels.len() == probabilities.len())?;
    ensure_each("probabilities are not negative, and add up to 1", Place::Row, labels.len(), |row| {
        let own = probabilities.row(row);
        let sum: f64 = own.iter().map(|probability| probability.as_f64()).sum();
        own.iter().all(|&probability| probability >= F::ZERO) && (sum - 1.0).abs() <= rounding::<F>(own.len())
    })?;
    ensure_each("a label has its row's highest probability", Place::Row, labels.len(), |row| {
        let own = probabilities.row(row);
        own.get(labels[row] as usize).is_some_and(|highest| own.iter().all(|other| other <= highest))
    })
}

/// The `weights` of a Gaussian mixture are not negative and add up to 1, its `means` are finite, and its
/// `covariances` are symmetric and, up to rounding, positive definite.
///
/// Each row of `covariances` is a component's matrix, its variance in each column, or its one variance.
///
/// ```
/// use skerry_testkit::check::mixture;
///
/// let means = (&[[0.0, 0.0]]).into();
/// assert!(mixture(&[1.0], means, (&[[2.0, 1.0, 1.0, 2.0]]).into()).is_ok());
/// assert!(mixture(&[1.0], means, (&[[1.0, 2.0, 2.0, 1.0]]).into()).is_err());
/// ```
#[cfg(feature = "alloc")]
pub fn mixture<F: Float>(weights: &[F], means: Rows<'_, F>, covariances: Rows<'_, F>) -> Checked {
    let (count, columns, width) = (weights.len(), means.columns(), covariances.columns());
    ensure(
        "the sizes agree",
        [means.len(), covariances.len()] == [count; 2] && [1, columns, columns * columns].contains(&width),
    )?;
    ensure_each("a weight is not negative", Place::Cluster, count, |at| weights[at] >= F::ZERO)?;
    let total: f64 = weights.iter().map(|weight| weight.as_f64()).sum();
    ensure("the weights add up to 1", (total - 1.0).abs() <= rounding::<F>(count))?;
    ensure_each("means and covariances are finite", Place::Cluster, count, |at| {
        means.row(at).iter().chain(covariances.row(at)).all(|value| value.is_finite())
    })?;
    let is_matrix = width > columns;
    ensure_each("variances are above 0", Place::Cluster, count, |at| {
        covariances
            .row(at)
            .iter()
            .step_by(if is_matrix { columns + 1 } else { 1 })
            .all(|&variance| variance > F::ZERO)
    })?;
    let matrices = if is_matrix { count } else { 0 };
    ensure_each("a covariance is symmetric", Place::Cluster, matrices, |at| {
        let matrix = covariances.row(at);
        (0..width).all(|cell| matrix[cell] == matrix[cell % columns * columns + cell / columns])
    })?;
    ensure_each("a covariance is positive definite", Place::Cluster, matrices, |at| {
        is_positive_definite(covariances.row(at), columns)
    })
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
