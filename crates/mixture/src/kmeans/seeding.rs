//! Where a restart begins.
//!
//! Greedy k-means++ draws a few rows in proportion to their squared distance from the nearest centre so far, and
//! makes a centre of the one that lowers the inertia most. It works on a *pool*. A small input is its own pool. A
//! large one is sampled in that same proportion, so a far cluster of a few rows is in the pool when it matters,
//! and is sampled anew whenever the centres have explained most of the pool's inertia.

use skerry_core::{
    Exec, Float, Rows, Shape, Stream, layout,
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
    lloyd::{Lloyd, shape},
};
use crate::weights::draw;

/// The pool's rows in one task.
const CHUNK: usize = 256;
/// The share of a sampled pool's inertia under which it fails to stand for the rows.
const SPENT: f64 = 1.0 / 8.0;

/// The rows of the pool.
const fn capacity(rows: usize, clusters: usize) -> usize {
    min(rows, max(4096, clusters.saturating_mul(16)))
}

/// The candidates for each centre: 2 + ln k (Arthur and Vassilvitskii, 2007), rounded up to fill tiles.
const fn trials(clusters: usize) -> usize {
    round_up(2 + max(clusters, 1).ilog2() as usize * 7 / 10, 4)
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

impl<F: Float> Lloyd<'_, F> {
    /// Starts from rows drawn by weight: one from each k-th of the total.
    pub fn seed_at_random(&mut self, stream: &mut Stream) {
        self.restart(0);
        self.draw_centers(self.options.clusters, stream);
    }

    /// Starts by greedy k-means++, with fewer centres if the distinct rows run out.
    #[inline(never)] // keeps its frame off the stack of the other steps
    pub fn seed_greedily(&mut self, stream: &mut Stream) {
        let (rows, weights, wanted) = (self.rows, self.weights, self.options.clusters);
        self.restart(0);
        self.draw_centers(1, stream);
        while self.kept.clusters < wanted {
            self.scan();
            let mut pool = Pool::<F>::carve(self.buffers.shared, shape(rows), wanted);
            let (squared, whole) = (&*self.buffers.squared, pool.rows.len() == rows.len());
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

    fn draw_centers(&mut self, count: usize, stream: &mut Stream) {
        let (rows, weights) = (self.rows, self.weights);
        let mut centers = self.buffers.centers.chunks_exact_mut(rows.columns());
        let mut put = |row: usize, hits: usize| {
            centers.by_ref().take(hits).for_each(|center| center.copy_from_slice(rows.row(row)));
        };
        if count == 1 && weights.are_equal() {
            put(stream.below(rows.len()), 1);
        } else {
            stratified(rows.len(), |row| weights.at(row), count, stream, put);
        }
        self.kept.clusters = count;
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
        exec: Exec<'_>,
    ) -> &'r [F] {
        const WORTH_SHARING: usize = 1 << 15;
        let (trials, lanes) = (self.candidates.len(), round_up(members, F::WIDE));
        for candidate in self.candidates.iter_mut() {
            let chunk = draw(self.inertias.iter().copied(), stream);
            let masses = self.weights.iter().zip(&*self.squared).skip(chunk * CHUNK).take(CHUNK);
            *candidate =
                self.rows[chunk * CHUNK + draw(masses.map(|(&weight, &squared)| weight * squared), stream)];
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
            dispatch!(wide exec, simd => try_candidates(simd, rows, candidates, panels, now, tried));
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
    let (lanes, zeros) = (panels.len() / rows.columns(), [splat_wide(simd, F::ZERO); TILE]);
    for (number, panel) in panels.chunks_exact(F::WIDE * rows.columns()).enumerate() {
        let now = load_wide(simd, &squared[number * F::WIDE..]);
        for first in (0..candidates.len()).step_by(TILE) {
            let mut tile = [panel; TILE];
            for r in 0..TILE {
                tile[r] = rows.row(candidates[first + r] as usize);
            }
            for (r, distances) in add_squared_gaps(simd, tile, panel, zeros).into_iter().enumerate() {
                store(distances.min(now), &mut tried_squared[(first + r) * lanes + number * F::WIDE..]);
            }
        }
    }
    for (inertia, squared) in tried_inertias.iter_mut().zip(tried_squared.chunks_exact(lanes)) {
        *inertia = dot(simd, squared, weights);
    }
}

/// Draws a row from each of `count` equal shares of the total mass, unless that is 0. Tells `take` each row that
/// was drawn, in order, and how often.
fn stratified<F: Float>(
    rows: usize,
    mass: impl Fn(usize) -> F,
    count: usize,
    stream: &mut Stream,
    mut take: impl FnMut(usize, usize),
) {
    let total = (0..rows).map(|row| mass(row).as_f64()).sum::<f64>();
    let mut point = |share: usize| (share as f64 + stream.unit::<f64>()) * (total / count as f64);
    let (mut drawn, mut next, mut passed) = (0, point(0), 0.0);
    for row in 0..rows {
        passed += mass(row).as_f64();
        let before = drawn;
        // The second test gives the last row with mass any point that rounding put past the total.
        while (next < passed || passed == total) && drawn < count && total > 0.0 {
            drawn += 1;
            next = point(drawn);
        }
        if drawn > before {
            take(row, drawn - before);
        }
    }
}
