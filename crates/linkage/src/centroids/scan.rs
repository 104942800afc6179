//! A few narrow clusters, each searched by looking at all the others: for those, boxes cost more than they save.

use skerry_core::{Exec, Float, Known, Result, Shape, layout, scratch::min};
use skerry_kernels::{
    dispatch,
    distance::{NARROW, squared_distance, squared_distances},
    simd::*,
    tile::{panels_len, put_row},
};

use super::Centroids;
use crate::{
    least::{close, least, padded, room},
    merging::Clusters,
};

const MOST_ROWS: usize = 256;

/// Whether the clusters of an input of `shape` are scanned.
pub(crate) const fn suits(shape: Shape) -> bool {
    shape.rows <= MOST_ROWS && shape.columns <= NARROW
}

/// The largest input within `shape` whose clusters are scanned.
pub(crate) const fn largest(shape: Shape) -> Shape {
    Shape::new(min(shape.rows, MOST_ROWS), min(shape.columns, NARROW))
}

layout! {
    /// Clusters lie in *slots*, without gaps.
    pub(crate) struct Slots<F>(shape: Shape) {
        /// Each slot's cluster, and each cluster's slot.
        members: [u32; shape.rows],
        slots: [u32; shape.rows],
        /// Each slot's ease, and its key in the last search.
        eases: [F; padded::<F>(shape.rows)],
        keys: [F; room::<F>(shape.rows)],
        /// Each slot's point, for vectors to run across.
        panels: [F; if HAS_VECTORS { panels_len::<F>(shape.rows, shape.columns) } else { 0 }],
    }
}

pub(crate) struct ScannedCentroids<'a, F: Float, K> {
    pub centroids: Centroids<'a, F>,
    pub slots: Slots<'a, F>,
    /// The slots in use.
    pub live: usize,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known> ScannedCentroids<'_, F, K> {
    /// Gives a slot to each of the clusters, which have just started.
    pub fn start(&mut self) {
        self.slots.eases.fill(F::ONE);
        self.slots.panels.fill(F::ZERO);
        (0..self.live).for_each(|slot| self.place(slot, slot as u32));
    }

    #[inline]
    fn place(&mut self, slot: usize, cluster: u32) {
        let Slots { members, slots, eases, panels, .. } = &mut self.slots;
        (members[slot], slots[cluster as usize], eases[slot]) =
            (cluster, slot as u32, self.centroids.ease(cluster));
        if const { HAS_VECTORS } {
            put_row(panels, slot, self.centroids.center(cluster));
        }
    }

    /// The nearest other cluster, and its key.
    #[inline(always)]
    fn nearest<S: Simd>(&mut self, simd: S, cluster: u32) -> (u32, F) {
        let Slots { members, slots, eases, keys, panels } = &mut self.slots;
        let (own, columns) =
            (slots[cluster as usize] as usize, self.exec.known_columns(self.centroids.columns()));
        let center = |cluster: u32| &self.centroids.points.centers[cluster as usize * columns..][..columns];
        let (point, ease, in_use) = (center(cluster), eases[own], &mut keys[..padded::<F>(self.live)]);
        if const { HAS_VECTORS } {
            let inputs = panels.chunks_exact(F::WIDE * columns).zip(eases.chunks_exact(F::WIDE));
            for (keys, (panel, eases)) in in_use.chunks_exact_mut(F::WIDE).zip(inputs) {
                let squared: Wide<F, S> = squared_distances(simd, point, panel.chunks_exact(F::WIDE));
                store(squared / (load_wide(simd, eases) + ease), keys);
            }
        } else {
            for (key, (&member, &other_ease)) in in_use.iter_mut().zip(members.iter().zip(&**eases)) {
                *key = squared_distance(simd, point, center(member)) / (other_ease + ease);
            }
        }
        keys[own] = F::INFINITY;
        let (slot, key) = least(simd, close(simd, keys, self.live));
        (members[slot], key)
    }
}

impl<F: Float, K: Known> Clusters<F> for ScannedCentroids<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()> {
        dispatch!(self.exec, simd => for (&cluster, (nearest, key)) in batch.iter().zip(nearest.iter_mut().zip(keys)) {
            (*nearest, *key) = self.nearest(simd, cluster);
        });
        Ok(())
    }

    fn merge(&mut self, kept: u32, absorbed: u32, _: F) {
        self.centroids.merge(kept, absorbed);
        self.live -= 1;
        self.place(self.slots.slots[absorbed as usize] as usize, self.slots.members[self.live]);
        self.place(self.slots.slots[kept as usize] as usize, kept);
    }
}
