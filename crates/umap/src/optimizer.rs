//! The optimiser: its buffers, and the schedule of its epochs.

use skerry_affinities::__private::LocalityRef;
use skerry_core::{
    Exec, Float, Graph, Known, Rows, Stream, layout,
    scope::Unknown,
    scratch::{product, words},
};

use crate::{
    Umap,
    block::block_len,
    density::{DENSMAP, Density},
    edges::{Edges, EdgesRef, slots},
    epoch::{Epoch, LearningRates},
    negative_samples::{self, NegativeSamples},
    start::{inflate, standardize},
};

/// The points that repel a point in an epoch, for each of `negative_samples`. umap-learn takes its degree, which
/// is about 6.5; more make the map sharper.
const NEGATIVES_PER_SAMPLE: usize = 10;
/// The largest step at which Nesterov's method is stable on most graphs.
const LARGEST_STEP: f64 = 1.3;
/// The size of the map while it is smoothed: so small that every edge is a plain spring.
const SMOOTHING_RADIUS: f64 = 0.01;
/// The rows of one task, in copying the map out.
const TASK_ROWS: usize = 4096;

const fn samples(umap: &Umap) -> usize {
    product(&[umap.negative_samples, NEGATIVES_PER_SAMPLE])
}

layout! {
    struct Buffers<F>(umap: &Umap, rows: usize, k: usize, workers: usize) {
        edges: [u64; Edges::<F>::len(rows, k)],
        /// The map after an even number of moves, and after an odd number.
        positions: [F; 2, slots::<F>(rows), umap.dimensions],
        velocities: [F; slots::<F>(rows), umap.dimensions],
        negatives: [F; negative_samples::axis_len::<F>(rows, samples(umap)), umap.dimensions],
        density: [u64; if umap.is_densmap() { Density::<F>::len(rows) } else { 0 }],
        locals: [u64; workers, words::<F>(block_len::<F>(umap.dimensions))],
    }
}

/// The map as it forms, in the curve's unit and in the order of slots.
pub(crate) struct Optimizer<'a, F: Float, K = Unknown> {
    umap: &'a Umap,
    rows: usize,
    k: usize,
    buffers: Buffers<'a, F>,
    /// The passes and epochs so far.
    moves: &'a mut usize,
    exec: Exec<'a, K>,
}

impl<'a, F: Float, K: Known> Optimizer<'a, F, K> {
    pub const fn len(umap: &Umap, rows: usize, k: usize, workers: usize) -> usize {
        Buffers::<F>::len(umap, rows, k, workers)
    }

    pub fn carve(
        scratch: &'a mut [u64],
        umap: &'a Umap,
        (rows, k): (usize, usize),
        moves: &'a mut usize,
        exec: Exec<'a, K>,
    ) -> Self {
        Self { umap, rows, k, buffers: Buffers::carve(scratch, umap, rows, k, exec.workers()), moves, exec }
    }

    /// Takes in the `graph`, which is over places, and the `start` and any input `radii`, which are over rows.
    pub fn load(&mut self, graph: Graph<'_, F>, order: &[u32], start: &[F], radii: &[F]) {
        let (dimensions, buffers) = (self.umap.dimensions, &mut self.buffers);
        Edges::carve(buffers.edges, self.rows, self.k).build(graph, self.exec);
        let places = EdgesRef::<F>::carve(buffers.edges, self.rows, self.k).vertices;
        buffers.positions.fill(F::ZERO);
        buffers.velocities.fill(F::ZERO);
        for (position, &place) in buffers.positions.chunks_exact_mut(dimensions).zip(places) {
            position.copy_from_slice(&start[order[place as usize] as usize * dimensions..][..dimensions]);
        }
        standardize(&mut buffers.positions[..self.rows * dimensions], dimensions, F::of(SMOOTHING_RADIUS));
        if self.exec.reaches::<DENSMAP>() && self.umap.is_densmap() {
            let wanted = Density::<F>::carve(buffers.density, self.rows).wanted;
            wanted.fill(F::INFINITY);
            wanted
                .iter_mut()
                .zip(places)
                .for_each(|(wanted, &place)| *wanted = radii[order[place as usize] as usize]);
        }
    }

    /// Moves each point towards the mean of its neighbours.
    pub fn smooth(&mut self) {
        self.advance(F::ONE, LearningRates { step: F::ONE, momentum: F::of(0.85) }, None, false);
    }

    /// Ends the smoothing.
    pub fn inflate(&mut self) {
        let (dimensions, [positions, _]) =
            (self.umap.dimensions, current_and_next(self.buffers.positions, *self.moves));
        inflate(&mut positions[..self.rows * dimensions], dimensions, Stream::new(self.umap.seed).keyed(0));
        self.buffers.velocities.fill(F::ZERO);
    }

    /// Runs the epoch of this `number`.
    pub fn epoch(&mut self, number: usize, b: F) {
        let done = number as f64 / self.umap.epochs_for(self.rows) as f64;
        // Momentum rises as Nesterov has it, which lets a crowded start unfold without tearing and then carries
        // whole clusters apart. It falls at the end, so that the noise of sampling dies down.
        let momentum = (number as f64 / (number as f64 + 3.0)).min(1.0 - 0.7 * (done * done) * (done * done));
        let with_density = self.umap.is_densmap() && done >= 1.0 - self.umap.density_share;
        // densMAP's term moves the minimum, so steps start afresh with it.
        let left = (1.0 - done) / if with_density { self.umap.density_share } else { 1.0 };
        let step = (self.umap.learning_rate * left).min(LARGEST_STEP);
        let repelling = (self.umap.negative_samples > 0).then_some(number);
        self.advance(
            b,
            LearningRates { step: F::of(step), momentum: F::of(momentum) },
            repelling,
            with_density,
        );
    }

    /// Moves every point once, with the negative samples of the epoch that is `repelling`, if any.
    fn advance(&mut self, b: F, pace: LearningRates<F>, repelling: Option<usize>, with_density: bool) {
        let Self { umap, rows, exec, .. } = *self;
        let (buffers, dimensions) = (&mut self.buffers, umap.dimensions);
        let [positions, next] = current_and_next(buffers.positions, *self.moves);
        let negatives = repelling.map(|number| {
            let map = Rows::packed(&positions[..rows * dimensions], dimensions);
            NegativeSamples::draw(
                map,
                samples(umap),
                F::of(umap.repulsion()),
                number,
                buffers.negatives,
                exec,
            )
        });
        let edges = EdgesRef::carve(buffers.edges, rows, self.k);
        let mut epoch = Epoch { edges, positions, dimensions, b, pace, negatives, pressures: None };
        if exec.reaches::<DENSMAP>() && with_density {
            let [weight, shift] = [umap.density_weight, umap.density_variance_shift].map(F::of);
            epoch.pressures = Some(Density::carve(buffers.density, rows).pressures(
                &epoch,
                weight,
                shift,
                buffers.locals,
                exec,
            ));
        }
        epoch.run(next, buffers.velocities, &Stream::new(umap.seed).keyed(1), buffers.locals, exec);
        *self.moves += 1;
    }

    /// Writes the map in the order of rows, times `unit`. Rows at places beyond its own are left alone.
    pub fn publish(&mut self, locality: LocalityRef<'_>, unit: F, map: &mut [F]) {
        let (dimensions, [positions, _]) =
            (self.umap.dimensions, current_and_next(self.buffers.positions, *self.moves));
        let slots = EdgesRef::<F>::carve(self.buffers.edges, self.rows, self.k).slots;
        let at = |place: usize| &positions[slots[place] as usize * dimensions..][..dimensions];
        let tasks = map.chunks_mut(TASK_ROWS * dimensions).zip(locality.places.chunks(TASK_ROWS));
        self.exec.for_each(tasks, |(map, places)| {
            for (position, &place) in map
                .chunks_exact_mut(dimensions)
                .zip(places)
                .filter(|(_, place)| (**place as usize) < slots.len())
            {
                position.iter_mut().zip(at(place as usize)).for_each(|(to, &from)| *to = from * unit);
            }
        });
    }
}

fn current_and_next<F>(positions: &mut [F], moves: usize) -> [&mut [F]; 2] {
    let (even, odd) = positions.split_at_mut(positions.len() / 2);
    if moves.is_multiple_of(2) { [even, odd] } else { [odd, even] }
}
