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
    Branches, Distances, Exec, Float, Input, Job, Kind, Known, Result, Rows, Shape, Source, Step,
    bytemuck::{cast_slice, cast_slice_mut},
    scope::{Branch, DISTANCES, ROWS, branch, pruned},
    scratch::{all_of, any_of, min, words},
};
use skerry_kernels::dispatch;
pub use visitor::{Candidates, GROUP, Visitor};
pub(crate) use visitor::{Request, low_bits, overlap, pieces};

use crate::{
    Metric,
    cells::{self, probe::Searcher},
    method::{CELLS, Method, SCAN, TREE},
    norm::{Keys, Norm},
    points,
    tree::{self, Tree},
};

/// The samples whose measured distances one step checks.
const CHECKED_ROWS: usize = 256;

/// The slots of one task in a grid.
const GRID_TASK: usize = 64 * GROUP;

const GRID: Branch = branch("sorted grid");

/// The dimensions of a search for all the pairs within a radius, among rows or given distances.
#[derive(Clone, Copy, Debug)]
pub struct Join {
    metric: Metric,
    shape: Shape,
    /// The method, unless a grid is used.
    method: Method,
    suits_grid: bool,
    /// Whether an input of this shape, or a smaller one, may be put in a tree.
    has_tree: bool,
}

/// How far the building of a [`Join`] has come.
#[derive(Clone, Copy, Debug)]
pub struct Built<F> {
    /// The greatest key within the radius.
    limit: F,
    steps: usize,
    grid: Option<Grid>,
    /// The method, if there is no grid.
    method: Method,
}

impl Join {
    /// For an input of `shape` under `metric`, which given distances ignore.
    #[inline(always)]
    pub const fn new(metric: Metric, shape: Shape) -> Self {
        let (is_rows, columns) = (matches!(shape.kind, Kind::Rows), metric.point_columns(shape.columns));
        let suits_grid =
            is_rows && columns <= AXES && shape.rows < grid::TOO_MANY_ROWS && metric.norm().suits_grid();
        let has_tree = is_rows && shape.rows > if suits_grid { grid::FEW_ROWS } else { Method::FEW_ROWS };
        let method = if has_tree { Method::among(metric, shape.rows, columns) } else { Method::Scan };
        Self { metric: metric.of(shape), shape, method, suits_grid, has_tree }
    }

    /// The code that an input of this shape, or one with fewer rows, reaches.
    pub const fn branches(&self) -> Branches {
        let own = self.metric.branches().with(GRID, self.suits_grid).with(SCAN, !self.suits_grid);
        own.with(self.method.branch(), self.has_tree)
            .with_all(Method::wide_branches(self.metric, self.shape), true)
    }

    /// The fewest slots in a [task](Pairs::task_slots), for this shape or one with fewer rows.
    pub const fn least_task_slots(&self) -> usize {
        if self.suits_grid && !self.has_tree { GRID_TASK } else { GROUP }
    }

    /// The same join, with what `exec` knows of it as constants.
    #[inline(always)]
    pub fn known(&self, exec: Exec<'_, impl Known>) -> Self {
        let method = match self.method {
            Method::Tree if exec.reaches::<TREE>() => Method::Tree,
            Method::Cells if exec.reaches::<CELLS>() => Method::Cells,
            _ => Method::Scan,
        };
        Self {
            metric: self.metric.known(exec),
            shape: self.shape,
            method,
            suits_grid: self.suits_grid && exec.reaches::<GRID>(),
            has_tree: self.has_tree && exec.reaches::<TREE>(),
        }
    }

    /// The slots: the rows, and under one method some that hold none.
    #[inline(always)]
    pub const fn slots(&self) -> usize {
        if let Method::Cells = self.method { self.cells().slots() } else { self.shape.rows }
    }

    /// The words that hold the slots.
    #[inline(always)]
    pub const fn store_len<F: Float>(&self) -> usize {
        all_of(&[self.points_len::<F>(), self.structure_len::<F>()])
    }

    /// The words of scratch that [`build`](Self::build) needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, workers: usize) -> usize {
        any_of(&[
            grid::scratch_len(self.shape.rows),
            if self.has_tree { tree::build::scratch_len(self.largest_tree::<F>()) } else { 0 },
            if let Method::Cells = self.method {
                cells::build::Building::<F>::len(self.cells(), workers)
            } else {
                0
            },
        ])
    }

    /// The words of scratch that each [`Pairs::search`] needs.
    #[inline(always)]
    pub const fn search_len(&self) -> usize {
        if let Method::Cells = self.method { cells::join::Local::len(self.cells()) } else { 0 }
    }

    /// Starts building for a `radius`, which is not negative.
    #[inline(always)]
    pub fn begin<F: Float>(&self, radius: F) -> Built<F> {
        Built { limit: self.metric.key_within(radius), steps: 0, grid: None, method: self.method }
    }

    /// Does one step of building. The job's result is the store, and `spare` has a word for each row.
    ///
    /// # Errors
    /// If the metric cannot measure a row, or a distance is invalid.
    #[inline(never)]
    pub fn build<F: Float>(
        &self,
        built: &mut Built<F>,
        spare: &mut [u64],
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (step, exec) = (built.steps, job.exec);
        built.steps += 1;
        if let (Source::Distances(distances), true) = (job.input.source, exec.reaches::<DISTANCES>()) {
            return check_measured(distances, step, exec);
        }

        let this = self.known(exec);
        let (rows, (copy, structure)) =
            (exec.known_rows(job.input.rows()?), job.result.split_at_mut(this.points_len::<F>()));
        let copy: &mut [F] = cast_slice_mut(copy);
        if step == 0 {
            points::prepare_compact(self.metric, rows, copy, exec)?;
            built.method = this.method.suited_to(this.metric, points::view(this.metric, rows, copy), exec);
        }
        let (points, buffers) = (points::view(this.metric, rows, copy), (structure, job.scratch));
        if step == 0 && this.suits_grid {
            let reach = this.metric.norm().widest_gap(built.limit);
            built.grid = Grid::build(points, reach, this.has_tree, buffers, spare, exec);
            return Ok(if built.grid.is_some() { Step::Done } else { Step::running("index", 0, 1) });
        }
        let step = step - usize::from(this.suits_grid);
        let chosen = Self { method: built.method, ..this };
        let steps = match chosen.known(exec).method {
            Method::Scan => return Ok(Step::Done),
            Method::Tree if exec.reaches::<TREE>() => {
                tree::build::advance(step, points, buffers, exec);
                tree::build::steps(self.shape.rows)
            }
            Method::Cells if exec.reaches::<CELLS>() => {
                cells::build::advance(step, (self.cells(), points), 0, buffers, exec.erased());
                cells::build::STEPS
            }
            _ => pruned(),
        };
        Ok(if step + 1 < steps { Step::running("index", step + 1, steps) } else { Step::Done })
    }

    /// The pairs of `input`, once [`build`](Self::build) is done with `store`.
    ///
    /// # Errors
    /// If the input is neither rows nor distances.
    pub fn pairs<'a, F: Float, K: Known>(
        &self,
        built: &Built<F>,
        input: &Input<'a, F>,
        store: &'a [u64],
        exec: Exec<'a, K>,
    ) -> Result<Pairs<'a, F, K>> {
        let (norm, limit) = (self.metric.norm(), built.limit);
        if let Source::Distances(distances) = input.source {
            return Ok(Pairs { norm, limit, slots: Slots::Given(distances), exec });
        }
        let (copy, structure) = store.split_at(self.points_len::<F>());
        let (points, norm) = points::view_compact(self.metric, input.rows()?, cast_slice(copy));
        let slots = match (built.grid, built.method) {
            (Some(grid), _) if exec.reaches::<GRID>() => Slots::Grid(grid, structure, points),
            (None, Method::Scan) => Slots::Scan(points),
            (None, Method::Tree) if exec.reaches::<TREE>() => {
                Slots::Tree(Tree::new(self.largest_tree::<F>(), norm, structure))
            }
            (None, Method::Cells) if exec.reaches::<CELLS>() => {
                Slots::Cells(Searcher::new(self.cells(), points, structure))
            }
            _ => pruned(),
        };
        Ok(Pairs { norm, limit, slots, exec })
    }

    #[inline(always)]
    const fn columns(&self) -> usize {
        self.metric.point_columns(self.shape.columns)
    }

    /// The words at the front of the store that hold the points, unless the rows are their own.
    #[inline(always)]
    const fn points_len<F: Float>(&self) -> usize {
        words::<F>(points::compact_len::<F>(self.metric, self.shape.rows, self.shape.columns))
    }

    const fn largest_tree<F: Float>(&self) -> tree::Plan {
        Method::largest_tree::<F>(self.metric, self.shape.rows, self.columns())
    }

    #[inline(always)]
    const fn cells(&self) -> cells::Plan {
        cells::Plan::new(self.shape.rows, self.columns())
    }

    #[inline(always)]
    const fn structure_len<F: Float>(&self) -> usize {
        any_of(&[
            if let Kind::Rows = self.shape.kind {
                grid::Store::<F>::len(self.shape.rows, min(self.columns(), AXES))
            } else {
                0
            },
            if self.has_tree { tree::Store::<F>::len(self.largest_tree::<F>()) } else { 0 },
            if let Method::Cells = self.method { cells::Store::<F>::len(self.cells()) } else { 0 },
        ])
    }
}

/// Does one step of checking the distances that the caller's own measure gives, so that no search can fail.
fn check_measured<F: Float>(
    distances: Distances<'_, F>,
    step: usize,
    exec: Exec<'_, impl Known>,
) -> Result<Step> {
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
pub struct Pairs<'a, F: Float, K> {
    norm: Norm,
    limit: F,
    slots: Slots<'a, F>,
    exec: Exec<'a, K>,
}

#[derive(Clone, Copy, Debug)]
enum Slots<'a, F: Float> {
    Grid(Grid, &'a [u64], Rows<'a, F>),
    Tree(Tree<'a, F>),
    Cells(Searcher<'a, F>),
    Scan(Rows<'a, F>),
    Given(Distances<'a, F>),
}

impl<'a, F: Float, K: Known> Pairs<'a, F, K> {
    /// How its searches run.
    #[inline(always)]
    pub fn exec(&self) -> Exec<'a, K> {
        self.exec
    }

    /// The row in `slot`, or `u32::MAX` if it holds none. No visitor hears of such a slot.
    #[inline(always)]
    pub fn row(&self, slot: usize) -> u32 {
        match &self.slots {
            Slots::Grid(grid, store, _) if self.exec.reaches::<GRID>() => grid.row(store, slot),
            Slots::Tree(tree) if self.exec.reaches::<TREE>() => tree.row(slot),
            Slots::Cells(searcher) if self.exec.reaches::<CELLS>() => searcher.row(slot),
            _ => slot as u32,
        }
    }

    /// The queries that make a task of a useful size: a multiple of [`GROUP`].
    pub fn task_slots(&self) -> usize {
        match self.slots {
            Slots::Grid(..) => GRID_TASK,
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
    ) {
        if queries.is_empty() || among.is_empty() {
            return;
        }
        let (request, exec) = (&Request { queries, among, limit: self.limit }, self.exec);
        match &self.slots {
            Slots::Grid(grid, store, points) if exec.reaches::<GRID>() => {
                grid.search((store, *points), self.norm.known(exec), request, visitor, exec);
            }
            Slots::Tree(tree) if exec.reaches::<TREE>() => {
                // A tree that stands in for cells has fewer slots.
                let [queries, among] =
                    [&request.queries, &request.among].map(|slots| overlap(slots, 0..tree.plan.rows));
                dispatch!(exec, simd => tree.known(exec).join(simd, &Request { queries, among, limit: self.limit }, visitor));
            }
            Slots::Cells(searcher) if exec.reaches::<CELLS>() => {
                searcher.join(request, visitor, scratch, exec.erased());
            }
            Slots::Scan(points) if exec.reaches::<ROWS>() && exec.reaches::<SCAN>() => {
                dispatch!(exec, simd => {
                    let (norm, points) = (self.norm.known(exec), exec.known_rows(*points));
                    scan::search(request, visitor, #[inline(always)] |a, b| norm.key(simd, points.row(a), points.row(b)));
                });
            }
            Slots::Given(distances) if exec.reaches::<DISTANCES>() => {
                scan::search(request, visitor, |a, b| distances.between(a, b));
            }
            _ => pruned(),
        }
    }
}
