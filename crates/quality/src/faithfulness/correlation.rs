//! Spearman's rank correlation between the distances of two spaces.

use skerry_core::{__private::Norm, Exec, Float, Known, Rows, layout, scratch::product};
use skerry_kernels::{dispatch, sort::sort_by_key};
use skerry_neighbors::__private::Keys;

const fn pairs(rows: usize) -> usize {
    product(&[rows, rows.saturating_sub(1)]) / 2
}

layout! {
    pub(super) struct Pairs(rows: usize) {
        /// The rows among which every pair is taken.
        rows: [u32; rows],
        /// For each space, each pair's key and then its rank.
        values: [f64; 2, pairs(rows)],
        order: [u32; 2, pairs(rows)],
    }
}

impl Pairs<'_> {
    /// The first of the `spaces` is measured by `norm`, and the second is Euclidean.
    pub(super) fn correlate<F: Float>(
        self,
        norm: Norm,
        spaces: [Rows<'_, F>; 2],
        exec: Exec<'_, impl Known>,
    ) -> f64 {
        let (picked, count) = (&*self.rows, pairs(self.rows.len()));
        let tasks = spaces
            .into_iter()
            .zip([norm, Norm::Squared])
            .zip(self.values.chunks_exact_mut(count).zip(self.order.chunks_exact_mut(count)));
        exec.for_each(tasks, |((rows, norm), (values, order))| {
            dispatch!(exec, simd => for (at, &a) in picked.iter().enumerate() {
                for (value, &b) in values[pairs(at)..].iter_mut().zip(&picked[..at]) {
                    *value = norm.known(exec).key(simd, rows.row(a as usize), rows.row(b as usize)).as_f64();
                }
            });
            to_centered_ranks(values, order);
        });
        let (first, second) = self.values.split_at(count);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let scale = Float::sqrt(dot(first, first) * dot(second, second));
        if scale > 0.0 { dot(first, second) / scale } else { 0.0 }
    }
}

/// Replaces each value by its rank less the mean rank. Equal values share the mean of their ranks.
fn to_centered_ranks(values: &mut [f64], order: &mut [u32]) {
    order.iter_mut().zip(0..).for_each(|(slot, pair)| *slot = pair);
    // The bits of values that are not negative order as they do.
    // Equal ones share a rank, so their order does not matter.
    sort_by_key(order, |&pair| values[pair as usize].to_bits());
    let mut start = 0;
    while let Some(&first) = order.get(start) {
        let equal = order[start..]
            .iter()
            .take_while(|&&pair| values[pair as usize] == values[first as usize])
            .count();
        let rank = start as f64 + (equal as f64 - order.len() as f64) / 2.0;
        order[start..start + equal].iter().for_each(|&pair| values[pair as usize] = rank);
        start += equal;
    }
}
