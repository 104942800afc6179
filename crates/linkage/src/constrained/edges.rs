//! Clusters that merge only along the edges of a graph.
//!
//! Each edge has a key, and is in the linked lists of both its clusters. Half `2e + i` is edge `e` in the list of
//! its end `i`. A merge joins two lists, and folds together the edges that lead to the same cluster.

use skerry_core::{__private::UnionFind, Exec, Float, Known, Result, layout};
use skerry_kernels::{dispatch, sort::sort_by};

use crate::{Method, centroids::Centroids, dendrogram::Merges, merging::Clusters};

/// In place of a half, an edge or an end. An edge whose ends are this leaves each list when that is next walked.
const NONE: u32 = u32::MAX;

layout! {
    pub(super) struct Lists<F>(rows: usize, edges: usize) {
        ends: [[u32; 2]; edges],
        keys: [F; edges],
        nexts: [u32; edges, 2],
        /// For each cluster: its first half, its size, and its edge to the cluster in hand, if it has one.
        heads: [u32; rows],
        sizes: [u32; rows],
        seen: [u32; rows],
    }
}

impl<F: Float> Lists<'_, F> {
    /// Links `edges`, without repeats and loops. Their keys are not set.
    pub fn link(&mut self, edges: impl Iterator<Item = [u32; 2]>) {
        self.sizes.fill(1);
        self.ends.iter_mut().zip(edges).for_each(|(place, ends)| *place = ends);
        self.thread();
    }

    /// Merges all the clusters that edges of key 0 join, tells `merged` of each pair, the kept one first, and
    /// returns how many merges that was. After any, the keys are not set.
    ///
    /// Many copies of a row all list the same few. Merged one by one, each would walk the lists of those.
    pub fn merge_copies(&mut self, mut merged: impl FnMut(usize, [u32; 2])) -> usize {
        let (mut forest, mut merges) = (UnionFind::new(self.seen), 0);
        for (ends, _) in self.ends.iter().zip(&*self.keys).filter(|&(_, &key)| key == F::ZERO) {
            let [a, b] = ends.map(|end| forest.root(end));
            if a != b {
                let [kept, absorbed] = [forest.join_roots(a, b), a.max(b)];
                self.sizes[kept as usize] += self.sizes[absorbed as usize];
                merged(merges, [kept, absorbed]);
                merges += 1;
            }
        }
        if merges > 0 {
            for ends in self.ends.iter_mut().filter(|ends| ends[0] != NONE) {
                *ends = ends.map(|end| forest.root(end));
            }
            self.thread();
        }
        self.seen.fill(NONE);
        merges
    }

    /// Puts each edge in the lists of its ends, and drops repeats and loops.
    fn thread(&mut self) {
        self.heads.fill(NONE);
        self.seen.fill(NONE);
        for (edge, ends) in self.ends.iter_mut().enumerate() {
            if ends[0] == ends[1] {
                *ends = [NONE; 2];
                continue;
            }
            for (half, end) in (2 * edge..).zip(*ends) {
                self.nexts[half] = core::mem::replace(&mut self.heads[end as usize], half as u32);
            }
        }
        for row in 0..self.heads.len() as u32 {
            self.walk(row, |lists, half, other| {
                if core::mem::replace(&mut lists.seen[other as usize], row) == row {
                    lists.ends[half / 2] = [NONE; 2];
                }
            });
        }
    }

    /// The first row that no path leads to from row 0. It clears `seen`.
    pub fn first_unreachable(&mut self) -> Option<usize> {
        let mut forest = UnionFind::new(self.seen);
        self.ends.iter().filter(|ends| ends[0] != NONE).for_each(|&[a, b]| _ = forest.join(a, b));
        let found = (0..self.heads.len()).find(|&row| forest.root(row as u32) != 0);
        self.seen.fill(NONE);
        found
    }

    /// Gives each edge its key.
    pub fn measure(&mut self, mut key: impl FnMut(u32, u32) -> Result<F>) -> Result<()> {
        for (&[a, b], place) in self.ends.iter().zip(&mut *self.keys) {
            *place = if a == NONE { F::INFINITY } else { key(a, b)? };
        }
        Ok(())
    }

    /// Single linkage, by Kruskal's algorithm (1956). It leaves no lists behind.
    pub fn span(&mut self, mut merges: Merges<'_, F>) {
        let (order, keys) = (&mut self.nexts[..self.keys.len()], &*self.keys);
        order.iter_mut().zip(0..).for_each(|(place, edge)| *place = edge);
        sort_by(order, |a, b| keys[*a as usize].total_cmp(&keys[*b as usize]).then(a.cmp(b)));
        let mut forest = UnionFind::new(self.seen);
        let edges = order.iter().map(|&edge| (self.ends[edge as usize], keys[edge as usize]));
        for (merge, (ends, key)) in edges.filter(|&([a, b], _)| a != NONE && forest.join(a, b)).enumerate() {
            merges.record(merge, ends, key);
        }
    }

    /// Calls `visit` with each half of `cluster` and the cluster that it leads to. Returns the last such half.
    #[inline(always)]
    fn walk(&mut self, cluster: u32, mut visit: impl FnMut(&mut Self, usize, u32)) -> Option<usize> {
        let (mut last, mut half) = (None, self.heads[cluster as usize]);
        while half != NONE {
            let (other, next) =
                (self.ends[half as usize / 2][1 - half as usize % 2], self.nexts[half as usize]);
            if other == NONE {
                *last.map_or(&mut self.heads[cluster as usize], |last| &mut self.nexts[last]) = next;
            } else {
                visit(self, half as usize, other);
                last = Some(half as usize);
            }
            half = next;
        }
        last
    }
}

pub(super) struct Edges<'a, F: Float, K> {
    pub lists: Lists<'a, F>,
    /// The clusters' points, if the method has them.
    pub centroids: Option<Centroids<'a, F>>,
    pub method: Method,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known> Clusters<F> for Edges<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()> {
        for ((&cluster, nearest), key) in batch.iter().zip(nearest).zip(keys) {
            *key = F::INFINITY;
            self.lists.walk(cluster, |lists, half, other| {
                if lists.keys[half / 2] < *key {
                    (*nearest, *key) = (other, lists.keys[half / 2]);
                }
            });
        }
        Ok(())
    }

    fn merge(&mut self, kept: u32, absorbed: u32, _: F) {
        let (lists, method) = (&mut self.lists, self.method);
        let [a, b] = [kept, absorbed].map(|cluster| lists.sizes[cluster as usize]);
        let share = if method == Method::Average {
            F::of_usize(b as usize) / F::of_usize((a + b) as usize)
        } else {
            F::of(0.5)
        };
        lists.sizes[kept as usize] = a + b;

        let last = lists.walk(kept, |lists, half, other| lists.seen[other as usize] = half as u32 / 2);
        lists.walk(absorbed, |lists, half, other| {
            let (edge, twin) = (half / 2, lists.seen[other as usize]);
            if other != kept && twin == NONE {
                lists.ends[edge][half % 2] = kept;
                return;
            }
            if other != kept {
                let (to_a, to_b) = (lists.keys[twin as usize], lists.keys[edge]);
                lists.keys[twin as usize] = if method == Method::Complete {
                    to_a.max(to_b)
                } else {
                    to_a * (F::ONE - share) + to_b * share
                };
            }
            lists.ends[edge] = [NONE; 2];
        });
        let rest = lists.heads[absorbed as usize];
        *last.map_or(&mut lists.heads[kept as usize], |last| &mut lists.nexts[last]) = rest;

        if let Some(centroids) = &mut self.centroids {
            centroids.merge(kept, absorbed);
        }
        let centroids = &self.centroids;
        dispatch!(self.exec, simd => lists.walk(kept, #[inline(always)] |lists, half, other| {
            lists.seen[other as usize] = NONE;
            if let Some(centroids) = centroids {
                lists.keys[half / 2] = centroids.key(simd, kept, other);
            }
        }));
    }
}
