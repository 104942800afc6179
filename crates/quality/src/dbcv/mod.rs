//! Density-based cluster validity: the options, and the result.

mod run;

use core::marker::PhantomData;

use skerry_core::{
    Branches, Float, Metric, Owned, Shape, calling_convention, layout, scratch::min, seed_setters,
};

/// DBCV (Moulavi, Jaskowiak, Campello, Zimek and Sander, 2014): a score from −1 to 1 for clusters of any shape.
///
/// In D columns, a row's core distance is (mean of d⁻ᴰ over the others of its cluster)^(−1/D), and two rows are as far
/// apart as the greatest of their distance and their core distances. Each cluster has a minimum spanning tree, whose
/// leaves do not count. Its *sparseness* s is its longest edge, and its *separation* p the least distance to another
/// cluster. The score is the mean over all rows of their cluster's (p − s) / max(p, s), where noise counts as 0.
///
/// Time grows with the square of the rows, which [`sample`](Self::sample) bounds.
///
/// ```
/// use skerry_quality::Dbcv;
///
/// // Two long lines side by side, which the silhouette would score near 0.
/// let rows: Vec<[f64; 2]> = (0..80).map(|row| [(row / 2) as f64, (row % 2 * 12) as f64]).collect();
/// let labels: Vec<i32> = (0..80).map(|row| row % 2).collect();
/// assert!(Dbcv::new(&labels).fit(&rows)?.score() > 0.6);
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Dbcv<'l> {
    labels: &'l [i32],
    metric: Metric,
    sample: usize,
    seed: u64,
}

impl<'l> Dbcv<'l> {
    /// Judges these `labels`, one for each row, which name two clusters or more by any numbers. A negative one is noise.
    pub const fn new(labels: &'l [i32]) -> Self {
        Self { labels, metric: Metric::Euclidean, sample: usize::MAX, seed: 0 }
    }

    /// The distance between rows. The default is Euclidean.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Scores a random sample of at most so many of the rows that are not noise. The default is all of them. A sample is
    /// sparser than its rows, so compare only scores of the same size.
    pub const fn sample(self, sample: usize) -> Self {
        Self { sample, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.metric.of(shape).branches()
    }

    /// The words of result that any input needs.
    pub const fn result_len<F: Float>(&self, _shape: Shape) -> usize {
        Outcome::<F>::len()
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::Work::<F>::len(min(shape.rows, self.sample), self.metric.point_columns(shape.columns), workers)
    }
}

calling_convention!(Dbcv<'_> => DbcvFit);

layout! {
    struct Outcome / OutcomeRef<F>() {
        score: [F; 1],
    }
}

/// The result of [`Dbcv`].
#[derive(Clone, Copy, Debug)]
pub struct DbcvFit<F, S = Owned> {
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> DbcvFit<F, S> {
    /// The score. Above 0, the gaps between clusters are wider than those within them.
    pub fn score(&self) -> F {
        OutcomeRef::carve(self.storage.as_ref()).score[0]
    }
}
