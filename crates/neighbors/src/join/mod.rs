//! The pairs of rows within a radius of each other, visited without being stored.
//!
//! A [`Join`] puts the rows in *slots*, near ones together, by whichever method suits them: a sorted grid, a
//! k-d tree, k-means cells or none. A [`Visitor`] then hears of the pairs, and can skip whole ranges of slots.
//! Every method finds the same pairs. DBSCAN, in `skerry-density`, is three visitors.

mod grid;
mod scan;
mod visitor;

use core::ops::Range;

use grid::{AXES, Grid};
use skerry_core::{
    Distances, Exec, Float, Input, Job, Kind, Result, Rows, Shape, Source, Step, layout,
    scratch::{any_of, min},
};
use skerry_kernels::dispatch;
pub use visitor::{Candidates, GROUP, Visitor};
pub(crate) use visitor::{Request, low_bits, overlap, pieces};

use crate::{
    Metric,
    cells::{self, probe::Searcher},
    method::Method,
    norm::Norm,
    points,
    tree::{self, Tree},
};

/// The samples whose measured distances one step checks.
const CHECKED_ROWS: usize = 256;

layout! {
    struct Store / StoreRef<F>(join: &Join) {
        points: [F; points::copy_len(join.metric, join.shape.rows, join.shape.columns)],
        structure: [u64; join.structure_len::<F>()],
    }
}

/// The dimensions of a search for all the pairs within a radius, among rows or given distances.
#[derive(Clone, Copy, Debug)]
pub struct Join {
    metric: Metric,
    shape: Shape,
}

/// How far the building of a [`Join`] has come.
#[derive(Clone, Copy, Debug)]
pub struct Built<F> {
    /// The greatest key within the radius.
    limit: F,
    steps: usize,
    grid: Option<Grid>,
}

impl Join {
    /// For an input of `shape` under `metric`, which given distances ignore.
    pub const fn new(metric: Metric, shape: Shape) -> Self {
        Self { metric, shape }
    }

    /// The slots: the rows, and under one method some that hold none.
    pub const fn slots(&self) -> usize {
        if let Method::Cells = self.method() { self.cells().slots() } else { self.shape.rows }
    }

    /// The words that hold the slots.
    pub const fn store_len<F: Float>(&self) -> usize {
        Store::<F>::len(self)
    }

    /// The words of scratch that [`build`](Self::build) needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, workers: usize) -> usize {
        any_of(&[
            grid::scratch_len(self.shape.rows),
            if self.has_tree() { tree::build::scratch_len(self.largest_tree::<F>()) } else { 0 },
            if let Method::Cells = self.method() {
                cells::build::Building::<F>::len(self.cells(), workers)
            } else {
                0
            },
        ])
    }

    /// The words of scratch that each [`Pairs::search`] needs.
    pub const fn search_len(&self) -> usize {
        if let Method::Cells = self.method() { cells::join::Local::len(self.cells()) } else { 0 }
    }

    /// Starts building for a `radius`, which is not negative.
    pub fn begin<F: Float>(&self, radius: F) -> Built<F> {
        let limit = if let Kind::Rows = self.shape.kind { self.metric.key_within(radius) } else { radius };
        Built { limit, steps: 0, grid: None }
    }

    /// Does one step of building. The job's result is the store.
    #[inline(never)]
    pub fn build<F: Float>(&self, built: &mut Built<F>, job: Job<'_, F>) -> Result<Step> {
        let (step, exec) = (built.steps, job.exec);
        built.steps += 1;
        if let Source::Distances(distances) = job.input.source {
            return check_measured(distances, step, exec);
        }

        let (rows, store) = (job.input.rows()?, Store::<F>::carve(job.result, self));
        if step == 0 {
            points::check(self.metric, rows)?;
            points::place(self.metric, rows, store.points, exec);
        }
        let (points, buffers) =
            (points::view(self.metric, rows, store.points), (store.structure, job.scratch));
        if step == 0 && self.suits_grid() {
            let reach = if let Norm::Squared = self.metric.norm() { built.limit.sqrt() } else { built.limit };
            built.grid = Grid::build(points, reach, self.has_tree(), buffers, exec);
            return Ok(if built.grid.is_some() { Step::Done } else { Step::running("index", 0, 1) });
        }
        let step = step - usize::from(self.suits_grid());
        let steps = match self.method() {
            Method::Scan => return Ok(Step::Done),
            Method::Tree => {
                tree::build::advance(step, points, buffers, exec);
                tree::build::steps(self.shape.rows)
            }
            Method::Cells => {
                cells::build::advance(step, points, 0, buffers, exec);
                cells::build::STEPS
            }
        };
        Ok(if step + 1 < steps { Step::running("index", step + 1, steps) } else { Step::Done })
    }

    /// The pairs of `input`, once [`build`](Self::build) is done with `store`.
    pub fn pairs<'a, F: Float>(
        &self,
        built: &Built<F>,
        input: &Input<'a, F>,
        store: &'a [u64],
    ) -> Result<Pairs<'a, F>> {
        let (norm, limit) = (self.metric.norm(), built.limit);
        if let Source::Distances(distances) = input.source {
            return Ok(Pairs { norm, limit, slots: Slots::Given(distances) });
        }
        let store = StoreRef::<F>::carve(store, self);
        let points = points::view(self.metric, input.rows()?, store.points);
        let slots = match (built.grid, self.method()) {
            (Some(grid), _) => Slots::Grid(grid, store.structure),
            (None, Method::Scan) => Slots::Scan(points),
            (None, Method::Tree) => Slots::Tree(Tree::new(self.largest_tree::<F>(), norm, store.structure)),
            (None, Method::Cells) => Slots::Cells(Searcher::new(points, store.structure)),
        };
        Ok(Pairs { norm, limit, slots })
    }

    const fn columns(&self) -> usize {
        self.metric.point_columns(self.shape.columns)
    }

    /// The method, unless a grid is used.
    const fn method(&self) -> Method {
        match self.shape.kind {
            Kind::Rows => Method::among(self.metric, self.shape.rows, self.columns()),
            _ => Method::Scan,
        }
    }

    const fn suits_grid(&self) -> bool {
        self.columns() <= AXES && !matches!(self.metric.norm(), Norm::Mismatches | Norm::Jaccard)
    }

    /// Whether an input of this shape, or a smaller one, may be put in a tree.
    const fn has_tree(&self) -> bool {
        matches!(self.shape.kind, Kind::Rows)
            && self.shape.rows > if self.suits_grid() { grid::FEW_ROWS } else { Method::FEW_ROWS }
    }

    const fn largest_tree<F: Float>(&self) -> tree::Plan {
        Method::largest_tree::<F>(self.metric, self.shape.rows, self.columns())
    }

    const fn cells(&self) -> cells::Plan {
        cells::Plan::new(self.shape.rows, self.columns())
    }

    const fn structure_len<F: Float>(&self) -> usize {
        any_of(&[
            if let Kind::Rows = self.shape.kind {
                grid::Store::<F>::len(self.shape.rows, min(self.columns(), AXES))
            } else {
                0
            },
            if self.has_tree() { tree::Store::<F>::len(self.largest_tree::<F>()) } else { 0 },
            if let Method::Cells = self.method() { cells::Store::<F>::len(self.cells()) } else { 0 },
        ])
    }
}

/// Does one step of checking the distances that the caller's own measure gives, so that no search can fail.
fn check_measured<F: Float>(distances: Distances<'_, F>, step: usize, exec: Exec<'_>) -> Result<Step> {
    let (all, check) = (distances.len(), |a, b| distances.checked(a, b).map(drop));
    let (mut rows, check_row) = (step * CHECKED_ROWS..all.min((step + 1) * CHECKED_ROWS), |a| {
        (a + 1..all).try_for_each(|b| check(a, b))
    });
    if distances.is_stored() || rows.is_empty() {
        return Ok(Step::Done);
    }
    if !exec.all(rows.clone(), |row| check_row(row).is_ok()) {
        // In order, so that the error does not depend on the workers.
        rows.try_for_each(check_row)?;
    }
    Ok(Step::running("distances", rows.end, all))
}

/// A built [`Join`].
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a, F: Float> {
    norm: Norm,
    limit: F,
    slots: Slots<'a, F>,
}

#[derive(Clone, Copy, Debug)]
enum Slots<'a, F: Float> {
    Grid(Grid, &'a [u64]),
    Tree(Tree<'a, F>),
    Cells(Searcher<'a, F>),
    Scan(Rows<'a, F>),
    Given(Distances<'a, F>),
}

impl<F: Float> Pairs<'_, F> {
    /// The row in `slot`, or `u32::MAX` if it holds none. No visitor hears of such a slot.
    #[inline(always)]
    pub fn row(&self, slot: usize) -> u32 {
        match &self.slots {
            Slots::Grid(grid, store) => grid.row(store, slot),
            Slots::Tree(tree) => tree.row(slot),
            Slots::Cells(searcher) => searcher.row(slot),
            Slots::Scan(_) | Slots::Given(_) => slot as u32,
        }
    }

    /// The queries that make a task of a useful size: a multiple of [`GROUP`].
    pub fn task_slots(&self) -> usize {
        match self.slots {
            Slots::Grid(..) => 64 * GROUP,
            Slots::Tree(_) | Slots::Cells(_) => 8 * GROUP,
            Slots::Scan(_) | Slots::Given(_) => GROUP,
        }
    }

    /// Tells `visitor` of the pairs that the slots `queries` make with the slots `among`, on the calling thread.
    ///
    /// Both ranges start and end at a multiple of [`GROUP`], or end with the slots. Groups that are out of reach
    /// of `among` may be left out.
    pub fn search(
        &self,
        queries: Range<usize>,
        among: Range<usize>,
        visitor: &mut impl Visitor<F>,
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) {
        if queries.is_empty() || among.is_empty() {
            return;
        }
        let (request, norm) = (&Request { queries, among, limit: self.limit }, self.norm);
        match &self.slots {
            Slots::Grid(grid, store) => grid.search(store, norm, request, visitor, exec),
            Slots::Tree(tree) => dispatch!(exec, simd => tree.join(simd, request, visitor)),
            Slots::Cells(searcher) => searcher.join(request, visitor, scratch, exec),
            Slots::Scan(points) => dispatch!(exec, simd => {
                scan::search(request, visitor, #[inline(always)] |a, b| norm.key(simd, points.row(a), points.row(b)));
            }),
            Slots::Given(distances) => scan::search(request, visitor, |a, b| distances.between(a, b)),
        }
    }
}
