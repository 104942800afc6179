//! The graph at one level of aggregation.

use skerry_core::{Float, Graph, Shape, layout};

/// A graph whose vertices each stand for a connected set of the original ones. Its loops count for nothing.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a, F> {
    /// Where each vertex's edges start and end.
    starts: &'a [u32],
    ends: &'a [u32],
    targets: &'a [u32],
    weights: &'a [F],
    /// Each vertex's *mass*: under modularity the degrees of its original ones, and under CPM their number.
    pub masses: &'a [f64],
    /// Two sets of vertices in one community cost this times the product of their masses.
    pub penalty: f64,
}

layout! {
    /// Room for a level.
    pub(crate) struct Store / StoreRef<F>(shape: Shape) {
        masses: [f64; shape.rows],
        starts: [u32; shape.rows],
        ends: [u32; shape.rows],
        targets: [u32; edges(shape)],
        weights: [F; edges(shape)],
    }
}

const fn edges(shape: Shape) -> usize {
    if let skerry_core::Kind::Graph(edges) = shape.kind { edges } else { 0 }
}

impl<'a, F: Float> Level<'a, F> {
    pub fn original(graph: Graph<'a, F>, masses: &'a [f64], penalty: f64) -> Self {
        let (offsets, targets, weights) = (graph.offsets(), graph.targets(), graph.weights());
        Self {
            starts: offsets,
            ends: &offsets[1..],
            targets,
            weights,
            masses: &masses[..graph.len()],
            penalty,
        }
    }

    pub fn stored(store: StoreRef<'a, F>, vertices: usize, penalty: f64) -> Self {
        let StoreRef { masses, starts, ends, targets, weights } = store;
        Self { starts, ends, targets, weights, masses: &masses[..vertices], penalty }
    }

    pub fn vertices(&self) -> usize {
        self.masses.len()
    }

    /// The far ends of a vertex's edges.
    #[inline(always)]
    pub fn targets(&self, vertex: u32) -> &'a [u32] {
        &self.targets[self.starts[vertex as usize] as usize..self.ends[vertex as usize] as usize]
    }

    /// Those, but for itself, with their weights.
    #[inline(always)]
    pub fn edges(&self, vertex: u32) -> impl Iterator<Item = (usize, f64)> + use<'a, F> {
        let edges = self.targets(vertex).iter().zip(&self.weights[self.starts[vertex as usize] as usize..]);
        edges
            .filter(move |&(&target, _)| target != vertex)
            .map(|(&target, weight)| (target as usize, weight.as_f64()))
    }

    /// What a set of vertices of one `mass` gains by joining one of an `other`, to which it has edges of this `weight`.
    #[inline(always)]
    pub fn gain(&self, weight: f64, mass: f64, other: f64) -> f64 {
        weight - self.penalty * mass * other
    }
}
