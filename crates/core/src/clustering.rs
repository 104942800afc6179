//! What all clusterings share, and all models that label rows.

use crate::{Exec, Float, NOISE, Result, Rows};

/// A fit that gives each of its rows a cluster.
///
/// ```
/// use skerry_core::Clustering;
///
/// /// The share of the rows that are in the largest cluster.
/// fn dominance(fit: &dyn Clustering) -> f64 {
///     let largest = (0..fit.clusters()).map(|cluster| fit.size(cluster)).max();
///     largest.unwrap_or(0) as f64 / fit.labels().len() as f64
/// }
/// ```
pub trait Clustering {
    /// Each row's cluster, counted from 0, or [`NOISE`].
    fn labels(&self) -> &[i32];

    /// The number of clusters, which is above every label. A mixture's component may have no row.
    fn clusters(&self) -> usize;

    /// The number of rows in `cluster`.
    fn size(&self, cluster: usize) -> usize {
        self.labels().iter().filter(|&&label| usize::try_from(label) == Ok(cluster)).count()
    }

    /// The number of rows in no cluster.
    fn noise(&self) -> usize {
        self.labels().iter().filter(|&&label| label == NOISE).count()
    }
}

/// A model that gives new rows a cluster. It can be used as `dyn Predictor<F>`, so its methods take plain [`Rows`].
///
/// ```
/// use skerry_core::{Predictor, Result, Rows};
///
/// /// What each of several models says of one row.
/// fn opinions(models: &[Box<dyn Predictor<f32>>], row: &[f32]) -> Result<Vec<i32>> {
///     models.iter().map(|model| Ok(model.predict(Rows::new(row, row.len())?)?[0])).collect()
/// }
/// ```
pub trait Predictor<F: Float> {
    /// The number of columns that it takes.
    fn columns(&self) -> usize;

    /// The words of scratch that [`predict_in`](Self::predict_in) needs for so many `rows` and `workers`.
    fn scratch_len(&self, rows: usize, workers: usize) -> usize;

    /// Writes each row's cluster, or [`NOISE`], to `labels`, without allocating.
    ///
    /// # Errors
    /// If the rows have other columns than the model or a bad value, or a buffer has the wrong size.
    fn predict_in(
        &self,
        rows: Rows<'_, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()>;

    /// Each row's cluster, or [`NOISE`].
    #[cfg(feature = "alloc")]
    fn predict(&self, rows: Rows<'_, F>) -> Result<alloc::vec::Vec<i32>> {
        self.predict_with(rows, Exec::default())
    }

    /// [`predict`](Self::predict), as `exec` says.
    #[cfg(feature = "alloc")]
    fn predict_with(&self, rows: Rows<'_, F>, exec: Exec<'_>) -> Result<alloc::vec::Vec<i32>> {
        let mut labels = crate::storage::zeroed(rows.len())?;
        let mut scratch = crate::Owned::new(self.scratch_len(rows.len(), exec.workers()))?;
        self.predict_in(rows, &mut labels, scratch.as_mut(), exec).map(|()| labels)
    }
}

/// Implements [`Clustering`] for a `Fit<F, S>` by its own `labels`, and the method that counts its clusters.
#[macro_export]
macro_rules! impl_clustering {
    ($fit:ident, $clusters:ident) => {
        impl<F: $crate::Float, S: AsRef<[u64]>> $crate::Clustering for $fit<F, S> {
            fn labels(&self) -> &[i32] {
                Self::labels(self)
            }

            fn clusters(&self) -> usize {
                Self::$clusters(self)
            }
        }
    };
}

/// Implements [`Predictor`] for a `Model<F, S>` by its own `columns`, `scratch_len` and `predict_in`.
#[macro_export]
macro_rules! impl_predictor {
    ($model:ident) => {
        impl<F: $crate::Float, S: AsRef<[u64]>> $crate::Predictor<F> for $model<F, S> {
            fn columns(&self) -> usize {
                Self::columns(self)
            }

            fn scratch_len(&self, rows: usize, workers: usize) -> usize {
                Self::scratch_len(self, rows, workers)
            }

            fn predict_in(
                &self,
                rows: $crate::Rows<'_, F>,
                labels: &mut [i32],
                scratch: &mut [u64],
                exec: $crate::Exec<'_>,
            ) -> $crate::Result<()> {
                Self::predict_in(self, rows, labels, scratch, exec)
            }
        }
    };
}
