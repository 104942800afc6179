//! Which distances differ only by rounding.

use skerry_core::{Float, Rows};

use crate::Metric;

/// No more than this share of a distance is put down to rounding, however coarse the coordinates are.
const MOST: f64 = 1.0 / 256.0;
/// What reading and converting the coordinates can add to the difference of two distances, in epsilons of a
/// row's size: half of one for each of two roundings in each of four rows.
const ROUNDINGS: f64 = 4.0;
/// The last bits that whole numbers and binary fractions leave 0, and rounded values seldom do.
const SPARE_BITS: u32 = 4;

/// How far rounding the coordinates can move the distances around a row.
///
/// Decimal data is full of equal distances, which binary floats make unequal, and differently in each unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounding<F>(pub F);

impl<F: Float> Rounding<F> {
    /// The greatest distance that counts as equal to `distance`.
    #[inline(always)]
    pub fn widen(self, distance: F) -> F {
        // Three quarters of the digits survive the arithmetic, and most earlier steps, such as centring.
        let share = F::of(if size_of::<F>() == size_of::<f32>() { 6.4e-6 } else { 1.8e-12 });
        distance + (self.0 + share * distance).min(F::of(MOST) * distance)
    }

    /// Whether `distance` is greater than `other` by more than rounding.
    #[inline(always)]
    pub fn exceeds(self, distance: F, other: F) -> bool {
        distance > self.widen(other)
    }
}

/// Writes the [`Rounding`] of each of the `rows`.
pub(crate) fn measure<F: Float>(metric: Metric, rows: Rows<'_, F>, roundings: &mut [F]) {
    let unit = F::of(ROUNDINGS) * F::EPSILON;
    roundings.fill(if let Metric::Haversine = metric { unit } else { F::ZERO });
    if !metric.grows_with_coordinates() {
        return;
    }
    // A constant column is rounded alike in every row, and one whose values all end in zeros is not rounded at all.
    let spare = (F::EPSILON.as_f64() / f64::EPSILON) as u64 * (1 << SPARE_BITS) - 1;
    let is_rounded = |&column: &usize| {
        rows.iter().any(|row| row[column] != rows.row(0)[column])
            && rows.iter().any(|row| row[column].as_f64().to_bits() & spare != 0)
    };
    for column in (0..rows.columns()).filter(is_rounded) {
        roundings.iter_mut().zip(rows.iter()).for_each(|(sum, row)| *sum += unit * row[column].abs());
    }
}

/// Chooses the earliest row among those whose distances are least, but for rounding.
#[derive(Clone, Copy)]
pub(crate) struct Ties<'a, F> {
    roundings: &'a [F],
    /// The greatest of them, which rules out most rows without a look at their own.
    pub coarsest: Rounding<F>,
}

/// A row that waits, the distance that it was offered, and its place among those that wait.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<F> {
    pub row: u32,
    pub distance: F,
    pub place: usize,
}

impl<'a, F: Float> Ties<'a, F> {
    pub fn new(roundings: &'a [F], coarsest: F) -> Self {
        Self { roundings, coarsest: Rounding(coarsest) }
    }

    #[inline(always)]
    pub fn rounding(&self, row: u32) -> Rounding<F> {
        Rounding(self.roundings[row as usize])
    }

    /// The place of the choice among `first` and the `others`.
    #[inline(always)]
    pub fn choose(&self, first: Candidate<F>, others: impl Iterator<Item = Candidate<F>>) -> usize {
        let (mut least, mut best, mut limit) = (first, first, self.coarsest.widen(first.distance));
        for next in others {
            if next.distance > limit {
                continue;
            }
            if next.distance < least.distance {
                (least, limit) = (next, self.coarsest.widen(next.distance));
                if next.row < best.row || best.distance > limit || !self.are_tied(best, least) {
                    best = next;
                }
            } else if next.row < best.row && self.are_tied(next, least) {
                best = next;
            }
        }
        best.place
    }

    #[inline(always)]
    fn are_tied(&self, upper: Candidate<F>, lower: Candidate<F>) -> bool {
        let is_within = |row| !self.rounding(row).exceeds(upper.distance, lower.distance);
        upper.distance == lower.distance || is_within(upper.row) || is_within(lower.row)
    }
}
