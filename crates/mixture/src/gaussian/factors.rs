//! From the parameters to what scoring reads: inverse Cholesky factors, scales and offsets.

use core::f64::consts::TAU;

use skerry_core::{Exec, Float, Rows, layout, scratch::product};
use skerry_kernels::cholesky;

use super::{
    Covariance,
    model::{Dims, Payload, PayloadRef},
};

/// A triangle is packed in strips of so many rows. Each strip holds its corner on the diagonal, then all that lies
/// to the left, both column by column.
pub(super) const STRIP: usize = 4;
/// The values in a strip's corner.
pub(super) const CORNER: usize = STRIP * (STRIP + 1) / 2;

/// The values in a packed triangle.
#[inline]
pub(super) const fn triangle_len(columns: usize) -> usize {
    let strips = columns.div_ceil(STRIP);
    product(&[strips, strips.saturating_mul(STRIP * STRIP / 2).saturating_add(CORNER - STRIP * STRIP / 2)])
}

/// Where row `i` and column `j` ≤ `i` are in a packed triangle.
#[inline]
const fn position(i: usize, j: usize) -> usize {
    let (first, row) = (i / STRIP * STRIP, i % STRIP);
    triangle_len(first)
        + match j.checked_sub(first) {
            Some(column) => in_corner(row, column),
            None => CORNER + j * STRIP + row,
        }
}

/// Where row `i` and column `j` ≤ `i` are in a strip's corner.
#[inline(always)]
pub(super) const fn in_corner(i: usize, j: usize) -> usize {
    j * STRIP - j * (j + 1) / 2 + i
}

/// The largest value in an inverse factor, under which whitening any input gives a finite sum.
pub(super) fn largest_factor<F: Float>() -> F {
    F::of(if size_of::<F>() == 4 { 4e18 } else { 3e153 })
}

/// The least variance, at which an inverse factor is still under the largest.
pub(super) fn least_variance<F: Float>() -> F {
    F::of(64.0) * F::TINY
}

/// The share by which a matrix's diagonal is raised before it is factored, to stay clear of its own rounding.
fn least_lift<F: Float>() -> F {
    F::of(32.0) * F::EPSILON
}

layout! {
    pub(super) struct Factoring<F>(dims: Dims) {
        matrix: [F; if dims.covariance.is_matrix() { dims.columns } else { 0 }, dims.columns],
    }
}

impl<F: Float> Payload<'_, F> {
    /// Derives all that scoring reads. Each worker needs a [`Factoring`] in `scratch`.
    pub fn factor(&mut self, dims: Dims, scratch: &mut [u64], exec: Exec<'_>) {
        let (columns, width) = (dims.columns, dims.width());
        let tasks = self
            .triangles
            .chunks_exact_mut(triangle_len(columns))
            .zip(self.parameters.chunks_exact_mut(width));
        let exec_for_size = if columns < 16 { exec.alone() } else { exec };
        exec_for_size.for_each_with(scratch, tasks, |(triangle, parameters), local| {
            let matrix = Factoring::carve(local, dims).matrix;
            invert_factor(&mut parameters[1 + columns..], matrix, columns, exec);
            triangle.fill(F::ZERO);
            for i in 0..columns {
                (0..=i).for_each(|j| triangle[position(i, j)] = matrix[i * columns + j]);
            }
        });
        if dims.covariance == Covariance::Tied {
            (1..dims.components)
                .for_each(|own| self.parameters.copy_within(1 + columns..width, own * width + 1 + columns));
        }

        let parameters = Rows::packed(self.parameters, width);
        for (axes, own) in self.axes.chunks_exact_mut(columns).zip(parameters.iter()) {
            let (mean, origin) = (&own[1..=columns], &parameters.row(0)[1..]);
            for (i, axis) in axes.iter_mut().enumerate() {
                *axis = if dims.covariance == Covariance::Tied {
                    [(0..=i).map(|j| self.triangles[position(i, j)] * (mean[j] - origin[j])).sum(), F::ONE]
                } else {
                    [mean[i], F::ONE / own[dims.variance_at(i)].max(least_variance()).sqrt()]
                };
            }
        }
        self.set_offsets(dims);
    }

    /// Derives the offsets from the weights and the factors.
    pub fn set_offsets(&mut self, dims: Dims) {
        let (columns, parameters) = (dims.columns, Rows::packed(self.parameters, dims.width()));
        let constant = F::of(-0.5 * Float::ln(TAU)) * F::of_usize(columns);
        for component in 0..dims.components {
            let diagonal = |i| inverse_factor(dims, self.triangles, self.axes, component, (i, i));
            let log_determinant: F = (0..columns).map(|i| diagonal(i).ln()).sum();
            self.offsets[component] =
                parameters.row(component)[0].max(F::TINY).ln() + log_determinant + constant;
        }
    }
}

impl<F: Float> PayloadRef<'_, F> {
    /// Row `i` of a component's inverse factor, as the columns and values that may differ from 0.
    pub fn inverse_row(&self, dims: Dims, component: usize, i: usize) -> impl Iterator<Item = (usize, F)> {
        let first = if dims.covariance.is_matrix() { 0 } else { i };
        (first..=i).map(move |j| (j, inverse_factor(dims, self.triangles, self.axes, component, (i, j))))
    }

    /// The trace of Σ⁻¹R, where R is all that was added to a component's variances.
    pub fn flat_directions(&self, dims: Dims, component: usize) -> F {
        let parameters = &self.parameters[component * dims.width()..];
        let lift = if dims.covariance.is_matrix() { least_lift() } else { F::ZERO };
        let added = |j: usize| {
            (self.regularization[j] + lift * parameters[dims.variance_at(j)]).max(least_variance())
        };
        let values = (0..dims.columns).flat_map(|i| self.inverse_row(dims, component, i));
        values.map(|(j, value)| value * value * added(j)).sum::<F>().min(F::of_usize(dims.columns))
    }
}

fn inverse_factor<F: Float>(
    dims: Dims,
    triangles: &[F],
    axes: &[[F; 2]],
    component: usize,
    (i, j): (usize, usize),
) -> F {
    match dims.covariance {
        Covariance::Full => triangles[component * triangle_len(dims.columns) + position(i, j)],
        Covariance::Tied => triangles[position(i, j)],
        Covariance::Diagonal | Covariance::Spherical => axes[component * dims.columns + i][1],
    }
}

/// Writes the lower triangle of `covariance` to `matrix`, with its diagonal raised by the share `lift`.
pub(super) fn lifted<F: Float>(covariance: &[F], matrix: &mut [F], order: usize, lift: F) {
    matrix.copy_from_slice(covariance);
    for variance in matrix.iter_mut().step_by(order + 1) {
        *variance = variance.max(least_variance()) * (F::ONE + least_lift::<F>() + lift);
    }
}

/// Writes L⁻¹ to the lower triangle of `matrix`. A collapsed `covariance` has its diagonal raised until it has one,
/// and stays so.
fn invert_factor<F: Float>(covariance: &mut [F], matrix: &mut [F], order: usize, exec: Exec<'_>) {
    let mut lift = F::ZERO;
    while lift < F::of_usize(order) {
        lifted(covariance, matrix, order, lift);
        if cholesky::factor(matrix, order, exec) {
            cholesky::invert(matrix, order, exec);
            if (0..order).all(|i| F::all_within(&matrix[i * order..][..=i], largest_factor())) {
                let raised = |variance: F| (variance * (F::ONE + lift)).min(F::max_value());
                covariance.iter_mut().step_by(order + 1).for_each(|variance| *variance = raised(*variance));
                return;
            }
        }
        lift = (lift + least_lift::<F>()) * F::of(8.0);
    }
    // Only the variances can be trusted.
    matrix.fill(F::ZERO);
    (0..matrix.len()).filter(|at| at % (order + 1) != 0).for_each(|at| covariance[at] = F::ZERO);
    for at in (0..matrix.len()).step_by(order + 1) {
        matrix[at] = F::ONE / covariance[at].max(least_variance()).sqrt();
    }
}
