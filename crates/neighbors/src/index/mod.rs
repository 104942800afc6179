//! An index for new rows: the options, and building it.

mod header;
mod measured;
mod model;
mod query;
mod sparse;

pub use header::IndexHeader;
use header::Payload;
pub use measured::MeasuredIndex;
pub use model::IndexModel;
use skerry_core::{
    Algorithm, Branches, Features, Float, Input, Job, Known, Result, Rows, Shape, Source, Step,
    calling_convention, check, compiled_steps, const_sizes, layout, model::Header, scope::SPARSE,
    scratch::any_of, seed_setters,
};

use crate::{
    Metric, Search,
    cells::build::{self, Building},
    method::{CELLS, Method, TREE},
    points, tree,
};

layout! {
    /// The scratch for building a tree.
    struct TreeScratch<F>(metric: Metric, plan: tree::Plan) {
        points: [F; points::copy_len(metric, plan.rows, plan.columns)],
        order: [u64; tree::build::scratch_len(plan)],
    }
}

/// Builds an [`IndexModel`], which finds the neighbours of new rows among the rows given here.
///
/// ```
/// use skerry_neighbors::Index;
///
/// let index = Index::new().fit(&[[0.0, 0.0], [5.0, 0.0], [0.0, 9.0]])?;
/// let found = index.query(&[[4.0, 0.0]], 2)?;
/// assert_eq!((found.indices(), found.distances()), (&[1, 0][..], &[1.0, 4.0][..]));
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Index {
    metric: Metric,
    search: Search,
    recall: f64,
    seed: u64,
}

impl Index {
    /// The default options.
    pub const fn new() -> Self {
        Self { metric: Metric::Euclidean, search: Search::Auto, recall: Search::DEFAULT_RECALL, seed: 0 }
    }

    /// The distance between rows. The default is Euclidean.
    pub const fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether queries for the nearest rows may be approximate. The default is [`Search::Auto`]. Radius
    /// searches are always exact.
    pub const fn search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// The share of its true neighbours that each approximate query finds at least, however unlike the indexed
    /// rows it is. Of k neighbours, only the farthest ⌊(1 − `recall`) k⌋ may be missed. The default is 0.99, which
    /// is exact for up to 100.
    pub const fn recall(self, recall: f64) -> Self {
        Self { recall, ..self }
    }

    seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        self.metric.branches().with(self.header(shape).method.branch(), true)
    }

    /// The words of result, which is the model, that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        self.header(shape).len::<F>()
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if shape.is_sparse() {
            return 0;
        }
        let header = self.header(shape);
        let tree = Method::largest_narrow_tree::<F>(self.metric, shape.rows, header.point_columns());
        let cells = match header.method {
            Method::Cells => Building::<F>::len(header.plan(), workers),
            _ => 0,
        };
        any_of(&[TreeScratch::<F>::len(self.metric, tree), cells])
    }

    /// The words of scratch that the model of an input of `shape` needs to take so many new `rows` on so many
    /// `workers`: its own `scratch_len`, at compile time.
    pub const fn model_scratch_len<F: Float>(&self, shape: Shape, rows: usize, workers: usize) -> usize {
        self.header(shape).scratch_len::<F>(rows, workers)
    }

    /// The header of the model for an input of `shape`.
    #[doc(hidden)]
    pub const fn header(&self, shape: Shape) -> IndexHeader {
        let (method, stored) = match shape.is_sparse() {
            true => (Method::Scan, Some(shape.stored())),
            false => (Method::choose(self.metric, self.metric.point_columns(shape.columns)), None),
        };
        IndexHeader { metric: self.metric, method, rows: shape.rows, columns: shape.columns, stored }
    }
}

impl Default for Index {
    fn default() -> Self {
        Self::new()
    }
}

calling_convention!(Index => IndexModel);

impl<F: Float> Algorithm<F> for Index {
    /// The steps done.
    type State = usize;
    type Fit<S: AsRef<[u64]>> = IndexModel<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Index);

    fn begin(&self, input: &Input<'_, F>) -> Result<usize> {
        input.refuse_weights()?;
        input.refuse_start()?;
        check::range("recall", self.recall, 0.0, 1.0)?;
        match input.features()? {
            Features::Dense(rows) => self.metric.check(rows.columns()),
            Features::Sparse(_) => self.metric.check_sparse(),
        }
        .map(|()| 0)
    }

    fn advance(&self, done: &mut usize, job: Job<'_, F, impl Known>) -> Result<Step> {
        if let (Source::Sparse(rows), true) = (job.input.source, job.exec.reaches::<SPARSE>()) {
            *done += 1;
            if *done == 1 {
                job.result[..self.result_len::<F>(job.input.shape())].fill(0);
                return crate::sparse::check(self.metric, rows).map(|()| Step::running("index", 0, 1));
            }
            sparse::Payload::carve(job.result, job.input.shape()).fill(rows);
            return Ok(Step::Done);
        }
        let (rows, header, exec, step) = (job.input.rows()?, self.header(job.input.shape()), job.exec, *done);
        let header =
            IndexHeader { metric: header.metric.known(exec), method: header.method.known(exec), ..header };
        *done += 1;
        if step == 0 {
            points::check(self.metric, rows, exec)?;
            let words = &mut job.result[..Header::<F>::payload_len(&header)];
            exec.for_each(words.chunks_mut(1 << 16), |words| words.fill(0));
            let payload = Payload::<F>::carve(words, header);
            let points = match header.method {
                Method::Tree => {
                    TreeScratch::<F>::carve(job.scratch, self.metric, header.tree_plan::<F>()).points
                }
                _ => payload.points,
            };
            points::place(self.metric, rows, points, exec);
            let is_approximate = header.method == Method::Cells && self.search.is_approximate(rows.len());
            let missed = if is_approximate { 1.0 - self.recall } else { 0.0 };
            payload.leniency.copy_from_slice(&[1.0, missed as f32]);
            return Ok(Step::running("index", 0, 1));
        }

        let payload = Payload::<F>::carve(job.result, header);
        let points = Rows::packed(payload.points, header.point_columns());
        match header.method {
            Method::Tree if exec.reaches::<TREE>() => {
                let plan = header.tree_plan::<F>();
                let (work, steps) =
                    (TreeScratch::<F>::carve(job.scratch, self.metric, plan), tree::build::steps(plan.rows));
                let points = points::view(self.metric, rows, work.points);
                tree::build::advance(step - 1, points, (payload.structure, work.order), exec);
                if step < steps {
                    return Ok(Step::running("index", step, steps));
                }
            }
            Method::Cells if exec.reaches::<CELLS>() => {
                build::advance(
                    step - 1,
                    (header.plan(), points),
                    self.seed,
                    (payload.structure, job.scratch),
                    exec.erased(),
                );
                if step < build::STEPS {
                    return Ok(Step::running("index", step, build::STEPS));
                }
            }
            _ => {}
        }
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &usize, shape: Shape, storage: S) -> IndexModel<F, S> {
        IndexModel::from_parts(self.header(shape), storage)
    }
}

/// Checks that so many `queries` can have `k` neighbours among `rows`, and that the lists are the right size.
#[inline]
fn check_lists<F>((queries, k): (usize, usize), rows: usize, indices: &[u32], distances: &[F]) -> Result<()> {
    check::count("neighbors", k, 1, rows)?;
    check::length("indices", indices.len(), queries.saturating_mul(k))?;
    check::length("distances", distances.len(), indices.len())
}
