//! Rows from the matrices of other crates, without a copy.
#![cfg(any(feature = "nalgebra", feature = "ndarray"))]

use crate::{Error, Float, Result, Rows};

#[cfg(feature = "nalgebra")]
impl<'a, F: Float> Rows<'a, F> {
    /// One sample for each **column** of a nalgebra matrix.
    ///
    /// nalgebra stores column after column, so only that way round can be borrowed. Transpose a matrix
    /// that has a sample in each row.
    ///
    /// ```
    /// let samples_in_columns = nalgebra::Matrix2x3::new(1.0, 3.0, 5.0, 2.0, 4.0, 6.0);
    /// let rows = skerry_core::Rows::from_nalgebra_columns(&samples_in_columns)?;
    /// assert_eq!((rows.len(), rows.row(1)), (3, &[3.0, 4.0][..]));
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    pub fn from_nalgebra_columns<R, C, S>(matrix: &'a nalgebra::Matrix<F, R, C, S>) -> Result<Self>
    where
        R: nalgebra::Dim,
        C: nalgebra::Dim,
        S: nalgebra::RawStorage<F, R, C> + nalgebra::IsContiguous,
    {
        // nalgebra lends a slice only of contiguous storage, which its type guarantees.
        Self::new(matrix.as_slice(), matrix.nrows())
            .map_err(|_| Error::Unsupported("the matrix has no rows, so its samples have no features"))
    }
}

/// One sample for each row of an ndarray view in standard (C) order.
///
/// ```
/// let array = ndarray::array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
/// assert_eq!(skerry_core::Rows::try_from(array.view())?.row(1), [3.0, 4.0]);
/// assert!(skerry_core::Rows::try_from(array.t()).is_err());
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[cfg(feature = "ndarray")]
impl<'a, F: Float> TryFrom<ndarray::ArrayView2<'a, F>> for Rows<'a, F> {
    type Error = Error;

    fn try_from(view: ndarray::ArrayView2<'a, F>) -> Result<Self> {
        let scattered = Error::Unsupported("the array is not in standard order: use `as_standard_layout`");
        Self::new(view.to_slice().ok_or(scattered)?, view.ncols())
    }
}
