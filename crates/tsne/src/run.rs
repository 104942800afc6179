//! The steps of a t-SNE run: place the start, find neighbours, weigh them, and descend.

use skerry_affinities::{Atlas, Directed, Lists, StartState, Symmetric, SymmetricRef, calibrate, symmetrize};
use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Shape, Step, Stream, const_sizes, layout, scratch::any_of,
};
use skerry_neighbors::Index;

use crate::{
    Tsne, TsneFit,
    fit::Outcome,
    kernel::Kernel,
    optimizer::{self, Optimizer, Phase},
    points::width,
    repulsion::Repeller,
};

layout! {
    /// The scratch until the neighbours are weighed.
    struct Searching<F>(tsne: &Tsne, shape: Shape, workers: usize) {
        /// The search's scratch, and then the [`Directed`] lists.
        front: [u64; any_of(&[
            tsne.lists(shape).scratch_len::<F>(shape, workers),
            Directed::<F>::len(shape.rows, tsne.neighbors(shape)),
        ])],
        lists: [u64; tsne.lists(shape).result_len::<F>(shape)],
    }
}

layout! {
    /// The scratch from then on. The graph grows out of the directed lists, over the search.
    struct Descending<F>(tsne: &Tsne, shape: Shape, workers: usize) {
        graph: [u64; Symmetric::<F>::len(shape.rows, tsne.neighbors(shape))],
        optimizer: [u64; optimizer::Work::<F>::len(shape.rows, width(tsne.dimensions), tsne.repulsion, workers)],
    }
}

pub(crate) const fn scratch_len<F: Float>(tsne: &Tsne, shape: Shape, workers: usize) -> usize {
    any_of(&[
        tsne.starter().scratch_len::<F>(shape, workers),
        tsne.finder.index_scratch_len::<F>(shape, workers),
        Searching::<F>::len(tsne, shape, workers),
        Descending::<F>::len(tsne, shape, workers),
    ])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Index,
    Start,
    Search,
    Weigh,
    Symmetrize,
    Descend,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage,
    index: Option<<Index as Algorithm<F>>::State>,
    start: StartState<F>,
    lists: <Lists as Algorithm<F>>::State,
    repeller: Repeller<F>,
    iterations: usize,
    divergence: F,
}

impl<F: Float> Algorithm<F> for Tsne {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = TsneFit<F, S>;

    const_sizes!(F);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        self.check(input.shape())?;
        Ok(State {
            stage: Stage::Index,
            lists: self.lists(input.shape()).begin(input)?,
            index: self.index().map(|index| index.begin(&input.source.into())).transpose()?,
            start: self.starter().begin(input)?,
            repeller: Repeller::new(
                self.repulsion,
                F::of(self.angle * Float::sqrt(self.dimensions as f64)),
                Kernel::new(F::of(self.degrees_of_freedom)),
            ),
            iterations: 0,
            divergence: F::ZERO,
        })
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let mut job = job.erased();
        let (shape, job) = (job.input.shape(), &mut job);
        let (step, next) = match state.stage {
            Stage::Index => (self.build_index(state, job)?, Stage::Start),
            Stage::Start => {
                let positions = Outcome::<F>::carve(job.result, self, shape).positions;
                let start = &mut state.start;
                (self.starter().advance(start, &job.input, positions, job.scratch, job.exec)?, Stage::Search)
            }
            Stage::Search => (self.search_neighbors(state, job)?, Stage::Weigh),
            Stage::Weigh => {
                self.weigh(state, job);
                (Step::Done, Stage::Symmetrize)
            }
            Stage::Symmetrize => {
                let k = self.neighbors(shape);
                symmetrize::<F>(job.scratch, shape.rows, k, |out, back| out + back, job.exec);
                (Step::Done, Stage::Descend)
            }
            Stage::Descend if width(self.dimensions) == 2 => return Ok(self.descend::<F, 2>(state, job)),
            Stage::Descend => return Ok(self.descend::<F, 4>(state, job)),
        };
        if step != Step::Done {
            return Ok(step);
        }
        state.stage = next;
        Ok(match next {
            Stage::Weigh => Step::running("affinities", 0, 2),
            Stage::Symmetrize => Step::running("affinities", 1, 2),
            Stage::Descend => Step::running("t-SNE", 0, self.iterations),
            Stage::Search => Step::running("neighbours", 0, 1),
            _ => Step::running("starting", 0, 1),
        })
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.stage == Stage::Descend
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> TsneFit<F, S> {
        TsneFit { options: *self, shape, iterations: state.iterations, divergence: state.divergence, storage }
    }
}

impl Tsne {
    /// A step of building the index, if the model is kept. The last clears the rest of the result.
    #[inline(never)]
    fn build_index<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Result<Step> {
        let shape = job.input.shape();
        let Outcome { index: result, tree, .. } = Outcome::<F>::carve(job.result, self, shape);
        let inner = Job { input: job.input.source.into(), result, scratch: job.scratch, exec: job.exec };
        let index = self.index().zip(state.index.as_mut());
        let step = index.map_or(Ok(Step::Done), |(index, state)| index.advance(state, inner))?;
        if step == Step::Done {
            tree.fill(0);
            Atlas::<F>::clear(job.result, shape.rows, self.dimensions);
        }
        Ok(step)
    }

    #[inline(never)]
    fn search_neighbors<F: Float>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Result<Step> {
        let (shape, exec) = (job.input.shape(), job.exec);
        let work = Searching::<F>::carve(job.scratch, self, shape, exec.workers());
        let inner = Job { input: job.input, result: work.lists, scratch: work.front, exec };
        self.lists(shape).advance(&mut state.lists, inner)
    }

    #[inline(never)]
    fn weigh<F: Float>(&self, state: &State<F>, job: &mut Job<'_, F>) {
        let (shape, exec) = (job.input.shape(), job.exec);
        let work = Searching::<F>::carve(job.scratch, self, shape, exec.workers());
        let found = self.lists(shape).conclude(&state.lists, shape, &*work.lists);
        let (perplexities, count) = self.perplexities_for(shape);
        let perplexities = &perplexities.map(F::of)[..count];
        let weigh = |distances: &[F], weights: &mut [F]| calibrate(distances, perplexities, weights, exec);
        let mut directed = Directed::carve(work.front, shape.rows, self.neighbors(shape));
        directed.weigh(found.neighbors(&job.input), weigh, exec);
    }

    /// Does one iteration, or after the last, completes the result.
    #[inline(never)]
    fn descend<F: Float, const W: usize>(&self, state: &mut State<F>, job: &mut Job<'_, F>) -> Step {
        let (shape, exec) = (job.input.shape(), job.exec);
        let outcome = Outcome::<F>::carve(job.result, self, shape);
        let work = Descending::<F>::carve(job.scratch, self, shape, exec.workers());
        let mut optimizer = Optimizer::<F, W> {
            graph: SymmetricRef::carve(work.graph, shape.rows, self.neighbors(shape)),
            work: optimizer::Work::carve(work.optimizer, shape.rows, W, self.repulsion, exec.workers()),
            repeller: &mut state.repeller,
            dimensions: self.dimensions,
            exec,
        };
        if state.iterations == 0 {
            optimizer.load(outcome.positions);
        }
        if state.iterations == self.iterations {
            optimizer.publish(outcome.positions);
            state.divergence = optimizer.divergence();
            if !outcome.tree.is_empty() {
                optimizer.plant(outcome.tree);
            }
            return Step::Done;
        }
        if state.iterations > 0 && state.iterations == self.early() {
            optimizer.shake(Stream::new(self.seed).keyed(1));
        }
        optimizer.iterate(self.phase(state.iterations, shape.rows));
        optimizer.publish(outcome.positions);
        state.iterations += 1;
        Step::running("t-SNE", state.iterations, self.iterations)
    }

    fn phase<F: Float>(&self, iteration: usize, rows: usize) -> Phase<F> {
        // Under exaggeration the graph is stiff, and a longer step would overshoot.
        let (exaggeration, momentum, boldness) = match iteration < self.early() {
            true => (self.early_exaggeration, self.early_momentum, 1.0),
            false => (self.exaggeration, self.momentum, 2.0),
        };
        let rate =
            self.learning_rate.map_or(boldness / exaggeration.max(1.0), |rate| 4.0 * rate / rows as f64);
        Phase { exaggeration: F::of(exaggeration), rate: F::of(rate), momentum: F::of(momentum) }
    }
}
