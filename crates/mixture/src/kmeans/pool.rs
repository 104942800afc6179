//! Greedy k-means++ on a large input.
//!
//! It works on a *pool*. Up to a few thousand rows are their own pool. More are sampled in proportion to their
//! squared distance from the centres so far, so a far cluster of a few rows is in the pool when it matters, and are
//! sampled anew whenever the centres have explained most of the pool's inertia.

use skerry_core::{
    Exec, Float, Known, Rows, Shape, Stream, layout,
    scope::{Branch, branch},
    scratch::{max, min, round_up},
};
use skerry_kernels::{
    dispatch,
    distance::dot,
    simd::*,
    tile::{add_squared_gaps, panels_len, put_row},
};

use super::{
    estimate::TILE,
    large::Large,
    lloyd::{Lloyd, shape},
    seeding::{CHUNK, draw_member, stratified, trials},
};

/// A pool that is a sample of the rows.
pub(super) const SAMPLED_POOL: Branch = branch("k-means++ on a sample");

/// The share of a sampled pool's inertia under which it fails to stand for the rows.
pub(super) const SPENT: f64 = 1.0 / 8.0;

/// The rows of the pool.
pub(super) const fn capacity(rows: usize, clusters: usize) -> usize {
    min(rows, max(4096, clusters.saturating_mul(16)))
}

layout! {
    pub(super) struct Pool<F>(shape: Shape, clusters: usize) {
        panels: [F; panels_len::<F>(capacity(shape.rows, clusters), shape.columns)],
        rows: [u32; capacity(shape.rows, clusters)],
        /// What each member stands for; 0 past the last.
        weights: [F; round_up(capacity(shape.rows, clusters), F::WIDE)],
        /// Each member's squared distance to the nearest centre.
        squared: [F; round_up(capacity(shape.rows, clusters), F::WIDE)],
        /// The inertia of each chunk of members.
        inertias: [F; capacity(shape.rows, clusters).div_ceil(CHUNK)],
        candidates: [u32; trials(clusters)],
        /// For each chunk and candidate, what `squared` and `inertias` would become.
        tried_squared: [F; round_up(capacity(shape.rows, clusters), F::WIDE), trials(clusters)],
        tried_inertias: [F; capacity(shape.rows, clusters).div_ceil(CHUNK), trials(clusters)],
    }
}

impl<'a, F: Float, K: Known> Lloyd<'a, F, Large<'a, F>, K> {
    /// Adds centres to the first, until there are enough or the distinct rows run out.
    #[inline(never)] // keeps its frame off the stack of the other steps
    pub fn add_centers_from_pools(&mut self, stream: &mut Stream) {
        let (rows, weights, wanted) = (self.rows(), self.weights(), self.options.clusters);
        while self.kept.clusters < wanted {
            self.scan();
            let mut pool = Pool::<F>::carve(self.engine.shared, shape(rows), wanted);
            let whole = !self.exec.reaches::<SAMPLED_POOL>() || pool.rows.len() == rows.len();
            let squared = &*self.buffers.squared;
            let mut members = 0;
            let size = pool.rows.len();
            let mut add = |row: usize, weight: F| {
                (pool.rows[members], pool.weights[members]) = (row as u32, weight);
                members += 1;
            };
            if whole {
                (0..rows.len()).for_each(|row| add(row, weights.at(row)));
            } else {
                let mass = |row: usize| weights.at(row) * squared[row];
                stratified(rows.len(), mass, size, stream, |row, hits| {
                    add(row, F::of_usize(hits) / F::of_usize(size) / squared[row].max(F::TINY));
                });
            }
            pool.fill(members, rows, squared);

            let (before, spent) =
                (self.kept.clusters, if whole { F::ZERO } else { pool.inertia() * F::of(SPENT) });
            while self.kept.clusters < wanted && pool.inertia() > spent {
                let center = pool.next_center(members, rows, stream, self.exec);
                self.buffers.centers[self.kept.clusters * center.len()..][..center.len()]
                    .copy_from_slice(center);
                self.kept.clusters += 1;
            }
            if whole || self.kept.clusters == before {
                return;
            }
        }
    }
}

impl<F: Float> Pool<'_, F> {
    /// Fetches the first `members`, whose rows and weights are set.
    fn fill(&mut self, members: usize, rows: Rows<'_, F>, squared: &[F]) {
        self.panels[members / F::WIDE * F::WIDE * rows.columns()..].fill(F::ZERO);
        self.weights[members..].fill(F::ZERO);
        self.squared[members..].fill(F::ZERO);
        self.inertias.fill(F::ZERO);
        for (member, &row) in self.rows[..members].iter().enumerate() {
            put_row(self.panels, member, rows.row(row as usize));
            self.squared[member] = squared[row as usize];
            self.inertias[member / CHUNK] += self.weights[member] * self.squared[member];
        }
    }

    fn inertia(&self) -> F {
        self.inertias.iter().sum()
    }

    /// The best of a few candidates, which the pool then counts as a centre. The inertia must be above 0.
    fn next_center<'r>(
        &mut self,
        members: usize,
        rows: Rows<'r, F>,
        stream: &mut Stream,
        exec: Exec<'_, impl Known>,
    ) -> &'r [F] {
        const WORTH_SHARING: usize = 1 << 15;
        let (trials, lanes) = (self.candidates.len(), round_up(members, F::WIDE));
        for candidate in self.candidates.iter_mut() {
            let mass = |member: usize| self.weights[member] * self.squared[member];
            *candidate = self.rows[draw_member(self.inertias, members, mass, stream)];
        }

        let (candidates, panels) = (&*self.candidates, &self.panels[..lanes * rows.columns()]);
        let now = self.squared.chunks(CHUNK).zip(self.weights.chunks(CHUNK));
        let tried = self.tried_squared[..lanes * trials].chunks_mut(CHUNK * trials);
        let tasks = panels
            .chunks(CHUNK * rows.columns())
            .zip(now)
            .zip(tried.zip(self.tried_inertias.chunks_mut(trials)));
        let exec = if panels.len() < WORTH_SHARING { exec.alone() } else { exec };
        exec.for_each(tasks, |((panels, now), tried)| {
            dispatch!(wide exec, simd => try_candidates(simd, exec.known_rows(rows), candidates, panels, now, tried));
        });

        let tried_inertias = self.tried_inertias.chunks(trials).take(members.div_ceil(CHUNK));
        let mut best = (F::INFINITY, 0);
        for trial in 0..trials {
            let inertia = tried_inertias.clone().map(|inertias| inertias[trial]).sum();
            best = if inertia < best.0 { (inertia, trial) } else { best };
        }
        let tried = self.tried_squared.chunks(CHUNK * trials).zip(tried_inertias);
        for ((squared, inertia), tried) in
            self.squared[..lanes].chunks_mut(CHUNK).zip(&mut *self.inertias).zip(tried)
        {
            squared.copy_from_slice(&tried.0[best.1 * squared.len()..][..squared.len()]);
            *inertia = tried.1[best.1];
        }
        rows.row(candidates[best.1] as usize)
    }
}

/// Writes what a chunk's squared distances and inertia would become with each candidate as a centre.
#[inline(always)]
fn try_candidates<F: Float, S: Simd>(
    simd: S,
    rows: Rows<'_, F>,
    candidates: &[u32],
    panels: &[F],
    (squared, weights): (&[F], &[F]),
    (tried_squared, tried_inertias): (&mut [F], &mut [F]),
) {
    let lanes = panels.len() / rows.columns();
    for (number, panel) in panels.chunks_exact(F::WIDE * rows.columns()).enumerate() {
        let (now, tried) =
            (load_wide(simd, &squared[number * F::WIDE..]), &mut tried_squared[number * F::WIDE..]);
        let doubled = if has_wide_registers(simd) { candidates.len() / (2 * TILE) * (2 * TILE) } else { 0 };
        for first in (0..doubled).step_by(2 * TILE) {
            try_tile::<F, S, { 2 * TILE }>(
                simd,
                (rows, &candidates[first..]),
                (panel, now),
                &mut tried[first * lanes..],
                lanes,
            );
        }
        for first in (doubled..candidates.len()).step_by(TILE) {
            try_tile::<F, S, TILE>(
                simd,
                (rows, &candidates[first..]),
                (panel, now),
                &mut tried[first * lanes..],
                lanes,
            );
        }
    }
    for (inertia, squared) in tried_inertias.iter_mut().zip(tried_squared.chunks_exact(lanes)) {
        *inertia = dot(simd, squared, weights);
    }
}

/// The same for the first `R` candidates and one panel, written `stride` apart.
#[inline(always)]
fn try_tile<F: Float, S: Simd, const R: usize>(
    simd: S,
    (rows, candidates): (Rows<'_, F>, &[u32]),
    (panel, now): (&[F], Wide<F, S>),
    tried: &mut [F],
    stride: usize,
) {
    let mut tile = [panel; R];
    for r in 0..R {
        tile[r] = rows.row(candidates[r] as usize);
    }
    for (r, distances) in
        add_squared_gaps(simd, tile, panel, [splat_wide(simd, F::ZERO); R]).into_iter().enumerate()
    {
        store(distances.min(now), &mut tried[r * stride..]);
    }
}
