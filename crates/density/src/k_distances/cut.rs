//! The flat cut of the spanning tree whose clusters say the most about the rows.
//!
//! Each edge of the tree, from the lightest up, makes a group out of two. A group's *depth* where it meets
//! another is the mean over its rows of ln(the row's density / the density there). It is a cluster if that is
//! more than chance gives, and it meets another such group. A cut is worth the sum over its clusters of
//!
//! > rows × ln(all rows / rows) × trust × the share of its depth that the cut holds.
//!
//! The first two factors make the entropy of the partition. Trust is the depth beyond chance, but it levels off,
//! so that no tight or far group outweighs the rest. Rows with copies enough to be core rows
//! at any eps count for nothing.

use skerry_core::{__private::UnionFind, Float, layout};

use super::MARGIN;

/// In place of a group: a single row, or nothing.
const NONE: u32 = u32::MAX;
/// In place of an heir, where clusters meet.
const SPLIT: u32 = u32::MAX - 1;
/// The trust in the deepest clusters.
const FULL_TRUST: f64 = 3.0;
/// The least eps that is worth this share of the best is taken, since what the rest adds is mostly noise.
const ENOUGH: f64 = 0.99;
/// A cut that is worth less than this for each row shows specks in one cloud.
const LEAST_WORTH: f64 = 0.05;
/// A cut stays below the next meeting of clusters by this factor, so that it survives rounding to four digits.
const HEADROOM: f64 = 1.002;

layout! {
    pub(super) struct Groups<F>(rows: usize) {
        /// The sets of rows, and the group of each set's root.
        parents: [u32; rows],
        of_roots: [u32; rows],
        /// For each edge's group: the two that it joins, its rows, and the sum of ln(eps) at which they joined.
        parts: [[u32; 2]; rows],
        sizes: [u32; rows],
        log_sums: [f64; rows],
        /// The lighter group that it continues.
        heirs: [u32; rows],
        /// Of the cluster that it grows into: the worth of a unit of ln(eps), and ln(eps) where that ends.
        claims: [[f64; 2]; rows],
        weights: [F; rows],
    }
}

/// How deep a group can be in rows that have no clusters.
#[derive(Clone, Copy)]
pub(super) struct NullDepth {
    /// One over the dimension of the rows: the change in ln(eps) for a unit of ln(density).
    scale: f64,
    gap: f64,
}

impl NullDepth {
    /// A count of `min_samples` errs by 1 / √`min_samples`, and the worst of n counts by √(2 ln n) times that.
    /// One thin spot cuts a line, but each further dimension gives more ways round it.
    pub fn new(scale: f64, rows: usize, min_samples: usize) -> Self {
        let counts = rows as f64 / min_samples as f64;
        Self { scale, gap: scale.min(1.0) * Float::sqrt(2.0 * Float::ln(counts) / min_samples as f64) }
    }
}

impl<F: Float> Groups<'_, F> {
    /// The eps of the best cut through the tree of these `edges` and `weights`, if it has clusters. The
    /// weights ascend, as do the `cores`, the core distances.
    #[inline(never)]
    pub fn best_eps(
        mut self,
        edges: &[[u32; 2]],
        weights: &[F],
        cores: &[F],
        chance: NullDepth,
    ) -> Option<F> {
        self.weights[..weights.len()].copy_from_slice(weights);
        self.grow(edges, chance);
        let root = edges.len().checked_sub(1)?;
        let rows = f64::from(self.sizes[root]);
        self.claims[root] = [0.0; 2];

        // From the top down, each edge that goes leaves its two parts in the cut.
        let (mut worth, mut best, mut meeting, mut eps) = (0.0, 0.0, f64::INFINITY, 0.0);
        for group in (1..=root).rev().take_while(|&group| weights[group - 1] > F::ZERO) {
            worth += self.divide(group, rows, chance);
            if self.heirs[group] == SPLIT {
                meeting = weights[group].as_f64();
            }
            let level = weights[group - 1].as_f64();
            if weights[group - 1] < weights[group] && level * HEADROOM < meeting && worth >= ENOUGH * best {
                (best, eps) = (worth.max(best), level * Float::sqrt(meeting / level).min(MARGIN));
            }
        }
        // A cut that calls most rows noise must be worth twice as much as they outnumber the others.
        let noise = (cores.len() - cores.partition_point(|core| core.as_f64() <= eps)) as f64;
        (best > (LEAST_WORTH * rows).max(2.0 * (noise - (rows - noise)))).then_some(F::of(eps))
    }

    /// Makes every edge's group, from the lightest up.
    fn grow(&mut self, edges: &[[u32; 2]], chance: NullDepth) {
        UnionFind::new(self.parents);
        self.of_roots.fill(NONE);
        for (group, edge) in edges.iter().enumerate() {
            let mut forest = UnionFind::resume(self.parents);
            let roots = edge.map(|row| forest.root(row));
            let parts = roots.map(|root| self.of_roots[root as usize]);
            self.of_roots[forest.join_roots(roots[0], roots[1]) as usize] = group as u32;

            let level = self.level(group);
            let single = if self.weights[group] > F::ZERO { (1, level) } else { (0, 0.0) };
            let [a, b] = parts.map(|part| match part {
                NONE => single,
                _ => (self.sizes[part as usize], self.log_sums[part as usize]),
            });
            (self.parts[group], self.sizes[group], self.log_sums[group]) = (parts, a.0 + b.0, a.1 + b.1);

            let [a, b] =
                parts.map(|part| if self.is_tied(part, group) { self.heirs[part as usize] } else { part });
            let rank = |part: u32| {
                let depth = self.depth_beyond_chance(part, level, chance);
                (depth > 0.0, self.sizes.get(part as usize).copied(), depth)
            };
            self.heirs[group] = match (rank(a), rank(b)) {
                _ if a == SPLIT || b == SPLIT => SPLIT,
                ((true, ..), (true, ..)) => SPLIT,
                (of_a, of_b) if of_a >= of_b => a,
                _ => b,
            };
        }
    }

    /// Gives the parts of `group` their claims, and returns how much more they are worth than it is.
    fn divide(&mut self, group: usize, rows: f64, chance: NullDepth) -> f64 {
        let (heir, level, mut gain) = (self.heirs[group], self.level(group), -self.worth(group));
        for part in self.parts[group].into_iter().filter(|&part| part != NONE) {
            let (at, is_tied) = (part as usize, self.is_tied(part, group));
            let (size, depth) = (f64::from(self.sizes[at]), self.depth_beyond_chance(part, level, chance));
            if is_tied {
                self.heirs[at] = heir;
            }
            self.claims[at] = if is_tied || part == heir {
                self.claims[group]
            } else if heir == SPLIT && depth > 0.0 {
                let trust = FULL_TRUST * (1.0 - Float::exp(-depth / FULL_TRUST));
                [size * Float::ln(rows / size) * trust / self.excess(at, level), level]
            } else {
                [0.0; 2]
            };
            gain += self.worth(at);
        }
        gain
    }

    /// Edges of one weight count as one meeting of all their parts, so that the order of the rows does not matter.
    fn is_tied(&self, part: u32, group: usize) -> bool {
        part != NONE && self.weights[part as usize] == self.weights[group]
    }

    fn level(&self, group: usize) -> f64 {
        Float::ln(self.weights[group].as_f64().max(f64::MIN_POSITIVE))
    }

    /// The sum over the rows of `group` of how far they lie below `level`, in ln(eps).
    fn excess(&self, group: usize, level: f64) -> f64 {
        f64::from(self.sizes[group]) * level - self.log_sums[group]
    }

    fn worth(&self, group: usize) -> f64 {
        let [rate, end] = self.claims[group];
        rate * self.excess(group, end)
    }

    /// Chance makes a gap beside the group, and also errs in the mean over its rows.
    fn depth_beyond_chance(&self, group: u32, level: f64, chance: NullDepth) -> f64 {
        match self.sizes.get(group as usize).map(|&size| f64::from(size)) {
            None | Some(0.0) => f64::NEG_INFINITY,
            Some(size) => {
                self.excess(group as usize, level) / (size * chance.scale)
                    - chance.gap
                    - 1.0 / Float::sqrt(size)
            }
        }
    }
}
