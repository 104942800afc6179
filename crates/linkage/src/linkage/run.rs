//! The steps of building a dendrogram, by whichever engine suits the method and the input.

use skerry_core::{
    Algorithm, Distances, Error, Exec, Float, Input, Job, Kind, Known, Result, Shape, Source, Step,
    compiled_steps, const_sizes, layout,
    scratch::{all_of, any_of},
};
use skerry_neighbors::{Metric, SpanningTree};

use super::Linkage;
use crate::{
    Dendrogram, Method,
    centroids::{self, BoxedCentroids, Boxes, Centroids, Points},
    dendrogram::{Merges, assemble},
    divisive::{self, Division, Splits},
    matrix::{self, Matrix, Store, small},
    merging::{Counts, Links, Merging},
    pairs::{Pairs, Prepared},
    stored::{Components, Passes},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Engine {
    Spanning,
    Centroids,
    Matrix,
    Division,
}

layout! {
    struct CentroidsWork<F>(shape: Shape, workers: usize) {
        boxes: [u64; Boxes::<F>::len(shape, workers)],
        points: [u64; Points::<F>::len(shape)],
        links: [u64; Links::<F>::len(shape.rows, centroids::WIDTH)],
    }
}

layout! {
    struct MatrixWork<F>(shape: Shape, metric: Metric) {
        store: [u64; Store::<F>::len(shape)],
        pairs: [u64; Prepared::<F>::len(shape, metric)],
        links: [u64; Links::<F>::len(shape.rows, matrix::WIDTH)],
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
    /// The rows of given distances that have been copied into the matrix.
    copied: usize,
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
        exec: Exec<'_>,
    ) -> Result<Pairs<'a, F>> {
        if self.started {
            Pairs::resume(input, metric, words)
        } else {
            Pairs::prepare(input, metric, words, exec)
        }
    }
}

impl Linkage {
    const fn engine(&self, kind: Kind) -> Engine {
        match (self.method, kind) {
            (Method::Single, _) => Engine::Spanning,
            (Method::Diana, _) => Engine::Division,
            (method, Kind::Rows) if method.is_geometric() => Engine::Centroids,
            _ => Engine::Matrix,
        }
    }

    pub(super) const fn engine_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        match self.engine(shape.kind) {
            Engine::Spanning => {
                let tree = SpanningTree::new().metric(self.metric);
                let nested = all_of(&[tree.result_len::<F>(shape), tree.scratch_len::<F>(shape, workers)]);
                any_of(&[nested, Components::<F>::len(shape.rows)])
            }
            Engine::Centroids => CentroidsWork::<F>::len(shape, workers),
            Engine::Matrix => MatrixWork::<F>::len(shape, self.metric),
            Engine::Division => DivisionWork::<F>::len(shape, self.metric, workers),
        }
    }

    /// Single linkage merges along the edges of a minimum spanning tree, shortest first (Gower and Ross, 1969).
    #[inline(never)]
    fn span<F: Float>(&self, state: &mut State, job: &mut Job<'_, F>) -> Result<Step> {
        let (shape, tree) = (job.input.shape(), SpanningTree::new().metric(self.metric));
        let merges = Merges::carve(job.result, shape.rows);
        if let Some(distances) = stored(&job.input) {
            Components::carve(job.scratch, shape.rows).advance(
                &mut state.passes,
                distances,
                merges,
                job.exec,
            );
            return Ok(progress("merging", state.passes.merges, shape.rows));
        }
        let (result, scratch) = job.scratch.split_at_mut(tree.result_len::<F>(shape));
        let nested = Job { input: job.input, result: &mut *result, scratch, exec: job.exec };
        let (step, spanning) = tree.begin_or_advance(&mut state.spanning, nested)?;
        if step == Step::Done {
            let fit = Algorithm::<F>::conclude(&tree, &spanning, shape, result);
            merges.pairs.copy_from_slice(fit.edges());
            merges.keys.copy_from_slice(fit.weights());
        }
        Ok(step)
    }

    #[inline(never)]
    fn merge_centroids<F: Float>(&self, state: &mut State, job: &mut Job<'_, F>) -> Result<Step> {
        let (shape, exec, width) = (job.input.shape(), job.exec, centroids::WIDTH);
        let work = CentroidsWork::<F>::carve(job.scratch, shape, exec.workers());
        let mut centroids = Centroids::new(work.points, shape, self.method);
        let (boxes, mut links) =
            (Boxes::carve(work.boxes, shape, exec.workers()), Links::carve(work.links, shape.rows, width));
        if !state.started {
            centroids.start(job.input.rows()?, job.input.weights);
            state.counts = links.start(BoxedCentroids::start(centroids, boxes, exec).members());
            return Ok(Step::running("merging", 0, shape.rows - 1));
        }
        let (unit, merges) = (centroids.unit(), Merges::carve(job.result, shape.rows));
        let clusters = &mut BoxedCentroids::resume(centroids, boxes, exec);
        Merging { links, merges, counts: &mut state.counts, clusters, width }
            .advance(self.method.is_reducible())?;
        if state.counts.merges == shape.rows - 1 {
            to_heights(Merges::carve(job.result, shape.rows).keys, unit);
        }
        Ok(progress("merging", state.counts.merges, shape.rows))
    }

    #[inline(never)]
    fn merge_in_matrix<F: Float>(&self, state: &mut State, job: &mut Job<'_, F>) -> Result<Step> {
        let (Self { method, metric }, shape, exec, width) =
            (*self, job.input.shape(), job.exec, matrix::WIDTH);
        let work = MatrixWork::<F>::carve(job.scratch, shape, metric);
        let (store, mut links) =
            (Store::carve(work.store, shape), Links::carve(work.links, shape.rows, width));
        let pairs = state.pairs(&job.input, metric, work.pairs, exec)?;
        let clusters = &mut Matrix { store, pairs, method, merges: state.counts.merges, exec };
        if !state.started {
            clusters.start();
            state.counts = links.start(0..shape.rows as u32);
            return Ok(Step::running("merging", 0, shape.rows - 1));
        } else if shape.kind == Kind::Distances && state.copied < shape.rows {
            state.copied = clusters.copy_rows(state.copied)?;
            return Ok(Step::running("distances", state.copied, shape.rows));
        }
        let merges = Merges::carve(job.result, shape.rows);
        Merging { links, merges, counts: &mut state.counts, clusters, width }
            .advance(method.is_reducible())?;
        if state.counts.merges == shape.rows - 1 && method.is_geometric() {
            to_heights(Merges::carve(job.result, shape.rows).keys, F::ONE);
        }
        Ok(progress("merging", state.counts.merges, shape.rows))
    }

    #[inline(never)]
    fn divide<F: Float>(&self, state: &mut State, job: &mut Job<'_, F>) -> Result<Step> {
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

impl<F: Float> Algorithm<F> for Linkage {
    type State = State;
    type Fit<S: AsRef<[u64]>> = Dendrogram<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Linkage);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        input.refuse_start()?;
        self.metric.check_input(input)?;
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
        let exec = exec.erased();
        input.check_values(exec)?;
        if let Some(row) =
            input.weights.and_then(|weights| weights.iter().position(|&weight| weight == F::ZERO))
        {
            return Err(Error::InvalidRow { row, expected: "a weight above 0" });
        }
        match input.source {
            Source::Distances(distances) if self.method.is_geometric() => check_spread(distances),
            _ => Ok(()),
        }
    }

    fn scratch_refusal(&self, shape: Shape, workers: usize) -> Option<Error> {
        let bytes = (self.scratch_len::<F>(shape, workers) as u64).saturating_mul(8);
        (self.engine(shape.kind) == Engine::Matrix).then_some(Error::MatrixTooLarge { bytes })
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        let mut job = job.erased();
        let shape = job.input.shape();
        let small = stored(&job.input).filter(|distances| distances.len() <= small::MOST_ROWS);
        let step = match (self.engine(shape.kind), small) {
            (Engine::Division, _) => self.divide(state, &mut job),
            (_, Some(distances)) => small::merge_all(self.method, distances, &mut job).map(|()| Step::Done),
            (Engine::Spanning, _) => self.span(state, &mut job),
            (Engine::Centroids, _) => self.merge_centroids(state, &mut job),
            (Engine::Matrix, _) => self.merge_in_matrix(state, &mut job),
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

fn stored<'a, F: Float>(input: &Input<'a, F>) -> Option<Distances<'a, F>> {
    match input.source {
        Source::Distances(distances) if distances.is_stored() => Some(distances),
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
