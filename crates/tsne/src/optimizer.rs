//! Minimising KL(P ‖ Q) over the points' positions.
//!
//! With pᵢⱼ the graph's weights over 2n, and qᵢⱼ = wᵢⱼ / Z, the gradient at exaggeration ρ is
//! 4 Σⱼ (ρ pᵢⱼ − qᵢⱼ) uᵢⱼ (yᵢ − yⱼ). Points are kept in the graph's order.

use skerry_affinities::__private::SymmetricRef;
use skerry_core::{Exec, Float, Known, Stream, layout, scratch::round_up};
use skerry_kernels::dispatch;

use crate::{
    Repulsion,
    attraction::Edges,
    descent::Descent,
    held::Held,
    kernel::dispatch_kernel,
    points::{Bounds, axes},
    repulsion::{self, Repeller},
};

/// The points of one task of attraction, and of a lighter pass.
pub(crate) const TASK_POINTS: usize = 128;
const LIGHT_TASK_POINTS: usize = 8192;
/// How far [`Optimizer::shake`] moves points, as a share of the map's size.
const SHAKE: f64 = 1e-5;

/// Room for `points`, and for copies of the last that fill a vector.
const fn padded(points: usize) -> usize {
    round_up(points, 4)
}

layout! {
    pub(crate) struct Work<F>(points: usize, width: usize, method: Repulsion, workers: usize) {
        positions: [F; padded(points), width],
        velocities: [F; padded(points), width],
        gains: [F; padded(points), width],
        /// n / 4 times the gradient.
        gradient: [F; padded(points), width],
        /// Two corners for each light task.
        corners: [F; points.div_ceil(LIGHT_TASK_POINTS), 2, width],
        repulsion: [u64; repulsion::Work::<F>::len(points, width, method, workers)],
    }
}

/// The settings of one iteration.
#[derive(Clone, Copy)]
pub(crate) struct Phase<F> {
    pub exaggeration: F,
    /// 4 / n times the learning rate.
    pub rate: F,
    pub momentum: F,
    /// The number of the iteration, from the start of the early ones or of the late ones.
    pub iteration: usize,
}

/// A map of points of width `W` under way.
pub(crate) struct Optimizer<'a, F: Float, K, const W: usize> {
    pub graph: SymmetricRef<'a, F>,
    /// The vertices that have edges, which come first. Only they are mapped here.
    pub points: usize,
    pub work: Work<'a, F>,
    pub repeller: &'a mut Repeller<F>,
    pub dimensions: usize,
    pub exec: Exec<'a, K>,
}

impl<F: Float, K: Known, const W: usize> Optimizer<'_, F, K, W> {
    /// Starts at rest from `start`, which is in the order of the rows.
    pub fn load(&mut self, start: &[F]) {
        self.work.positions.fill(F::ZERO);
        for (point, &row) in self.work.positions.chunks_exact_mut(W).zip(self.graph.locality().order) {
            point[..self.dimensions]
                .copy_from_slice(&start[row as usize * self.dimensions..][..self.dimensions]);
        }
        self.settle();
    }

    /// Parts the points that exaggeration has squeezed together until they rounded to the same position.
    pub fn shake(&mut self, mut stream: Stream) {
        let reach = self.bounds().longest_side() * F::of(SHAKE);
        for point in self.work.positions.chunks_exact_mut(W) {
            point[..self.dimensions].iter_mut().for_each(|value| *value += reach * stream.unit::<F>());
        }
        self.settle();
    }

    fn settle(&mut self) {
        pad::<F, W>(self.points, self.work.positions);
        self.work.velocities.fill(F::ZERO);
        self.work.gains.fill(F::ONE);
        let parts = self.work.positions.as_chunks::<W>().0.chunks(LIGHT_TASK_POINTS);
        for (points, corners) in parts.zip(self.work.corners.chunks_exact_mut(2 * W)) {
            Bounds::around(points.iter().copied()).store(corners);
        }
    }

    /// Finds the gradient from every force.
    pub fn sum_forces(&mut self, phase: Phase<F>) {
        let (bounds, exec, offsets) = (self.bounds(), self.exec, self.graph.offsets);
        let edges = edges::<F, W>(self.graph, &self.work.positions[..self.points * W], self.repeller);
        let (pushes, similarity) = self.repeller.repel(edges.points, bounds, self.work.repulsion, exec);
        let kernel = edges.kernel;
        let of_pull = phase.exaggeration / F::of(2.0);
        let of_push = F::ONE / mean_similarity(similarity, edges.points.len());
        let gradient = &mut self.work.gradient.as_chunks_mut::<W>().0[..edges.points.len()];
        exec.for_each(gradient.chunks_mut(TASK_POINTS).enumerate(), |(task, gradient)| {
            let first = task * TASK_POINTS;
            pushes.write(first, &edges.points[first..], gradient, exec);
            dispatch_kernel!(exec, kernel, simd => {
                let (edges, of_pull, of_push) = (Edges { kernel, ..edges }, of_pull, of_push);
                for ((slope, &point), ends) in gradient.iter_mut().zip(&edges.points[first..]).zip(offsets[first..].windows(2)) {
                    let pull = edges.pull(simd, point, ends[0] as usize, ends[1] as usize);
                    for axis in 0..axes(W) {
                        slope[axis] = of_pull * pull[axis] - of_push * slope[axis];
                    }
                }
            });
        });
    }

    /// Finds the gradient from the strong edges and the `held` forces, which it renews if they are due.
    #[inline(never)]
    pub fn sum_with(&mut self, mut held: Held<'_, F>, phase: Phase<F>) {
        let (bounds, exec) = (self.bounds(), self.exec);
        let edges = edges::<F, W>(self.graph, &self.work.positions[..self.points * W], self.repeller);
        let pushes = phase.renews_pushes().then(|| {
            let (pushes, similarity) = self.repeller.repel(edges.points, bounds, self.work.repulsion, exec);
            (pushes, F::ONE / mean_similarity(similarity, self.points))
        });
        let gradient = &mut self.work.gradient.as_chunks_mut::<W>().0[..self.points];
        held.write_gradient((edges, self.graph.offsets), pushes, phase, gradient, exec.erased());
    }

    /// Moves the points down the gradient.
    pub fn descend(&mut self, phase: Phase<F>) {
        let (bounds, exec) = (self.bounds(), self.exec);
        pad::<F, W>(self.points, self.work.gradient);
        let (descent, size) =
            (Descent::new(phase.rate, phase.momentum, self.dimensions, bounds), LIGHT_TASK_POINTS * W);
        let Work { positions, velocities, gains, gradient, corners, .. } = &mut self.work;
        let state = velocities.chunks_mut(size).zip(gains.chunks_mut(size));
        let tasks =
            gradient.chunks(size).zip(positions.chunks_mut(size)).zip(state).zip(corners.chunks_mut(2 * W));
        exec.for_each(tasks, |(((gradient, values), (velocities, gains)), corners)| {
            dispatch!(exec, simd => descent.apply(simd, gradient, values, velocities, gains).store(corners));
        });
    }

    /// KL(P ‖ Q) = Σ p ln(p / w) + ln Z.
    pub fn divergence(&mut self) -> F {
        let (bounds, exec, offsets) = (self.bounds(), self.exec, self.graph.offsets);
        let edges = edges::<F, W>(self.graph, &self.work.positions[..self.points * W], self.repeller);
        let (count, (_, similarity)) =
            (edges.points.len(), self.repeller.repel(edges.points, bounds, self.work.repulsion, exec));
        let sums = &mut self.work.gradient[..count.div_ceil(TASK_POINTS)];
        exec.for_each(edges.points.chunks(TASK_POINTS).zip(&mut *sums).enumerate(), |(task, (points, sum))| {
            *sum = F::ZERO;
            dispatch!(exec, simd => {
                for (index, &point) in (task * TASK_POINTS..).zip(points) {
                    *sum += edges.divergence(simd, point, offsets[index] as usize, offsets[index + 1] as usize);
                }
            });
        });
        // The weights add up to less than 2n if some point has only the edges that others gave it.
        let weight = F::of(self.graph.graph().weights().iter().map(|weight| weight.as_f64()).sum());
        let mean = sums.iter().copied().sum::<F>() / weight;
        (mean + (mean_similarity(similarity, count) * (F::of_usize(count) / weight)).ln()).max(F::ZERO)
    }

    /// Writes the positions to `map`, in the order of the rows.
    pub fn publish(&self, map: &mut [F]) {
        let (points, dimensions) = (&self.work.positions.as_chunks::<W>().0[..self.points], self.dimensions);
        let tasks = map
            .chunks_mut(LIGHT_TASK_POINTS * dimensions)
            .zip(self.graph.locality().places.chunks(LIGHT_TASK_POINTS));
        self.exec.for_each(tasks, |(map, places)| {
            for axis in 0..dimensions {
                for (row, &place) in map.chunks_exact_mut(dimensions).zip(places) {
                    if let Some(point) = points.get(place as usize) {
                        row[axis] = point[axis];
                    }
                }
            }
        });
    }

    fn bounds(&self) -> Bounds<F, W> {
        Bounds::around(self.work.corners.as_chunks().0.iter().copied())
    }
}

fn edges<'a, F: Float, const W: usize>(
    graph: SymmetricRef<'a, F>,
    positions: &'a [F],
    repeller: &Repeller<F>,
) -> Edges<'a, F, W> {
    let points = positions.as_chunks().0;
    Edges { points, targets: graph.targets, weights: graph.weights, kernel: repeller.kernel }
}

/// Z / n, kept where its reciprocal is finite.
fn mean_similarity<F: Float>(similarity: F, points: usize) -> F {
    (similarity / F::of_usize(points)).max(F::of(1e-30))
}

/// Gives the padding after so many `points` the `values` of the last.
fn pad<F: Float, const W: usize>(points: usize, values: &mut [F]) {
    let (values, padding) = values.as_chunks_mut::<W>().0.split_at_mut(points);
    padding.fill(values[points - 1]);
}
