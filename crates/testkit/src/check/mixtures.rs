//! Invariants of k-means and Gaussian mixtures.

use skerry_core::{Float, Rows};

use super::{Checked, ensure, ensure_each, rounding};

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
    ensure_each("a centre is the mean of its rows", centers.len(), |cluster| {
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
    ensure_each("probabilities are not negative, and add up to 1", labels.len(), |row| {
        let own = probabilities.row(row);
        let sum: f64 = own.iter().map(|probability| probability.as_f64()).sum();
        own.iter().all(|&probability| probability >= F::ZERO) && (sum - 1.0).abs() <= rounding::<F>(own.len())
    })?;
    ensure_each("a label has its row's highest probability", labels.len(), |row| {
        let own = probabilities.row(row);
        own.get(labels[row] as usize).is_some_and(|highest| own.iter().all(|other| other <= highest))
    })
}
