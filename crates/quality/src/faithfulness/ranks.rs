//! All the rows as seen from one of them, in one space. Ranks are counted, so nothing is sorted.

use skerry_core::{__private::Norm, Float, Rows, layout, scratch::round_up};
use skerry_kernels::simd::*;
use skerry_neighbors::__private::Keys;

layout! {
    pub(super) struct RankingWords<F>(rows: usize, k: usize) {
        keys: [F; round_up(rows, F::WIDE)],
        nearest: [u32; k],
    }
}

/// The rows in the order of their distance from one of them, and of their numbers among equals.
pub(super) struct Ranking<'a, F> {
    /// Each row's key, which orders as its distance does; infinite for the row itself.
    keys: &'a [F],
    /// The first `k` in that order.
    pub nearest: &'a [u32],
}

impl<'a, F: Float> Ranking<'a, F> {
    /// The ranking from `row` of `rows`, which are packed in `panels` and number more than `k`.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        norm: Norm,
        rows: Rows<'_, F>,
        panels: &[F],
        row: u32,
        k: usize,
        words: &'a mut [u64],
    ) -> Self {
        let RankingWords { keys, nearest } = RankingWords::<F>::carve(words, rows.len(), k);
        for (keys, panel) in keys.chunks_exact_mut(F::WIDE).zip(panels.chunks_exact(F::WIDE * rows.columns()))
        {
            store(norm.panel_keys(simd, rows.row(row as usize), panel), keys);
        }
        keys[rows.len()..].fill(F::INFINITY);
        keys[row as usize] = F::INFINITY;

        // Until k rows are found, the row itself stands in as the farthest.
        nearest.fill(row);
        for (number, chunk) in keys.chunks_exact(F::WIDE).enumerate() {
            for lane in set_bits(load_wide(simd, chunk).simd_lt(keys[nearest[k - 1] as usize]).to_bitmask()) {
                let place = nearest.partition_point(|&other| keys[other as usize] <= chunk[lane]);
                if place < k {
                    nearest.copy_within(place..k - 1, place + 1);
                    nearest[place] = (number * F::WIDE + lane) as u32;
                }
            }
        }
        Self { keys, nearest }
    }

    /// How many of the `others` rank past the nearest, and by how many places in all.
    #[inline(always)]
    pub fn excess(&self, others: &[u32]) -> (usize, u64) {
        let (mut count, mut excess) = (0, 0);
        for &other in others {
            if !self.nearest.contains(&other) {
                let ((earlier, later), key) = (self.keys.split_at(other as usize), self.keys[other as usize]);
                // Wrapping additions cannot wrap here, and let the loops vectorise in every build.
                let mut rank = 1u32;
                for &earlier in earlier {
                    rank = rank.wrapping_add(u32::from(earlier <= key));
                }
                for &later in later {
                    rank = rank.wrapping_add(u32::from(later < key));
                }
                count += 1;
                excess += u64::from(rank) - self.nearest.len() as u64;
            }
        }
        (count, excess)
    }
}
