//! The E step: each component's share of a row, and the row's log-density.
//!
//! With Σ = L Lᵀ, ln πN(x) = offset − ‖L⁻¹(x − μ)‖² / 2. Vectors run across rows.

use skerry_core::{
    Exec, Float, Rows,
    bytemuck::cast_slice_mut,
    scratch::{product, round_up, words},
};
use skerry_kernels::{
    dispatch,
    simd::{HAS_VECTORS, unrolled},
};

use super::{
    Covariance,
    factors::{CORNER, STRIP, in_corner},
    lanes::{Lanes, Many, One, lanes},
    model::{Dims, PayloadRef},
};

/// The components whose distances are taken together.
const TOGETHER: usize = if HAS_VECTORS { 4 } else { 1 };

/// A vector's worth of rows, column by column, and what the model makes of them.
pub(super) struct Panel<'a, F> {
    values: &'a mut [F],
    gaps: &'a mut [F],
    whitened: &'a mut [F],
    /// For each component, its squared distance, then its log-density, then its probability.
    pub shares: &'a mut [F],
    pub log_densities: &'a mut [F],
    /// The most probable component; of equals, the first.
    pub labels: &'a mut [F],
}

// One slab, split by hand: a layout's checks for each field would outweigh the scoring in a chip's flash.
impl<'a, F: Float> Panel<'a, F> {
    /// The size in words.
    #[inline]
    pub const fn len(dims: Dims) -> usize {
        let padded = round_up(dims.columns, STRIP);
        let vectors = padded.saturating_mul(3).saturating_add(dims.components).saturating_add(2);
        words::<F>(product(&[vectors, lanes::<F>()]))
    }

    /// The fields, from the front of a buffer of at least that size.
    #[inline]
    pub fn carve(buffer: &'a mut [u64], dims: Dims) -> Self {
        let (mut rest, padded): (&mut [F], _) =
            (cast_slice_mut(buffer), dims.columns.next_multiple_of(STRIP));
        let mut take = |vectors: usize| {
            let front;
            (front, rest) = core::mem::take(&mut rest).split_at_mut(vectors * lanes::<F>());
            front
        };
        let (values, gaps, whitened) = (take(padded), take(padded), take(padded));
        Self {
            values,
            gaps,
            whitened,
            shares: take(dims.components),
            log_densities: take(1),
            labels: take(1),
        }
    }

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
        dispatch!(wide exec, simd => if HAS_VECTORS {
            self.distances(Many(simd), dims, model);
            self.normalize(Many(simd), model.offsets);
        } else {
            self.distances(One(simd), dims, model);
            self.normalize(One(simd), model.offsets);
        });
    }

    /// Each component's squared Mahalanobis distance.
    #[inline(always)]
    fn distances(&mut self, on: impl Lanes<F>, dims: Dims, model: &PayloadRef<'_, F>) {
        let (lanes, width) = (lanes::<F>(), dims.width());
        let (mut triangles, mut parameters) = (model.triangles, model.parameters);
        // The padding is within the last strip, whose fixed length needs no `memset`.
        self.gaps.rchunks_exact_mut(STRIP * lanes).take(1).for_each(|strip| strip.fill(F::ZERO));
        for squared in self.shares.chunks_exact_mut(lanes).take(dims.triangles()) {
            let columns = self.values.chunks_exact(lanes).zip(self.gaps.chunks_exact_mut(lanes));
            for ((values, gaps), &mean) in columns.zip(&parameters[1..][..dims.columns]) {
                on.put(on.get(values) - on.splat(mean), gaps);
            }
            on.put(whiten(on, &mut triangles, self.gaps, self.whitened), squared);
            parameters = &parameters[width..];
        }
        if dims.covariance != Covariance::Full {
            // Under a tied covariance, rows are whitened once, about the first mean, as the centres were.
            let values = if dims.covariance == Covariance::Tied { &*self.whitened } else { &*self.values };
            scaled_distances(on, &values[..dims.columns * lanes], model, self.shares);
        }
    }

    /// Turns squared distances into probabilities, by the log-sum-exp about the most probable component.
    #[inline(always)]
    fn normalize(&mut self, on: impl Lanes<F>, offsets: &[F]) {
        let (zero, one, farthest) = (on.splat(F::ZERO), on.splat(F::ONE), on.splat(F::max_value()));
        let (mut most, mut label, mut number) = (zero - farthest, zero, zero);
        for (share, &offset) in self.shares.chunks_exact_mut(lanes::<F>()).zip(offsets) {
            let squared = on.get(share);
            let log =
                on.if_less(squared, farthest, squared, farthest) * on.splat(F::of(-0.5)) + on.splat(offset);
            label = on.if_less(most, log, number, label);
            most = on.if_less(most, log, log, most);
            number = number + one;
            on.put(log, share);
        }
        let mut sum = zero;
        for share in self.shares.chunks_exact_mut(lanes::<F>()) {
            let ratio = on.exp(on.get(share) - most);
            sum = sum + ratio;
            on.put(ratio, share);
        }
        let scale = one / sum;
        for share in self.shares.chunks_exact_mut(lanes::<F>()) {
            on.put(on.get(share) * scale, share);
        }
        on.put(most + on.ln(sum), self.log_densities);
        on.put(label, self.labels);
    }
}

/// Multiplies `gaps` by the packed triangle at the front of `triangles`, which then begins at the next one.
/// Returns the squared length of the product.
#[inline(always)]
fn whiten<F: Float, L: Lanes<F>>(on: L, triangles: &mut &[F], gaps: &[F], whitened: &mut [F]) -> L::V {
    let (lanes, zero) = (lanes::<F>(), on.splat(F::ZERO));
    let mut squared = zero;
    let strips = gaps.chunks_exact(STRIP * lanes).zip(whitened.chunks_exact_mut(STRIP * lanes));
    for (strip, (own_gaps, whitened)) in strips.enumerate() {
        let (corner, rest) = triangles.split_at(CORNER);
        let (squares, rest) = rest.split_at(strip * STRIP * STRIP);
        *triangles = rest;

        let mut sums = [zero; STRIP];
        each_pair(
            #[inline(always)]
            |i, j| {
                if j <= i {
                    let (gap, factor) = (on.get(&own_gaps[j * lanes..]), on.splat(corner[in_corner(i, j)]));
                    sums[i] = if j == 0 { gap * factor } else { on.mul_add(gap, factor, sums[i]) };
                }
            },
        );
        for (square, gaps) in squares.chunks_exact(STRIP * STRIP).zip(gaps.chunks_exact(STRIP * lanes)) {
            each_pair(
                #[inline(always)]
                |i, j| {
                    sums[i] =
                        on.mul_add(on.get(&gaps[j * lanes..]), on.splat(square[j * STRIP + i]), sums[i]);
                },
            );
        }
        unrolled(
            STRIP,
            #[inline(always)]
            |i| {
                squared = on.mul_add(sums[i], sums[i], squared);
                on.put(sums[i], &mut whitened[i * lanes..]);
            },
        );
    }
    squared
}

/// Each row `i` of a strip, with each column `j` of a square of it, column by column.
#[inline(always)]
fn each_pair(mut body: impl FnMut(usize, usize)) {
    // Two short loops are unrolled where one of 16 is not.
    unrolled(
        STRIP,
        #[inline(always)]
        |j| {
            unrolled(
                STRIP,
                #[inline(always)]
                |i| body(i, j),
            );
        },
    );
}

/// Σ ((value − centre) × scale)² for each component.
#[inline(always)]
fn scaled_distances<F: Float>(on: impl Lanes<F>, values: &[F], model: &PayloadRef<'_, F>, squared: &mut [F]) {
    let (lanes, count) = (lanes::<F>(), model.offsets.len());
    let columns = values.len() / lanes;
    for first in (0..count).step_by(TOGETHER) {
        let (mut axes, mut sums) = ([model.axes; TOGETHER], [on.splat(F::ZERO); TOGETHER]);
        for (offset, axes) in axes.iter_mut().enumerate() {
            *axes = &model.axes[(first + offset).min(count - 1) * columns..][..columns];
        }
        for (column, values) in (0..columns).zip(values.chunks_exact(lanes)) {
            let values = on.get(values);
            for offset in 0..TOGETHER {
                let [center, scale] = axes[offset][column];
                let gap = (values - on.splat(center)) * on.splat(scale);
                sums[offset] = on.mul_add(gap, gap, sums[offset]);
            }
        }
        for (offset, &sum) in sums.iter().enumerate() {
            on.put(sum, &mut squared[(first + offset).min(count - 1) * lanes..]);
        }
    }
}
