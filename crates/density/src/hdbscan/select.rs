//! Choosing the clusters among the branches, and scoring the rows.

use skerry_core::{__private::number_by_first_row, Float, NOISE, layout};

use super::{Hdbscan, Selection, tree::Tree};

layout! {
    pub(super) struct Work<F>(branches: usize) {
        /// The total stability of the best choice among a branch's descendants, or under 0 for a leaf.
        beneath: [f64; branches],
        /// The least distance at which any part of a branch exists.
        densest: [F; branches],
        numbers: [i32; branches],
    }
}

/// What each row gets.
pub(super) struct Scores<'a, F> {
    pub labels: &'a mut [i32],
    pub strengths: &'a mut [F],
    pub outlier_scores: &'a mut [F],
    /// The greatest distance at which the row's cluster exists. Empty unless there is a model.
    pub reaches: &'a mut [F],
}

impl Hdbscan {
    /// Labels the first so many `branches` of `tree` and scores the rows, and returns the number of clusters.
    pub(super) fn select<F: Float>(
        &self,
        (tree, branches, floor): (&mut Tree<'_, F>, usize, F),
        scores: Scores<'_, F>,
        Work { beneath, densest, numbers }: Work<'_, F>,
    ) -> usize {
        let (root, epsilon) = (branches - 1, F::of(self.selection_epsilon));
        self.choose(tree, &mut beneath[..branches]);
        self.widen(tree, root, epsilon);
        // From the root down, the first chosen branch takes all beneath it.
        for branch in (0..root).rev() {
            let above = tree.labels[tree.parents[branch] as usize];
            tree.labels[branch] = if above == NOISE { tree.labels[branch] } else { above };
        }
        densest[..branches].copy_from_slice(&tree.deaths[..branches]);
        for branch in 0..root {
            let parent = tree.parents[branch] as usize;
            densest[parent] = densest[parent].min(densest[branch]);
        }

        let lone_reach = self.reach(tree.parents, &tree.deaths[..branches], root);
        for (row, (&home, &level)) in tree.homes.iter().zip(&*tree.levels).enumerate() {
            let (cluster, distance) = (tree.labels[home as usize], level.max(floor));
            let is_member = cluster != NOISE && (cluster != root as i32 || level <= lone_reach);
            (scores.labels[row], scores.strengths[row]) = match is_member {
                true => (cluster, (tree.deaths[cluster as usize].max(floor) / distance).min(F::ONE)),
                false => (NOISE, F::ZERO),
            };
            scores.outlier_scores[row] = F::ONE - densest[home as usize].max(floor) / distance;
        }
        for (reach, &cluster) in scores.reaches.iter_mut().zip(&*scores.labels) {
            *reach = self.reach(tree.parents, &tree.deaths[..branches], cluster as usize);
        }

        let clusters = number_by_first_row(scores.labels, &mut numbers[..branches]);
        for label in tree.labels[..branches].iter_mut().filter(|label| **label != NOISE) {
            *label = numbers[*label as usize];
        }
        clusters
    }

    /// The greatest distance at which the branch `cluster` takes a row. The last of `deaths` is the root's.
    pub(super) fn reach<F: Float>(&self, parents: &[u32], deaths: &[F], cluster: usize) -> F {
        let (root, epsilon) = (deaths.len() - 1, F::of(self.selection_epsilon));
        match parents[..root].get(cluster) {
            Some(&parent) => deaths[parent as usize] * (F::ONE - F::EPSILON),
            // A lone cluster has no birth, and would take every row. It takes those that stay to its end.
            None if epsilon > F::ZERO => epsilon.min(F::max_value()),
            None => deaths[root],
        }
    }

    /// Labels with its own number each branch that is to be a cluster, unless one above it is.
    fn choose<F: Float>(&self, tree: &mut Tree<'_, F>, beneath: &mut [f64]) {
        let root = beneath.len() - 1;
        beneath.fill(-1.0);
        for branch in 0..=root {
            let (stability, size) = (tree.stabilities[branch].max(0.0), tree.sizes[branch] as usize);
            let is_allowed = (self.min_cluster_size..=self.max_cluster_size).contains(&size)
                && (branch < root || self.allow_single_cluster);
            let is_chosen = is_allowed
                && match self.selection {
                    Selection::ExcessOfMass => stability >= beneath[branch],
                    Selection::Leaf => beneath[branch] < 0.0,
                };
            tree.labels[branch] = if is_chosen { branch as i32 } else { NOISE };
            let best = if is_chosen { stability } else { beneath[branch].max(0.0) };
            if let Some(total) = beneath.get_mut(tree.parents[branch] as usize) {
                *total = total.max(0.0) + best;
            }
        }
    }

    /// Undoes the splits that happen below `epsilon` (Malzer and Baum, 2020).
    fn widen<F: Float>(&self, tree: &mut Tree<'_, F>, root: usize, epsilon: F) {
        for branch in 0..root {
            let parent = tree.parents[branch] as usize;
            let is_allowed = parent < root || self.allow_single_cluster;
            if tree.labels[branch] != NOISE && tree.deaths[parent] < epsilon && is_allowed {
                tree.labels[parent] = parent as i32;
            }
        }
    }
}
