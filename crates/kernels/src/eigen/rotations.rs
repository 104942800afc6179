//! Implicit QR steps on a tridiagonal matrix, and the log of their rotations.

use skerry_core::{Exec, Float, layout};

use super::{group, load_group, negligible};
use crate::{dispatch, simd::*};

/// An eigenvalue takes about two steps. This bound only ends the loop on a matrix that holds NaN.
const MOST_STEPS: usize = 100;

layout! {
    /// The log is a ring of the latest order² rotations, which is usually all of them.
    pub(super) struct Rotations<F>(order: usize) {
        total: [u64; 1],
        diagonal: [F; order],
        beside: [F; order],
        /// The cosine and sine of each rotation.
        angles: [[F; 2]; order, order],
        /// The first of the two rows that each rotation mixes.
        rows: [u32; order, order],
    }
}

impl<F: Float> Rotations<'_, F> {
    /// Rotates a copy of the matrix until it is diagonal or `limit` rotations are made, and counts them.
    pub(super) fn diagonalize(&mut self, diagonal: &[F], beside: &[F], limit: u64) -> u64 {
        self.diagonal.copy_from_slice(diagonal);
        self.beside.copy_from_slice(beside);
        let (d, e, floor) = (&mut *self.diagonal, &mut *self.beside, negligible::<F>());
        let (mut count, mut slot) = (0, 0);
        for last in (1..d.len()).rev() {
            for _ in 0..MOST_STEPS {
                let splits =
                    |row: usize| e[row].abs() <= F::EPSILON * (d[row].abs() + d[row + 1].abs()) + floor;
                let first = (0..last).rev().find(|&row| splits(row)).map_or(0, |row| row + 1);
                if first > 0 {
                    e[first - 1] = F::ZERO;
                }
                if first == last {
                    break;
                }
                let (mut x, mut bulge) =
                    (d[first] - wilkinson_shift(d[last - 1], e[last - 1], d[last]), e[first]);
                for row in first..last {
                    if count == limit {
                        return count;
                    }
                    let (cos, sin, length) = rotation(x, bulge);
                    if row > first {
                        e[row - 1] = length;
                    }
                    let mixed = sin * (d[row + 1] - d[row]) + cos * (e[row] + e[row]);
                    d[row] += sin * mixed;
                    d[row + 1] -= sin * mixed;
                    e[row] = cos * mixed - e[row];
                    (x, bulge) = (e[row], sin * e[row + 1]);
                    e[row + 1] *= cos;
                    (self.angles[slot], self.rows[slot]) = ([cos, sin], row as u32);
                    (count, slot) = (count + 1, if slot + 1 == self.rows.len() { 0 } else { slot + 1 });
                }
            }
        }
        count
    }

    /// Applies every rotation, last first, to groups of vectors. What the log has lost is computed again.
    pub(super) fn undo(&mut self, diagonal: &[F], beside: &[F], lanes: &mut [F], exec: Exec<'_>) {
        let (total, capacity) = (self.total[0], self.rows.len() as u64);
        for lap in (0..total.div_ceil(capacity)).rev() {
            let end = total.min((lap + 1) * capacity);
            if total > capacity {
                self.diagonalize(diagonal, beside, end);
            }
            let count = (end - lap * capacity) as usize;
            let (angles, rows) = (&self.angles[..count], &self.rows[..count]);
            exec.for_each(lanes.chunks_exact_mut(diagonal.len() * group::<F>()), |lanes| {
                dispatch!(exec, simd => rotate_back(simd, angles, rows, lanes));
            });
        }
    }
}

/// The eigenvalue of [[a, b], [b, c]] that is nearer to c.
fn wilkinson_shift<F: Float>(a: F, b: F, c: F) -> F {
    let half = (a - c) * F::of(0.5);
    let root = (half * half + b * b).sqrt();
    c - b * b / if half < F::ZERO { half - root } else { half + root }
}

/// The cosine and sine that turn (x, y) onto the first axis, and where on it that lands.
#[inline]
fn rotation<F: Float>(x: F, y: F) -> (F, F, F) {
    let squared = x * x + y * y;
    if squared < F::TINY / F::EPSILON {
        return (F::ONE, F::ZERO, x);
    }
    let length = squared.sqrt();
    (x / length, y / length, length)
}

#[inline(always)]
fn rotate_back<F: Float, S: Simd>(simd: S, angles: &[[F; 2]], rows: &[u32], lanes: &mut [F]) {
    for (&[cos, sin], &row) in angles.iter().zip(rows).rev() {
        let (upper, lower) =
            lanes[row as usize * group::<F>()..][..2 * group::<F>()].split_at_mut(group::<F>());
        let (above, below) = (load_group(simd, upper), load_group(simd, lower));
        for half in 0..2 {
            store(below[half].mul_add(-sin, above[half] * cos), &mut upper[half * F::WIDE..]);
            store(below[half].mul_add(cos, above[half] * sin), &mut lower[half * F::WIDE..]);
        }
    }
}
