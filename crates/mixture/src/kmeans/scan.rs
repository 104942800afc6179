//! Each row's nearest centre by a search of them all, on every worker.

use skerry_core::{Exec, Float, Known, Rows, Shape, layout};
use skerry_kernels::nearest::Centers;

/// The rows of one task.
pub(super) const TASK_ROWS: usize = 480;

layout! {
    pub(super) struct Scan<F>(shape: Shape, clusters: usize, workers: usize) {
        prepared: [u64; Centers::<F>::len(clusters, shape.columns)],
        locals: [u64; workers, Centers::<F>::scratch_len(shape.rows, clusters, shape.columns)],
    }
}

impl<F: Float> Scan<'_, F> {
    /// Writes each row's nearest centre, and its squared distance to it.
    pub fn nearest(
        &mut self,
        rows: Rows<'_, F>,
        centers: Rows<'_, F>,
        labels: &mut [i32],
        squared: &mut [F],
        exec: Exec<'_, impl Known>,
    ) {
        let centers = Centers::prepare(exec.known_rows(centers), self.prepared);
        let tasks =
            rows.chunks(TASK_ROWS).zip(labels.chunks_mut(TASK_ROWS)).zip(squared.chunks_mut(TASK_ROWS));
        exec.for_each_with(self.locals, tasks, |((rows, labels), squared), local| {
            centers.nearest(rows, labels, squared, local, exec);
        });
    }
}
