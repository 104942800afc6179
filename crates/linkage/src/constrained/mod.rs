//! Merging only along a graph: the options, and the steps.

mod edges;

use edges::{Edges, Lists};
use skerry_core::{
    Algorithm, Branches, Error, Exec, Float, Graph, Input, Job, Kind, Known, Neighbors, Result, Shape, Step,
    calling_convention, check, compiled_steps, const_sizes, layout, scratch::any_of,
};
use skerry_kernels::dispatch;

use crate::{
    Dendrogram, Linkage, Method,
    centroids::{Centroids, Points},
    dendrogram::{Assembly, Merges, assemble},
    linkage::to_heights,
    merging::{self, Counts, Links, Merging, Width},
    pairs::{Pairs, Prepared},
};

const WIDTH: Width = Width { thinning: 4, most: 256 };

/// Which rows are adjacent. An edge counts both ways, and repeats and loops do no harm.
///
/// It comes from a [`Graph`], whose weights are not used, from [`Neighbors`], or from pairs of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connectivity<'g>(Form<'g>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form<'g> {
    Pairs(&'g [[u32; 2]]),
    Lists { targets: &'g [u32], k: usize },
    Graph { offsets: &'g [u32], targets: &'g [u32] },
}

impl<'g> Connectivity<'g> {
    /// The edges between these pairs of rows.
    pub const fn pairs(pairs: &'g [[u32; 2]]) -> Self {
        Self(Form::Pairs(pairs))
    }

    const fn len(&self) -> usize {
        match self.0 {
            Form::Pairs(pairs) => pairs.len(),
            Form::Lists { targets, .. } | Form::Graph { targets, .. } => targets.len(),
        }
    }

    fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let mut row = 0;
        (0..self.len()).map(move |edge| match self.0 {
            Form::Pairs(pairs) => pairs[edge],
            Form::Lists { targets, k } => [(edge / k) as u32, targets[edge]],
            Form::Graph { offsets, targets } => {
                row += offsets[row + 1..].iter().take_while(|&&end| end as usize <= edge).count();
                [row as u32, targets[edge]]
            }
        })
    }
}

impl<'g, F: Float> From<Graph<'g, F>> for Connectivity<'g> {
    fn from(graph: Graph<'g, F>) -> Self {
        Self(Form::Graph { offsets: graph.offsets(), targets: graph.targets() })
    }
}

impl<'g, F: Float> From<Neighbors<'g, F>> for Connectivity<'g> {
    fn from(neighbors: Neighbors<'g, F>) -> Self {
        Self(Form::Lists { targets: neighbors.indices(), k: neighbors.k() })
    }
}

/// A [`Linkage`] that merges two clusters only if an edge joins them, as scikit-learn's `connectivity` does.
///
/// Ward, centroid and median linkage keep their meaning, and need rows. The other methods see only the distances
/// along edges. Memory is linear in the edges, which must connect all the rows.
///
/// ```
/// use skerry_linkage::{Connectivity, Cut, Linkage, Method};
///
/// // A series, cut into stretches of time.
/// let (series, steps) = ([[0.0], [0.1], [5.0], [0.2]], [[0, 1], [1, 2], [2, 3]]);
/// let tree = Linkage::new(Method::Ward).along(Connectivity::pairs(&steps)).fit(&series)?;
/// assert_eq!(tree.cut(Cut::Clusters(3))?, [0, 0, 1, 2]);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Constrained<'g> {
    pub(crate) linkage: Linkage,
    pub(crate) graph: Connectivity<'g>,
}

layout! {
    struct Work<F>(linkage: &Linkage, shape: Shape, edges: usize) {
        lists: [u64; Lists::<F>::len(shape.rows, edges)],
        links: [u64; Links::<F>::len(shape.rows, WIDTH, false)],
        samples: [u64; match linkage.method.is_geometric() {
            true => Points::<F>::len(shape),
            false => Prepared::<F>::len(shape, linkage.metric),
        }],
    }
}

impl Linkage {
    /// The words of scratch that merging [`along`](Self::along) so many `edges`, or fewer, needs: for a buffer that
    /// is sized before there is a graph.
    pub const fn scratch_len_along<F: Float>(&self, shape: Shape, edges: usize) -> usize {
        any_of(&[Work::<F>::len(self, shape, edges), Assembly::len(shape.rows)])
    }
}

impl Constrained<'_> {
    /// The code that inputs of `shape`, or with fewer rows, can reach: all that [`fixed!`](skerry_core::fixed) links.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let Linkage { method, metric, .. } = self.linkage;
        metric.of(shape).branches().with(method.branch(), true).with_all(merging::branches(false), true)
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        self.linkage.result_len::<F>(shape)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs with this many edges or fewer.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, _workers: usize) -> usize {
        self.linkage.scratch_len_along::<F>(shape, self.graph.len())
    }

    /// Links the edges, gives each its key, and merges equal rows.
    #[inline(never)]
    fn prepare<F: Float>(
        &self,
        input: &Input<'_, F>,
        work: Work<'_, F>,
        mut merges: Merges<'_, F>,
        exec: Exec<'_, impl Known>,
    ) -> Result<Counts> {
        let (shape, Linkage { method, metric, .. }) = (input.shape(), self.linkage);
        let last = self.graph.edges().flatten().max().unwrap_or(0);
        check::rows(shape.rows, (last as usize).saturating_add(1))?;
        let mut lists = Lists::carve(work.lists, shape.rows, self.graph.len());
        lists.link(self.graph.edges());
        if let Some(row) = lists.first_unreachable() {
            return Err(Error::InvalidRow { row, expected: "a path to the first row along the given edges" });
        }
        let (method, mut copies) = (method.known(exec), 0);
        if method.is_geometric() {
            let mut centroids = Centroids::new(work.samples, shape, method);
            centroids.start(input.rows()?, input.weights);
            let measure = |lists: &mut Lists<'_, F>, centroids: &Centroids<'_, F>| {
                lists.measure(|a, b| Ok(dispatch!(exec, simd => centroids.key(simd, a, b))))
            };
            measure(&mut lists, &centroids)?;
            copies = lists.merge_copies(|merge, [kept, absorbed]| {
                centroids.merge(kept, absorbed);
                merges.record(merge, [kept, absorbed], F::ZERO);
            });
            if copies > 0 {
                measure(&mut lists, &centroids)?;
            }
        } else {
            let pairs = Pairs::prepare(input, metric, work.samples, exec)?;
            let measure = |lists: &mut Lists<'_, F>| lists.measure(|a, b| pairs.between(a, b, exec));
            measure(&mut lists)?;
            // Kruskal's algorithm walks no lists, and a given distance of 0 need not make two samples alike.
            if method != Method::Single && shape.kind == Kind::Rows {
                copies = lists.merge_copies(|merge, pair| merges.record(merge, pair, F::ZERO));
            }
            if copies > 0 {
                measure(&mut lists)?;
            }
        }
        let mut counts = Links::<F>::carve(work.links, shape.rows, WIDTH, false).start(0..shape.rows as u32);
        counts.merges = copies;
        Ok(counts)
    }
}

calling_convention!(Constrained<'_> => Dendrogram);

/// How far a [`Constrained`] linkage has come.
#[derive(Clone, Copy, Debug)]
pub struct State(Option<Counts>);

impl<F: Float> Algorithm<F> for Constrained<'_> {
    type State = State;
    type Fit<S: AsRef<[u64]>> = Dendrogram<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Constrained<'_>);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        self.linkage.begin(input)?;
        check::limit("edges", self.graph.len(), Shape::MAX_ROWS)?;
        match self.linkage.method {
            Method::Diana => Err(Error::Unsupported("diana cannot keep to a graph")),
            Method::Genie => Err(Error::Unsupported("genie cannot keep to a graph")),
            method if method.is_geometric() => input.rows().map(|_| State(None)),
            _ => Ok(State(None)),
        }
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        self.linkage.check_values(input, exec)
    }

    fn advance(&self, State(counts): &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, method, exec) = (job.input.shape(), self.linkage.method.known(job.exec), job.exec);
        let work = Work::<F>::carve(job.scratch, &self.linkage, shape, self.graph.len());
        let merges = Merges::carve(job.result, shape.rows);
        let Some(counts) = counts else {
            *counts = Some(self.prepare(&job.input, work, merges, exec)?);
            return Ok(Step::running("merging", 0, shape.rows - 1));
        };
        let mut edges = Edges {
            lists: Lists::<F>::carve(work.lists, shape.rows, self.graph.len()),
            centroids: method.is_geometric().then(|| Centroids::new(work.samples, shape, method)),
            method,
            exec,
        };
        if method == Method::Single {
            edges.lists.span(merges);
        } else {
            let links = Links::carve(work.links, shape.rows, WIDTH, false);
            Merging { links, merges, counts, clusters: &mut edges, width: WIDTH }.advance(false, 1, exec)?;
            if counts.merges < shape.rows - 1 {
                return Ok(Step::running("merging", counts.merges, shape.rows - 1));
            }
        }
        if let Some(centroids) = edges.centroids {
            to_heights(Merges::carve(job.result, shape.rows).keys, centroids.unit());
        }
        assemble::<F>(job.result, shape.rows, false, job.scratch);
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &State, shape: Shape, storage: S) -> Dendrogram<F, S> {
        Dendrogram::new(shape.rows, storage)
    }
}
