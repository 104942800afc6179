//! The steps of a UMAP run: the distinct rows' start and neighbours, the graph, and the epochs.

use skerry_affinities::{
    __private::{AllRows, FrontState, MapPayload, Symmetric, SymmetricRef, symmetrize},
    SpectralEmbedding,
};
use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Rows, Shape, Step, compiled_steps, const_sizes, finished,
    layout,
    scope::{Branch, branch},
    scratch::{all_of, any_of, product, take, words},
};

use crate::{
    Umap, UmapFit,
    curve::Curve,
    density::{DENSMAP, input_radii},
    optimizer::Optimizer,
    start::lay_out_components,
};

pub(crate) const SPECTRAL: Branch = branch("spectral start");

/// The passes or epochs of one step, after which the map is copied out.
const MOVES_PER_STEP: usize = 4;

layout! {
    /// The scratch once the neighbours are weighed. Each later stage has the `rest` to itself.
    struct LayoutScratch<F>(umap: &Umap, shape: Shape, workers: usize) {
        graph: [u64; Symmetric::<F>::len(shape.rows, umap.k(shape))],
        rest: [u64; any_of(&[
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

/// densMAP keeps the rows' radii, and the totals that they are found with, ahead of all other scratch.
const fn radii_len(umap: &Umap, rows: usize) -> usize {
    if umap.is_densmap() { product(&[2, rows]) } else { 0 }
}

pub(crate) const fn scratch_len<F: Float>(umap: &Umap, shape: Shape, workers: usize) -> usize {
    let stages =
        [umap.front(shape).scratch_len::<F>(shape, workers), LayoutScratch::<F>::len(umap, shape, workers)];
    all_of(&[words::<F>(radii_len(umap, shape.rows)), any_of(&stages)])
}

#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Front,
    Weigh,
    Spectral(Option<<SpectralEmbedding as Algorithm<F>>::State>),
    Load,
    Smooth,
    Epochs,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage<F>,
    front: FrontState<F>,
    curve: Curve<F>,
    /// The passes of smoothing and the epochs so far, and the epochs alone.
    moves: usize,
    epochs: usize,
}

impl<F: Float> Algorithm<F> for Umap {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = UmapFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Umap);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let shape = input.shape();
        self.check(shape)?;
        Ok(State {
            stage: Stage::Front,
            front: self.front(shape).begin(input)?,
            curve: Curve::default(),
            moves: 0,
            epochs: 0,
        })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, shape, mut scratch) = (job.input.shape().rows, state.front.shape(), job.scratch);
        let (mut all_rows, result) = AllRows::<F>::split(job.result, rows, self.dimensions);
        let radii = take(&mut scratch, radii_len(self, rows));
        let job = &mut Job { result, scratch, ..job };
        let (step, next) = match &mut state.stage {
            Stage::Front => {
                (self.front(shape).advance(&mut state.front, all_rows.numbers, job)?, Stage::Weigh)
            }
            Stage::Weigh => {
                self.build_graph(state, radii, job);
                (Step::Done, if job.input.start.is_some() { Stage::Load } else { Stage::Spectral(None) })
            }
            Stage::Spectral(inner) if job.exec.reaches::<SPECTRAL>() => {
                (self.embed(inner, shape, job)?, Stage::Load)
            }
            Stage::Spectral(_) => (Step::Done, Stage::Load),
            Stage::Load | Stage::Smooth | Stage::Epochs => {
                let step = self.optimize(state, radii, job);
                if self.has_preview(state) {
                    let positions = self.positions(job.result, shape);
                    SymmetricRef::carve(job.scratch, shape.rows, self.k(shape))
                        .place_isolated(positions, self.seed);
                    all_rows.spread(Rows::packed(positions, self.dimensions));
                }
                return Ok(step);
            }
        };
        if step != Step::Done {
            return Ok(step);
        }
        state.stage = next;
        Ok(Step::running(if matches!(next, Stage::Weigh) { "neighbours" } else { "start" }, 0, 1))
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        matches!(state.stage, Stage::Epochs)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> UmapFit<F, S> {
        let State { curve, epochs, .. } = *state;
        UmapFit { options: *self, rows: shape.rows, shape: state.front.shape(), curve, epochs, storage }
    }
}

impl Umap {
    fn positions<'a, F: Float>(&self, result: &'a mut [u64], shape: Shape) -> &'a mut [F] {
        MapPayload::carve(result, shape.rows, self.dimensions, 0).positions
    }

    #[inline(never)]
    fn build_graph<F: Float>(&self, state: &mut State<F>, radii: &mut [F], job: &mut Job<'_, F, impl Known>) {
        let (shape, exec) = (state.front.shape(), job.exec);
        let fuzzy_set = self
            .fuzzy_set()
            .unrelated_distance(self.neighbor_options.unrelated_distance::<F>(shape).as_f64());
        let (rows, k) = (shape.rows, self.k(shape));
        self.front(shape).weigh(&state.front, job.input.source, job.scratch, |neighbors, mut directed| {
            fuzzy_set.weigh(neighbors, &mut directed, exec);
            if exec.reaches::<DENSMAP>() && self.is_densmap() {
                let (radii, totals) = radii[..2 * rows].split_at_mut(rows);
                input_radii(neighbors, &directed, fuzzy_set.combiner(), radii, totals);
            }
        });
        symmetrize::<F>(job.scratch, rows, k, fuzzy_set.combiner(), exec);
        Symmetric::<F>::carve(job.scratch, rows, k).put_isolated_last();
        state.curve = Curve::fit(self.min_dist, self.spread);
    }

    /// A step of the spectral start, if there is one. The last moves the positions.
    #[inline(never)]
    fn embed<F: Float>(
        &self,
        state: &mut Option<<SpectralEmbedding as Algorithm<F>>::State>,
        shape: Shape,
        job: &mut Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let exec = job.exec;
        let late = LayoutScratch::<F>::carve(job.scratch, self, shape, exec.workers());
        let symmetric = SymmetricRef::<F>::carve(late.graph, shape.rows, self.k(shape));
        let (input, linked) = (Input::from(symmetric.linked()), symmetric.linked().len());
        let Some(spectral) = self.spectral(shape).filter(|_| linked > 0) else { return Ok(Step::Done) };
        let (result, mut scratch) = late.rest.split_at_mut(spectral.result_len::<F>(input.shape()));
        let fit = finished!(spectral.step_inside(state, input, (result, scratch), exec));
        let (order, positions) = (&symmetric.locality().order[..linked], self.positions(job.result, shape));
        lay_out_components(&fit, order, positions, take(&mut scratch, linked));
        Ok(Step::Done)
    }

    #[inline(never)]
    fn optimize<F: Float>(
        &self,
        state: &mut State<F>,
        radii: &[F],
        job: &mut Job<'_, F, impl Known>,
    ) -> Step {
        let (shape, exec) = (state.front.shape(), job.exec);
        let (map, k) = (self.positions(job.result, shape), self.k(shape));
        let late = LayoutScratch::<F>::carve(job.scratch, self, shape, exec.workers());
        let symmetric = SymmetricRef::<F>::carve(late.graph, shape.rows, k);
        let rows = symmetric.linked().len();
        let (passes, epochs) =
            (self.smoothing_passes(shape, job.input.start.is_some()), self.epochs_for(rows));
        if rows == 0 {
            (state.stage, state.epochs) = (Stage::Epochs, epochs);
            return Step::Done;
        }
        let passes_left = passes.saturating_sub(state.moves);
        let mut optimizer = Optimizer::carve(late.rest, self, (rows, k), &mut state.moves, exec);
        match state.stage {
            Stage::Load => {
                optimizer.load(symmetric.linked(), symmetric.locality().order, map, radii);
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
