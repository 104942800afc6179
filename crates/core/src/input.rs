//! What an algorithm is given, and its dimensions.

use crate::{
    Distances, Error, Exec, Features, Float, Graph, Known, Neighbors, Result, Rows, SparseRows, check,
    scope::{DISTANCES, GRAPH, NEIGHBORS, SPARSE},
};

/// The samples, in one of the forms that algorithms take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a, F> {
    /// A row of features each.
    Rows(Rows<'a, F>),
    /// Only their distances.
    Distances(Distances<'a, F>),
    /// Only their nearest neighbours.
    Neighbors(Neighbors<'a, F>),
    /// Only weighted edges between them.
    Graph(Graph<'a, F>),
    /// A row of features each, most of which are 0.
    Sparse(SparseRows<'a, F>),
}

/// The form of a [`Source`], as far as buffer sizes depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// [`Source::Rows`].
    Rows,
    /// [`Source::Distances`].
    Distances,
    /// [`Source::Neighbors`], with so many a row.
    Neighbors(usize),
    /// [`Source::Graph`], with so many edges in all.
    Graph(usize),
    /// [`Source::Sparse`], with so many stored values in all.
    Sparse(usize),
}

/// The dimensions of an input: all that buffer sizes depend on.
///
/// Buffers sized for a shape also serve any input of the same kind with no more rows and columns.
///
/// ```
/// use skerry_core::{Input, Rows, Shape};
///
/// assert_eq!(Input::from(Rows::from(&[[0.0f32; 6]; 512])).shape(), Shape::new(512, 6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Shape {
    /// The number of samples.
    pub rows: usize,
    /// The number of features; 0 unless the input is rows, dense or sparse.
    pub columns: usize,
    /// The form of the input.
    pub kind: Kind,
}

impl Shape {
    /// The most rows that any algorithm takes: labels are `i32`, and indices `u32`.
    pub const MAX_ROWS: usize = i32::MAX as usize;
    /// The most columns that any algorithm takes.
    pub const MAX_COLUMNS: usize = 1 << 24;

    /// A table.
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, kind: Kind::Rows }
    }

    /// A table that stores only so many `values`.
    pub const fn sparse(rows: usize, columns: usize, values: usize) -> Self {
        Self { rows, columns, kind: Kind::Sparse(values) }
    }

    /// Whether the samples are rows, dense or sparse.
    pub const fn has_features(&self) -> bool {
        matches!(self.kind, Kind::Rows | Kind::Sparse(_))
    }

    /// The values of sparse rows; 0 for any other input.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn stored(&self) -> usize {
        if let Kind::Sparse(values) = self.kind { values } else { 0 }
    }

    /// Whether the samples are sparse rows.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is_sparse(&self) -> bool {
        matches!(self.kind, Kind::Sparse(_))
    }

    /// The distances between `rows` samples.
    pub const fn distances(rows: usize) -> Self {
        Self { rows, columns: 0, kind: Kind::Distances }
    }

    /// `k` neighbours for each of `rows` samples.
    pub const fn neighbors(rows: usize, k: usize) -> Self {
        Self { rows, columns: 0, kind: Kind::Neighbors(k) }
    }

    /// A graph of `edges` directed edges between `rows` samples.
    pub const fn graph(rows: usize, edges: usize) -> Self {
        Self { rows, columns: 0, kind: Kind::Graph(edges) }
    }
}

/// The samples, with whatever else travels with them.
///
/// Every `fit` takes `impl IntoInput`, so plain [`Rows`], arrays of rows, [`Distances`], [`Neighbors`]
/// and [`Graph`] can be passed as they are. An algorithm refuses a form, weights or a start that it cannot use.
///
/// ```
/// use skerry_core::Input;
///
/// let input = Input::from(&[[0.0, 1.0], [4.0, 2.0]]).weighted(&[3.0, 1.0]).starting_at(&[[1.0, 1.0]]);
/// assert_eq!(input.shape().rows, 2);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Input<'a, F> {
    /// The samples.
    pub source: Source<'a, F>,
    /// How many times each sample counts.
    pub weights: Option<&'a [F]>,
    /// Where to start: centres for a clustering, positions for a map.
    pub start: Option<Rows<'a, F>>,
}

impl<'a, F: Float> Input<'a, F> {
    /// Counts each sample as many times as its weight, which is finite and not negative.
    pub fn weighted(self, weights: &'a [F]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Starts from the given centres or positions.
    pub fn starting_at(self, start: impl Into<Rows<'a, F>>) -> Self {
        Self { start: Some(start.into()), ..self }
    }

    /// The dimensions.
    pub fn shape(&self) -> Shape {
        match self.source {
            Source::Rows(rows) => Shape::new(rows.len(), rows.columns()),
            Source::Distances(distances) => Shape::distances(distances.len()),
            Source::Neighbors(neighbors) => Shape::neighbors(neighbors.len(), neighbors.k()),
            Source::Graph(graph) => Shape::graph(graph.len(), graph.targets().len()),
            Source::Sparse(rows) => Shape::sparse(rows.len(), rows.columns(), rows.values().len()),
        }
    }

    /// The rows, or an error if the samples have another form.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for sparse rows, distances, neighbours or a graph.
    pub fn rows(&self) -> Result<Rows<'a, F>> {
        match self.source {
            Source::Rows(rows) => Ok(rows),
            Source::Sparse(_) => Err(Error::NEEDS_DENSE_ROWS),
            _ => Err(Error::Unsupported("this algorithm needs rows, not distances or a graph")),
        }
    }

    /// The rows, dense or sparse, or an error if the samples have another form.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] for distances, neighbours or a graph.
    #[inline(always)]
    pub fn features(&self) -> Result<Features<'a, F>> {
        match self.source {
            Source::Sparse(rows) => Ok(Features::Sparse(rows)),
            _ => self.rows().map(Features::Dense),
        }
    }

    /// An error if there are weights.
    ///
    /// # Errors
    /// [`Error::Unsupported`].
    pub fn refuse_weights(&self) -> Result<()> {
        self.weights.map_or(Ok(()), |_| Err(Error::Unsupported("this algorithm takes no sample weights")))
    }

    /// An error if there is a start.
    ///
    /// # Errors
    /// [`Error::Unsupported`].
    pub fn refuse_start(&self) -> Result<()> {
        self.start.map_or(Ok(()), |_| Err(Error::Unsupported("this algorithm takes no start")))
    }

    /// Checks the sizes against the limits of [`Shape`], and against each other.
    ///
    /// # Errors
    /// If there are no rows, too many rows or columns, or not one weight for each row.
    #[doc(hidden)]
    pub fn check_shape(&self) -> Result<()> {
        let shape = self.shape();
        check::rows(shape.rows, 1)?;
        check::limit("rows", shape.rows, Shape::MAX_ROWS)?;
        check::limit("columns", shape.columns, Shape::MAX_COLUMNS)?;
        self.weights.map_or(Ok(()), |weights| check::length("weights", weights.len(), shape.rows))
    }

    /// Checks every value, naming the first bad one.
    ///
    /// # Errors
    /// If a value is not finite or too large, a weight or distance is negative, all weights are 0, a graph is
    /// malformed, or the rows differ too little for their squares.
    #[doc(hidden)]
    pub fn check_values(&self, exec: Exec<'_, impl Known>) -> Result<()> {
        let input = self;
        crate::compiled!(F, exec, |input: &Input<'_, F>| {
            match input.source {
                Source::Rows(rows) => rows.check(exec).and_then(|()| rows.check_spread())?,
                Source::Distances(distances) if exec.reaches::<DISTANCES>() => distances.check()?,
                Source::Neighbors(neighbors) if exec.reaches::<NEIGHBORS>() => neighbors.check()?,
                Source::Graph(graph) if exec.reaches::<GRAPH>() => graph.check()?,
                Source::Sparse(rows) if exec.reaches::<SPARSE>() => {
                    rows.check(exec).and_then(|()| rows.check_spread())?;
                }
                _ => {}
            }
            if let Some(weights) = exec.known_weights(input.weights) {
                check::weights(weights)?;
                if weights.iter().all(|&weight| weight == F::ZERO) {
                    return Err(Error::Unsupported("every weight is zero"));
                }
            }
            input
                .start
                .map_or(Ok(()), |start| start.check_as("a finite value of usual size in the start", exec))
        })
    }
}

impl<'a, F> From<Source<'a, F>> for Input<'a, F> {
    fn from(source: Source<'a, F>) -> Self {
        Self { source, weights: None, start: None }
    }
}

impl<'a, F, T: Into<Rows<'a, F>>> From<T> for Input<'a, F> {
    fn from(rows: T) -> Self {
        Source::Rows(rows.into()).into()
    }
}

impl<'a, F> From<Distances<'a, F>> for Input<'a, F> {
    fn from(distances: Distances<'a, F>) -> Self {
        Source::Distances(distances).into()
    }
}

impl<'a, F> From<Neighbors<'a, F>> for Input<'a, F> {
    fn from(neighbors: Neighbors<'a, F>) -> Self {
        Source::Neighbors(neighbors).into()
    }
}

impl<'a, F> From<Graph<'a, F>> for Input<'a, F> {
    fn from(graph: Graph<'a, F>) -> Self {
        Source::Graph(graph).into()
    }
}

impl<'a, F> From<SparseRows<'a, F>> for Input<'a, F> {
    fn from(rows: SparseRows<'a, F>) -> Self {
        Source::Sparse(rows).into()
    }
}

impl<'a, F> From<Features<'a, F>> for Input<'a, F> {
    fn from(rows: Features<'a, F>) -> Self {
        match rows {
            Features::Dense(rows) => Source::Rows(rows),
            Features::Sparse(rows) => Source::Sparse(rows),
        }
        .into()
    }
}
