//! The gradient of a large map, with its slowly changing parts held for a few iterations.
//!
//! This is the multiple time stepping of molecular dynamics (Streett, Tildesley and Saville, 1978). Each point's
//! *strong* edges, its heaviest few, are summed at every iteration, with their weights raised to those of all its
//! edges. What the whole graph pulls beyond that is summed only now and then, and so is the repulsion while
//! exaggeration dwarfs it. A map at rest feels the exact gradient, so the optima stay the same.
//!
//! A *hub*, with far more edges than usual, is too stiff for that: it sums them all each time, and takes shorter steps.

use skerry_core::{
    Exec, Float, Graph, layout,
    scope::{Branch, branch},
    scratch::{min, round_up},
};

use crate::{
    attraction::Edges,
    kernel::dispatch_kernel,
    optimizer::{Phase, TASK_POINTS},
    options::NEIGHBORS_PER_PERPLEXITY,
    points::axes,
    repulsion::RepulsiveForces,
};

pub(crate) const HELD: Branch = branch("held forces");

/// Up to so many points, all the edges are quickly summed.
const FEW_POINTS: usize = 2048;
/// The most iterations that a force is held for. With 6, maps of sentence embeddings end with 2% more divergence.
const PERIOD: usize = 3;
/// How many points ahead all the edges are fetched. The strong ones, being fewer, are fetched further ahead.
const AHEAD: usize = 3;

/// The strong edges of each of so many `points` with `k` neighbours: the perplexity's worth, in whole vectors, or none.
pub(crate) const fn strong_edges(points: usize, k: usize) -> usize {
    if points > FEW_POINTS { round_up(k.div_ceil(NEIGHBORS_PER_PERPLEXITY), 8) } else { 0 }
}

layout! {
    pub(crate) struct Held<F>(points: usize, strong: usize, width: usize) {
        targets: [u32; points, strong],
        weights: [F; points, strong],
        /// The pull of all the edges less that of the strong ones.
        remainders: [F; min(strong, 1), points, width],
        /// The repulsion's part of the gradient.
        pushes: [F; min(strong, 1), points, width],
    }
}

impl<F: Float> Phase<F> {
    /// The iterations that one repulsion serves. Held where it rivals the attraction, it would make the map swing.
    fn push_period(self) -> usize {
        ((self.exaggeration.as_f64() / 4.0) as usize).clamp(1, PERIOD)
    }

    pub(crate) fn renews_pushes(self) -> bool {
        self.iteration.is_multiple_of(self.push_period())
    }

    fn renews_remainders(self) -> bool {
        self.iteration.is_multiple_of(PERIOD)
    }
}

impl<F: Float> Held<'_, F> {
    /// Chooses the strong edges of a `graph` in which every vertex has some.
    pub fn choose(&mut self, graph: Graph<'_, F>, exec: Exec<'_>) {
        let strong = self.targets.len() / graph.len();
        let lists =
            self.targets.chunks_mut(TASK_POINTS * strong).zip(self.weights.chunks_mut(TASK_POINTS * strong));
        exec.for_each(lists.enumerate(), |(task, (targets, weights))| {
            let lists = targets.chunks_exact_mut(strong).zip(weights.chunks_exact_mut(strong));
            for ((targets, weights), point) in lists.zip(task * TASK_POINTS..) {
                keep_heaviest(graph.row(point), targets, weights);
            }
        });
    }

    /// Writes the `gradient` of the `phase`. If that renews them, `pushes` are the forces and their factor.
    #[inline(never)]
    pub fn write_gradient<const W: usize>(
        &mut self,
        (edges, offsets): (Edges<'_, F, W>, &[u32]),
        pushes: Option<(RepulsiveForces<'_, F, W>, F)>,
        phase: Phase<F>,
        gradient: &mut [[F; W]],
        exec: Exec<'_>,
    ) {
        let (kernel, count) = (edges.kernel, self.targets.len() / gradient.len());
        // No graph has more edges for each point on average.
        let usual = 2 * NEIGHBORS_PER_PERPLEXITY * count;
        let strong = Edges { targets: self.targets, weights: self.weights, ..edges };
        let (of_pull, renews) = (phase.exaggeration / F::of(2.0), phase.renews_remainders());
        let remainders = self.remainders.as_chunks_mut::<W>().0.chunks_mut(TASK_POINTS);
        let held = remainders.zip(self.pushes.as_chunks_mut::<W>().0.chunks_mut(TASK_POINTS));
        exec.for_each(gradient.chunks_mut(TASK_POINTS).zip(held).enumerate(), |(task, (gradient, (remainders, pushed)))| {
            let first = task * TASK_POINTS;
            if let Some((pushes, of_push)) = pushes {
                pushes.write(first, &edges.points[first..], pushed, exec);
                pushed.as_flattened_mut().iter_mut().for_each(|push| *push *= of_push);
            }
            dispatch_kernel!(exec, kernel, simd => {
                let (edges, strong, of_pull) = (Edges { kernel, ..edges }, Edges { kernel, ..strong }, of_pull);
                for (((slope, remainder), push), at) in gradient.iter_mut().zip(remainders).zip(&*pushed).zip(first..) {
                    let point = edges.points[at];
                    strong.prefetch(simd, (at + 4 * AHEAD) * count, (at + 4 * AHEAD + 1) * count);
                    let pull = strong.pull(simd, point, at * count, (at + 1) * count);
                    let degree = (offsets[at + 1] - offsets[at]) as usize;
                    if renews || degree > usual {
                        if let Some(&[from, to]) = offsets.get(at + AHEAD..at + AHEAD + 2) {
                            edges.prefetch(simd, from as usize, to as usize);
                        }
                        *remainder = edges.pull(simd, point, offsets[at] as usize, offsets[at + 1] as usize);
                        (0..axes(W)).for_each(|axis| remainder[axis] -= pull[axis]);
                    }
                    let share = F::of_usize(usual) / F::of_usize(degree.max(usual));
                    for axis in 0..W {
                        slope[axis] = share * (of_pull * (pull[axis] + remainder[axis]) - push[axis]);
                    }
                }
            });
        });
    }
}

/// Fills `targets` and `weights` with the heaviest of `all` the edges, raised to the weight of all.
fn keep_heaviest<F: Float>(all: (&[u32], &[F]), targets: &mut [u32], weights: &mut [F]) {
    // The nearest neighbours come first, so few later edges displace one.
    let kept = targets.len().min(all.0.len());
    targets.fill(all.0[0]);
    weights.fill(F::ZERO);
    targets[..kept].copy_from_slice(&all.0[..kept]);
    weights[..kept].copy_from_slice(&all.1[..kept]);
    let lightest_of = |weights: &[F]| {
        let edges = weights.iter().copied().enumerate();
        edges.fold((0, F::INFINITY), |lightest, edge| if edge.1 < lightest.1 { edge } else { lightest })
    };
    let mut lightest = lightest_of(weights);
    for (&target, &weight) in all.0.iter().zip(all.1).skip(kept) {
        if weight > lightest.1 {
            (targets[lightest.0], weights[lightest.0]) = (target, weight);
            lightest = lightest_of(weights);
        }
    }
    let gain = all.1.iter().copied().sum::<F>() / weights.iter().copied().sum::<F>();
    weights.iter_mut().for_each(|weight| *weight *= gain);
}
