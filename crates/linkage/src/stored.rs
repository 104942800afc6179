//! Single linkage from stored distances: Borůvka's spanning tree (1926), by passes along the rows of the triangle.
//!
//! Each pass finds the shortest edge out of every component, which at least halves their number. Unlike Prim's
//! algorithm, it never reads down a column.

use skerry_core::{__private::UnionFind, Distances, Exec, Float, Known, layout};
use skerry_kernels::{dispatch, simd::*};

use crate::dendrogram::Merges;

/// The rows that are read together, so that what is known of a column is loaded and stored once for all.
const BAND: usize = 4;

/// A step reads about this many distances.
const STEP_VALUES: usize = 1 << 24;

layout! {
    /// Samples are numbered in floats, to share masks with distances. No triangle has 2²⁴ rows.
    pub(crate) struct Components<F>(rows: usize) {
        /// Each sample's component: the least of its samples.
        roots: [F; rows],
        /// The band of each sample's nearest earlier one in another component, and their distance.
        bands: [F; rows],
        gaps: [F; rows],
        /// For each component, its shortest edge: its own end, and where to start looking for the other.
        edges: [[u32; 2]; rows],
        lengths: [F; rows],
        parents: [u32; rows],
    }
}

/// How far the passes have come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passes {
    pub merges: usize,
    /// The rows of this pass that are done.
    row: usize,
}

impl<F: Float> Components<'_, F> {
    /// Does part of a pass, or several short ones.
    #[inline(never)]
    pub fn advance(
        &mut self,
        passes: &mut Passes,
        distances: Distances<'_, F>,
        mut merges: Merges<'_, F>,
        exec: Exec<'_, impl Known>,
    ) {
        let (rows, mut read) = (distances.len(), 0);
        if (passes.merges, passes.row) == (0, 0) {
            UnionFind::new(self.parents);
        }
        while passes.merges < rows - 1 && read < STEP_VALUES {
            if passes.row == 0 {
                self.begin_pass();
            }
            dispatch!(exec, simd => while passes.row < rows && read < STEP_VALUES {
                self.read_band(simd, passes.row, &distances);
                (read, passes.row) = (read + BAND * (rows - passes.row), rows.min(passes.row + BAND));
            });
            if passes.row == rows {
                passes.row = 0;
                self.end_pass(&mut passes.merges, &mut merges, &distances);
            }
        }
    }

    fn begin_pass(&mut self) {
        let mut forest = UnionFind::resume(self.parents);
        self.roots.iter_mut().zip(0..).for_each(|(root, row)| *root = F::of_usize(forest.root(row) as usize));
        self.gaps.fill(F::INFINITY);
        self.lengths.fill(F::INFINITY);
    }

    /// Offers each distance from the band of rows at `first` to a later sample to both ends.
    #[inline(always)]
    fn read_band<S: Simd>(&mut self, simd: S, first: usize, distances: &Distances<'_, F>) {
        let (rows, band) = (distances.len(), F::of_usize(first));
        // Vectors end with the rows, so that they fall on the same samples in every band.
        let whole = rows.saturating_sub(first + BAND) / F::LANES * F::LANES;
        let (start, infinity) = (rows - whole, splat(simd, F::INFINITY));
        let mut shortest = [infinity; BAND];
        if whole > 0 {
            let (mut tails, mut own) = ([&[][..]; BAND], shortest);
            for r in 0..BAND {
                tails[r] = &distances.after(first + r)[start - first - r - 1..][..whole];
                own[r] = splat(simd, self.roots[first + r]);
            }
            let (roots, bands, gaps) = (
                &self.roots[start..][..whole],
                &mut self.bands[start..][..whole],
                &mut self.gaps[start..][..whole],
            );
            let mut at = 0;
            while at + F::LANES <= whole {
                let (roots, known, mut nearest) =
                    (load(simd, &roots[at..]), load(simd, &gaps[at..]), infinity);
                for r in 0..BAND {
                    let found = roots.simd_eq(own[r]).select(infinity, load(simd, &tails[r][at..]));
                    (nearest, shortest[r]) = (nearest.min(found), shortest[r].min(found));
                }
                store(
                    nearest.simd_lt(known).select(splat(simd, band), load(simd, &bands[at..])),
                    &mut bands[at..],
                );
                store(nearest.min(known), &mut gaps[at..]);
                at += F::LANES;
            }
        }
        for (row, shortest) in (first..rows).zip(shortest) {
            let (root, mut shortest) = (self.roots[row], shortest.reduce_min());
            for (other, &found) in (row + 1..start).zip(distances.after(row)) {
                if self.roots[other] != root {
                    shortest = if found < shortest { found } else { shortest };
                    if found < self.gaps[other] {
                        (self.bands[other], self.gaps[other]) = (band, found);
                    }
                }
            }
            if shortest < self.lengths[root.as_usize()] {
                (self.edges[root.as_usize()], self.lengths[root.as_usize()]) =
                    ([row as u32, row as u32 + 1], shortest);
            }
        }
    }

    /// Adds each component's shortest edge. Edges that would close a loop are all equally long, so any can go.
    fn end_pass(&mut self, count: &mut usize, merges: &mut Merges<'_, F>, distances: &Distances<'_, F>) {
        for (row, (&root, &gap)) in self.roots.iter().zip(&*self.gaps).enumerate() {
            if gap < self.lengths[root.as_usize()] {
                self.edges[root.as_usize()] = [row as u32, self.bands[row].as_usize() as u32];
                self.lengths[root.as_usize()] = gap;
            }
        }
        let mut forest = UnionFind::resume(self.parents);
        for (&[from, start], &length) in
            self.edges.iter().zip(&*self.lengths).filter(|edge| edge.1.is_finite())
        {
            let (from, start) = (from as usize, start as usize);
            let fits = |to: usize, gap: F| gap == length && self.roots[to] != self.roots[from];
            let to = match start > from {
                true => (start..)
                    .zip(distances.after(from))
                    .find(|&(to, &gap)| fits(to, gap))
                    .map(|found| found.0),
                false => (start..from).find(|&to| fits(to, distances.between(from, to))),
            };
            let edge = [from as u32, to.unwrap_or(from) as u32];
            if forest.join(edge[0], edge[1]) {
                merges.record(*count, edge, length);
                *count += 1;
            }
        }
    }
}
