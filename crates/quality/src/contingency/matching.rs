//! The heaviest one-to-one matching, by shortest augmenting paths (Jonker and Volgenant, 1987).

use skerry_core::layout;

const NONE: u32 = u32::MAX;

layout! {
    pub(super) struct Work(rows: usize, columns: usize) {
        row_prices: [i64; rows],
        column_prices: [i64; columns],
        /// The row that each column is matched with.
        owners: [u32; columns],
        /// The length of the shortest known path to each column, and the column before it on that path.
        lengths: [i64; columns],
        previous: [u32; columns],
        settled: [u8; columns],
    }
}

/// The greatest total `weight` with which each of the `rows` can have one of at least as many `columns`.
pub(super) fn heaviest(
    rows: usize,
    columns: usize,
    weight: impl Fn(usize, usize) -> u32,
    scratch: &mut [u64],
) -> u64 {
    let mut work = Work::carve(scratch, rows, columns);
    work.row_prices.fill(0);
    work.column_prices.fill(0);
    work.owners.fill(NONE);
    for row in 0..rows {
        let mut column = work.path_to_a_free_column(row, &weight) as u32;
        // Each column on the path passes to the owner of the one before it.
        while column != NONE {
            let before = work.previous[column as usize];
            work.owners[column as usize] =
                if before == NONE { row as u32 } else { work.owners[before as usize] };
            column = before;
        }
    }
    let matched = work.owners.iter().enumerate().filter(|(_, owner)| **owner != NONE);
    matched.map(|(column, &owner)| u64::from(weight(owner as usize, column))).sum()
}

impl Work<'_> {
    /// Dijkstra's search from `start`, on costs that the prices keep from being negative. Updates the prices.
    fn path_to_a_free_column(&mut self, start: usize, weight: impl Fn(usize, usize) -> u32) -> usize {
        self.lengths.fill(i64::MAX);
        self.settled.fill(0);
        let (mut row, mut via, mut reach) = (start, NONE, 0);
        let free = loop {
            let mut nearest = (i64::MAX, true, 0);
            for column in (0..self.owners.len()).filter(|&column| self.settled[column] == 0) {
                let cost =
                    -i64::from(weight(row, column)) - self.row_prices[row] - self.column_prices[column];
                if reach + cost < self.lengths[column] {
                    (self.lengths[column], self.previous[column]) = (reach + cost, via);
                }
                // Among equals a free column ends the search at once.
                nearest = nearest.min((self.lengths[column], self.owners[column] != NONE, column));
            }
            let (length, owned, column) = nearest;
            reach = length;
            if !owned {
                break column;
            }
            self.settled[column] = 1;
            (row, via) = (self.owners[column] as usize, column as u32);
        };
        self.row_prices[start] += reach;
        for column in (0..self.owners.len()).filter(|&column| self.settled[column] == 1) {
            let slack = reach - self.lengths[column];
            self.row_prices[self.owners[column] as usize] += slack;
            self.column_prices[column] -= slack;
        }
        free
    }
}
