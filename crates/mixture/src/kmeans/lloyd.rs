//! One iteration of Lloyd's algorithm: assign the rows, then move each centre to the mean of its rows.

use skerry_core::{Exec, Float, Parts, Rows, Shape, layout};
use skerry_kernels::nearest::Centers;

const fn parts(rows: usize) -> Parts {
    Parts::new(rows, 1024, 64)
}

layout! {
    pub(super) struct Lloyd<F>(shape: Shape, clusters: usize, workers: usize) {
        labels: [i32; shape.rows],
        squared: [F; shape.rows],
        /// Each part's sums of row − centre, which stay small under a large common offset.
        sums: [F; parts(shape.rows).capacity(), clusters, shape.columns],
        counts: [u32; parts(shape.rows).capacity(), clusters],
        inertias: [F; parts(shape.rows).capacity()],
        locals: [u64; workers, Centers::<F>::scratch_len(shape.rows, clusters, shape.columns)],
    }
}

impl<F: Float> Lloyd<'_, F> {
    /// Labels every row and sums each cluster. Returns the inertia.
    pub fn assign(&mut self, rows: Rows<'_, F>, centers: Centers<'_, F>, exec: Exec<'_>) -> F {
        let (parts, clusters, columns) = (parts(rows.len()), centers.rows().len(), rows.columns());
        self.sums.fill(F::ZERO);
        self.counts.fill(0);
        let per_row = self.labels.chunks_mut(parts.size()).zip(self.squared.chunks_mut(parts.size()));
        let per_cluster = self.sums.chunks_mut(clusters * columns).zip(self.counts.chunks_mut(clusters));
        let tasks = rows.chunks(parts.size()).zip(per_row).zip(per_cluster).zip(&mut *self.inertias);
        exec.for_each_with(
            self.locals,
            tasks,
            |(((rows, (labels, squared)), (sums, counts)), inertia), local| {
                centers.nearest(rows, labels, squared, local, exec);
                *inertia = squared.iter().sum();
                for (row, &label) in rows.iter().zip(&*labels) {
                    let (label, center) = (label as usize, centers.rows().row(label as usize));
                    counts[label] += 1;
                    for ((sum, &value), &center) in sums[label * columns..].iter_mut().zip(row).zip(center) {
                        *sum += value - center;
                    }
                }
            },
        );
        self.inertias[..parts.count()].iter().sum()
    }

    /// The rows that the last [`assign`](Self::assign) gave to one of so many `clusters`.
    pub fn count(&self, cluster: usize, clusters: usize) -> usize {
        self.counts.iter().skip(cluster).step_by(clusters).map(|&count| count as usize).sum()
    }

    /// Moves `centers` to their rows' means, and returns the sum of their squared moves.
    pub fn update(&self, centers: &mut [F], columns: usize) -> F {
        let (values, mut moved) = (centers.len(), F::ZERO);
        for (cluster, center) in centers.chunks_exact_mut(columns).enumerate() {
            let count = F::of_usize(self.count(cluster, values / columns).max(1));
            for (column, value) in center.iter_mut().enumerate() {
                let sum: F = self.sums.iter().skip(cluster * columns + column).step_by(values).sum();
                let before = core::mem::replace(value, *value + sum / count);
                moved += (*value - before) * (*value - before);
            }
        }
        moved
    }
}
