//! Small inputs, in one float and one byte a row.
//!
//! Rows are labelled by Hamerly's algorithm (2010), with his two bounds kept as their difference. A row's *margin*
//! is at most how much nearer it is to its own centre than to any other. When centres move, the triangle inequality
//! narrows it by as much, and a row is searched again only once it has none left. Margins leave room for rounding,
//! so the labels are those of a search of every row.

use skerry_core::{
    Float, Known, Shape, Stream,
    bytemuck::cast_slice_mut,
    layout,
    scope::{Branch, branch, pruned},
};
use skerry_kernels::{
    dispatch,
    distance::{NARROW, squared_distance},
    few::{FEW, FewCenters},
};

use super::{
    KMeans,
    batches::Trend,
    estimate::Slack,
    lloyd::{Buffers, Engine, Lloyd},
    seeding::{CHUNK, draw_member, trials},
    sums::PART_ROWS,
};
use crate::order;

/// Inputs that [are small](KMeans::is_small).
pub(super) const SMALL: Branch = branch("k-means of small inputs");

/// The candidates for each centre.
const TRIALS: usize = trials(FEW);

layout! {
    pub(super) struct Small<F>(columns: usize, clusters: usize) {
        /// The centres as they were at the last search.
        searched: [F; clusters, columns],
    }
}

impl KMeans {
    /// Whether an input is small: its centres fit a vector, and its rows are too few to share among workers.
    pub(super) const fn is_small(&self, shape: Shape) -> bool {
        self.batch.is_none() && self.clusters <= FEW && shape.columns <= NARROW && shape.rows <= PART_ROWS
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
        let (mut winner, mut inertias) = (0, [F::ZERO; PART_ROWS / CHUNK]);
        lloyd.labels.fill(1 << winner);
        while lloyd.kept.clusters < lloyd.options.clusters {
            let (newest, squared) = (lloyd.kept.clusters - 1, &mut lloyd.buffers.squared[..rows.len()]);
            let center = &lloyd.buffers.centers[newest * rows.columns()..][..rows.columns()];
            let nearer = &mut lloyd.labels[..rows.len()];
            inertias.fill(F::ZERO);
            dispatch!(lloyd.exec, simd => for row in 0..rows.len() {
                if nearer[row] & (1 << winner) != 0 {
                    squared[row] = squared_distance(simd, rows.row(row), center);
                }
                inertias[row / CHUNK] += weights.at(row) * squared[row];
            });
            if inertias.iter().all(|&inertia| inertia == F::ZERO) {
                return;
            }

            let (mut candidates, mut drawn) = (FewCenters::EMPTY, [0; TRIALS]);
            for drawn in &mut drawn {
                *drawn = draw_member(&inertias, rows.len(), |row| weights.at(row) * squared[row], stream);
                candidates.push(rows.row(*drawn));
            }
            let mut tried = [F::ZERO; TRIALS];
            dispatch!(lloyd.exec, simd => for row in 0..rows.len() {
                let (now, weight, mut bits) = (squared[row], weights.at(row), 0);
                candidates.measure(simd, rows.row(row), #[inline(always)] |trial, distance| {
                    tried[trial] += weight * if distance < now { distance } else { now };
                    bits |= u8::from(distance < now) << trial;
                });
                nearer[row] = bits;
            });
            winner = (0..TRIALS).fold(0, |best, trial| if tried[trial] < tried[best] { trial } else { best });
            lloyd.add_center(rows.row(drawn[winner]));
        }
    }

    #[inline(never)]
    fn relabel(lloyd: &mut Lloyd<'a, F, Self, impl Known>, updates_sums: bool) -> bool {
        let (rows, weights, clusters) = (lloyd.rows(), lloyd.weights(), lloyd.kept.clusters);
        let Buffers { centers, squared: margins, .. } = &mut lloyd.buffers;
        let (labels, margins) = (&mut lloyd.labels[..rows.len()], &mut margins[..rows.len()]);
        let (columns, slack) = (rows.columns(), Slack::new(rows.columns()));
        let center = |cluster: usize| &centers[cluster * columns..][..columns];

        let (mut few, mut moves) = (FewCenters::EMPTY, [F::ZERO; FEW]);
        for (cluster, moved) in moves[..clusters].iter_mut().enumerate() {
            let searched = &mut lloyd.engine.searched[cluster * columns..][..columns];
            if lloyd.kept.bounds {
                let squared =
                    dispatch!(lloyd.exec, simd => squared_distance(simd, center(cluster), searched));
                *moved = root_above(slack.widen(squared)) * slack.grow;
            }
            searched.copy_from_slice(center(cluster));
            few.push(center(cluster));
        }
        let losses = losses(&moves);
        if !core::mem::replace(&mut lloyd.kept.bounds, lloyd.options.bounds) {
            margins.fill(F::ZERO);
        }

        let mut unchanged = true;
        dispatch!(lloyd.exec, simd => for (index, (label, margin)) in labels.iter_mut().zip(margins).enumerate() {
            *margin = *margin * slack.shrink - losses[usize::from(*label) % FEW];
            if *margin > F::ZERO {
                continue;
            }
            let (row, mut nearest, mut least, mut second) = (rows.row(index), 0, F::INFINITY, F::INFINITY);
            few.measure(simd, row, #[inline(always)] |cluster, squared| {
                if squared < least {
                    (nearest, least, second) = (cluster, squared, least);
                } else if squared < second {
                    second = squared;
                }
            });
            // √b − √a = (b − a) / (√a + √b), and √a + √b ≤ √(2a + 2b).
            let (own, other) = (slack.widen(least), second * slack.shrink);
            *margin = (other - own) / root_above((own + other) * F::of(2.0));

            let before = usize::from(core::mem::replace(label, nearest as u8));
            if before != nearest {
                unchanged = false;
                if updates_sums {
                    lloyd.sums.add(nearest, row, center(nearest), weights.at(index), 1);
                    lloyd.sums.add(before, row, center(before), weights.at(index), -1);
                }
            }
        });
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

    fn learn_batch(_: &mut Lloyd<'a, F, Self, impl Known>, _: usize, _: &mut Trend<F>, _: &Stream) -> bool {
        pruned() // an input in batches is never small
    }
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
