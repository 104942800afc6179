//! From a spanning tree to the condensed tree, with no dendrogram between.
//!
//! Edges are taken from the lightest up, and those of equal weight together, so that the tree does not depend
//! on the order of the rows, nor on which of several equally light spanning trees was found. A set of rows
//! becomes a *branch* once it has `min_cluster_size` of them. Where two branches or more meet, a new one forms.

use skerry_core::{__private::UnionFind, Exec, Float, layout};
use skerry_kernels::{
    dispatch,
    simd::{HAS_VECTORS, prefetch},
};

use super::tree::{NONE, Tree, lambda};

/// How many edges ahead their sets are fetched.
const AHEAD: usize = 8;

layout! {
    pub(super) struct Work(rows: usize) {
        parents: [u32; rows],
        /// For the root of each set, its size and its branch.
        sets: [[u32; 2]; rows],
        /// For each edge, the root that it put under another.
        losers: [u32; rows],
        /// The root of that set once all edges of the same weight were in.
        winners: [u32; rows],
    }
}

/// Fills in `tree`, all but its labels, with branches after their children, and returns how many branches it has.
pub(super) fn condense<F: Float>(
    (edges, weights): (&[[u32; 2]], &[F]),
    min_cluster_size: usize,
    floor: F,
    tree: &mut Tree<'_, F>,
    Work { parents, sets, losers, winners }: Work<'_>,
) -> usize {
    let least = min_cluster_size.min(parents.len()) as u32;
    let (mut forest, mut branches, mut first) = (UnionFind::new(parents), 0, 0);
    let exec = Exec::serial();
    sets.fill([1, NONE]);
    tree.homes.fill(NONE);
    for tied in weights.chunk_by(|a, b| a == b) {
        let (level, group, old) = (tied[0], first..first + tied.len(), branches as u32);
        first = group.end;
        if let (true, Some(soon), Some(later)) =
            (HAS_VECTORS, edges.get(first + AHEAD), edges.get(first + 2 * AHEAD))
        {
            // Sorted by weight, edges lie all over the rows. A row's parent is most often its root.
            dispatch!(exec, simd => for (&soon, &later) in soon.iter().zip(later) {
                let (parents, parent) = (forest.parents(), forest.parents()[soon as usize] as usize);
                prefetch(simd, &parents[later as usize]);
                prefetch(simd, &parents[parent]);
                prefetch(simd, &sets[parent]);
                prefetch(simd, &tree.homes[parent]);
                prefetch(simd, &tree.levels[parent]);
            });
        }
        for (&[a, b], loser) in edges[group.clone()].iter().zip(&mut losers[group.clone()]) {
            let (a, b) = (forest.root(a), forest.root(b));
            *loser = a.max(b);
            forest.join_roots(a, b);
        }

        for (&loser, winner) in losers[group.clone()].iter().zip(&mut winners[group.clone()]) {
            *winner = forest.root(loser);
            let ([size, theirs], [total, ours]) = (sets[loser as usize], &mut sets[*winner as usize]);
            *total += size;
            if *ours == NONE {
                *ours = theirs;
            } else if theirs != NONE {
                if *ours < old {
                    let child = core::mem::replace(ours, start(tree, &mut branches, level));
                    tree.parents[child as usize] = *ours;
                }
                tree.parents[theirs as usize] = *ours;
            }
        }

        for (&loser, &winner) in losers[group.clone()].iter().zip(&winners[group]) {
            let [size, branch] = &mut sets[winner as usize];
            if *branch == NONE && *size >= least {
                *branch = start(tree, &mut branches, level);
            }
            if *branch != NONE {
                // Whatever joins at this level stays in the branch until λ has grown to this one's.
                let gain = *size - core::mem::replace(&mut tree.sizes[*branch as usize], *size);
                if gain > 0 {
                    tree.stabilities[*branch as usize] += f64::from(gain) * lambda(level, floor);
                }
                for root in [loser as usize, winner as usize] {
                    if tree.homes[root] == NONE {
                        (tree.homes[root], tree.levels[root]) = (*branch, level);
                    }
                }
            }
        }
    }

    // So far only the root of a small set knows where it joined. Its other rows follow it.
    for (&loser, &winner) in losers.iter().zip(&*winners).take(edges.len()).rev() {
        let (loser, winner) = (loser as usize, winner as usize);
        if tree.homes[loser] == NONE {
            (tree.homes[loser], tree.levels[loser]) = (tree.homes[winner], tree.levels[winner]);
        }
    }
    for branch in 0..branches.saturating_sub(1) {
        let birth = tree.deaths[tree.parents[branch] as usize];
        tree.stabilities[branch] -= f64::from(tree.sizes[branch]) * lambda(birth, floor);
    }
    branches
}

/// Adds a branch that forms at `level`.
fn start<F: Float>(tree: &mut Tree<'_, F>, branches: &mut usize, level: F) -> u32 {
    let branch = *branches;
    *branches += 1;
    (tree.parents[branch], tree.sizes[branch]) = (NONE, 0);
    (tree.deaths[branch], tree.stabilities[branch]) = (level, 0.0);
    branch as u32
}
