//! The Rayleigh–Ritz step: the best eigenvectors within a subspace.

use skerry_core::{Exec, Float, Known, layout};
use skerry_kernels::eigen::{Eigen, eigen};

layout! {
    /// Sums over rows, weighted by their shares, for vectors X and the Laplacian L. Rows are `width` apart.
    pub(super) struct Moments<F>(width: usize) {
        means: [F; width],
        /// XᵀX
        gram: [F; width, width],
        /// XᵀLX
        energy: [F; width, width],
    }
}

layout! {
    pub(super) struct Ritz<F>(width: usize) {
        /// The estimates of the eigenvalues, from the smallest up.
        values: [F; width],
        /// Column j says how to mix the centred vectors into the one for value j. Rows are `width` apart.
        mixing: [F; width, width],
        lengths: [F; width],
        matrix: [F; width, width],
        basis: [F; width, width],
        vectors: [F; width, width],
        eigen: [u64; Eigen::<F>::len(width, width)],
    }
}

impl<F: Float> Ritz<'_, F> {
    /// Solves for the first `order` vectors, and returns whether they were independent enough to trust the answer.
    pub fn solve(&mut self, moments: &Moments<'_, F>, order: usize, exec: Exec<'_, impl Known>) -> bool {
        let (width, len) = (self.values.len(), order * order);
        let (matrix, basis, vectors) =
            (&mut self.matrix[..len], &mut self.basis[..len], &mut self.vectors[..len]);
        let (values, lengths) = (&mut self.values[..order], &mut self.lengths[..order]);

        // An orthonormal basis, from the eigenvectors of the correlations (Stathopoulos and Wu, 2002).
        let covariance =
            |i: usize, j: usize| moments.gram[i * width + j] - moments.means[i] * moments.means[j];
        for (i, length) in lengths.iter_mut().enumerate() {
            *length = covariance(i, i).max(F::EPSILON * F::EPSILON).sqrt();
        }
        fill(matrix, order, |i, j| covariance(i, j) / (lengths[i] * lengths[j]));
        eigen(matrix, values, vectors, self.eigen, exec);
        let independent = values[order - 1] > F::of(0.01);
        fill(basis, order, |i, j| vectors[i * order + j] / (lengths[j] * values[i].max(F::EPSILON).sqrt()));

        // The Laplacian in that basis, negated because `eigen` starts from the largest.
        let energy = |i: usize, j: usize| moments.energy[i * width + j] + moments.energy[j * width + i];
        fill(vectors, order, |i, j| (0..order).map(|k| basis[i * order + k] * energy(j, k)).sum());
        fill(matrix, order, |i, j| {
            F::of(-0.5) * (0..order).map(|k| vectors[i * order + k] * basis[j * order + k]).sum::<F>()
        });
        eigen(matrix, values, vectors, self.eigen, exec);
        values.iter_mut().for_each(|value| *value = (-*value).max(F::TINY).min(F::of(2.0)));
        fill(self.mixing, width, |i, j| match i.max(j) < order {
            true => (0..order).map(|k| basis[k * order + i] * vectors[j * order + k]).sum(),
            false => F::ZERO,
        });
        independent
    }
}

fn fill<F>(matrix: &mut [F], order: usize, entry: impl Fn(usize, usize) -> F) {
    for (i, row) in matrix.chunks_exact_mut(order).enumerate() {
        row.iter_mut().enumerate().for_each(|(j, value)| *value = entry(i, j));
    }
}
