//! The steps of finding a neighbour graph, by whichever method suits the input.

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Kind, Known, Result, Shape, Source, SparseRows, Step, check,
    compiled_steps, const_sizes,
    scope::{DISTANCES, SPARSE, pruned},
    scratch::{any_of, take},
};

use super::{Knn, KnnFit, Outcome};
use crate::{
    Metric, Search,
    cells::{self, Plan, graph::Request},
    method::{CELLS, Method, Steps, TREE},
    norm::Norm,
    points, scan,
    sparse::{self, Work},
    tree,
};

/// The rows of one task of a scan, and the tasks of one step.
const TASK_ROWS: usize = 32;
const STEP_TASKS: usize = 32;

/// Checks that `input` is just rows that suit `metric`, or distances.
pub(crate) fn check_input<F: Float>(metric: Metric, input: &Input<'_, F>) -> Result<()> {
    input.refuse_weights()?;
    input.refuse_start()?;
    metric.check_input(input)
}

impl Knn {
    /// The words of scratch after the points.
    pub(super) const fn method_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let columns = self.metric.point_columns(shape.columns);
        // With fewer columns too, as sizes never shrink.
        if !matches!(shape.kind, Kind::Rows)
            || matches!(Method::for_lists(self.metric, shape.rows, 1), Method::Scan)
        {
            return 0;
        }
        let tree = Method::largest_tree::<F>(self.metric, shape.rows, columns);
        let cells = match Method::for_lists(self.metric, shape.rows, columns) {
            Method::Cells => {
                cells::graph::scratch_len::<F>(Plan::of_graph(shape.rows, columns), self.k, workers)
            }
            _ => 0,
        };
        any_of(&[tree::graph::scratch_len::<F>(tree, self.k), cells])
    }

    /// Does one step of a search of sparse `rows`.
    #[inline(never)]
    fn search_sparse<F: Float>(
        &self,
        step: usize,
        rows: SparseRows<'_, F>,
        outcome: Outcome<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        const STEP_PAIRS: usize = 1 << 28;
        let mut work = Work::<F>::of(scratch, rows, exec.workers());
        let Some(step) = step.checked_sub(1) else {
            sparse::check(self.metric, rows)?;
            work.build(self.metric, rows);
            return Ok(Step::running("neighbours", 0, rows.len()));
        };
        let size = (STEP_PAIRS / rows.len()).max(STEP_TASKS * sparse::TASK_QUERIES);
        let (start, end) = (step * size, rows.len().min((step + 1) * size));
        let lists = (
            &mut outcome.indices[start * self.k..end * self.k],
            &mut outcome.distances[start * self.k..end * self.k],
        );
        work.nearest((self.metric, rows), (rows.slice(start..end), Some(start)), lists, exec);
        Ok(if end < rows.len() { Step::running("neighbours", end, rows.len()) } else { Step::Done })
    }

    /// Does one step of a scan of points, or of distances.
    fn scan<F: Float>(
        &self,
        step: usize,
        (source, norm): (Source<'_, F>, Norm),
        outcome: &mut Outcome<'_, F>,
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let (size, rows) = (TASK_ROWS * self.k, outcome.indices.len() / self.k);
        let fill = |(first, lists): (usize, (&mut [u32], &mut [F]))| {
            scan::nearest_among(source, norm, (first, self.k), lists, exec)
        };
        let (start, end) = (step * STEP_TASKS * TASK_ROWS, rows.min((step + 1) * STEP_TASKS * TASK_ROWS));
        let (indices, keys) =
            (&mut outcome.indices[start * self.k..], &mut outcome.distances[start * self.k..]);
        skerry_core::try_tasks!(
            exec,
            (start..end).step_by(TASK_ROWS).zip(indices.chunks_mut(size).zip(keys.chunks_mut(size))),
            fill
        )?;
        Ok(if end < rows { Step::running("neighbours", end, rows) } else { Step::Done })
    }
}

impl<F: Float> Algorithm<F> for Knn {
    type State = Steps;
    type Fit<S: AsRef<[u64]>> = KnnFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Knn);

    fn begin(&self, input: &Input<'_, F>) -> Result<Steps> {
        check::count("neighbors", self.k, 1, usize::MAX)?;
        check::range("recall", self.recall, 0.0, 1.0)?;
        match input.source {
            Source::Sparse(_) => {
                input.refuse_weights().and(input.refuse_start()).and(self.metric.check_sparse())
            }
            _ => check_input(self.metric, input),
        }?;
        check::rows(input.shape().rows, self.k.saturating_add(1))?;
        let Shape { rows, columns, .. } = input.shape();
        Ok(Steps {
            done: 0,
            method: Method::for_lists(self.metric, rows, self.metric.point_columns(columns)),
        })
    }

    fn advance(&self, Steps { done, method }: &mut Steps, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (Self { k, metric, .. }, shape, exec) = (*self, job.input.shape(), job.exec);
        let metric = metric.of(shape).known(exec);
        let (mut outcome, step) = (Outcome::<F>::carve(job.result, shape.rows, k), *done);
        *done += 1;
        if let (Source::Distances(_), true) = (job.input.source, exec.reaches::<DISTANCES>()) {
            return self.scan(step, (job.input.source, metric.norm()), &mut outcome, exec);
        } else if let (Source::Sparse(rows), true) = (job.input.source, exec.reaches::<SPARSE>()) {
            return self.search_sparse(step, rows, outcome, job.scratch, exec);
        }

        let (rows, mut scratch) = (job.input.rows()?, job.scratch);
        let copy = take(&mut scratch, points::compact_len::<F>(metric, shape.rows, shape.columns));
        let Some(step) = step.checked_sub(1) else {
            points::prepare_compact(metric, rows, copy, exec)?;
            *method = method.suited_to(metric, points::view(metric, rows, copy), exec);
            return Ok(Step::running("neighbours", 0, 1));
        };
        let (points, norm) = points::view_compact(metric, rows, copy);
        let progress = match method {
            Method::Tree if exec.reaches::<TREE>() => {
                let lists = (&mut *outcome.indices, &mut *outcome.distances);
                tree::graph::advance(step, (points, norm, k), lists, scratch, exec)
            }
            Method::Scan => self.scan(step, (Source::Rows(points), norm), &mut outcome, exec)?,
            Method::Cells if exec.reaches::<CELLS>() => {
                let recall =
                    (self.search.is_approximate(shape.rows) && self.recall < 1.0).then_some(self.recall);
                let lists = (&mut *outcome.indices, &mut *outcome.distances);
                cells::graph::advance(
                    step,
                    points,
                    Request {
                        k,
                        recall,
                        bounded: recall.is_some() && self.search == Search::Bounded,
                        seed: self.seed,
                    },
                    lists,
                    scratch,
                    exec.erased(),
                )
            }
            _ => pruned(),
        };
        if progress == Step::Done {
            exec.for_each(outcome.distances.chunks_mut(1 << 16), |keys| metric.finish(keys, exec));
        }
        Ok(progress)
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &Steps, shape: Shape, storage: S) -> KnnFit<F, S> {
        KnnFit::new(shape.rows, self.k, storage)
    }
}
