//! Tables that hold the distances between their rows.

use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::matrix::{Matrix, Values};
use crate::roles::Role;
use crate::table::Table;
use crate::words::{count, rounded};

/// The share of the first row's largest distance by which rounding may break the symmetry, or lift the diagonal.
const ROUNDING: f64 = 1e-5;
/// The side of the squares that are compared with their mirror images, which fit the cache.
const TILE: usize = 64;

/// A column for each row, if the table has just so many: all its numbers but for row names, or else its measurements.
/// A distance may go by any name, so guesses at roles come last.
pub fn square(table: &Table, roles: &[Role]) -> Option<Vec<usize>> {
    let is_numbers = |&column: &usize| match roles[column] {
        Role::Excluded => false,
        Role::Empty => !table.header(column).is_empty(),
        _ => !table.column(column).is_words(),
    };
    let numbers: Vec<usize> = (0..table.own().numbers.columns).filter(is_numbers).collect();
    let measures = numbers.iter().copied().filter(|&column| roles[column] == Role::Measure).collect();
    let unnamed = numbers.iter().copied().skip(1).collect();
    [numbers, measures, unnamed].into_iter().find(|columns: &Vec<usize>| columns.len() == table.rows())
}

/// The cells of a square table. One triangle, and the diagonal, may be empty.
pub struct Square<'a> {
    table: &'a Table,
    columns: &'a [usize],
    values: Vec<Values<'a>>,
}

impl<'a> Square<'a> {
    pub fn new(table: &'a Table, columns: &'a [usize]) -> Self {
        Self { table, columns, values: columns.iter().map(|&column| table.column(column).values()).collect() }
    }

    #[inline]
    fn get(&self, row: usize, column: usize) -> f64 {
        match self.values[column].get(row) {
            cell if !cell.is_nan() => cell,
            _ if row == column => 0.0,
            _ => self.values[row].get(column),
        }
    }

    /// The first cell that keeps it from being a table of distances.
    fn flaw(&self) -> Option<(usize, usize)> {
        let side = self.columns.len();
        let slack = ROUNDING * (0..side).map(|column| self.get(0, column)).fold(0.0, f64::max);
        let is_sound = |(row, column): (usize, usize)| {
            let (cell, mirror) =
                (self.get(row, column), if row == column { 0.0 } else { self.get(column, row) });
            cell >= -slack && (cell - mirror).abs() <= slack.max(ROUNDING * mirror)
        };
        let in_band = |top: usize| {
            let tile = move |left: usize| {
                (top..side.min(top + TILE))
                    .flat_map(move |row| (left..side.min(left + TILE)).map(move |column| (row, column)))
            };
            (top..side).step_by(TILE).flat_map(tile).find(|&cell| !is_sound(cell))
        };
        let diagonal = (0..side).map(|row| (row, row)).find(|&cell| !is_sound(cell));
        diagonal.or_else(|| (0..side).into_par_iter().step_by(TILE).find_map_first(in_band))
    }

    /// Whether it is symmetric, with a zero diagonal and no negative cell, by more than chance.
    pub fn is_distances(&self) -> bool {
        let side = self.columns.len();
        side >= 3 && (0..side).any(|column| self.get(0, column) > 0.0) && self.flaw().is_none()
    }

    /// The distances, in `f32` if `is_single`.
    pub fn matrix(&self, is_single: bool) -> Result<Matrix> {
        if let Some((row, column)) = self.flaw() {
            let (cell, mirror) = (self.get(row, column), self.get(column, row));
            let fault = match () {
                () if cell.is_nan() => "has no value".into(),
                () if row == column => format!("is {}, but a row's distance from itself is 0", rounded(cell)),
                () if cell < 0.0 => "is negative".into(),
                () => format!("is {cell}, but {} is {mirror}", self.table.locate(column, self.columns[row])),
            };
            let place = self.table.locate(row, self.columns[column]);
            return Err(Failure::Data(format!(
                "{place} {fault}: --precomputed takes a symmetric table of distances"
            )));
        }
        let (own, side) = (&self.table.own().numbers, self.columns.len());
        let is_whole = |row: usize| self.values.iter().all(|values| values.get(row) >= 0.0);
        if own.is_single() == is_single
            && self.columns.iter().copied().eq(0..own.columns)
            && (0..side).into_par_iter().all(is_whole)
        {
            return Ok(own.clone());
        }
        Matrix::in_float(is_single, (side, side), |row, column| self.get(row, column).max(0.0))
    }
}

/// Says that a table with so many columns of `numbers` is not square.
pub fn not_square(table: &Table, numbers: usize) -> Failure {
    let (rows, columns) = (count(table.rows(), "row"), count(numbers, "column"));
    Failure::Data(format!(
        "--precomputed takes a column of distances for each row, but the table has {rows} and {columns} of numbers"
    ))
}
