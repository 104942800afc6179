//! The steps of choosing eps.

use skerry_core::{
    Algorithm, Float, Input, Job, Known, Result, Shape, Step, compiled_steps, const_sizes, finished,
    scratch::take,
};
use skerry_neighbors::{CoreDistances, SpanningTree};

use super::{
    KDistances, KDistancesFit,
    cut::{Groups, NullDepth},
    knee,
};

/// Rows on a lattice may be as far from their last neighbour as from their first. They count as of this dimension.
const MOST_DIMENSIONS: f64 = 100.0;

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub enum State<F: Float> {
    /// Until the tree is done, the result holds these distances.
    Inner(Option<<CoreDistances as Algorithm<F>>::State>),
    Spanning(Option<<SpanningTree as Algorithm<F>>::State>),
    Done(F),
}

impl<F: Float> Algorithm<F> for KDistances {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = KDistancesFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, KDistances);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        self.spanning_tree(input.shape()).begin(input)?;
        self.inner_distances(input.shape()).begin(input).map(Some).map(State::Inner)
    }

    fn advance(&self, state: &mut State<F>, mut job: Job<'_, F, impl Known>) -> Result<Step> {
        let (input, shape) = (job.input, job.input.shape());
        let (curve, spanning) = (take::<F>(&mut job.result, shape.rows), self.spanning_tree(shape));
        match state {
            State::Inner(inner) => {
                let options = self.inner_distances(shape);
                let fit =
                    finished!(options.step_inside(inner, input, options.split(input, job.scratch), job.exec));
                curve.copy_from_slice(fit.distances());
                *state = State::Spanning(None);
                return Ok(Step::running("spanning tree", 0, 1));
            }
            State::Spanning(inner) => {
                let ((result, scratch), exec) = (spanning.split(input, job.scratch), job.exec);
                let tree = finished!(spanning.step_inside(inner, input, (result, scratch), exec));
                let scale = self.inverse_dimension(shape, curve, tree.core_distances());
                curve.copy_from_slice(tree.core_distances());
                skerry_kernels::sort::sort_by(curve, F::total_cmp);
                let chance = NullDepth::new(scale, shape.rows, self.samples(shape));
                let eps =
                    Groups::carve(scratch, shape.rows).best_eps(tree.edges(), tree.weights(), curve, chance);
                let whole =
                    || knee::whole_eps(curve[knee::knee(curve)], curve, tree.weights(), self.samples(shape));
                *state = State::Done(eps.unwrap_or_else(whole));
            }
            State::Done(_) => {}
        }
        Ok(Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> KDistancesFit<F, S> {
        let eps = if let State::Done(eps) = *state { eps } else { F::ZERO };
        KDistancesFit { rows: shape.rows, min_samples: self.samples(shape), eps, storage }
    }
}

impl KDistances {
    /// One over the dimension of the rows, from each one's `inner` and core distances, or 1 if they do not tell.
    ///
    /// In d dimensions, ln(distance) grows by 1 / (d i) on average from neighbour i to the next (Levina and
    /// Bickel, 2004).
    fn inverse_dimension<F: Float>(&self, shape: Shape, inner: &[F], cores: &[F]) -> f64 {
        let (mut growth, mut rows) = (0.0, 0.0);
        for (inner, core) in inner.iter().zip(cores).filter(|&(&inner, _)| inner > F::ZERO) {
            (growth, rows) = (growth + Float::ln(core.as_f64()) - Float::ln(inner.as_f64()), rows + 1.0);
        }
        if rows == 0.0 {
            return 1.0;
        }
        let steps = self.inner_samples(shape) - 1..self.samples(shape) - 1;
        (growth / rows / steps.map(|step| 1.0 / step as f64).sum::<f64>()).max(1.0 / MOST_DIMENSIONS)
    }
}
