//! The k-distance curve, and the eps that it suggests.

mod knee;

use core::ops::ControlFlow;

use skerry_core::{
    Algorithm, Branches, Float, Input, Job, Known, Owned, Result, Shape, Step, calling_convention,
    compiled_steps, const_sizes,
    scratch::{all_of, max, min, take, take_ref, words},
};
use skerry_neighbors::{Metric, SpanningTree};

use crate::nest::nest;

/// Each row's distance to the last of its `min_samples` nearest rows, in ascending order, and an eps for
/// [`Dbscan`](crate::Dbscan) from the knee of that curve.
///
/// Rows before the knee lie in clusters, and those after it are noise. At the knee itself a thin cluster
/// is often still in pieces. So the suggested eps lies between the knee and twice that, in the longest range
/// over which the number of clusters does not change.
///
/// It takes rows or [`Distances`](crate::Distances), and about the time of [`Hdbscan`](crate::Hdbscan).
///
/// ```
/// use skerry_density::KDistances;
///
/// let fit = KDistances::new().min_samples(2).fit(&[[0.0], [1.0], [2.0], [10.0], [11.0], [40.0]])?;
/// assert_eq!(fit.curve(), [1.0, 1.0, 1.0, 1.0, 1.0, 29.0]);
/// assert_eq!((fit.knee(), fit.eps()), (4, 1.1));
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct KDistances {
    min_samples: Option<usize>,
    metric: Metric,
}

impl KDistances {
    /// The default options.
    pub const fn new() -> Self {
        Self { min_samples: None, metric: Metric::Euclidean }
    }

    /// DBSCAN's `min_samples`, which counts the row itself. The default is log₂ of the rows, and at least 5:
    /// the more rows there are, the larger the clumps that chance makes among the noise.
    pub const fn min_samples(self, min_samples: usize) -> Self {
        Self { min_samples: Some(min_samples), ..self }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.spanning_tree(shape).branches::<F>(shape)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        words::<F>(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let tree = self.spanning_tree(shape);
        all_of(&[tree.result_len::<F>(shape), tree.scratch_len::<F>(shape, workers)])
    }

    pub(crate) const fn samples(&self, shape: Shape) -> usize {
        match self.min_samples {
            Some(min_samples) => min_samples,
            None => min(max(shape.rows, 32).ilog2() as usize, shape.rows),
        }
    }

    const fn spanning_tree(&self, shape: Shape) -> SpanningTree {
        SpanningTree::new().metric(self.metric).min_samples(self.samples(shape))
    }
}

calling_convention!(KDistances => KDistancesFit);

impl<F: Float> Algorithm<F> for KDistances {
    /// The spanning tree's, and the eps once it is known.
    type State = (<SpanningTree as Algorithm<F>>::State, F);
    type Fit<S: AsRef<[u64]>> = KDistancesFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, KDistances);

    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State> {
        Ok((self.spanning_tree(input.shape()).begin(input)?, F::ZERO))
    }

    fn advance(&self, (inner, eps): &mut Self::State, mut job: Job<'_, F, impl Known>) -> Result<Step> {
        let shape = job.input.shape();
        let tree = match nest(self.spanning_tree(shape), inner, job.input, job.scratch, job.exec)? {
            ControlFlow::Continue(step) => return Ok(step),
            ControlFlow::Break(fit) => fit,
        };
        let curve = take(&mut job.result, shape.rows);
        curve.copy_from_slice(tree.core_distances());
        skerry_kernels::sort::sort_by(curve, F::total_cmp);
        *eps = knee::steady_eps(curve[knee::knee(curve)], curve, tree.weights());
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(
        &self,
        &(_, eps): &Self::State,
        shape: Shape,
        storage: S,
    ) -> KDistancesFit<F, S> {
        KDistancesFit { rows: shape.rows, min_samples: self.samples(shape), eps, storage }
    }
}

/// The result of [`KDistances`].
#[derive(Clone, Copy, Debug)]
pub struct KDistancesFit<F, S = Owned> {
    rows: usize,
    min_samples: usize,
    eps: F,
    storage: S,
}

impl<F: Float, S: AsRef<[u64]>> KDistancesFit<F, S> {
    /// The distances, in ascending order. At any eps, those within it are of the core rows.
    pub fn curve(&self) -> &[F] {
        take_ref(&mut self.storage.as_ref(), self.rows)
    }

    /// The place in the curve where it turns upwards.
    pub fn knee(&self) -> usize {
        knee::knee(self.curve())
    }

    /// The suggested eps, which is above 0.
    pub fn eps(&self) -> F {
        self.eps
    }

    /// The `min_samples` that was given or chosen.
    pub fn min_samples(&self) -> usize {
        self.min_samples
    }
}
