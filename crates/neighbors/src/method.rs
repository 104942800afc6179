//! Choosing how to search.

use skerry_core::{
    Branches, Exec, Float, Kind, Known, Rows, Shape, narrow,
    scope::{Branch, branch},
    scratch::min,
};
use skerry_kernels::{distance::NARROW, simd::HAS_VECTORS};

use crate::{Metric, dimension, norm::Norm, tree};

/// Whether a search may miss a few neighbours to save time.
///
/// Only wide rows under the Euclidean, cosine and correlation metrics are ever searched approximately.
/// Reported distances are always exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Search {
    /// Exact up to 10,000 rows, and approximate above.
    #[default]
    Auto,
    /// The true neighbours. Among rows at equal distances, the earlier ones.
    Exact,
    /// The share of the true neighbours that `recall` asks for, or more: 0.99 by default.
    Approximate,
    /// As `Auto`, but with a bound on the comparisons for each row, so that the time stays near linear.
    ///
    /// Recall falls short only where rows fill dozens of dimensions as noise does. There the rows found are
    /// hardly farther than the true neighbours, which is all that a map needs. An [`Index`](crate::Index) has no
    /// such bound, and takes this as `Auto`.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Method {
    /// See [`crate::scan`].
    #[default]
    Scan = 0,
    /// See [`crate::cells`].
    Cells = 1,
    /// See [`crate::tree`].
    Tree = 2,
}

pub(crate) const SCAN: Branch = branch("scan");
pub(crate) const CELLS: Branch = branch("cells");
pub(crate) const TREE: Branch = branch("k-d tree");
const WIDE_TREE: Branch = branch("k-d tree in place of cells");

impl Method {
    narrow! {
        Self::Scan => SCAN,
        Self::Cells => CELLS,
        Self::Tree => TREE,
    }

    /// The code that searching [`among`](Self::among) an input of `shape`, or one with fewer rows, reaches, and
    /// listing its neighbours.
    pub const fn branches(metric: Metric, shape: Shape) -> Branches {
        let (metric, is_rows) = (metric.of(shape), matches!(shape.kind, Kind::Rows));
        let method = Self::for_lists(metric, shape.rows, metric.point_columns(shape.columns));
        metric
            .branches()
            .with(SCAN, true)
            .with(method.branch(), is_rows)
            .with_all(Self::wide_branches(metric, shape), true)
    }

    /// The code of a tree that stands in for cells, if an input of `shape` can have one.
    pub const fn wide_branches(metric: Metric, shape: Shape) -> Branches {
        let has_one = matches!(shape.kind, Kind::Rows)
            && Self::allows_wide_tree(metric, shape.rows, metric.point_columns(shape.columns));
        let is_wide = has_one && shape.columns > NARROW;
        Branches::NONE.with(TREE, has_one).with(WIDE_TREE, has_one).with(Norm::WideSquared.branch(), is_wide)
    }

    /// The most columns of a tree that stands in for cells.
    const WIDEST_TREE: usize = 128;

    /// Whether points of this shape, which would be put in cells, may be put in a tree.
    #[inline(always)]
    pub const fn allows_wide_tree(metric: Metric, rows: usize, columns: usize) -> bool {
        matches!(Self::choose(metric, columns), Self::Cells) && rows > 4096 && columns <= Self::WIDEST_TREE
    }

    /// This method, or the tree if it is cells and few of the columns of `points` count.
    #[inline(always)]
    pub fn suited_to<F: Float>(
        self,
        metric: Metric,
        points: Rows<'_, F>,
        exec: Exec<'_, impl Known>,
    ) -> Self {
        let is_allowed =
            exec.reaches::<WIDE_TREE>() && Self::allows_wide_tree(metric, points.len(), points.columns());
        if is_allowed && dimension::is_low(points, exec) { Self::Tree } else { self }
    }

    /// Up to so many rows, looking at every pair takes moments, and no scratch.
    pub const FEW_ROWS: usize = 256;

    /// The method for points of so many `columns`.
    #[inline(always)]
    pub const fn choose(metric: Metric, columns: usize) -> Self {
        if columns <= Self::tree_columns(metric) {
            Self::Tree
        } else if metric.norm().is_squared() {
            Self::Cells
        } else {
            Self::Scan
        }
    }

    /// The method for relating so many `rows` to each other.
    #[inline(always)]
    pub const fn among(metric: Metric, rows: usize, columns: usize) -> Self {
        if rows <= Self::FEW_ROWS { Self::Scan } else { Self::choose(metric, columns) }
    }

    /// The method for listing each row's neighbours. Vectors keep the tree's lists in order so quickly that it pays
    /// for any number of rows.
    #[inline(always)]
    pub const fn for_lists(metric: Metric, rows: usize, columns: usize) -> Self {
        match Self::choose(metric, columns) {
            Self::Tree if HAS_VECTORS => Self::Tree,
            _ => Self::among(metric, rows, columns),
        }
    }

    /// The most columns at which the tree is the quickest.
    #[inline(always)]
    const fn tree_columns(metric: Metric) -> usize {
        if metric.norm().is_squared() { 8 } else { NARROW }
    }

    /// The largest tree that points of this shape, or a smaller one, are put in. Buffers have room for it
    /// under every method, so that they never shrink as columns are added.
    #[inline(always)]
    pub const fn largest_tree<F: Float>(metric: Metric, rows: usize, columns: usize) -> tree::Plan {
        match min(columns, Self::WIDEST_TREE) {
            columns if Self::allows_wide_tree(metric, rows, columns) => tree::Plan::new::<F>(rows, columns),
            _ => Self::largest_narrow_tree::<F>(metric, rows, columns),
        }
    }

    /// The same for an index, whose method follows from its shape alone.
    pub const fn largest_narrow_tree<F: Float>(metric: Metric, rows: usize, columns: usize) -> tree::Plan {
        tree::Plan::new::<F>(rows, min(columns, Self::tree_columns(metric)))
    }

    /// The method with this `number`, if it can search such points.
    pub fn from_field(number: u32, metric: Metric, columns: usize) -> Option<Self> {
        match number {
            0 => Some(Self::Scan),
            1 if metric.norm().is_squared() => Some(Self::Cells),
            2 if columns <= NARROW => Some(Self::Tree),
            _ => None,
        }
    }
}

/// The steps that a search has done, and the method that it chose in the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps {
    pub(crate) done: usize,
    pub(crate) method: Method,
}
