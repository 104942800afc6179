//! Reduction to a tridiagonal matrix, by reflections I − u uᵀ with ‖u‖² = 2.
//!
//! A reflection changes the matrix by −(u wᵀ + w uᵀ). That change waits until the next reflection needs its
//! own product A u, so the matrix passes through the cache once for both.

use skerry_core::{Exec, Float, Known, layout, scratch::min};

use super::{group, load_group, negligible};
use crate::{dispatch, distance::dot, simd::*};

/// The rows that share each load of the vectors.
const ROWS: usize = 4;

/// The tasks for a trailing block of `order`: each is worth some ten microseconds or more.
const fn tasks(order: usize) -> usize {
    match order {
        0..256 => 1,
        _ => min(2 * (order / 512 + 1), 16),
    }
}

layout! {
    /// The change that the last reflection has yet to make.
    pub(super) struct Pending<F>(order: usize) {
        u: [F; order],
        w: [F; order],
        /// Each task's share of the next A u.
        products: [F; tasks(order), order],
    }
}

impl<F: Float> Pending<'_, F> {
    /// Returns the values of `row` on and beside the diagonal, and leaves its u to the right of the diagonal.
    pub(super) fn reflect(&mut self, matrix: &mut [F], row: usize, exec: Exec<'_, impl Known>) -> (F, F) {
        if row == 0 {
            self.u.fill(F::ZERO);
            self.w.fill(F::ZERO);
        }
        let (order, next) = (self.u.len(), row + 1);
        let (own, mut below) = matrix[row * order..].split_at_mut(order);
        for ((value, &u), &w) in own[row..].iter_mut().zip(&self.u[row..]).zip(&self.w[row..]) {
            *value -= self.u[row] * w + self.w[row] * u;
        }
        let beside = make_reflection(&mut own[next..], exec);

        // Blocks of rows with equal shares of the triangle.
        let (left, count, mut first) = (order - next, tasks(order - next), next);
        let blocks = self.products.chunks_exact_mut(order).take(count).enumerate().map(|(task, product)| {
            let share_after = F::of_usize(count - 1 - task) / F::of_usize(count);
            let end = order - (F::of_usize(left) * share_after.sqrt()).as_usize();
            let rows = below.split_off_mut(..(end - first) * order).unwrap_or_default();
            (core::mem::replace(&mut first, end), rows, product)
        });
        let vectors = [&*self.u, &*self.w, &*own];
        exec.for_each(blocks, |(first, rows, product)| {
            product[next..].fill(F::ZERO);
            dispatch!(exec, simd => update_and_multiply(simd, rows, first, vectors, product));
        });

        let (u, w) = (&mut self.u[next..], &mut self.w[next..]);
        u.copy_from_slice(&own[next..]);
        w.fill(F::ZERO);
        for product in self.products.chunks_exact(order).take(count) {
            w.iter_mut().zip(&product[next..]).for_each(|(w, &share)| *w += share);
        }
        let half = dot_product(u, w, exec) * F::of(0.5);
        w.iter_mut().zip(&*u).for_each(|(w, &u)| *w -= half * u);
        (own[row], beside)
    }
}

#[inline(never)]
fn dot_product<F: Float>(a: &[F], b: &[F], exec: Exec<'_, impl Known>) -> F {
    dispatch!(exec, simd => dot(simd, a, b))
}

/// Turns `x` into the u that reflects it onto the first axis, and returns where on that axis it lands.
fn make_reflection<F: Float>(x: &mut [F], exec: Exec<'_, impl Known>) -> F {
    let Some((&mut head, tail)) = x.split_first_mut() else { return F::ZERO };
    let rest = dot_product(tail, tail, exec);
    if rest.sqrt() <= negligible() {
        x.fill(F::ZERO);
        return head;
    }
    let length = (head * head + rest).sqrt();
    let landing = if head < F::ZERO { length } else { -length };
    x[0] -= landing;
    let factor = F::ONE / (length * (length + head.abs())).sqrt();
    x.iter_mut().for_each(|value| *value *= factor);
    landing
}

/// Subtracts u wᵀ + w uᵀ from `rows`, which start at row `first`, and adds their share of A `next` to `product`.
#[inline(always)]
fn update_and_multiply<F: Float, S: Simd>(
    simd: S,
    rows: &mut [F],
    first: usize,
    [u, w, next]: [&[F]; 3],
    product: &mut [F],
) {
    let order = u.len();
    let (w, next, product) = (&w[..order], &next[..order], &mut product[..order]);
    for (index, block) in rows.chunks_mut(ROWS * order).enumerate() {
        let (top, count) = (first + index * ROWS, block.len() / order);
        // Whole vectors cover the columns from here on.
        let start = if count == ROWS { top + ROWS + (order - top - ROWS) % F::LANES } else { order };
        for (row, values) in (top..).zip(block.chunks_exact_mut(order)) {
            values[row] -= F::of(2.0) * u[row] * w[row];
            let mut sum = values[row] * next[row];
            // Without vectors this loop takes their columns too, and adds those up lane by lane.
            let mut lanes = splat(simd, F::ZERO);
            for column in row + 1..if HAS_VECTORS { start } else { order } {
                values[column] = values[column] - w[column] * u[row] - u[column] * w[row];
                let total = if column < start {
                    &mut sum
                } else {
                    &mut lanes.as_mut_slice()[(column - start) % F::LANES]
                };
                *total += values[column] * next[column];
                product[column] += values[column] * next[row];
            }
            product[row] += sum;
            if const { !HAS_VECTORS } {
                product[row] += lanes.reduce_sum();
            }
        }
        if const { !HAS_VECTORS } || start == order {
            continue;
        }
        let mut rows = block.chunks_exact_mut(order);
        let len = order - start;
        let rows: [&mut [F]; ROWS] =
            core::array::from_fn(|_| &mut rows.next().unwrap_or_default()[start..][..len]);
        let factors: [[F; 3]; ROWS] = core::array::from_fn(|r| [-u[top + r], -w[top + r], next[top + r]]);
        let mut sums = [splat(simd, F::ZERO); ROWS];
        let [u, w, next] = [&u[start..][..len], &w[start..][..len], &next[start..][..len]];
        let tail = &mut product[start..][..len];
        let mut at = 0;
        while at + F::LANES <= len {
            let [u, w, next] = [load(simd, &u[at..]), load(simd, &w[at..]), load(simd, &next[at..])];
            let mut total = load(simd, &tail[at..]);
            for r in 0..ROWS {
                let values = u.mul_add(factors[r][1], w.mul_add(factors[r][0], load(simd, &rows[r][at..])));
                store(values, &mut rows[r][at..]);
                sums[r] = values.mul_add(next, sums[r]);
                total = values.mul_add(factors[r][2], total);
            }
            store(total, &mut tail[at..]);
            at += F::LANES;
        }
        for r in 0..ROWS {
            product[top + r] += sums[r].reduce_sum();
        }
    }
}

/// Applies the reflections in `matrix`, last first, to a group of vectors that are 0 from row `size` on.
#[inline(always)]
pub(super) fn undo<F: Float, S: Simd>(simd: S, matrix: &[F], size: usize, lanes: &mut [F]) {
    let order = lanes.len() / group::<F>();
    for next in (1..size).rev() {
        let (u, lanes) = (&matrix[(next - 1) * order..][next..order], &mut lanes[next * group::<F>()..]);
        if const { !HAS_VECTORS } {
            let along = u.iter().zip(&*lanes).fold(F::ZERO, |sum, (&u, &value)| sum + value * u);
            lanes.iter_mut().zip(u).for_each(|(value, &u)| *value -= along * u);
            continue;
        }
        let mut dots = [splat_wide(simd, F::ZERO); 2];
        for (&u, row) in u.iter().zip(lanes.chunks_exact(group::<F>())) {
            let [low, high] = load_group(simd, row);
            dots = [low.mul_add(u, dots[0]), high.mul_add(u, dots[1])];
        }
        for (&u, row) in u.iter().zip(lanes.chunks_exact_mut(group::<F>())) {
            let [low, high] = load_group(simd, row);
            store(dots[0].mul_add(-u, low), row);
            store(dots[1].mul_add(-u, high), &mut row[F::WIDE..]);
        }
    }
}
