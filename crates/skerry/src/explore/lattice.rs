//! Keeping how a table was recorded from passing for clusters.
//!
//! Rows on a few whole numbers have a gap at every step, and so do rows that were each written down several
//! times. A sample is judged with its steps filled in, and its repeats thinned out.

use alloc::vec::Vec;

use skerry_core::{Float, Rows, Stream};
use skerry_decomposition::Scaler;

/// The steps of a table's columns, and whether its equal rows are more than chance.
pub(super) struct Lattice {
    /// For each column, the width that a value stands for; 0 if it is continuous, or only yes or no.
    pub steps: Vec<f64>,
    has_fine_column: bool,
}

impl Lattice {
    /// Reads them off a `sample` of the `rows`.
    pub fn new<F: Float>(rows: Rows<'_, F>, sample: &[usize]) -> Self {
        let mut has_fine_column = false;
        let step = |column: usize| {
            let mut levels: Vec<f64> = sample.iter().map(|&row| rows.row(row)[column].as_f64()).collect();
            levels.sort_unstable_by(f64::total_cmp);
            levels.dedup();
            if levels[levels.len() - 1] - levels[0] < Scaler::least_spread::<F>() {
                return 0.0;
            }
            let gap = levels.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
            let places = (levels[levels.len() - 1] - levels[0]) / gap;
            has_fine_column |= levels.len() >= 20 && places > 2.0 * levels.len() as f64;
            match levels.len() {
                0..3 => 0.0,
                // So few values far apart are no scale.
                3..5 => gap.min(1.0),
                count if 2 * count <= sample.len() => gap,
                _ => 0.0,
            }
        };
        let steps = (0..rows.columns()).map(step).collect();
        Self { steps, has_fine_column }
    }

    /// Divides the copies of each row in a `sample` by the usual number of copies, so that a true heap remains one.
    pub fn thin_out<F: Float>(&self, rows: Rows<'_, F>, sample: &mut Vec<usize>) {
        if !self.has_fine_column {
            return;
        }
        let mut sorted = sample.clone();
        sorted.sort_by(|&a, &b| rows.row(a).partial_cmp(rows.row(b)).unwrap_or(core::cmp::Ordering::Equal));
        let heaps = || sorted.chunk_by(|&a, &b| rows.row(a) == rows.row(b));
        let mut sizes: Vec<usize> = heaps().map(<[usize]>::len).collect();
        sizes.sort_unstable();
        let mut kept: Vec<usize> =
            heaps().flat_map(|heap| heap.iter().step_by(sizes[sizes.len() / 2])).copied().collect();
        kept.sort_unstable();
        sample.retain(|row| kept.binary_search(row).is_ok());
    }

    /// The `sample` of the `rows`, each value moved at random within its step.
    pub fn fill_in<F: Float>(&self, rows: Rows<'_, F>, sample: &[usize], seed: u64) -> Vec<F> {
        let moved = |&row: &usize| {
            let mut noise = Stream::new(seed).keyed(row as u64);
            let values = rows.row(row).iter().zip(&self.steps);
            values.map(move |(&value, &step)| value + F::of(step * (noise.unit::<f64>() - 0.5)))
        };
        sample.iter().flat_map(moved).collect()
    }
}
