//! Numbers in compressed sparse rows, in either float.

use std::ops::Range;

use bytes::Bytes;
use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::memory::Buffer;
use crate::words::grouped;

/// The most rows and columns, as in the library.
const MOST: [usize; 2] = [i32::MAX as usize, 1 << 24];

/// A sparse matrix whose columns ascend within each row. A clone shares its values.
#[derive(Clone, Debug)]
pub struct Sparse {
    offsets: Bytes,
    indices: Bytes,
    /// The stored values, as one column.
    pub values: Matrix,
    /// The number of columns.
    pub columns: usize,
}

impl Sparse {
    /// Refuses a shape that is empty, or past the limits.
    pub(crate) fn check_shape(shape: [usize; 2]) -> Result<()> {
        let [rows, columns] = shape.map(grouped);
        match shape {
            [0, _] | [_, 0] => Err(Failure::Data(format!("the sparse matrix is empty: {rows} x {columns}"))),
            _ if shape[0] > MOST[0] || shape[1] > MOST[1] => Err(Failure::Data(format!(
                "the sparse matrix is {rows} x {columns}, past the limit of {} x {}",
                grouped(MOST[0]),
                grouped(MOST[1])
            ))),
            _ => Ok(()),
        }
    }

    /// The matrix with these `u32` offsets and indices, which may be in any order within a row, and may repeat.
    pub(crate) fn compressed(offsets: Bytes, indices: Bytes, values: Matrix, columns: usize) -> Result<Self> {
        let given = Self { offsets, indices, values, columns };
        let (offsets, stored) = (given.offsets(), given.indices().len());
        if offsets[0] != 0
            || !offsets.is_sorted()
            || offsets[given.rows()] as usize != stored
            || given.values.rows != stored
        {
            return Err(Failure::Data(
                "the sparse matrix is damaged: its offsets do not match its values".into(),
            ));
        }
        let is_plain = |row: usize| {
            let own = &given.indices()[given.span(row)];
            own.windows(2).fold(own.last().is_none_or(|&last| (last as usize) < columns), |all, pair| {
                all & (pair[0] < pair[1])
            })
        };
        match (0..given.rows()).into_par_iter().with_min_len(1024).all(is_plain) {
            true => Ok(given),
            false => Self::of_entries([given.rows(), columns], given.entries(), given.values.is_single()),
        }
    }

    /// The matrix of these rows, columns and values, in any order. Those of one cell add up, as in SciPy.
    pub(crate) fn of_entries(
        shape: [usize; 2],
        entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
        is_single: bool,
    ) -> Result<Self> {
        Self::check_shape(shape)?;
        let mut offsets = Buffer::new::<u32>(shape[0] + 1)?;
        let (ends, mut stored) = (offsets.values_mut::<u32>(), 0u32);
        for (row, column, _) in entries.clone() {
            if row >= shape[0] || column >= shape[1] {
                let [rows, columns] = shape.map(grouped);
                return Err(Failure::Data(format!(
                    "the sparse matrix has a value outside its {rows} x {columns} cells"
                )));
            }
            stored = stored.checked_add(1).ok_or_else(too_many)?;
            ends[row + 1] += 1;
        }
        // Each row's start, which becomes its end as the row fills.
        ends.iter_mut().fold(0, |start, own| start + std::mem::replace(own, start));
        let (mut indices, mut values) =
            (Buffer::new::<u32>(stored as usize)?, Buffer::new::<f64>(stored as usize)?);
        let (columns, cells) = (indices.values_mut::<u32>(), values.values_mut::<f64>());
        entries.for_each(|(row, column, value)| {
            (columns[ends[row + 1] as usize], cells[ends[row + 1] as usize]) = (column as u32, value);
            ends[row + 1] += 1;
        });
        let (mut start, mut kept, mut row) = (0, 0, Vec::new());
        for end in &mut ends[1..] {
            row.clear();
            row.extend((start..*end as usize).map(|at| (columns[at], cells[at])));
            row.sort_by_key(|&(column, _)| column);
            for run in row.chunk_by(|a, b| a.0 == b.0) {
                (columns[kept], cells[kept], kept) =
                    (run[0].0, run.iter().map(|entry| entry.1).sum(), kept + 1);
            }
            (start, *end) = (*end as usize, kept as u32);
        }
        indices.truncate(4 * kept);
        let (offsets, indices, values) =
            (Bytes::from_owner(offsets), Bytes::from_owner(indices), Matrix::new::<f64>(values, kept, 1));
        Self { offsets, indices, values, columns: shape[1] }.in_float(is_single)
    }

    /// The same, in `f32` if `is_single`.
    pub(crate) fn in_float(self, is_single: bool) -> Result<Self> {
        if is_single == self.values.is_single() {
            return Ok(self);
        }
        let values = Matrix::in_float(is_single, (self.values.rows, 1), self.values.reader())?;
        Ok(Self { values, ..self })
    }

    /// The matrix with its rows for columns.
    pub fn transposed(&self) -> Result<Self> {
        let entries = self.entries().map(|(row, column, value)| (column, row, value));
        Self::of_entries([self.columns, self.rows()], entries, self.values.is_single())
    }

    /// The mean of a square matrix and its transpose.
    pub fn symmetrized(&self) -> Result<Self> {
        let halves = self
            .entries()
            .flat_map(|(row, column, value)| [(row, column, value / 2.0), (column, row, value / 2.0)]);
        Self::of_entries([self.columns; 2], halves, self.values.is_single())
    }

    /// Just these `rows`.
    pub(crate) fn only(&self, rows: &[usize]) -> Result<Self> {
        let entries = rows
            .iter()
            .enumerate()
            .flat_map(|(new, &row)| self.row(row).map(move |(column, value)| (new, column, value)));
        Self::of_entries([rows.len().max(1), self.columns], entries, self.values.is_single())
            .map(|all| Self { offsets: all.offsets.slice(..4 * (rows.len() + 1)), ..all })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets().len() - 1
    }

    /// Where each row's values start, and the last row's end.
    pub fn offsets(&self) -> &[u32] {
        bytemuck::cast_slice(&self.offsets)
    }

    /// The column of each value.
    pub fn indices(&self) -> &[u32] {
        // No bytes may lie anywhere.
        bytemuck::try_cast_slice(&self.indices).unwrap_or_default()
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.offsets()[row] as usize..self.offsets()[row + 1] as usize
    }

    /// The columns and values that a row stores.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (indices, values) = (self.indices(), self.values.column(0));
        self.span(row).map(move |at| (indices[at] as usize, values.get(at)))
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        (0..self.rows()).flat_map(|row| self.row(row).map(move |(column, value)| (row, column, value)))
    }
}

pub fn too_many() -> Failure {
    Failure::Data(format!(
        "the sparse matrix has more values than the limit of {}",
        grouped(u32::MAX as usize)
    ))
}
