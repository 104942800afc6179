//! The steps of a k-means run: for each restart, seed, iterate, and keep the best.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Rows, Shape, Step, Stream, check, const_sizes, layout,
};

use super::{
    KMeans, KMeansFit, Seeding,
    batches::Trend,
    cosine::{NONZERO_CENTER, NONZERO_ROW, check_directions, directions},
    fit::{Outcome, Summary},
    lloyd::{Buffers, Kept, Lloyd},
    model::Dims,
};
use crate::weights::{Weights, finite};

layout! {
    pub(super) struct Work<F>(options: &KMeans, shape: Shape, workers: usize) {
        directions: [F; if options.cosine { shape.rows } else { 0 }, shape.columns],
        buffers: [u64; Buffers::<F>::len(options, shape, workers)],
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct State<F> {
    restart: usize,
    weight_unit: F,
    /// The tolerance in the data's units.
    least_move: F,
    /// The restart under way, once it is seeded.
    current: Option<Summary>,
    kept: Kept,
    trend: Trend<F>,
    /// The best restart so far, and its inertia in the weights' unit.
    best: (Summary, f64),
}

impl<F: Float> Algorithm<F> for KMeans {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = KMeansFit<F, S>;

    const_sizes!(F);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let rows = input.rows()?;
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
        let exec = exec.erased();
        input.check_values(exec)?;
        if self.cosine {
            check_directions(input.rows()?, NONZERO_ROW)?;
            input.start.map_or(Ok(()), |start| check_directions(start, NONZERO_CENTER))?;
        }
        Ok(())
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let job = job.erased();
        let (shape, Job { input, result, scratch, exec }) = (job.input.shape(), job);
        let work = Work::<F>::carve(scratch, self, shape, exec.workers());
        let first_step = state.restart == 0 && state.current.is_none();
        if first_step {
            state.weight_unit = Weights::new(input.weights).unit;
            if self.cosine {
                directions(input.rows()?, work.directions);
            }
        }
        let mut lloyd = Lloyd {
            options: self,
            rows: if self.cosine { Rows::packed(work.directions, shape.columns) } else { input.rows()? },
            weights: Weights::in_units(input.weights, state.weight_unit),
            buffers: Buffers::carve(work.buffers, self, shape, exec.workers()),
            kept: &mut state.kept,
            exec,
        };
        if first_step && self.tolerance > 0.0 && self.batch.is_none() {
            state.least_move = F::of(self.tolerance * lloyd.mean_variance().as_f64());
        }

        let mut stream = Stream::new(self.seed).keyed(state.restart as u64);
        match &mut state.current {
            None => {
                self.seed_centers(&mut lloyd, input.start, &mut stream);
                (state.current, state.trend) = (Some(Summary::default()), Trend::default());
            }
            Some(current) if !current.converged && current.iterations < self.max_iterations => {
                if let Some(size) = self.batch {
                    current.converged = lloyd.learn_batch(size, &mut state.trend, &stream);
                    let pass_ends = state.trend.batches.is_multiple_of(shape.rows.div_ceil(size));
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
                let inertia =
                    lloyd.buffers.totals[..current.clusters].iter().map(|[_, inertia]| inertia).sum();
                if state.restart == 0 || inertia < state.best.1 {
                    state.best = (*current, inertia);
                    self.keep(&lloyd, inertia, Outcome::carve(result, shape, self.clusters));
                }
                (state.restart, state.current) = (state.restart + 1, None);
            }
        }
        let restarts = if input.start.is_some() { 1 } else { self.restarts };
        Ok(match state.current {
            None if state.restart == restarts => Step::Done,
            Some(current) if restarts == 1 => {
                Step::running("k-means", current.iterations, self.max_iterations)
            }
            _ => Step::running("k-means", state.restart, restarts),
        })
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.restart > 0
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> KMeansFit<F, S> {
        KMeansFit { shape, cosine: self.cosine, summary: state.best.0, storage, float: PhantomData }
    }
}

impl KMeans {
    fn seed_centers<F: Float>(
        &self,
        lloyd: &mut Lloyd<'_, F>,
        start: Option<Rows<'_, F>>,
        stream: &mut Stream,
    ) {
        match (start, self.seeding) {
            (Some(start), _) => {
                self.copy_centers(start, lloyd.buffers.centers);
                lloyd.restart(self.clusters);
            }
            (None, Seeding::PlusPlus) => lloyd.seed_greedily(stream),
            (None, Seeding::Random) => lloyd.seed_at_random(stream),
        }
    }

    /// Copies given centres, as directions if the distance is cosine.
    pub(super) fn copy_centers<F: Float>(&self, given: Rows<'_, F>, centers: &mut [F]) {
        if self.cosine {
            directions(given, centers);
        } else {
            centers
                .chunks_exact_mut(given.columns())
                .zip(given.iter())
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
    }

    /// Makes a settled restart the result.
    fn keep<F: Float>(&self, lloyd: &Lloyd<'_, F>, inertia: f64, outcome: Outcome<'_, F>) {
        let (unit, centers) = (lloyd.weights.unit.as_f64(), lloyd.centers());
        outcome.labels.copy_from_slice(lloyd.buffers.labels);
        // Between rows of length 1, the squared distance is twice the cosine distance.
        outcome.inertia[0] = finite(F::of(inertia * unit * if self.cosine { 0.5 } else { 1.0 }));
        let dims = Dims { clusters: centers.len(), columns: centers.columns(), cosine: self.cosine };
        let model = dims.write(centers, outcome.model);
        for (cluster, &[weight, inertia]) in lloyd.buffers.totals[..centers.len()].iter().enumerate() {
            (model.sizes[cluster], model.variances[cluster]) =
                (F::of(weight * unit), F::of(inertia / weight));
        }
    }
}
