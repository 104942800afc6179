//! The steps of the algorithm on a graph: move, refine and aggregate, until each community is one vertex.

use skerry_core::{
    __private::{UnionFind, number_by_first_row},
    Exec, Float, Graph, Input, Known, Shape, Stream,
    bytemuck::cast_slice_mut,
    layout,
    scratch::any_of,
};
use skerry_kernels::sort::sort_by_key;

use crate::{
    Leiden, Objective,
    aggregation::aggregate,
    level::{Level, Store, StoreRef},
    moving::{Moving, Queue},
    refinement::Refinement,
    tally::Room,
};

layout! {
    pub(crate) struct Buffers<F>(shape: Shape, workers: usize) {
        /// Each original vertex's mass, and its vertex at the present level: in the end, its community.
        masses: [f64; shape.rows],
        vertices: [u32; shape.rows],
        /// Each present vertex's community, and its part.
        communities: [u32; shape.rows],
        parts: [u32; shape.rows],
        stage: [u64; any_of(&[Moving::len(shape.rows), Refinement::len(shape.rows)])],
        tallies: [u64; workers, Room::len(shape.rows)],
        /// The odd levels, and the even ones.
        levels: [u64; 2, Store::<F>::len(shape)],
    }
}

/// How far the algorithm has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Optimizer {
    pub iterations: usize,
    /// The present level, and its vertices, which are 0 before the first step.
    depth: usize,
    vertices: usize,
    penalty: f64,
    queue: Option<Queue>,
    has_moved: bool,
}

/// The communities that were found.
pub(crate) struct Partition<'a> {
    /// Each vertex's, numbered under `count`.
    pub communities: &'a [u32],
    pub count: usize,
    pub quality: f64,
    /// Two numbers for each vertex, which are free.
    spare: [&'a mut [u32]; 2],
}

impl Optimizer {
    /// Does one step. The last gives the communities.
    #[inline(never)]
    pub fn advance<'a, F: Float>(
        &mut self,
        options: &Leiden,
        graph: Graph<'_, F>,
        scratch: &'a mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Option<Partition<'a>> {
        let shape = Input::from(graph).shape();
        let work = Buffers::<F>::carve(scratch, shape, exec.workers());
        if self.vertices == 0 {
            self.penalty = weigh(options, graph, work.masses);
            work.tallies.fill(0);
            for list in [work.vertices, work.communities] {
                list.iter_mut().zip(0..).for_each(|(entry, vertex)| *entry = vertex);
            }
            self.vertices = shape.rows;
            return None;
        }
        let (odd, even) = work.levels.split_at_mut(Store::<F>::len(shape));
        let (present, next) = if self.depth % 2 == 1 { (odd, even) } else { (even, odd) };
        let level = match self.depth {
            0 => Level::original(graph, work.masses, self.penalty),
            _ => Level::stored(StoreRef::carve(present, shape), self.vertices, self.penalty),
        };
        let (communities, parts) = (&mut work.communities[..self.vertices], &mut work.parts[..self.vertices]);
        let stream = Stream::new(options.seed).keyed(self.iterations as u64).keyed(self.depth as u64);

        if self.queue.is_none_or(|queue| queue.waiting > 0) {
            let mut moving = Moving::carve(work.stage, self.vertices);
            let queue =
                self.queue.get_or_insert_with(|| moving.start(level, communities, stream.keyed(u64::MAX)));
            moving.advance((level, communities), queue, (work.tallies, shape.rows), exec);
            self.has_moved |= queue.has_moved;
            return None;
        }
        self.queue = None;
        let count = split_and_number(None::<Level<'_, F>>, communities, parts);
        if count < self.vertices {
            let refinement = Refinement::carve(work.stage, self.vertices);
            let refined = refinement.refine(
                (level, communities, count),
                (parts, stream),
                (work.tallies, shape.rows),
                exec,
            );
            if refined < self.vertices {
                let spare = Refinement::carve(work.stage, self.vertices);
                aggregate(
                    (level, parts, refined),
                    Store::carve(next, shape),
                    spare,
                    (work.tallies, shape.rows),
                    exec,
                );
                work.vertices.iter_mut().for_each(|vertex| *vertex = parts[*vertex as usize]);
                (self.depth, self.vertices) = (self.depth + 1, refined);
                return None;
            }
            // No part grew, so each vertex has its community again. Those need not be connected.
            let own = Refinement::carve(work.stage, self.vertices).members;
            own.iter_mut()
                .zip(&*parts)
                .for_each(|(community, &part)| *community = communities[part as usize]);
            communities.copy_from_slice(own);
        }
        let count = split_and_number(Some(level), communities, parts);
        work.vertices.iter_mut().for_each(|vertex| *vertex = communities[*vertex as usize]);
        self.iterations += 1;
        if self.iterations < options.iterations && core::mem::take(&mut self.has_moved) {
            work.communities.copy_from_slice(work.vertices);
            work.vertices.iter_mut().zip(0..).for_each(|(vertex, own)| *vertex = own);
            (self.depth, self.vertices) = (0, shape.rows);
            return None;
        }
        let totals = &mut Moving::carve(work.stage, shape.rows).totals[..count];
        let quality = quality(options, graph, (work.vertices, work.masses), totals);
        Some(Partition { communities: work.vertices, count, quality, spare: [work.communities, work.parts] })
    }
}

impl Partition<'_> {
    /// Turns each row's vertex in `labels` into its community. They are numbered from the largest, and equal ones in the
    /// order of their first rows.
    pub fn label(&mut self, labels: &mut [u32]) {
        let [sizes, order] = &mut self.spare;
        let (sizes, mut met) = (&mut sizes[..self.count], 0);
        sizes.fill(0);
        for label in labels.iter_mut() {
            *label = self.communities[*label as usize];
            if sizes[*label as usize] == 0 {
                (order[met], met) = (*label, met + 1);
            }
            sizes[*label as usize] += 1;
        }
        // From here on, communities go by the order of their first rows.
        for rank in 0..self.count {
            let community = order[rank] as usize;
            (order[rank], sizes[community]) = (sizes[community], rank as u32);
        }
        labels.iter_mut().for_each(|label| *label = sizes[*label as usize]);
        let (ranks, sizes) = (sizes, &mut order[..self.count]);
        ranks.iter_mut().zip(0..).for_each(|(rank, own)| *rank = own);
        sort_by_key(ranks, |&rank| (!sizes[rank as usize], rank));
        (0..).zip(&*ranks).for_each(|(number, &rank)| sizes[rank as usize] = number);
        labels.iter_mut().for_each(|label| *label = sizes[*label as usize]);
    }
}

/// Writes each vertex's mass, and returns the [penalty](Level::penalty).
fn weigh<F: Float>(options: &Leiden, graph: Graph<'_, F>, masses: &mut [f64]) -> f64 {
    if options.objective == Objective::Cpm {
        masses.fill(1.0);
        return options.resolution;
    }
    for (vertex, mass) in masses.iter_mut().enumerate() {
        *mass = graph.row(vertex).1.iter().map(|weight| weight.as_f64()).sum();
    }
    options.resolution / masses.iter().sum::<f64>().max(1e-270)
}

/// Numbers the `communities` from 0, and returns how many there are. Given their `level`, it first splits each into its
/// connected pieces, which is never a loss.
fn split_and_number<F: Float>(
    level: Option<Level<'_, F>>,
    communities: &mut [u32],
    spare: &mut [u32],
) -> usize {
    if let Some(level) = level {
        let mut forest = UnionFind::new(spare);
        for vertex in 0..level.vertices() as u32 {
            let inside = |&(other, weight): &(usize, f64)| {
                weight > 0.0 && communities[other] == communities[vertex as usize]
            };
            level.edges(vertex).filter(inside).for_each(|(other, _)| _ = forest.join(vertex, other as u32));
        }
        (0..).zip(&mut *communities).for_each(|(vertex, community)| *community = forest.root(vertex));
    }

    number_by_first_row(cast_slice_mut(communities), cast_slice_mut(spare))
}

/// The value of the [`Objective`]. `totals` has room for each community's mass.
fn quality<F: Float>(
    options: &Leiden,
    graph: Graph<'_, F>,
    (communities, masses): (&[u32], &[f64]),
    totals: &mut [f64],
) -> f64 {
    let mut inside = 0.0;
    totals.fill(0.0);
    for (vertex, &community) in communities.iter().enumerate() {
        let (targets, weights) = graph.row(vertex);
        let edges = targets.iter().zip(weights);
        inside += edges
            .map(|(&other, weight)| weight.as_f64() * f64::from(communities[other as usize] == community))
            .sum::<f64>();
        totals[community as usize] += masses[vertex];
    }
    match (options.objective, totals.iter().sum::<f64>()) {
        (Objective::Cpm, _) => {
            (inside - options.resolution * totals.iter().map(|size| size * (size - 1.0)).sum::<f64>()) / 2.0
        }
        (Objective::Modularity, 0.0) => 0.0,
        (Objective::Modularity, all) => {
            inside / all
                - options.resolution * totals.iter().map(|total| (total / all) * (total / all)).sum::<f64>()
        }
    }
}
