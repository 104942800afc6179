//! Running work without Python's global lock, while Ctrl-C and progress still get through.

use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use skerry::{Exec, Progress};

use crate::failure::Result;
use crate::pool::Pool;

/// How often the calling thread takes the global lock to look for signals.
const INTERVAL: Duration = Duration::from_millis(50);

/// What the work and the calling thread tell each other.
struct Watch<'a> {
    show: Option<&'a Py<PyAny>>,
    /// The latest progress of each stage that has not been shown.
    unshown: Mutex<Vec<Progress>>,
    exception: OnceLock<PyErr>,
}

impl Watch<'_> {
    fn hear(&self, progress: Progress) -> ControlFlow<()> {
        if self.show.is_some() {
            let mut unshown = self.unshown.lock().unwrap_or_else(PoisonError::into_inner);
            unshown.retain(|earlier| earlier.stage != progress.stage);
            unshown.push(progress);
        }
        if self.exception.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Python runs signal handlers on its main thread only, so this is for the calling thread.
    fn poll(&self) {
        let unshown = std::mem::take(&mut *self.unshown.lock().unwrap_or_else(PoisonError::into_inner));
        let outcome = Python::try_attach(|py| {
            py.check_signals()?;
            let Some(show) = self.show else { return Ok(()) };
            unshown.iter().try_for_each(|step| show.call1(py, (step.stage, step.done, step.total)).map(drop))
        });
        if let Some(Err(exception)) = outcome {
            self.exception.get_or_init(|| exception);
        }
    }

    fn run_here(&self, work: &mut (dyn FnMut(Exec<'_>) + Send)) {
        let polled = Mutex::new(Instant::now());
        let observer = |progress| {
            let mut polled = polled.lock().unwrap_or_else(PoisonError::into_inner);
            if polled.elapsed() >= INTERVAL {
                self.poll();
                *polled = Instant::now();
            }
            self.hear(progress)
        };
        work(Exec::serial().observed_by(&observer));
    }

    fn run_on(&self, pool: &Pool, work: &mut (dyn FnMut(Exec<'_>) + Send)) {
        let (working, ended) = channel::<()>();
        pool.threads.in_place_scope(|scope| {
            scope.spawn(|_| {
                // Dropping it wakes the calling thread, after a panic too.
                let _working = working;
                work(Exec::on(pool).observed_by(&|progress| self.hear(progress)));
            });
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                self.poll();
            }
        });
    }
}

/// Runs `work` on so many `threads`, and calls `show(stage, done, total)` now and then. An exception from a signal's
/// handler or from `show` cancels the work at its next step.
pub fn run(
    py: Python<'_>,
    threads: usize,
    show: Option<&Py<PyAny>>,
    work: &mut (dyn FnMut(Exec<'_>) + Send),
) -> Result<()> {
    let watch = Watch { show, unshown: Mutex::default(), exception: OnceLock::new() };
    if threads == 1 {
        py.detach(|| watch.run_here(work));
    } else {
        let pool = Pool::take(py, threads)?;
        py.detach(|| watch.run_on(&pool, work));
        pool.give_back(py);
    }
    if show.is_some() {
        watch.poll();
    }
    watch.exception.into_inner().map_or(Ok(()), |exception| Err(exception.into()))
}
