//! The steps of a k-means run: for each restart, seed, iterate, and keep the best.

use core::{cmp::Ordering, marker::PhantomData};

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Result, Rows, Shape, Step, Stream, check, const_sizes, layout,
};
use skerry_kernels::nearest::Centers;

use super::{
    KMeans, KMeansFit,
    fit::{Outcome, Summary},
    lloyd::Lloyd,
    seeding::seed,
};

layout! {
    pub(super) struct Work<F>(shape: Shape, clusters: usize, workers: usize) {
        centers: [F; clusters, shape.columns],
        order: [u32; clusters],
        prepared: [u64; Centers::<F>::len(clusters, shape.columns)],
        lloyd: [u64; Lloyd::<F>::len(shape, clusters, workers)],
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct State<F> {
    restart: usize,
    /// The tolerance in the data's units.
    least_move: F,
    /// The restart under way, once it is seeded.
    current: Option<Summary>,
    best: Summary,
}

impl<F: Float> Algorithm<F> for KMeans {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = KMeansFit<F, S>;

    const_sizes!(F);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        input.refuse_weights()?;
        input.refuse_start()?;
        check::count("clusters", self.clusters, 1, usize::MAX)?;
        check::count("restarts", self.restarts, 1, usize::MAX)?;
        check::count("max_iterations", self.max_iterations, 1, usize::MAX)?;
        check::range("tolerance", self.tolerance, 0.0, f64::MAX)?;
        check::rows(input.rows()?.len(), self.clusters)?;
        Ok(State::default())
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F>) -> Result<Step> {
        let (rows, shape, exec) = (job.input.rows()?, job.input.shape(), job.exec);
        let work = Work::<F>::carve(job.scratch, shape, self.clusters, exec.workers());
        let mut lloyd = Lloyd::carve(work.lloyd, shape, self.clusters, exec.workers());
        match &mut state.current {
            None => {
                if state.restart == 0 {
                    let variance = mean_variance(rows, &mut lloyd, work.centers, work.prepared, exec);
                    state.least_move = F::of(self.tolerance) * variance;
                }
                let stream = Stream::new(self.seed).keyed(state.restart as u64);
                let clusters = seed(rows, work.centers, lloyd.squared, stream, exec);
                state.current = Some(Summary { clusters, ..Summary::default() });
            }
            Some(current) if !current.converged && current.iterations < self.max_iterations => {
                let centers = &mut work.centers[..current.clusters * shape.columns];
                lloyd.assign(
                    rows,
                    Centers::prepare(Rows::packed(centers, shape.columns), work.prepared),
                    exec,
                );
                current.converged = lloyd.update(centers, shape.columns) <= state.least_move;
                current.iterations += 1;
            }
            Some(current) => {
                let inertia = loop {
                    let centers =
                        Rows::packed(&work.centers[..current.clusters * shape.columns], shape.columns);
                    let centers = Centers::prepare(centers, work.prepared);
                    let inertia = lloyd.assign(rows, centers, exec);
                    match tidy(centers.rows(), &lloyd, work.order, work.centers) {
                        Some(clusters) => current.clusters = clusters,
                        None => break inertia,
                    }
                };
                let outcome = Outcome::<F>::carve(job.result, shape, self.clusters);
                if state.restart == 0 || inertia < outcome.inertia[0] {
                    let len = Centers::<F>::len(current.clusters, shape.columns);
                    outcome.model[..len].copy_from_slice(&work.prepared[..len]);
                    outcome.labels.copy_from_slice(lloyd.labels);
                    (outcome.inertia[0], state.best) = (inertia, *current);
                }
                (state.restart, state.current) = (state.restart + 1, None);
            }
        }
        let done = state.restart == self.restarts;
        Ok(if done { Step::Done } else { Step::running("k-means", state.restart, self.restarts) })
    }

    fn has_preview(&self, state: &State<F>) -> bool {
        state.restart > 0
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> KMeansFit<F, S> {
        KMeansFit { shape, summary: state.best, storage, float: PhantomData }
    }
}

/// The mean of the columns' variances: the inertia of one cluster, for each value.
fn mean_variance<F: Float>(
    rows: Rows<'_, F>,
    lloyd: &mut Lloyd<'_, F>,
    centers: &mut [F],
    prepared: &mut [u64],
    exec: Exec<'_>,
) -> F {
    let mean = &mut centers[..rows.columns()];
    mean.copy_from_slice(rows.row(0));
    lloyd.assign(rows, Centers::prepare(rows.slice(0..1), prepared), exec);
    lloyd.update(mean, rows.columns());
    let inertia = lloyd.assign(rows, Centers::prepare(Rows::packed(mean, rows.columns()), prepared), exec);
    inertia / F::of_usize(rows.len()) / F::of_usize(rows.columns())
}

/// Writes the centres that have rows to `tidied`, in the order of their coordinates, and returns how many
/// there are, unless that changes nothing.
fn tidy<F: Float>(
    centers: Rows<'_, F>,
    lloyd: &Lloyd<'_, F>,
    order: &mut [u32],
    tidied: &mut [F],
) -> Option<usize> {
    let used = (0..centers.len()).filter(|&cluster| lloyd.count(cluster, centers.len()) > 0);
    let count = order.iter_mut().zip(used).map(|(slot, cluster)| *slot = cluster as u32).count();
    let order = &mut order[..count];
    let center = |cluster: u32| centers.row(cluster as usize);
    order.sort_unstable_by(|&a, &b| center(a).partial_cmp(center(b)).unwrap_or(Ordering::Equal));
    for (to, &from) in tidied.chunks_exact_mut(centers.columns()).zip(&*order) {
        to.copy_from_slice(center(from));
    }
    (count < centers.len() || !order.is_sorted()).then_some(count)
}
