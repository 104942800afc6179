//! The top components of rows that are both many and long: block Lanczos with thick restarts (Wu and Simon, 2000).
//!
//! An orthonormal basis grows by C times its last block, where C = XᵀX is only ever applied, never formed.
//! The eigenvectors of C within that basis are the estimates. A block is as large as the components wanted,
//! so no repeated eigenvalue is missed. C is divided by its trace, which keeps `f32` in range.
//!
//! Sparse rows are cheap to read, so they start with a narrow block, which needs a smaller basis. A block finds as many
//! copies of an eigenvalue as it has rows. If that many estimates tie, the run starts again with a full one.

use skerry_core::{
    Exec, Features, Float, Known, Rows, Shape, SparseRows, Step, layout,
    scope::{SPARSE, pruned},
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
    sparse,
};
use crate::moments::{Moments, MomentsRef, Pairs};

/// The blocks of a full basis.
const BLOCKS: usize = 8;
/// The blocks of estimates that a restart keeps.
const KEPT: usize = 3;

/// The rows of the least block.
pub(super) const NARROW_BLOCK: usize = 16;

/// The rows of a full block: whole panels, since a narrower product would be no quicker.
pub(super) const fn block(wanted: usize) -> usize {
    round_up(wanted, NARROW_BLOCK)
}

/// The most rows of the basis and its next block.
pub(super) const fn basis_len(wanted: usize) -> usize {
    blocks(BLOCKS + 1, wanted)
}

const fn blocks(count: usize, wanted: usize) -> usize {
    block(wanted).saturating_mul(count)
}

/// Where the iteration stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    /// The rows of the basis.
    size: usize,
    /// The rows of the input that the next block has taken in.
    read: usize,
    /// Whether blocks are narrow.
    is_narrow: bool,
}

impl Position {
    pub fn new(is_narrow: bool) -> Self {
        Self { size: 0, read: 0, is_narrow }
    }
}

const fn dense_rows(shape: Shape) -> usize {
    if shape.is_sparse() { 0 } else { shape.rows }
}

layout! {
    pub(super) struct Lanczos<F>(shape: Shape, wanted: usize, workers: usize) {
        moments: [u64; Moments::<F>::len(shape.columns, Pairs::Own)],
        /// The basis, and then the next block.
        basis: [F; blocks(BLOCKS + 1, wanted), shape.columns],
        spare: [F; blocks(KEPT, wanted), shape.columns],
        /// X times the last block, and then its transpose.
        scores: [F; 2, dense_rows(shape), block(wanted)],
        /// The upper triangle of C within the basis.
        projected: [f64; blocks(BLOCKS, wanted), blocks(BLOCKS, wanted)],
        values: [f64; blocks(KEPT, wanted)],
        /// The estimates, as weights of the basis.
        estimates: [F; blocks(KEPT, wanted), blocks(BLOCKS, wanted)],
        kernels: [u64; any_of(&[
            if shape.is_sparse() { sparse::apply_len::<F>(shape) } else { 0 },
            Moments::<F>::scratch_len(dense_rows(shape), shape.columns, Pairs::Own, workers),
            product::scratch_len::<F>(dense_rows(shape), shape.columns, block(wanted), workers),
            product::scratch_len::<F>(blocks(KEPT, wanted), any_of(&[dense_rows(shape), blocks(BLOCKS, wanted)]), shape.columns, workers),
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
        rows: Features<'_, F>,
        at: &mut Position,
        summary: &mut Summary,
        result: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let (columns, full) = (rows.columns(), self.full_block());
        let (block, total) = (self.block(at), if summary.total > 0.0 { summary.total } else { 1.0 });
        if at.size == 0 {
            // Rows of zeros turn into random ones.
            self.basis[..block * columns].fill(F::ZERO);
            self.grow(at, columns, exec);
        } else if at.read < rows.len() {
            match rows {
                Features::Dense(rows) => self.apply(rows, at, total, exec),
                Features::Sparse(rows) if exec.reaches::<SPARSE>() => {
                    self.apply_sparse(rows, at, total, exec);
                }
                Features::Sparse(_) => pruned(),
            }
        } else {
            (at.read, summary.iterations) = (0, summary.iterations + 1);
            self.project(at, columns, exec);
            // A narrow basis is judged as often as one that grows by half a full block, once it could be enough.
            let is_due =
                !at.is_narrow || at.size >= 3 * full && at.size.is_multiple_of(round_up(full / 2, block));
            let is_last = summary.iterations >= options.max_iterations && at.size >= full;
            if (is_due || is_last || at.size == BLOCKS * full)
                && self.judge(options, at, is_last, summary, exec)
            {
                self.finish(options, at.size, summary, result, exec);
                return Step::Done;
            }
            self.grow(at, columns, exec);
        }
        Step::running("components", summary.iterations.min(options.max_iterations), options.max_iterations)
    }

    /// Finds the estimates, and says whether they are final. If not, it leaves room for the next block.
    fn judge(
        &mut self,
        options: &Pca,
        at: &mut Position,
        is_last: bool,
        summary: &mut Summary,
        exec: Exec<'_, impl Known>,
    ) -> bool {
        let (full, wanted, columns) = (self.full_block(), summary.dims.components, summary.dims.columns);
        let is_full = at.size == BLOCKS * full;
        self.estimate(at.size, if is_full { KEPT * full } else { full }, exec);
        summary.converged = self.converged(options, at, summary, exec);
        let (values, floor) = (&self.values[..wanted], rounding::<F>() * self.values[0]);
        let are_tied = |run: &[f64]| run[0] > floor && run[0] - run[NARROW_BLOCK - 1] <= 1e-3 * run[0];
        let may_lack_copies =
            at.is_narrow && full > NARROW_BLOCK && values.windows(NARROW_BLOCK).any(are_tied);
        if summary.converged && (summary.needs_care::<F>(values) || may_lack_copies) {
            summary.careful = summary.needs_care::<F>(values);
            // From the estimates, the large components are apart from the first product on.
            self.assemble(at.size, full, columns, exec);
            self.basis[..full * columns].copy_from_slice(&self.spare[..full * columns]);
            if may_lack_copies {
                self.basis[..full * columns].fill(F::ZERO);
            }
            *at = Position::new(false);
            return false;
        } else if is_full && !summary.converged && !is_last {
            self.restart(&mut at.size, columns, exec);
        }
        summary.converged || is_last
    }

    fn full_block(&self) -> usize {
        self.values.len() / KEPT
    }

    fn block(&self, at: &Position) -> usize {
        if at.is_narrow { NARROW_BLOCK } else { self.full_block() }
    }

    /// Makes the next block part of the basis.
    fn grow(&mut self, at: &mut Position, columns: usize, exec: Exec<'_, impl Known>) {
        let (block, size) = (self.block(at), &mut at.size);
        let (known, next) = self.basis[..(*size + block) * columns].split_at_mut(*size * columns);
        Projector::carve(self.kernels, block, *size, columns, exec.workers()).orthonormalize(
            next,
            Rows::packed(known, columns),
            true,
            exec,
        );
        *size += block;
    }

    /// Adds some rows' share of C times the last block to the next block.
    fn apply(&mut self, rows: Rows<'_, F>, at: &mut Position, total: f64, exec: Exec<'_, impl Known>) {
        let (columns, block) = (rows.columns(), self.block(at));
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

    /// Makes the next block C times the last.
    fn apply_sparse(
        &mut self,
        rows: SparseRows<'_, F>,
        at: &mut Position,
        total: f64,
        exec: Exec<'_, impl Known>,
    ) {
        let (columns, block) = (rows.columns(), self.block(at));
        let origin = MomentsRef::<F>::carve(self.moments, columns, Pairs::Own).origin;
        let (last, next) =
            self.basis[(at.size - block) * columns..][..2 * block * columns].split_at_mut(block * columns);
        next.fill(F::ZERO);
        for (last, next) in
            Rows::packed(last, columns).chunks(NARROW_BLOCK).zip(next.chunks_mut(NARROW_BLOCK * columns))
        {
            sparse::apply((rows, origin), (last, 1.0 / total), next, self.kernels, exec);
        }
        at.read = rows.len();
    }

    /// Leaves in the next block what the basis cannot express, and records the rest as entries of C within the basis.
    fn project(&mut self, at: &Position, columns: usize, exec: Exec<'_, impl Known>) {
        let (size, block, stride) = (at.size, self.block(at), BLOCKS * self.full_block());
        let (known, next) = self.basis[..(size + block) * columns].split_at_mut(size * columns);
        let mut projector = Projector::carve(self.kernels, block, size, columns, exec.workers());
        // But for rounding, only the last two blocks have a part in it, unless the basis has just been restarted.
        let is_local = at.is_narrow && size != KEPT * stride / BLOCKS + block;
        let first = if is_local { size.saturating_sub(2 * block) } else { 0 };
        projector.remove(next, Rows::packed(&known[first * columns..], columns), exec);
        for (column, weights) in (size - block..size).zip(projector.weights.chunks_exact(size - first)) {
            for row in 0..size {
                self.projected[row * stride + column] =
                    row.checked_sub(first).map_or(0.0, |at| weights[at].as_f64());
            }
        }
    }

    /// Finds the top `count` estimates within a basis of this `size`.
    fn estimate(&mut self, size: usize, count: usize, exec: Exec<'_, impl Known>) {
        let (small, stride) = (Small::carve(self.kernels, size, count), BLOCKS * self.values.len() / KEPT);
        for (to, from) in small.matrix.chunks_exact_mut(size).zip(self.projected.chunks_exact(stride)) {
            to.copy_from_slice(&from[..size]);
        }
        eigen(small.matrix, &mut self.values[..count], self.estimates, small.eigen, exec);
    }

    /// An estimate's residual C v − λ v is the next block, weighted as the estimate weights the last one.
    fn converged(
        &mut self,
        options: &Pca,
        at: &Position,
        summary: &Summary,
        exec: Exec<'_, impl Known>,
    ) -> bool {
        let (size, block, wanted, columns) =
            (at.size, self.block(at), summary.dims.components, summary.dims.columns);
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
