//! Exact search among sparse rows, by an inverted index.
//!
//! Each column lists the rows that have a value in it ([`postings`]). A query adds up its dot products with all the
//! rows from the lists of its own columns, and every key follows from a dot product and two lengths ([`search`]).

mod postings;
mod search;

use postings::{Postings, PostingsRef};
pub(crate) use search::TASK_QUERIES;
use search::{Local, Searcher};
use skerry_core::{__private::length, Exec, Float, Input, Known, Metric, Result, Shape, SparseRows, layout};

layout! {
    /// The scratch of a search.
    pub(crate) struct Work<F>(shape: Shape, workers: usize) {
        postings: [u64; Postings::<F>::len(shape)],
        locals: [u64; workers, Local::<F>::len(shape.columns)],
    }
}

impl<'a, F: Float> Work<'a, F> {
    pub fn of(scratch: &'a mut [u64], rows: SparseRows<'_, F>, workers: usize) -> Self {
        Self::carve(scratch, Input::from(rows).shape(), workers)
    }

    /// Makes the postings of checked `rows`.
    pub fn build(&mut self, metric: Metric, rows: SparseRows<'_, F>) {
        Postings::carve(self.postings, Input::from(rows).shape()).build(metric, rows);
    }

    /// Then fills the lists of some `queries`. If they are among the rows, `own` is the number of the first.
    pub fn nearest(
        &mut self,
        (metric, rows): (Metric, SparseRows<'_, F>),
        (queries, own): (SparseRows<'_, F>, Option<usize>),
        (indices, keys): (&mut [u32], &mut [F]),
        exec: Exec<'_, impl Known>,
    ) {
        let searcher =
            Searcher { metric, rows, postings: PostingsRef::carve(self.postings, Input::from(rows).shape()) };
        let size = (TASK_QUERIES * (keys.len() / queries.len().max(1))).max(1);
        let tasks = queries.chunks(TASK_QUERIES).zip(indices.chunks_mut(size).zip(keys.chunks_mut(size)));
        exec.for_each_with(self.locals, tasks.enumerate(), |(task, (queries, (indices, keys))), local| {
            searcher.nearest(
                (queries, own.map(|first| first + task * TASK_QUERIES)),
                (indices, keys),
                local,
                exec,
            );
            metric.finish(keys, exec);
        });
    }
}

/// Checks that each of the `rows` has a point.
pub(crate) fn check<F: Float>(metric: Metric, rows: SparseRows<'_, F>) -> Result<()> {
    if metric.is_angular() { rows.check_directions() } else { Ok(()) }
}

/// The columns and values, other than 0, of the point that stands for a `row`: under cosine it has length 1, and under
/// Jaccard its values are 1.
#[inline(always)]
pub(crate) fn point<'a, F: Float>(
    metric: Metric,
    rows: SparseRows<'a, F>,
    row: usize,
) -> impl Iterator<Item = (usize, F)> + Clone + use<'a, F> {
    let unit = if metric.is_angular() { length(rows.row(row).1) } else { F::ONE };
    let is_support = metric.norm().sees_only_zeros();
    rows.entries(row).map(move |(column, value)| (column, if is_support { F::ONE } else { value / unit }))
}

/// The squared length of a `point`. Under cosine that is exactly 1, so that rows with nothing in common all tie.
#[inline(always)]
fn squared_length<F: Float>(metric: Metric, point: impl Iterator<Item = (usize, F)>) -> F {
    if metric.is_angular() { F::ONE } else { point.fold(F::ZERO, |sum, (_, value)| sum + value * value) }
}
