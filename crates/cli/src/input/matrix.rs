//! Numbers in rows, in either float, wherever their bytes live.

use std::fmt;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::failure::Result;
use crate::memory::Buffer;

/// Bytes of any origin: a mapped file, standard input, a buffer.
pub type Bytes = Box<dyn AsRef<[u8]> + Send + Sync>;

/// A row-major matrix of `f32` or `f64`.
pub struct Matrix {
    bytes: Bytes,
    start: usize,
    value_size: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
}

impl Matrix {
    /// The matrix of `F` at the start of `buffer`.
    pub fn new<F: Pod>(buffer: Buffer, rows: usize, columns: usize) -> Self {
        Self::within::<F>(Box::new(buffer), 0, rows, columns)
    }

    /// The matrix of `F` at offset `start` of `bytes`, which is aligned for it.
    pub fn within<F: Pod>(bytes: Bytes, start: usize, rows: usize, columns: usize) -> Self {
        Self { bytes, start, value_size: size_of::<F>(), rows, columns }
    }

    /// Whether the values are `f32`.
    pub fn is_single(&self) -> bool {
        self.value_size == size_of::<f32>()
    }

    /// The values, as the float that they are.
    pub fn values<F: Pod>(&self) -> &[F] {
        assert_eq!(size_of::<F>(), self.value_size, "a matrix is read as the float that it holds");
        bytemuck::cast_slice(
            &(*self.bytes).as_ref()[self.start..][..self.rows * self.columns * self.value_size],
        )
    }

    /// A quick way to read single values by row and column, whichever the float.
    pub fn reader(&self) -> impl Fn(usize, usize) -> f64 + Copy + Sync {
        let (single, double): (&[f32], &[f64]) =
            if self.is_single() { (self.values(), &[]) } else { (&[], self.values()) };
        let columns = self.columns;
        move |row, column| {
            let at = row * columns + column;
            single.get(at).map_or_else(|| double[at], |&value| value.into())
        }
    }

    /// The values of one column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        let value = self.reader();
        (0..self.rows).map(move |row| value(row, column))
    }

    /// The values of one column in at most `most` evenly spaced rows.
    pub fn column_sample(&self, column: usize, most: usize) -> Vec<f64> {
        let (value, step) = (self.reader(), self.rows.div_ceil(most).max(1));
        (0..self.rows).step_by(step).map(|row| value(row, column)).collect()
    }

    /// A new matrix of this one's float, whose cells `value` gives by row and column.
    pub fn derive(
        &self,
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Self> {
        if self.is_single() {
            Self::from_fn(rows, columns, |row, column| value(row, column) as f32)
        } else {
            Self::from_fn(rows, columns, value)
        }
    }

    /// The same values in the float that they are not. Those too large for `f32` become its largest.
    pub fn in_other_float(&self) -> Result<Self> {
        let (value, largest) = (self.reader(), f64::from(f32::MAX));
        if self.is_single() {
            Self::from_fn(self.rows, self.columns, value)
        } else {
            Self::from_fn(self.rows, self.columns, |row, column| {
                value(row, column).clamp(-largest, largest) as f32
            })
        }
    }

    /// A matrix of at least one column, whose cells `value` gives by row and column.
    pub fn from_fn<F: Pod + Send>(
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> F + Sync,
    ) -> Result<Self> {
        let mut buffer = Buffer::new::<F>(rows * columns)?;
        buffer.values_mut().par_chunks_mut(columns).enumerate().with_min_len(256).for_each(|(row, cells)| {
            cells.iter_mut().enumerate().for_each(|(column, cell)| *cell = value(row, column));
        });
        Ok(Self::new::<F>(buffer, rows, columns))
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({} x {} of f{})", self.rows, self.columns, 8 * self.value_size)
    }
}
