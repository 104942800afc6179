//! The steps of building a dendrogram, by whichever engine suits the method and the input.

use skerry_core::{
    Algorithm, Branches, Distances, Error, Exec, Float, Input, Job, Kind, Known, Result, Shape, Source, Step,
    check, compiled_steps, const_sizes, finished, layout,
    scope::{Branch, DISTANCES, branch, pruned},
    scratch::{all_of, any_of, min},
};
use skerry_neighbors::{Metric, SpanningTree};

use super::Linkage;
use crate::{
    Dendrogram, Method,
    centroids::{
        self, BoxedCentroids, Boxes, Centroids, Points,
        members::{self, Lists, MEMBERS, Members},
        scan::{self, ScannedCentroids, Slots},
    },
    dendrogram::{Merges, assemble},
    divisive::{self, Division, Splits},
    genie::Genie,
    matrix::{
        self, Matrix, Store,
        last::{self, LastClusters, Table},
        small,
    },
    merging::{self, Counts, Links, Merging, Width},
    method::GENIE,
    pairs::{Pairs, Prepared},
    stored::{Components, Passes},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Engine {
    Spanning,
    Centroids,
    Members,
    Matrix,
    Division,
}

/// The rows of narrow inputs whose complete and average linkage need no matrix. For fewer, a matrix is quicker. More
/// would take hours, since every distance is still computed, so the size of their matrix refuses them.
const MEMBERS_ROWS: [usize; 2] = [4096, 1 << 22];

const SPANNING: Branch = branch("linkage along a spanning tree");
const SCANNED_CENTROIDS: Branch = branch("linkage of a few centroids");
const BOXED_CENTROIDS: Branch = branch("linkage of centroids in boxes");
const MATRIX: Branch = branch("linkage in a matrix");
const DIVISION: Branch = branch("linkage by division");

layout! {
    struct ScanWork<F>(shape: Shape, reducible: bool) {
        slots: [u64; Slots::<F>::len(shape)],
        points: [u64; Points::<F>::len(shape)],
        links: [u64; Links::<F>::len(shape.rows, Width::CHAIN, reducible)],
    }
}

layout! {
    struct CentroidsWork<F>(shape: Shape, reducible: bool, workers: usize) {
        boxes: [u64; Boxes::<F>::len(shape, workers)],
        points: [u64; Points::<F>::len(shape)],
        links: [u64; Links::<F>::len(shape.rows, centroids::WIDTH, reducible)],
    }
}

layout! {
    struct MembersWork<F>(shape: Shape, workers: usize) {
        centroids: [u64; CentroidsWork::<F>::len(shape, true, workers)],
        lists: [u64; Lists::len(shape.rows)],
        table: [u64; Table::<F>::len(shape.rows)],
    }
}

layout! {
    struct MatrixWork<F>(shape: Shape, metric: Metric, reducible: bool) {
        store: [u64; Store::<F>::len(shape)],
        pairs: [u64; Prepared::<F>::len(shape, metric)],
        links: [u64; Links::<F>::len(shape.rows, matrix::WIDTH, reducible)],
    }
}

layout! {
    struct DivisionWork<F>(shape: Shape, metric: Metric, workers: usize) {
        pairs: [u64; Prepared::<F>::len(shape, metric)],
        splits: [u64; Splits::<F>::len(shape.rows, workers)],
    }
}

/// How far a [`Linkage`] has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    started: bool,
    /// The rows of a matrix that have been copied from given distances, or computed for the last clusters.
    copied: usize,
    /// The clusters of that last matrix, once it is begun.
    last: usize,
    counts: Counts,
    passes: Passes,
    spanning: Option<<SpanningTree as Algorithm<f32>>::State>,
    division: divisive::Progress,
}

impl State {
    fn pairs<'a, F: Float>(
        &self,
        input: &Input<'a, F>,
        metric: Metric,
        words: &'a mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Pairs<'a, F>> {
        if self.started {
            Pairs::resume(input, metric, words)
        } else {
            Pairs::prepare(input, metric, words, exec)
        }
    }
}

impl Linkage {
    #[inline(always)]
    const fn engine(&self, shape: Shape) -> Engine {
        let has_members = self.metric.is_euclidean()
            && shape.columns <= members::MOST_COLUMNS
            && shape.rows > MEMBERS_ROWS[0]
            && shape.rows <= MEMBERS_ROWS[1];
        match (self.method, shape.kind) {
            (Method::Complete | Method::Average, Kind::Rows) if has_members => Engine::Members,
            (Method::Single | Method::Genie, _) => Engine::Spanning,
            (Method::Diana, _) => Engine::Division,
            (method, Kind::Rows) if method.is_geometric() => Engine::Centroids,
            _ => Engine::Matrix,
        }
    }

    /// The largest input within `shape` that may need no matrix.
    const fn largest_with_members(mut shape: Shape) -> Shape {
        (shape.rows, shape.columns) =
            (min(shape.rows, MEMBERS_ROWS[1]), min(shape.columns, members::MOST_COLUMNS));
        shape
    }

    pub(super) const fn engine_branches<F: Float>(&self, shape: Shape) -> Branches {
        let (merging, measuring) =
            (merging::branches(self.method.is_reducible()), self.metric.of(shape).branches());
        match self.engine(shape) {
            Engine::Spanning => {
                SpanningTree::new().metric(self.metric).branches::<F>(shape).with(SPANNING, true)
            }
            Engine::Centroids => merging
                .with(SCANNED_CENTROIDS, scan::suits(Shape::new(1, shape.columns)))
                .with(BOXED_CENTROIDS, !scan::suits(shape)),
            Engine::Matrix | Engine::Members => {
                let has_members = matches!(self.engine(Self::largest_with_members(shape)), Engine::Members);
                merging.with_all(measuring, true).with(MATRIX, true).with(MEMBERS, has_members)
            }
            Engine::Division => measuring.with(DIVISION, true),
        }
    }

    #[inline]
    pub(super) const fn engine_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let reducible = self.method.is_reducible();
        match self.engine(shape) {
            Engine::Spanning => {
                let tree = SpanningTree::new().metric(self.metric);
                let genie = if let Method::Genie = self.method { Genie::len(shape.rows) } else { 0 };
                let nested = all_of(&[
                    tree.result_len::<F>(shape),
                    any_of(&[tree.scratch_len::<F>(shape, workers), genie]),
                ]);
                let is_given = matches!(shape.kind, Kind::Distances);
                any_of(&[nested, if is_given { Components::<F>::len(shape.rows) } else { 0 }])
            }
            Engine::Centroids => any_of(&[
                ScanWork::<F>::len(scan::largest(shape), reducible),
                if scan::suits(shape) { 0 } else { CentroidsWork::<F>::len(shape, reducible, workers) },
            ]),
            engine @ (Engine::Matrix | Engine::Members) => {
                let narrow = Self::largest_with_members(shape);
                let has_members = matches!(self.engine(narrow), Engine::Members);
                let few = if let Engine::Members = engine {
                    Shape::new(MEMBERS_ROWS[0], shape.columns)
                } else {
                    shape
                };
                any_of(&[
                    MatrixWork::<F>::len(few, self.metric, reducible),
                    if has_members { MembersWork::<F>::len(narrow, workers) } else { 0 },
                ])
            }
            Engine::Division => DivisionWork::<F>::len(shape, self.metric, workers),
        }
    }

    /// Single linkage merges along the edges of a minimum spanning tree, shortest first (Gower and Ross, 1969).
    #[inline(never)]
    fn span<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, tree) = (job.input.shape(), SpanningTree::new().metric(self.metric));
        let is_genie = job.exec.reaches::<GENIE>() && self.method == Method::Genie;
        let (stored, merges) = (stored(job).filter(|_| !is_genie), Merges::carve(job.result, shape.rows));
        if let Some(distances) = stored {
            Components::carve(job.scratch, shape.rows).advance(
                &mut state.passes,
                distances,
                merges,
                job.exec,
            );
            return Ok(progress("merging", state.passes.merges, shape.rows));
        }
        let (result, scratch) = tree.split(job.input, job.scratch);
        let fit = finished!(tree.step_inside(&mut state.spanning, job.input, (result, scratch), job.exec));
        if is_genie {
            Genie::carve(scratch, shape.rows).merge(
                (fit.edges(), fit.weights()),
                self.gini_threshold,
                merges,
            );
            return Ok(Step::Done);
        }
        merges.pairs.copy_from_slice(fit.edges());
        merges.keys.copy_from_slice(fit.weights());
        Ok(Step::Done)
    }

    #[inline(never)]
    fn merge_scanned<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, method, exec) =
            (job.exec.known_rows(job.input.rows()?), self.method.known(job.exec), job.exec);
        let (shape, width) = (Shape::new(rows.len(), rows.columns()), Width::CHAIN);
        let work = ScanWork::<F>::carve(job.scratch, shape, method.is_reducible());
        let mut links = Links::carve(work.links, shape.rows, width, method.is_reducible());
        let (centroids, slots) =
            (Centroids::new(work.points, shape, method), Slots::carve(work.slots, shape));
        let clusters =
            &mut ScannedCentroids { centroids, slots, live: shape.rows - state.counts.merges, exec };
        if !state.started {
            clusters.centroids.start(rows, job.input.weights);
            clusters.start();
            state.counts = links.start(0..shape.rows as u32);
            return Ok(Step::running("merging", 0, shape.rows - 1));
        }
        let (unit, merges) = (clusters.centroids.unit(), Merges::carve(job.result, shape.rows));
        Merging { links, merges, counts: &mut state.counts, clusters, width }.step(method, unit, exec)
    }

    #[inline(never)]
    fn merge_boxed<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, method, exec, width) =
            (job.input.shape(), self.method.known(job.exec), job.exec, centroids::WIDTH);
        let work = CentroidsWork::<F>::carve(job.scratch, shape, method.is_reducible(), exec.workers());
        let mut centroids = Centroids::new(work.points, shape, method);
        let boxes = Boxes::carve(work.boxes, shape, exec.workers());
        let mut links = Links::carve(work.links, shape.rows, width, method.is_reducible());
        if !state.started {
            centroids.start(job.input.rows()?, job.input.weights);
            state.counts = links.start(BoxedCentroids::start(centroids, boxes, exec).order());
            return Ok(Step::running("merging", 0, shape.rows - 1));
        }
        let (unit, merges) = (centroids.unit(), Merges::carve(job.result, shape.rows));
        let clusters = &mut BoxedCentroids::resume(centroids, boxes, exec);
        Merging { links, merges, counts: &mut state.counts, clusters, width }.step(method, unit, exec)
    }

    /// Merges small clusters by their [`members`], and the [`last`] ones in a matrix.
    #[inline(never)]
    fn merge_members<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, shape, exec, width) = (job.input.rows()?, job.input.shape(), job.exec, centroids::WIDTH);
        let work = MembersWork::<F>::carve(job.scratch, shape, exec.workers());
        let mut members = Members { lists: Lists::carve(work.lists, shape.rows), rows, method: self.method };
        let CentroidsWork { boxes, points, links, .. } =
            CentroidsWork::<F>::carve(work.centroids, shape, true, exec.workers());
        let (mut centroids, boxes) =
            (Centroids::new(points, shape, Method::Centroid), Boxes::carve(boxes, shape, exec.workers()));
        let (mut links, merges) =
            (Links::carve(links, shape.rows, width, true), Merges::carve(job.result, shape.rows));
        let (live, few, counts) =
            (shape.rows - state.counts.merges, last::most_clusters(shape.rows), &mut state.counts);
        if !state.started {
            members.start();
            centroids.start(rows, None);
            *counts = links.start(BoxedCentroids::start(centroids, boxes, exec).order());
        } else if live > few {
            let clusters = &mut BoxedCentroids::resume(centroids, boxes, exec);
            clusters.members = Some(members);
            Merging { links, merges, counts, clusters, width }.advance(true, few, exec)?;
        } else {
            let clusters = &mut LastClusters { table: Table::carve(work.table, shape.rows), members, exec };
            state.last = state.last.max(live);
            if state.copied == state.last {
                // As under Ward's method, keys are squares.
                return Merging { links, merges, counts, clusters, width }.step(Method::Ward, F::ONE, exec);
            }
            state.copied = clusters.fill(state.copied, live);
            return Ok(Step::running("distances", state.copied, live));
        }
        Ok(Step::running("merging", state.counts.merges, shape.rows - 1))
    }

    #[inline(never)]
    fn merge_in_matrix<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (Self { method, metric, .. }, shape, exec, width) =
            (*self, job.input.shape(), job.exec, matrix::WIDTH);
        let method = method.known(exec);
        let work = MatrixWork::<F>::carve(job.scratch, shape, metric, method.is_reducible());
        let (store, mut links) = (
            Store::carve(work.store, shape),
            Links::carve(work.links, shape.rows, width, method.is_reducible()),
        );
        let pairs = state.pairs(&job.input, metric, work.pairs, exec)?;
        let clusters = &mut Matrix { store, pairs, method, merges: state.counts.merges, exec };
        if !state.started {
            clusters.start();
            state.counts = links.start(0..shape.rows as u32);
            return Ok(Step::running("merging", 0, shape.rows - 1));
        } else if exec.reaches::<DISTANCES>() && shape.kind == Kind::Distances && state.copied < shape.rows {
            state.copied = clusters.copy_rows(state.copied)?;
            return Ok(Step::running("distances", state.copied, shape.rows));
        }
        let merges = Merges::carve(job.result, shape.rows);
        Merging { links, merges, counts: &mut state.counts, clusters, width }.step(method, F::ONE, exec)
    }

    #[inline(never)]
    fn divide<F: Float>(&self, state: &mut State, job: &mut Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, exec) = (job.input.shape(), job.exec);
        let work = DivisionWork::<F>::carve(job.scratch, shape, self.metric, exec.workers());
        let pairs = state.pairs(&job.input, self.metric, work.pairs, exec)?;
        let (work, merges) =
            (Splits::carve(work.splits, shape.rows, exec.workers()), Merges::carve(job.result, shape.rows));
        let mut division = Division { work, pairs, merges, exec };
        if !state.started {
            division.start();
            return Ok(Step::running("splitting", 0, shape.rows - 1));
        }
        division.advance(&mut state.division)?;
        Ok(progress("splitting", state.division.splits, shape.rows))
    }
}

impl<F: Float> Merging<'_, F> {
    /// Does some merges. After the last, squared keys become heights in so large a `unit`.
    #[inline(always)]
    fn step(mut self, method: Method, unit: F, exec: Exec<'_, impl Known>) -> Result<Step> {
        self.advance(method.is_reducible(), 1, exec)?;
        let step = progress("merging", self.counts.merges, self.links.keys.len());
        if step == Step::Done && method.is_geometric() {
            to_heights(self.merges.keys, unit);
        }
        Ok(step)
    }
}

impl<F: Float> Algorithm<F> for Linkage {
    type State = State;
    type Fit<S: AsRef<[u64]>> = Dendrogram<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Linkage);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        input.refuse_start()?;
        self.metric.check_input(input)?;
        if self.method == Method::Genie {
            check::range("gini_threshold", self.gini_threshold, 0.0, 1.0)?;
        }
        if self.method.is_geometric() && !self.metric.is_euclidean() {
            return Err(Error::Unsupported(
                "ward, centroid and median linkage need the Euclidean metric: average linkage takes any",
            ));
        } else if input.weights.is_some() && (self.method != Method::Ward || input.rows().is_err()) {
            return Err(Error::Unsupported("only ward linkage of rows takes sample weights"));
        }
        Ok(State::default())
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        input.check_values(exec)?;
        if let Some(row) =
            input.weights.and_then(|weights| weights.iter().position(|&weight| weight == F::ZERO))
        {
            return Err(Error::InvalidRow { row, expected: "a weight above 0" });
        }
        match input.source {
            Source::Distances(distances) if exec.reaches::<DISTANCES>() && self.method.is_geometric() => {
                check_spread(distances)
            }
            _ => Ok(()),
        }
    }

    fn scratch_refusal(&self, shape: Shape, workers: usize) -> Option<Error> {
        let bytes = (self.scratch_len::<F>(shape, workers) as u64).saturating_mul(8);
        (self.engine(shape) == Engine::Matrix).then_some(Error::MatrixTooLarge { bytes })
    }

    fn advance(&self, state: &mut State, mut job: Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, exec) = (job.input.shape(), job.exec);
        let small = stored(&job)
            .filter(|distances| distances.len() <= small::MOST_ROWS && self.method != Method::Genie);
        let step = match (self.engine(shape), small) {
            (Engine::Division, _) if exec.reaches::<DIVISION>() => self.divide(state, &mut job),
            (_, Some(distances)) => small::merge_all(self.method, distances, &mut job).map(|()| Step::Done),
            (Engine::Spanning, _) if exec.reaches::<SPANNING>() => self.span(state, &mut job),
            (Engine::Centroids, _) if exec.reaches::<SCANNED_CENTROIDS>() && scan::suits(shape) => {
                self.merge_scanned(state, &mut job)
            }
            (Engine::Centroids, _) if exec.reaches::<BOXED_CENTROIDS>() => self.merge_boxed(state, &mut job),
            (Engine::Members, _) if exec.reaches::<MEMBERS>() => self.merge_members(state, &mut job),
            (Engine::Matrix, _) if exec.reaches::<MATRIX>() => self.merge_in_matrix(state, &mut job),
            _ => pruned(),
        }?;
        state.started = true;
        if step == Step::Done {
            assemble::<F>(job.result, shape.rows, self.method.is_reducible(), job.scratch);
        }
        Ok(step)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &State, shape: Shape, storage: S) -> Dendrogram<F, S> {
        Dendrogram::new(shape.rows, storage)
    }
}

fn stored<'a, F: Float>(job: &Job<'a, F, impl Known>) -> Option<Distances<'a, F>> {
    match job.input.source {
        Source::Distances(distances) if job.exec.reaches::<DISTANCES>() && distances.is_stored() => {
            Some(distances)
        }
        _ => None,
    }
}

fn progress(stage: &'static str, merges: usize, rows: usize) -> Step {
    if merges == rows - 1 { Step::Done } else { Step::running(stage, merges, rows - 1) }
}

/// Turns squared `keys` into heights, in so large a `unit`.
pub(crate) fn to_heights<F: Float>(keys: &mut [F], unit: F) {
    keys.iter_mut().for_each(|key| *key = key.max(F::ZERO).sqrt() * unit);
}

/// Checks that distances which are to be squared are all 0, or large enough somewhere.
fn check_spread<F: Float>(distances: Distances<'_, F>) -> Result<()> {
    let mut differ = false;
    for a in 0..distances.len() {
        for b in a + 1..distances.len() {
            let distance = distances.checked(a, b)?;
            if distance >= F::SMALLEST_SPREAD {
                return Ok(());
            }
            differ |= distance > F::ZERO;
        }
    }
    if differ { Err(Error::SpreadTooSmall { limit: F::SMALLEST_SPREAD.as_f64() }) } else { Ok(()) }
}
