//! Points as their offsets from one of them, in `f64`, so that what they have in common costs no digits.

use skerry_core::{Exec, Float, Known, Metric, Rows, layout, scope::Unknown};
use skerry_neighbors::__private::points;

layout! {
    struct Buffers<F>(metric: Metric, columns: usize) {
        origin: [F; metric.point_columns(columns)],
        point: [F; points::copy_len(metric, 1, columns)],
    }
}

/// Makes one row's point at a time, so that the rows are never copied.
pub(crate) struct Offsets<'a, F: Float, K = Unknown> {
    metric: Metric,
    rows: Rows<'a, F>,
    buffers: Buffers<'a, F>,
    exec: Exec<'a, K>,
}

impl<F: Float> Offsets<'_, F> {
    /// The words of scratch for rows of so many `columns`.
    pub const fn len(metric: Metric, columns: usize) -> usize {
        Buffers::<F>::len(metric, columns)
    }
}

impl<'a, F: Float, K: Known> Offsets<'a, F, K> {
    /// Takes the front of `scratch`, and returns the rest too.
    pub fn split(
        metric: Metric,
        rows: Rows<'a, F>,
        scratch: &'a mut [u64],
        exec: Exec<'a, K>,
    ) -> (Self, &'a mut [u64]) {
        let (front, rest) = scratch.split_at_mut(Buffers::<F>::len(metric, rows.columns()));
        (Self { metric, rows, buffers: Buffers::carve(front, metric, rows.columns()), exec }, rest)
    }

    /// The columns of a point.
    pub fn columns(&self) -> usize {
        self.buffers.origin.len()
    }

    /// Measures from the point of `row`.
    pub fn set_origin(&mut self, row: u32) {
        let point = points::of_row(self.metric, self.rows.row(row as usize), self.buffers.point, self.exec);
        self.buffers.origin.copy_from_slice(point);
    }

    /// The offset of the point of `row`.
    pub fn of(&mut self, row: u32) -> impl Iterator<Item = f64> {
        let point = points::of_row(self.metric, self.rows.row(row as usize), self.buffers.point, self.exec);
        point.iter().zip(&*self.buffers.origin).map(|(value, origin)| value.as_f64() - origin.as_f64())
    }
}

pub(crate) fn squared_distance(values: impl Iterator<Item = f64>, center: &[f64]) -> f64 {
    values.zip(center).map(|(value, center)| (value - center) * (value - center)).sum()
}
