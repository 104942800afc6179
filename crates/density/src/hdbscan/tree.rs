//! The condensed tree.

use skerry_core::{Float, layout};

/// Stands for no branch.
pub(super) const NONE: u32 = u32::MAX;

layout! {
    pub(super) struct Tree / TreeRef<F>(rows: usize, min_cluster_size: usize) {
        /// For each row, the last branch that it is in, and the distance below which it is in none.
        homes: [u32; rows],
        levels: [F; rows],
        /// For each branch, as in [`Branch`]. Stabilities are in the units of [`lambda`].
        parents: [u32; most_branches(rows, min_cluster_size)],
        sizes: [u32; most_branches(rows, min_cluster_size)],
        deaths: [F; most_branches(rows, min_cluster_size)],
        stabilities: [f64; most_branches(rows, min_cluster_size)],
        labels: [i32; most_branches(rows, min_cluster_size)],
    }
}

/// Leaves do not overlap, and every other branch has two children or more.
pub(super) const fn most_branches(rows: usize, min_cluster_size: usize) -> usize {
    2 * (rows / if min_cluster_size > 2 { min_cluster_size } else { 2 }) + 1
}

/// The distance that any lesser one counts as wherever one is divided by: half the finest step in the data.
/// Without it, copies of a row would be infinitely dense, and outweigh any cluster.
///
/// In rounded data that step is the rounding's, and a few rows off the grid must not change it. So the lightest
/// positive weights are passed over: an eighth of them, or of the weights of 0 if those are fewer.
pub(super) fn floor<F: Float>(sorted_weights: &[F]) -> F {
    let zeros = sorted_weights.partition_point(|&weight| weight == F::ZERO);
    let step = sorted_weights.get(zeros + zeros.min(sorted_weights.len() - zeros) / 8);
    step.map_or(F::ONE, |&step| (step * F::of(0.5)).max(F::TINY))
}

/// λ, the reciprocal of a distance, as a share of the greatest that there can be.
#[inline]
pub(super) fn lambda<F: Float>(distance: F, floor: F) -> f64 {
    floor.as_f64() / distance.max(floor).as_f64()
}

/// A candidate cluster: it splits off its parent as the distance falls, sheds rows, and splits or vanishes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Branch<F> {
    /// The branch that it splits off, which has a greater number. The root has none.
    pub parent: Option<usize>,
    /// Its rows at birth.
    pub size: usize,
    /// The distance below which it exists. The root's is infinite.
    pub birth: F,
    /// The least distance at which it exists.
    pub death: F,
    /// Its excess of mass: the sum over its rows of 1 / (where the row leaves it) − 1 / birth.
    pub stability: f64,
    /// The cluster that it is, or is part of, or else [`NOISE`](crate::NOISE).
    pub label: i32,
}

/// The hierarchy of the clusters of `min_cluster_size` rows or more, over all distances.
///
/// ```
/// let rows = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0], [50.0]];
/// let fit = skerry_density::Hdbscan::new(3).min_samples(1).fit(&rows)?;
/// let tree = fit.condensed_tree();
/// let sizes: Vec<_> = tree.branches().map(|branch| (branch.size, branch.birth)).collect();
/// assert_eq!(sizes, [(3, 8.0), (3, 8.0), (7, f64::INFINITY)]);
/// assert_eq!((tree.homes()[6], tree.levels()[6]), (2, 38.0));
/// # Ok::<(), skerry_density::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CondensedTree<'a, F: Float> {
    pub(super) tree: TreeRef<'a, F>,
    pub(super) branches: usize,
    pub(super) floor: F,
}

impl<'a, F: Float> CondensedTree<'a, F> {
    /// The branches, each after its children. The root is the last.
    pub fn branches(&self) -> impl ExactSizeIterator<Item = Branch<F>> + DoubleEndedIterator + use<'a, F> {
        let Self { tree, floor, .. } = *self;
        (0..self.branches).map(move |branch| {
            let parent = (tree.parents[branch] != NONE).then_some(tree.parents[branch] as usize);
            Branch {
                parent,
                size: tree.sizes[branch] as usize,
                birth: parent.map_or(F::INFINITY, |parent| tree.deaths[parent]),
                death: tree.deaths[branch],
                stability: (tree.stabilities[branch] / floor.as_f64()).min(f64::MAX),
                label: tree.labels[branch],
            }
        })
    }

    /// For each row, the last branch that it is in.
    pub fn homes(&self) -> &'a [u32] {
        self.tree.homes
    }

    /// For each row, the distance below which it has left that branch.
    pub fn levels(&self) -> &'a [F] {
        self.tree.levels
    }
}
