//! The points that stand for rows in a search.

use skerry_core::{Exec, Float, Known, Result, Rows, scratch::product};
use skerry_kernels::dispatch;

use crate::Metric;
pub use crate::tree::build::kd_order;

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
            metric.known(exec).place(simd, row, point);
        });
    });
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
