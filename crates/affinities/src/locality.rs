//! Ordering rows so that neighbours are close in memory.

use skerry_core::{Float, Neighbors, layout};

/// The nearest neighbours that a row may be grouped with.
const LINKS: usize = 4;
/// How much larger groups may grow in each round.
const GROWTH: usize = 8;

layout! {
    /// An order of the rows that keeps neighbours close.
    ///
    /// Rows are joined along their nearest links into groups whose size limit grows each round, so the order
    /// suits every level of cache.
    ///
    /// ```
    /// use skerry_affinities::{__private::{Locality, LocalityRef}, Neighbors};
    ///
    /// // Rows at 0, 8, 0 and 9.
    /// let neighbors = Neighbors::new(&[2, 3, 0, 1], &[0.0, 1.0, 0.0, 1.0], 1)?;
    /// let mut words = [0; Locality::len(4)];
    /// Locality::carve(&mut words, 4).arrange(neighbors);
    /// let locality = LocalityRef::carve(&words, 4);
    /// assert_eq!(locality.order, [0, 2, 1, 3]);
    /// # Ok::<(), skerry_affinities::Error>(())
    /// ```
    pub struct Locality / LocalityRef(rows: usize) {
        /// The row at each place.
        order: [u32; rows],
        /// The place of each row.
        places: [u32; rows],
        /// Working space.
        work: [u32; 2, rows],
    }
}

impl Locality<'_> {
    /// Fills in the order of the rows of `neighbors`.
    pub fn arrange<F: Float>(&mut self, neighbors: Neighbors<'_, F>) {
        let rows = neighbors.len();
        let (next, last) = self.work.split_at_mut(rows);
        let mut groups = Groups::singletons(self.places, self.order, next, last);
        let mut limit = 1usize;
        while limit < rows {
            limit = limit.saturating_mul(GROWTH);
            for link in 0..LINKS.min(neighbors.k()) {
                for row in 0..rows {
                    groups.join(row, neighbors.row(row).0[link] as usize, limit);
                }
            }
        }
        groups.list();
        (0..).zip(&*self.order).for_each(|(place, &row)| self.places[row as usize] = place);
    }
}

/// Disjoint sets, each also a linked list that starts at its root.
struct Groups<'a> {
    parent: &'a mut [u32],
    size: &'a mut [u32],
    next: &'a mut [u32],
    last: &'a mut [u32],
}

impl<'a> Groups<'a> {
    fn singletons(
        parent: &'a mut [u32],
        size: &'a mut [u32],
        next: &'a mut [u32],
        last: &'a mut [u32],
    ) -> Self {
        for row in 0..parent.len() {
            (parent[row], size[row], next[row], last[row]) = (row as u32, 1, row as u32, row as u32);
        }
        Self { parent, size, next, last }
    }

    fn root(&mut self, mut row: usize) -> usize {
        while self.parent[row] as usize != row {
            self.parent[row] = self.parent[self.parent[row] as usize];
            row = self.parent[row] as usize;
        }
        row
    }

    /// Appends the smaller of two rows' groups to the larger, unless that makes more than `limit` rows.
    fn join(&mut self, a: usize, b: usize, limit: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b && (self.size[a] + self.size[b]) as usize <= limit {
            let (front, back) = if self.size[a] >= self.size[b] { (a, b) } else { (b, a) };
            self.next[self.last[front] as usize] = back as u32;
            (self.parent[back], self.last[front]) = (front as u32, self.last[back]);
            self.size[front] += self.size[back];
        }
    }

    /// Overwrites `size` with the rows, group after group.
    fn list(self) {
        let mut place = 0;
        for root in (0..self.parent.len()).filter(|&row| self.parent[row] as usize == row) {
            let follow = |&row: &u32| (row != self.last[root]).then(|| self.next[row as usize]);
            for row in core::iter::successors(Some(root as u32), follow) {
                self.size[place] = row;
                place += 1;
            }
        }
    }
}
