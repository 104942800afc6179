//! A built index, and what can be asked of it.

use skerry_core::{
    Exec, Features, Float, IntoFeatures, IntoRows, Known, Owned, Result, Rows, Shape, SparseRows,
    allocating_forms, check, compiled, model::Stored, model_methods,
};

use super::{IndexHeader, query::Queries};
use crate::{Metric, best::Best, method::Method};

/// Indexed rows, among which new rows find their neighbours. It holds its own copy of them.
///
/// Queries are dense or sparse as those rows are. Among sparse rows there is no search within a radius.
///
/// ```
/// use skerry_neighbors::{Exec, Index, IndexModel};
///
/// let bytes = Index::new().fit(&[[0.0f32], [1.0], [2.0], [9.0]])?.to_bytes()?;
/// let index = IndexModel::<f32>::load(&bytes)?;
/// assert_eq!(index.count_within(&[[1.0], [5.0]], 1.0)?, [3, 0]);
///
/// let (mut scratch, mut total) = (vec![0; index.scratch_len(1, 1)], 0.0);
/// index.within_in(&[[8.0]], 6.0, &mut scratch, Exec::serial(), |_query, _row, distance| total += distance)?;
/// assert_eq!(total, 6.0 + 1.0);
/// # Ok::<(), skerry_neighbors::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct IndexModel<F, S = Owned>(Stored<F, IndexHeader, S>);

model_methods!(IndexModel);

impl<F: Float, S: AsRef<[u64]>> IndexModel<F, S> {
    /// The index that [`Index`](super::Index) built at the front of `storage`, or that a loaded model holds
    /// there and has had the header check.
    #[doc(hidden)]
    pub fn from_parts(header: IndexHeader, storage: S) -> Self {
        Self(Stored::new(header, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.shape().columns
    }

    /// The distance between rows.
    pub fn metric(&self) -> Metric {
        self.header().metric()
    }

    /// The shape of the rows that it holds.
    pub fn shape(&self) -> Shape {
        self.header().shape()
    }

    fn header(&self) -> IndexHeader {
        self.0.header()
    }

    /// The words of scratch that any search for so many `queries` needs on so many `workers`.
    pub fn scratch_len(&self, queries: usize, workers: usize) -> usize {
        self.header().scratch_len::<F>(queries, workers)
    }

    /// The `k` nearest indexed rows to each of `queries`, nearest first.
    ///
    /// # Errors
    /// Those of [`query_in`](Self::query_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn query<'a>(&self, queries: impl IntoFeatures<'a, F>, k: usize) -> Result<crate::KnnFit<F>> {
        self.query_with(queries, k, Exec::default())
    }

    /// [`query`](Self::query), as `exec` says.
    ///
    /// # Errors
    /// Those of [`query_in`](Self::query_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn query_with<'a>(
        &self,
        queries: impl IntoFeatures<'a, F>,
        k: usize,
        exec: Exec<'_>,
    ) -> Result<crate::KnnFit<F>> {
        let queries: Features<'_, F> = queries.into();
        check::count("neighbors", k, 1, self.header().rows)?;
        let mut scratch = Owned::new(self.scratch_len(queries.len(), exec.workers()))?;
        crate::KnnFit::filled(queries.len(), k, |indices, distances| {
            self.query_in(queries, k, indices, distances, scratch.as_mut(), exec)
        })
    }

    /// As [`query`](Self::query), without allocating: writes `k` indices and distances for each query.
    ///
    /// # Errors
    /// If `k` is not from 1 to the number of rows; if a query has other columns than the rows, or a value that is
    /// not finite, is too large or does not suit the metric; or if a buffer has the wrong length.
    #[inline(always)]
    pub fn query_in<'a>(
        &self,
        queries: impl IntoFeatures<'a, F>,
        k: usize,
        indices: &mut [u32],
        distances: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let model = self.borrowed();
        let queries = match queries.into() {
            Features::Dense(queries) => queries,
            Features::Sparse(queries) => {
                return compiled!(F, exec, |model: IndexModel<F, &[u64]>,
                                           queries: SparseRows<'_, F>,
                                           k: usize,
                                           indices: &mut [u32],
                                           distances: &mut [F],
                                           scratch: &mut [u64]| {
                    super::check_lists((queries.len(), k), model.header().rows, indices, distances)?;
                    model.header().query_sparse(model.0.words(), queries, (indices, distances), scratch, exec)
                });
            }
        };
        compiled!(F, exec, |model: IndexModel<F, &[u64]>,
                            queries: Rows<'_, F>,
                            k: usize,
                            indices: &mut [u32],
                            distances: &mut [F],
                            scratch: &mut [u64]| {
            model.query_within_fit(queries, k, indices, distances, scratch, exec)
        })
    }

    /// The same, within a fit that declares the index's branches.
    #[doc(hidden)]
    #[inline]
    pub fn query_within_fit(
        &self,
        queries: Rows<'_, F>,
        k: usize,
        indices: &mut [u32],
        distances: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let header = self.header();
        super::check_lists((queries.len(), k), header.rows, indices, distances)?;
        // A tree answers one good row in less time than it takes to set up a batch.
        if header.method.known(exec) == Method::Tree
            && !header.metric.is_spherical()
            && (queries.len(), queries.columns()) == (1, header.columns)
            && F::all_within(queries.row(0), F::LARGEST_INPUT)
        {
            header.tree(self.0.words()).nearest(queries.row(0), Best { indices, keys: distances }, exec);
            header.metric.finish(distances, exec);
            return Ok(());
        }
        self.checked(queries, scratch, exec)?.nearest(k, indices, distances, scratch);
        Ok(())
    }

    allocating_forms! {
        /// For each of `queries`, the number of indexed rows at a distance of at most `radius`.
        pub fn count_within, count_within_with(&self, queries, radius: F) -> [u32; 1]
            = count_within_in(scratch_len);
    }

    /// As [`count_within`](Self::count_within), without allocating.
    ///
    /// # Errors
    /// Those of [`within_in`](Self::within_in), and one unless there is a count for each query.
    pub fn count_within_in<'a>(
        &self,
        queries: impl IntoRows<'a, F>,
        radius: F,
        counts: &mut [u32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (model, queries) = (self.borrowed(), queries.into());
        compiled!(F, exec, |model: IndexModel<F, &[u64]>,
                            queries: Rows<'_, F>,
                            radius: F,
                            counts: &mut [u32],
                            scratch: &mut [u64]| {
            check::range("radius", radius.as_f64(), 0.0, f64::MAX)?;
            check::length("counts", counts.len(), queries.len())?;
            model.checked(queries, scratch, exec.erased())?.count(radius, counts, scratch);
            Ok(())
        })
    }

    /// Calls `visit(query, row, distance)` for each query and each indexed row at a distance of at most
    /// `radius`, in no set order, on the calling thread.
    ///
    /// # Errors
    /// Those of [`within_in`](Self::within_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn within<'a>(
        &self,
        queries: impl IntoRows<'a, F>,
        radius: F,
        visit: impl FnMut(usize, usize, F),
    ) -> Result<()> {
        let queries = queries.into();
        self.within_in(
            queries,
            radius,
            Owned::new(self.scratch_len(queries.len(), 1))?.as_mut(),
            Exec::serial(),
            visit,
        )
    }

    /// As [`within`](Self::within), without allocating. It needs the scratch of one worker.
    ///
    /// # Errors
    /// If the radius is negative or not finite; if a query has other columns than the rows, or a value that is not
    /// finite, is too large or does not suit the metric; or if the scratch is too short.
    pub fn within_in<'a>(
        &self,
        queries: impl IntoRows<'a, F>,
        radius: F,
        scratch: &mut [u64],
        exec: Exec<'_>,
        mut visit: impl FnMut(usize, usize, F),
    ) -> Result<()> {
        let (model, queries, visit) = (self.borrowed(), queries.into(), &mut visit);
        compiled!(F, exec, |model: IndexModel<F, &[u64]>,
                            queries: Rows<'_, F>,
                            radius: F,
                            scratch: &mut [u64],
                            visit: &mut dyn FnMut(usize, usize, F)| {
            check::range("radius", radius.as_f64(), 0.0, f64::MAX)?;
            model.checked(queries, scratch, exec.alone().erased())?.visit(radius, visit, scratch);
            Ok(())
        })
    }

    #[inline]
    fn checked<'a, K: Known>(
        &'a self,
        queries: Rows<'a, F>,
        scratch: &[u64],
        exec: Exec<'a, K>,
    ) -> Result<Queries<'a, F, K>> {
        Queries::new(self.header(), self.0.words(), queries, scratch, exec)
    }
}
