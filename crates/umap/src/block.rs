//! A vector's worth of points, and the forces on them.
//!
//! With t the squared distance, in the curve's unit, an edge costs ln(1 + tᵇ) and a negative sample
//! ln(1 + t⁻ᵇ). Their forces are the gap times tᵇ / (t (1 + tᵇ)) and −1 / (t (1 + tᵇ)), leaving out the 2b
//! that they share.

use skerry_core::{
    Exec, Float, Known,
    scope::{Branch, branch, pruned},
    scratch::{all_of, product},
};
use skerry_kernels::{simd::*, tile::aligned};

use crate::curve::rough_power;

/// Added to t between neighbours, to keep the force finite where they meet.
const NEIGHBOR_SOFTENING: f64 = 1e-4;
/// Added to t for a negative sample: umap-learn's 0.001, in the default curve's unit.
const STRANGER_SOFTENING: f64 = 1.6e-3;
/// The most that one sample may push along an axis, which bounds the noise of sampling.
const CLIP: f64 = 3.5;
/// The most lanes of a vector.
const MOST_LANES: usize = 8;

/// Points in the lanes of a vector. Each slice holds one vector for each axis.
pub(crate) struct Block<'a, F, S> {
    pub simd: S,
    pub dimensions: usize,
    pub own: &'a mut [F],
    /// From each point to the other point that it last reached.
    gaps: &'a mut [F],
    pub forces: &'a mut [F],
}

/// The values of room that [`with_block`] needs. The spare ones let it start on a cache line, and keep the next
/// worker's room off its last.
pub(crate) const fn block_len<F: Float>(dimensions: usize) -> usize {
    all_of(&[product(&[3, dimensions, F::LANES]), 4 * F::WIDE])
}

const TWO: Branch = branch("UMAP in two dimensions");
const THREE: Branch = branch("UMAP in three dimensions");
const OTHERS: Branch = branch("UMAP in other dimensions");

/// The code that [`with_block`] reaches.
pub(crate) const fn branch_for(dimensions: usize) -> Branch {
    match dimensions {
        2 => TWO,
        3 => THREE,
        _ => OTHERS,
    }
}

/// Lends `work` a block. In two or three dimensions the compiler knows its size, and keeps it in registers.
#[inline(always)]
pub(crate) fn with_block<F: Float, S: Simd>(
    simd: S,
    exec: Exec<'_, impl Known>,
    dimensions: usize,
    room: &mut [F],
    work: impl FnOnce(Block<'_, F, S>),
) {
    match dimensions {
        2 if exec.reaches::<TWO>() => work(Block::new(simd, 2, &mut [F::ZERO; 3 * 2 * MOST_LANES])),
        3 if exec.reaches::<THREE>() => work(Block::new(simd, 3, &mut [F::ZERO; 3 * 3 * MOST_LANES])),
        _ if exec.reaches::<OTHERS>() => work(Block::new(simd, dimensions, aligned(room))),
        _ => pruned(),
    }
}

impl<'a, F: Float, S: Simd> Block<'a, F, S> {
    #[inline(always)]
    fn new(simd: S, dimensions: usize, room: &'a mut [F]) -> Self {
        let (own, rest) = room[..3 * dimensions * F::LANES].split_at_mut(dimensions * F::LANES);
        let (gaps, forces) = rest.split_at_mut(dimensions * F::LANES);
        Self { simd, dimensions, own, gaps, forces }
    }

    /// Puts the row `row(lane)` of `positions` in each lane, with no force on it.
    #[inline(always)]
    pub fn load(&mut self, positions: &[F], row: impl Fn(usize) -> usize) {
        gather(self.simd, positions, self.dimensions, row, self.own);
        self.forces.fill(F::ZERO);
    }

    /// Measures the gaps to the given rows of `positions`, and returns t, softened.
    #[inline(always)]
    pub fn reach(&mut self, positions: &[F], rows: &[u32]) -> Vector<F, S> {
        gather(
            self.simd,
            positions,
            self.dimensions,
            #[inline(always)]
            |lane| rows[lane] as usize,
            self.gaps,
        );
        self.measure(NEIGHBOR_SOFTENING)
    }

    /// Pulls the points towards their neighbours in the given `rows`, and returns the springs' stiffness.
    #[inline(always)]
    pub fn attract(&mut self, positions: &[F], rows: &[u32], weights: &[F], b: F) -> Vector<F, S> {
        let squared = self.reach(positions, rows);
        let power = rough_power(squared, b);
        let stiffness = load(self.simd, weights) * power / power.mul_add(squared, squared);
        self.pull(stiffness, None);
        stiffness
    }

    /// Adds the repulsion of one negative sample a lane, given axis by axis, as a pull: its sign is still to be turned.
    #[inline(always)]
    pub fn repel(&mut self, negatives: impl Fn(usize) -> Vector<F, S>, b: F) {
        for axis in 0..self.dimensions {
            store(negatives(axis), &mut self.gaps[axis * F::LANES..]);
        }
        let squared = self.measure(STRANGER_SOFTENING);
        let strength = rough_power(squared, b).mul_add(squared, squared).recip();
        self.pull(strength, Some(splat(self.simd, F::of(CLIP))));
    }

    /// Adds `strength` times the gaps to the forces, each within ±`limit` if there is one.
    #[inline(always)]
    pub fn pull(&mut self, strength: Vector<F, S>, limit: Option<Vector<F, S>>) {
        for (forces, gaps) in self.forces.chunks_exact_mut(F::LANES).zip(self.gaps.chunks_exact(F::LANES)) {
            let (force, gap) = (load(self.simd, forces), load(self.simd, gaps));
            match limit {
                Some(limit) => store(force + (gap * strength).min(limit).max(-limit), forces),
                None => store(gap.mul_add(strength, force), forces),
            }
        }
    }

    /// Multiplies the forces so far.
    #[inline(always)]
    pub fn scale_forces(&mut self, factor: Vector<F, S>) {
        for forces in self.forces.chunks_exact_mut(F::LANES) {
            store(load(self.simd, forces) * factor, forces);
        }
    }

    /// Turns the other points, in `gaps`, into the gaps to them.
    #[inline(always)]
    fn measure(&mut self, softening: f64) -> Vector<F, S> {
        let mut squared = splat(self.simd, F::of(softening));
        for (gaps, own) in self.gaps.chunks_exact_mut(F::LANES).zip(self.own.chunks_exact(F::LANES)) {
            let gap = load(self.simd, gaps) - load(self.simd, own);
            squared = gap.mul_add(gap, squared);
            store(gap, gaps);
        }
        squared
    }
}

/// Writes one vector for each of the `columns` of `table`, with the row `row(lane)` in each lane.
#[inline(always)]
fn gather<F: Float, S: Simd>(
    simd: S,
    table: &[F],
    columns: usize,
    row: impl Fn(usize) -> usize,
    out: &mut [F],
) {
    if columns == 2 {
        let (first, second) = gather_pairs(simd, table.as_chunks().0, row);
        store(first, out);
        return store(second, &mut out[F::LANES..]);
    }
    let mut rows = [table; MOST_LANES];
    for (lane, values) in rows[..F::LANES].iter_mut().enumerate() {
        *values = &table[row(lane) * columns..][..columns];
    }
    for (column, out) in (0..columns).zip(out.chunks_exact_mut(F::LANES)) {
        store(
            Vector::<F, S>::from_fn(
                simd,
                #[inline(always)]
                |lane| rows[lane][column],
            ),
            out,
        );
    }
}

/// The two halves of the pair `row(lane)` in each lane. A pair is one load.
#[inline(always)]
pub(crate) fn gather_pairs<F: Float, S: Simd>(
    simd: S,
    pairs: &[[F; 2]],
    row: impl Fn(usize) -> usize,
) -> (Vector<F, S>, Vector<F, S>) {
    let mut found = [[F::ZERO; 2]; MOST_LANES];
    for (lane, pair) in found[..F::LANES].iter_mut().enumerate() {
        *pair = pairs[row(lane)];
    }
    let found = found.as_flattened();
    load(simd, found).deinterleave(load(simd, &found[F::LANES..]))
}
