//! How work runs: the SIMD level, the workers and the observer.

mod parts;
mod workers;

use core::{
    fmt,
    marker::PhantomData,
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
};

use fearless_simd::Level;
pub use parts::Parts;
pub use workers::Workers;

use crate::{
    Error, Float, Progress, Result, Rows, check,
    scope::{Branch, Columns, Known, Scope, THREADS, Unknown, WEIGHTS, pruned},
};

/// Hears of each step of a run, and may cancel it. Closures implement it.
pub trait Observer: Sync {
    /// Returning `Break` ends the run with [`Error::Cancelled`].
    fn observe(&self, progress: Progress) -> ControlFlow<()>;
}

impl<T: Fn(Progress) -> ControlFlow<()> + Sync> Observer for T {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        self(progress)
    }
}

/// How work runs. Only the SIMD level can change a result. `K` is what is known of it at compile time.
///
/// ```
/// use core::ops::ControlFlow;
/// use skerry_core::{Exec, Progress};
///
/// let log = |progress: Progress| {
///     println!("{}: {} of {}", progress.stage, progress.done, progress.total);
///     ControlFlow::Continue(())
/// };
/// let exec = Exec::serial().portable().observed_by(&log);
/// assert_eq!(exec.workers(), 1);
/// ```
#[derive(Clone, Copy)]
pub struct Exec<'a, K = Unknown> {
    level: Level,
    workers: Option<&'a dyn Workers>,
    count: usize,
    observer: Option<&'a dyn Observer>,
    known: PhantomData<K>,
    /// See [`held_to`](Self::held_to).
    #[cfg(debug_assertions)]
    held: Option<&'a Scope>,
}

impl<'a> Exec<'a> {
    /// One worker, on the calling thread, at the CPU's best SIMD level.
    #[inline]
    pub fn serial() -> Self {
        Self {
            level: Level::try_detect().unwrap_or(Level::baseline()),
            workers: None,
            count: 1,
            observer: None,
            known: PhantomData,
            #[cfg(debug_assertions)]
            held: None,
        }
    }

    /// Every thread of the current rayon pool.
    #[cfg(feature = "rayon")]
    pub fn rayon() -> Self {
        Self::on(&workers::Rayon)
    }

    /// The caller's own workers.
    pub fn on(workers: &'a dyn Workers) -> Self {
        let count = workers.count().max(1);
        Self { workers: (count > 1).then_some(workers), count, ..Self::serial() }
    }

    /// Says that rows have `N` columns, so that a model's loops over them are compiled for that number. It saves
    /// instructions on a chip, and changes no bit. A call with other rows is an error.
    #[inline]
    pub fn columns<const N: usize>(self) -> Exec<'a, Columns<N>> {
        self.within()
    }
}

impl<'a, K: Known> Exec<'a, K> {
    /// Uses only arithmetic that gives the same bits on every target: no fused multiply-add.
    #[inline]
    pub fn portable(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        let level = self.level.as_sse2().map_or(self.level, Level::Sse2);
        #[cfg(not(target_arch = "x86_64"))]
        let level = Level::fallback();
        Self { level, ..self }
    }

    /// Tells `observer` of each step.
    pub fn observed_by(self, observer: &'a dyn Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// The same SIMD level on the calling thread alone, for work inside a task or too small to share.
    #[doc(hidden)]
    #[inline]
    pub fn alone(self) -> Self {
        Self { observer: None, ..self.unshared() }
    }

    #[inline]
    pub(crate) fn unshared(self) -> Self {
        Self { workers: None, count: 1, ..self }
    }

    /// No more than so many `workers`.
    #[inline]
    pub(crate) fn at_most(self, workers: usize) -> Self {
        if workers > 1 { Self { count: self.count.min(workers), ..self } } else { self.unshared() }
    }

    /// The same, in another scope.
    #[inline]
    pub(crate) fn within<L: Known>(self) -> Exec<'a, L> {
        let Self { level, workers, count, observer, .. } = self;
        Exec {
            level,
            workers,
            count,
            observer,
            known: PhantomData,
            #[cfg(debug_assertions)]
            held: self.held,
        }
    }

    /// The same, with nothing known: for large code that is better compiled once than pruned.
    #[doc(hidden)]
    #[inline]
    pub fn erased(self) -> Exec<'a> {
        Exec {
            #[cfg(debug_assertions)]
            held: None,
            ..self.within()
        }
    }

    /// The same `Exec`, for code that was compiled with nothing known.
    #[doc(hidden)]
    #[inline]
    pub fn opened(self) -> Exec<'a> {
        self.within()
    }

    /// With debug assertions, a run then reaches only what `scope` declares. That tests a declaration without
    /// compiling the fit once more, as [`fixed!`](crate::fixed) does.
    #[doc(hidden)]
    pub fn held_to(self, _scope: &'a Scope) -> Self {
        Self {
            #[cfg(debug_assertions)]
            held: Some(_scope),
            ..self
        }
    }

    #[inline(always)]
    const fn held(&self) -> Option<&'a Scope> {
        #[cfg(debug_assertions)]
        if const { K::SCOPE.is_open() } {
            return self.held;
        }
        None
    }

    /// Whether a run may reach `BRANCH`. It is a constant, so the code that it guards is not linked if not.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn reaches<const BRANCH: Branch>(&self) -> bool {
        #[cfg(debug_assertions)]
        if let Some(scope) = self.held() {
            return scope.reaches(BRANCH);
        }
        const { K::SCOPE.reaches(BRANCH) }
    }

    /// An error unless the input's `columns` are those that are known, if any are.
    ///
    /// # Errors
    /// [`Error::Mismatch`] gives both numbers.
    #[doc(hidden)]
    #[inline(always)]
    pub fn check_columns(&self, columns: usize) -> Result<()> {
        check::length("columns", columns, const { K::SCOPE.columns }.unwrap_or(columns))
    }

    /// The input's `columns`, as a constant if they are known.
    #[doc(hidden)]
    #[inline(always)]
    pub fn known_columns(&self, columns: usize) -> usize {
        match self.held().map_or(const { K::SCOPE.columns }, |scope| scope.columns) {
            Some(known) if known == columns => known,
            Some(_) => pruned(),
            None => columns,
        }
    }

    /// The input's `rows`, with their [columns](Self::known_columns) as a constant if they are known.
    #[doc(hidden)]
    #[inline(always)]
    pub fn known_rows<'r, F: Float>(&self, rows: Rows<'r, F>) -> Rows<'r, F> {
        rows.with_columns(self.known_columns(rows.columns()))
    }

    /// The input's `weights`, as a constant if it can have none.
    #[doc(hidden)]
    #[inline(always)]
    pub fn known_weights<'w, F>(&self, weights: Option<&'w [F]>) -> Option<&'w [F]> {
        if self.reaches::<WEIGHTS>() { weights } else { None }
    }

    /// The SIMD level.
    #[inline]
    pub const fn level(&self) -> Level {
        self.level
    }

    /// The number of workers, which scratch sizes depend on.
    #[inline(always)]
    pub const fn workers(&self) -> usize {
        if self.reaches::<THREADS>() { self.count } else { 1 }
    }

    /// Tells the observer, and returns [`Error::Cancelled`] if it asks to stop.
    ///
    /// # Errors
    /// [`Error::Cancelled`], and no other.
    #[inline]
    pub fn report(&self, progress: Progress) -> Result<()> {
        match self.observer.map(|observer| observer.observe(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Runs `work` where handing out tasks is cheapest. Wrap a loop of many short parallel passes in it.
    #[doc(hidden)]
    pub fn enter<T: Send>(&self, mut work: impl FnMut() -> T + Send) -> T {
        let mut outcome = None;
        if let Some(workers) = self.workers {
            workers.enter(&mut || outcome = Some(work()));
        }
        outcome.unwrap_or_else(work)
    }

    /// Runs `work` on every task, in any order and on any worker.
    ///
    /// A task holds the `&mut` slices that it alone writes. For the same bits at any worker count, cut tasks
    /// by the problem's size alone, give each its own partial result, and add those up in order.
    ///
    /// ```
    /// use skerry_core::{Exec, Parts};
    ///
    /// let values = [0.1f32; 1000];
    /// let parts = Parts::new(values.len(), 256, 8);
    /// let mut sums = [0.0; 8];
    /// let tasks = values.chunks(parts.size()).zip(&mut sums);
    /// Exec::serial().for_each(tasks, |(values, sum)| *sum = values.iter().sum());
    /// assert!((sums.iter().sum::<f32>() - 100.0).abs() < 1e-3);
    /// ```
    #[inline]
    pub fn for_each<T: Send>(&self, tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        self.for_each_with(&mut [], tasks, |task, _| work(task));
    }

    /// As [`for_each`](Self::for_each), lending each worker an equal share of `locals`.
    ///
    /// What a share holds when a task starts depends on the schedule, so results must not depend on it.
    #[inline]
    pub fn for_each_with<T: Send>(
        &self,
        locals: &mut [u64],
        mut tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut [u64]) + Sync,
    ) {
        let share = locals.len() / self.workers();
        let busy = tasks.size_hint().1.map_or(self.count, |tasks| tasks.min(self.count));
        match self.workers {
            Some(workers) if self.reaches::<THREADS>() && busy > 1 => {
                workers::share(workers, busy, locals, share, &mut tasks, &work);
            }
            _ => tasks.for_each(|task| work(task, &mut locals[..share])),
        }
    }

    /// Whether `holds` is true of every task. Tasks are skipped once it is known not to be.
    #[inline]
    pub fn all<T: Send>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        holds: impl Fn(T) -> bool + Sync,
    ) -> bool {
        let all = AtomicBool::new(true);
        self.for_each(tasks, |task| {
            if all.load(Ordering::Relaxed) && !holds(task) {
                all.store(false, Ordering::Relaxed);
            }
        });
        all.into_inner()
    }
}

/// `Exec::rayon()` with the `rayon` feature, and [`Exec::serial`] without.
impl Default for Exec<'_> {
    fn default() -> Self {
        #[cfg(feature = "rayon")]
        return Self::rayon();
        #[cfg(not(feature = "rayon"))]
        return Self::serial();
    }
}

impl<K> fmt::Debug for Exec<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exec")
            .field("level", &self.level)
            .field("workers", &self.count)
            .finish_non_exhaustive()
    }
}

/// Runs fallible `work` on every one of `tasks`, as `exec` says. If any fails on several workers they run again in
/// order, so that the error does not depend on the workers.
#[macro_export]
macro_rules! try_tasks {
    ($exec:expr, $tasks:expr, $work:expr) => {
        if $exec.workers() > 1 && $exec.all($tasks, |task| $work(task).is_ok()) {
            Ok(())
        } else {
            $tasks.try_for_each($work)
        }
    };
}
