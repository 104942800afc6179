//! Fast local moving: vertices wait in a queue, and each moves to the community in which it gains the most. Its
//! neighbours in other communities then join the queue.
//!
//! Workers propose the moves of a batch from the communities as they stand. The moves are then made in order, and one
//! whose grounds have changed is worked out again. So every move is a gain, whatever the workers.

use skerry_core::{Exec, Float, Known, Stream, layout, scratch::min};

use crate::{level::Level, tally::Tally};

/// The most vertices of a batch, and those of a task.
const BATCH: usize = 2048;
const TASK: usize = 64;
/// The vertices that follow each other in the first queue, so that their edges are read in order.
const RUN: usize = 16;
/// The vertices that one step takes from the queue.
const STEP: usize = 1 << 18;

/// The state of a vertex.
const IDLE: u8 = 0;
const WAITING: u8 = 1;
/// A neighbour has moved since its move was proposed.
const STALE: u8 = 2;

layout! {
    pub(crate) struct Moving(vertices: usize) {
        /// Each community's mass and vertices.
        totals: [f64; vertices],
        sizes: [u32; vertices],
        /// A stack of the communities that have none.
        empty: [u32; vertices],
        /// A ring of vertices.
        queue: [u32; vertices],
        states: [u8; vertices],
        /// For each vertex of a batch, its best community, and the weights of its edges to that and to its own.
        targets: [u32; min(vertices, BATCH)],
        weights: [[f64; 2]; min(vertices, BATCH)],
    }
}

/// How far the moving has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Queue {
    front: usize,
    pub waiting: usize,
    empty: usize,
    pub has_moved: bool,
}

/// Stands for a community without vertices.
const ALONE: u32 = u32::MAX;

impl Moving<'_> {
    /// Queues every vertex, in random order.
    #[inline(never)]
    pub fn start<F: Float>(&mut self, level: Level<'_, F>, communities: &[u32], mut stream: Stream) -> Queue {
        let (vertices, mut empty) = (level.vertices(), 0);
        let (runs, size) = (&mut *self.sizes, if vertices < BATCH { 1 } else { RUN });
        let runs = &mut runs[..vertices.div_ceil(size)];
        runs.iter_mut().zip(0..).for_each(|(run, number)| *run = number);
        stream.shuffle(runs);
        let order = runs.iter().flat_map(|&run| run as usize * size..vertices.min((run as usize + 1) * size));
        self.queue.iter_mut().zip(order).for_each(|(place, vertex)| *place = vertex as u32);

        self.totals.fill(0.0);
        self.sizes.fill(0);
        self.states.fill(WAITING);
        for (&community, &mass) in communities.iter().zip(level.masses) {
            self.totals[community as usize] += mass;
            self.sizes[community as usize] += 1;
        }
        for community in (0..vertices).filter(|&community| self.sizes[community] == 0) {
            self.empty[empty] = community as u32;
            empty += 1;
        }
        Queue { front: 0, waiting: vertices, empty, has_moved: false }
    }

    /// Works through some of the queue.
    #[inline(never)]
    pub fn advance<F: Float>(
        &mut self,
        (level, communities): (Level<'_, F>, &mut [u32]),
        queue: &mut Queue,
        (tallies, groups): (&mut [u64], usize),
        exec: Exec<'_, impl Known>,
    ) {
        let (vertices, mut done) = (level.vertices(), 0);
        while queue.waiting > 0 && done < STEP {
            let size = (vertices / 64).clamp(1, BATCH).min(queue.waiting).min(vertices - queue.front);
            let Self { totals, queue: ring, states, targets, weights, .. } = self;
            let (batch, standing) = (&ring[queue.front..][..size], Standing { level, communities, totals });
            batch.iter().for_each(|&vertex| states[vertex as usize] = WAITING);
            let tasks = batch.chunks(TASK).zip(targets.chunks_mut(TASK).zip(weights.chunks_mut(TASK)));
            exec.for_each_with(tallies, tasks, |(batch, (targets, weights)), words| {
                let mut tally = Tally::new(words, groups);
                for ((&vertex, target), weights) in batch.iter().zip(targets).zip(weights) {
                    (*target, *weights) = standing.propose(vertex, &mut tally);
                }
            });
            let mut tally = Tally::new(tallies, groups);
            (0..size).for_each(|place| self.settle(place, (level, communities), queue, &mut tally));
            done += size;
        }
    }

    /// Takes the vertex at the front, which has this `place` in its batch, and makes its move if it has one.
    #[inline(always)]
    fn settle<F: Float>(
        &mut self,
        place: usize,
        (level, communities): (Level<'_, F>, &mut [u32]),
        queue: &mut Queue,
        tally: &mut Tally<'_>,
    ) {
        let (vertex, vertices) = (self.queue[queue.front], level.vertices());
        (queue.front, queue.waiting) =
            (if queue.front + 1 == vertices { 0 } else { queue.front + 1 }, queue.waiting - 1);
        let (own, mass) = (communities[vertex as usize], level.masses[vertex as usize]);
        let is_stale = core::mem::replace(&mut self.states[vertex as usize], IDLE) == STALE;
        let (standing, mut target) =
            (Standing { level, communities, totals: self.totals }, self.targets[place]);
        if is_stale || target != own && !standing.is_gain(vertex, target, self.weights[place]) {
            (target, _) = standing.propose(vertex, tally);
        }
        if target == own || target == ALONE && self.sizes[own as usize] == 1 {
            return;
        } else if target == ALONE {
            queue.empty -= 1;
            target = self.empty[queue.empty];
        }
        (communities[vertex as usize], queue.has_moved) = (target, true);
        self.totals[target as usize] += mass;
        self.sizes[target as usize] += 1;
        self.totals[own as usize] -= mass;
        self.sizes[own as usize] -= 1;
        if self.sizes[own as usize] == 0 {
            (self.empty[queue.empty], self.totals[own as usize]) = (own, 0.0);
            queue.empty += 1;
        }
        let mut back = (queue.front + queue.waiting) % vertices;
        for &neighbor in level.targets(vertex) {
            let state = &mut self.states[neighbor as usize];
            if (*state == IDLE) & (communities[neighbor as usize] != target) {
                (self.queue[back], *state, queue.waiting) = (neighbor, WAITING, queue.waiting + 1);
                back = if back + 1 == vertices { 0 } else { back + 1 };
            }
            *state = if *state == IDLE { IDLE } else { STALE };
        }
    }
}

/// The communities as they stand.
#[derive(Clone, Copy)]
struct Standing<'a, F> {
    level: Level<'a, F>,
    communities: &'a [u32],
    totals: &'a [f64],
}

impl<F: Float> Standing<'_, F> {
    /// The best community for a `vertex`, and the weights of its edges to that and to its own.
    #[inline(always)]
    fn propose(&self, vertex: u32, tally: &mut Tally<'_>) -> (u32, [f64; 2]) {
        let (own, mass) = (self.communities[vertex as usize], self.level.masses[vertex as usize]);
        for (neighbor, weight) in self.level.edges(vertex) {
            tally.add(self.communities[neighbor], weight);
        }
        let (at_home, mut best) = (tally.weight(own), (0.0, ALONE, 0.0));
        tally.drain(|community, weight| {
            let gain = self.level.gain(weight, mass, self.totals[community as usize]);
            best = core::hint::select_unpredictable(
                (gain > best.0) & (community != own),
                (gain, community, weight),
                best,
            );
        });
        (if self.is_gain(vertex, best.1, [best.2, at_home]) { best.1 } else { own }, [best.2, at_home])
    }

    /// Whether the move gains more than rounding could explain. Otherwise a vertex might go back and forth for ever.
    #[inline(always)]
    fn is_gain(&self, vertex: u32, target: u32, [away, at_home]: [f64; 2]) -> bool {
        let (own, mass) = (self.communities[vertex as usize], self.level.masses[vertex as usize]);
        let (here, there) =
            (self.totals[own as usize], self.totals.get(target as usize).copied().unwrap_or(0.0));
        let rounding =
            8.0 * F::EPSILON.as_f64() * (away + at_home) + 1e-9 * self.level.penalty * mass * (here + there);
        self.level.gain(away, mass, there) - self.level.gain(at_home, mass, here - mass) > rounding
    }
}
