//! Where a restart begins.
//!
//! Greedy k-means++ draws a few rows in proportion to their squared distance from the nearest centre so far, and
//! makes a centre of the one that lowers the inertia most.

use skerry_core::{
    Float, Known, Rows, Stream,
    scope::{Branch, branch, pruned},
    scratch::{max, round_up},
};

use super::{
    Seeding,
    cosine::directions,
    lloyd::{Engine, Lloyd},
};
use crate::weights::{draw, draw_out_of};

/// [`Seeding::PlusPlus`].
pub(super) const PLUS_PLUS: Branch = branch("k-means++");
/// [`Seeding::Random`].
pub(super) const RANDOM: Branch = branch("random seeding");

/// The rows whose inertia is added up together, so that a draw need not go through them all.
pub(super) const CHUNK: usize = 256;

/// The candidates for each centre: 2 + ln k (Arthur and Vassilvitskii, 2007), rounded up to fill tiles.
pub(super) const fn trials(clusters: usize) -> usize {
    round_up(2 + max(clusters, 1).ilog2() as usize * 7 / 10, 4)
}

impl<'a, F: Float, E: Engine<'a, F>, K: Known> Lloyd<'a, F, E, K> {
    /// Begins a restart, at the given `start` if there is one.
    pub fn seed(&mut self, start: Option<Rows<'_, F>>, stream: &mut Stream) {
        self.restart(0);
        match (start, self.options.seeding) {
            (Some(start), _) if self.is_cosine() => {
                directions(start, self.buffers.centers);
                self.restart(start.len());
            }
            (Some(start), _) => self.exec.known_rows(start).iter().for_each(|center| self.add_center(center)),
            (None, Seeding::PlusPlus) if self.exec.reaches::<PLUS_PLUS>() => {
                self.draw_centers(1, stream);
                E::add_greedy_centers(self, stream);
            }
            (None, Seeding::Random) if self.exec.reaches::<RANDOM>() => {
                self.draw_centers(self.options.clusters, stream);
            }
            _ => pruned(),
        }
    }

    /// Adds rows drawn by weight: one from each of `count` shares of the total.
    #[inline(always)]
    fn draw_centers(&mut self, count: usize, stream: &mut Stream) {
        let (rows, weights) = (self.rows(), self.weights());
        let mut put = |row: usize, hits: usize| (0..hits).for_each(|_| self.add_center(rows.row(row)));
        if count == 1 && weights.are_equal() {
            put(stream.below(rows.len()), 1);
        } else {
            stratified(rows.len(), |row| weights.at(row), count, stream, put);
        }
    }
}

/// One of so many `members`, drawn in proportion to its `mass`, given the total of each [`CHUNK`] of them.
pub(super) fn draw_member<F: Float>(
    totals: &[F],
    members: usize,
    mass: impl Fn(usize) -> F,
    stream: &mut Stream,
) -> usize {
    let chunk = draw(totals.iter().copied(), stream);
    let first = chunk * CHUNK;
    first + draw_out_of(totals[chunk], (first..members.min(first + CHUNK)).map(mass), stream)
}

/// Draws a row from each of `count` equal shares of the total mass, unless that is 0. Tells `take` each row that
/// was drawn, in order, and how often.
pub(super) fn stratified<F: Float>(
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
