//! Taking rows one by one, each time the one that is nearest to those taken.

use core::ops::Range;

use skerry_core::{
    Branches, Distances, Exec, Float, Input, Kind, Known, Result, Rows, Shape, Source, layout,
    scratch::any_of,
};
use skerry_kernels::dispatch;

use crate::{
    Metric,
    best::NO_ROW,
    method::{Method, TREE},
    norm::{Keys, Norm},
    points,
    rounding::{self, Candidate, Rounding, Ties},
    tree::{self, Tree, frontier::Waiting},
};

/// The values that one task of a scan compares.
const TASK_VALUES: usize = 1 << 16;

layout! {
    struct Work<F>(frontier: &Frontier) {
        points: [F; points::compact_len::<F>(frontier.metric, frontier.shape.rows, frontier.shape.columns)],
        /// Each row's [`Rounding`], and the greatest.
        roundings: [F; frontier.shape.rows],
        coarsest: [F; 1],
        tree: [u64; if frontier.has_tree() { tree::Store::<F>::len(frontier.largest_tree::<F>()) } else { 0 }],
        waiting: [u64; any_of(&[
            List::<F>::len(frontier.shape.rows),
            if frontier.has_tree() { Waiting::<F>::len(frontier.largest_tree::<F>()) } else { 0 },
            if frontier.has_tree() { tree::build::scratch_len(frontier.largest_tree::<F>()) } else { 0 },
        ])],
    }
}

layout! {
    /// The rows of a scan that are not taken yet, at the front, in no order.
    struct List<F>(rows: usize) {
        rows: [u32; rows],
        /// Each one's best offer: its distance, its key and the row that made it.
        distances: [F; rows],
        keys: [F; rows],
        sources: [u32; rows],
    }
}

/// A row that has been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Taken<F> {
    /// Its number.
    pub row: usize,
    /// The earliest row to make its best offer, but for rounding, and that offer, if it had one.
    pub offer: Option<(usize, F)>,
    #[doc(hidden)]
    pub rounding: Rounding<F>,
}

/// What a taken row offers the others.
#[derive(Clone, Copy)]
pub(crate) struct Offer<F> {
    metric: Metric,
    source: u32,
    rounding: Rounding<F>,
    /// The least distance that it offers, and the greatest key with that distance.
    floor: F,
    pub floor_key: F,
    /// The greatest key that it offers.
    pub limit: F,
}

impl<F: Float> Offer<F> {
    /// Makes the offer to a row with this `key`, whose best so far is `best`.
    #[inline(always)]
    pub fn make(&self, key: F, (distance, best_key, source): (&mut F, &mut F, &mut u32)) {
        if key <= self.limit && key.max(self.floor_key) < *best_key {
            *best_key = key.max(self.floor_key);
            let offered = self.metric.distance(key).max(self.floor);
            if self.rounding.exceeds(*distance, offered) {
                *source = self.source;
            }
            *distance = offered.min(*distance);
        }
    }
}

/// The dimensions of a walk in the manner of Prim's algorithm, as OPTICS makes: each row that is taken offers
/// the others their distance from it, and the row with the least offer is taken next, the earliest among equals.
/// Offers count as equal if rounding the coordinates can explain their difference.
///
/// Narrow rows, and many wider ones, wait in a k-d tree, so that an offer passes by those that it cannot improve.
#[derive(Clone, Copy, Debug)]
pub struct Frontier {
    metric: Metric,
    shape: Shape,
}

impl Frontier {
    /// For an input of `shape` under `metric`, which given distances ignore.
    pub const fn new(metric: Metric, shape: Shape) -> Self {
        Self { metric: metric.of(shape), shape }
    }

    /// The code that an input of this shape, or one with fewer rows, reaches.
    pub const fn branches(&self) -> Branches {
        self.metric
            .branches()
            .with(TREE, self.uses_tree())
            .with_all(Method::wide_branches(self.metric, self.shape), true)
    }

    /// The words of scratch, which must be kept from building to the end of the walk.
    pub const fn scratch_len<F: Float>(&self) -> usize {
        Work::<F>::len(self)
    }

    /// The steps of [`build`](Self::build).
    pub const fn build_steps(&self) -> usize {
        if self.uses_tree() { tree::build::steps(self.shape.rows) } else { 1 }
    }

    /// Does step number `step` of preparing the walk.
    ///
    /// # Errors
    /// If the metric cannot measure a row.
    pub fn build<F: Float>(
        &self,
        step: usize,
        input: &Input<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let work = Work::<F>::carve(scratch, self);
        if step == 0 {
            work.roundings.fill(F::ZERO);
            if let Source::Rows(rows) = input.source {
                points::prepare_compact(self.metric, rows, work.points, exec)?;
                rounding::measure(self.metric, rows, work.roundings);
            }
            work.coarsest[0] = work.roundings.iter().fold(F::ZERO, |most, &own| most.max(own));
        }
        if !(exec.reaches::<TREE>() && self.uses_tree()) {
            let list = List::<F>::carve(work.waiting, self.shape.rows);
            list.rows.iter_mut().zip(0..).for_each(|(row, number)| *row = number);
            [list.distances, list.keys].into_iter().for_each(|values| values.fill(F::INFINITY));
            list.sources.fill(NO_ROW);
            return Ok(());
        }
        let points = points::view(self.metric, input.rows()?, work.points);
        tree::build::advance(step, points, (work.tree, work.waiting), exec);
        if step + 1 == self.build_steps() {
            let plan = self.largest_tree::<F>();
            Waiting::<F>::carve(work.waiting, plan).clear(&Tree::new(plan, self.metric.norm(), work.tree));
        }
        Ok(())
    }

    /// Takes the rows whose numbers in the walk are `turns`. `visit` hears of each, and answers with the least
    /// distance that it is to offer. No offer is beyond `radius`. Given distances must have been checked.
    ///
    /// # Errors
    /// If a distance from your own measure is negative, not finite or too large.
    #[inline(never)]
    pub fn walk<F: Float>(
        &self,
        turns: Range<usize>,
        radius: F,
        (input, scratch): (&Input<'_, F>, &mut [u64]),
        exec: Exec<'_, impl Known>,
        visit: &mut dyn FnMut(Taken<F>) -> F,
    ) -> Result<()> {
        let (metric, work) = (self.metric.known(exec), Work::<F>::carve(scratch, self));
        let (limit, ties) = (metric.key_within(radius), Ties::new(work.roundings, work.coarsest[0]));
        let mut announce = |row: u32, source: u32, distance: F| {
            let offer = (source != NO_ROW).then_some((source as usize, distance));
            let rounding = ties.rounding(row);
            let floor = visit(Taken { row: row as usize, offer, rounding });
            (floor <= radius).then(|| Offer {
                metric,
                source: row,
                rounding,
                floor,
                floor_key: metric.key_within(floor),
                limit,
            })
        };
        let samples = match input.source {
            Source::Distances(distances) => Samples::Given(distances),
            _ => Samples::Points(points::view_compact(metric, input.rows()?, work.points)),
        };
        if exec.reaches::<TREE>() && self.uses_tree() {
            let plan = self.largest_tree::<F>();
            let (tree, mut waiting) =
                (Tree::new(plan, metric.norm(), work.tree), Waiting::carve(work.waiting, plan));
            dispatch!(exec, simd => for _ in turns {
                waiting.take(simd, &tree, &ties, &mut announce);
            });
        } else {
            let mut list = List::carve(work.waiting, self.shape.rows);
            for waiting in turns.map(|turn| self.shape.rows - turn) {
                let (row, source, distance) = list.take(waiting, &ties);
                announce(row, source, distance)
                    .inspect(|offer| list.offer(waiting - 1, offer, samples, exec));
            }
        }
        Ok(())
    }

    const fn columns(&self) -> usize {
        self.metric.point_columns(self.shape.columns)
    }

    const fn has_tree(&self) -> bool {
        matches!(self.shape.kind, Kind::Rows) && self.shape.rows > Method::FEW_ROWS
    }

    const fn uses_tree(&self) -> bool {
        let is_narrow = matches!(Method::choose(self.metric, self.columns()), Method::Tree);
        self.has_tree()
            && (is_narrow || Method::allows_wide_tree(self.metric, self.shape.rows, self.columns()))
    }

    const fn largest_tree<F: Float>(&self) -> tree::Plan {
        Method::largest_tree::<F>(self.metric, self.shape.rows, self.columns())
    }
}

#[derive(Clone, Copy)]
enum Samples<'a, F> {
    Points((Rows<'a, F>, Norm)),
    Given(Distances<'a, F>),
}

impl<F: Float> List<'_, F> {
    /// Removes the best of the first so many `waiting` rows, and returns it, its source and its distance.
    fn take(&mut self, waiting: usize, ties: &Ties<'_, F>) -> (u32, u32, F) {
        let all = self.distances.iter().zip(&self.rows[..waiting]).enumerate();
        let first = Candidate { row: self.rows[0], distance: self.distances[0], place: 0 };
        let at = ties.choose(first, all.map(|(place, (&distance, &row))| Candidate { row, distance, place }));
        let (taken, last) = ((self.rows[at], self.sources[at], self.distances[at]), waiting - 1);
        (self.rows[at], self.sources[at]) = (self.rows[last], self.sources[last]);
        (self.distances[at], self.keys[at]) = (self.distances[last], self.keys[last]);
        taken
    }

    fn offer(
        &mut self,
        waiting: usize,
        offer: &Offer<F>,
        samples: Samples<'_, F>,
        exec: Exec<'_, impl Known>,
    ) {
        let from = offer.source as usize;
        let size = TASK_VALUES.div_ceil(if let Samples::Points((points, _)) = samples {
            points.columns()
        } else {
            32
        });
        let bests = self
            .distances
            .chunks_mut(size)
            .zip(self.keys.chunks_mut(size))
            .zip(self.sources.chunks_mut(size));
        exec.for_each(self.rows[..waiting].chunks(size).zip(bests), |(rows, ((distances, keys), sources))| {
            dispatch!(exec, simd => for (((&row, distance), best_key), source) in rows.iter().zip(distances).zip(keys).zip(sources) {
                if offer.floor_key < *best_key {
                    let key = match samples {
                        Samples::Points((points, norm)) => norm.known(exec).key(simd, points.row(from), points.row(row as usize)),
                        Samples::Given(distances) => distances.between(from, row as usize).abs(),
                    };
                    offer.make(key, (distance, best_key, source));
                }
            });
        });
    }
}
