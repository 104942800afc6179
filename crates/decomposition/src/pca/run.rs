//! The steps of a PCA run: one pass for the moments, and then those of the method that suits the shape.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Error, Exec, Features, Float, Input, Job, Known, Result, Rows, Shape, Source, SparseRows,
    Step, Storage, check, compiled_steps, const_sizes,
    scope::{SPARSE, pruned},
    scratch::{round_up, take},
};

use super::{
    FEW_COLUMNS, LANCZOS, Pca, PcaFit, UNCENTERED, WIDE,
    direct::{Stage, Tall, Wide},
    fit::Summary,
    lanczos::{Lanczos, Position},
    model::{Dims, Payload},
    sparse,
};
use crate::{
    Accumulator,
    moments::{Moments, Pairs},
};

/// How many items of `cost` multiply-adds make a step: some ten milliseconds on a server's core.
pub(super) fn step_len(cost: usize) -> usize {
    // Whole batches of the covariance kernel.
    round_up((1 << 30) / cost.max(1) + 1, 2048)
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State {
    summary: Summary,
    /// The rows that the first pass has read.
    read: usize,
    method: Method,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Tall(Stage),
    Wide(Stage),
    Lanczos(Position),
}

impl<F: Float> Algorithm<F> for Pca {
    type State = State;
    type Fit<S: AsRef<[u64]>> = PcaFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Pca);

    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        input.refuse_weights()?;
        input.refuse_start()?;
        let shape = input.features().map(|_| input.shape())?;
        self.check(shape)?;
        let method = if shape.is_sparse()
            && shape.columns > sparse::direct_columns(self.most_components(shape))
        {
            Method::Lanczos(Position::new(true))
        } else if shape.is_sparse() {
            if shape.columns > sparse::MOST_DIRECT_COLUMNS {
                return Err(Error::Unsupported(
                    "sparse rows of over 8,192 columns give at most a component for every ten columns: ask for fewer, by number and not by variance",
                ));
            }
            Method::Tall(Stage::Reduce(0))
        } else if shape.rows.min(shape.columns) > self.largest_direct(shape.rows.max(shape.columns)) {
            Method::Lanczos(Position::new(false))
        } else if shape.columns <= shape.rows.max(FEW_COLUMNS) {
            Method::Tall(Stage::Reduce(0))
        } else {
            Method::Wide(Stage::Multiply(0))
        };
        Ok(State { summary: self.summary(shape), read: 0, method })
    }

    /// The first pass checks the values of dense rows.
    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        if exec.reaches::<SPARSE>() && input.shape().is_sparse() { input.check_values(exec) } else { Ok(()) }
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        if let (Source::Sparse(rows), true) = (job.input.source, job.exec.reaches::<SPARSE>()) {
            return Ok(self.advance_sparse(state, rows, (job.result, job.scratch), job.exec));
        }
        let rows = job.input.rows()?;
        match state.read < rows.len() {
            true => self.read_rows(state, rows, job.scratch, job.exec),
            false => Ok(self.decompose(state, rows, (job.result, job.scratch), job.exec)),
        }
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, _: Shape, storage: S) -> PcaFit<F, S> {
        PcaFit { summary: state.summary, storage, float: PhantomData }
    }
}

impl Pca {
    /// Ends the first pass, and returns what the eigenvalues add up to.
    #[inline(always)]
    fn total_scatter<F: Float>(&self, moments: &mut Moments<'_, F>, exec: Exec<'_, impl Known>) -> f64 {
        if exec.reaches::<UNCENTERED>() && !self.center {
            moments.uncenter();
        }
        (0..moments.origin.len()).map(|column| moments.view().scatter(column)).sum()
    }

    #[inline(never)]
    fn advance_sparse<F: Float>(
        &self,
        State { summary, read, method }: &mut State,
        rows: SparseRows<'_, F>,
        (result, scratch): (&mut [u64], &mut [u64]),
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let (shape, columns) = (Input::from(rows).shape(), rows.columns());
        let (wanted, workers) = (self.most_components(shape), exec.workers());
        let mut moments = match method {
            Method::Lanczos(position) => {
                let work = Lanczos::<F>::carve(scratch, shape, wanted, workers);
                if *read == rows.len() {
                    return work.advance(self, Features::Sparse(rows), position, summary, result, exec);
                }
                let mut moments = Moments::carve(work.moments, columns, Pairs::Own);
                moments.read_sparse(rows);
                *read = rows.len();
                moments
            }
            Method::Tall(stage) | Method::Wide(stage) => {
                let (work, mut tile) = scratch.split_at_mut(Tall::<F>::len(shape, wanted, workers));
                let work = Tall::<F>::carve(work, shape, wanted, workers);
                if *read == rows.len() {
                    return work.advance(self, stage, summary, result, exec);
                }
                let (mut moments, piece) = (
                    Moments::carve(work.moments, columns, Pairs::All),
                    rows.slice(*read..*read + sparse::TILE_ROWS),
                );
                if *read == 0 {
                    moments.clear();
                }
                moments.add(piece.expand(take(&mut tile, piece.len() * columns)), work.stage, exec);
                *read += piece.len();
                moments
            }
        };
        if *read == rows.len() {
            summary.total = self.total_scatter(&mut moments, exec);
        }
        Step::running("reading rows for PCA", *read, rows.len())
    }

    /// One step of the first pass.
    #[inline(never)]
    fn read_rows<F: Float>(
        &self,
        state: &mut State,
        rows: Rows<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let rows = exec.known_rows(rows);
        let shape = Shape::new(rows.len(), rows.columns());
        let (wanted, workers) = (self.most_components(shape), exec.workers());
        let (moments, pairs, scratch) = match state.method {
            Method::Tall(_) => {
                let work = Tall::<F>::carve(scratch, shape, wanted, workers);
                (work.moments, Pairs::All, work.stage)
            }
            Method::Wide(_) if exec.reaches::<WIDE>() => {
                let work = Wide::<F>::carve(scratch, shape, wanted, workers);
                (work.moments, Pairs::Own, work.kernels)
            }
            Method::Lanczos(_) if exec.reaches::<LANCZOS>() => {
                let work = Lanczos::<F>::carve(scratch, shape, wanted, workers);
                (work.moments, Pairs::Own, work.kernels)
            }
            _ => pruned(),
        };
        let mut moments = Moments::carve(moments, shape.columns, pairs);
        let cost = (moments.squares.len() / 4).max(32 * rows.columns());
        if moments.read(rows, &mut state.read, step_len(cost), scratch, exec)? {
            rows.check_spread()?;
            state.summary.total = self.total_scatter(&mut moments, exec);
        }
        Ok(Step::running("reading rows for PCA", state.read, rows.len()))
    }

    /// One step of what follows it.
    #[inline(never)]
    fn decompose<F: Float>(
        &self,
        State { summary, method, .. }: &mut State,
        rows: Rows<'_, F>,
        (result, scratch): (&mut [u64], &mut [u64]),
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let rows = exec.known_rows(rows);
        let shape = Shape::new(rows.len(), rows.columns());
        let (wanted, workers) = (self.most_components(shape), exec.workers());
        match method {
            Method::Tall(stage) => {
                Tall::<F>::carve(scratch, shape, wanted, workers).advance(self, stage, summary, result, exec)
            }
            Method::Wide(stage) if exec.reaches::<WIDE>() => {
                Wide::carve(scratch, shape, wanted, workers).advance(self, rows, stage, summary, result, exec)
            }
            Method::Lanczos(position) if exec.reaches::<LANCZOS>() => Lanczos::carve(
                scratch, shape, wanted, workers,
            )
            .advance(self, Features::Dense(rows), position, summary, result, exec),
            _ => pruned(),
        }
    }

    fn summary(&self, shape: Shape) -> Summary {
        let dims =
            Dims { components: self.most_components(shape), columns: shape.columns, whiten: self.whiten };
        Summary { dims, rows: shape.rows as f64, total: 0.0, iterations: 0, converged: true, careful: false }
    }

    /// The words of scratch that [`fit_accumulated_in`](Self::fit_accumulated_in) needs, and that the
    /// accumulator needs to add pieces of this `shape` on so many `workers`.
    pub const fn accumulated_scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        Tall::<F>::len(shape, skerry_core::scratch::min(self.components, shape.columns), workers)
    }

    /// Fits the rows that an [`Accumulator::for_pca`] has seen. It can go on taking more.
    ///
    /// # Errors
    /// Those of [`fit_accumulated_in`](Self::fit_accumulated_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn fit_accumulated<F: Float>(&self, rows: &Accumulator<F, impl AsRef<[u64]>>) -> Result<PcaFit<F>> {
        self.fit_accumulated_with(rows, Exec::default())
    }

    /// [`fit_accumulated`](Self::fit_accumulated), as `exec` says.
    ///
    /// # Errors
    /// Those of [`fit_accumulated_in`](Self::fit_accumulated_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn fit_accumulated_with<F: Float>(
        &self,
        rows: &Accumulator<F, impl AsRef<[u64]>>,
        exec: Exec<'_>,
    ) -> Result<PcaFit<F>> {
        use skerry_core::Owned;
        let (_, shape) = rows.summary(Pairs::All)?;
        let mut scratch = Owned::new(self.accumulated_scratch_len::<F>(Shape::new(0, shape.columns), 1))?;
        self.fit_accumulated_in(rows, Owned::new(self.result_len::<F>(shape))?, scratch.as_mut(), exec)
    }

    /// [`fit_accumulated`](Self::fit_accumulated), without allocating. `result` needs
    /// [`result_len`](Self::result_len) words for the shape of all the rows.
    ///
    /// # Errors
    /// If the accumulator is for scalers or has seen too few rows, an option is out of range, or a buffer is too
    /// short.
    pub fn fit_accumulated_in<F: Float, R: Storage>(
        &self,
        rows: &Accumulator<F, impl AsRef<[u64]>>,
        mut result: R,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<PcaFit<F, R>> {
        let (seen, shape) = rows.summary(Pairs::All)?;
        exec.check_columns(shape.columns)?;
        self.check(shape)?;
        let (mut summary, no_rows) = (self.summary(shape), Shape::new(0, shape.columns));
        let wanted = summary.dims.components;
        check::buffer("result", result.as_ref().len(), Payload::<F>::len(wanted, shape.columns))?;
        check::buffer("scratch", scratch.len(), self.accumulated_scratch_len::<F>(no_rows, 1))?;

        let mut moments =
            Moments::carve(Tall::<F>::carve(scratch, no_rows, wanted, 1).moments, shape.columns, Pairs::All);
        moments.clear();
        moments.merge(seen);
        (summary.rows, summary.total) = (rows.rows() as f64, self.total_scatter(&mut moments, exec));
        let least = F::SMALLEST_SPREAD.as_f64();
        if 0.0 < summary.total && summary.total < least * least / 4.0 {
            return Err(Error::SpreadTooSmall { limit: least });
        }
        let (mut stage, words) = (Stage::Reduce(0), result.as_mut());
        exec.enter(|| {
            while let Step::Running(progress) = Tall::<F>::carve(scratch, no_rows, wanted, 1).advance(
                self,
                &mut stage,
                &mut summary,
                words,
                exec,
            ) {
                exec.report(progress)?;
            }
            Ok(())
        })?;
        Ok(PcaFit { summary, storage: result, float: PhantomData })
    }
}
