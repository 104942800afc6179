//! The E step: each component's share of a row, and the row's log-density.
//!
//! With Σ = L Lᵀ, ln πN(x) = offset − ‖L⁻¹(x − μ)‖² / 2. Vectors run across rows.

use skerry_core::{
    Exec, Float, Known, Rows,
    bytemuck::cast_slice_mut,
    scratch::{product, round_up, words},
};
use skerry_kernels::{
    dispatch,
    simd::{HAS_VECTORS, unrolled},
};

use super::{
    Covariance,
    lanes::{Lanes, Many, One, lanes},
    model::{Dims, PayloadRef},
    triangle::{CORNER, STRIP, each_pair, in_corner, triangle_len},
};

/// The components whose distances are taken together.
const TOGETHER: usize = if HAS_VECTORS { 4 } else { 1 };

/// The most columns whose gaps a chip's registers hold.
const HELD: usize = 16;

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
    pub fn score<K: Known>(
        &mut self,
        dims: Dims,
        model: &PayloadRef<'_, F>,
        rows: Rows<'_, F>,
        first: usize,
        exec: Exec<'_, K>,
    ) {
        let (dims, rows) = (dims.known(exec), exec.known_rows(rows));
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
            match const { K::SCOPE.columns } {
                Some(..=HELD) if dims.covariance == Covariance::Full => self.held_distances(One(simd), dims, model),
                _ => self.distances(One(simd), dims, model),
            }
            self.normalize(One(simd), model.offsets);
        });
    }

    /// Gives each of up to [`lanes`] rows wholly to the component of its label.
    #[inline(always)]
    pub fn assign(&mut self, labels: &[i32]) {
        self.shares.fill(F::ZERO);
        for (lane, &label) in labels.iter().take(lanes::<F>()).enumerate() {
            self.shares[label as usize * lanes::<F>() + lane] = F::ONE;
        }
    }

    /// [`distances`](Self::distances) of one row to full components, in a constant number of columns. No loop is left
    /// over those, so the gaps stay in registers.
    #[inline(always)]
    fn held_distances(&mut self, on: impl Lanes<F>, dims: Dims, model: &PayloadRef<'_, F>) {
        let (values, mut triangles) = (&self.values[..dims.columns], model.triangles);
        for (squared, own) in self.shares.iter_mut().zip(model.parameters.chunks_exact(dims.width())) {
            let (mut gaps, mut sum) = ([F::ZERO; HELD], on.splat(F::ZERO));
            let mut triangle;
            (triangle, triangles) = triangles.split_at(triangle_len(dims.columns));
            unrolled(
                dims.columns,
                #[inline(always)]
                |column| gaps[column] = values[column] - own[1 + column],
            );
            unrolled(
                dims.columns.div_ceil(STRIP),
                #[inline(always)]
                |strip| _ = whiten_strip::<_, _, true>(on, &mut triangle, strip, &gaps, &mut sum),
            );
            on.put(sum, core::slice::from_mut(squared));
        }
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
    let (lanes, mut squared) = (lanes::<F>(), on.splat(F::ZERO));
    for (strip, whitened) in whitened[..gaps.len()].chunks_exact_mut(STRIP * lanes).enumerate() {
        let sums = whiten_strip::<_, _, false>(on, triangles, strip, gaps, &mut squared);
        unrolled(
            STRIP,
            #[inline(always)]
            |i| on.put(sums[i], &mut whitened[i * lanes..]),
        );
    }
    squared
}

/// Multiplies `gaps` by the `strip` of this number, which is taken off the front of `triangles`, and adds the squares
/// of the products to `squared`.
#[inline(always)]
fn whiten_strip<F: Float, L: Lanes<F>, const IS_UNROLLED: bool>(
    on: L,
    triangles: &mut &[F],
    strip: usize,
    gaps: &[F],
    squared: &mut L::V,
) -> [L::V; STRIP] {
    let lanes = lanes::<F>();
    let (corner, rest) = triangles.split_at(CORNER);
    let (squares, rest) = rest.split_at(strip * STRIP * STRIP);
    *triangles = rest;

    let (mut sums, own_gaps) = ([on.splat(F::ZERO); STRIP], &gaps[strip * STRIP * lanes..][..STRIP * lanes]);
    each_pair(
        #[inline(always)]
        |i, j| {
            if j <= i {
                let (gap, factor) = (on.get(&own_gaps[j * lanes..]), on.splat(corner[in_corner(i, j)]));
                sums[i] = if j == 0 { gap * factor } else { on.mul_add(gap, factor, sums[i]) };
            }
        },
    );
    if IS_UNROLLED {
        unrolled(
            strip,
            #[inline(always)]
            |at| add_square(on, &squares[at * STRIP * STRIP..], &gaps[at * STRIP * lanes..], &mut sums),
        );
    } else {
        for (square, gaps) in squares.chunks_exact(STRIP * STRIP).zip(gaps.chunks_exact(STRIP * lanes)) {
            add_square(on, square, gaps, &mut sums);
        }
    }
    unrolled(
        STRIP,
        #[inline(always)]
        |i| *squared = on.mul_add(sums[i], sums[i], *squared),
    );
    sums
}

/// Adds the product of a `square` of a strip and its `gaps`.
#[inline(always)]
fn add_square<F: Float, L: Lanes<F>>(on: L, square: &[F], gaps: &[F], sums: &mut [L::V; STRIP]) {
    each_pair(
        #[inline(always)]
        |i, j| {
            sums[i] = on.mul_add(on.get(&gaps[j * lanes::<F>()..]), on.splat(square[j * STRIP + i]), sums[i]);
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
