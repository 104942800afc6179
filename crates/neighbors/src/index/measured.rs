//! Queries under the caller's own measure.

use core::fmt;

use skerry_core::{Exec, Float, IntoRows, Measure, Result, Rows, check};

use crate::best::Best;

const TASK_QUERIES: usize = 8;

/// Rows among which new ones find their neighbours under your own [`Measure`].
///
/// Nothing is assumed of the measure, so each query meets every row. The rows are borrowed, and nothing is
/// built or saved. An error about a distance names the query as its row, and the other row as its column.
///
/// ```
/// use skerry_neighbors::MeasuredIndex;
///
/// let hours_apart = |a: &[f64], b: &[f64]| 12.0 - ((a[0] - b[0]).abs() - 12.0).abs();
/// let index = MeasuredIndex::new(&[[1.0], [12.0], [20.0]], &hours_apart);
/// assert_eq!(index.query(&[[23.0]], 2)?.indices(), [0, 2]);
/// assert_eq!(index.count_within(&[[23.0], [16.0]], 2.0)?, [1, 0]);
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct MeasuredIndex<'a, F> {
    rows: Rows<'a, F>,
    measure: &'a dyn Measure<F>,
}

impl<'a, F: Float> MeasuredIndex<'a, F> {
    /// Searches `rows` under `measure`.
    pub fn new(rows: impl IntoRows<'a, F>, measure: &'a dyn Measure<F>) -> Self {
        Self { rows: rows.into(), measure }
    }

    /// The `k` nearest rows to each of `queries`, nearest first.
    ///
    /// # Errors
    /// Those of [`query_in`](Self::query_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn query<'q>(&self, queries: impl IntoRows<'q, F>, k: usize) -> Result<crate::KnnFit<F>> {
        self.query_with(queries, k, Exec::default())
    }

    /// [`query`](Self::query), as `exec` says.
    ///
    /// # Errors
    /// Those of [`query_in`](Self::query_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn query_with<'q>(
        &self,
        queries: impl IntoRows<'q, F>,
        k: usize,
        exec: Exec<'_>,
    ) -> Result<crate::KnnFit<F>> {
        let queries = queries.into();
        check::count("neighbors", k, 1, self.rows.len())?;
        crate::KnnFit::filled(queries.len(), k, |indices, distances| {
            self.query_in(queries, k, indices, distances, exec)
        })
    }

    /// As [`query`](Self::query), without allocating: writes `k` indices and distances for each query.
    ///
    /// # Errors
    /// If `k` is not from 1 to the number of rows; if the queries have other columns than the rows; if the measure
    /// gives an invalid distance; or if a buffer has the wrong length.
    pub fn query_in<'q>(
        &self,
        queries: impl IntoRows<'q, F>,
        k: usize,
        indices: &mut [u32],
        distances: &mut [F],
        exec: Exec<'_>,
    ) -> Result<()> {
        let queries = self.checked(queries.into())?;
        super::check_lists((queries.len(), k), self.rows.len(), indices, distances)?;
        let answer = |(task, (indices, keys)): (usize, (&mut [u32], &mut [F]))| {
            Best::clear(indices, keys);
            (0..keys.len() / k).try_for_each(|list| {
                let mut best = Best::at(indices, keys, list, k);
                self.scan(queries, task * TASK_QUERIES + list, |row, distance| {
                    best.offer(distance, row as u32);
                })
            })
        };
        let size = TASK_QUERIES * k;
        skerry_core::try_tasks!(
            exec,
            indices.chunks_mut(size).zip(distances.chunks_mut(size)).enumerate(),
            answer
        )
    }

    /// For each of `queries`, the number of rows at a distance of at most `radius`.
    ///
    /// # Errors
    /// Those of [`count_within_in`](Self::count_within_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn count_within<'q>(&self, queries: impl IntoRows<'q, F>, radius: F) -> Result<alloc::vec::Vec<u32>> {
        self.count_within_with(queries, radius, Exec::default())
    }

    /// [`count_within`](Self::count_within), as `exec` says.
    ///
    /// # Errors
    /// Those of [`count_within_in`](Self::count_within_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn count_within_with<'q>(
        &self,
        queries: impl IntoRows<'q, F>,
        radius: F,
        exec: Exec<'_>,
    ) -> Result<alloc::vec::Vec<u32>> {
        let queries = queries.into();
        let mut counts = skerry_core::__private::zeroed(queries.len())?;
        self.count_within_in(queries, radius, &mut counts, exec).map(|()| counts)
    }

    /// As [`count_within`](Self::count_within), without allocating.
    ///
    /// # Errors
    /// Those of [`within`](Self::within), and one unless there is a count for each query.
    pub fn count_within_in<'q>(
        &self,
        queries: impl IntoRows<'q, F>,
        radius: F,
        counts: &mut [u32],
        exec: Exec<'_>,
    ) -> Result<()> {
        let queries = self.checked(queries.into())?;
        check::range("radius", radius.as_f64(), 0.0, f64::MAX)?;
        check::length("counts", counts.len(), queries.len())?;
        let answer = |(task, counts): (usize, &mut [u32])| {
            counts.fill(0);
            counts.iter_mut().zip(task * TASK_QUERIES..).try_for_each(|(count, query)| {
                self.scan(queries, query, |_, distance| *count += u32::from(distance <= radius))
            })
        };
        skerry_core::try_tasks!(exec, counts.chunks_mut(TASK_QUERIES).enumerate(), answer)
    }

    /// Calls `visit(query, row, distance)` for each query and each row at a distance of at most `radius`.
    ///
    /// # Errors
    /// If the radius is negative or not finite, the queries have other columns than the rows, or the measure gives
    /// an invalid distance.
    pub fn within<'q>(
        &self,
        queries: impl IntoRows<'q, F>,
        radius: F,
        mut visit: impl FnMut(usize, usize, F),
    ) -> Result<()> {
        let queries = self.checked(queries.into())?;
        check::range("radius", radius.as_f64(), 0.0, f64::MAX)?;
        (0..queries.len()).try_for_each(|query| {
            self.scan(queries, query, |row, distance| {
                if distance <= radius {
                    visit(query, row, distance);
                }
            })
        })
    }

    fn checked<'q>(&self, queries: Rows<'q, F>) -> Result<Rows<'q, F>> {
        check::limit("rows", self.rows.len(), skerry_core::Shape::MAX_ROWS)?;
        check::length("columns", queries.columns(), self.rows.columns()).map(|()| queries)
    }

    /// Shows `visit` every row's distance to one `query`.
    fn scan(&self, queries: Rows<'_, F>, query: usize, mut visit: impl FnMut(usize, F)) -> Result<()> {
        for (row, values) in self.rows.iter().enumerate() {
            visit(row, check::distance(self.measure.distance(queries.row(query), values), query, row)?);
        }
        Ok(())
    }
}

impl<F: Float> fmt::Debug for MeasuredIndex<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeasuredIndex").field("rows", &self.rows.len()).finish_non_exhaustive()
    }
}
