//! Implicit QR steps on a tridiagonal matrix, and the log of their rotations.

use skerry_core::{Exec, Float, Known, layout};

use super::{group, load_group, negligible};
use crate::{dispatch, simd::*};

/// An eigenvalue takes about two steps. This bound only ends the loop on a matrix that holds NaN.
const MOST_STEPS: usize = 100;

layout! {
    /// The log is a ring of the latest order² rotations, which is usually all of them.
    pub(super) struct Rotations<F>(order: usize) {
        /// The rows that were rotated, the times that the log filled up, and the rotations after that.
        counts: [usize; 3],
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
    /// Rotates a copy of the matrix until it is diagonal, or the log has filled up `limit` times.
    pub(super) fn diagonalize(&mut self, diagonal: &[F], beside: &[F], limit: usize) {
        let size = diagonal.len();
        let (d, e, floor) = (&mut self.diagonal[..size], &mut self.beside[..size], negligible::<F>());
        let ends = &mut self.ends[..size];
        d.copy_from_slice(diagonal);
        e.copy_from_slice(&beside[..size]);
        ends.iter_mut()
            .enumerate()
            .for_each(|(row, end)| *end = if row + 1 == size { F::ONE } else { F::ZERO });
        let (mut laps, mut slot) = (0, 0);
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
                    if laps == limit {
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
                    (laps, slot) = if slot + 1 == self.rows.len() { (laps + 1, 0) } else { (laps, slot + 1) };
                }
            }
        }
        self.counts.copy_from_slice(&[size, laps, slot]);
    }

    /// Whether the eigenpairs at `places`, the largest of the rows that were rotated, are the largest of the
    /// whole matrix too: its other rows hardly touch them, and it has no more values above the last.
    pub(super) fn holds_for_whole(&self, diagonal: &[F], beside: &[F], places: &[u32]) -> bool {
        let (link, value) = (beside[self.counts[0] - 1], |place: u32| self.diagonal[place as usize]);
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
        let (size, laps, rest) = (self.counts[0], self.counts[1], self.counts[2]);
        for lap in (0..laps + 1).rev() {
            if laps > 0 {
                self.diagonalize(&diagonal[..size], beside, lap + 1);
            }
            let count = if lap == laps { rest } else { self.rows.len() };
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
        if const { !HAS_VECTORS } {
            (upper[0], lower[0]) = (upper[0] * cos - lower[0] * sin, upper[0] * sin + lower[0] * cos);
            continue;
        }
        let (above, below) = (load_group(simd, upper), load_group(simd, lower));
        for half in 0..2 {
            store(below[half].mul_add(-sin, above[half] * cos), &mut upper[half * F::WIDE..]);
            store(below[half].mul_add(cos, above[half] * sin), &mut lower[half * F::WIDE..]);
        }
    }
}
