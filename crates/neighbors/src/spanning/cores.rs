//! Core distances on their own.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Branches, Float, Input, Job, Known, Owned, Result, Shape, Step, calling_convention,
    compiled_steps, const_sizes,
    scratch::{any_of, take, take_ref, words},
};

use super::survey::Survey;
use crate::{
    Metric,
    method::{Method, Steps},
};

/// Each row's *core distance*: the least radius that holds `min_samples` rows, counting the row itself.
///
/// They are exact, from rows or from [`Distances`](crate::Distances). Sorted, they are the k-distance curve.
///
/// ```
/// use skerry_neighbors::CoreDistances;
///
/// assert_eq!(CoreDistances::new(3).fit(&[[0.0], [7.0], [1.0], [3.0]])?.distances(), [3.0, 6.0, 2.0, 3.0]);
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "unset", deny_unknown_fields))]
pub struct CoreDistances {
    metric: Metric,
    min_samples: usize,
}

/// What serde starts from. The count has no default, so a fit refuses this one.
#[cfg(feature = "serde")]
const fn unset() -> CoreDistances {
    CoreDistances::new(0)
}

impl CoreDistances {
    /// Looks for the radius that holds `min_samples` rows.
    pub const fn new(min_samples: usize) -> Self {
        Self { metric: Metric::Euclidean, min_samples }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        Method::branches(self.metric, shape)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        words::<F>(shape.rows)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let [scan, tree, own] = self.survey(shape).with_smaller::<F>();
        any_of(&[scan.len::<F>(workers, 0), tree.len::<F>(workers, 0), own.len::<F>(workers, 0)])
    }

    const fn survey(&self, shape: Shape) -> Survey {
        Survey::new(self.metric, self.min_samples, shape)
    }
}

calling_convention!(CoreDistances => CoreDistancesFit);

impl<F: Float> Algorithm<F> for CoreDistances {
    type State = Steps;
    type Fit<S: AsRef<[u64]>> = CoreDistancesFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, CoreDistances);

    fn begin(&self, input: &Input<'_, F>) -> Result<Steps> {
        self.survey(input.shape()).begin(input)
    }

    fn advance(&self, steps: &mut Steps, mut job: Job<'_, F, impl Known>) -> Result<Step> {
        let survey = self.survey(job.input.shape()).resumed(*steps, job.exec);
        let step = survey.advance(steps, &job.input, job.scratch, job.exec)?;
        if step == Step::Done {
            survey.write_cores::<F>(job.scratch, take(&mut job.result, survey.rows), job.exec);
        }
        Ok(step)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &Steps, shape: Shape, storage: S) -> CoreDistancesFit<F, S> {
        CoreDistancesFit { rows: shape.rows, storage, float: PhantomData }
    }
}

/// The result of [`CoreDistances`].
#[derive(Clone, Copy, Debug)]
pub struct CoreDistancesFit<F, S = Owned> {
    rows: usize,
    storage: S,
    float: PhantomData<F>,
}

impl<F: Float, S: AsRef<[u64]>> CoreDistancesFit<F, S> {
    /// Each row's core distance.
    pub fn distances(&self) -> &[F] {
        take_ref(&mut self.storage.as_ref(), self.rows)
    }
}
