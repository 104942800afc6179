//! One call from Python: its input and options, how it runs, and where its results go.

use std::time::{Duration, Instant};

use numpy::{Element, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use skerry::{Algorithm, Error, Exec, Features, Input, Progress, Run, Source};
use skerry_table::memory::Buffer;

use crate::failure::{Result, out_of_memory};
use crate::options::Options;
use crate::results::Results;
use crate::samples::{Real, Samples, values};
use crate::{control, pool};

/// Up to so many values, waking other threads takes longer than they save.
const FEW_VALUES: usize = 2048;

/// The rows of the first batch, and the most by which a batch outgrows the one before.
const GROWTH: usize = 64;

/// How long a batch should take.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// The values that one task copies.
const TASK_VALUES: usize = 1 << 18;

pub struct Call<'a, 'py, F> {
    pub input: Input<'a, F>,
    pub options: Options<'py>,
    pub results: Results<'py>,
    threads: usize,
    show: Option<Py<PyAny>>,
}

impl<'a, 'py, F: Real> Call<'a, 'py, F> {
    /// Lends `job` the call, and returns its results. Any call takes `weights`, `start`, `n_jobs` and `show`.
    pub fn make(
        samples: &Bound<'py, PyAny>,
        options: Bound<'py, PyDict>,
        job: impl FnOnce(&Call<'_, 'py, F>) -> Result<()>,
    ) -> Result<Bound<'py, PyDict>> {
        let (py, options, samples) = (samples.py(), Options(options), samples.extract::<Samples<'_, F>>()?);
        let weights: Option<PyReadonlyArrayDyn<'_, F>> = options.get("weights")?;
        let start: Option<Samples<'_, F>> = options.get("start")?;
        let mut input = Input::from(samples.source()?);
        if let Some(weights) = &weights {
            input = input.weighted(values(weights)?);
        }
        if let Some(start) = &start {
            input = input.starting_at(Input::from(start.source()?).rows()?);
        }
        let threads = pool::threads(py, options.get("n_jobs")?)?;
        let threads = if samples.size() > FEW_VALUES { threads } else { 1 };
        let call = Call { input, show: options.get("show")?, options, results: Results::new(py), threads };
        job(&call).map(|()| call.results.0)
    }

    /// Runs `work` without Python's global lock.
    pub fn run<T: Send>(&self, mut work: impl FnMut(Exec<'_>) -> skerry::Result<T> + Send) -> Result<T> {
        let (py, mut outcome) = (self.results.0.py(), Err(Error::Cancelled));
        control::run(py, self.threads, self.show.as_ref(), &mut |exec| outcome = work(exec))?;
        Ok(outcome?)
    }

    /// Fits the input, in huge pages.
    pub fn fit<A: Algorithm<F, Fit<Buffer>: Send>>(&self, algorithm: A) -> Result<A::Fit<Buffer>> {
        let (input, shape) = (self.input, self.input.shape());
        // A bad option must be named before it can ask for absurd buffers.
        input.check_shape()?;
        algorithm.begin(&input)?;
        self.run(|exec| {
            let buffer = |words| Buffer::new::<u64>(words).map_err(|_| out_of_memory::<u64>(words));
            let scratch = buffer(algorithm.scratch_words(shape, exec.workers()))
                .map_err(|error| algorithm.scratch_refusal(shape, exec.workers()).unwrap_or(error))?;
            Run::new_in(algorithm, input, buffer(algorithm.result_words(shape))?, scratch, exec)?.finish()
        })
    }

    /// Copies a large result on all the threads, through `convert`.
    pub fn copy<T: Copy + Sync, U: Element>(
        &self,
        name: &str,
        values: &[T],
        convert: impl Fn(T) -> U + Sync,
    ) -> Result<()> {
        self.results.filled(name, &[values.len()], |copies| {
            self.run(|exec| {
                exec.for_each(
                    copies.chunks_mut(TASK_VALUES).zip(values.chunks(TASK_VALUES)),
                    |(copies, values)| {
                        copies.iter_mut().zip(values).for_each(|(copy, &value)| *copy = convert(value));
                    },
                );
                Ok(())
            })
        })
    }

    /// Gives `work` the rows in batches, with the number of the first. A model's calls have no steps, so this is what
    /// lets them be cancelled. A row's result does not depend on its batch.
    pub fn in_batches(
        &self,
        mut work: impl FnMut(usize, Features<'a, F>, Exec<'_>) -> skerry::Result<()> + Send,
    ) -> Result<()> {
        let (input, rows) = (self.input, self.input.shape().rows);
        self.run(|exec| {
            let (mut done, mut size) = (0, GROWTH);
            while done < rows {
                let (range, began) = (done..rows.min(done + size), Instant::now());
                let batch = match input.source {
                    Source::Sparse(sparse) => Features::Sparse(sparse.slice(range.clone())),
                    _ => Features::Dense(input.rows()?.slice(range.clone())),
                };
                work(done, batch, exec).map_err(|error| counted_from(done, error))?;
                done = range.end;
                size *= (BATCH_TIME.div_duration_f64(began.elapsed()) as usize).clamp(1, GROWTH);
                exec.report(Progress::new("new rows", done, rows))?;
            }
            Ok(())
        })
    }
}

/// The error of a batch, with its row counted among all the rows.
fn counted_from(first: usize, mut error: Error) -> Error {
    if let Error::NotFinite { row, .. }
    | Error::ValueTooLarge { row, .. }
    | Error::InvalidValue { row, .. }
    | Error::InvalidRow { row, .. } = &mut error
    {
        *row += first;
    }
    error
}
