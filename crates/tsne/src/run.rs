//! The steps of a t-SNE run: find the distinct rows' start and neighbours, weigh those, and descend.

use skerry_affinities::{
    __private::{AllRows, FrontState, MODEL, MapPayload, Symmetric, SymmetricRef, related, symmetrize},
    calibrate,
};
use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Rows, Shape, Step, Stream, compiled_steps, const_sizes,
    layout, scope::pruned, scratch::any_of,
};

use crate::{
    Tsne, TsneFit,
    fit::Outcome,
    held::{HELD, Held},
    kernel::Kernel,
    optimizer::{self, Optimizer, Phase},
    points::{FLAT, SOLID, width},
    repulsion::{Repeller, plant},
};

layout! {
    /// The scratch once the neighbours are weighed. The graph grows out of the directed lists, over the search.
    struct Descending<F>(tsne: &Tsne, shape: Shape, workers: usize) {
        graph: [u64; Symmetric::<F>::len(shape.rows, tsne.neighbors(shape))],
        optimizer: [u64; optimizer::Work::<F>::len(shape.rows, width(tsne.dimensions), tsne.repulsion, workers)],
        held: [u64; Held::<F>::len(shape.rows, tsne.strong_edges(shape), width(tsne.dimensions))],
    }
}

pub(crate) const fn scratch_len<F: Float>(tsne: &Tsne, shape: Shape, workers: usize) -> usize {
    any_of(&[tsne.front(shape).scratch_len::<F>(shape, workers), Descending::<F>::len(tsne, shape, workers)])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Front,
    Weigh,
    Symmetrize,
    Descend,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage,
    front: FrontState<F>,
    repeller: Repeller<F>,
    iterations: usize,
    divergence: F,
}

impl<F: Float> Algorithm<F> for Tsne {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = TsneFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Tsne);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        self.check(input.shape())?;
        Ok(State {
            stage: Stage::Front,
            front: self.front(input.shape()).begin(input)?,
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
        let (mut all_rows, result) = AllRows::<F>::split(job.result, job.input.shape().rows, self.dimensions);
        let (shape, job) = (state.front.shape(), &mut Job { result, ..job });
        let step;
        (step, state.stage) = match state.stage {
            Stage::Front => match self.front(shape).advance(&mut state.front, all_rows.numbers, job)? {
                Step::Done => (Step::running("affinities", 0, 2), Stage::Weigh),
                running => return Ok(running),
            },
            Stage::Weigh => {
                self.weigh(state, job);
                (Step::running("affinities", 1, 2), Stage::Symmetrize)
            }
            Stage::Symmetrize => {
                self.symmetrize(shape, job);
                (Step::running("t-SNE", 0, self.iterations), Stage::Descend)
            }
            Stage::Descend if job.exec.reaches::<FLAT>() && width(self.dimensions) == 2 => {
                (self.descend::<F, 2>(state, job), Stage::Descend)
            }
            Stage::Descend if job.exec.reaches::<SOLID>() => {
                (self.descend::<F, 4>(state, job), Stage::Descend)
            }
            Stage::Descend => pruned(),
        };
        if self.has_preview(state) {
            self.show(shape, &mut all_rows, job);
        }
        Ok(step)
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.stage == Stage::Descend
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> TsneFit<F, S> {
        let State { iterations, divergence, .. } = *state;
        TsneFit {
            options: *self,
            rows: shape.rows,
            shape: state.front.shape(),
            iterations,
            divergence,
            storage,
        }
    }
}

impl Tsne {
    #[inline(never)]
    fn weigh<F: Float>(&self, state: &State<F>, job: &mut Job<'_, F, impl Known>) {
        let (shape, exec) = (state.front.shape(), job.exec);
        let (perplexities, count) = self.perplexities_for(shape);
        let (perplexities, unrelated) =
            (&perplexities.map(F::of)[..count], self.neighbor_options.unrelated_distance(shape));
        let weigh = |distances: &[F], weights: &mut [F]| {
            calibrate(related(distances, unrelated), perplexities, weights, exec);
        };
        self.front(shape).weigh(&state.front, job.input.source, job.scratch, |neighbors, mut directed| {
            directed.weigh(neighbors, weigh, exec);
        });
    }

    #[inline(never)]
    fn symmetrize<F: Float>(&self, shape: Shape, job: &mut Job<'_, F, impl Known>) {
        let k = self.neighbors(shape);
        symmetrize::<F>(job.scratch, shape.rows, k, |out, back| out + back, job.exec);
        Symmetric::<F>::carve(job.scratch, shape.rows, k).put_isolated_last();
    }

    /// Gives every row its place so far.
    #[inline(never)]
    fn show<F: Float>(&self, shape: Shape, all_rows: &mut AllRows<'_, F>, job: &mut Job<'_, F, impl Known>) {
        let positions = MapPayload::carve(job.result, shape.rows, self.dimensions, 0).positions;
        SymmetricRef::carve(job.scratch, shape.rows, self.neighbors(shape))
            .place_isolated(positions, self.seed);
        all_rows.spread(Rows::packed(positions, self.dimensions));
    }

    /// Does one iteration, or after the last, completes the result.
    #[inline(never)]
    fn descend<F: Float, const W: usize>(
        &self,
        state: &mut State<F>,
        job: &mut Job<'_, F, impl Known>,
    ) -> Step {
        let (shape, exec) = (state.front.shape(), job.exec);
        let positions = MapPayload::carve(job.result, shape.rows, self.dimensions, 0).positions;
        let work = Descending::<F>::carve(job.scratch, self, shape, exec.workers());
        let graph = SymmetricRef::carve(work.graph, shape.rows, self.neighbors(shape));
        let (points, repeller) = (graph.linked().len(), &mut state.repeller);
        if points > 0 {
            let strong = self.strong_edges(shape);
            let mut held =
                (exec.reaches::<HELD>() && strong > 0).then(|| Held::carve(work.held, points, strong, W));
            let work = optimizer::Work::carve(work.optimizer, points, W, self.repulsion, exec.workers());
            let mut optimizer =
                Optimizer::<F, _, W> { graph, points, work, repeller, dimensions: self.dimensions, exec };
            if state.iterations == 0 {
                optimizer.load(positions);
                held.iter_mut().for_each(|held| held.choose(graph.linked(), exec.erased()));
            }
            if state.iterations < self.iterations {
                if state.iterations > 0 && state.iterations == self.early() {
                    optimizer.shake(Stream::new(self.seed).keyed(1));
                }
                let phase = self.phase(state.iterations, points);
                match held {
                    Some(held) if exec.reaches::<HELD>() => optimizer.sum_with(held, phase),
                    _ => optimizer.sum_forces(phase),
                }
                optimizer.descend(phase);
                optimizer.publish(positions);
                state.iterations += 1;
                return Step::running("t-SNE", state.iterations, self.iterations);
            }
            state.divergence = optimizer.divergence();
        }
        state.iterations = self.iterations;
        if exec.reaches::<MODEL>() && self.neighbor_options.keep_model {
            let outcome = Outcome::<F>::carve(job.result, self, shape);
            plant::<F, W>(
                Rows::packed(outcome.positions, self.dimensions),
                work.optimizer,
                outcome.tree,
                exec,
            );
        }
        Step::Done
    }

    fn phase<F: Float>(&self, iteration: usize, rows: usize) -> Phase<F> {
        // Under exaggeration the graph is stiff, and a longer step would overshoot.
        let (exaggeration, momentum, boldness) = match iteration < self.early() {
            true => (self.early_exaggeration, self.early_momentum, 1.0),
            false => (self.exaggeration, self.momentum, 2.0),
        };
        let rate =
            self.learning_rate.map_or(boldness / exaggeration.max(1.0), |rate| 4.0 * rate / rows as f64);
        let iteration = iteration.checked_sub(self.early()).unwrap_or(iteration);
        Phase { exaggeration: F::of(exaggeration), rate: F::of(rate), momentum: F::of(momentum), iteration }
    }
}
