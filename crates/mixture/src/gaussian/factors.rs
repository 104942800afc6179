//! From the parameters to what scoring reads: inverse Cholesky factors, scales and offsets.

use skerry_core::{Exec, Float, Known, bytemuck::cast_slice_mut, layout};
use skerry_kernels::cholesky;

use super::{
    Covariance,
    model::{Dims, Payload, PayloadRef},
    triangle::{CORNER, STRIP, in_corner, position, strip_at, triangle_len},
};

/// ln 2π.
const LN_TAU: f64 = 1.837_877_066_409_345_6;

/// The largest value in an inverse factor, under which whitening any input gives a finite sum.
pub(super) fn largest_factor<F: Float>() -> F {
    F::of(if size_of::<F>() == 4 { 4e18 } else { 3e153 })
}

/// The least variance, at which an inverse factor is still under the largest.
pub(super) fn least_variance<F: Float>() -> F {
    F::of(64.0) * F::TINY
}

/// The share by which a matrix's diagonal is raised before it is factored, to stay clear of its own rounding.
pub(super) fn least_lift<F: Float>() -> F {
    F::of(32.0) * F::EPSILON
}

layout! {
    pub(super) struct Factoring<F>(dims: Dims) {
        matrix: [F; if dims.covariance.is_matrix() { dims.columns } else { 0 }, dims.columns],
    }
}

impl<F: Float> Payload<'_, F> {
    /// Derives all that scoring reads. Each worker needs a [`Factoring`] in `scratch`.
    #[inline(never)]
    pub fn factor(&mut self, dims: Dims, scratch: &mut [u64], exec: Exec<'_, impl Known>) {
        let dims = dims.known(exec);
        let (columns, width) = (dims.columns, dims.width());
        if dims.covariance.is_matrix() {
            let tasks = self
                .triangles
                .chunks_exact_mut(triangle_len(columns))
                .zip(self.parameters.chunks_exact_mut(width));
            let exec_for_size = if columns < 16 { exec.alone() } else { exec };
            exec_for_size.for_each_with(scratch, tasks, |(triangle, own), local| {
                factor_into(triangle, &mut own[1 + columns..], columns, local, exec);
            });
        }
        for component in 0..dims.components {
            if dims.covariance == Covariance::Tied {
                self.parameters.copy_within(1 + columns..width, component * width + 1 + columns);
            }
            self.set_axes(dims, component);
            self.set_offset(dims, component, self.log_peak(dims, component));
        }
    }

    /// Derives a component's centre and scale in each column, unless its covariance is full.
    #[inline(always)]
    pub fn set_axes(&mut self, dims: Dims, component: usize) {
        if dims.covariance == Covariance::Full {
            return;
        }
        let own = &self.parameters[component * dims.width()..];
        let (mean, origin) = (&own[1..], &self.parameters[1..]);
        for (i, axis) in self.axes[component * dims.columns..][..dims.columns].iter_mut().enumerate() {
            *axis = if dims.covariance == Covariance::Tied {
                [(0..i + 1).map(|j| self.triangles[position(i, j)] * (mean[j] - origin[j])).sum(), F::ONE]
            } else {
                [mean[i], F::ONE / own[dims.variance_at(i)].max(least_variance()).sqrt()]
            };
        }
    }

    /// The logarithm of a component's density at its mean.
    #[inline(always)]
    pub fn log_peak(&self, dims: Dims, component: usize) -> F {
        // A logarithm is taken only when one more factor could take the product out of the float's range.
        let (mut log, mut product) = (F::of(-0.5 * LN_TAU) * F::of_usize(dims.columns), F::ONE);
        for i in 0..dims.columns {
            product *= inverse_factor(dims, self.triangles, self.axes, component, (i, i));
            if i + 1 == dims.columns || product > F::of(1e15) || product < F::of(1e-15) {
                log += core::mem::replace(&mut product, F::ONE).max(F::TINY).min(F::max_value()).ln();
            }
        }
        log
    }

    /// Derives a component's offset from its weight and its [`log_peak`](Self::log_peak).
    #[inline(always)]
    pub fn set_offset(&mut self, dims: Dims, component: usize, log_peak: F) {
        self.offsets[component] = self.parameters[component * dims.width()].max(F::TINY).ln() + log_peak;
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

#[inline(always)]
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

/// Writes the Cholesky factor of `covariance`, with its diagonal raised by the share `lift`, to the lower triangle of
/// `matrix`. Returns whether it has one.
#[inline(never)]
pub(super) fn factor_lifted<F: Float>(
    covariance: &[F],
    matrix: &mut [F],
    order: usize,
    lift: F,
    exec: Exec<'_, impl Known>,
) -> bool {
    let order = exec.known_columns(order);
    let matrix = &mut matrix[..order * order];
    matrix.copy_from_slice(&covariance[..order * order]);
    for i in 0..order {
        let variance = &mut matrix[i * (order + 1)];
        *variance = variance.max(least_variance()) * (F::ONE + least_lift::<F>() + lift);
    }
    cholesky::factor(matrix, order, exec)
}

/// Writes L⁻¹ to a packed `triangle`, by way of a [`Factoring`] in `scratch`. A collapsed `covariance` has its diagonal
/// raised until it has one, and stays so.
#[inline(never)]
pub(super) fn factor_into<F: Float>(
    triangle: &mut [F],
    covariance: &mut [F],
    order: usize,
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) {
    let order = exec.known_columns(order);
    let (matrix, covariance) =
        (&mut cast_slice_mut(scratch)[..order * order], &mut covariance[..order * order]);
    let mut lift = F::ZERO;
    while lift < F::of_usize(order) {
        if factor_lifted(covariance, matrix, order, lift, exec) {
            cholesky::invert(matrix, order, exec);
            pack(matrix, order, triangle);
            if F::all_within(triangle, largest_factor()) {
                for i in (0..order).take_while(|_| lift > F::ZERO) {
                    let variance = &mut covariance[i * (order + 1)];
                    *variance = (*variance * (F::ONE + lift)).min(F::max_value());
                }
                return;
            }
        }
        lift = (lift + least_lift::<F>()) * F::of(8.0);
    }
    // Only the variances can be trusted.
    triangle.fill(F::ZERO);
    for (i, row) in covariance.chunks_exact_mut(order).enumerate() {
        let variance = row[i];
        row.fill(F::ZERO);
        (row[i], triangle[position(i, i)]) = (variance, F::ONE / variance.max(least_variance()).sqrt());
    }
}

/// Copies the lower triangle of `matrix`, and leaves the padding as it is.
#[inline(always)]
fn pack<F: Float>(matrix: &[F], order: usize, triangle: &mut [F]) {
    for (i, row) in matrix.chunks_exact(order).enumerate() {
        let (first, own) = (i / STRIP * STRIP, i % STRIP);
        let (corner, left) = triangle[strip_at(i / STRIP)..].split_at_mut(CORNER);
        let squares = left.chunks_exact_mut(STRIP * STRIP).zip(row[..first].chunks_exact(STRIP));
        squares.for_each(|(square, values)| (0..STRIP).for_each(|j| square[j * STRIP + own] = values[j]));
        (0..own + 1).for_each(|j| corner[in_corner(own, j)] = row[first + j]);
    }
}
