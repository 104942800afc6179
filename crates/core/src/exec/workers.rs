//! Handing tasks to threads, without allocating and without `unsafe`.

/// Threads that can run two closures side by side. Implement it to use a pool or a second core of your own.
///
/// ```
/// use skerry_core::{Exec, Workers};
///
/// struct Scoped(usize);
///
/// impl Workers for Scoped {
///     fn count(&self) -> usize {
///         self.0
///     }
///     fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
///         std::thread::scope(|scope| {
///             scope.spawn(b);
///             a();
///         });
///     }
/// }
///
/// let mut values = [1, 2, 3, 4, 5];
/// Exec::on(&Scoped(3)).for_each(values.iter_mut(), |value| *value *= 2);
/// assert_eq!(values, [2, 4, 6, 8, 10]);
/// ```
pub trait Workers: Sync {
    /// How many closures can usefully run at once.
    fn count(&self) -> usize;

    /// Calls `a` and `b` once each, perhaps at the same time, and returns when both have. Calls nest.
    fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send));

    /// Calls `work` once, on a thread from which [`join`](Self::join) is cheap.
    fn enter(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }
}

#[cfg(feature = "rayon")]
pub(super) struct Rayon;

#[cfg(feature = "rayon")]
impl Workers for Rayon {
    fn count(&self) -> usize {
        rayon::current_num_threads()
    }

    fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        rayon::join(a, b);
    }

    fn enter(&self, work: &mut (dyn FnMut() + Send)) {
        rayon::scope(|_| work());
    }
}

/// Runs every task on one of `busy` workers, each of which has `share` words of `locals`.
///
/// Workers draw from a queue, so uneven tasks even out.
#[cfg(feature = "std")]
pub(super) fn share<T: Send>(
    workers: &dyn Workers,
    busy: usize,
    locals: &mut [u64],
    share: usize,
    tasks: &mut (dyn Iterator<Item = T> + Send),
    work: &(dyn Fn(T, &mut [u64]) + Sync),
) {
    fn fork(workers: &dyn Workers, busy: usize, locals: &mut [u64], drain: &(dyn Fn(&mut [u64]) + Sync)) {
        if busy == 1 {
            return drain(locals);
        }
        let half = busy / 2;
        let (left, right) = locals.split_at_mut(locals.len() / busy * half);
        workers
            .join(&mut || fork(workers, half, left, drain), &mut || fork(workers, busy - half, right, drain));
    }

    let queue = std::sync::Mutex::new(tasks);
    // The lock is poisoned only by a panic that `join` is about to pass on.
    let next = || queue.lock().ok()?.next();
    fork(workers, busy, &mut locals[..busy * share], &|local| {
        while let Some(task) = next() {
            work(task, local);
        }
    });
}

/// Runs every task on one of `busy` workers, each of which has `share` words of `locals`.
///
/// There is no lock without `std`, so tasks go out in waves of one a worker.
#[cfg(not(feature = "std"))]
pub(super) fn share<T: Send>(
    workers: &dyn Workers,
    busy: usize,
    locals: &mut [u64],
    share: usize,
    tasks: &mut (dyn Iterator<Item = T> + Send),
    work: &(dyn Fn(T, &mut [u64]) + Sync),
) {
    loop {
        let mut task = tasks.next();
        if task.is_none() {
            return;
        }
        let (local, others) = locals.split_at_mut(share);
        let mut first = || task.take().into_iter().for_each(|task| work(task, local));
        match busy - 1 {
            0 => first(),
            rest => workers.join(&mut first, &mut || {
                // Exactly one task for each of the other workers.
                self::share(workers, rest, others, share, &mut (&mut *tasks).take(rest), work);
            }),
        }
    }
}
