//! DBSCAN: the options, and the sizes that follow from them.
//!
//! Three searches over the pairs within eps, none of which stores a pair: [`count`] finds the core rows,
//! [`link`] joins them into clusters, and [`border`] attaches the other rows.

mod border;
mod count;
mod fit;
mod link;
mod run;
mod search;

pub use fit::DbscanFit;
use skerry_core::{
    Branches, Float, Shape, calling_convention,
    scope::{Branch, branch},
    scratch::{any_of, words},
};
use skerry_neighbors::{__private::join::Join, Metric};

use crate::{
    KDistances,
    model::{self, Dims, Payload},
};

const CHOOSING: Branch = branch("choosing eps");

/// Clusters of any shape: the regions where rows lie densely (Ester, Kriegel, Sander and Xu, 1996).
///
/// A row is a *core* row if the rows within `eps` of it, itself included, number or weigh `min_samples` or
/// more. Core rows within `eps` of each other share a cluster. Any other row joins the nearest core row
/// within `eps`, the earlier of two at the same distance, or is noise.
///
/// It takes rows or [`Distances`](crate::Distances), and sample weights. Its memory depends on the input's
/// shape alone, whatever `eps` is.
///
/// ```
/// use skerry_density::{Dbscan, NOISE};
///
/// let rows = [[0.0], [1.0], [2.0], [10.0], [20.0], [20.5], [21.0]];
/// let fit = Dbscan::new(1.0).min_samples(3).fit(&rows)?;
/// assert_eq!(fit.labels(), [0, 0, 0, NOISE, 1, 1, 1]);
/// assert_eq!(fit.core_rows(), [1, 4, 5, 6]);
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "Dbscan::auto", deny_unknown_fields))]
pub struct Dbscan {
    #[cfg_attr(feature = "serde", serde(with = "skerry_core::__private::serialization::optional_float"))]
    eps: Option<f64>,
    min_samples: Option<usize>,
    metric: Metric,
    keep_model: bool,
}

impl Dbscan {
    /// Rows are neighbours at a distance of `eps` or less.
    pub const fn new(eps: f64) -> Self {
        Self { eps: Some(eps), ..Self::auto() }
    }

    /// Takes the eps that [`KDistances`] suggests, which the fit reports. It takes no sample weights.
    pub const fn auto() -> Self {
        Self { eps: None, min_samples: None, metric: Metric::Euclidean, keep_model: false }
    }

    /// The rows within eps that make a core row, itself included. The default is 5 with a given eps, and that
    /// of [`KDistances`] otherwise.
    pub const fn min_samples(self, min_samples: usize) -> Self {
        Self { min_samples: Some(min_samples), ..self }
    }

    /// The distance between rows. The default is Euclidean. Given distances are used as they are.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether to index the core rows too, so that [`DbscanFit::model`] can label new rows. The default is not to.
    pub const fn keep_model(self, keep_model: bool) -> Self {
        Self { keep_model, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        search::branches(&Join::new(self.metric, shape))
            .with(CHOOSING, self.eps.is_none())
            .with_all(self.curve().branches::<F>(shape), self.eps.is_none())
            .with_all(model::branches::<F>(self.metric, shape), self.keep_model)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::len(self.slots(shape), self.model_len::<F>(shape))
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`. With a
    /// model, that also serves its `predict_in` on such an input.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        any_of(&[
            self.stages_len::<F>(shape, workers),
            words::<i32>(self.slots(shape)),
            if self.keep_model { self.model_scratch_len::<F>(shape, shape.rows, workers) } else { 0 },
        ])
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.dims(shape).scratch_len::<F>(rows, workers)
    }

    const fn curve(&self) -> KDistances {
        let curve = KDistances::new().metric(self.metric);
        if let Some(min_samples) = self.min_samples { curve.min_samples(min_samples) } else { curve }
    }

    const fn samples(&self, shape: Shape) -> usize {
        match (self.min_samples, self.eps) {
            (None, Some(_)) => 5,
            _ => self.curve().samples(shape),
        }
    }

    #[inline(always)]
    const fn slots(&self, shape: Shape) -> usize {
        Join::new(self.metric, shape).slots()
    }

    const fn dims(&self, shape: Shape) -> Dims {
        Dims::new(self.metric, shape, 0)
    }

    const fn model_len<F: Float>(&self, shape: Shape) -> usize {
        if self.keep_model { Payload::<F>::len(self.dims(shape)) } else { 0 }
    }
}

calling_convention!(Dbscan => DbscanFit);

/// A slot that holds a core row has a parent in the forest. Any other has one of these in its place.
mod parent {
    /// A row with other rows within eps, some of which may be core rows.
    pub const FRINGE: u32 = u32::MAX - 1;
    /// A row with no other within eps, or no row at all.
    pub const ALONE: u32 = u32::MAX;

    #[inline(always)]
    pub const fn is_core(parent: u32) -> bool {
        parent < FRINGE
    }
}
