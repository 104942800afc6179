//! The exact methods: the eigenvectors of XᵀX for tall rows X, and of XXᵀ for wide ones.
//!
//! The two have the same eigenvalues, and an eigenvector u of the second gives the component Xᵀu / √λ.
//! The matrix is in `f64` for both floats.

use core::ops::Range;

use skerry_core::{
    Exec, Float, Known, Rows, Shape, Step, layout,
    scratch::{any_of, min},
};
use skerry_kernels::{
    covariance,
    eigen::{BATCH, Eigen},
    product::{self, Centered, Right, multiply},
};

use super::{
    Pca,
    fit::{Summary, resolution, rounding},
    orthonormal::Projector,
    run::step_len,
};
use crate::moments::{Moments, Pairs};

/// The components of wide rows that one step finds.
const WIDE_BATCH: usize = 48;

/// What the next step does, and how much of that is done.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// Adds columns to XXᵀ.
    Multiply(usize),
    /// Makes rows of the matrix tridiagonal, and after the last finds the eigenvalues.
    Reduce(usize),
    /// Finds components.
    Components(usize),
}

layout! {
    pub(super) struct Tall<F>(shape: Shape, wanted: usize, workers: usize) {
        moments: [u64; Moments::<F>::len(shape.columns, Pairs::All)],
        /// The root of each column's scatter.
        spreads: [F; shape.columns],
        stage: [u64; any_of(&[
            Moments::<F>::scratch_len(shape.rows, shape.columns, Pairs::All, workers),
            Eigen::<f64>::len(shape.columns, wanted),
        ])],
    }
}

impl<F: Float> Tall<'_, F> {
    #[inline(never)]
    pub(super) fn advance(
        self,
        options: &Pca,
        stage: &mut Stage,
        summary: &mut Summary,
        result: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let columns = exec.known_columns(summary.dims.columns);
        let mut moments = Moments::<F>::carve(self.moments, columns, Pairs::All);
        let mut eigen = Eigen::carve(self.stage, columns, summary.dims.components);
        match *stage {
            Stage::Multiply(done) | Stage::Reduce(done) => {
                if done == 0 {
                    moments.center();
                    for (column, spread) in self.spreads.iter_mut().enumerate() {
                        *spread = F::of(Float::sqrt(moments.squares[column * (columns + 1)].abs()));
                    }
                }
                *stage = reduce::<F>(options, &mut eigen, moments.squares, done, summary, exec);
            }
            Stage::Components(done) => {
                let batch = next_batch(done, BATCH, summary, result, moments.origin);
                let mut model = summary.payload::<F>(result);
                eigen.find_vectors(
                    moments.squares,
                    batch.clone(),
                    &mut model.components[done * columns..],
                    exec,
                );
                for index in batch.clone() {
                    // Rounding errs in proportion to the columns that the component draws on.
                    let weights = model.components[index * columns..].iter().zip(&*self.spreads);
                    let reach = weights.map(|(&weight, &spread)| weight.abs() * spread).sum::<F>().as_f64();
                    summary.record(&mut model, index, eigen.values[index], rounding::<F>() * reach * reach);
                }
                *stage = Stage::Components(batch.end);
            }
        }
        stage.report::<F>(columns, summary, result)
    }
}

layout! {
    pub(super) struct Wide<F>(shape: Shape, wanted: usize, workers: usize) {
        moments: [u64; Moments::<F>::len(shape.columns, Pairs::Own)],
        matrix: [f64; shape.rows, shape.rows],
        eigen: [u64; Eigen::<f64>::len(shape.rows, min(wanted, WIDE_BATCH))],
        means: [f64; shape.rows],
        vectors: [F; min(wanted, WIDE_BATCH), shape.rows],
        kernels: [u64; any_of(&[
            Moments::<F>::scratch_len(shape.rows, shape.columns, Pairs::Own, workers),
            covariance::scratch_len::<f64>(shape.rows, shape.columns, workers),
            product::scratch_len::<F>(min(wanted, WIDE_BATCH), shape.rows, shape.columns, workers),
            Projector::<F>::len(min(wanted, WIDE_BATCH), wanted, shape.columns, workers),
        ])],
    }
}

impl<F: Float> Wide<'_, F> {
    #[inline(never)]
    pub(super) fn advance(
        self,
        options: &Pca,
        rows: Rows<'_, F>,
        stage: &mut Stage,
        summary: &mut Summary,
        result: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Step {
        let (order, columns) = (rows.len(), rows.columns());
        let origin = &*Moments::<F>::carve(self.moments, columns, Pairs::Own).origin;
        let mut eigen = Eigen::carve(self.eigen, order, summary.dims.components.min(WIDE_BATCH));
        match *stage {
            Stage::Multiply(done) => {
                if done == 0 {
                    self.matrix.fill(0.0);
                }
                let piece = done..columns.min(done + step_len(order * order / 4));
                let origin = &origin[piece.clone()];
                let add = if summary.careful {
                    covariance::add_gram::<F, f64>
                } else {
                    covariance::add_gram::<F, F>
                };
                add(rows.slice_columns(piece.clone()), origin, self.matrix, self.kernels, exec);
                *stage = if piece.end < columns { Stage::Multiply(piece.end) } else { Stage::Reduce(0) };
            }
            Stage::Reduce(done) => {
                if done == 0 && options.center {
                    center_twice(self.matrix, self.means);
                }
                *stage = reduce::<F>(options, &mut eigen, self.matrix, done, summary, exec);
                if let Stage::Components(_) = stage {
                    // Centred rows span one dimension fewer than their number.
                    let rank = order - usize::from(options.center);
                    eigen.values[rank..].fill(0.0);
                    if summary.needs_care::<F>(&eigen.values[..summary.dims.components.min(rank)]) {
                        (summary.careful, summary.dims.components) = (true, options.components.min(order));
                        *stage = Stage::Multiply(0);
                    }
                }
            }
            Stage::Components(done) => {
                let batch = next_batch(done, WIDE_BATCH, summary, result, origin);
                let (mut model, vectors) =
                    (summary.payload::<F>(result), &mut self.vectors[..batch.len() * order]);
                let error = resolution::<F>() * eigen.values[0];
                eigen.find_vectors(self.matrix, batch.clone(), vectors, exec);
                for (vector, &value) in vectors.chunks_exact_mut(order).zip(&eigen.values[done..]) {
                    let factor = if value > error { 1.0 / Float::sqrt(value) } else { 0.0 };
                    vector.iter_mut().for_each(|entry| *entry *= F::of(factor));
                }
                let (known, new) = model.components[..batch.end * columns].split_at_mut(done * columns);
                let centered = Right::Plain(Centered::new(rows, origin));
                multiply(Rows::packed(vectors, order).into(), centered, new, self.kernels, exec);
                // The smaller an eigenvalue, the more rounding has bent its component.
                Projector::carve(self.kernels, batch.len(), done, columns, exec.workers()).orthonormalize(
                    new,
                    Rows::packed(known, columns),
                    false,
                    exec,
                );
                for index in batch.clone() {
                    summary.record(&mut model, index, eigen.values[index], error);
                }
                *stage = Stage::Components(batch.end);
            }
        }
        stage.report::<F>(order, summary, result)
    }
}

impl Stage {
    fn report<F: Float>(self, order: usize, summary: &Summary, result: &mut [u64]) -> Step {
        let dims = summary.dims;
        match self {
            Self::Multiply(done) => Step::running("multiplying rows for PCA", done, dims.columns),
            Self::Reduce(done) => Step::running("eigenvalues", done, order),
            Self::Components(done) if done < dims.components => {
                Step::running("components", done, dims.components)
            }
            Self::Components(_) => {
                summary.finish_model(summary.payload::<F>(result));
                Step::Done
            }
        }
    }
}

/// One step of [`Stage::Reduce`].
fn reduce<F: Float>(
    options: &Pca,
    eigen: &mut Eigen<'_, f64>,
    matrix: &mut [f64],
    done: usize,
    summary: &mut Summary,
    exec: Exec<'_, impl Known>,
) -> Stage {
    let order = eigen.values.len();
    if done == 0 {
        eigen.begin(matrix);
    }
    let end = order.min(done + 1 + (1 << 27) / (order - done) / (order - done));
    eigen.reduce(matrix, done..end, exec);
    if end < order {
        return Stage::Reduce(end);
    }
    eigen.find_values(summary.dims.components);
    summary.dims.components =
        options.keep::<F>(&eigen.values[..summary.dims.components], summary.total, exec);
    Stage::Components(0)
}

/// The components to find after `done`, having begun the model before the first.
fn next_batch<F: Float>(
    done: usize,
    size: usize,
    summary: &Summary,
    result: &mut [u64],
    mean: &[F],
) -> Range<usize> {
    if done == 0 {
        summary.begin_model(result, mean);
    }
    done..summary.dims.components.min(done + size)
}

/// Makes every row and column of a symmetric matrix add up to 0, which takes the origin's rounding out of XXᵀ.
fn center_twice(matrix: &mut [f64], means: &mut [f64]) {
    let order = means.len();
    means.fill(0.0);
    for (row, values) in matrix.chunks_exact(order).enumerate() {
        means[row] += values[row..].iter().sum::<f64>();
        means[row + 1..].iter_mut().zip(&values[row + 1..]).for_each(|(sum, value)| *sum += value);
    }
    means.iter_mut().for_each(|sum| *sum /= order as f64);
    let overall = means.iter().sum::<f64>() / order as f64;
    for (row, values) in matrix.chunks_exact_mut(order).enumerate() {
        values[row..]
            .iter_mut()
            .zip(&means[row..])
            .for_each(|(value, mean)| *value -= means[row] + mean - overall);
    }
}
