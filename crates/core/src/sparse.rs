//! A borrowed table that stores only some of its values.

use core::ops::Range;

use crate::{Error, Exec, Float, Known, Result, Rows, check};

/// A borrowed table in compressed sparse rows, as SciPy's `csr_array`. A value that is not stored is 0.
///
/// ```
/// use skerry_core::SparseRows;
///
/// // [[0, 5, 0], [0, 0, 0], [1, 0, 2]]
/// let rows = SparseRows::new(&[0, 1, 1, 3], &[1, 0, 2], &[5.0, 1.0, 2.0], 3)?;
/// assert_eq!(rows.row(2), (&[0, 2][..], &[1.0, 2.0][..]));
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct SparseRows<'a, F> {
    /// Those of a slice start where it does, so they count from the first.
    offsets: &'a [u32],
    indices: &'a [u32],
    values: &'a [F],
    columns: usize,
}

impl<'a, F: Float> SparseRows<'a, F> {
    /// Row `i` stores `values[offsets[i]..offsets[i + 1]]`, in the columns that `indices` has there. A stored 0 is
    /// the same as none.
    ///
    /// # Errors
    ///
    /// If there are no columns; if the offsets do not run from 0 to the number of values and of indices; or if a
    /// row's indices do not ascend, repeat, or reach past the columns. SciPy's `sum_duplicates` mends the first two.
    pub fn new(offsets: &'a [u32], indices: &'a [u32], values: &'a [F], columns: usize) -> Result<Self> {
        check::count("columns", columns, 1, usize::MAX)?;
        if offsets.first() != Some(&0) || !offsets.is_sorted() {
            return Err(Error::Unsupported("the offsets of sparse rows must start at 0 and never fall"));
        }
        check::length("indices", indices.len(), offsets[offsets.len() - 1] as usize)?;
        check::length("values", values.len(), indices.len())?;
        let rows = Self { offsets, indices, values, columns };
        for (row, (indices, _)) in rows.iter().enumerate() {
            // Without a branch for each index, this vectorises.
            let pairs = indices.iter().zip(indices.get(1..).unwrap_or_default());
            if !pairs.fold(true, |all, (a, b)| all & (a < b)) {
                return Err(Error::InvalidRow { row, expected: "ascending indices, each once" });
            } else if indices.last().is_some_and(|&last| last as usize >= columns) {
                return Err(Error::InvalidRow { row, expected: "indices of columns that exist" });
            }
        }
        Ok(rows)
    }

    /// As [`new`](Self::new), for buffers that are known to pass its checks. Spare room is ignored.
    #[doc(hidden)]
    pub fn packed(offsets: &'a [u32], indices: &'a [u32], values: &'a [F], columns: usize) -> Self {
        let stored = offsets[offsets.len() - 1] as usize;
        Self { offsets, indices: &indices[..stored], values: &values[..stored], columns }
    }

    /// The same pattern with other `values`, such as a scaler gives.
    ///
    /// # Errors
    ///
    /// Unless there is one for each stored value.
    pub fn with_values<G: Float>(self, values: &'a [G]) -> Result<SparseRows<'a, G>> {
        check::length("values", values.len(), self.values.len())?;
        Ok(SparseRows { offsets: self.offsets, indices: self.indices, values, columns: self.columns })
    }

    /// The number of rows.
    #[inline]
    pub const fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns, at least 1.
    #[inline]
    pub const fn columns(&self) -> usize {
        self.columns
    }

    /// The stored values, row after row.
    #[inline]
    pub const fn values(&self) -> &'a [F] {
        self.values
    }

    /// The column of each stored value.
    #[inline]
    pub const fn indices(&self) -> &'a [u32] {
        self.indices
    }

    /// Where the `rows` are among the [`values`](Self::values).
    ///
    /// # Panics
    ///
    /// If there are no such rows, as indexing a slice does.
    #[inline(always)]
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        let first = self.offsets[0];
        (self.offsets[rows.start] - first) as usize..(self.offsets[rows.end] - first) as usize
    }

    /// The columns and the values that the row at `index` stores.
    ///
    /// # Panics
    ///
    /// If there is no such row, as indexing a slice does.
    #[inline(always)]
    pub fn row(&self, index: usize) -> (&'a [u32], &'a [F]) {
        let span = self.span(index..index + 1);
        (&self.indices[span.clone()], &self.values[span])
    }

    /// The rows in order.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a [u32], &'a [F])> + Clone + Send + use<'a, F> {
        let rows = *self;
        (0..self.len()).map(
            #[inline(always)]
            move |index| rows.row(index),
        )
    }

    /// The columns and values of the row at `index` that are not 0.
    #[inline(always)]
    pub fn entries(&self, index: usize) -> impl Iterator<Item = (usize, F)> + Clone + use<'a, F> {
        let (indices, values) = self.row(index);
        let stored = indices.iter().zip(values).map(|(&column, &value)| (column as usize, value));
        stored.filter(|&(_, value)| value != F::ZERO)
    }

    /// The rows in `range`, which is cut off at the last row.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        let span = self.span(start..end);
        let (indices, values) = (&self.indices[span.clone()], &self.values[span]);
        Self { offsets: &self.offsets[start..=end], indices, values, columns: self.columns }
    }

    /// Runs of `size` rows; the last may be shorter.
    pub fn chunks(&self, size: usize) -> impl ExactSizeIterator<Item = Self> + Clone + Send + use<'a, F> {
        let (rows, size) = (*self, size.clamp(1, self.len().max(1)));
        (0..self.len().div_ceil(size)).map(move |chunk| rows.slice(chunk * size..(chunk + 1) * size))
    }

    /// Writes the rows, zeros and all, to the front of `dense`.
    ///
    /// # Panics
    ///
    /// If `dense` is too short.
    pub fn expand<'d>(&self, dense: &'d mut [F]) -> Rows<'d, F> {
        let dense = &mut dense[..self.len() * self.columns];
        dense.fill(F::ZERO);
        for (index, row) in dense.chunks_exact_mut(self.columns).enumerate() {
            self.entries(index).for_each(|(column, value)| row[column] = value);
        }
        Rows::packed(dense, self.columns)
    }

    /// Checks that every value is finite and within ±[`Float::LARGEST_INPUT`], naming the first that is not.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] or [`Error::ValueTooLarge`].
    pub fn check(&self, exec: Exec<'_, impl Known>) -> Result<()> {
        if exec.all(self.values.chunks(1 << 16), |values| F::all_within(values, F::LARGEST_INPUT)) {
            return Ok(());
        }
        (0..self.len()).try_for_each(|row| {
            self.entries(row)
                .try_for_each(|(column, value)| check::distance(value.abs(), row, column).map(drop))
        })
    }

    /// Checks that the values are all 0, or that some is large enough for its square.
    pub(crate) fn check_spread(&self) -> Result<()> {
        let is_usable = self.values.iter().any(|value| value.abs() >= F::SMALLEST_SPREAD)
            || self.values.iter().all(|&value| value == F::ZERO);
        if is_usable { Ok(()) } else { Err(Error::SpreadTooSmall { limit: F::SMALLEST_SPREAD.as_f64() }) }
    }

    /// An error that names the first row of zeros, which has no direction.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRow`].
    #[doc(hidden)]
    pub fn check_directions(&self) -> Result<()> {
        self.iter()
            .enumerate()
            .try_for_each(|(row, (_, values))| crate::Metric::Cosine.check_row(row, values))
    }
}

/// Rows in either form, as the models that take both see them.
#[derive(Clone, Copy, Debug)]
pub enum Features<'a, F> {
    /// With every value.
    Dense(Rows<'a, F>),
    /// Without the zeros.
    Sparse(SparseRows<'a, F>),
}

impl<F: Float> Features<'_, F> {
    /// The number of rows.
    #[inline(always)]
    pub const fn len(&self) -> usize {
        match self {
            Self::Dense(rows) => rows.len(),
            Self::Sparse(rows) => rows.len(),
        }
    }

    /// Whether there are no rows.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns, at least 1.
    #[inline(always)]
    pub const fn columns(&self) -> usize {
        match self {
            Self::Dense(rows) => rows.columns(),
            Self::Sparse(rows) => rows.columns(),
        }
    }
}

// These are always inlined, so that a program with only dense rows links nothing for sparse ones.
impl<'a, F, T: Into<Rows<'a, F>>> From<T> for Features<'a, F> {
    #[inline(always)]
    fn from(rows: T) -> Self {
        Self::Dense(rows.into())
    }
}

impl<'a, F> From<SparseRows<'a, F>> for Features<'a, F> {
    #[inline(always)]
    fn from(rows: SparseRows<'a, F>) -> Self {
        Self::Sparse(rows)
    }
}
