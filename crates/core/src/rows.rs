//! A borrowed table.

use core::ops::Range;

use crate::{Error, Exec, Float, Known, Result, check};

/// A borrowed row-major table: one sample a row, one feature a column.
///
/// ```
/// use skerry_core::Rows;
///
/// let flat = Rows::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2)?;
/// let arrays = Rows::from(&[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]);
/// assert_eq!((flat.len(), flat.columns()), (3, 2));
/// assert_eq!(flat.row(1), arrays.row(1));
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, F> {
    /// From the first value of the first row to the last value of the last.
    values: &'a [F],
    len: usize,
    columns: usize,
    stride: usize,
}

impl<'a, F: Float> Rows<'a, F> {
    /// Rows of `columns` values, one after another.
    ///
    /// # Errors
    /// If there are no columns, or the last row is not whole.
    #[inline]
    pub fn new(values: &'a [F], columns: usize) -> Result<Self> {
        check::count("columns", columns, 1, usize::MAX)?;
        check::length("values in whole rows", values.len(), values.len() / columns * columns)?;
        Ok(Self::packed(values, columns))
    }

    /// `len` rows of `columns` values that start `stride` values apart.
    ///
    /// ```
    /// // The first two of three columns.
    /// let rows = skerry_core::Rows::strided(&[1.0, 2.0, 9.0, 3.0, 4.0, 9.0], 2, 2, 3)?;
    /// assert_eq!(rows.row(1), [3.0, 4.0]);
    /// # Ok::<(), skerry_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no columns, the stride is less than the columns, or there are too few values.
    pub fn strided(values: &'a [F], len: usize, columns: usize, stride: usize) -> Result<Self> {
        check::count("columns", columns, 1, usize::MAX)?;
        check::count("stride", stride, columns, usize::MAX)?;
        let expected =
            len.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(columns));
        let too_short = Error::Mismatch { what: "values or more", expected, given: values.len() };
        Ok(Self { values: values.get(..expected).ok_or(too_short)?, len, columns, stride })
    }

    /// The whole rows in `values`, for a buffer whose shape is known to be right. `columns` is at least 1.
    #[inline]
    pub fn packed(values: &'a [F], columns: usize) -> Self {
        let columns = columns.max(1);
        let len = values.len() / columns;
        Self { values: &values[..len * columns], len, columns, stride: columns }
    }

    /// The same rows, whose number of `columns` the compiler may know.
    #[inline(always)]
    pub(crate) fn with_columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// The number of rows.
    #[inline]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of columns, at least 1.
    #[inline]
    pub const fn columns(&self) -> usize {
        self.columns
    }

    /// The distance between the starts of two rows, in values.
    #[inline]
    pub const fn stride(&self) -> usize {
        self.stride
    }

    /// The row at `index`.
    ///
    /// # Panics
    /// If there is no such row, as indexing a slice does.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [F] {
        &self.values[index * self.stride..][..self.columns]
    }

    /// The rows in order.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [F]> + Clone + Send + use<'a, F> {
        let rows = *self;
        (0..self.len).map(move |index| rows.row(index))
    }

    /// The rows in `range`, which is cut off at the last row.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Self {
        let len = range.end.min(self.len).saturating_sub(range.start);
        let values = match len {
            0 => &[],
            _ => &self.values[range.start * self.stride..][..(len - 1) * self.stride + self.columns],
        };
        Self { values, len, ..*self }
    }

    /// The same rows, cut down to the columns in `range`.
    ///
    /// # Panics
    /// If the range is empty, or reaches past the last column.
    #[inline]
    pub fn slice_columns(&self, range: Range<usize>) -> Self {
        assert!(range.start < range.end && range.end <= self.columns);
        let values = match self.len {
            0 => &[],
            _ => &self.values[range.start..(self.len - 1) * self.stride + range.end],
        };
        Self { values, columns: range.len(), ..*self }
    }

    /// Runs of `size` rows; the last may be shorter.
    #[inline]
    pub fn chunks(&self, size: usize) -> impl ExactSizeIterator<Item = Self> + Clone + Send + use<'a, F> {
        let (rows, size) = (*self, size.clamp(1, self.len.max(1)));
        (0..self.len.div_ceil(size)).map(move |chunk| rows.slice(chunk * size..(chunk + 1) * size))
    }

    /// All the values, if the rows have no gaps between them.
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [F]> {
        (self.stride == self.columns || self.len <= 1).then_some(self.values)
    }

    /// Checks that every value is finite and within ±[`Float::LARGEST_INPUT`], naming the first that is not.
    ///
    /// # Errors
    /// [`Error::NotFinite`] or [`Error::ValueTooLarge`].
    pub fn check(&self, exec: Exec<'_, impl Known>) -> Result<()> {
        const VALUES_PER_TASK: usize = 1 << 16;
        let valid = match exec.workers() > 1 && self.values.len() > VALUES_PER_TASK {
            true => exec.all(self.chunks(VALUES_PER_TASK / self.columns), |chunk| chunk.is_in_range()),
            false => self.is_in_range(),
        };
        if valid { Ok(()) } else { self.first_out_of_range().map_or(Ok(()), Err) }
    }

    /// As [`check`](Self::check), for a second table, which the error tells apart by what it has `expected`.
    ///
    /// # Errors
    /// [`Error::InvalidValue`].
    #[doc(hidden)]
    pub fn check_as(&self, expected: &'static str, exec: Exec<'_, impl Known>) -> Result<()> {
        self.check(exec).map_err(|error| match error {
            Error::NotFinite { row, column } | Error::ValueTooLarge { row, column, .. } => {
                Error::InvalidValue { row, column, expected }
            }
            other => other,
        })
    }

    /// Checks that the rows are all equal, or differ by at least [`Float::SMALLEST_SPREAD`] somewhere.
    ///
    /// # Errors
    /// [`Error::SpreadTooSmall`].
    #[doc(hidden)]
    pub fn check_spread(&self) -> Result<()> {
        let mut differ = false;
        for row in self.iter().skip(1) {
            for (&value, &first) in row.iter().zip(self.row(0)) {
                if (value - first).abs() >= F::SMALLEST_SPREAD {
                    return Ok(());
                }
                differ |= value != first;
            }
        }
        if differ { Err(Error::SpreadTooSmall { limit: F::SMALLEST_SPREAD.as_f64() }) } else { Ok(()) }
    }

    /// Whether [`check`](Self::check) would pass, for a kernel that checks rows while they are in its cache.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_in_range(&self) -> bool {
        let (runs, len) = self.as_slice().map_or((self.len, self.columns), |values| (1, values.len()));
        (0..runs).all(|run| F::all_within(&self.values[run * self.stride..][..len], F::LARGEST_INPUT))
    }

    #[cold]
    fn first_out_of_range(&self) -> Option<Error> {
        let cells = (0..self.values.len()).map(|at| (at / self.stride, at % self.stride)).zip(self.values);
        let ((row, column), value) = cells
            .filter(|&((_, column), _)| column < self.columns)
            .find(|(_, value)| !F::all_within(&[**value], F::LARGEST_INPUT))?;
        Some(match value.is_finite() {
            true => Error::ValueTooLarge { row, column, limit: F::LARGEST_INPUT.as_f64() },
            false => Error::NotFinite { row, column },
        })
    }
}

impl<'a, F: Float, const D: usize> From<&'a [[F; D]]> for Rows<'a, F> {
    #[inline]
    fn from(rows: &'a [[F; D]]) -> Self {
        const { assert!(D > 0, "rows need at least one column") };
        Self::packed(rows.as_flattened(), D)
    }
}

impl<'a, F: Float, const N: usize, const D: usize> From<&'a [[F; D]; N]> for Rows<'a, F> {
    #[inline]
    fn from(rows: &'a [[F; D]; N]) -> Self {
        rows.as_slice().into()
    }
}

#[cfg(feature = "alloc")]
impl<'a, F: Float, const D: usize> From<&'a alloc::vec::Vec<[F; D]>> for Rows<'a, F> {
    #[inline]
    fn from(rows: &'a alloc::vec::Vec<[F; D]>) -> Self {
        rows.as_slice().into()
    }
}
