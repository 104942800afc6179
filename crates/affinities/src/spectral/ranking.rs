//! The whole graph's first eigenvectors, from among those of its components.

use skerry_core::{Float, layout};

/// The column of a component's constant eigenvector, which is not stored.
pub(super) const CONSTANT: u32 = u32::MAX;

layout! {
    /// The best eigenvectors so far, in order.
    pub(super) struct Ranking<F>(dimensions: usize) {
        /// The eigenvalue, or for a constant vector minus the size of its component.
        keys: [F; dimensions],
        /// The component, and the column in which its rows hold the vector.
        sources: [[u32; 2]; dimensions],
        /// What makes xᵀDx equal 1.
        scales: [F; dimensions],
        spare: [F; dimensions],
    }
}

impl<F: Float> Ranking<'_, F> {
    pub fn clear(&mut self) {
        self.keys.fill(F::INFINITY);
    }

    /// Keeps the vector if it is among the best. Of equals, the earlier wins.
    pub fn offer(&mut self, key: F, source: [u32; 2], scale: F) {
        let rank = self.keys.partition_point(|&other| other <= key);
        insert(&mut self.keys[rank..], key);
        insert(&mut self.sources[rank..], source);
        insert(&mut self.scales[rank..], scale);
    }

    /// Turns a `row` of its own `component`'s vectors into a row of the best.
    pub fn select(&mut self, row: &mut [F], component: u32) {
        self.spare.copy_from_slice(row);
        for ((value, &[owner, column]), &scale) in row.iter_mut().zip(&*self.sources).zip(&*self.scales) {
            *value = match column {
                _ if owner != component => F::ZERO,
                CONSTANT => scale,
                _ => scale * self.spare[column as usize],
            };
        }
    }
}

/// Puts `item` first, and drops the last.
fn insert<T: Copy>(items: &mut [T], item: T) {
    if let Some(last) = items.len().checked_sub(1) {
        items.copy_within(..last, 1);
        items[0] = item;
    }
}
