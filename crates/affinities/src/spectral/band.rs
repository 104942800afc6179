//! Inverse iteration on a long, thin component, whose eigenvalues are too close for any short filter.
//!
//! In breadth-first order (Cuthill and McKee, 1969) its edges lie in a narrow band, which elimination keeps. A
//! Laplacian is eliminated without a subtraction (Grassmann, Taksar and Heyman, 1985), so no digit cancels.

use skerry_core::{Exec, Float, Graph, Known};
use skerry_kernels::dispatch;

use super::subspace::{Component, add_multiple};

/// Up to so many rows, filters are quick whatever the shape.
pub(super) const FEW_ROWS: usize = 2048;

/// The most values in a row of the band: its pivot, and an edge to each of the next rows.
pub(super) const WIDEST: usize = 128;

/// Puts the `members` of a component in breadth-first order from one of its ends, and writes their `ranks`. Returns
/// the values that a row of its band has.
pub(super) fn order<F: Float>(graph: Graph<'_, F>, members: &mut [u32], ranks: &mut [u32]) -> usize {
    let mut width = 0;
    // The first pass finds an end.
    for _ in 0..2 {
        members.iter().for_each(|&row| ranks[row as usize] = u32::MAX);
        members[0] = members[members.len() - 1];
        let mut found = 1;
        (ranks[members[0] as usize], width) = (0, 0);
        for rank in 0..members.len() {
            let (targets, weights) = graph.row(members[rank] as usize);
            for (&target, &weight) in targets.iter().zip(weights) {
                if weight > F::ZERO && ranks[target as usize] == u32::MAX {
                    (members[found], ranks[target as usize]) = (target, found as u32);
                    found += 1;
                }
            }
            width = width.max(found - rank);
        }
    }
    width
}

impl<F: Float> Component<'_, F> {
    /// Replaces `x` by `shift` (L + `shift`)⁻¹ `x`. `band` has the same room for each member.
    pub fn invert(&self, x: &mut [F], shift: F, band: &mut [F], exec: Exec<'_, impl Known>) {
        let (size, width) = (self.members.len(), self.width);
        let span = band.len() / size;
        // Weights are in units of the mean degree, so that none of their products underflows.
        let unit = F::of_usize(size) / self.volume;
        for (rank, (row, x)) in band.chunks_exact_mut(span).zip(x.chunks_exact_mut(width)).enumerate() {
            row.fill(F::ZERO);
            // The shift is an edge to the ground.
            row[0] = shift * (self.degrees[rank] * unit);
            x.iter_mut().for_each(|value| *value *= row[0]);
            let (targets, weights) = self.graph.row(self.members[rank] as usize);
            for (&target, &weight) in targets.iter().zip(weights).filter(|edge| *edge.1 > F::ZERO) {
                if let Some(ahead @ 1..) = (self.ranks[target as usize] as usize).checked_sub(rank) {
                    row[ahead] += weight * unit;
                }
            }
        }
        dispatch!(exec, simd => {
            for rank in 0..size {
                let (row, later_rows) = band[rank * span..].split_at_mut(span);
                let (own, later) = x[rank * width..].split_at_mut(width);
                let pivot = row.iter().copied().sum::<F>().max(F::TINY);
                let others = later_rows.chunks_exact_mut(span).zip(later.chunks_exact_mut(width));
                for (ahead, (other, other_x)) in (1..span).zip(others) {
                    let share = core::mem::replace(&mut row[ahead], F::ZERO) / pivot;
                    if share > F::ZERO {
                        other[0] += share * row[0];
                        other[1..].iter_mut().zip(&row[ahead + 1..]).for_each(|(edge, &own)| *edge += share * own);
                        add_multiple(simd, other_x, own, share);
                        row[ahead] = share;
                    }
                }
                own.iter_mut().for_each(|value| *value /= pivot);
            }
            for (rank, shares) in band.chunks_exact(span).enumerate().rev() {
                let (own, later) = x[rank * width..].split_at_mut(width);
                for (other, &share) in later.chunks_exact(width).zip(&shares[1..]).filter(|edge| *edge.1 > F::ZERO) {
                    add_multiple(simd, own, other, share);
                }
            }
        });
    }
}
