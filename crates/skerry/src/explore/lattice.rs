//! Jitter for columns with few distinct values, so that their levels are not mistaken for clusters.

use alloc::vec::Vec;

use skerry_core::{Float, Result, Rows, Stream};
use skerry_decomposition::{Normalizer, Scaler};

use crate::stability::copies::{gather, levels};

/// Up to so many columns of yes and no make groups of their combinations. More would make too many, and are jittered.
const MOST_FLAGS: usize = 3;

/// The steps of a table's columns.
#[derive(Default)]
pub(super) struct Lattice {
    /// For each column, the width that a value stands for; 0 if it is not jittered.
    pub steps: Vec<f64>,
    /// Its least and greatest value.
    ends: Vec<[f64; 2]>,
}

impl Lattice {
    /// Reads them off a `sample` of the `rows`, whose first columns are so many `numbers`.
    pub fn new<F: Float>(rows: Rows<'_, F>, sample: &[usize], numbers: usize) -> Self {
        let (mut lattice, mut flags) = (Self::default(), Vec::new());
        for column in 0..rows.columns() {
            let (levels, step) = levels(rows, sample, column);
            let ends = [levels[0], levels[levels.len() - 1]];
            lattice.ends.push(ends);
            lattice.steps.push(match levels.len() {
                _ if column >= numbers || ends[1] - ends[0] < Scaler::least_spread::<F>() => 0.0,
                2 => {
                    // Jitter would swamp a rare answer, and the other columns with it.
                    let low = sample.iter().filter(|&&row| rows.row(row)[column].as_f64() == ends[0]).count();
                    flags.extend(
                        (20 * low.min(sample.len() - low) >= sample.len()).then_some((column, step.min(1.0))),
                    );
                    0.0
                }
                // So few values far apart are no scale.
                3..5 => step.min(1.0),
                count if 2 * count <= sample.len() => step,
                _ => 0.0,
            });
        }
        if flags.len() > MOST_FLAGS {
            flags.into_iter().for_each(|(column, step)| lattice.steps[column] = step);
        }
        lattice
    }

    /// The `sample` of the `rows`, put through the `normalizer` and `scale`, with each value moved at random up to halfway to the next level.
    ///
    /// Values move after scaling, since a power transform would heap them up within a step, and can explode just beyond
    /// the ends. A value that moves past an end does so in proportion to the step inside it. A row's length
    /// depends on all its values, so they move before it is given one.
    pub fn jittered<F: Float>(
        &self,
        rows: Rows<'_, F>,
        sample: &[usize],
        seed: u64,
        normalizer: Normalizer,
        scale: impl Fn(Rows<'_, F>) -> Result<Vec<F>>,
    ) -> Result<Vec<F>> {
        let (mut neighbors, mut shares) = (Vec::new(), Vec::new());
        for &row in sample {
            let mut noise = Stream::new(seed).keyed(row as u64);
            for ((&value, &step), &[low, high]) in rows.row(row).iter().zip(&self.steps).zip(&self.ends) {
                let share = noise.unit::<f64>() - 0.5;
                let is_up = if share > 0.0 { value.as_f64() < high } else { value.as_f64() <= low };
                let sign = if is_up { 1.0 } else { -1.0 };
                neighbors.push(F::of((value.as_f64() + sign * step).max(low)));
                shares.push(F::of(if step > 0.0 { sign * share } else { 0.0 }));
            }
        }
        let prepare = |values: &[F]| {
            scale(Rows::packed(&normalizer.transform(Rows::packed(values, rows.columns()))?, rows.columns()))
        };
        let between = |own: &[F], next: &[F]| {
            Vec::from_iter(
                own.iter().zip(next).zip(&shares).map(|((&own, &next), &share)| own + share * (next - own)),
            )
        };
        let own = gather(rows, sample);
        if normalizer.log1p(false) == Normalizer::new() {
            return Ok(between(&prepare(&own)?, &prepare(&neighbors)?));
        }
        // Counts stay counts.
        let moved = between(&own, &neighbors).into_iter().zip(self.ends.iter().cycle());
        prepare(&Vec::from_iter(moved.map(|(value, [low, _])| if *low < 0.0 { value } else { value.abs() })))
    }
}
