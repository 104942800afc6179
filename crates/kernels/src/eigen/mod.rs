//! The eigenvalues and eigenvectors of a symmetric matrix.
//!
//! Householder reflections make the matrix tridiagonal, and implicit QR steps make that diagonal (Golub and
//! Van Loan, *Matrix Computations*, 8.3). The rotations are logged, and replayed backwards on the wanted
//! vectors alone. So k vectors cost O(n²k), and are orthonormal however close their values are.
//!
//! The reduction is a Lanczos process, so the top vectors usually lie in the first few of its rows. Then only
//! those rows are rotated, once a count of the whole matrix's eigenvalues has proved that none is missed.
//!
//! Rows are first sorted by their diagonal, which keeps small eigenvalues accurate when scales differ widely.

mod householder;
mod rotations;

use core::ops::Range;

use rotations::Rotations;
use skerry_core::{
    Exec, Float, Known, layout,
    scratch::{min, product, round_up},
};

use crate::{
    dispatch,
    simd::*,
    tile::{aligned, aligned_len},
};

/// The vectors that one task builds, side by side in the lanes.
const fn group<F: Float>() -> usize {
    if HAS_VECTORS { 2 * F::WIDE } else { 1 }
}

/// The most vectors that are built at once.
pub const BATCH: usize = 128;

layout! {
    /// A decomposition in stages, for callers that need short steps. [`eigen`] runs them all.
    ///
    /// The stages are [`begin`](Self::begin), [`reduce`](Self::reduce), [`find_values`](Self::find_values)
    /// and [`find_vectors`](Self::find_vectors). All state is in the buffer and the matrix.
    pub struct Eigen<F>(order: usize, wanted: usize) {
        /// The wanted eigenvalues, largest first, once they are found.
        values: [F; order],
        /// Whatever the stages keep.
        work: [u64; Work::<F>::len(order, wanted)],
    }
}

layout! {
    struct Work<F>(order: usize, wanted: usize) {
        scale: [F; 1],
        /// The row of the given matrix that each row was.
        sources: [u32; order],
        /// Where on the final diagonal each eigenvalue is.
        places: [u32; order],
        diagonal: [F; order],
        beside: [F; order],
        reflections: [u64; householder::Pending::<F>::len(order)],
        rotations: [u64; Rotations::<F>::len(order)],
        lanes: [F; aligned_len::<F>(product(&[order, round_up(min(wanted, BATCH), group::<F>())]))],
    }
}

/// Finds the `values.len()` largest eigenvalues of a symmetric `matrix`, largest first, and writes their unit
/// vectors as the rows of `vectors`.
///
/// Only the upper triangle is read, and it is overwritten. `scratch` needs [`Eigen::len`] words.
///
/// ```
/// use skerry_kernels::eigen::{Eigen, eigen};
///
/// let (mut values, mut vectors, mut scratch) = ([0.0; 1], [0.0f64; 2], [0; Eigen::<f64>::len(2, 1)]);
/// eigen(&mut [2.0, 1.0, 1.0, 2.0], &mut values, &mut vectors, &mut scratch, skerry_core::Exec::serial());
/// assert!((values[0] - 3.0f64).abs() < 1e-15 && (vectors[0] - vectors[1]).abs() < 1e-15);
/// ```
pub fn eigen<F: Float, G: Float>(
    matrix: &mut [F],
    values: &mut [F],
    vectors: &mut [G],
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let (order, wanted) = (matrix.len().isqrt(), values.len());
    let mut stages = Eigen::carve(scratch, order, wanted);
    stages.begin(matrix);
    stages.reduce(matrix, 0..order, exec);
    stages.find_values(wanted);
    values.copy_from_slice(&stages.values[..wanted]);
    for first in (0..wanted).step_by(BATCH) {
        stages.find_vectors(matrix, first..wanted.min(first + BATCH), &mut vectors[first * order..], exec);
    }
}

impl<F: Float> Eigen<'_, F> {
    /// Scales the matrix so that no square overflows, and sorts its rows and columns by their diagonal.
    pub fn begin(&mut self, matrix: &mut [F]) {
        let order = self.values.len();
        let work = Work::<F>::carve(self.work, order, 0);
        let mut largest = F::TINY;
        for row in 0..order {
            for value in &matrix[row * order..][row..order] {
                largest = if value.abs() > largest { value.abs() } else { largest };
            }
            (work.sources[row], work.diagonal[row]) = (row as u32, matrix[row * order + row].abs());
        }
        // A power of two rounds nothing.
        work.scale[0] = F::of(f64::from_bits(largest.as_f64().to_bits() & f64::INFINITY.to_bits()));
        let factor = F::ONE / work.scale[0];
        let at = |row: usize, column: usize| row.min(column) * order + row.max(column);
        for row in 0..order {
            let larger = |best: usize, next: usize| {
                if work.diagonal[next] > work.diagonal[best] { next } else { best }
            };
            let other = (row..order).fold(row, larger);
            for column in (0..order).filter(|&column| column != row && column != other) {
                matrix.swap(at(row, column), at(other, column));
            }
            matrix.swap(at(row, row), at(other, other));
            work.diagonal.swap(row, other);
            work.sources.swap(row, other);
            matrix[row * order..][row..order].iter_mut().for_each(|value| *value *= factor);
        }
    }

    /// Makes these `rows` tridiagonal. Calls must cover all rows, in order.
    pub fn reduce(&mut self, matrix: &mut [F], rows: Range<usize>, exec: Exec<'_, impl Known>) {
        let order = self.values.len();
        let work = Work::<F>::carve(self.work, order, 0);
        let mut pending = householder::Pending::carve(work.reflections, order);
        for row in rows {
            (work.diagonal[row], work.beside[row]) = pending.reflect(matrix, row, exec);
        }
    }

    /// Fills in the first `wanted` of [`values`](Self::values).
    pub fn find_values(&mut self, wanted: usize) {
        let order = self.values.len();
        let work = Work::<F>::carve(self.work, order, 0);
        let mut rotations = Rotations::carve(work.rotations, order);
        let mut size = 4 * wanted + 32;
        loop {
            // No part of a small matrix is worth trying, which the compiler can see if its order is known.
            size = if order < 48 || 3 * size > 2 * order || wanted == 0 { order } else { size };
            rotations.diagonalize(&work.diagonal[..size], work.beside, usize::MAX);
            let (found, places) = (|place: u32| rotations.diagonal[place as usize], &mut work.places[..size]);
            // Beside the rotations, sorting by insertion costs nothing.
            for place in 0..size {
                let mut at = place;
                while at > 0 && found(places[at - 1]) < found(place as u32) {
                    (places[at], at) = (places[at - 1], at - 1);
                }
                places[at] = place as u32;
            }
            if size == order || rotations.holds_for_whole(work.diagonal, work.beside, &places[..wanted]) {
                for (value, &place) in self.values.iter_mut().zip(&places[..wanted]) {
                    *value = found(place) * work.scale[0];
                }
                return;
            }
            size *= 2;
        }
    }

    /// Writes the vectors of at most [`BATCH`] `wanted` values as the first rows of `vectors`, in either float.
    pub fn find_vectors<G: Float>(
        &mut self,
        matrix: &[F],
        wanted: Range<usize>,
        vectors: &mut [G],
        exec: Exec<'_, impl Known>,
    ) {
        let (order, group) = (self.values.len(), group::<F>());
        let work = Work::<F>::carve(self.work, order, wanted.len());
        let at = |vector: usize, row: usize| (vector / group * order + row) * group + vector % group;
        let lanes = &mut aligned(work.lanes)[..order * round_up(wanted.len(), group)];
        lanes.fill(F::ZERO);
        for (vector, &place) in work.places[wanted.clone()].iter().enumerate() {
            lanes[at(vector, place as usize)] = F::ONE;
        }
        let exec = if order < 64 { exec.alone() } else { exec };
        let size = Rotations::carve(work.rotations, order).undo(work.diagonal, work.beside, lanes, exec);
        exec.for_each(lanes.chunks_exact_mut(order * group), |lanes| {
            dispatch!(exec, simd => householder::undo(simd, matrix, size, lanes));
        });
        for (vector, out) in vectors.chunks_exact_mut(order).take(wanted.len()).enumerate() {
            for (row, &source) in work.sources.iter().enumerate() {
                out[source as usize] = G::of(lanes[at(vector, row)].as_f64());
            }
        }
    }
}

/// One row of a group of vectors.
#[inline(always)]
fn load_group<F: Float, S: Simd>(simd: S, row: &[F]) -> [Wide<F, S>; 2] {
    [load_wide(simd, row), load_wide(simd, &row[F::WIDE..])]
}

/// The size under which a value counts as 0 in a matrix whose largest is about 1. Its square is accurate.
#[inline(always)]
fn negligible<F: Float>() -> F {
    F::TINY.sqrt() / F::EPSILON
}
