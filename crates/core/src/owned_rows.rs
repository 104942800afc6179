//! A table that owns its values.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use crate::{Error, Float, Result, Rows, check, storage::zeroed};

/// A row-major table that owns its values: what `transform` returns, and the way in from rows that are scattered.
///
/// A reference to it goes wherever [`Rows`] do. It also serves as the slice of its values, row after row, so `len`,
/// `iter` and indexing count values, not rows.
///
/// ```
/// use skerry_core::{OwnedRows, Rows};
///
/// let table = OwnedRows::from_rows(&vec![vec![1.0, 2.0], vec![3.0, 4.0], vec![5.0, 6.0]])?;
/// assert_eq!((table.rows().len(), table.columns()), (3, 2));
/// assert_eq!(table.row(1), [3.0, 4.0]);
/// assert_eq!(table, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
/// assert_eq!(Rows::from(&table).row(2), &table[4..]);
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedRows<F> {
    values: Vec<F>,
    columns: usize,
}

impl<F: Float> OwnedRows<F> {
    /// Rows of `columns` values, one after another, without a copy.
    ///
    /// # Errors
    /// If there are no columns, or the last row is not whole.
    pub fn new(values: Vec<F>, columns: usize) -> Result<Self> {
        Rows::new(&values, columns)?;
        Ok(Self { values, columns })
    }

    /// A copy of rows that are stored apart, as in a `Vec<Vec<F>>` or a `&[&[F]]`.
    ///
    /// # Errors
    /// [`Error::RaggedRow`] names the first row whose length is not that of row 0. It is also an error if there are
    /// no rows or no columns, or if memory runs out.
    pub fn from_rows<R: AsRef<[F]>>(rows: &[R]) -> Result<Self> {
        check::rows(rows.len(), 1)?;
        let (expected, rows) = (rows[0].as_ref().len(), rows.iter().map(R::as_ref));
        if let Some((row, values)) = rows.clone().enumerate().find(|(_, values)| values.len() != expected) {
            return Err(Error::RaggedRow { row, expected, given: values.len() });
        }
        let mut table = Self::zeroed(rows.len(), expected)?;
        table.chunks_exact_mut(expected).zip(rows).for_each(|(copy, row)| copy.copy_from_slice(row));
        Ok(table)
    }

    pub(crate) fn zeroed(rows: usize, columns: usize) -> Result<Self> {
        Self::new(zeroed(rows.saturating_mul(columns))?, columns)
    }

    /// The same rows, borrowed.
    pub fn rows(&self) -> Rows<'_, F> {
        Rows::packed(&self.values, self.columns)
    }

    /// The number of columns, at least 1.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The row at `index`.
    ///
    /// # Panics
    /// If there is no such row, as indexing a slice does.
    pub fn row(&self, index: usize) -> &[F] {
        self.rows().row(index)
    }

    /// The values, row after row.
    pub fn as_slice(&self) -> &[F] {
        &self.values
    }

    /// The values, row after row, without a copy.
    pub fn into_vec(self) -> Vec<F> {
        self.values
    }
}

impl<'a, F: Float> From<&'a OwnedRows<F>> for Rows<'a, F> {
    fn from(table: &'a OwnedRows<F>) -> Self {
        table.rows()
    }
}

impl<F> From<OwnedRows<F>> for Vec<F> {
    fn from(table: OwnedRows<F>) -> Self {
        table.values
    }
}

impl<F> Deref for OwnedRows<F> {
    type Target = [F];

    fn deref(&self) -> &[F] {
        &self.values
    }
}

impl<F> DerefMut for OwnedRows<F> {
    fn deref_mut(&mut self) -> &mut [F] {
        &mut self.values
    }
}

impl<F> AsRef<[F]> for OwnedRows<F> {
    fn as_ref(&self) -> &[F] {
        self
    }
}

impl<F> IntoIterator for OwnedRows<F> {
    type Item = F;
    type IntoIter = alloc::vec::IntoIter<F>;

    fn into_iter(self) -> Self::IntoIter {
        self.values.into_iter()
    }
}

impl<'a, F> IntoIterator for &'a OwnedRows<F> {
    type Item = &'a F;
    type IntoIter = core::slice::Iter<'a, F>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, F> IntoIterator for &'a mut OwnedRows<F> {
    type Item = &'a mut F;
    type IntoIter = core::slice::IterMut<'a, F>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// A table equals a flat list of the same values, on either side of `==`.
macro_rules! equals {
    ($($list:ty $(where $length:ident)?),+) => {$(
        impl<F: PartialEq $(, const $length: usize)?> PartialEq<$list> for OwnedRows<F> {
            fn eq(&self, list: &$list) -> bool {
                self[..] == list[..]
            }
        }

        impl<F: PartialEq $(, const $length: usize)?> PartialEq<OwnedRows<F>> for $list {
            fn eq(&self, table: &OwnedRows<F>) -> bool {
                self[..] == table[..]
            }
        }
    )+};
}

equals!([F], &[F], &mut [F], Vec<F>, [F; N] where N, &[F; N] where N);
