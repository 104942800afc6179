//! The k-distance curve, and the eps that it suggests.

mod cut;
mod knee;
mod run;

use skerry_core::{
    Branches, Float, Owned, Shape, calling_convention,
    scratch::{all_of, any_of, max, min, take_ref, words},
};
use skerry_neighbors::{CoreDistances, Metric, SpanningTree};

/// How far above the least that would do, as a factor, an eps lies at most.
const MARGIN: f64 = 1.1;

/// Each row's distance to the last of its `min_samples` nearest rows, in ascending order, and an eps for
/// [`Dbscan`](crate::Dbscan).
///
/// The eps is the one whose clusters say the most about the rows. A cluster counts for more the more rows it
/// holds, and the further its density stands above the gap around it, beyond what chance gives. If no eps shows
/// such clusters, it lies a little above the knee of the curve, where the rows are in the fewest pieces.
///
/// It takes rows or [`Distances`](crate::Distances), and a little longer than [`Hdbscan`](crate::Hdbscan).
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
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
    #[doc(hidden)]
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
        let inner = self.inner_distances(shape);
        let after = any_of(&[tree.scratch_len::<F>(shape, workers), cut::Groups::<F>::len(shape.rows)]);
        any_of(&[
            all_of(&[inner.result_len::<F>(shape), inner.scratch_len::<F>(shape, workers)]),
            all_of(&[tree.result_len::<F>(shape), after]),
        ])
    }

    pub(crate) const fn samples(&self, shape: Shape) -> usize {
        match self.min_samples {
            Some(min_samples) => min_samples,
            None => min(max(shape.rows, 32).ilog2() as usize, shape.rows),
        }
    }

    /// The samples that hold half of a core distance's other rows.
    const fn inner_samples(&self, shape: Shape) -> usize {
        self.samples(shape).div_ceil(2)
    }

    const fn inner_distances(&self, shape: Shape) -> CoreDistances {
        CoreDistances::new(self.inner_samples(shape)).metric(self.metric)
    }

    const fn spanning_tree(&self, shape: Shape) -> SpanningTree {
        SpanningTree::new().metric(self.metric).min_samples(self.samples(shape))
    }
}

calling_convention!(KDistances => KDistancesFit);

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
