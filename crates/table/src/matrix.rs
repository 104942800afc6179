//! Numbers in rows, in either float, wherever their bytes live.

use std::fmt;

use bytemuck::Pod;
use bytes::Bytes;
use rayon::prelude::*;

use crate::failure::Result;
use crate::memory::Buffer;

/// A row-major matrix of `f32` or `f64`. A clone shares its values.
///
/// ```
/// let matrix = skerry_table::Matrix::from_fn(2, 3, |row, column| (3 * row + column) as f32)?;
/// assert!(matrix.column(1).iter().eq([1.0, 4.0]));
/// # Ok::<(), skerry_table::Failure>(())
/// ```
#[derive(Clone)]
pub struct Matrix {
    bytes: Bytes,
    value_size: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
}

impl Matrix {
    /// The matrix of `F` at the start of `buffer`.
    pub fn new<F: Pod>(buffer: Buffer, rows: usize, columns: usize) -> Self {
        Self::within::<F>(Bytes::from_owner(buffer), rows, columns)
    }

    /// The matrix of `F` at the start of `bytes`, which are aligned for it.
    pub(crate) fn within<F: Pod>(bytes: Bytes, rows: usize, columns: usize) -> Self {
        Self { bytes, value_size: size_of::<F>(), rows, columns }
    }

    /// So many rows of no values, in `f32` if `is_single`.
    pub(crate) fn without_columns(rows: usize, is_single: bool) -> Self {
        Self { bytes: Bytes::new(), value_size: if is_single { 4 } else { 8 }, rows, columns: 0 }
    }

    /// Whether the values are `f32`.
    pub fn is_single(&self) -> bool {
        self.value_size == size_of::<f32>()
    }

    /// The values, as the float that they are.
    ///
    /// # Panics
    /// If `F` is the other float.
    pub fn values<F: Pod>(&self) -> &[F] {
        assert_eq!(size_of::<F>(), self.value_size, "a matrix is read as the float that it holds");
        match self.rows * self.columns {
            0 => &[],
            len => bytemuck::cast_slice(&self.bytes[..len * self.value_size]),
        }
    }

    /// A quick way to read single values by row and column, whichever the float.
    pub fn reader(&self) -> impl Fn(usize, usize) -> f64 + Copy + Sync {
        let first = self.column(0);
        move |row, column| Values { column, ..first }.get(row)
    }

    /// The values of one column.
    pub fn column(&self, column: usize) -> Values<'_> {
        let (single, double): (&[f32], &[f64]) =
            if self.is_single() { (self.values(), &[]) } else { (&[], self.values()) };
        Values { single, double, column, stride: self.columns, rows: self.rows }
    }

    /// A matrix of at least one column, whose cells `value` gives by row and column.
    pub fn from_fn<F: Pod + Send>(
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> F + Sync,
    ) -> Result<Self> {
        let mut buffer = Buffer::new::<F>(rows.saturating_mul(columns))?;
        buffer.values_mut().par_chunks_mut(columns).enumerate().with_min_len(256).for_each(|(row, cells)| {
            cells.iter_mut().enumerate().for_each(|(column, cell)| *cell = value(row, column));
        });
        Ok(Self::new::<F>(buffer, rows, columns))
    }

    /// The same in `f32` if `is_single`, where values that are too large become the largest, and otherwise in `f64`.
    pub(crate) fn in_float(
        is_single: bool,
        (rows, columns): (usize, usize),
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Self> {
        let largest = f64::from(f32::MAX);
        match is_single {
            true => {
                Self::from_fn(rows, columns, |row, column| value(row, column).clamp(-largest, largest) as f32)
            }
            false => Self::from_fn(rows, columns, value),
        }
    }

    /// A copy of a matrix of `f64`, with NaN in `rows`.
    pub(crate) fn without(&self, rows: &[usize]) -> Result<Self> {
        let mut buffer = Buffer::new::<f64>(self.rows * self.columns)?;
        let values = buffer.values_mut::<f64>();
        values.copy_from_slice(self.values());
        rows.iter().for_each(|row| values[row * self.columns..][..self.columns].fill(f64::NAN));
        Ok(Self::new::<f64>(buffer, self.rows, self.columns))
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({} x {} of f{})", self.rows, self.columns, 8 * self.value_size)
    }
}

/// One column of a [`Matrix`], whichever its float.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a> {
    single: &'a [f32],
    double: &'a [f64],
    column: usize,
    stride: usize,
    rows: usize,
}

impl<'a> Values<'a> {
    /// The value in a row.
    #[inline]
    pub fn get(self, row: usize) -> f64 {
        let at = row * self.stride + self.column;
        self.single.get(at).map_or_else(|| self.double[at], |&value| value.into())
    }

    /// The value in each row.
    pub fn iter(self) -> impl Iterator<Item = f64> + Clone + use<'a> {
        (0..self.rows).map(move |row| self.get(row))
    }

    /// The values in at most `most` evenly spaced rows.
    pub fn sample(self, most: usize) -> Vec<f64> {
        (0..self.rows).step_by(self.rows.div_ceil(most).max(1)).map(|row| self.get(row)).collect()
    }
}
