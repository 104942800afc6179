//! Genie (Gagolewski, Bartoszuk and Cena, 2016): single linkage that keeps its clusters from growing too unequal.
//!
//! It merges along the lightest edge left of the minimum spanning tree. While the Gini index of the clusters' sizes is
//! above a threshold, that edge must touch a smallest cluster.

use skerry_core::{__private::UnionFind, Float, layout, scratch::all_of};

use crate::dendrogram::Merges;

layout! {
    pub(crate) struct Genie(rows: usize) {
        parents: [u32; rows],
        sizes: [u32; rows],
        /// The edges that are left, as a list: the one after the start, and after each.
        links: [u32; rows],
        /// The clusters of each size.
        counts: [u32; all_of(&[rows, 1])],
        /// A Fenwick tree (1994) over the sizes, of the clusters and of their rows.
        sums: [[u32; 2]; all_of(&[rows, 1])],
    }
}

impl Genie<'_> {
    /// Writes the `merges` along a spanning tree's `edges`, which are lightest first. It takes n log n time.
    #[inline(never)]
    pub fn merge<F: Float>(
        mut self,
        (edges, weights): (&[[u32; 2]], &[F]),
        threshold: f64,
        mut merges: Merges<'_, F>,
    ) {
        let (rows, mut forest) = (self.sizes.len(), UnionFind::new(core::mem::take(&mut self.parents)));
        self.sizes.fill(1);
        self.links.iter_mut().zip(0..).for_each(|(link, edge)| *link = edge);
        self.counts.fill(0);
        self.sums.fill([0; 2]);
        self.count(1, rows as i32);
        // The sum over pairs of clusters of the difference of their sizes; the least size; and a link that only edges
        // between larger clusters come before.
        let (mut inequality, mut least, mut resumed) = (0, 1, 0);
        for merge in 0..edges.len() {
            let clusters = (rows - merge) as u64;
            while self.counts[least as usize] == 0 {
                (least, resumed) = (least + 1, 0);
            }
            let mut link = 0;
            if inequality as f64 / ((clusters - 1) * rows as u64) as f64 > threshold {
                while edges[self.links[resumed] as usize]
                    .iter()
                    .all(|&row| self.sizes[forest.root(row) as usize] > least)
                {
                    resumed = self.links[resumed] as usize + 1;
                }
                link = resumed;
            }
            let edge = self.links[link] as usize;
            self.links[link] = self.links[edge + 1];
            resumed = if resumed == edge + 1 { link } else { resumed };
            merges.record(merge, edges[edge], weights[edge]);

            let roots = edges[edge].map(|row| forest.root(row));
            let [a, b] = roots.map(|root| self.sizes[root as usize]);
            for size in [a, b] {
                self.count(size, -1);
                inequality -= self.differences(size);
            }
            inequality += self.differences(a + b);
            self.count(a + b, 1);
            self.sizes[forest.join_roots(roots[0], roots[1]) as usize] = a + b;
        }
        // A merge that was forced early is lowered to the next, so that heights never fall.
        (1..edges.len()).rev().for_each(|merge| {
            merges.keys[merge - 1] = merges.keys[merge - 1].abs().min(merges.keys[merge].abs());
        });
    }

    /// Counts so many `more` clusters of this `size`.
    fn count(&mut self, size: u32, more: i32) {
        self.counts[size as usize] = self.counts[size as usize].wrapping_add_signed(more);
        let mut at = size as usize;
        while let Some([clusters, rows]) = self.sums.get_mut(at) {
            (*clusters, *rows) =
                (clusters.wrapping_add_signed(more), rows.wrapping_add_signed(more * size as i32));
            at += at & at.wrapping_neg();
        }
    }

    /// The counted clusters of up to this `size`, and their rows.
    fn up_to(&self, mut size: usize) -> [u64; 2] {
        let mut total = [0; 2];
        while size > 0 {
            total = [total[0] + u64::from(self.sums[size][0]), total[1] + u64::from(self.sums[size][1])];
            size &= size - 1;
        }
        total
    }

    /// Σ |`size` − its size| over the counted clusters.
    fn differences(&self, size: u32) -> u64 {
        let ([smaller, within], [all, rows], size) =
            (self.up_to(size as usize), self.up_to(self.sizes.len()), u64::from(size));
        (smaller * size - within) + (rows - within - (all - smaller) * size)
    }
}
