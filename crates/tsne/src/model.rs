//! A fitted map: placing new rows, saving and loading.

use skerry_affinities::{
    __private::{MapHeader, NewRow, Placer},
    calibrate, map_model_methods,
};
use skerry_core::{
    Exec, Float, Owned,
    model::{ModelKind, Stored},
};
use skerry_kernels::{dispatch, simd::*};

use crate::{
    attraction::Edges,
    kernel::Kernel,
    options::{DEGREES_OF_FREEDOM, EXAGGERATION},
    points::{axes, width},
    repulsion::{Nodes, Tree, repel_point},
};

/// The fitted rows that a new one is drawn to, and the perplexity of their weights.
pub(crate) const NEIGHBORS: usize = 15;
const PERPLEXITY: f64 = 5.0;
/// A new row is drawn so much harder than a fitted one, for none of those draws back.
const EXTRA_EXAGGERATION: f64 = 1.5;
const ITERATIONS: usize = 24;
const LONGEST_STEP: f64 = 1.0;
const ANGLE: f64 = 0.5;
/// Room for the neighbours, and for a vector read past the last.
const ROOM: usize = NEIGHBORS + 8;

/// A map that [`Tsne`](crate::Tsne) drew, with the rows that it was drawn from.
///
/// A new row weighs its 15 nearest fitted rows at perplexity 5, starts on the one that suits those weights
/// best, and descends its own divergence against the fixed map (Poličar et al., 2021).
///
/// ```
/// use skerry_tsne::{Tsne, TsneModel};
///
/// let rows: Vec<[f32; 2]> = (0..40).map(|row| [(row % 2 * 1000) as f32, row as f32]).collect();
/// let bytes = Tsne::new().dimensions(1).keep_model(true).fit(&rows)?.model()?.to_bytes()?;
/// let model = TsneModel::<f32>::load(&bytes)?;
/// let placed = model.transform(&[[0.0, 20.5]])?[0];
/// let gap = |row: usize| (model.embedding().row(row)[0] - placed).abs();
/// assert!(gap(20) < gap(21));
/// # Ok::<(), skerry_tsne::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TsneModel<F, S = Owned>(pub(crate) Stored<F, MapHeader<Settings>, S>);

map_model_methods!(TsneModel);

/// The options of the fit that new rows follow too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub degrees_of_freedom: f32,
    pub exaggeration: f32,
}

impl<F: Float> Placer<F> for Settings {
    const KIND: ModelKind = ModelKind::Tsne;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.degrees_of_freedom, self.exaggeration].map(f32::to_bits)
    }

    fn from_fields(fields: &[u32; 9]) -> Option<Self> {
        let within = |field: u32, [least, most]: [f64; 2]| {
            Some(f32::from_bits(field)).filter(|value| (least as f32..=most as f32).contains(value))
        };
        Some(Self {
            degrees_of_freedom: within(fields[0], DEGREES_OF_FREEDOM)?,
            exaggeration: within(fields[1], EXAGGERATION)?,
        })
    }

    fn annex_len(&self, rows: usize, dimensions: usize) -> usize {
        if dimensions <= 3 { Nodes::<F>::len(rows, width(dimensions)) } else { usize::MAX }
    }

    fn local_len(&self, _neighbors: usize, _dimensions: usize) -> usize {
        0
    }

    fn place(&self, new_row: NewRow<'_, F>, position: &mut [F], _local: &mut [u64], exec: Exec<'_>) {
        match width(position.len()) {
            2 => self.descend::<F, 2>(new_row, position, exec),
            _ => self.descend::<F, 4>(new_row, position, exec),
        }
    }
}

impl Settings {
    fn descend<F: Float, const W: usize>(&self, new_row: NewRow<'_, F>, position: &mut [F], exec: Exec<'_>) {
        let (count, dimensions) = (new_row.neighbors.len().min(NEIGHBORS), position.len());
        let (mut points, mut weights) = ([[F::ZERO; W]; NEIGHBORS], [F::ZERO; ROOM]);
        for (point, &row) in points.iter_mut().zip(new_row.neighbors) {
            point[..dimensions].copy_from_slice(new_row.map.row(row as usize));
        }
        let perplexity = F::of(PERPLEXITY * count as f64 / NEIGHBORS as f64);
        calibrate(&new_row.distances[..count], &[perplexity], &mut weights, exec);
        let targets: [u32; ROOM] = core::array::from_fn(|edge| (edge % NEIGHBORS) as u32);
        let kernel = Kernel::new(F::of(self.degrees_of_freedom.into()));
        let edges = Edges { points: &points, targets: &targets, weights: &weights, kernel };
        let tree = Tree::<F, W>::new(new_row.annex, new_row.map.len());
        let exaggeration = F::of(f64::from(self.exaggeration) * EXTRA_EXAGGERATION).max(F::ONE);

        let point = dispatch!(exec, simd => {
            let mut point = best_neighbor(simd, &edges, count);
            for _ in 0..ITERATIONS {
                let (pull, stiffness) = (edges.pull(simd, point, 0, count), edges.stiffness(simd, point, 0, count));
                let (push, similarity) = repel_point(simd, &tree, point, kernel, F::of(ANGLE));
                for axis in 0..axes(W) {
                    // Without the push, this step minimises a quadratic that bounds the divergence from above.
                    let step = (push[axis] / (similarity * exaggeration) - pull[axis]) / stiffness;
                    if step.is_finite() {
                        point[axis] += step.max(F::of(-LONGEST_STEP)).min(F::of(LONGEST_STEP));
                    }
                }
            }
            point
        });
        position.copy_from_slice(&point[..dimensions]);
    }
}

/// The neighbour's position at which the weights fit best. Their mean could lie between two clusters.
#[inline(always)]
fn best_neighbor<F: Float, S: Simd, const W: usize>(
    simd: S,
    edges: &Edges<'_, F, W>,
    count: usize,
) -> [F; W] {
    let (mut best, mut least) = (edges.points[0], F::INFINITY);
    for &point in &edges.points[..count] {
        let divergence = edges.divergence(simd, point, 0, count);
        if divergence < least {
            (best, least) = (point, divergence);
        }
    }
    best
}
