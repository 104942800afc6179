//! Choosing how to search.

use crate::{Metric, norm::Norm};

/// Whether a search may miss a few neighbours to save time.
///
/// Only wide rows under the Euclidean, cosine and correlation metrics are ever searched approximately.
/// Reported distances are always exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// Exact up to 10,000 rows, and approximate above.
    #[default]
    Auto,
    /// The true neighbours. Among rows at equal distances, the earlier ones.
    Exact,
    /// The share of the true neighbours that `recall` asks for, or more.
    Approximate,
    /// As `Auto`, but with a bound on the comparisons for each row, so that the time stays near linear.
    ///
    /// Recall falls short only where rows fill dozens of dimensions as noise does. There the rows found are
    /// hardly farther than the true neighbours, which is all that a map needs.
    Bounded,
}

impl Search {
    /// The share of true neighbours that an approximate search finds unless told otherwise.
    pub const DEFAULT_RECALL: f64 = 0.99;

    /// Whether a search of so many `rows` may be approximate.
    pub const fn is_approximate(self, rows: usize) -> bool {
        match self {
            Self::Auto | Self::Bounded => rows > 10_000,
            Self::Exact => false,
            Self::Approximate => true,
        }
    }
}

/// How rows are searched. The numbers are part of the saved format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// See [`crate::scan`].
    Scan = 0,
    /// See [`crate::cells`].
    Cells = 1,
}

impl Method {
    pub const fn choose(metric: Metric, _columns: usize) -> Self {
        match metric.norm() {
            Norm::Squared => Self::Cells,
            _ => Self::Scan,
        }
    }

    pub fn from_field(number: u32) -> Option<Self> {
        [Self::Scan, Self::Cells].get(number as usize).copied()
    }
}
