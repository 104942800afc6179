//! The points that stand for rows in a search.

use skerry_core::{
    Exec, Float, Known, Result, Rows,
    scratch::{max, product},
};
use skerry_kernels::{dispatch, distance::dot, simd::Simd};

pub use crate::tree::build::kd_order;
use crate::{Metric, bits, norm::Norm};

const VALUES_PER_TASK: usize = 1 << 15;

/// The values that [`view`] needs: none if the rows are their own points.
pub const fn copy_len(metric: Metric, rows: usize, columns: usize) -> usize {
    if metric.is_spherical() { product(&[rows, metric.point_columns(columns)]) } else { 0 }
}

/// Checks that every row has a point.
pub fn check<F: Float>(metric: Metric, rows: Rows<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
    let metric = metric.known(exec);
    if metric.is_spherical() {
        rows.iter().enumerate().try_for_each(|(index, row)| metric.check_row(index, row))?;
    }
    Ok(())
}

/// Writes the points of as many checked `rows` as `points` has room for.
pub fn place<F: Float>(metric: Metric, rows: Rows<'_, F>, points: &mut [F], exec: Exec<'_, impl Known>) {
    let metric = metric.known(exec);
    let (columns, task_rows) =
        (metric.point_columns(rows.columns()), VALUES_PER_TASK.div_ceil(rows.columns()));
    exec.for_each(points.chunks_mut(task_rows * columns).zip(rows.chunks(task_rows)), |(points, rows)| {
        dispatch!(exec, simd => for (row, point) in rows.iter().zip(points.chunks_exact_mut(columns)) {
            place_row(simd, metric.known(exec), row, point);
        });
    });
}

/// The point of one checked `row`: itself, or what is written to `buffer`, which has [`copy_len`] for one row.
#[inline]
pub fn of_row<'a, F: Float>(
    metric: Metric,
    row: &'a [F],
    buffer: &'a mut [F],
    exec: Exec<'_, impl Known>,
) -> &'a [F] {
    if !metric.known(exec).is_spherical() {
        return row;
    }
    place(metric, Rows::packed(row, row.len()), buffer, exec.alone());
    buffer
}

#[inline(always)]
fn place_row<F: Float, S: Simd>(simd: S, metric: Metric, row: &[F], point: &mut [F]) {
    if let Metric::Haversine = metric {
        return point.copy_from_slice(&Metric::on_sphere(row));
    }
    point.copy_from_slice(row);
    if let Metric::Correlation = metric {
        // From the first value, so that a large offset does not swamp the mean.
        let mean = row.iter().map(|&value| value - row[0]).sum::<F>() / F::of_usize(row.len());
        point.iter_mut().for_each(|value| *value = *value - row[0] - mean);
    }
    if metric.is_spherical() {
        let mut squared = dot(simd, point, point);
        if squared < F::TINY.sqrt() {
            let largest = point.iter().fold(F::ZERO, |largest, value| largest.max(value.abs()));
            point.iter_mut().for_each(|value| *value /= largest);
            squared = dot(simd, point, point);
        }
        let length = squared.sqrt();
        point.iter_mut().for_each(|value| *value /= length);
    }
}

/// Checks `rows`, and writes their points to `copy` unless they are their own.
#[inline]
pub fn prepare<F: Float>(
    metric: Metric,
    rows: Rows<'_, F>,
    copy: &mut [F],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    if metric.known(exec).is_spherical() {
        check(metric, rows, exec)?;
        place(metric, rows, copy, exec);
    }
    Ok(())
}

/// The points: the rows themselves, or the `copy` that [`place`] filled.
pub fn view<'a, F: Float>(metric: Metric, rows: Rows<'a, F>, copy: &'a [F]) -> Rows<'a, F> {
    match metric.is_spherical() {
        true => Rows::packed(copy, metric.point_columns(rows.columns())).slice(0..rows.len()),
        false => rows,
    }
}

/// The values that [`prepare_compact`] needs.
pub(crate) const fn compact_len<F>(metric: Metric, rows: usize, columns: usize) -> usize {
    max(copy_len(metric, rows, columns), bits::len::<F>(metric.norm(), rows, columns))
}

/// As [`prepare`], for a search that keeps no points: these may be [`bits`].
#[inline(always)]
pub(crate) fn prepare_compact<F: Float>(
    metric: Metric,
    rows: Rows<'_, F>,
    copy: &mut [F],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let norm = metric.known(exec).norm();
    match bits::len::<F>(norm, rows.len(), rows.columns()) {
        0 => prepare(metric, rows, copy, exec)?,
        len => bits::pack(norm, rows, &mut copy[..len], exec),
    }
    Ok(())
}

/// The points that [`prepare_compact`] made, and their norm.
#[inline(always)]
pub(crate) fn view_compact<'a, F: Float>(
    metric: Metric,
    rows: Rows<'a, F>,
    copy: &'a [F],
) -> (Rows<'a, F>, Norm) {
    match bits::len::<F>(metric.norm(), rows.len(), rows.columns()) {
        0 => (view(metric, rows, copy), metric.norm()),
        len => bits::view(metric.norm(), rows, &copy[..len]),
    }
}
