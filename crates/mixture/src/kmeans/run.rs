//! The steps of a k-means run: for each restart, seed, iterate, and keep the best.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Error, Exec, Float, Input, Job, Known, Result, Rows, Shape, Source, Step, Stream,
    bytemuck::cast_slice_mut,
    check, compiled_steps, const_sizes,
    scope::{SPARSE, pruned},
    scratch::{all_of, product, take, words},
};

use super::{
    KMeans, KMeansFit,
    batches::InertiaTrend,
    cosine::{COSINE, NONZERO_CENTER, NONZERO_ROW, check_directions, directions},
    fit::{Outcome, Summary},
    large::{LARGE, Large},
    lloyd::{self, Engine, Kept, Lloyd, convert},
    model::Dims,
    small::{SMALL, Small},
};
use crate::weights::{Weights, finite};

/// The words of scratch: the rows' directions under cosine distance, then a restart's buffers and its engine's.
pub(super) const fn scratch_len<F: Float>(options: &KMeans, shape: Shape, workers: usize) -> usize {
    let directions = if options.is_cosine() { words::<F>(product(&[shape.rows, shape.columns])) } else { 0 };
    let KMeans { clusters, .. } = *options;
    all_of(&match options.is_small(shape) {
        true => [
            directions,
            lloyd::scratch_len::<F, u8, F>(shape, clusters),
            Small::<F>::len(shape.columns, clusters),
        ],
        false => [
            directions,
            lloyd::scratch_len::<F, i32, f64>(shape, clusters),
            Large::<F>::len(options, shape, workers),
        ],
    })
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct State<F> {
    pub(super) restart: usize,
    weight_unit: F,
    /// The tolerance in the data's units.
    pub(super) least_move: F,
    /// The restart under way, once it is seeded.
    pub(super) current: Option<Summary>,
    kept: Kept,
    trend: InertiaTrend<F>,
    /// The best restart so far, and the bytes of its inertia in the weights' unit, as the engine adds that up.
    pub(super) best: (Summary, u64),
}

impl<F: Float> Algorithm<F> for KMeans {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = KMeansFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, KMeans);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let rows = input.features()?;
        self.check_metric()?;
        if input.shape().is_sparse() && self.batch.is_some() {
            return Err(Error::Unsupported(
                "mini-batches need dense rows: do without them, or reduce sparse ones by PCA first",
            ));
        }
        check::count("clusters", self.clusters, 1, usize::MAX)?;
        check::count("restarts", self.restarts, 1, usize::MAX)?;
        check::count("max_iterations", self.max_iterations, 1, usize::MAX)?;
        check::count("mini_batch", self.batch.unwrap_or(1), 1, usize::MAX)?;
        check::range("tolerance", self.tolerance, 0.0, f64::MAX)?;
        check::rows(rows.len(), self.clusters)?;
        if let Some(start) = input.start {
            check::length("centres in the start", start.len(), self.clusters)?;
            check::length("columns in the start", start.columns(), rows.columns())?;
        }
        Ok(State::default())
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        input.check_values(exec)?;
        if (exec.reaches::<COSINE>() || exec.reaches::<SPARSE>()) && self.is_cosine() {
            match input.source {
                Source::Sparse(rows) if exec.reaches::<SPARSE>() => rows.check_directions(),
                _ => check_directions(input.rows()?, NONZERO_ROW),
            }?;
            input.start.map_or(Ok(()), |start| check_directions(start, NONZERO_CENTER))?;
        }
        Ok(())
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let is_small = self.is_small(job.input.shape());
        if let (Source::Sparse(rows), true) = (job.input.source, job.exec.reaches::<SPARSE>()) {
            self.step_sparse(state, rows, job)
        } else if job.exec.reaches::<SMALL>() && is_small {
            self.step::<F, Small<'_, F>>(state, job)
        } else if job.exec.reaches::<LARGE>() {
            self.step::<F, Large<'_, F>>(state, job)
        } else {
            pruned()
        }
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.restart > 0
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> KMeansFit<F, S> {
        KMeansFit { shape, cosine: self.is_cosine(), summary: state.best.0, storage, float: PhantomData }
    }
}

impl KMeans {
    #[inline(never)]
    fn step<'a, F: Float, E: Engine<'a, F>>(
        &'a self,
        state: &'a mut State<F>,
        Job { input, result, mut scratch, exec }: Job<'a, F, impl Known>,
    ) -> Result<Step> {
        let (mut rows, weights) = (exec.known_rows(input.rows()?), exec.known_weights(input.weights));
        let first_step = state.restart == 0 && state.current.is_none();
        if first_step {
            state.weight_unit = Weights::new(weights).unit;
        }
        if exec.reaches::<COSINE>() && self.is_cosine() {
            let units = take(&mut scratch, rows.len() * rows.columns());
            rows = if first_step { directions(rows, units) } else { Rows::packed(units, rows.columns()) };
        }
        let weights = Weights::in_units(weights, state.weight_unit);
        let mut lloyd = Lloyd::<F, E, _>::new(self, (rows, weights), scratch, &mut state.kept, exec);
        if first_step && self.tolerance > 0.0 && self.batch.is_none() {
            state.least_move = finite(F::of(self.tolerance)) * lloyd.mean_variance();
        }

        let mut stream = Stream::new(self.seed).keyed(state.restart as u64);
        match &mut state.current {
            None => {
                lloyd.seed(input.start, &mut stream);
                (state.current, state.trend) = (Some(Summary::default()), InertiaTrend::default());
            }
            Some(current) if !current.converged && current.iterations < self.max_iterations => {
                if let Some(size) = self.batch {
                    current.converged = E::learn_batch(&mut lloyd, size, &mut state.trend, &stream);
                    let pass_ends = state.trend.batches.is_multiple_of(rows.len().div_ceil(size));
                    current.iterations += usize::from(pass_ends || current.converged);
                } else {
                    current.iterations += 1;
                    current.converged =
                        lloyd.iterate(state.least_move, current.iterations == self.max_iterations);
                }
            }
            Some(current) => {
                lloyd.settle();
                current.clusters = lloyd.kept.clusters;
                let inertia: E::Total =
                    lloyd.totals[..current.clusters].iter().map(|[_, inertia]| inertia).sum();
                let least = &mut cast_slice_mut(core::slice::from_mut(&mut state.best.1))[0];
                if state.restart == 0 || inertia < *least {
                    (state.best.0, *least) = (*current, inertia);
                    lloyd.keep(inertia, result);
                }
                (state.restart, state.current) = (state.restart + 1, None);
            }
        }
        Ok(self.progress(state.restart, state.current, input.start.is_some()))
    }

    #[inline(always)]
    pub(super) fn progress(&self, restart: usize, current: Option<Summary>, has_start: bool) -> Step {
        let restarts = if has_start { 1 } else { self.restarts };
        match current {
            None if restart == restarts => Step::Done,
            Some(current) if restarts == 1 => {
                Step::running("k-means", current.iterations, self.max_iterations)
            }
            _ => Step::running("k-means", restart, restarts),
        }
    }
}

impl<'a, F: Float, E: Engine<'a, F>, K: Known> Lloyd<'a, F, E, K> {
    /// Makes a settled restart the result.
    #[inline(never)]
    fn keep(&self, inertia: E::Total, result: &mut [u64]) {
        let (unit, centers): (E::Total, _) = (convert(self.weights().unit), self.centers());
        let outcome = Outcome::<F>::carve(result, self.shape(), self.options.clusters);
        outcome.labels.iter_mut().zip(&*self.labels).for_each(|(to, &label)| *to = label.into());
        // Between rows of length 1, the squared distance is twice the cosine distance.
        let scale = if self.is_cosine() { unit * E::Total::of(0.5) } else { unit };
        outcome.inertia[0] = finite(convert(inertia * scale));
        let dims = Dims { clusters: centers.len(), columns: centers.columns(), cosine: self.is_cosine() };
        let model = dims.write(centers, outcome.model);
        for (cluster, &[weight, inertia]) in self.totals[..centers.len()].iter().enumerate() {
            (model.sizes[cluster], model.variances[cluster]) =
                (convert(weight * unit), convert(inertia / weight));
        }
    }
}
