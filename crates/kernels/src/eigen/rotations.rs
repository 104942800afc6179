//! Implicit QR steps on a tridiagonal matrix, and the log of their rotations.

use skerry_core::{Exec, Float, Known, layout};

use super::{group, load_group, negligible};
use crate::{dispatch, simd::*};

/// An eigenvalue takes about two steps. This bound only ends the loop on a matrix that holds NaN.
const MOST_STEPS: usize = 100;

layout! {
    /// The log is a ring of the latest order² rotations, which is usually all of them.
    pub(super) struct Rotations<F>(order: usize) {
        /// The rows that were rotated, and the rotations that it took.
        counts: [u64; 2],
        diagonal: [F; order],
        beside: [F; order],
        /// The last entry of each eigenvector.
        ends: [F; order],
        /// The cosine and sine of each rotation.
        angles: [[F; 2]; order, order],
        /// The first of the two rows that each rotation mixes.
        rows: [u32; order, order],
    }
}

impl<F: Float> Rotations<'_, F> {
    /// Rotates a copy of the matrix until it is diagonal, or `limit` rotations are made.
    pub(super) fn diagonalize(&mut self, diagonal: &[F], beside: &[F], limit: u64) {
        let size = diagonal.len();
        let (d, e, floor) = (&mut self.diagonal[..size], &mut self.beside[..size], negligible::<F>());
        let ends = &mut self.ends[..size];
        d.copy_from_slice(diagonal);
        e.copy_from_slice(&beside[..size]);
        ends.iter_mut()
            .enumerate()
            .for_each(|(row, end)| *end = if row + 1 == size { F::ONE } else { F::ZERO });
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
                        return;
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
                    (ends[row], ends[row + 1]) =
                        (cos * ends[row] + sin * ends[row + 1], cos * ends[row + 1] - sin * ends[row]);
                    (self.angles[slot], self.rows[slot]) = ([cos, sin], row as u32);
                    (count, slot) = (count + 1, if slot + 1 == self.rows.len() { 0 } else { slot + 1 });
                }
            }
        }
        self.counts.copy_from_slice(&[size as u64, count]);
    }

    /// Whether the eigenpairs at `places`, the largest of the rows that were rotated, are the largest of the
    /// whole matrix too: its other rows hardly touch them, and it has no more values above the last.
    pub(super) fn holds_for_whole(&self, diagonal: &[F], beside: &[F], places: &[u32]) -> bool {
        let (link, value) = (beside[self.counts[0] as usize - 1], |place: u32| self.diagonal[place as usize]);
        let (largest, least) = (value(places[0]), value(places[places.len() - 1]));
        let bar = least + F::of(32.0) * F::EPSILON * largest;
        least > F::EPSILON.sqrt() * largest
            && places
                .iter()
                .all(|&place| (link * self.ends[place as usize]).abs() <= F::EPSILON * value(place))
            && places.iter().filter(|&&place| value(place) > bar).count()
                == count_above(diagonal, beside, bar)
    }

    /// Applies every rotation, last first, to groups of vectors, and returns the number of rows that they mix.
    ///
    /// What the log has lost is computed again.
    pub(super) fn undo(
        &mut self,
        diagonal: &[F],
        beside: &[F],
        lanes: &mut [F],
        exec: Exec<'_, impl Known>,
    ) -> usize {
        let (size, total, capacity) = (self.counts[0] as usize, self.counts[1], self.rows.len() as u64);
        for lap in (0..total.div_ceil(capacity)).rev() {
            let end = total.min((lap + 1) * capacity);
            if total > capacity {
                self.diagonalize(&diagonal[..size], beside, if end < total { end } else { u64::MAX });
            }
            let count = (end - lap * capacity) as usize;
            let (angles, rows) = (&self.angles[..count], &self.rows[..count]);
            exec.for_each(lanes.chunks_exact_mut(diagonal.len() * group::<F>()), |lanes| {
                dispatch!(exec, simd => rotate_back(simd, angles, rows, lanes));
            });
        }
        size
    }
}

/// The eigenvalues above `bar`: by Sylvester's law of inertia, the positive pivots of the matrix less `bar`.
fn count_above<F: Float>(diagonal: &[F], beside: &[F], bar: F) -> usize {
    let pivots = diagonal.iter().zip(beside).scan(F::ZERO, |carried, (&value, &next)| {
        let pivot = value - bar - *carried;
        let pivot = if pivot.abs() < negligible() { negligible() } else { pivot };
        *carried = next * next / pivot;
        Some(pivot)
    });
    pivots.filter(|&pivot| pivot > F::ZERO).count()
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
