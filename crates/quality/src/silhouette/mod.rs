//! The silhouette: the options, and the sizes that follow from them.

mod fit;
mod run;

pub use fit::SilhouetteFit;
use skerry_core::{Branches, Float, Metric, Shape, calling_convention, scratch::min, seed_setters};

use crate::sums::Sums;

/// The silhouette (Rousseeuw, 1987): how much nearer each row is to its own cluster than to the next.
///
/// With `a` a row's mean distance to the others of its cluster, and `b` its least mean distance to
/// another cluster, its score is (b − a) / max(a, b), from −1 to 1. A row alone in its cluster scores 0. Rows with
/// a negative label are noise: they are neither scored nor counted as a cluster.
///
/// The input is rows, under any [`metric`](Self::metric), or [`Distances`](crate::Distances), stored or measured.
/// Time grows with the square of the rows, which [`sample`](Self::sample) bounds.
///
/// ```
/// use skerry_quality::{NOISE, Silhouette};
///
/// let fit = Silhouette::new(&[0, NOISE, 0, 1]).fit(&[[0.0], [70.0], [1.0], [4.0]])?;
/// assert_eq!(fit.scored_rows(), [0, 2, 3]);
/// assert_eq!(fit.scores(), [0.75, 2.0 / 3.0, 0.0]);
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Silhouette<'l> {
    labels: &'l [i32],
    metric: Metric,
    sample: usize,
    seed: u64,
}

impl<'l> Silhouette<'l> {
    /// Judges these `labels`, one for each row, which name two clusters or more by any numbers.
    pub const fn new(labels: &'l [i32]) -> Self {
        Self { labels, metric: Metric::Euclidean, sample: usize::MAX, seed: 0 }
    }

    /// The distance between rows. The default is Euclidean, and cosine and correlation are as quick.
    ///
    /// ```
    /// use skerry_quality::{Metric, Silhouette};
    ///
    /// let rows = [[1.0, 0.0], [9.0, 0.0], [0.0, 1.0], [0.0, 9.0]];
    /// assert_eq!(Silhouette::new(&[0, 0, 1, 1]).metric(Metric::Cosine).fit(&rows)?.mean(), 1.0);
    /// # Ok::<(), skerry_quality::Error>(())
    /// ```
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Scores a random sample of at most so many rows, among themselves. The default is all the rows.
    ///
    /// A seed draws the same rows for any labels with the same noise, so clusterings can be compared on it. If
    /// they all fall in one cluster, one is exchanged for a row of another.
    pub const fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.metric.of(shape).branches()
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(min(shape.rows, self.sample))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on any number of workers.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        Sums::<F>::len(self.metric, min(shape.rows, self.sample), shape)
    }
}

calling_convention!(Silhouette<'_> => SilhouetteFit);
