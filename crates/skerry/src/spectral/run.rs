//! The steps of spectral clustering: the graph, its embedding, and k-means.

use core::marker::PhantomData;

use skerry_affinities::{
    __private::{Distinct, Lists, LocalityRef, Symmetric, SymmetricRef, related, symmetrize},
    SpectralEmbedding,
};
use skerry_core::{
    __private::number_by_first_row,
    Algorithm, Exec, Float, Input, Job, Kind, Known, Result, Rows, Shape, Source, Step,
    bytemuck::cast_slice_mut,
    check, compiled_steps, const_sizes, finished, layout,
    scratch::{any_of, min, product},
};
use skerry_mixture::KMeans;

use super::{
    SpectralClustering, SpectralClusteringFit, count,
    fit::{Outcome, Summary},
    heavy::free_heavy_rows,
};

layout! {
    struct Embedding<F>(options: &SpectralClustering, shape: Shape, workers: usize) {
        graph: [u64; if is_graph(shape) { 0 } else { Symmetric::<F>::len(shape.rows, options.k(shape)) }],
        result: [u64; options.embedding(shape).result_len::<F>(graph_shape(options, shape))],
        scratch: [u64; options.embedding(shape).scratch_len::<F>(graph_shape(options, shape), workers)],
    }
}

layout! {
    struct Clustering<F>(kmeans: KMeans, rows: usize, clusters: usize, workers: usize) {
        result: [u64; kmeans.result_len::<F>(Shape::new(rows, clusters))],
        scratch: [u64; kmeans.scratch_len::<F>(Shape::new(rows, clusters), workers)],
        renumbered: [i32; clusters],
    }
}

const fn is_graph(shape: Shape) -> bool {
    matches!(shape.kind, Kind::Graph(_))
}

const fn graph_shape(options: &SpectralClustering, shape: Shape) -> Shape {
    if is_graph(shape) {
        shape
    } else {
        Shape::graph(shape.rows, product(&[2, shape.rows, options.k(shape)]))
    }
}

pub(super) const fn scratch_len<F: Float>(
    options: &SpectralClustering,
    shape: Shape,
    workers: usize,
) -> usize {
    let clusters = min(options.clusters, shape.rows);
    any_of(&[
        if is_graph(shape) {
            0
        } else {
            Distinct::scratch_len::<F>(&options.lists(shape), shape, workers, 0)
        },
        Embedding::<F>::len(options, shape, workers),
        Clustering::<F>::len(options.kmeans(clusters), shape.rows, clusters, workers),
    ])
}

/// Each stage starts when it first gets a step.
#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Copies(Distinct),
    Searching(Distinct),
    Embedding(Option<<SpectralEmbedding as Algorithm<F>>::State>),
    Clustering(Option<<KMeans as Algorithm<F>>::State>),
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct State<F: Float> {
    stage: Stage<F>,
    summary: Summary,
}

impl<F: Float> Algorithm<F> for SpectralClustering {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = SpectralClusteringFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, SpectralClustering);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        let shape = input.shape();
        input.refuse_weights()?;
        input.refuse_start()?;
        check::count("clusters", self.clusters, if self.choose { 2 } else { 1 }, usize::MAX)?;
        check::count("restarts", self.restarts, 1, usize::MAX)?;
        check::rows(shape.rows, if self.choose { 3 } else { self.clusters.max(2) })?;
        let stage = if is_graph(shape) {
            Stage::Embedding(None)
        } else {
            check::count("neighbors", self.neighbors.unwrap_or(2), 2, Lists::most(shape) + 1)?;
            self.lists(shape).begin(input)?;
            Stage::Copies(Distinct::new(shape))
        };
        Ok(State { stage, summary: Summary { vertices: shape.rows, ..Summary::default() } })
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        match input.source {
            Source::Graph(_) => self.embedding(input.shape()).check_values(input, exec),
            _ => input.check_values(exec),
        }
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (step, next, name) = match &mut state.stage {
            Stage::Copies(distinct) => {
                let (shape, source) = (job.input.shape(), job.input.source);
                let numbers = cast_slice_mut(Outcome::<F>::carve(job.result, shape.rows, 0).labels);
                let step = distinct.find(&self.lists(shape), source, numbers, job.scratch, job.exec)?;
                state.summary.vertices = distinct.shape().rows;
                (step, Stage::Searching(*distinct), "neighbours")
            }
            Stage::Searching(distinct) => {
                (self.link(distinct, job)?, Stage::Embedding(None), "spectral embedding")
            }
            Stage::Embedding(inner) => {
                (self.embed(inner, &mut state.summary, job)?, Stage::Clustering(None), "k-means")
            }
            Stage::Clustering(inner) => return self.cluster(inner, &mut state.summary, job),
        };
        if step != Step::Done {
            return Ok(step);
        }
        state.stage = next;
        Ok(Step::running(name, 0, 1))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> Self::Fit<S> {
        let (rows, eigenvectors) = (shape.rows, self.eigenvectors(state.summary.shape(shape)));
        SpectralClusteringFit { rows, eigenvectors, summary: state.summary, storage, float: PhantomData }
    }
}

impl Summary {
    /// The shape of an input, without its copies.
    fn shape(&self, input: Shape) -> Shape {
        let mut shape = input;
        shape.rows = self.vertices;
        shape
    }
}

impl SpectralClustering {
    /// A step of finding the distinct rows' neighbours. The last makes their graph.
    #[inline(never)]
    fn link<F: Float>(&self, distinct: &mut Distinct, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (source, shape, exec) = (job.input.source, distinct.shape(), job.exec);
        let lists = self.lists(shape);
        let step = distinct.search(&lists, source, job.scratch, exec)?;
        if step == Step::Done {
            let numbers = cast_slice_mut(Outcome::<F>::carve(job.result, job.input.shape().rows, 0).labels);
            let halves = |distances: &[F], weights: &mut [F]| {
                weights.fill(F::ZERO);
                weights[..related(distances, F::INFINITY).len()].fill(F::of(0.5));
            };
            distinct.weigh(&lists, source, job.scratch, |neighbors, mut directed| {
                directed.weigh(neighbors, halves, exec);
                free_heavy_rows(directed, numbers, shape.rows);
            });
            symmetrize::<F>(job.scratch, shape.rows, self.k(shape), |a, b| a + b, exec);
        }
        Ok(step)
    }

    #[inline(never)]
    fn embed<F: Float>(
        &self,
        state: &mut Option<<SpectralEmbedding as Algorithm<F>>::State>,
        summary: &mut Summary,
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (rows, shape) = (job.input.shape().rows, summary.shape(job.input.shape()));
        let (exec, options) = (job.exec, self.embedding(shape));
        let Embedding { graph, result, scratch, .. } =
            Embedding::<F>::carve(job.scratch, self, shape, exec.workers());
        let own_graph =
            (!is_graph(shape)).then(|| SymmetricRef::<F>::carve(graph, shape.rows, self.k(shape)));
        let input = own_graph.map_or(job.input, |symmetric| symmetric.graph().into());
        let fit = finished!(options.step_inside(state, input, (result, scratch), exec));
        let outcome = Outcome::<F>::carve(job.result, rows, self.eigenvectors(shape));
        copy_rows(fit.embedding(), own_graph.map(|symmetric| symmetric.locality()), outcome.embedding);
        outcome.eigenvalues.copy_from_slice(fit.eigenvalues());
        let clusters = if self.choose && shape.rows > 1 {
            count::choose(fit.embedding(), fit.eigenvalues(), scratch)
        } else {
            self.clusters.min(shape.rows)
        };
        *summary = Summary { clusters, components: fit.components(), converged: fit.converged(), ..*summary };
        Ok(Step::Done)
    }

    #[inline(never)]
    fn cluster<F: Float>(
        &self,
        state: &mut Option<<KMeans as Algorithm<F>>::State>,
        summary: &mut Summary,
        job: Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (rows, shape) = (job.input.shape().rows, summary.shape(job.input.shape()));
        let (exec, kmeans) = (job.exec, self.kmeans(summary.clusters));
        let outcome = Outcome::<F>::carve(job.result, rows, self.eigenvectors(shape));
        let input = Input::from(Rows::strided(
            outcome.embedding,
            shape.rows,
            summary.clusters,
            self.eigenvectors(shape),
        )?);
        let work = Clustering::<F>::carve(job.scratch, kmeans, shape.rows, summary.clusters, exec.workers());
        let fit = finished!(kmeans.step_inside(state, input, (work.result, work.scratch), exec));
        if shape.rows < rows {
            spread(outcome.embedding, self.eigenvectors(shape), outcome.labels);
            outcome.labels.iter_mut().for_each(|label| *label = fit.labels()[*label as usize]);
        } else {
            outcome.labels.copy_from_slice(fit.labels());
        }
        summary.clusters = number_by_first_row(outcome.labels, work.renumbered);
        Ok(Step::Done)
    }
}

/// Copies the `embedding`, from places to rows if there is a `locality`.
fn copy_rows<F: Float>(embedding: Rows<'_, F>, locality: Option<LocalityRef<'_>>, out: &mut [F]) {
    let columns = embedding.columns();
    for (row, out) in out.chunks_exact_mut(columns).take(embedding.len()).enumerate() {
        out.copy_from_slice(embedding.row(locality.map_or(row, |locality| locality.places[row] as usize)));
    }
}

/// Gives each row the `columns` values of its distinct row, which are at the front of `values`.
fn spread<F: Copy>(values: &mut [F], columns: usize, numbers: &[i32]) {
    // Backwards, since no row comes before its distinct row's place.
    for (row, &number) in numbers.iter().enumerate().rev() {
        let from = number as usize * columns;
        values.copy_within(from..from + columns, row * columns);
    }
}
