//! Squared distances by tiles, within a known share of the exact ones.
//!
//! The tiles subtract before they square. That keeps the error relative, however far the rows are from the origin,
//! and gives equal rows exactly 0.

use skerry_core::Float;
use skerry_kernels::simd::HAS_VECTORS;

/// The rows of a tile. Results do not depend on it.
pub(super) const TILE: usize = if HAS_VECTORS { 4 } else { 1 };

/// Room for rounding. If `above` one squared distance is less than `below` another, they are in that order
/// however their terms are added up.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoundingBound<F> {
    pub grow: F,
    pub shrink: F,
    /// What squares that underflow can lose.
    lost: F,
}

impl<F: Float> RoundingBound<F> {
    #[inline(always)]
    pub fn new(columns: usize) -> Self {
        let share = F::of_usize(columns + 8) * F::EPSILON;
        let lost = F::of_usize(columns) * F::TINY;
        Self { grow: F::ONE + share, shrink: (F::ONE - share).max(F::TINY), lost }
    }

    /// The most that another sum of the terms of `squared` can be.
    #[inline(always)]
    pub fn widen(self, squared: F) -> F {
        (squared + self.lost) * (self.grow * self.grow)
    }

    /// An upper bound on the distance.
    #[inline(always)]
    pub fn above(self, squared: F) -> F {
        (squared + self.lost).sqrt() * self.grow
    }

    /// A lower bound on the distance.
    #[inline(always)]
    pub fn below(self, squared: F) -> F {
        squared.sqrt() * self.shrink
    }
}
