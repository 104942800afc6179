//! The top components of rows that are both many and long: block Lanczos with thick restarts (Wu and Simon, 2000).
//!
//! An orthonormal basis grows by C times its last block, where C = XᵀX is only ever applied, never formed.
//! The eigenvectors of C within that basis are the estimates. A block is as large as the components wanted,
//! so no repeated eigenvalue is missed. C is divided by its trace, which keeps `f32` in range.

use skerry_core::{
    Exec, Float, Known, Rows, Shape, Step, layout,
    scratch::{any_of, round_up},
};
use skerry_kernels::{
    dispatch,
    distance::dot,
    eigen::{Eigen, eigen},
    product::{self, Centered, Right, multiply},
};

use super::{
    Pca,
    fit::{Summary, resolution, rounding},
    orthonormal::Projector,
    run::step_len,
};
use crate::moments::{Moments, MomentsRef, Pairs};

/// The blocks of a full basis.
const BLOCKS: usize = 8;
/// The blocks of estimates that a restart keeps.
const KEPT: usize = 3;

/// The rows of a block: whole panels, since a narrower product would be no quicker.
pub(super) const fn block(wanted: usize) -> usize {
    round_up(wanted, 16)
}

const fn blocks(count: usize, wanted: usize) -> usize {
    block(wanted).saturating_mul(count)
}

/// Where the iteration stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    /// The rows of the basis.
    size: usize,
    /// The rows of the input that the next block has taken in.
    read: usize,
}

layout! {
    pub(super) struct Lanczos<F>(shape: Shape, wanted: usize, workers: usize) {
        moments: [u64; Moments::<F>::len(shape.columns, Pairs::Own)],
        /// The basis, and then the next block.
        basis: [F; blocks(BLOCKS + 1, wanted), shape.columns],
        spare: [F; blocks(KEPT, wanted), shape.columns],
        /// X times the last block, and then its transpose.
        scores: [F; 2, shape.rows, block(wanted)],
        /// The upper triangle of C within the basis.
        projected: [f64; blocks(BLOCKS, wanted), blocks(BLOCKS, wanted)],
        values: [f64; blocks(KEPT, wanted)],
        /// The estimates, as weights of the basis.
        estimates: [F; blocks(KEPT, wanted), blocks(BLOCKS, wanted)],
        kernels: [u64; any_of(&[
            Moments::<F>::scratch_len(shape.rows, shape.columns, Pairs::Own, workers),
            product::scratch_len::<F>(shape.rows, shape.columns, block(wanted), workers),
            product::scratch_len::<F>(blocks(KEPT, wanted), shape.rows, shape.columns, workers),
            Projector::<F>::len(block(wanted), blocks(BLOCKS, wanted), shape.columns, workers),
            Small::len(blocks(BLOCKS, wanted), blocks(KEPT, wanted)),
        ])],
    }
}

layout! {
    struct Small(order: usize, wanted: usize) {
        matrix: [f64; order, order],
        eigen: [u64; Eigen::<f64>::len(order, wanted)],
    }
}

impl<F: Float> Lanczos<'_, F> {
    #[inline(never)]
    pub(super) fn advance(
        mut self,
        options: &Pca,
        rows: Rows<'_, F>,
        at: &mut Position,
        summary: &mut Summary,
        result: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let (columns, wanted, block) = (rows.columns(), summary.dims.components, self.block());
        let total = if summary.total > 0.0 { summary.total } else { 1.0 };
        if at.size == 0 {
            // Rows of zeros turn into random ones.
            self.basis[..block * columns].fill(F::ZERO);
            self.grow(&mut at.size, columns, exec);
        } else if at.read < rows.len() {
            self.apply(rows, at, total, exec);
        } else {
            (at.read, summary.iterations) = (0, summary.iterations + 1);
            let count = if at.size == BLOCKS * block { KEPT * block } else { block };
            self.estimate(at.size, count, columns, exec);
            summary.converged = self.converged(options, at.size, summary, exec);
            if summary.converged && summary.needs_care::<F>(&self.values[..wanted]) {
                // From the estimates, the large components are apart from the first product on.
                self.assemble(at.size, block, columns, exec);
                self.basis[..block * columns].copy_from_slice(&self.spare[..block * columns]);
                (at.size, summary.careful) = (0, true);
            } else if summary.converged || summary.iterations >= options.max_iterations {
                self.finish(options, at.size, summary, result, exec);
                return Step::Done;
            } else if at.size == BLOCKS * block {
                self.restart(&mut at.size, columns, exec);
            }
            self.grow(&mut at.size, columns, exec);
        }
        Step::running("components", summary.iterations, options.max_iterations)
    }

    fn block(&self) -> usize {
        self.values.len() / KEPT
    }

    /// Makes the next block part of the basis.
    fn grow(&mut self, size: &mut usize, columns: usize, exec: Exec<'_, impl Known>) {
        let block = self.block();
        let (known, next) = self.basis[..(*size + block) * columns].split_at_mut(*size * columns);
        Projector::carve(self.kernels, block, *size, columns, exec.workers()).orthonormalize(
            next,
            Rows::packed(known, columns),
            exec,
        );
        *size += block;
    }

    /// Adds some rows' share of C times the last block to the next block.
    fn apply(&mut self, rows: Rows<'_, F>, at: &mut Position, total: f64, exec: Exec<'_, impl Known>) {
        let (columns, block) = (rows.columns(), self.block());
        let moments = MomentsRef::<F>::carve(self.moments, columns, Pairs::Own);
        let (last, next) =
            self.basis[(at.size - block) * columns..][..2 * block * columns].split_at_mut(block * columns);
        if at.read == 0 {
            // The origin is the mean only up to rounding, and the sums about it make up the difference.
            for (last, next) in last.chunks_exact(columns).zip(next.chunks_exact_mut(columns)) {
                let along =
                    last.iter().zip(moments.sums).map(|(value, sum)| value.as_f64() * sum).sum::<f64>();
                let weight = -along / rows.len() as f64 / total;
                next.iter_mut().zip(moments.sums).for_each(|(value, sum)| *value = F::of(weight * sum));
            }
        }
        let piece = rows.slice(at.read..at.read.saturating_add(step_len(block.saturating_mul(columns))));
        let centered = Centered::new(piece, moments.origin);
        let (scores, transposed) = self.scores[..2 * piece.len() * block].split_at_mut(piece.len() * block);
        multiply(centered, Right::Transposed(Rows::packed(last, columns)), scores, self.kernels, exec);
        for (row, scores) in scores.chunks_exact(block).enumerate() {
            for (to, score) in transposed[row..].iter_mut().step_by(piece.len()).zip(scores) {
                *to = F::of(score.as_f64() / total);
            }
        }
        multiply(
            Rows::packed(transposed, piece.len()).into(),
            Right::Plain(centered),
            self.spare,
            self.kernels,
            exec,
        );
        next.iter_mut().zip(&*self.spare).for_each(|(value, &share)| *value += share);
        at.read += piece.len();
    }

    /// Leaves in the next block what the basis cannot express, and finds the top `count` estimates.
    fn estimate(&mut self, size: usize, count: usize, columns: usize, exec: Exec<'_, impl Known>) {
        let (block, stride) = (self.block(), BLOCKS * self.block());
        let (known, next) = self.basis[..(size + block) * columns].split_at_mut(size * columns);
        let mut projector = Projector::carve(self.kernels, block, size, columns, exec.workers());
        projector.remove(next, Rows::packed(known, columns), exec);
        for (column, weights) in (size - block..).zip(projector.weights.chunks_exact(size)) {
            for (row, weight) in weights.iter().enumerate() {
                self.projected[row * stride + column] = weight.as_f64();
            }
        }
        let small = Small::carve(self.kernels, size, count);
        for (to, from) in small.matrix.chunks_exact_mut(size).zip(self.projected.chunks_exact(stride)) {
            to.copy_from_slice(&from[..size]);
        }
        eigen(small.matrix, &mut self.values[..count], self.estimates, small.eigen, exec);
    }

    /// An estimate's residual C v − λ v is the next block, weighted as the estimate weights the last one.
    fn converged(
        &mut self,
        options: &Pca,
        size: usize,
        summary: &Summary,
        exec: Exec<'_, impl Known>,
    ) -> bool {
        let (block, wanted, columns) = (self.block(), summary.dims.components, summary.dims.columns);
        let weights = Rows::packed(&self.estimates[..wanted * size], size).slice_columns(size - block..size);
        let next = Rows::packed(&self.basis[size * columns..][..block * columns], columns);
        multiply(weights.into(), Right::Plain(next.into()), self.spare, self.kernels, exec);
        let tolerance = options.tolerance.unwrap_or(if size_of::<F>() == 4 { 1e-4 } else { 1e-11 });
        let largest = self.values[0];
        let floor = |value: f64| match summary.careful {
            true => rounding::<F>() * Float::sqrt(largest * value.max(resolution::<F>() * largest)),
            false => rounding::<F>() * largest,
        };
        self.spare.chunks_exact(columns).zip(&self.values[..wanted]).all(|(residual, value)| {
            dispatch!(exec, simd => dot(simd, residual, residual)).sqrt().as_f64()
                <= (tolerance * value).max(floor(*value))
        })
    }

    /// Writes the top `count` estimates to the spare rows.
    fn assemble(&mut self, size: usize, count: usize, columns: usize, exec: Exec<'_, impl Known>) {
        let (weights, basis) = (&self.estimates[..count * size], &self.basis[..size * columns]);
        let basis = Right::Plain(Rows::packed(basis, columns).into());
        multiply(Rows::packed(weights, size).into(), basis, self.spare, self.kernels, exec);
    }

    /// Shrinks the basis to the best estimates, within which C is diagonal.
    fn restart(&mut self, size: &mut usize, columns: usize, exec: Exec<'_, impl Known>) {
        let kept = self.values.len();
        self.assemble(*size, kept, columns, exec);
        self.basis[..kept * columns].copy_from_slice(self.spare);
        self.basis.copy_within(*size * columns.., kept * columns);
        self.projected.fill(0.0);
        self.projected.iter_mut().step_by(*size + 1).zip(&*self.values).for_each(|(to, &value)| *to = value);
        *size = kept;
    }

    fn finish(
        mut self,
        options: &Pca,
        size: usize,
        summary: &mut Summary,
        result: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        self.values.iter_mut().for_each(|value| *value *= summary.total);
        let count = options.keep::<F>(&self.values[..summary.dims.components], summary.total, exec);
        let columns = summary.dims.columns;
        self.assemble(size, count, columns, exec);
        summary.dims.components = count;
        summary.begin_model(result, MomentsRef::<F>::carve(self.moments, columns, Pairs::Own).origin);
        let mut model = summary.payload::<F>(result);
        model.components.copy_from_slice(&self.spare[..count * columns]);
        let error = self.values[0] * if summary.careful { resolution::<F>() } else { rounding::<F>() };
        for index in 0..count {
            summary.record(&mut model, index, self.values[index], error);
        }
        summary.finish_model(model);
    }
}
