//! Borůvka's algorithm: in each round, every component takes its lightest edge to another.
//!
//! Each place keeps a *candidate*, the lightest edge that it knows to another component, and a *floor*, which
//! no such edge is under. Components only grow, so floors stay true. A place searches only if its floor is
//! under its component's lightest candidate, and most never do.
//!
//! Equal weights need no order: the edges of a cycle all weigh the same, and the last is dropped.

use core::hint::select_unpredictable;

use skerry_core::{__private::UnionFind, Exec, Float, Known, Rows, layout};

use super::{run::Edges, survey::FindingsRef};
use crate::{best::NO_ROW, tree::build::in_order};

const TASK_PLACES: usize = 4096;

/// The label of a group of places that lie in more than one component.
pub(super) const MIXED: u32 = u32::MAX;

/// What a place knows of its edges to other components.
pub(super) struct Candidates<'a, F> {
    pub weights: &'a mut [F],
    /// The far end of the candidate, or [`NO_ROW`].
    pub targets: &'a mut [u32],
    pub floors: &'a mut [F],
}

layout! {
    pub(super) struct Components<F>(places: usize) {
        /// Each place's component, numbered from 0.
        labels: [u32; places],
        weights: [F; places],
        targets: [u32; places],
        floors: [F; places],
        /// Each component's lightest candidate, and the place that has it.
        limits: [F; places],
        nominees: [u32; places],
        sizes: [u32; places],
        parents: [u32; places],
    }
}

/// What a search needs: it must find each component's lightest edge, if that is under its limit.
pub(super) struct Round<'a, F> {
    pub labels: &'a [u32],
    pub limits: &'a [F],
    pub candidates: Candidates<'a, F>,
}

impl<'a, F> Candidates<'a, F> {
    /// Cuts the places into runs of `size`, each with its first place.
    pub fn parts(self, size: usize) -> impl Iterator<Item = (usize, Self)> {
        let parts = self
            .weights
            .chunks_mut(size)
            .zip(self.targets.chunks_mut(size))
            .zip(self.floors.chunks_mut(size));
        parts
            .enumerate()
            .map(move |(part, ((weights, targets), floors))| (part * size, Self { weights, targets, floors }))
    }
}

impl<F: Float> Components<'_, F> {
    /// Makes each row a component. Places that only pad join the first, and never have a candidate.
    pub(super) fn start(&mut self, cores: &[F]) {
        let mut count = 0;
        for (place, &core) in cores.iter().enumerate() {
            let is_row = core < F::INFINITY;
            // An edge to itself is stale, so the first round looks at the seeds.
            (self.labels[place], self.targets[place]) =
                if is_row { (count, place as u32) } else { (0, NO_ROW) };
            count += u32::from(is_row);
        }
        self.weights.fill(F::INFINITY);
        self.floors.copy_from_slice(cores);
        self.sizes.fill(1);
    }

    /// Adds the edges of one round, in which `search` does what the seeds leave open.
    pub(super) fn round(
        &mut self,
        (findings, points): (&FindingsRef<'_, F>, Rows<'_, F>),
        edges: &mut Edges<'_, F>,
        search: impl FnOnce(Round<'_, F>),
        exec: Exec<'_, impl Known>,
    ) {
        let (count, labels) = (edges.missing() + 1, &*self.labels);
        let candidates = Candidates { weights: self.weights, targets: self.targets, floors: self.floors };
        exec.for_each(candidates.parts(TASK_PLACES), |(first, part)| {
            part.renew(first, labels, findings, points);
        });

        // The largest component would search the most. It waits for the others to join it.
        let largest = (0..count).max_by_key(|&label| self.sizes[label]).unwrap_or(0);
        self.limits[..count].fill(F::INFINITY);
        self.limits[largest] = F::ZERO;
        self.nominate();
        let candidates = Candidates { weights: self.weights, targets: self.targets, floors: self.floors };
        search(Round { labels: self.labels, limits: self.limits, candidates });
        self.nominate();

        let mut forest = UnionFind::new(&mut self.parents[..count]);
        for label in (0..count).filter(|&label| label != largest) {
            let place = self.nominees[label] as usize;
            let target = self.targets[place] as usize;
            if forest.join(label as u32, self.labels[target]) {
                edges.push([findings.rows[place], findings.rows[target]], self.weights[place]);
            }
        }
        self.relabel(count, exec);
    }

    /// Lowers each component's limit to its lightest candidate.
    fn nominate(&mut self) {
        for ((&label, &weight), place) in self.labels.iter().zip(&*self.weights).zip(0..) {
            if weight < self.limits[label as usize] {
                (self.limits[label as usize], self.nominees[label as usize]) = (weight, place);
            }
        }
    }

    /// Numbers the joined components from 0.
    fn relabel(&mut self, count: usize, exec: Exec<'_, impl Known>) {
        let mut next = 0;
        // A parent comes before its children, so it already holds their new label.
        for label in 0..count {
            let parent = self.parents[label] as usize;
            let new = select_unpredictable(parent == label, next, self.parents[parent]);
            next += u32::from(parent == label);
            self.parents[label] = new;
            self.sizes[new as usize] += core::mem::take(&mut self.sizes[label]);
        }
        let new = &*self.parents;
        exec.for_each(self.labels.chunks_mut(4 * TASK_PLACES), |labels| {
            labels.iter_mut().for_each(|label| *label = new[*label as usize]);
        });
    }
}

impl<F: Float> Candidates<'_, F> {
    /// Replaces each candidate that lies within its component with the best of the seeds that leaves it.
    fn renew(self, first: usize, labels: &[u32], findings: &FindingsRef<'_, F>, points: Rows<'_, F>) {
        let count = findings.seeds.len() / labels.len();
        let point = |place: usize| points.row(findings.rows[place] as usize);
        let places = self.weights.iter_mut().zip(self.targets).zip(self.floors).zip(first..);
        for (((weight, target), floor), place) in places {
            let label = labels[place];
            if *target == NO_ROW || labels[*target as usize] != label {
                continue;
            }
            let (seeds, keys) =
                (&findings.seeds[place * count..][..count], &findings.keys[place * count..][..count]);
            let mut best = (F::INFINITY, NO_ROW);
            let nearest = seeds[0] as usize;
            if keys[0] == F::ZERO
                && nearest < place
                && labels[nearest] == label
                && point(nearest) == point(place)
            {
                // An earlier copy of the point speaks for it. A key of 0 alone may be a square that underflowed.
                (*weight, *target, *floor) = (best.0, best.1, F::INFINITY);
                continue;
            }
            let core = findings.cores[place];
            let weight_of = |seed: u32, key: F| greater(greater(key, core), findings.cores[seed as usize]);
            // Integers are selected without a branch, as floats are not.
            let (mut least, mut lightest) = (in_order(F::INFINITY), count);
            for (rank, (&seed, &key)) in seeds.iter().zip(keys).enumerate() {
                let order = select_unpredictable(
                    labels[seed as usize] == label,
                    u64::MAX,
                    in_order(weight_of(seed, key)),
                );
                (least, lightest) = (least.min(order), select_unpredictable(order < least, rank, lightest));
            }
            if let Some(&seed) = seeds.get(lightest) {
                best = (weight_of(seed, keys[lightest]), seed);
            }
            (*weight, *target) = best;
            // Every other point is at least as far as the last seed.
            *floor = greater(*floor, if best.0 < keys[count - 1] { best.0 } else { keys[count - 1] });
        }
    }
}

/// The greater of two numbers, without the care for NaN that slows `max`.
#[inline(always)]
pub(super) fn greater<F: Float>(a: F, b: F) -> F {
    if a > b { a } else { b }
}

/// The limits that one task has lowered, for a few components at a time.
///
/// Tasks share nothing while they run, so the edges that they find do not depend on the workers.
pub(super) struct TaskBounds<'a, F> {
    limits: &'a [F],
    recent: [(u32, F); 32],
}

impl<'a, F: Float> TaskBounds<'a, F> {
    pub fn new(limits: &'a [F]) -> Self {
        Self { limits, recent: [(MIXED, F::ZERO); 32] }
    }

    #[inline(always)]
    pub fn get(&self, label: u32) -> F {
        let (known, limit) = self.recent[label as usize % self.recent.len()];
        if known == label { limit } else { self.limits[label as usize] }
    }

    #[inline(always)]
    pub fn set(&mut self, label: u32, limit: F) {
        self.recent[label as usize % self.recent.len()] = (label, limit);
    }
}
