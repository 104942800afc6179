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
}

const SQUARED: Branch = branch("squared norm");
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
        Self::Mismatches => MISMATCHES,
        Self::Jaccard => JACCARD,
    }

    /// Whether keys are squared Euclidean distances, which dot products can bound.
    #[inline(always)]
    pub const fn is_squared(self) -> bool {
        match self {
            Squared => true,
            Sum | Max | Power(_) | Mismatches | Jaccard => false,
        }
    }

    /// Whether a small key means a small gap in every column, so that near points are in near cells of a grid.
    #[inline(always)]
    pub const fn suits_grid(self) -> bool {
        match self {
            Squared | Sum | Max | Power(_) => true,
            Mismatches | Jaccard => false,
        }
    }

    /// The widest gap in any column between two points whose key is at most `key`.
    #[inline(always)]
    pub fn widest_gap<F: Float>(self, key: F) -> F {
        match self {
            Squared => key.sqrt(),
            Sum | Max | Power(_) => key,
            Mismatches | Jaccard => F::INFINITY,
        }
    }

    /// The norm, if any, whose key to the nearest point of a tree's box is at most this one's to any point in it.
    #[inline(always)]
    pub const fn box_bound(self) -> Option<Self> {
        match self {
            Squared | Sum | Max | Mismatches => Some(self),
            Power(_) => Some(Max),
            Jaccard => None,
        }
    }

    /// Whether keys depend only on which values are 0.
    #[inline(always)]
    pub const fn sees_only_zeros(self) -> bool {
        match self {
            Jaccard => true,
            Squared | Sum | Max | Power(_) | Mismatches => false,
        }
    }
}
