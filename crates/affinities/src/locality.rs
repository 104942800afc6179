//! Ordering rows so that neighbours are close in memory.

use core::ops::Range;

use skerry_core::{Float, Neighbors, layout};

/// The nearest neighbours that a row may be grouped with.
const LINKS: usize = 4;
/// How much larger groups may grow in each round.
const GROWTH: usize = 8;

layout! {
    /// An order of the rows that keeps neighbours close, and equal rows next to each other.
    ///
    /// Rows are joined along their nearest links into groups whose size limit grows each round, so the order
    /// suits every level of cache. Rows count as equal if their distance is 0.
    ///
    /// ```
    /// use skerry_affinities::{Locality, LocalityRef, Neighbors};
    ///
    /// // Rows at 0, 8, 0 and 9.
    /// let neighbors = Neighbors::new(&[2, 3, 0, 1], &[0.0, 1.0, 0.0, 1.0], 1)?;
    /// let mut words = [0; Locality::len(4)];
    /// Locality::carve(&mut words, 4).arrange(neighbors);
    /// let locality = LocalityRef::carve(&words, 4);
    /// assert_eq!(locality.order, [0, 2, 1, 3]);
    /// assert!(locality.copies().eq([0..2]));
    /// # Ok::<(), skerry_affinities::Error>(())
    /// ```
    pub struct Locality / LocalityRef(rows: usize) {
        /// The row at each place.
        order: [u32; rows],
        /// The place of each row.
        places: [u32; rows],
        /// The first and last place of each run of equal rows, after the number of runs.
        runs: [u32; rows.saturating_add(1)],
        /// Working space.
        work: [u32; 3, rows],
    }
}

impl Locality<'_> {
    /// Fills in the order of the rows of `neighbors`.
    pub fn arrange<F: Float>(&mut self, neighbors: Neighbors<'_, F>) {
        let rows = neighbors.len();
        let (next, rest) = self.work.split_at_mut(rows);
        let (last, copies) = rest.split_at_mut(rows);
        let mut groups = Groups::singletons(self.places, self.order, next, last);
        for row in 0..rows {
            let (indices, distances) = neighbors.row(row);
            for (&other, _) in indices.iter().zip(distances).take_while(|&(_, &gap)| gap == F::ZERO) {
                groups.join(row, other as usize, usize::MAX);
            }
        }
        for (row, copies) in copies.iter_mut().enumerate() {
            *copies = if groups.parent[row] as usize == row { groups.size[row] } else { 0 };
        }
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

        let mut runs = 0;
        for (place, &row) in (0..).zip(&*self.order) {
            self.places[row as usize] = place;
            if let copies @ 2.. = copies[row as usize] {
                self.runs[1 + 2 * runs..][..2].copy_from_slice(&[place, place + copies - 1]);
                runs += 1;
            }
        }
        self.runs[0] = runs as u32;
    }
}

impl<'a> LocalityRef<'a> {
    /// The places of each set of two or more equal rows.
    pub fn copies(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let runs = self.runs[1..].chunks_exact(2).take(self.runs[0] as usize);
        runs.map(|run| run[0] as usize..run[1] as usize + 1)
    }

    /// Gives equal rows the mean of their `values`, which are in the order of rows, with `columns` each.
    pub fn merge_copies<F: Float>(&self, values: &mut [F], columns: usize) {
        for copies in self.copies() {
            for column in 0..columns {
                let cells = self.order[copies.clone()].iter().map(|&row| row as usize * columns + column);
                let mean = cells.clone().map(|cell| values[cell].as_f64()).sum::<f64>() / copies.len() as f64;
                cells.for_each(|cell| values[cell] = F::of(mean));
            }
        }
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
