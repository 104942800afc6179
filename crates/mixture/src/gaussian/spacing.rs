//! Where a component's moments lie in a table of sums.
//!
//! A row x with share s becomes a = √s (x − μ, 1). The lower triangle of the sum of a aᵀ then holds the second
//! moments, with the first moments and the total share in its last row. Without a covariance matrix there are two
//! rows: the diagonal, and that last one.

use core::ops::Range;

use skerry_core::scratch::{product, round_up};
use skerry_kernels::simd::HAS_VECTORS;

use super::model::Dims;

/// A multiple of every vector's lanes.
pub(super) const BAND: usize = 8;

/// The rows of one component's moments.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    dims: Dims,
    is_padded: bool,
}

impl Dims {
    /// The length of a padded row of moments.
    #[inline]
    pub(super) const fn padded(self) -> usize {
        round_up(self.columns.saturating_add(1), BAND)
    }

    /// In the totals of a pass, rows follow each other without a gap.
    #[inline(always)]
    pub(super) const fn in_totals(self) -> Spacing {
        Spacing { dims: self, is_padded: false }
    }

    /// In the sums of a part of the rows, they are padded for the sake of vectors.
    #[inline(always)]
    pub(super) const fn in_parts(self) -> Spacing {
        Spacing { dims: self, is_padded: HAS_VECTORS }
    }

    /// In a round, they are padded on every target, since it is saved.
    #[inline(always)]
    pub(super) const fn in_rounds(self) -> Spacing {
        Spacing { dims: self, is_padded: true }
    }
}

impl Spacing {
    /// The values of one component.
    #[inline]
    pub const fn len(self) -> usize {
        let (order, padded) = (self.dims.columns.saturating_add(1), self.dims.padded());
        match (self.dims.covariance.is_matrix(), self.is_padded) {
            (true, true) => product(&[padded, padded]),
            (true, false) => product(&[order, order.saturating_add(1)]) / 2,
            (false, true) => product(&[2, padded]),
            (false, false) => product(&[2, order]),
        }
    }

    /// The number of the last row: the first moments, followed by the total share.
    #[inline(always)]
    const fn last(self) -> usize {
        if self.dims.covariance.is_matrix() { self.dims.columns } else { 1 }
    }

    #[inline(always)]
    fn row(self, i: usize) -> Range<usize> {
        let order = self.dims.columns + 1;
        let (unpadded, len) =
            if self.dims.covariance.is_matrix() { (i * (i + 1) / 2, i + 1) } else { (i * order, order) };
        let start = if self.is_padded { i * self.dims.padded() } else { unpadded };
        start..start + len
    }

    /// Where the first moments are, followed by the total share.
    #[inline(always)]
    pub fn firsts(self) -> Range<usize> {
        self.row(self.last())
    }

    /// Where the second moment of columns `i` and `j` ≤ `i` is.
    #[inline(always)]
    pub fn second(self, i: usize, j: usize) -> usize {
        if self.dims.covariance.is_matrix() { self.row(i).start + j } else { j }
    }

    /// Calls `visit` with where each run of every component's moments is, spaced this way and the `other`, in order.
    #[inline(always)]
    pub fn beside(self, other: Self, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        if self.is_padded == other.is_padded {
            let all = 0..self.dims.components * self.len();
            return visit(all.clone(), all);
        }
        for component in 0..self.dims.components {
            for i in 0..=self.last() {
                let place = |spacing: Self| {
                    let (first, row) = (component * spacing.len(), spacing.row(i));
                    first + row.start..first + row.end
                };
                visit(place(self), place(other));
            }
        }
    }
}
