//! Threads that are kept between calls, but never across a fork.

use std::sync::{LazyLock, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use skerry::Workers;

use crate::failure::{Failure, Result};

/// The pools that no call is using. It is locked only under Python's global lock, which a thread that forks holds, so
/// a child never finds it locked.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The threads that `n_jobs` asks for. As in joblib, −1 is every core and −2 all but one.
pub fn threads(_: Python<'_>, n_jobs: Option<isize>) -> Result<usize> {
    // joblib and Dask share out the cores among their processes through this variable.
    let allowed = || std::env::var("OMP_NUM_THREADS").ok()?.parse().ok().filter(|&threads| threads > 0);
    match n_jobs {
        None => Ok(allowed().unwrap_or(*CORES)),
        Some(0) => Err(Failure::value("n_jobs is 0, but must be a number of threads, or -1 for every core")),
        Some(jobs @ 1..) => Ok(jobs.unsigned_abs()),
        Some(jobs) => Ok(CORES.saturating_add_signed(jobs + 1).max(1)),
    }
}

/// The threads of one call. Calls that shared them could not be cancelled one by one.
pub struct Pool {
    pub threads: ThreadPool,
    process: u32,
}

impl Pool {
    pub fn take(_: Python<'_>, threads: usize) -> Result<Self> {
        let (mut idle, process) = (IDLE.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        // A child has none of its parent's threads, so it must not even tell them to stop.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(at) = idle.iter().position(|pool| pool.count() == threads) {
            return Ok(idle.swap_remove(at));
        }
        idle.clear();
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("skerry-{at}"));
        match builder.build() {
            Ok(threads) => Ok(Self { threads, process }),
            Err(error) => Err(Failure::value(format_args!("cannot start {threads} threads: {error}"))),
        }
    }

    pub fn give_back(self, _: Python<'_>) {
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}

impl Workers for Pool {
    fn count(&self) -> usize {
        self.threads.current_num_threads()
    }

    fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        self.threads.join(a, b);
    }
}
