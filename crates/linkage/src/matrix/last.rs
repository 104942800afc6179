//! The matrix of the last few clusters under complete or average linkage. They are large, so the distances between
//! their rows are worth computing only once.

use skerry_core::{
    Exec, Float, Known, Result, layout,
    scratch::{min, round_up},
};
use skerry_kernels::dispatch;

use super::formula;
use crate::{centroids::members::Members, least::least, merging::Clusters};

/// The rows of the matrix that one step computes.
const STEP_ROWS: usize = 16;

/// The most clusters of the matrix, which then has 16 values for each of the `rows`.
pub(crate) const fn most_clusters(rows: usize) -> usize {
    min(4 * rows.isqrt(), rows)
}

const fn stride<F: Float>(rows: usize) -> usize {
    round_up(most_clusters(rows), F::WIDE)
}

layout! {
    pub(crate) struct Table<F>(rows: usize) {
        /// Infinite on the diagonal, and to a slot with no cluster.
        values: [F; most_clusters(rows), stride::<F>(rows)],
        /// Each slot's cluster and its size, and each cluster's slot.
        clusters: [u32; most_clusters(rows)],
        sizes: [F; stride::<F>(rows)],
        slots: [u32; rows],
    }
}

pub(crate) struct LastClusters<'a, F: Float, K> {
    pub table: Table<'a, F>,
    pub members: Members<'a, F>,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known> LastClusters<'_, F, K> {
    /// Computes one step's rows, from `first` on, of the matrix of so many `live` clusters. Returns where it stopped.
    pub fn fill(&mut self, first: usize, live: usize) -> usize {
        let (Table { values, clusters, sizes, slots }, members) = (&mut self.table, &self.members);
        let (stride, end, exec) = (sizes.len(), live.min(first + STEP_ROWS), self.exec);
        if first == 0 {
            values.fill(F::INFINITY);
            sizes.fill(F::ONE);
            for (slot, cluster) in (0..slots.len() as u32).filter(|&row| members.size(row) > 0).enumerate() {
                (clusters[slot], slots[cluster as usize]) = (cluster, slot as u32);
                sizes[slot] = F::of_usize(members.size(cluster));
            }
        }
        exec.for_each((first..end).zip(values.chunks_exact_mut(stride).skip(first)), |(slot, row)| {
            for other in slot + 1..live {
                row[other] = members.key([clusters[slot], clusters[other]], F::INFINITY, exec).sqrt();
            }
        });
        for other in first..live {
            (first..end.min(other))
                .for_each(|slot| values[other * stride + slot] = values[slot * stride + other]);
        }
        end
    }
}

impl<F: Float, K: Known> Clusters<F> for LastClusters<'_, F, K> {
    fn search(&mut self, batch: &mut [u32], nearest: &mut [u32], keys: &mut [F]) -> Result<()> {
        let Table { values, clusters, sizes, slots } = &self.table;
        dispatch!(self.exec, simd => for (&cluster, (nearest, key)) in batch.iter().zip(nearest.iter_mut().zip(keys)) {
            let (slot, distance) = least(simd, &values[slots[cluster as usize] as usize * sizes.len()..][..sizes.len()]);
            (*nearest, *key) = (clusters[slot], distance * distance);
        });
        Ok(())
    }

    fn merge(&mut self, kept: u32, absorbed: u32, key: F) {
        let (Table { values, sizes, slots, .. }, method) = (&mut self.table, self.members.method);
        let ([a, b], stride) =
            ([kept, absorbed].map(|cluster| slots[cluster as usize] as usize), sizes.len());
        let terms = formula::terms(method, sizes[a], sizes[b], key);
        if let Ok([own, other]) =
            values.get_disjoint_mut([a, b].map(|slot| slot * stride..(slot + 1) * stride))
        {
            dispatch!(self.exec, simd => formula::combine(simd, method, own, other, sizes, terms));
        }
        sizes[a] += sizes[b];
        for slot in 0..values.len() / stride {
            (values[slot * stride + a], values[slot * stride + b]) = (values[a * stride + slot], F::INFINITY);
        }
    }
}
