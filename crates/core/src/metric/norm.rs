//! The ways to compare points, and which shortcuts each allows.

use Norm::*;

use crate::{
    Float, narrow,
    scope::{Branch, branch},
};

/// How two points give a *key*: a number that orders pairs as their distances do, and is cheaper.
///
/// A pair has one key, whichever method finds it. Searches order pairs by key, then by row number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    /// Σ (aᵢ − bᵢ)²
    Squared,
    /// Σ |aᵢ − bᵢ|
    Sum,
    /// max |aᵢ − bᵢ|
    Max,
    /// (Σ |aᵢ − bᵢ|ᵖ)^(1/p), which is never under [`Max`](Self::Max).
    Power(f64),
    /// The share of columns that differ.
    Mismatches,
    /// The Jaccard distance.
    Jaccard,
    /// [`Squared`](Self::Squared), for a vector of wide points at once. It adds in the order that one pair's key does.
    WideSquared,
    /// [`Mismatches`](Self::Mismatches) of so many columns, which are packed as bits.
    BitMismatches(u32),
    /// [`Jaccard`](Self::Jaccard) of columns that are packed as bits.
    BitJaccard,
}

const SQUARED: Branch = branch("squared norm");
const WIDE_SQUARED: Branch = branch("squared norm of wide panels");
const SUM: Branch = branch("sum norm");
const MAX: Branch = branch("max norm");
const POWER: Branch = branch("power norm");
const MISMATCHES: Branch = branch("mismatches");
const JACCARD: Branch = branch("Jaccard norm");

impl Norm {
    narrow! {
        Self::Squared => SQUARED,
        Self::Sum => SUM,
        Self::Max => MAX,
        Self::Power(_) => POWER,
        Self::Mismatches | Self::BitMismatches(_) => MISMATCHES,
        Self::Jaccard | Self::BitJaccard => JACCARD,
        Self::WideSquared => WIDE_SQUARED,
    }

    /// The norm, if any, that gives the same keys from one bit for each of so many `columns`.
    #[inline(always)]
    pub const fn of_bits(self, columns: usize) -> Option<Self> {
        match self {
            // Above this, a count of bits would not fit the digits of an `f32`.
            Mismatches | Jaccard if columns >= 1 << 23 => None,
            Mismatches => Some(BitMismatches(columns as u32)),
            Jaccard => Some(BitJaccard),
            Squared | WideSquared | Sum | Max | Power(_) | BitMismatches(_) | BitJaccard => None,
        }
    }

    /// Whether keys are squared Euclidean distances, which dot products can bound.
    #[inline(always)]
    pub const fn is_squared(self) -> bool {
        match self {
            Squared => true,
            WideSquared | Sum | Max | Power(_) | Mismatches | Jaccard | BitMismatches(_) | BitJaccard => {
                false
            }
        }
    }

    /// Whether a small key means a small gap in every column, so that near points are in near cells of a grid.
    #[inline(always)]
    pub const fn suits_grid(self) -> bool {
        match self {
            Squared | WideSquared | Sum | Max | Power(_) => true,
            Mismatches | Jaccard | BitMismatches(_) | BitJaccard => false,
        }
    }

    /// The widest gap in any column between two points whose key is at most `key`.
    #[inline(always)]
    pub fn widest_gap<F: Float>(self, key: F) -> F {
        match self {
            Squared | WideSquared => key.sqrt(),
            Sum | Max | Power(_) => key,
            Mismatches | Jaccard | BitMismatches(_) | BitJaccard => F::INFINITY,
        }
    }

    /// The norm, if any, whose key to the nearest point of a tree's box is at most this one's to any point in it.
    #[inline(always)]
    pub const fn box_bound(self) -> Option<Self> {
        match self {
            Squared | WideSquared | Sum | Max | Mismatches => Some(self),
            Power(_) => Some(Max),
            Jaccard | BitMismatches(_) | BitJaccard => None,
        }
    }

    /// Whether keys depend only on which values are 0.
    #[inline(always)]
    pub const fn sees_only_zeros(self) -> bool {
        match self {
            Jaccard => true,
            Squared | WideSquared | Sum | Max | Power(_) | Mismatches | BitMismatches(_) | BitJaccard => {
                false
            }
        }
    }
}
