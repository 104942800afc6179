//! Small inputs, in one float and one byte a row.
//!
//! Rows are labelled by Hamerly's algorithm (2010), with his two bounds kept as their difference. A row's *margin*
//! is at most how much nearer it is to its own centre than to any other. When centres move, the triangle inequality
//! narrows it by as much, and a row is searched again only once it has none left. Margins leave room for rounding,
//! so the labels are those of a search of every row.

use skerry_core::{
    Exec, Float, Known, Rows, Shape, Stream,
    bytemuck::cast_slice_mut,
    layout,
    scope::{Branch, branch, pruned},
    scratch::product,
};
use skerry_kernels::{
    dispatch,
    distance::{NARROW, squared_distance},
    nearest::two_nearest,
    simd::unrolled,
};

use super::{
    KMeans,
    batches::InertiaTrend,
    estimate::RoundingBound,
    lloyd::{Engine, Lloyd},
    seeding::{CHUNK, draw_member, trials},
    sums::PART_ROWS,
};
use crate::{order, weights::Weights};

/// Inputs that [are small](KMeans::is_small).
pub(super) const SMALL: Branch = branch("k-means of small inputs");

/// The most clusters.
const FEW: usize = 16;
/// The most rows × columns × clusters. On more, a processor with vectors gains from the large engine's panels.
const MOST_TERMS: usize = 1 << 16;
/// The candidates for each centre.
const TRIALS: usize = trials(FEW);

layout! {
    pub(super) struct Small<F>(columns: usize, clusters: usize) {
        /// The centres as they were at the last search.
        searched: [F; clusters, columns],
    }
}

impl KMeans {
    /// Whether an input is small: in few clusters, narrow, and not worth sharing among workers.
    pub(super) const fn is_small(&self, Shape { rows, columns, .. }: Shape) -> bool {
        let is_short = rows <= PART_ROWS && product(&[rows, columns, self.clusters]) <= MOST_TERMS;
        self.batch.is_none() && self.clusters <= FEW && columns <= NARROW && is_short
    }
}

impl<'a, F: Float> Engine<'a, F> for Small<'a, F> {
    type Label = u8;
    type Total = F;

    #[inline(always)]
    fn new(words: &'a mut [u64], options: &KMeans, shape: Shape, _: usize) -> Self {
        Self::carve(words, shape.columns, options.clusters)
    }

    #[inline(never)]
    fn add_greedy_centers(lloyd: &mut Lloyd<'a, F, Self, impl Known>, stream: &mut Stream) {
        let (rows, weights) = (lloyd.rows(), lloyd.weights());
        // Bit t of a row's label says whether candidate t is nearer to it than any centre is.
        let (mut winner, mut inertias, mut list) = (0, [F::ZERO; PART_ROWS / CHUNK], [0; CHUNK]);
        lloyd.labels.fill(1 << winner);
        while lloyd.kept.clusters < lloyd.options.clusters {
            let (newest, squared) = (lloyd.kept.clusters - 1, &mut lloyd.buffers.squared[..rows.len()]);
            let center = &lloyd.buffers.centers[newest * rows.columns()..][..rows.columns()];
            let nearer = &mut lloyd.labels[..rows.len()];
            for (chunk, squared) in squared.chunks_mut(CHUNK).enumerate() {
                let (first, nearer) = (chunk * CHUNK, &nearer[chunk * CHUNK..][..squared.len()]);
                let listed = list_where(&mut list, squared.len(), |row| nearer[row] & (1 << winner) != 0);
                dispatch!(lloyd.exec, simd => for row in listed.iter().map(|&row| usize::from(row)) {
                    squared[row] = squared_distance(simd, rows.row(first + row), center);
                });
                inertias[chunk] =
                    (first..).zip(squared).map(|(row, squared)| weights.at(row) * *squared).sum();
            }
            if inertias.iter().all(|&inertia| inertia == F::ZERO) {
                return;
            }
            let mut candidates = [&[][..]; TRIALS];
            for candidate in &mut candidates {
                let mass = |row: usize| weights.at(row) * squared[row];
                *candidate = rows.row(draw_member(&inertias, rows.len(), mass, stream));
            }
            let tried =
                dispatch!(lloyd.exec, _simd => try_candidates(candidates, rows, weights, squared, nearer));
            winner = (0..TRIALS).fold(0, |best, trial| if tried[trial] < tried[best] { trial } else { best });
            lloyd.add_center(candidates[winner]);
        }
    }

    #[inline(never)]
    fn relabel(lloyd: &mut Lloyd<'a, F, Self, impl Known>, updates_sums: bool) -> bool {
        let (rows, weights, exec) = (lloyd.rows(), lloyd.weights(), lloyd.exec);
        let (columns, slack) = (rows.columns(), RoundingBound::new(rows.columns()));
        let centers = &lloyd.buffers.centers[..lloyd.kept.clusters * columns];
        let searched = &mut lloyd.engine.searched[..centers.len()];
        let mut moves = [F::ZERO; FEW];
        if core::mem::replace(&mut lloyd.kept.bounds, lloyd.options.bounds) {
            for (cluster, center) in centers.chunks_exact(columns).enumerate() {
                let squared =
                    dispatch!(exec, simd => squared_distance(simd, center, &searched[cluster * columns..]));
                moves[cluster] = root_above(slack.widen(squared)) * slack.grow;
            }
        } else {
            lloyd.buffers.squared.fill(F::ZERO);
        }
        searched.copy_from_slice(centers);
        let losses = losses(&moves);

        let (mut unchanged, mut list) = (true, [0; CHUNK]);
        for (chunk, margins) in lloyd.buffers.squared.chunks_mut(CHUNK).enumerate() {
            let (first, len) = (chunk * CHUNK, margins.len());
            let (rows, labels) = (rows.slice(first..first + len), &mut lloyd.labels[first..][..len]);
            let listed = list_where(&mut list, len, |row| {
                margins[row] = margins[row] * slack.shrink - losses[usize::from(labels[row]) % FEW];
                margins[row] <= F::ZERO
            });
            search(rows, listed, centers, labels, margins, exec, &mut |row, before, now| {
                unchanged = false;
                if updates_sums {
                    let (row, weight) = (exec.known_rows(rows).row(row), weights.known(exec).at(first + row));
                    for (cluster, sign) in [(now, 1), (before, -1)] {
                        lloyd.sums.add(cluster, row, &centers[cluster * row.len()..], weight, sign);
                    }
                }
            });
        }
        unchanged
    }

    #[inline(never)]
    fn add_rows(lloyd: &mut Lloyd<'a, F, Self, impl Known>) {
        let (rows, weights) = (lloyd.rows(), lloyd.weights());
        let (centers, mut sums) = (&*lloyd.buffers.centers, lloyd.sums.reborrow());
        dispatch!(lloyd.exec, _simd => for (row, &label) in lloyd.labels.iter().enumerate() {
            let center = &centers[usize::from(label) * rows.columns()..];
            sums.add(label.into(), rows.row(row), center, weights.at(row), 1);
        });
    }

    fn renumber(lloyd: &mut Lloyd<'a, F, Self, impl Known>) {
        let (columns, clusters) = (lloyd.rows().columns(), lloyd.kept.clusters);
        order::permute(lloyd.engine.searched, columns, &lloyd.buffers.order[..clusters], lloyd.sums.gaps);
    }

    fn learn_batch(
        _: &mut Lloyd<'a, F, Self, impl Known>,
        _: usize,
        _: &mut InertiaTrend<F>,
        _: &Stream,
    ) -> bool {
        pruned() // an input in batches is never small
    }
}

/// The numbers under `len` that are `wanted`, found without a branch to guess.
#[inline(always)]
fn list_where(list: &mut [u8; CHUNK], len: usize, mut wanted: impl FnMut(usize) -> bool) -> &[u8] {
    let mut listed = 0;
    for number in 0..len {
        list[listed % CHUNK] = number as u8;
        listed += usize::from(wanted(number));
    }
    &list[..listed]
}

/// The inertia with each candidate as one more centre. Notes which of them are `nearer` to each row than it has been.
#[inline(always)]
fn try_candidates<F: Float>(
    candidates: [&[F]; TRIALS],
    rows: Rows<'_, F>,
    weights: Weights<'_, F>,
    squared: &[F],
    nearer: &mut [u8],
) -> [F; TRIALS] {
    // Column by column, so that a vector holds every candidate.
    let mut columns = [[F::ZERO; TRIALS]; NARROW];
    for (trial, candidate) in candidates.iter().enumerate() {
        columns.iter_mut().zip(*candidate).for_each(|(column, &value)| column[trial] = value);
    }
    let mut inertias = [F::ZERO; TRIALS];
    for (row, (&now, nearer)) in squared.iter().zip(nearer).enumerate() {
        let (weight, mut tried, mut bits) = (weights.at(row), [F::ZERO; TRIALS], 0);
        for (&value, column) in rows.row(row).iter().zip(&columns) {
            unrolled(
                TRIALS,
                #[inline(always)]
                |t| tried[t] += (value - column[t]) * (value - column[t]),
            );
        }
        unrolled(
            TRIALS,
            #[inline(always)]
            |t| {
                inertias[t] += weight * if tried[t] < now { tried[t] } else { now };
                bits |= u8::from(tried[t] < now) << t;
            },
        );
        *nearer = bits;
    }
    inertias
}

/// Finds the label and the margin of each `listed` row, and tells of each row that `moves`, from and to which cluster.
#[inline(never)]
fn search<F: Float>(
    rows: Rows<'_, F>,
    listed: &[u8],
    centers: &[F],
    labels: &mut [u8],
    margins: &mut [F],
    exec: Exec<'_, impl Known>,
    moves: &mut dyn FnMut(usize, usize, usize),
) {
    let (rows, margins) = (exec.known_rows(rows), &mut margins[..labels.len()]);
    let slack = RoundingBound::new(rows.columns());
    dispatch!(wide exec, simd => two_nearest(simd, rows, listed, centers, #[inline(always)] |row, nearest, [least, second]| {
        // √b − √a = (b − a) / (√a + √b), and √a + √b ≤ √(2a + 2b).
        let (own, other) = (slack.widen(least), second * slack.shrink);
        margins[row] = (other - own) / root_above((own + other) * F::of(2.0));
        if usize::from(labels[row]) != nearest {
            moves(row, core::mem::replace(&mut labels[row], nearest as u8).into(), nearest);
        }
    }));
}

/// What the rows of each cluster lose of their margin: the move of its centre, and the largest of the others.
fn losses<F: Float>(moves: &[F; FEW]) -> [F; FEW] {
    let (mut largest, mut second) = (F::ZERO, F::ZERO);
    for &moved in moves {
        if moved > second {
            (largest, second) = if moved > largest { (moved, largest) } else { (largest, moved) };
        }
    }
    moves.map(|moved| moved + if moved == largest { second } else { largest })
}

/// The square root, or up to 7% more, but for rounding: halving a float's bits follows the root's tangents at the
/// powers of 4. A chip takes the exact root in software.
#[inline(always)]
fn root_above<F: Float>(value: F) -> F {
    let mut pair = [value, F::ONE];
    if size_of::<F>() == 4 {
        let bits = cast_slice_mut::<F, u32>(&mut pair);
        bits[0] = (bits[0] + bits[1]) / 2;
    } else {
        let bits = cast_slice_mut::<F, u64>(&mut pair);
        bits[0] = (bits[0] + bits[1]) / 2;
    }
    pair[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots_are_close_from_above<F: Float>() {
        let values = core::iter::successors(Some(F::TINY), |&value| Some(value * F::of(1.07)));
        for value in values.take_while(|value| value.is_finite()) {
            let ratio = root_above(value) / value.sqrt();
            assert!(F::ONE - F::of(2.0) * F::EPSILON <= ratio && ratio < F::of(1.07), "{value:?}");
        }
    }

    #[test]
    fn roots_are_close_from_above_in_both_floats() {
        roots_are_close_from_above::<f32>();
        roots_are_close_from_above::<f64>();
    }
}
