//! The test of separation: whether a window between two groups holds fewer rows than one in each of them.
//!
//! If the rows are at least as dense between the groups as within one, the rows of the two windows fall into each
//! in proportion to its size. The likelihood ratio of that binomial is the scan statistic of Kulldorff (1997).

use skerry_core::Float;

/// The rows in a window, and its size.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub rows: f64,
    pub size: f64,
}

/// How far the rows thin out between two groups.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Valley {
    /// The logarithm of the likelihood ratio, less that of the places where chance could have dug it.
    pub surprise: f64,
    /// The share by which it is less dense than the lower hump.
    pub thinning: f64,
}

impl Valley {
    /// The valley from a `hump` to a `floor`, if that has at most `most` times its density.
    pub fn new(hump: Window, floor: Window, most: f64) -> Self {
        let ratio = floor.rows * hump.size / (floor.size * hump.rows);
        if ratio.is_nan() || ratio > most {
            return Self::default();
        }
        let density = (hump.rows + floor.rows) / (hump.size + floor.size);
        let term =
            |Window { rows, size }| if rows > 0.0 { rows * Float::ln(rows / (size * density)) } else { 0.0 };
        Self { surprise: term(hump) + term(floor), thinning: 1.0 - ratio }
    }

    /// Whether the surprise of a valley may exceed `least`. Pearson's statistic bounds it, and takes no logarithm.
    pub fn may_exceed(hump: Window, floor: Window, least: f64) -> bool {
        let excess = hump.rows * floor.size - floor.rows * hump.size;
        excess > 0.0 && excess * excess > least * (hump.rows + floor.rows) * hump.size * floor.size
    }

    /// The same, as the best of so many `tries`.
    pub fn among(self, tries: f64) -> Self {
        Self { surprise: (self.surprise - Float::ln(tries.max(1.0))).max(0.0), ..self }
    }

    /// The more surprising of two.
    pub fn max(self, other: Self) -> Self {
        if other.surprise > self.surprise { other } else { self }
    }

    /// The less surprising of two.
    pub fn min(self, other: Self) -> Self {
        if other.surprise < self.surprise { other } else { self }
    }
}
