//! Each cluster's most typical rows: the options, and the sizes that follow from them.

mod angular;
mod fit;
mod run;

pub use fit::MedoidsFit;
use skerry_core::{Branches, Float, Metric, Shape, calling_convention};

use crate::sums::Sums;

/// Each cluster's *medoid* (Kaufman and Rousseeuw, 1990): the row with the least sum of distances to the others of its
/// cluster. Unlike a centre it is a real row, and it has a meaning under any distance.
///
/// The input is rows, under any [`metric`](Self::metric), or [`Distances`](crate::Distances). Rows with a negative
/// label are noise, and are left out. If two rows' computed sums are equal, the earlier row
/// wins. Time grows with the square of each cluster's size, but under cosine and correlation it is linear.
///
/// ```
/// use skerry_quality::{Medoids, NOISE};
///
/// let rows = [[0.0], [1.0], [5.0], [70.0], [20.0], [22.0]];
/// let fit = Medoids::new(&[0, 0, 0, NOISE, 1, 1]).fit(&rows)?;
/// assert_eq!(fit.rows(), [1, 4]);
/// assert_eq!(fit.mean_distances(), [2.5, 2.0]);
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Medoids<'l> {
    labels: &'l [i32],
    metric: Metric,
    per_cluster: usize,
}

impl<'l> Medoids<'l> {
    /// For the clusters that these `labels`, one for each row, name by any numbers.
    pub const fn new(labels: &'l [i32]) -> Self {
        Self { labels, metric: Metric::Euclidean, per_cluster: 1 }
    }

    /// The distance between rows. The default is Euclidean.
    ///
    /// ```
    /// use skerry_quality::{Medoids, Metric};
    ///
    /// let rows = [[1.0, 0.0], [0.0, 1.0], [50.0, 50.0]];
    /// assert_eq!(Medoids::new(&[0, 0, 0]).metric(Metric::Cosine).fit(&rows)?.rows(), [2]);
    /// # Ok::<(), skerry_quality::Error>(())
    /// ```
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// How many rows to list for each cluster, from the least sum up. The default is 1. A smaller cluster lists all of
    /// its rows.
    ///
    /// ```
    /// let fit = skerry_quality::Medoids::new(&[0, 0, 0, 1]).per_cluster(2).fit(&[[0.0], [1.0], [5.0], [9.0]])?;
    /// assert_eq!((fit.rows(), fit.labels()), (&[1, 0, 3][..], &[0, 0, 1][..]));
    /// assert_eq!(fit.rows_of(0), [1, 0]);
    /// # Ok::<(), skerry_quality::Error>(())
    /// ```
    pub const fn per_cluster(self, per_cluster: usize) -> Self {
        Self { per_cluster, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.metric.of(shape).branches()
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        if self.metric.of(shape).is_angular() {
            angular::scratch_len::<F>(self.metric, shape)
        } else {
            Sums::<F>::len(self.metric, shape.rows, shape)
        }
    }
}

calling_convention!(Medoids<'_> => MedoidsFit);
