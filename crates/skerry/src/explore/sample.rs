//! The rows that groups are looked for in.

use alloc::vec::Vec;

use skerry_core::{Exec, Features, Float, Result, Rows};

use super::lattice::Lattice;
use super::prepare::{Stages, scale};
use crate::stability::{Terrain, copies};

/// The rows that it takes of a far group, which may be too rare for a random sample.
const FAR_ROWS: usize = 30;

/// Some of the rows, with repeats thinned out, jittered, scaled and reduced.
pub(super) struct Sample {
    /// Which they are, ascending.
    pub rows: Vec<usize>,
    /// The width of each column's jitter.
    pub steps: Vec<f64>,
    pub terrain: Terrain,
    values: Vec<f32>,
}

impl Sample {
    pub fn new<F: Float>(
        all: Features<'_, F>,
        weights: &[F],
        stages: &Stages<F>,
        mut rows: Vec<usize>,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let reduced = Rows::packed(&stages.reduced, stages.reduced.len() / all.len());
        rows.extend(stages.far_group.iter().take(FAR_ROWS));
        rows.sort_unstable();
        rows.dedup();
        let (rows, steps, values) = match all {
            Features::Dense(all) => {
                let lattice = Lattice::new(all, &rows, all.columns() - weights.len());
                let rows = copies::independent(all, &rows);
                let scaled = lattice.jittered(all, &rows, seed, stages.normalizer, |rows| {
                    scale(rows, stages.scaler.as_ref(), weights, exec)
                })?;
                let values =
                    stages.reducer.model().transform_with(Rows::packed(&scaled, all.columns()), exec)?;
                (rows, lattice.steps, values.into_vec())
            }
            Features::Sparse(_) => {
                let rows = copies::independent(reduced, &rows);
                let values = copies::gather(reduced, &rows);
                (rows, Vec::new(), values)
            }
        };
        let values = Vec::from_iter(values.iter().map(|value| value.as_f64() as f32));
        Ok(Self {
            rows,
            steps,
            terrain: Terrain::new(Rows::packed(&values, reduced.columns()), exec)?,
            values,
        })
    }

    pub fn values_as<F: Float>(&self) -> Vec<F> {
        self.values.iter().map(|&value| F::of(value.into())).collect()
    }

    pub fn values(&self) -> Rows<'_, f32> {
        Rows::packed(&self.values, self.values.len() / self.rows.len())
    }
}
