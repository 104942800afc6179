//! The sums of the M step: each component's weighted moments about its present mean.
//!
//! A row x with share s becomes a = √s (x − μ, 1). The sum of a aᵀ then holds the second moments, with the first
//! moments and the total share in one more row. Rows whose probability is far below rounding are passed over.

use skerry_core::{
    Float, Rows, layout,
    scratch::{min, product, round_up},
};
use skerry_kernels::simd::*;

use super::model::Dims;

/// The rows that are scored and then summed while they are in the cache.
pub(super) const BLOCK: usize = 128;
/// The rows of the sums that are taken together: a multiple of every vector's lanes.
const BAND: usize = 8;

impl Dims {
    /// The length of a row of moments.
    #[inline]
    pub(super) const fn padded(self) -> usize {
        round_up(self.columns.saturating_add(1), BAND)
    }

    /// One component's moments: the lower triangle of a square, or a row of squares and a row of first moments.
    #[inline]
    pub(super) const fn moments_len(self) -> usize {
        product(&[if self.covariance.is_matrix() { self.padded() } else { 2 }, self.padded()])
    }

    /// The first moments, followed by the total share.
    #[inline]
    pub(super) fn firsts(self, moments: &[f64]) -> &[f64] {
        &moments[self.firsts_at()..][..=self.columns]
    }

    /// Where those start.
    #[inline]
    pub(super) fn firsts_at(self) -> usize {
        self.padded() * if self.covariance.is_matrix() { self.columns } else { 1 }
    }

    /// The second moment of columns `i` and `j` ≤ `i`.
    #[inline]
    pub(super) fn second(self, moments: &[f64], i: usize, j: usize) -> f64 {
        moments[if self.covariance.is_matrix() { i * self.padded() + j } else { j }]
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

impl<F: Float> Block<'_, F> {
    /// Where the probability of `component`, of so many `components`, is for `row`.
    #[inline(always)]
    pub fn at(row: usize, component: usize, components: usize) -> usize {
        (row / F::WIDE * components + component) * F::WIDE + row % F::WIDE
    }

    /// Writes the values that are the same for every block.
    pub fn pad(&mut self, dims: Dims) {
        self.mean.fill(F::ZERO);
        self.weights.fill(F::ZERO);
        self.probabilities.fill(F::ZERO);
        self.rows.fill(F::ZERO);
        self.rows.iter_mut().skip(dims.columns).step_by(dims.padded()).for_each(|one| *one = F::ONE);
    }

    /// Adds `rows`, whose probabilities and weights are set, to every component's `moments`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        dims: Dims,
        rows: Rows<'_, F>,
        means: Rows<'_, F>,
        moments: &mut [F],
    ) {
        let padded = dims.padded();
        for (to, from) in self.rows.chunks_exact_mut(padded).zip(rows.iter()) {
            to[..from.len()].copy_from_slice(from);
        }
        for (component, moments) in moments.chunks_exact_mut(dims.moments_len()).enumerate() {
            let count = self.select(simd, rows.len(), component, dims.components);
            if count == 0 {
                continue;
            }
            self.mean[..dims.columns].copy_from_slice(means.row(component));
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
                load_wide(simd, &self.probabilities[Self::at(first, component, components)..]);
            let counting = probabilities.simd_gt(F::EPSILON / F::of(16.0)).to_bitmask();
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
