//! Centres in groups of neighbours, each a whole number of panels, and how far they have moved.

use skerry_core::{
    Exec, Float, Known, Rows, layout,
    scratch::{max, min, round_up},
};
use skerry_kernels::{
    codes::PANEL,
    dispatch,
    distance::{dot, squared_distance},
    sort::sort_by,
    tile::{panels_len, put_row},
};

use super::{coded::is_coded, estimate::RoundingBound};

/// The most groups: one a panel, while the bounds take no more room than a few copies of the rows.
pub(super) const fn most_groups<F: Float>(clusters: usize, columns: usize) -> usize {
    min(clusters.div_ceil(F::WIDE), max(columns, 16))
}

layout! {
    pub(super) struct Groups<F>(clusters: usize, columns: usize) {
        /// The centres, by slot. Lanes past the last are infinitely far.
        panels: [F; panels_len::<F>(clusters, columns)],
        /// The same values, row by row.
        rows: [F; clusters, columns],
        /// The cluster in each slot.
        members: [u32; clusters],
        /// The slot of each cluster.
        slots: [u32; clusters],
        /// An upper bound on how far each cluster's centre moved since the last search.
        moves: [F; clusters],
        /// The largest move in each group.
        drifts: [F; most_groups::<F>(clusters, columns)],
        /// Zeros, with infinity in the middle. A window on it hides any one lane of a panel, or none.
        blind: [F; 2 * F::WIDE],
    }
}

impl<F: Float> Groups<'_, F> {
    /// The slots of each group but the last.
    pub fn size(&self) -> usize {
        let clusters = self.slots.len();
        let panel = if is_coded(clusters, self.rows.len() / clusters) { PANEL } else { F::WIDE };
        round_up(clusters.div_ceil(self.drifts.len()), panel)
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.slots.len().div_ceil(self.size())
    }

    /// Gives the centres their slots, by halving them again and again across their longest extent.
    pub fn form(&mut self, centers: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        self.members.iter_mut().zip(0..).for_each(|(member, cluster)| *member = cluster);
        let mut span = self.size() * self.count().next_power_of_two();
        while span > self.size() {
            for members in self.members.chunks_mut(span).filter(|members| members.len() > span / 2) {
                let (keys, axis) = (&mut *self.moves, &mut self.rows[..2 * centers.columns()]);
                project(centers, members, axis, keys, exec);
                sort_by(members, |&a, &b| keys[a as usize].total_cmp(&keys[b as usize]).then(a.cmp(&b)));
            }
            span /= 2;
        }
        self.panels.fill(F::INFINITY);
        for (slot, &member) in self.members.iter().enumerate() {
            let center = centers.row(member as usize);
            put_row(self.panels, slot, center);
            self.rows[slot * center.len()..][..center.len()].copy_from_slice(center);
            self.slots[member as usize] = slot as u32;
        }
        self.blind.fill(F::ZERO);
        self.blind[F::WIDE] = F::INFINITY;
    }

    /// Takes the centres' new places, and notes how far each went.
    pub fn follow(&mut self, centers: Rows<'_, F>, exec: Exec<'_, impl Known>) {
        let (slack, size) = (RoundingBound::new(centers.columns()), self.size());
        self.drifts.fill(F::ZERO);
        for (slot, before) in self.rows.chunks_exact_mut(centers.columns()).enumerate() {
            let cluster = self.members[slot] as usize;
            let center = centers.row(cluster);
            self.moves[cluster] = F::ZERO;
            if center != before {
                let moved = slack.above(dispatch!(exec, simd => squared_distance(simd, center, before)));
                self.moves[cluster] = moved;
                self.drifts[slot / size] = self.drifts[slot / size].max(moved);
                put_row(self.panels, slot, center);
                before.copy_from_slice(center);
            }
        }
    }

    /// Gives each cluster its `renumbered` label.
    pub fn renumber(&mut self, renumbered: &[u32]) {
        for (slot, member) in self.members.iter_mut().enumerate() {
            *member = renumbered[*member as usize];
            self.slots[*member as usize] = slot as u32;
        }
    }
}

/// Writes each member's place along the members' first principal axis, roughly, to `keys`.
fn project<F: Float>(
    centers: Rows<'_, F>,
    members: &[u32],
    work: &mut [F],
    keys: &mut [F],
    exec: Exec<'_, impl Known>,
) {
    const POWER_ITERATIONS: usize = 4;
    let (axis, gap) = work.split_at_mut(centers.columns());
    let (origin, count) = (centers.row(members[0] as usize), F::of_usize(members.len()));
    let gap_to = |member: u32, gap: &mut [F]| {
        for ((gap, &value), &origin) in gap.iter_mut().zip(centers.row(member as usize)).zip(origin) {
            *gap = value - origin;
        }
    };
    members.iter().enumerate().for_each(|(index, &member)| keys[member as usize] = F::of_usize(index));
    for _ in 0..POWER_ITERATIONS {
        let mean = members.iter().map(|&member| keys[member as usize]).sum::<F>() / count;
        axis.fill(F::ZERO);
        for &member in members {
            gap_to(member, gap);
            let pull = (keys[member as usize] - mean) / count;
            axis.iter_mut().zip(&*gap).for_each(|(axis, &gap)| *axis += pull * gap);
        }
        let largest = axis.iter().fold(F::TINY, |largest, value| largest.max(value.abs()));
        axis.iter_mut().for_each(|value| *value /= largest);
        for &member in members {
            gap_to(member, gap);
            keys[member as usize] = dispatch!(exec, simd => dot(simd, axis, gap));
        }
    }
}
