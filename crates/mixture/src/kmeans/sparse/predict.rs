//! What a model says of new sparse rows.

use skerry_core::{Exec, Float, Known, Result, SparseRows, check, compiled};

use super::table::{Buffers, OnNearest, Table};
use crate::kmeans::{KMeansModel, model::Dims};

impl Dims {
    pub(in crate::kmeans) const fn sparse_scratch_len<F: Float>(self, workers: usize) -> usize {
        Buffers::<F>::len(self.clusters, self.columns, workers)
    }
}

/// What is wanted of each row.
pub(in crate::kmeans) enum Wanted<'a, F> {
    Labels(&'a mut [i32]),
    Distances(&'a mut [F]),
    AnomalyScores(&'a mut [F]),
}

impl<F: Float, S: AsRef<[u64]>> KMeansModel<F, S> {
    pub(in crate::kmeans) fn answer_sparse(
        &self,
        rows: SparseRows<'_, F>,
        wanted: Wanted<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let model = self.borrowed();
        compiled!(F, exec, |model: KMeansModel<F, &[u64]>,
                            rows: SparseRows<'_, F>,
                            wanted: Wanted<'_, F>,
                            scratch: &mut [u64]| {
            match wanted {
                Wanted::Labels(out) => {
                    model.each_row(rows, ("labels", out, 1), scratch, exec, &|_, _, lane, out| {
                        out[0] = lane as i32;
                    })
                }
                Wanted::Distances(out) => model.each_row(
                    rows,
                    ("distances", out, model.clusters()),
                    scratch,
                    exec,
                    &|table, point, _, out| {
                        for (lane, distance) in out.iter_mut().enumerate() {
                            let squared = table.squared_distance(lane, point);
                            *distance =
                                F::of(if table.cosine { 0.5 * squared } else { Float::sqrt(squared) });
                        }
                    },
                ),
                Wanted::AnomalyScores(out) => {
                    model.each_row(rows, ("scores", out, 1), scratch, exec, &|table, point, lane, out| {
                        out[0] = model.payload().in_radii(lane, F::of(table.squared_distance(lane, point)));
                    })
                }
            }
        })
    }

    fn each_row<T: Send>(
        &self,
        rows: SparseRows<'_, F>,
        (name, out, width): (&'static str, &mut [T], usize),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
        take: &OnNearest<'_, F, T>,
    ) -> Result<()> {
        let (dims, workers) = (self.0.header(), exec.workers());
        check::sparse_call(
            (rows, dims.columns),
            (name, out, width),
            (scratch, dims.sparse_scratch_len::<F>(workers)),
            exec,
        )?;
        if dims.cosine {
            rows.check_directions()?;
        }
        let mut table = Table::carve(scratch, [dims.clusters, dims.columns, workers], dims.cosine, true);
        table.load(self.centers(), exec);
        table.for_each_nearest(rows, (out, width), exec, take);
        Ok(())
    }
}
