//! BIRCH: the options, and the sizes that follow from them.

mod fit;
mod run;
mod saved;
mod summary;
mod tree;

pub use fit::BirchFit;
use skerry_core::{Branches, Float, Result, Shape, Storage, calling_convention, check, scratch::min};
pub use summary::BirchSummary;
use tree::{Counters, Plan};

/// BIRCH (Zhang, Ramakrishnan and Livny, 1996): one pass sums the rows up in a bounded number of *leaves*, Ward's
/// dendrogram of those is cut into clusters, and each row gets the cluster of its nearest leaf.
///
/// A row joins the nearest leaf if that keeps the leaf's radius within a threshold, and otherwise starts one. When
/// the leaves run out, the threshold rises and some of them merge. For rows that arrive over time, see
/// [`summary`](Self::summary).
///
/// ```
/// use skerry_linkage::Birch;
///
/// let fit = Birch::new(2).threshold(1.0).fit(&[[0.0], [1.0], [10.0], [14.0]])?;
/// assert_eq!(fit.labels(), [0, 0, 1, 1]);
/// assert_eq!(fit.leaf_sizes(), [2.0, 1.0, 1.0]);
/// assert_eq!(fit.model().predict(&[[8.0]])?, [1]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default = "Birch::auto", deny_unknown_fields))]
pub struct Birch {
    clusters: Option<usize>,
    threshold: f64,
    leaves: usize,
    branching: usize,
}

impl Birch {
    /// The most leaves that can be asked for.
    pub const MAX_LEAVES: usize = 1 << 24;
    /// The most entries of a node that can be asked for.
    pub const MAX_BRANCHING: usize = 1024;

    /// Looks for so many `clusters`. There are fewer only if there are fewer leaves.
    pub const fn new(clusters: usize) -> Self {
        Self { clusters: Some(clusters), ..Self::auto() }
    }

    /// Cuts the dendrogram of the leaves at [`Cut::Suggested`](crate::Cut::Suggested).
    pub const fn auto() -> Self {
        Self { clusters: None, threshold: 0.0, leaves: 2048, branching: 50 }
    }

    /// The greatest radius of a leaf at the start. The default is 0, from which it rises to suit any scale.
    pub const fn threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// The most leaves to keep, which sets the memory. The default is 2,048.
    pub const fn leaves(self, leaves: usize) -> Self {
        Self { leaves, ..self }
    }

    /// The most entries in a node of the tree that leads to the leaves, from 3 up. The default is 50.
    pub const fn branching(self, branching: usize) -> Self {
        Self { branching, ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        run::branches::<F>(self.plan_for(shape))
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        fit::Outcome::<F>::len(shape.rows, self.plan_for(shape).shape())
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        run::scratch_len::<F>(self.plan_for(shape), shape.rows, workers)
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        crate::Placement::new(&[]).model_scratch_len::<F>(self.plan_for(shape).shape(), rows, workers)
    }

    /// The words that a [`BirchSummary`] of rows with so many `columns` needs, however long the stream.
    pub const fn summary_len<F: Float>(&self, columns: usize) -> usize {
        summary::len::<F>(self.plan(columns))
    }

    /// An empty summary for a stream of rows with so many `columns`.
    ///
    /// # Errors
    /// Those of [`summary_in`](Self::summary_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn summary<F: Float>(&self, columns: usize) -> Result<BirchSummary<F>> {
        self.check::<F>(columns)?;
        self.summary_in(columns, skerry_core::Owned::new(self.summary_len::<F>(columns))?)
    }

    /// As [`summary`](Self::summary), in `storage` of [`summary_len`](Self::summary_len) words.
    ///
    /// # Errors
    /// If an option or `columns` is out of range, or `storage` is too short.
    pub fn summary_in<F: Float, S: Storage>(
        &self,
        columns: usize,
        mut storage: S,
    ) -> Result<BirchSummary<F, S>> {
        let growth = self.check(columns)?;
        check::buffer("summary", storage.as_ref().len(), self.summary_len::<F>(columns))?;
        // Saving writes the whole tree, which must hold no leftovers.
        storage.as_mut()[..saved::Payload::<F>::len(self.plan(columns))].fill(0);
        Ok(BirchSummary::new(self.plan(columns), growth, storage))
    }

    /// Checks the options, and returns the counters of an empty tree.
    fn check<F: Float>(&self, columns: usize) -> Result<Counters<F>> {
        check::count("columns", columns, 1, Shape::MAX_COLUMNS)?;
        check::count("leaves", self.leaves, 1, Self::MAX_LEAVES)?;
        check::count("clusters", self.clusters.unwrap_or(1), 1, self.leaves)?;
        check::count("branching", self.branching, 3, Self::MAX_BRANCHING)?;
        check::range("threshold", self.threshold, 0.0, F::LARGEST_INPUT.as_f64())?;
        Ok(Counters::empty(F::of(self.threshold * self.threshold)))
    }

    const fn plan(&self, columns: usize) -> Plan {
        Plan { leaves: self.leaves, branching: self.branching, columns }
    }

    /// There are never more leaves than rows.
    const fn plan_for(&self, shape: Shape) -> Plan {
        Plan { leaves: min(self.leaves, shape.rows), ..self.plan(shape.columns) }
    }
}

impl Plan {
    /// The shape of the leaves when they are most.
    const fn shape(self) -> Shape {
        Shape::new(self.leaves, self.columns)
    }
}

calling_convention!(Birch => BirchFit);
