//! Choosing a grid for a map.

use skerry_core::{
    Float,
    scratch::{min, round_up},
};
use skerry_kernels::fft::Fft;

/// The widest gap between nodes, in the kernel's units.
const SPACING: f64 = 0.5;
/// A map of fewer nodes than this across gets a finer grid.
const LEAST_NODES: f64 = 12.0;
/// The nodes that the splines need beyond the map's ends.
const MARGIN: usize = 5;
/// How much a map can grow before its plan is outgrown.
const HEADROOM: f64 = 1.04;
/// Periods are multiples of this, so that half of one is whole vectors.
const PERIOD_STEP: usize = 16;

/// The longest period of a plan of at most so many `cells`.
pub(super) const fn longest_period(cells: usize) -> usize {
    min(cells / PERIOD_STEP, 4096)
}

/// A periodic grid, of which the map takes up less than half on each axis, so that nothing wraps round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub spacing: f64,
    pub periods: [usize; 2],
}

impl Plan {
    /// A plan of at most so many `cells` for a map with these `sides`: the `current` one if it still suits.
    pub fn choose<F: Float>(
        current: Option<Self>,
        sides: [f64; 2],
        scale: f64,
        cells: usize,
    ) -> Option<Self> {
        // A line has few cells, so it can afford finer ones.
        let scale = if sides[1] == 0.0 { scale / 2.0 } else { scale };
        let (longest, mut spacing) = (sides[0].max(sides[1]), SPACING * scale);
        while longest < LEAST_NODES * spacing && spacing > 1e-9 {
            spacing /= 2.0;
        }
        let period = |side: f64, spacing: f64| 2 * (((side / spacing).min(1e6)) as usize + MARGIN);
        let periods = sides.map(|side| {
            PERIOD_STEP * Fft::<F>::good_len(period(side * HEADROOM, spacing).div_ceil(PERIOD_STEP))
        });
        let fresh = Self { spacing, periods };
        let suits = |plan: &Self| {
            (spacing / 2.0..=spacing).contains(&plan.spacing)
                && (0..2).all(|axis| period(sides[axis], plan.spacing) <= plan.periods[axis])
                && plan.cells() / 2 <= fresh.cells()
        };
        let fits = |plan: &Self| {
            plan.cells() <= cells && plan.periods.iter().all(|&period| period <= longest_period(cells))
        };
        current.filter(suits).or(Some(fresh)).filter(fits)
    }

    /// The size of the plan, with the padding of its spectrum to whole vectors.
    pub fn cells(&self) -> usize {
        (self.periods[0] + PERIOD_STEP).saturating_mul(self.periods[1] + PERIOD_STEP)
    }

    /// The nodes along x that can hold charge, in whole strips.
    #[inline(always)]
    pub fn columns(&self) -> usize {
        round_up(self.periods[0] / 2, PERIOD_STEP)
    }

    /// The nodes along y that can hold charge.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.periods[1] / 2
    }

    /// The vectors that hold the frequencies along y from 0 to half the period. The others mirror them.
    #[inline(always)]
    pub fn bands<F: Float>(&self) -> usize {
        self.rows() / F::LANES + 1
    }
}
