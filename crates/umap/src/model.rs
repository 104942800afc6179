//! A fitted map: placing new rows, saving and loading.

use skerry_affinities::{
    __private::{MapHeader, NewRow, Placer},
    FuzzySet, map_model_methods,
};
use skerry_core::{
    Exec, Float, Owned, layout,
    model::{ModelKind, Stored},
    scratch::round_up,
};
use skerry_kernels::{dispatch, simd::*};

use crate::{
    Umap,
    block::{Block, block_len, with_block},
    curve::{Curve, rough_power},
    epoch::{DAMPING, TOP_SPEED},
};

/// The fitted rows that stand for all in repelling a new one.
const NEGATIVES: usize = 256;
/// The steps in which it settles.
const STEPS: usize = 16;
/// Points count as no farther off than this, in the curve's unit, so that powers of distances stay in range.
const HORIZON: f64 = 1e4;

/// A map that [`Umap`] fitted, with an index of its rows.
///
/// A new row starts at the one of its neighbours that has the most of the others around it, and settles under
/// the forces that fitted rows feel, without densMAP's.
///
/// ```
/// use skerry_umap::{Umap, UmapModel};
///
/// let rows: Vec<[f32; 2]> = (0..50).map(|row| [row as f32, (row % 5) as f32]).collect();
/// let bytes = Umap::new().keep_model(true).fit(&rows)?.model()?.to_bytes()?;
/// let model = UmapModel::<f32>::load(&bytes)?;
/// assert_eq!(model.transform(&[rows[7]])?, model.embedding().row(7));
/// # Ok::<(), skerry_umap::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct UmapModel<F, S = Owned>(pub(crate) Stored<F, MapHeader<PlacingOptions>, S>);

map_model_methods!(UmapModel);

/// The options that placing needs. Forces are rough, so `f32` holds them for both floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacingOptions {
    unit: f32,
    b: f32,
    repulsion: f32,
    local_connectivity: f32,
}

layout! {
    pub(crate) struct Local<F>(k: usize, dimensions: usize) {
        /// 0, 1, 2 and so on, and 0 in the lanes left over.
        rows: [u32; round_up(k, F::LANES)],
        weights: [F; round_up(k, F::LANES)],
        /// A row for each neighbour.
        neighbors: [F; k, dimensions],
        /// Axis by axis.
        negatives: [F; dimensions, NEGATIVES],
        block: [F; block_len::<F>(dimensions)],
    }
}

impl PlacingOptions {
    pub fn new<F: Float>(umap: &Umap, curve: Curve<F>) -> Self {
        Self {
            unit: curve.unit.as_f64() as f32,
            b: curve.b.as_f64() as f32,
            repulsion: umap.repulsion() as f32,
            local_connectivity: umap.local_connectivity.min(f64::from(u32::MAX)) as f32,
        }
    }

    /// Moves `position` to where its forces balance. Every lane of `block` holds it, against another point.
    #[inline(always)]
    fn settle<F: Float, S: Simd>(
        &self,
        mut block: Block<'_, F, S>,
        local: &Local<'_, F>,
        position: &mut [F],
    ) {
        let (simd, [b, repulsion]) = (block.simd, [self.b, self.repulsion].map(|value| F::of(value.into())));
        let edges = local.rows.chunks_exact(F::LANES).zip(local.weights.chunks_exact(F::LANES));
        let mut most_company = -F::ONE;
        for candidate in local.neighbors.chunks_exact(block.dimensions) {
            block.load(
                candidate,
                #[inline(always)]
                |_| 0,
            );
            let mut company = splat(simd, F::ZERO);
            for (rows, weights) in edges.clone() {
                company +=
                    load(simd, weights) / (rough_power(block.reach(local.neighbors, rows), b) + F::ONE);
            }
            if company.reduce_sum() > most_company {
                most_company = company.reduce_sum();
                position.copy_from_slice(candidate);
            }
        }

        let degree: F = local.weights.iter().sum();
        for _ in 0..STEPS {
            block.load(
                position,
                #[inline(always)]
                |_| 0,
            );
            for first in (0..NEGATIVES).step_by(F::LANES) {
                block.repel(
                    #[inline(always)]
                    |axis| load(simd, &local.negatives[axis * NEGATIVES + first..]),
                    b,
                );
            }
            block.scale_forces(splat(simd, -repulsion * degree / F::of_usize(NEGATIVES)));
            let mut stiffness = splat(simd, F::ZERO);
            for (rows, weights) in edges.clone() {
                stiffness += block.attract(local.neighbors, rows, weights, b);
            }
            let stiffness = stiffness.reduce_sum() + F::of(DAMPING) * degree + F::EPSILON;
            for (axis, forces) in block.forces.chunks_exact(F::LANES).enumerate() {
                let step = load(simd, forces).reduce_sum() / stiffness;
                position[axis] += step.min(F::of(TOP_SPEED)).max(F::of(-TOP_SPEED));
            }
        }
    }
}

impl<F: Float> Placer<F> for PlacingOptions {
    const KIND: ModelKind = ModelKind::Umap;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.unit, self.b, self.repulsion, self.local_connectivity].map(f32::to_bits)
    }

    fn from_fields(&[unit, b, repulsion, local_connectivity, ..]: &[u32; 9]) -> Option<Self> {
        let within =
            |bits, least, most| Some(f32::from_bits(bits)).filter(|value| (least..=most).contains(value));
        Some(Self {
            unit: within(unit, 1e-7, 1e7)?,
            b: within(b, 0.5, 2.0)?,
            repulsion: within(repulsion, 0.0, 1e9)?,
            local_connectivity: within(local_connectivity, 0.0, f32::MAX)?,
        })
    }

    fn local_len(&self, neighbors: usize, dimensions: usize) -> usize {
        Local::<F>::len(neighbors, dimensions)
    }

    fn place(&self, new_row: NewRow<'_, F>, position: &mut [F], local: &mut [u64], exec: Exec<'_>) {
        let NewRow { map, neighbors, distances, mut stream, .. } = new_row;
        let (k, dimensions, unit) = (neighbors.len(), map.columns(), F::of(self.unit.into()));
        let mut local = Local::<F>::carve(local, k, dimensions);
        local
            .rows
            .iter_mut()
            .enumerate()
            .for_each(|(lane, row)| *row = if lane < k { lane as u32 } else { 0 });
        local.weights.fill(F::ZERO);
        let fuzzy_set = FuzzySet::new().local_connectivity(self.local_connectivity.into());
        fuzzy_set.memberships(distances, None, local.weights, exec);

        // From here on, positions are in the curve's unit, from the nearest neighbour.
        let (origin, scale) = (map.row(neighbors[0] as usize), F::ONE / unit);
        let seen = |row: usize| {
            let gaps = map.row(row).iter().zip(origin).map(|(&at, &origin)| (at - origin) * scale);
            gaps.map(|gap| gap.min(F::of(HORIZON)).max(F::of(-HORIZON)))
        };
        let values = neighbors.iter().flat_map(|&row| seen(row as usize));
        local.neighbors.iter_mut().zip(values).for_each(|(to, value)| *to = value);
        for sample in 0..NEGATIVES {
            let values = seen(stream.below(map.len())).enumerate();
            values.for_each(|(axis, value)| local.negatives[axis * NEGATIVES + sample] = value);
        }

        let room = core::mem::take(&mut local.block);
        dispatch!(exec, simd => with_block(simd, exec, dimensions, room, #[inline(always)] |block| self.settle(block, &local, position)));
        position.iter_mut().zip(origin).for_each(|(at, &origin)| *at = origin + *at * unit);
    }
}
