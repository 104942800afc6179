//! From any input to the graph whose communities are found, and from its vertices back to the rows.

use skerry_affinities::__private::{Distinct, Symmetric, SymmetricRef, symmetrize};
use skerry_core::{
    Algorithm, Exec, Float, Graph, Input, Kind, Known, Result, Shape, Source, Step,
    scope::{Branch, GRAPH, branch},
    scratch::{all_of, any_of, product},
};

use crate::{Leiden, options::neighborhood, weights::weigh};

pub(crate) const LINKING: Branch = branch("linking rows for Leiden");

/// The graph of an input, as far as it has been made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linking {
    pub distinct: Distinct,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Copies,
    Search,
    Weigh,
    Done,
}

impl Leiden {
    /// The largest graph of an input of `shape`.
    pub(crate) const fn graph_shape(&self, shape: Shape) -> Shape {
        if let Kind::Graph(_) = shape.kind {
            shape
        } else {
            Shape::graph(shape.rows, product(&[2, shape.rows, self.k(shape)]))
        }
    }

    /// The words to make that graph in, and to keep it beside so many `later` ones.
    pub(crate) const fn linked_len<F: Float>(&self, shape: Shape, workers: usize, later: usize) -> usize {
        if let Kind::Graph(_) = shape.kind {
            return later;
        }
        let indexing = self.neighbor_options.index_scratch_len::<F>(shape, workers);
        any_of(&[
            Distinct::scratch_len::<F>(&self.lists(shape), shape, workers, indexing),
            all_of(&[Symmetric::<F>::len(shape.rows, self.k(shape)), later]),
        ])
    }

    pub(crate) fn check_graph<F: Float>(input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        input.check_values(exec)?;
        match input.source {
            Source::Graph(graph) if exec.reaches::<GRAPH>() => graph.check_symmetry(),
            _ => Ok(()),
        }
    }
}

impl Linking {
    pub fn begin<F: Float>(options: &Leiden, input: &Input<'_, F>) -> Result<Self> {
        let shape = input.shape();
        input.refuse_weights()?;
        input.refuse_start()?;
        options.check(shape)?;
        if let Kind::Graph(_) = shape.kind {
            return Ok(Self { distinct: Distinct::new(shape), stage: Stage::Done });
        }
        options
            .lists(shape)
            .begin(input)
            .map(|_| Self { distinct: Distinct::new(shape), stage: Stage::Copies })
    }

    /// Whether the distinct rows are known, and still in the scratch.
    pub fn can_lend(&self) -> bool {
        self.stage == Stage::Search
    }

    pub fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    /// Does one step. In the end, `vertices` has the vertex of each row.
    #[inline(never)]
    pub fn advance<F: Float>(
        &mut self,
        options: &Leiden,
        (source, vertices): (Source<'_, F>, &mut [u32]),
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let shape = self.distinct.shape();
        let (lists, k) = (options.lists(shape), options.k(shape));
        let (step, next) = match self.stage {
            Stage::Copies => (self.distinct.find(&lists, source, vertices, scratch, exec)?, Stage::Search),
            Stage::Search => (self.distinct.search(&lists, source, scratch, exec)?, Stage::Weigh),
            Stage::Weigh | Stage::Done => {
                let are_categories = shape.rows < neighborhood(vertices.len());
                let unrelated = if are_categories {
                    F::ZERO
                } else {
                    options.neighbor_options.unrelated_distance::<F>(shape)
                };
                self.distinct.weigh(&lists, source, scratch, |neighbors, mut directed| {
                    directed.weigh(
                        neighbors,
                        |distances, weights| weigh(distances, unrelated, weights),
                        exec,
                    );
                });
                symmetrize::<F>(scratch, shape.rows, k, |a, b| a + b - a * b, exec);
                let places = SymmetricRef::<F>::carve(scratch, shape.rows, k).locality().places;
                vertices.iter_mut().for_each(|vertex| *vertex = places[*vertex as usize]);
                (Step::Done, Stage::Done)
            }
        };
        if step == Step::Done {
            self.stage = next;
        }
        Ok(if step == Step::Done { Step::running("graph", 0, 1) } else { step })
    }

    /// The finished graph, each distinct row's vertex unless the graph was given, and the scratch that is left.
    pub fn split<'a, F: Float>(
        &self,
        options: &Leiden,
        source: Source<'a, F>,
        scratch: &'a mut [u64],
    ) -> (Graph<'a, F>, Option<&'a [u32]>, &'a mut [u64]) {
        if let Source::Graph(graph) = source {
            return (graph, None, scratch);
        }
        let (rows, k) = (self.distinct.shape().rows, options.k(self.distinct.shape()));
        let (own, rest) = scratch.split_at_mut(Symmetric::<F>::len(rows, k));
        let symmetric = SymmetricRef::carve(own, rows, k);
        (symmetric.graph(), Some(symmetric.locality().places), rest)
    }
}
