//! Placing new rows in a cut: the options, and building the model.

mod model;

pub use model::CutModel;
pub(crate) use model::{CutHeader, Payload};
use skerry_core::{
    __private::NewItem, Algorithm, Branches, Error, Float, Input, Job, Known, Result, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes,
};
use skerry_neighbors::{Index, Metric, Search};

/// Builds a [`CutModel`] from rows and their labels, such as a [`Dendrogram`](crate::Dendrogram)'s cut gives.
///
/// ```
/// use skerry_linkage::{Cut, Linkage, Method, Placement};
///
/// let rows = [[0.0], [1.0], [10.0], [12.0]];
/// let labels = Linkage::new(Method::Ward).fit(&rows)?.cut(Cut::Clusters(2))?;
/// let model = Placement::new(&labels).fit(&rows)?;
/// assert_eq!(model.predict(&[[9.0], [3.0]])?, [1, 0]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Placement<'l> {
    labels: &'l [i32],
    index: Index,
}

impl<'l> Placement<'l> {
    /// For rows with these `labels`, which count from 0.
    pub const fn new(labels: &'l [i32]) -> Self {
        Self { labels, index: Index::new().search(Search::Exact) }
    }

    /// The distance between rows, which should be the dendrogram's. The default is Euclidean.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { index: self.index.metric(metric), ..self }
    }

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.index.branches::<F>(shape)
    }

    /// The words of result, which is the model, that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Payload::len(self.header(shape).sizes::<F>())
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        self.index.scratch_len::<F>(shape, workers)
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.header(shape).scratch_len::<F>(rows, workers)
    }

    /// The label of a new item, from its `distances` to each labelled one: that of the nearest, as in a [`CutModel`].
    /// It needs no rows, so it also serves a dendrogram of distances.
    ///
    /// ```
    /// use skerry_linkage::{Cut, Distances, Linkage, Method, Placement};
    ///
    /// let tree = Linkage::new(Method::Average).fit(Distances::condensed(&[1.0, 5.0, 4.0])?)?;
    /// let labels = tree.cut(Cut::Clusters(2))?;
    /// assert_eq!(Placement::new(&labels).predict_from_distances(&[4.5, 3.5, 0.5])?, 1);
    /// # Ok::<(), skerry_linkage::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there are labels, all 0 or more, and one finite distance of 0 or more for each.
    pub fn predict_from_distances<F: Float>(&self, distances: &[F]) -> Result<i32> {
        self.check_labels()?;
        let nearest = NewItem::new(distances, self.labels.len())?.nearest_first(0..distances.len()).next();
        nearest.map(|(item, _)| self.labels[item]).ok_or(Error::TooFewRows { needed: 1, given: 0 })
    }

    fn check_labels(&self) -> Result<()> {
        let negative = self.labels.iter().position(|&label| label < 0);
        negative.map_or(Ok(()), |row| Err(Error::InvalidRow { row, expected: "a label of 0 or more" }))
    }

    pub(crate) const fn header(&self, shape: Shape) -> CutHeader {
        CutHeader(self.index.header(shape))
    }
}

calling_convention!(Placement<'_> => CutModel);

impl<F: Float> Algorithm<F> for Placement<'_> {
    type State = <Index as Algorithm<F>>::State;
    type Fit<S: AsRef<[u64]>> = CutModel<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Placement<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State> {
        check::length("labels", self.labels.len(), input.shape().rows)?;
        self.check_labels()?;
        self.index.begin(input)
    }

    fn advance(&self, state: &mut Self::State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let Payload { labels, index } =
            Payload::carve(job.result, self.header(job.input.shape()).sizes::<F>());
        let step = self.index.step(state, Job { result: index, ..job })?;
        if step == Step::Done {
            labels.fill(0);
            labels[..self.labels.len()].copy_from_slice(self.labels);
        }
        Ok(step)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &Self::State, shape: Shape, storage: S) -> CutModel<F, S> {
        CutModel::new(self.header(shape), storage)
    }
}
