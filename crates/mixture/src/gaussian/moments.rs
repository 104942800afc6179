//! The sums of the M step: each component's weighted moments about its present mean.
//!
//! Each sum takes the rows of a block in order, from 0, and is then added to that of the part. Vectors gather the block
//! first; without them a row is added as it comes, in little memory and with the same bits.

use skerry_core::{
    Exec, Float, Known, Rows, layout,
    scratch::{min, product, round_up},
};
use skerry_kernels::{dispatch, simd::*};

use super::{model::Dims, spacing::BAND};
use crate::weights::Weights;

/// The rows that are scored and then summed while they are in the cache.
pub(super) const BLOCK: usize = 128;

/// The probability, far below rounding, up to which a row does not count for a component.
pub(super) fn negligible<F: Float>() -> F {
    F::EPSILON / F::of(16.0)
}

/// A block of rows, and what is needed to add it.
pub(super) struct Batch<'a, F> {
    pub dims: Dims,
    /// The model's, for its means.
    pub parameters: &'a [F],
    pub rows: Rows<'a, F>,
    pub weights: Weights<'a, F>,
    /// Whether it begins its part.
    pub is_first: bool,
}

/// A way to add blocks to the `moments` of a part, which start at 0.
pub(super) trait Summing<'a, F: Float> {
    /// Gets ready for a part of so many `rows`.
    fn new(buffer: &'a mut [u64], dims: Dims, rows: usize) -> Self;

    /// Takes each component's `probabilities` for [`lanes`](super::lanes::lanes) rows from `row` on.
    fn take(&mut self, batch: &Batch<'_, F>, row: usize, probabilities: &[F], moments: &mut [F]);

    /// Ends a block whose rows have all been taken.
    fn finish(&mut self, batch: &Batch<'_, F>, moments: &mut [F], exec: Exec<'_, impl Known>);
}

/// The words that the target's way of summing needs for a part of so many `rows`.
#[inline]
pub(super) const fn summing_len<F: Float>(dims: Dims, rows: usize) -> usize {
    if HAS_VECTORS { Block::<F>::len(dims, rows) } else { RowByRow::<F>::len(dims, rows) }
}

layout! {
    pub(super) struct RowByRow<F>(dims: Dims, rows: usize) {
        scaled: [F; dims.columns.saturating_add(1)],
        /// The sums of a block. Those of the first are the part's own.
        sums: [F; if rows > BLOCK { product(&[dims.components, dims.in_parts().len()]) } else { 0 }],
    }
}

impl<'a, F: Float> Summing<'a, F> for RowByRow<'a, F> {
    #[inline(always)]
    fn new(buffer: &'a mut [u64], dims: Dims, rows: usize) -> Self {
        let summing = Self::carve(buffer, dims, rows);
        summing.sums.fill(F::ZERO);
        summing
    }

    #[inline(always)]
    fn take(&mut self, batch: &Batch<'_, F>, row: usize, probabilities: &[F], moments: &mut [F]) {
        let (dims, sums) = (batch.dims, if batch.is_first { moments } else { &mut *self.sums });
        let (scaled, values) = (&mut self.scaled[..dims.columns + 1], batch.rows.row(row));
        for (component, &probability) in probabilities.iter().enumerate() {
            if probability <= negligible() {
                continue;
            }
            let root = (probability * batch.weights.at(row)).sqrt();
            let mean = &batch.parameters[component * dims.width() + 1..][..dims.columns];
            (0..dims.columns).for_each(|column| scaled[column] = (values[column] - mean[column]) * root);
            scaled[dims.columns] = root;
            let mut sums = sums[component * dims.in_parts().len()..].iter_mut();
            if dims.covariance.is_matrix() {
                for (i, &factor) in scaled.iter().enumerate() {
                    scaled[..i + 1].iter().zip(&mut sums).for_each(|(&value, sum)| *sum += value * factor);
                }
            } else {
                scaled.iter().zip(&mut sums).for_each(|(&value, sum)| *sum += value * value);
                scaled.iter().zip(&mut sums).for_each(|(&value, sum)| *sum += value * root);
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, _: &Batch<'_, F>, moments: &mut [F], _: Exec<'_, impl Known>) {
        for (moment, sum) in moments.iter_mut().zip(&mut *self.sums) {
            *moment += core::mem::replace(sum, F::ZERO);
        }
    }
}

layout! {
    pub(super) struct Block<F>(dims: Dims, rows: usize) {
        /// Each component's probability for each row, a wide vector of rows at a time.
        probabilities: [F; round_up(min(rows, BLOCK), F::WIDE), dims.components],
        weights: [F; round_up(min(rows, BLOCK), F::WIDE)],
        /// The rows, each followed by 1 and zeros.
        rows: [F; min(rows, BLOCK), dims.padded()],
        /// A mean, followed by zeros.
        mean: [F; dims.padded()],
        /// The rows that count for one component, and the roots of their shares.
        list: [u8; min(rows, BLOCK)],
        roots: [F; round_up(min(rows, BLOCK), F::WIDE)],
        scaled: [F; min(rows, BLOCK), dims.padded()],
    }
}

impl<'a, F: Float> Summing<'a, F> for Block<'a, F> {
    #[inline(always)]
    fn new(buffer: &'a mut [u64], dims: Dims, rows: usize) -> Self {
        let block = Self::carve(buffer, dims, rows);
        block.mean.fill(F::ZERO);
        block.weights.fill(F::ZERO);
        block.rows.fill(F::ZERO);
        block.rows.iter_mut().skip(dims.columns).step_by(dims.padded()).for_each(|one| *one = F::ONE);
        block
    }

    #[inline(always)]
    fn take(&mut self, batch: &Batch<'_, F>, row: usize, probabilities: &[F], _: &mut [F]) {
        self.probabilities[row * batch.dims.components..][..probabilities.len()]
            .copy_from_slice(probabilities);
    }

    #[inline(always)]
    fn finish(&mut self, batch: &Batch<'_, F>, moments: &mut [F], exec: Exec<'_, impl Known>) {
        let Batch { dims, rows, .. } = *batch;
        (0..rows.len()).for_each(|row| self.weights[row] = batch.weights.at(row));
        let means = dims.means(batch.parameters);
        // With a constant width, narrow rows need no inner loops, and no division to cut them.
        match dims.padded() {
            BAND => dispatch!(wide exec, simd => self.add(simd, (dims, BAND), rows, means, moments)),
            padded => dispatch!(exec, simd => self.add(simd, (dims, padded), rows, means, moments)),
        }
    }
}

impl<F: Float> Block<'_, F> {
    /// Adds `rows`, whose probabilities and weights are set, to every component's `moments`.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        (dims, padded): (Dims, usize),
        rows: Rows<'_, F>,
        means: Rows<'_, F>,
        moments: &mut [F],
    ) {
        for (to, from) in self.rows.chunks_exact_mut(padded).zip(rows.iter()) {
            copy_row(from, to);
        }
        for (component, moments) in moments.chunks_exact_mut(dims.in_parts().len()).enumerate() {
            let count = self.select(simd, rows.len(), component, dims.components);
            if count == 0 {
                continue;
            }
            copy_row(means.row(component), self.mean);
            let (list, scaled) = (&self.list[..count], &mut self.scaled[..count * padded]);
            for first in (0..padded).step_by(F::LANES) {
                let mean = load(simd, &self.mean[first..]);
                let (mut squares, mut firsts) = (splat(simd, F::ZERO), splat(simd, F::ZERO));
                for (scaled, &row) in scaled.chunks_exact_mut(padded).zip(list) {
                    let root = self.roots[usize::from(row)];
                    let gap = (load(simd, &self.rows[usize::from(row) * padded + first..]) - mean) * root;
                    if dims.covariance.is_matrix() {
                        store(gap, &mut scaled[first..]);
                    } else {
                        (squares, firsts) = (gap.mul_add(gap, squares), gap.mul_add(root, firsts));
                    }
                }
                if !dims.covariance.is_matrix() {
                    add_to(simd, squares, &mut moments[first..]);
                    add_to(simd, firsts, &mut moments[padded + first..]);
                }
            }
            if dims.covariance.is_matrix() {
                add_products(simd, scaled, padded, moments);
            }
        }
    }

    /// Lists the rows that count for a component, takes the roots of their shares, and returns how many there are.
    #[inline(always)]
    fn select<S: Simd>(&mut self, simd: S, rows: usize, component: usize, components: usize) -> usize {
        let mut chosen = 0u128;
        for first in (0..rows).step_by(F::WIDE) {
            let probabilities =
                load_wide(simd, &self.probabilities[first * components + component * F::WIDE..]);
            let counting = probabilities.simd_gt(negligible::<F>()).to_bitmask();
            chosen |= u128::from(counting) << first;
            store((probabilities * load_wide(simd, &self.weights[first..])).sqrt(), &mut self.roots[first..]);
        }
        chosen &= u128::MAX >> (BLOCK - rows);
        let mut count = 0;
        for first in [0, 64] {
            for bit in set_bits((chosen >> first) as u64) {
                self.list[count] = (first + bit) as u8;
                count += 1;
            }
        }
        count
    }
}

/// Copies `row` to the front of `to`. A short one goes as two halves that may overlap, which need no call.
#[inline(always)]
fn copy_row<F: Float>(row: &[F], to: &mut [F]) {
    match row.len() {
        len @ 4..=8 => {
            to[..4].copy_from_slice(&row[..4]);
            to[len - 4..len].copy_from_slice(&row[len - 4..]);
        }
        len => to[..len].copy_from_slice(row),
    }
}

/// Adds a aᵀ for each row a of `scaled` to the lower triangle of `moments`, and to a little above it.
#[inline(always)]
fn add_products<F: Float, S: Simd>(simd: S, scaled: &[F], padded: usize, moments: &mut [F]) {
    for band in (0..padded).step_by(BAND) {
        for first in (0..band + BAND).step_by(F::LANES) {
            let mut sums = [splat(simd, F::ZERO); BAND];
            for row in scaled.chunks_exact(padded) {
                let (values, factors) = (load(simd, &row[first..]), &row[band..band + BAND]);
                for i in 0..BAND {
                    sums[i] = values.mul_add(factors[i], sums[i]);
                }
            }
            for (i, sum) in sums.into_iter().enumerate() {
                add_to(simd, sum, &mut moments[(band + i) * padded + first..]);
            }
        }
    }
}

#[inline(always)]
fn add_to<F: Float, S: Simd>(simd: S, vector: Vector<F, S>, sums: &mut [F]) {
    store(load(simd, sums) + vector, sums);
}
