//! The steps of finding a spanning tree: a survey, then rounds that add edges, then sorting those.

use skerry_core::{
    Algorithm, Exec, Float, Input, Job, Known, Result, Shape, Source, Step, compiled_steps, const_sizes,
    scope::pruned,
    scratch::{all_of, any_of, take},
};
use skerry_kernels::sort::{sort, sort_by_key};

use super::{
    SpanningTree, SpanningTreeFit,
    boruvka::{Components, Round},
    fit::Outcome,
    over_cells, over_tree,
    prim::Outside,
    survey::Survey,
};
use crate::{
    cells::probe::Searcher,
    method::{CELLS, Method, Steps, TREE},
    tree::{Tree, build::in_order},
};

/// The most edges that one task sorts.
const SORTED_EDGES: usize = 1 << 15;

/// The words of scratch for this survey's shape, or a smaller one.
pub(super) const fn scratch_len<F: Float>(survey: Survey, workers: usize) -> usize {
    const fn len<F: Float>(survey: Survey, workers: usize) -> usize {
        let components = Components::<F>::len(survey.places::<F>());
        let growing = match survey.method {
            Method::Scan => Outside::<F>::len(survey.rows),
            Method::Tree => all_of(&[components, over_tree::Subtrees::<F>::len(survey.tree::<F>())]),
            Method::Cells => all_of(&[components, over_cells::search_len::<F>(survey.cells(), workers)]),
        };
        survey.len::<F>(workers, growing)
    }
    let [scan, tree, own] = survey.with_smaller::<F>();
    let sorting = all_of(&[survey.rows, Outcome::<F>::len(survey.rows)]);
    any_of(&[len::<F>(scan, workers), len::<F>(tree, workers), len::<F>(own, workers), sorting])
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    survey: Steps,
    /// The edges that are found, once the survey is done.
    edges: Option<usize>,
}

/// The edges found so far, with their keys.
pub(super) struct Edges<'a, F: Float> {
    outcome: Outcome<'a, F>,
    len: usize,
}

impl<F: Float> Edges<'_, F> {
    /// The edges that are still to be found.
    pub fn missing(&self) -> usize {
        self.outcome.edges.len() - self.len
    }

    #[inline]
    pub fn push(&mut self, [a, b]: [u32; 2], key: F) {
        (self.outcome.edges[self.len], self.outcome.weights[self.len]) = ([a.min(b), a.max(b)], key);
        self.len += 1;
    }

    /// Puts the edges in the order of their keys, and equal ones in the order in which they were found.
    fn sort(&mut self, mut scratch: &mut [u64], exec: Exec<'_, impl Known>) {
        let (order, number_bits) =
            (take::<u64>(&mut scratch, self.len), (self.len as u64).next_power_of_two() - 1);
        let (found, number) =
            (Outcome::<F>::carve(scratch, self.len + 1), |entry| (entry & number_bits) as usize);
        found.edges.copy_from_slice(self.outcome.edges);
        found.weights.copy_from_slice(self.outcome.weights);
        for ((entry, &key), number) in order.iter_mut().zip(&*found.weights).zip(0..) {
            *entry = in_order(key) & !number_bits | number;
        }
        let mut span = self.len.next_power_of_two();
        let size = if exec.workers() > 1 { SORTED_EDGES } else { span };
        while exec.workers() > 1 && span > size {
            span /= 2;
            exec.for_each(order.chunks_mut(2 * span).filter(|part| part.len() > span), |part| {
                part.select_nth_unstable(span);
            });
        }
        exec.for_each(order.chunks_mut(size), sort);
        if size_of::<F>() == 8 {
            // The numbers took the room of these keys' last bits.
            for run in order.chunk_by_mut(|a, b| a ^ b <= number_bits) {
                sort_by_key(run, |&entry| (in_order(found.weights[number(entry)]), entry));
            }
        }
        let sorted = self.outcome.edges.chunks_mut(size).zip(self.outcome.weights.chunks_mut(size));
        exec.for_each(order.chunks(size).zip(sorted), |(order, (edges, weights))| {
            for ((edge, weight), &entry) in edges.iter_mut().zip(weights).zip(order) {
                (*edge, *weight) = (found.edges[number(entry)], found.weights[number(entry)]);
            }
        });
    }
}

/// Adds one round's edges.
#[inline(never)]
fn grow<F: Float>(
    survey: Survey,
    input: &Input<'_, F>,
    edges: &mut Edges<'_, F>,
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<()> {
    let survey = survey.known(exec);
    let (findings, structure, spare) = survey.split::<F>(scratch);
    let ((source, norm), is_first) = (survey.source(input, findings.points), edges.len == 0);
    let (Source::Rows(points), Method::Tree | Method::Cells) = (source, survey.method) else {
        let mut outside = Outside::<F>::carve(spare, survey.rows);
        if is_first {
            outside.start();
        }
        return outside.grow((source, norm, findings.cores), edges, exec);
    };

    let (components, spare) = spare.split_at_mut(Components::<F>::len(survey.places::<F>()));
    let mut components = Components::<F>::carve(components, survey.places::<F>());
    if is_first {
        components.start(findings.cores);
    }
    let search = |round: Round<'_, F>| match survey.method {
        Method::Tree if exec.reaches::<TREE>() => {
            let tree = Tree::new(survey.tree::<F>(), norm, structure);
            over_tree::search(&tree, findings.cores, round, (spare, is_first), exec);
        }
        Method::Cells if exec.reaches::<CELLS>() => {
            over_cells::search(
                &Searcher::new(survey.cells(), points, structure),
                findings.cores,
                round,
                spare,
                exec.erased(),
            );
        }
        _ => pruned(),
    };
    components.round((&findings, points), edges, search, exec);
    Ok(())
}

impl<F: Float> Algorithm<F> for SpanningTree {
    type State = Stage;
    type Fit<S: AsRef<[u64]>> = SpanningTreeFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, SpanningTree);

    fn begin(&self, input: &Input<'_, F>) -> Result<Stage> {
        self.survey(input.shape()).begin(input).map(|survey| Stage { survey, edges: None })
    }

    fn advance(&self, stage: &mut Stage, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (survey, exec) = (self.survey(job.input.shape()).resumed(stage.survey, job.exec), job.exec);
        let outcome = Outcome::<F>::carve(job.result, survey.rows);
        let len = match stage.edges {
            None => match survey.advance(&mut stage.survey, &job.input, job.scratch, exec)? {
                Step::Done => {
                    survey.write_cores(job.scratch, outcome.cores, exec);
                    0
                }
                running => return Ok(running),
            },
            Some(len) => {
                let mut edges = Edges { outcome, len };
                if edges.missing() == 0 {
                    edges.sort(job.scratch, exec);
                    survey.metric.finish(edges.outcome.weights, exec);
                    return Ok(Step::Done);
                }
                grow(survey, &job.input, &mut edges, job.scratch, exec)?;
                edges.len
            }
        };
        stage.edges = Some(len);
        Ok(Step::running("spanning tree", len, survey.rows - 1))
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &Stage, shape: Shape, storage: S) -> SpanningTreeFit<F, S> {
        SpanningTreeFit::from_parts(shape.rows, storage)
    }
}
