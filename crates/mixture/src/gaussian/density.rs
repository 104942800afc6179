//! The E step: each component's share of a row, and the row's log-density.
//!
//! With Σ = L Lᵀ, ln πN(x) = offset − ‖L⁻¹(x − μ)‖² / 2. Vectors run across rows.

use skerry_core::{Exec, Float, Rows, layout, scratch::round_up};
use skerry_kernels::{dispatch, math, simd::*};

use super::{
    Covariance,
    factors::{CORNER, STRIP},
    lanes::{get, lanes, put},
    model::{Dims, PayloadRef},
};

/// The components whose distances are taken together.
const TOGETHER: usize = if HAS_VECTORS { 4 } else { 1 };

layout! {
    /// A vector's worth of rows, column by column, and what the model makes of them.
    pub(super) struct Panel<F>(dims: Dims) {
        values: [F; round_up(dims.columns, STRIP), lanes::<F>()],
        gaps: [F; round_up(dims.columns, STRIP), lanes::<F>()],
        whitened: [F; round_up(dims.columns, STRIP), lanes::<F>()],
        /// For each component, its squared distance, then its log-density, then its probability.
        shares: [F; dims.components, lanes::<F>()],
        log_densities: [F; lanes::<F>()],
        /// The most probable component; of equals, the first.
        labels: [F; lanes::<F>()],
    }
}

impl<F: Float> Panel<'_, F> {
    /// Scores [`lanes`] rows from `first` on. Past the last row, that one repeats.
    #[inline(never)]
    pub fn score(
        &mut self,
        dims: Dims,
        model: &PayloadRef<'_, F>,
        rows: Rows<'_, F>,
        first: usize,
        exec: Exec<'_>,
    ) {
        for lane in 0..lanes::<F>() {
            let row = rows.row((first + lane).min(rows.len() - 1));
            for (column, &value) in self.values.chunks_exact_mut(lanes::<F>()).zip(row) {
                column[lane] = value;
            }
        }
        dispatch!(wide exec, simd => {
            self.distances(simd, dims, model);
            self.normalize(simd, model.offsets);
        });
    }

    /// Each component's squared Mahalanobis distance.
    #[inline(always)]
    fn distances<S: Simd>(&mut self, simd: S, dims: Dims, model: &PayloadRef<'_, F>) {
        let lanes = lanes::<F>();
        let (mut triangles, mut parameters) = (model.triangles, model.parameters);
        self.gaps[dims.columns * lanes..].fill(F::ZERO);
        for squared in self.shares.chunks_exact_mut(lanes).take(dims.triangles()) {
            let columns = self.values.chunks_exact(lanes).zip(self.gaps.chunks_exact_mut(lanes));
            for ((values, gaps), &mean) in columns.zip(&parameters[1..=dims.columns]) {
                put::<F, S>(get(simd, values) - mean, gaps);
            }
            put::<F, S>(whiten(simd, &mut triangles, self.gaps, self.whitened), squared);
            parameters = &parameters[dims.width()..];
        }
        match dims.covariance {
            Covariance::Full => {}
            // Rows are whitened once, about the first mean, as the centres were.
            kind => {
                let values = if kind == Covariance::Tied { &*self.whitened } else { &*self.values };
                scaled_distances(simd, &values[..dims.columns * lanes], model, self.shares);
            }
        }
    }

    /// Turns squared distances into probabilities, by the log-sum-exp about the most probable component.
    #[inline(always)]
    fn normalize<S: Simd>(&mut self, simd: S, offsets: &[F]) {
        let (zero, farthest) = (splat_wide(simd, F::ZERO), splat_wide(simd, F::max_value()));
        let (mut most, mut label, mut number) = (-farthest, zero, zero);
        for (share, &offset) in self.shares.chunks_exact_mut(lanes::<F>()).zip(offsets) {
            let squared = get(simd, share);
            let log = squared.simd_lt(farthest).select(squared, farthest) * F::of(-0.5) + offset;
            let higher = log.simd_gt(most);
            (most, label, number) = (higher.select(log, most), higher.select(number, label), number + F::ONE);
            put::<F, S>(log, share);
        }
        let mut sum = zero;
        for share in self.shares.chunks_exact_mut(lanes::<F>()) {
            let ratio = math::exp(get(simd, share) - most);
            sum += ratio;
            put::<F, S>(ratio, share);
        }
        let scale = sum.recip();
        for share in self.shares.chunks_exact_mut(lanes::<F>()) {
            put::<F, S>(get(simd, share) * scale, share);
        }
        put::<F, S>(most + math::ln(sum), self.log_densities);
        put::<F, S>(label, self.labels);
    }
}

/// Multiplies `gaps` by the packed triangle at the front of `triangles`, which then begins at the next one.
/// Returns the squared length of the product.
#[inline(always)]
fn whiten<F: Float, S: Simd>(simd: S, triangles: &mut &[F], gaps: &[F], whitened: &mut [F]) -> Wide<F, S> {
    let (lanes, zero) = (lanes::<F>(), splat_wide(simd, F::ZERO));
    let mut squared = zero;
    let strips = gaps.chunks_exact(STRIP * lanes).zip(whitened.chunks_exact_mut(STRIP * lanes));
    for (strip, (own_gaps, whitened)) in strips.enumerate() {
        let (corner, rest) = triangles.split_at(CORNER);
        let (squares, rest) = rest.split_at(strip * STRIP * STRIP);
        *triangles = rest;

        let (mut sums, mut next) = ([zero; STRIP], 0);
        for j in 0..STRIP {
            let gap = get(simd, &own_gaps[j * lanes..]);
            for sum in &mut sums[j..] {
                *sum = if j == 0 { gap * corner[next] } else { gap.mul_add(corner[next], *sum) };
                next += 1;
            }
        }
        for (square, gaps) in squares.chunks_exact(STRIP * STRIP).zip(gaps.chunks_exact(STRIP * lanes)) {
            for j in 0..STRIP {
                let gap = get(simd, &gaps[j * lanes..]);
                for i in 0..STRIP {
                    sums[i] = gap.mul_add(square[j * STRIP + i], sums[i]);
                }
            }
        }
        for (i, sum) in sums.into_iter().enumerate() {
            squared = sum.mul_add(sum, squared);
            put::<F, S>(sum, &mut whitened[i * lanes..]);
        }
    }
    squared
}

/// Σ ((value − centre) × scale)² for each component.
#[inline(always)]
fn scaled_distances<F: Float, S: Simd>(simd: S, values: &[F], model: &PayloadRef<'_, F>, squared: &mut [F]) {
    let (lanes, last) = (lanes::<F>(), model.offsets.len() - 1);
    let columns = values.len() / lanes;
    for first in (0..=last).step_by(TOGETHER) {
        let (mut axes, mut sums) = ([model.axes; TOGETHER], [splat_wide(simd, F::ZERO); TOGETHER]);
        for (offset, axes) in axes.iter_mut().enumerate() {
            *axes = &model.axes[(first + offset).min(last) * columns..][..columns];
        }
        for (column, values) in (0..columns).zip(values.chunks_exact(lanes)) {
            let values = get(simd, values);
            for offset in 0..TOGETHER {
                let [center, scale] = axes[offset][column];
                let gap = (values - center) * scale;
                sums[offset] = gap.mul_add(gap, sums[offset]);
            }
        }
        for (offset, sum) in sums.into_iter().enumerate() {
            put::<F, S>(sum, &mut squared[(first + offset).min(last) * lanes..]);
        }
    }
}
