//! Passes over one component's vectors. A row holds one entry of each, so an edge costs a few vector operations.

use skerry_core::{Exec, Float, Graph, Known, Parts, bytemuck::cast_slice_mut};
use skerry_kernels::{dispatch, simd::*};

use super::ritz::{Moments, Ritz};

/// The rows of one task.
const TASK_ROWS: usize = 512;

/// The parts whose sums are kept apart.
pub(super) const fn parts(rows: usize) -> Parts {
    Parts::new(rows, TASK_ROWS, 32)
}

/// A connected component, with the Laplacian L = I − D⁻¹W.
#[derive(Clone, Copy)]
pub(super) struct Component<'a, F> {
    pub graph: Graph<'a, F>,
    /// Its rows of the graph.
    pub members: &'a [u32],
    /// For each row of the graph, where it is among its component's members.
    pub ranks: &'a [u32],
    /// Each member's sum of weights.
    pub degrees: &'a [F],
    /// The sum of the degrees.
    pub volume: F,
    /// The values in a row of vectors: a multiple of the lanes.
    pub width: usize,
}

impl<F: Float> Component<'_, F> {
    /// Sets `out` to a L`x` + b `x` + c `out`.
    pub fn apply(&self, x: &[F], [a, b, c]: [F; 3], out: &mut [F], exec: Exec<'_, impl Known>) {
        exec.for_each(out.chunks_mut(TASK_ROWS * self.width).enumerate(), |(task, out)| {
            let (this, width) = (*self, self.width);
            dispatch!(exec, simd => for (rank, out) in (task * TASK_ROWS..).zip(out.chunks_exact_mut(width)) {
                let (targets, weights) = this.graph.row(this.members[rank] as usize);
                for (first, out) in (0..).step_by(F::LANES).zip(out.chunks_exact_mut(F::LANES)) {
                    // Differences keep their precision where the vectors are smooth.
                    let (own, mut sum) = (load(simd, &x[rank * width + first..]), splat(simd, F::ZERO));
                    for (&target, &weight) in targets.iter().zip(weights) {
                        if weight > F::ZERO {
                            let other = load(simd, &x[this.ranks[target as usize] as usize * width + first..]);
                            sum += (own - other) * weight;
                        }
                    }
                    store((sum / this.degrees[rank]).mul_add(a, own.mul_add(b, load(simd, out) * c)), out);
                }
            });
        });
    }

    /// The moments of `x`, whose product with L is `image`. `partials` has room for those of each part.
    pub fn moments<'m>(
        &self,
        x: &[F],
        image: &[F],
        partials: &'m mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Moments<'m, F> {
        let (width, parts, len) = (self.width, parts(self.members.len()), Moments::<F>::len(self.width));
        let rows = x.chunks(parts.size() * width).zip(image.chunks(parts.size() * width));
        let tasks = rows.zip(self.degrees.chunks(parts.size())).zip(partials.chunks_exact_mut(len));
        exec.for_each(tasks, |(((x, image), degrees), partial)| {
            partial.fill(0);
            let sums = Moments::<F>::carve(partial, width);
            dispatch!(exec, simd => for ((x, image), &degree) in x.chunks_exact(width).zip(image.chunks_exact(width)).zip(degrees) {
                let share = degree / self.volume;
                add_multiple(simd, sums.means, x, share);
                let matrices = sums.gram.chunks_exact_mut(width).zip(sums.energy.chunks_exact_mut(width));
                for ((gram, energy), &value) in matrices.zip(x) {
                    add_multiple(simd, gram, x, share * value);
                    add_multiple(simd, energy, image, share * value);
                }
            });
        });
        add_up::<F>(cast_slice_mut(&mut partials[..len * parts.count()]), parts.count());
        Moments::carve(partials, width)
    }

    /// Replaces `x` by the Ritz vectors, and returns the squared lengths of their residuals.
    pub fn rotate<'p>(
        &self,
        [x, image]: [&mut [F]; 2],
        means: &[F],
        ritz: &Ritz<'_, F>,
        partials: &'p mut [F],
        exec: Exec<'_, impl Known>,
    ) -> &'p [F] {
        let (width, parts) = (self.width, parts(self.members.len()));
        let (values, mixing, partials) =
            (&*ritz.values, &*ritz.mixing, &mut partials[..3 * width * parts.count()]);
        let rows = x.chunks_mut(parts.size() * width).zip(image.chunks(parts.size() * width));
        let tasks = rows.zip(self.degrees.chunks(parts.size())).zip(partials.chunks_exact_mut(3 * width));
        exec.for_each(tasks, |(((x, image), degrees), partial)| {
            let (residuals, mixed) = partial.split_at_mut(width);
            residuals.fill(F::ZERO);
            dispatch!(exec, simd => for ((x, image), &degree) in x.chunks_exact_mut(width).zip(image.chunks_exact(width)).zip(degrees) {
                mixed.fill(F::ZERO);
                let (new_x, new_image) = mixed.split_at_mut(width);
                for (old, mixing) in mixing.chunks_exact(width).enumerate() {
                    add_multiple(simd, new_x, mixing, x[old] - means[old]);
                    add_multiple(simd, new_image, mixing, image[old]);
                }
                for (column, residual) in residuals.iter_mut().enumerate() {
                    let gap = new_image[column] - values[column] * new_x[column];
                    *residual += degree / self.volume * gap * gap;
                }
                x.copy_from_slice(new_x);
            });
        });
        &add_up(partials, parts.count())[..width]
    }
}

#[inline(always)]
pub(super) fn add_multiple<F: Float, S: Simd>(simd: S, sums: &mut [F], terms: &[F], factor: F) {
    for (sums, terms) in sums.chunks_exact_mut(F::LANES).zip(terms.chunks_exact(F::LANES)) {
        store(load(simd, terms).mul_add(factor, load(simd, sums)), sums);
    }
}

/// Adds each of `count` equal parts to the first, and returns that.
fn add_up<F: Float>(partials: &mut [F], count: usize) -> &[F] {
    let (total, rest) = partials.split_at_mut(partials.len() / count);
    for partial in rest.chunks_exact(total.len()) {
        total.iter_mut().zip(partial).for_each(|(total, &term)| *total += term);
    }
    total
}
