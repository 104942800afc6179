//! The steps of a UMAP run: the index, the graph, the start and the epochs.

use skerry_affinities::{
    Atlas, Directed, Lists, SpectralEmbedding, StartState, Symmetric, SymmetricRef, symmetrize,
};
use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Shape, Step, const_sizes, layout,
    scratch::{all_of, any_of, product, take, words},
};
use skerry_neighbors::Index;

use crate::{
    Umap, UmapFit, curve::Curve, density::input_radii, optimizer::Optimizer, start::lay_out_components,
};

/// The passes or epochs of one step, after which the map is copied out.
const MOVES_PER_STEP: usize = 4;

layout! {
    /// Until the graph is symmetric. The search lies where the graph's other half will.
    struct Early<F>(umap: &Umap, shape: Shape, workers: usize) {
        radii: [F; if umap.is_densmap() { shape.rows } else { 0 }],
        directed: [u64; Directed::<F>::len(shape.rows, umap.k(shape))],
        lists: [u64; umap.lists(shape).result_len::<F>(shape)],
        search: [u64; any_of(&[umap.lists(shape).scratch_len::<F>(shape, workers), words::<F>(shape.rows)])],
    }
}

layout! {
    /// From then on. Each later stage has the `rest` to itself.
    struct Late<F>(umap: &Umap, shape: Shape, workers: usize) {
        radii: [F; if umap.is_densmap() { shape.rows } else { 0 }],
        graph: [u64; Symmetric::<F>::len(shape.rows, umap.k(shape))],
        rest: [u64; any_of(&[
            umap.starter().scratch_len::<F>(shape, workers),
            spectral_len::<F>(umap, shape),
            Optimizer::<F>::len(umap, shape.rows, umap.k(shape), workers),
        ])],
    }
}

/// The spectral start's result, and then its scratch, which is more than laying out the components needs.
const fn spectral_len<F: Float>(umap: &Umap, shape: Shape) -> usize {
    let Some(spectral) = umap.spectral(shape) else { return 0 };
    let graph = Shape::graph(shape.rows, product(&[2, shape.rows, umap.k(shape)]));
    all_of(&[spectral.result_len::<F>(graph), spectral.scratch_len::<F>(graph, 1)])
}

pub(crate) const fn scratch_len<F: Float>(umap: &Umap, shape: Shape, workers: usize) -> usize {
    let index = umap.finder.index_scratch_len::<F>(shape, workers);
    any_of(&[index, Early::<F>::len(umap, shape, workers), Late::<F>::len(umap, shape, workers)])
}

#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Index,
    Search,
    Weigh,
    Start,
    Spectral(Option<<SpectralEmbedding as Algorithm<F>>::State>),
    Load,
    Smooth,
    Epochs,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage<F>,
    index: Option<<Index as Algorithm<F>>::State>,
    lists: <Lists as Algorithm<F>>::State,
    start: StartState<F>,
    curve: Curve<F>,
    /// The passes of smoothing and the epochs so far, and the epochs alone.
    moves: usize,
    epochs: usize,
}

impl<F: Float> Algorithm<F> for Umap {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = UmapFit<F, S>;

    const_sizes!(F);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let shape = input.shape();
        self.check(shape)?;
        Ok(State {
            stage: Stage::Index,
            lists: self.lists(shape).begin(input)?,
            index: self.index().map(|index| index.begin(&input.source.into())).transpose()?,
            start: self.starter().begin(input)?,
            curve: Curve::default(),
            moves: 0,
            epochs: 0,
        })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let mut job = job.erased();
        let (shape, job) = (job.input.shape(), &mut job);
        let (step, next) = match &mut state.stage {
            Stage::Index => (self.build_index(state, job)?, Stage::Search),
            Stage::Search => (self.search_neighbors(state, job)?, Stage::Weigh),
            Stage::Weigh => {
                self.build_graph(state, job);
                (Step::Done, Stage::Start)
            }
            Stage::Start => {
                let rest = Late::<F>::carve(job.scratch, self, shape, job.exec.workers()).rest;
                let positions = self.atlas(job.result, shape).positions;
                let next = if job.input.start.is_some() { Stage::Load } else { Stage::Spectral(None) };
                (self.starter().advance(&mut state.start, &job.input, positions, rest, job.exec)?, next)
            }
            Stage::Spectral(inner) => (self.embed(inner, job)?, Stage::Load),
            Stage::Load | Stage::Smooth | Stage::Epochs => return Ok(self.optimize(state, job)),
        };
        if step != Step::Done {
            return Ok(step);
        }
        state.stage = next;
        Ok(Step::running(
            if matches!(next, Stage::Search | Stage::Weigh) { "neighbours" } else { "start" },
            0,
            1,
        ))
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        matches!(state.stage, Stage::Epochs)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> UmapFit<F, S> {
        UmapFit { options: *self, shape, curve: state.curve, epochs: state.epochs, storage }
    }
}

impl Umap {
    fn atlas<'a, F: Float>(&self, result: &'a mut [u64], shape: Shape) -> Atlas<'a, F> {
        Atlas::carve(result, shape.rows, self.dimensions, self.finder.index_len::<F>(shape))
    }

    /// A step of building the index, if the model is kept.
    #[inline(never)]
    fn build_index<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Result<Step> {
        let result = self.atlas::<F>(job.result, job.input.shape()).index;
        let inner = Job { input: job.input.source.into(), result, scratch: job.scratch, exec: job.exec };
        self.index()
            .zip(state.index.as_mut())
            .map_or(Ok(Step::Done), |(index, state)| index.advance(state, inner))
    }

    #[inline(never)]
    fn search_neighbors<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Result<Step> {
        let (shape, exec) = (job.input.shape(), job.exec);
        let Early { lists, search, .. } = Early::<F>::carve(job.scratch, self, shape, exec.workers());
        self.lists(shape)
            .advance(&mut state.lists, Job { input: job.input, result: lists, scratch: search, exec })
    }

    #[inline(never)]
    fn build_graph<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) {
        let (shape, exec, fuzzy_set) = (job.input.shape(), job.exec, self.fuzzy_set());
        let (rows, k) = (shape.rows, self.k(shape));
        let mut early = Early::<F>::carve(job.scratch, self, shape, exec.workers());
        let found = self.lists(shape).conclude(&state.lists, shape, &*early.lists);
        let (neighbors, mut directed) =
            (found.neighbors(&job.input), Directed::carve(early.directed, rows, k));
        fuzzy_set.weigh(neighbors, &mut directed, exec);
        if self.is_densmap() {
            input_radii(
                neighbors,
                &directed,
                fuzzy_set.combiner(),
                early.radii,
                take(&mut early.search, rows),
            );
        }
        let graph = Late::<F>::carve(job.scratch, self, shape, exec.workers()).graph;
        symmetrize::<F>(graph, rows, k, fuzzy_set.combiner(), exec);
        Atlas::<F>::clear(job.result, rows, self.dimensions);
        state.curve = Curve::fit(self.min_dist, self.spread);
    }

    /// A step of the spectral start, if there is one. The last moves the positions.
    #[inline(never)]
    fn embed<F: Float>(
        &self,
        state: &mut Option<<SpectralEmbedding as Algorithm<F>>::State>,
        job: &mut Job<'_, F>,
    ) -> Result<Step> {
        let (shape, exec) = (job.input.shape(), job.exec);
        let Some(spectral) = self.spectral(shape) else { return Ok(Step::Done) };
        let late = Late::<F>::carve(job.scratch, self, shape, exec.workers());
        let symmetric = SymmetricRef::<F>::carve(late.graph, shape.rows, self.k(shape));
        let input = Input::from(symmetric.graph());
        let (result, mut scratch) = late.rest.split_at_mut(spectral.result_len::<F>(input.shape()));
        let (step, state) = spectral.begin_or_advance(state, Job { input, result, scratch, exec })?;
        if step == Step::Done {
            let fit = spectral.conclude(&state, input.shape(), &*result);
            let positions = self.atlas(job.result, shape).positions;
            lay_out_components(&fit, symmetric.locality().order, positions, take(&mut scratch, shape.rows));
        }
        Ok(step)
    }

    #[inline(never)]
    fn optimize<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Step {
        let (shape, exec) = (job.input.shape(), job.exec);
        let map = self.atlas(job.result, shape).positions;
        let (rows, k) = (shape.rows, self.k(shape));
        let late = Late::<F>::carve(job.scratch, self, shape, exec.workers());
        let symmetric = SymmetricRef::<F>::carve(late.graph, rows, k);
        let (passes, epochs) = (self.smoothing_passes(&job.input), self.epochs_for(rows));
        let passes_left = passes.saturating_sub(state.moves);
        let mut optimizer = Optimizer::carve(late.rest, self, (rows, k), &mut state.moves, exec);
        match state.stage {
            Stage::Load => {
                optimizer.load(symmetric.graph(), symmetric.locality().order, map, late.radii);
                state.stage = Stage::Smooth;
                return Step::running("smoothing", 0, passes);
            }
            Stage::Smooth if passes_left > 0 => {
                (0..passes_left.min(MOVES_PER_STEP)).for_each(|_| optimizer.smooth());
                return Step::running("smoothing", state.moves, passes);
            }
            Stage::Smooth => {
                optimizer.inflate();
                state.stage = Stage::Epochs;
            }
            _ => {
                let numbers = state.epochs..epochs.min(state.epochs.saturating_add(MOVES_PER_STEP));
                state.epochs = numbers.end;
                numbers.for_each(|number| optimizer.epoch(number, state.curve.b));
            }
        }
        optimizer.publish(symmetric.locality(), state.curve.unit, map);
        if state.epochs == epochs { Step::Done } else { Step::running("epochs", state.epochs, epochs) }
    }
}
