//! Rows from the matrices of other crates.
#![cfg(any(feature = "nalgebra", feature = "ndarray"))]

use crate::{Error, Float, Result, Rows};

#[cfg(feature = "ndarray")]
const SCATTERED: Error =
    Error::Unsupported("the array is not in standard order: use `CowRows::from_ndarray`");

#[cfg(feature = "nalgebra")]
impl<'a, F: Float> Rows<'a, F> {
    /// One sample for each **column** of a nalgebra matrix.
    ///
    /// nalgebra stores column after column, so only that way round can be borrowed. For a sample in each
    /// row, use `OwnedRows::from_nalgebra_rows`.
    ///
    /// ```
    /// let samples_in_columns = nalgebra::Matrix2x3::new(1.0, 3.0, 5.0, 2.0, 4.0, 6.0);
    /// let rows = skerry_core::Rows::from_nalgebra_columns(&samples_in_columns)?;
    /// assert_eq!((rows.len(), rows.row(1)), (3, &[3.0, 4.0][..]));
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the matrix has no rows.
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
        Self::new(view.to_slice().ok_or(SCATTERED)?, view.ncols())
    }
}

#[cfg(all(feature = "nalgebra", feature = "alloc"))]
impl<F: Float> crate::OwnedRows<F> {
    /// A copy of a nalgebra matrix or view that has one sample in each **row**.
    ///
    /// ```
    /// let samples_in_rows = nalgebra::Matrix3x2::new(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
    /// assert_eq!(skerry_core::OwnedRows::from_nalgebra_rows(&samples_in_rows)?.row(1), [3.0, 4.0]);
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no columns, or memory runs out.
    pub fn from_nalgebra_rows<R, C, S>(matrix: &nalgebra::Matrix<F, R, C, S>) -> Result<Self>
    where
        R: nalgebra::Dim,
        C: nalgebra::Dim,
        S: nalgebra::RawStorage<F, R, C>,
    {
        Self::gathered(matrix.shape(), |cell| matrix[cell])
    }
}

#[cfg(feature = "alloc")]
impl<F: Float> crate::OwnedRows<F> {
    /// The table of `value((row, column))`, read in bands so that a column-major source stays in the cache.
    fn gathered((rows, columns): (usize, usize), value: impl Fn((usize, usize)) -> F) -> Result<Self> {
        const BAND_ROWS: usize = 16;
        let mut table = Self::zeroed(rows, columns)?;
        for (number, band) in table.chunks_mut(columns.saturating_mul(BAND_ROWS)).enumerate() {
            for column in 0..columns {
                let copies = band[column..].iter_mut().step_by(columns);
                (number * BAND_ROWS..).zip(copies).for_each(|(row, copy)| *copy = value((row, column)));
            }
        }
        Ok(table)
    }
}

#[cfg(feature = "ndarray")]
impl<'a, F: Float> Rows<'a, F> {
    /// The part of a `whole` array that `slice` selects, without a copy, even if there are gaps between its rows.
    ///
    /// A view alone cannot be borrowed across its gaps, since they may belong to another view that writes to them.
    ///
    /// ```
    /// let array = ndarray::array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    /// let rows = skerry_core::Rows::from_ndarray_slice(array.view(), ndarray::s![..;2, 1..])?;
    /// assert_eq!((rows.len(), rows.row(1)), (2, &[8.0, 9.0][..]));
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless `whole` is in standard order, and `slice` takes adjacent columns of rows that ascend.
    ///
    /// # Panics
    /// If `slice` is out of bounds, as ndarray's `slice` does.
    pub fn from_ndarray_slice(
        whole: ndarray::ArrayView2<'a, F>,
        slice: impl ndarray::SliceArg<ndarray::Ix2, OutDim = ndarray::Ix2>,
    ) -> Result<Self> {
        let (values, part) = (whole.to_slice().ok_or(SCATTERED)?, whole.slice_move(slice));
        if part.is_standard_layout() {
            return Self::try_from(part);
        }
        let ((len, columns), strides) = (part.dim(), part.strides());
        let stride = usize::try_from(strides[0]).ok().filter(|_| columns == 1 || strides[1] == 1);
        let start = (part.as_ptr().addr() - values.as_ptr().addr()) / size_of::<F>();
        Self::strided(&values[start..], len, columns, stride.ok_or(SCATTERED)?)
    }
}

/// The rows of an ndarray view, borrowed if they can be. A reference to it goes wherever [`Rows`] do.
#[cfg(all(feature = "ndarray", feature = "alloc"))]
#[derive(Clone, Debug)]
pub enum CowRows<'a, F> {
    /// The view's own values.
    Borrowed(Rows<'a, F>),
    /// A copy of them.
    Owned(crate::OwnedRows<F>),
}

#[cfg(all(feature = "ndarray", feature = "alloc"))]
impl<'a, F: Float> CowRows<'a, F> {
    /// One sample for each row of a view with any strides. It is copied unless its rows lie one after another.
    ///
    /// ```
    /// use skerry_core::{CowRows, Rows};
    ///
    /// let array = ndarray::array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    /// assert!(matches!(CowRows::from_ndarray(array.view())?, CowRows::Borrowed(_)));
    /// assert_eq!(Rows::from(&CowRows::from_ndarray(array.t())?).row(1), [2.0, 4.0, 6.0]);
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no columns, or memory runs out.
    pub fn from_ndarray(view: ndarray::ArrayView2<'a, F>) -> Result<Self> {
        match view.is_standard_layout() {
            true => Rows::try_from(view).map(Self::Borrowed),
            false => crate::OwnedRows::gathered(view.dim(), |cell| view[cell]).map(Self::Owned),
        }
    }
}

#[cfg(all(feature = "ndarray", feature = "alloc"))]
impl<'a, F: Float> From<&'a CowRows<'_, F>> for Rows<'a, F> {
    fn from(rows: &'a CowRows<'_, F>) -> Self {
        match rows {
            CowRows::Borrowed(rows) => *rows,
            CowRows::Owned(table) => table.rows(),
        }
    }
}
