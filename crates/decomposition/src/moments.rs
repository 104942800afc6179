//! Means and sums of squares that take rows in pieces, in one pass and without cancellation.
//!
//! Sums are taken about an *origin*: the mean so far, rounded to the rows' float. No piece is more than a few
//! times as long as all before it, so the origin is never far from the piece's own mean, measured against the
//! scatter (Chan, Golub and LeVeque, 1983).

use core::ops::Range;

use skerry_core::{
    Branches, Exec, Float, Known, Result, Rows, SparseRows, layout,
    scope::{Branch, branch, pruned},
};
use skerry_kernels::covariance;

use crate::columns::{Totals, widen};

const OWN_PAIRS: Branch = branch("moments of each column");
const ALL_PAIRS: Branch = branch("moments of every pair of columns");

/// Which products of columns are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pairs {
    /// Each column with itself, and the columns' ranges.
    Own,
    /// Every pair: the upper triangle of a matrix.
    All,
}

impl Pairs {
    /// What adding so many `rows`, or fewer, reaches.
    pub(crate) const fn branches(self, rows: usize) -> Branches {
        match self {
            Self::Own => Branches::NONE.with(OWN_PAIRS, true),
            Self::All => covariance::branches(rows).with(ALL_PAIRS, true),
        }
    }

    const fn pick(self, own: usize, all: usize) -> usize {
        if matches!(self, Self::Own) { own } else { all }
    }
}

layout! {
    pub(crate) struct Moments / MomentsRef<F>(columns: usize, pairs: Pairs) {
        squares: [f64; columns, pairs.pick(1, columns)],
        count: [u64; 1],
        origin: [F; columns],
        sums: [f64; columns],
        lows: [F; pairs.pick(columns, 0)],
        highs: [F; pairs.pick(columns, 0)],
        /// The last move of the origin.
        shift: [f64; columns],
    }
}

impl<F: Float> Moments<'_, F> {
    /// The words of scratch that [`add`](Self::add) needs.
    pub(crate) const fn scratch_len(rows: usize, columns: usize, pairs: Pairs, workers: usize) -> usize {
        match pairs {
            Pairs::Own => Totals::<F>::scratch_len(rows, columns, workers),
            Pairs::All => covariance::scratch_len::<F>(columns, rows, workers),
        }
    }

    pub(crate) fn view(&self) -> MomentsRef<'_, F> {
        let Self { count, origin, sums, squares, lows, highs, shift } = self;
        MomentsRef { count, origin, sums, squares, lows, highs, shift }
    }

    fn totals(&mut self) -> Totals<'_, F> {
        Totals { sums: self.sums, squares: self.squares, lows: self.lows, highs: self.highs }
    }

    pub(crate) fn clear(&mut self) {
        self.count[0] = 0;
        self.totals().clear();
    }

    /// One step of a pass that also checks the values: adds up to `most` rows after those that are `done`, and
    /// says whether that was all.
    pub(crate) fn read(
        &mut self,
        rows: Rows<'_, F>,
        done: &mut usize,
        most: usize,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<bool> {
        if *done == 0 {
            self.clear();
        }
        let piece = rows.slice(*done..done.saturating_add(most));
        self.add(piece, scratch, exec);
        *done += piece.len();
        if !self.view().vouches() && !piece.is_in_range() {
            rows.check(exec)?;
        }
        Ok(*done == rows.len())
    }

    pub(crate) fn add(&mut self, mut rows: Rows<'_, F>, scratch: &mut [u64], exec: Exec<'_, impl Known>) {
        while !rows.is_empty() {
            if self.count[0] == 0 {
                self.origin.copy_from_slice(rows.row(0));
            }
            let so_far = usize::try_from(self.count[0]).unwrap_or(usize::MAX);
            let piece = rows.slice(0..so_far.saturating_mul(7).max(16));
            let Self { origin, sums, squares, lows, highs, .. } = self;
            match lows.is_empty() {
                true if exec.reaches::<ALL_PAIRS>() => {
                    covariance::add_scatter(piece, origin, sums, squares, scratch, exec);
                }
                false if exec.reaches::<OWN_PAIRS>() => {
                    Totals { sums, squares, lows, highs }.add_rows(piece, origin, scratch, exec);
                }
                _ => pruned(),
            }
            self.count[0] += piece.len() as u64;
            let count = self.count[0] as f64;
            self.move_origin(|moments, column| moments.sums[column] / count);
            rows = rows.slice(piece.len()..rows.len());
        }
    }

    /// Takes in all the checked sparse `rows`, and no others, under [`Pairs::Own`].
    #[inline(never)]
    pub(crate) fn read_sparse(&mut self, rows: SparseRows<'_, F>) {
        let (count, stored) =
            (rows.len() as f64, || rows.indices().iter().map(|&column| column as usize).zip(rows.values()));
        self.clear();
        self.count[0] = rows.len() as u64;
        let zeros = &mut *self.shift;
        zeros.fill(count);
        for (column, &value) in stored() {
            self.sums[column] += value.as_f64();
            zeros[column] -= 1.0;
        }
        for (column, &zeros) in zeros.iter().enumerate() {
            self.origin[column] = F::of(self.sums[column] / count);
            let gap = -self.origin[column].as_f64();
            (self.sums[column], self.squares[column]) = (zeros * gap, zeros * gap * gap);
            if zeros > 0.0 {
                (self.lows[column], self.highs[column]) = (F::ZERO, F::ZERO);
            }
        }
        for (column, &value) in stored() {
            let gap = value.as_f64() - self.origin[column].as_f64();
            self.sums[column] += gap;
            self.squares[column] += gap * gap;
            widen(&mut self.lows[column], &mut self.highs[column], value, value);
        }
    }

    /// Takes 0 for the mean, so that the scatter is that about 0. No rows can follow.
    #[inline(never)]
    pub(crate) fn uncenter(&mut self) {
        self.move_origin(|moments, column| -moments.origin[column].as_f64());
        self.sums.fill(0.0);
    }

    /// Adds the rows that `other` has seen.
    pub(crate) fn merge(&mut self, other: MomentsRef<'_, F>) {
        if other.count[0] == 0 {
            return;
        } else if self.count[0] == 0 {
            self.origin.copy_from_slice(other.origin);
        }
        let (added, count) = (other.count[0] as f64, self.count[0] + other.count[0]);
        let gap = |origin: &[F], column: usize| other.origin[column].as_f64() - origin[column].as_f64();
        self.move_origin(|own, column| {
            (own.sums[column] + other.sums[column] + added * gap(own.origin, column)) / count as f64
        });
        for column in 0..self.origin.len() {
            self.shift[column] = gap(self.origin, column);
            self.sums[column] += other.sums[column] + added * self.shift[column];
        }
        self.squares.iter_mut().zip(other.squares).for_each(|(own, other)| *own += other);
        shift_squares(self.squares, other.sums, added, self.shift);
        for column in 0..self.lows.len() {
            widen(&mut self.lows[column], &mut self.highs[column], other.lows[column], other.highs[column]);
        }
        self.count[0] = count;
    }

    /// Moves the origin by `step(self, column)`, as nearly as its float can.
    #[inline]
    fn move_origin(&mut self, step: impl Fn(&Self, usize) -> f64) {
        for column in 0..self.origin.len() {
            let old = self.origin[column].as_f64();
            self.origin[column] = F::of(old + step(self, column));
            self.shift[column] = old - self.origin[column].as_f64();
        }
        let count = self.count[0] as f64;
        shift_squares(self.squares, self.sums, count, self.shift);
        self.sums.iter_mut().zip(&*self.shift).for_each(|(sum, shift)| *sum += count * shift);
    }

    /// Turns the sums of squares about the origin into those about the exact mean. No rows can follow.
    pub(crate) fn center(&mut self) {
        let count = self.count[0] as f64;
        self.shift.iter_mut().zip(&*self.sums).for_each(|(shift, sum)| *shift = -sum / count);
        shift_squares(self.squares, self.sums, count, self.shift);
    }
}

impl<F: Float> MomentsRef<'_, F> {
    /// Σ (value − mean)² of a column, before [`Moments::center`].
    #[inline(always)]
    pub(crate) fn scatter(&self, column: usize) -> f64 {
        let (square, sum) = (self.square(column), self.sums[column]);
        let scatter = square - sum * (sum / self.count[0] as f64);
        if scatter > 0.0 { scatter } else { 0.0 }
    }

    fn square(&self, column: usize) -> f64 {
        self.squares[kept(self.squares.len(), self.origin.len(), column).start]
    }

    /// No value is farther from the origin than the root of its column's sum of squares. So unless one of
    /// those is huge or NaN, every value that was added is valid.
    fn vouches(&self) -> bool {
        let reach =
            |column: usize| self.origin[column].as_f64().abs() + Float::sqrt(self.square(column).abs());
        (0..self.origin.len()).all(|column| reach(column) <= 0.5 * F::LARGEST_INPUT.as_f64())
    }
}

/// Where, among `len` squares, the products of `column` with itself and the columns after it are.
fn kept(len: usize, columns: usize, column: usize) -> Range<usize> {
    if len == columns { column..column + 1 } else { column * columns + column..(column + 1) * columns }
}

/// Adds to `squares` what `count` rows with these `sums` gain when each moves by `shift`.
fn shift_squares(squares: &mut [f64], sums: &[f64], count: f64, shift: &[f64]) {
    for column in 0..sums.len() {
        let (own, moved_sum) = (shift[column], sums[column] + count * shift[column]);
        let range = kept(squares.len(), sums.len(), column);
        for ((square, sum), shift) in squares[range].iter_mut().zip(&sums[column..]).zip(&shift[column..]) {
            *square += own * sum + moved_sum * shift;
        }
    }
}
