//! Complete and average linkage between clusters, from the rows that they hold.
//!
//! Neither is ever less than the distance between the two centroids, so boxes over those rule out most clusters
//! (Yu, Wang, Gu, Dhulipala and Shun, 2021).

use skerry_core::{
    Exec, Float, Known, Rows, layout,
    scope::{Branch, branch},
};
use skerry_kernels::{
    dispatch,
    simd::*,
    tile::{GAP_ROWS, add_squared_gaps, put_row},
};

use crate::Method;

pub(crate) const MEMBERS: Branch = branch("linkage from the rows of clusters");

/// In more columns, centroids rule out too little.
pub(crate) const MOST_COLUMNS: usize = 8;

/// The rows that meet a panel together. Their sum stays short enough for an `f32`.
const RUN: usize = 128;

layout! {
    /// Each cluster's rows, as a list that starts with the one that it goes by.
    pub(crate) struct Lists(rows: usize) {
        next: [u32; rows],
        last: [u32; rows],
        sizes: [u32; rows],
        /// How many rows of the list are measured: all, or the first if the rest are its copies.
        measured: [u32; rows],
    }
}

pub(crate) struct Members<'a, F> {
    pub lists: Lists<'a>,
    pub rows: Rows<'a, F>,
    pub method: Method,
}

impl<F: Float> Members<'_, F> {
    /// Makes each row a cluster.
    pub fn start(&mut self) {
        self.lists.last.iter_mut().zip(0..).for_each(|(last, row)| *last = row);
        self.lists.next.fill(0);
        self.lists.sizes.fill(1);
        self.lists.measured.fill(1);
    }

    pub fn merge(&mut self, kept: u32, absorbed: u32) {
        let (Lists { next, last, sizes, measured }, kept, other) =
            (&mut self.lists, kept as usize, absorbed as usize);
        (next[last[kept] as usize], last[kept]) = (absorbed, last[other]);
        sizes[kept] += core::mem::take(&mut sizes[other]);
        if measured[kept] > 1 || measured[other] > 1 || self.rows.row(kept) != self.rows.row(other) {
            measured[kept] = sizes[kept];
        }
    }

    /// The rows of `cluster`: none once it is absorbed.
    #[inline(always)]
    pub fn size(&self, cluster: u32) -> usize {
        self.lists.sizes[cluster as usize] as usize
    }

    /// The rows that stand for `cluster` in a linkage.
    #[inline(always)]
    pub fn measured(&self, cluster: u32) -> usize {
        self.lists.measured[cluster as usize] as usize
    }

    /// The mean of the rows of `cluster` less its first row, which keeps the digits of rows that are far from 0.
    pub fn mean_offset(&self, cluster: u32) -> [f64; MOST_COLUMNS] {
        let (first, mut row, mut sums) = (self.rows.row(cluster as usize), cluster, [0.0; MOST_COLUMNS]);
        for _ in 1..self.measured(cluster) {
            row = self.lists.next[row as usize];
            for ((sum, value), first) in sums.iter_mut().zip(self.rows.row(row as usize)).zip(first) {
                *sum += value.as_f64() - first.as_f64();
            }
        }
        sums.map(|sum| sum / self.measured(cluster) as f64)
    }

    /// The squared linkage between two clusters. Where that is `limit` or more, it may be any such number.
    #[inline(never)]
    pub fn key(&self, [a, b]: [u32; 2], limit: F, exec: Exec<'_, impl Known>) -> F {
        let (small, large) = if (self.measured(a), a) < (self.measured(b), b) { (a, b) } else { (b, a) };
        dispatch!(wide exec, simd => match self.method {
            Method::Complete => {
                let mut farthest = F::ZERO;
                self.fold(simd, [small, large], #[inline(always)] |all, squared| all.max(squared), #[inline(always)] |lanes| {
                    farthest = farthest.max(lanes.reduce_max());
                    farthest < limit
                });
                farthest
            }
            _ => {
                let mut sum = 0.0;
                self.fold(simd, [small, large], #[inline(always)] |all, squared| all + squared.sqrt(), #[inline(always)] |lanes| {
                    sum += lanes.reduce_sum().as_f64();
                    true
                });
                let mean = sum / (self.measured(a) as f64 * self.measured(b) as f64);
                F::of(mean * mean)
            }
        })
    }

    /// Lets `combine` fold the squared distances from each run of rows of `small` to each panel of rows of `large`.
    /// `take` gets each outcome, with 0 in the spare lanes, and says whether to go on.
    #[inline(always)]
    fn fold<S: Simd>(
        &self,
        simd: S,
        [small, large]: [u32; 2],
        combine: impl Fn(Wide<F, S>, Wide<F, S>) -> Wide<F, S>,
        mut take: impl FnMut(Wide<F, S>) -> bool,
    ) {
        let (mut panel, mut run) = ([F::ZERO; MOST_COLUMNS * 16], [0; RUN]);
        let (panel, zero) = (&mut panel[..self.rows.columns() * F::WIDE], splat_wide(simd, F::ZERO));
        let follow = |row: &mut u32| core::mem::replace(row, self.lists.next[*row as usize]);
        let (row, mut next_small) = (|row: u32| self.rows.row(row as usize), small);
        for first in (0..self.measured(small)).step_by(RUN) {
            let (run, mut next_large) = (&mut run[..RUN.min(self.measured(small) - first)], large);
            run.fill_with(|| follow(&mut next_small));
            let (tiles, rest) = run.as_chunks::<GAP_ROWS>();
            for first in (0..self.measured(large)).step_by(F::WIDE) {
                let (lanes, mut all) = (F::WIDE.min(self.measured(large) - first), zero);
                for lane in 0..lanes {
                    put_row(panel, lane, row(follow(&mut next_large)));
                }
                for tile in tiles {
                    let mut rows = [&[][..]; GAP_ROWS];
                    (0..GAP_ROWS).for_each(|at| rows[at] = row(tile[at]));
                    for squared in add_squared_gaps(simd, rows, panel, [zero; GAP_ROWS]) {
                        all = combine(all, squared);
                    }
                }
                for &one in rest {
                    all = combine(all, add_squared_gaps(simd, [row(one)], panel, [zero])[0]);
                }
                if !take(lane_numbers::<F, S, Wide<F, S>>(simd).simd_lt(F::of_usize(lanes)).select(all, zero))
                {
                    return;
                }
            }
        }
    }
}
