//! The steps of a spectral embedding: for each component, filter and refine until the residuals are small.

use core::{marker::PhantomData, ops::Range};

use skerry_core::{
    Algorithm, Error, Exec, Float, Graph, Input, Job, Known, Result, Shape, Source, Step, Stream, check,
    compiled_steps, const_sizes, layout,
    scope::{Branch, branch},
    scratch::{all_of, max, round_up},
};
use skerry_kernels::sort::sort_by_key;

use super::{
    SpectralEmbedding, SpectralEmbeddingFit, band,
    fit::Outcome,
    ranking::{CONSTANT, Ranking},
    ritz::{Moments, Ritz},
    subspace::{Component, parts},
};
use crate::components;

pub(super) const BAND: Branch = branch("inverse iteration in a band");

/// The most pairs of products in one filter, and in one step.
const MOST_PAIRS: usize = 256;
const PAIRS_PER_STEP: usize = 8;

/// The vectors that are iterated for so many wanted. The spare ones open a gap for the filter to work with.
const fn width<F: Float>(wanted: usize) -> usize {
    round_up(all_of(&[wanted, max(wanted / 4, 4)]), F::LANES)
}

layout! {
    pub(super) struct Work<F>(rows: usize, dimensions: usize, band_rows: usize) {
        /// The rows, component after component.
        members: [u32; rows],
        ranks: [u32; rows],
        degrees: [F; rows],
        vectors: [F; rows, width::<F>(dimensions)],
        /// The filter's term before last, or the vectors' product with the Laplacian.
        others: [F; rows, width::<F>(dimensions)],
        moments: [u64; parts(rows).capacity(), Moments::<F>::len(width::<F>(dimensions))],
        residuals: [F; parts(rows).capacity(), 3, width::<F>(dimensions)],
        ritz: [u64; Ritz::<F>::len(width::<F>(dimensions))],
        ranking: [u64; Ranking::<F>::len(dimensions)],
        band: [F; band_rows, band::WIDEST],
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct State<F> {
    /// 0 until they are counted.
    components: usize,
    /// The members of the components that are finished.
    done: usize,
    current: Option<Solving<F>>,
    missed_tolerance: bool,
}

/// The component under way.
#[derive(Clone, Copy, Debug, Default)]
struct Solving<F> {
    size: usize,
    volume: F,
    iterations: usize,
    /// The filter damps eigenvalues from here to 2.
    cutoff: F,
    pairs: usize,
    pairs_done: usize,
    /// The values in a row of its band, if it is thin enough to have one.
    band: Option<usize>,
    /// The estimate of the last wanted eigenvalue.
    last_wanted: F,
}

fn graph_of<'a, F: Float>(input: &Input<'a, F>) -> Result<Graph<'a, F>> {
    match input.source {
        Source::Graph(graph) => Ok(graph),
        _ => Err(Error::Unsupported("the spectral embedding needs a graph")),
    }
}

/// The weight of a row's edges to others.
fn degree<F: Float>(graph: Graph<'_, F>, row: u32) -> F {
    let (targets, weights) = graph.row(row as usize);
    targets.iter().zip(weights).filter(|&(&target, _)| target != row).map(|edge| edge.1).sum()
}

/// Vectors are normalised by each row's share of the weight. Where that underflows, nothing holds the row's entries.
fn check_degrees<F: Float>(graph: Graph<'_, F>) -> Result<()> {
    let mut degrees = (0..graph.len() as u32).map(|row| degree(graph, row));
    let least = F::TINY * degrees.clone().sum::<F>().max(F::ONE);
    let expected =
        "edges whose share of all the weight does not underflow: drop them, or rescale the weights";
    let faint = degrees.position(|degree| F::ZERO < degree && degree < least);
    faint.map_or(Ok(()), |row| Err(Error::InvalidRow { row, expected }))
}

impl<F: Float> Algorithm<F> for SpectralEmbedding {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = SpectralEmbeddingFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, SpectralEmbedding);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        input.refuse_weights()?;
        input.refuse_start()?;
        check::count("dimensions", self.dimensions, 1, usize::MAX)?;
        check::count("max_iterations", self.max_iterations, 1, usize::MAX)?;
        check::range("tolerance", self.tolerance, 0.0, f64::MAX)?;
        check::rows(graph_of(input)?.len(), if self.each_component { 1 } else { self.dimensions })?;
        Ok(State::default())
    }

    fn check_values(&self, input: &Input<'_, F>, _: Exec<'_, impl Known>) -> Result<()> {
        let graph = graph_of(input)?;
        graph.check()?;
        graph.check_symmetry()?;
        check_degrees(graph)
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (graph, exec) = (graph_of(&job.input)?, job.exec);
        let mut work =
            Work::<F>::carve(job.scratch, graph.len(), self.dimensions, self.band_rows(graph.len()));
        let mut outcome = Outcome::<F>::carve(job.result, graph.len(), self.dimensions);
        if state.components == 0 {
            state.components = components(graph, outcome.labels)?;
            work.members.iter_mut().zip(0..).for_each(|(member, row)| *member = row);
            sort_by_key(work.members, |&row| (outcome.labels[row as usize], row));
            Ranking::<F>::carve(work.ranking, self.dimensions).clear();
        } else if state.done < graph.len() {
            let wanted =
                self.dimensions.saturating_sub(if self.each_component { 0 } else { state.components });
            let first = state.done;
            let current = state.current.get_or_insert_with(|| work.open(graph, outcome.labels, first, exec));
            let wanted = wanted.min(current.size - 1);
            let converged = wanted == 0 || self.iterate(current, &mut work, graph, first, wanted, exec);
            if converged || current.pairs == 0 && current.iterations >= self.max_iterations {
                work.close(first..first + current.size, wanted, current.volume, &mut outcome);
                state.missed_tolerance |= !converged;
                (state.done, state.current) = (first + current.size, None);
            }
        } else {
            let mut ranking = Ranking::<F>::carve(work.ranking, self.dimensions);
            for (value, &key) in outcome.eigenvalues.iter_mut().zip(&*ranking.keys) {
                *value = key.max(F::ZERO);
            }
            if !self.each_component {
                let rows = outcome.embedding.chunks_exact_mut(self.dimensions).zip(&*outcome.labels);
                rows.for_each(|(row, &label)| ranking.select(row, label as u32));
            }
            return Ok(Step::Done);
        }
        Ok(Step::running("spectral embedding", state.done, graph.len()))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> Self::Fit<S> {
        let (components, converged) = (state.components, !state.missed_tolerance);
        SpectralEmbeddingFit {
            rows: shape.rows,
            dimensions: self.dimensions,
            components,
            converged,
            storage,
            float: PhantomData,
        }
    }
}

impl SpectralEmbedding {
    /// Goes on with the filter, or refines the vectors once it is through. Returns whether they have converged.
    fn iterate<F: Float>(
        &self,
        current: &mut Solving<F>,
        work: &mut Work<'_, F>,
        graph: Graph<'_, F>,
        first: usize,
        wanted: usize,
        exec: Exec<'_, impl Known>,
    ) -> bool {
        let (width, size) = (width::<F>(wanted), current.size);
        let (members, degrees) = (&work.members[first..][..size], &work.degrees[..size]);
        let component =
            Component { graph, members, ranks: work.ranks, degrees, volume: current.volume, width };
        let (vectors, others) = (&mut work.vectors[..size * width], &mut work.others[..size * width]);
        if current.iterations == 0 {
            let mut stream = Stream::new(self.seed).keyed(first as u64);
            vectors.fill_with(|| stream.unit::<F>() - F::of(0.5));
            others.fill(F::ZERO);
        } else if let (true, Some(span)) = (exec.reaches::<BAND>(), current.band) {
            // No vector grows so much beside the last that they lose their independence.
            component.invert(vectors, current.cutoff / F::of(32.0), &mut work.band[..size * span], exec);
        } else if current.pairs_done < current.pairs {
            current.filter(&component, vectors, others, exec);
            return false;
        }

        let order = width.min(size - 1);
        component.apply(vectors, [F::ONE, F::ZERO, F::ZERO], others, exec);
        let moments = component.moments(vectors, others, work.moments, exec);
        let mut ritz = Ritz::<F>::carve(work.ritz, width);
        ritz.values.fill(F::ZERO);
        let independent = ritz.solve(&moments, order, exec);
        let residuals = component.rotate([vectors, others], moments.means, &ritz, work.residuals, exec);
        current.iterations += 1;

        // Vectors that span the whole component have nothing to filter out.
        let (last_wanted, last) = (ritz.values[wanted - 1], ritz.values[order - 1]);
        let room = if order == size - 1 || current.band.is_some() {
            0
        } else {
            self.max_iterations.saturating_sub(current.iterations) / 2
        };
        current.plan(last_wanted, last, room);
        let limit = F::of(self.tolerance) * last + F::of(32.0) * F::EPSILON;
        // In a band, eigenvalues can be so small that any smooth vector's residual is down to rounding.
        let fall = core::mem::replace(&mut current.last_wanted, last_wanted) - last_wanted;
        let is_settled = current.band.is_none() || fall.abs() <= F::of(self.tolerance.max(1e-4)) * last;
        independent && is_settled && residuals[..wanted].iter().all(|&squared| squared <= limit * limit)
    }
}

impl<F: Float> Solving<F> {
    /// Chooses the next filter, of at most `room` pairs of products.
    fn plan(&mut self, last_wanted: F, last: F, room: usize) {
        let two = F::of(2.0);
        // Clear of the wanted values even if they are repeated, and clear of 2.
        self.cutoff = last.max(F::of(1.25) * last_wanted).min((two + last_wanted.min(F::of(1.75))) / two);
        // A filter of degree m grows by up to exp(m × rate). Past ε^(−1/3), vectors lose their independence.
        let rate = (two * self.cutoff / (F::ONE - self.cutoff / two)).sqrt();
        let pairs = (-F::EPSILON.ln() / (F::of(6.0) * rate)).as_usize();
        (self.pairs, self.pairs_done) = (pairs.clamp(1, MOST_PAIRS).min(room), 0);
    }

    /// Chebyshev's recurrence, on the Laplacian mapped so that the damped eigenvalues are within ±1.
    fn filter(
        &mut self,
        component: &Component<'_, F>,
        vectors: &mut [F],
        others: &mut [F],
        exec: Exec<'_, impl Known>,
    ) {
        let two = F::of(2.0);
        let (a, b) = (-two / (two - self.cutoff), (two + self.cutoff) / (two - self.cutoff));
        let later = [two * a, two * b, -F::ONE];
        for _ in 0..PAIRS_PER_STEP.min(self.pairs - self.pairs_done) {
            component.apply(
                vectors,
                if self.pairs_done == 0 { [a, b, F::ZERO] } else { later },
                others,
                exec,
            );
            component.apply(others, later, vectors, exec);
            (self.pairs_done, self.iterations) = (self.pairs_done + 1, self.iterations + 2);
        }
    }
}

impl<F: Float> Work<'_, F> {
    /// Measures the component whose members start at `first`.
    fn open(
        &mut self,
        graph: Graph<'_, F>,
        labels: &[i32],
        first: usize,
        exec: Exec<'_, impl Known>,
    ) -> Solving<F> {
        let label = labels[self.members[first] as usize];
        let size = self.members[first..].partition_point(|&row| labels[row as usize] == label);
        let (members, mut volume) = (&mut self.members[first..][..size], 0.0);
        let band = (exec.reaches::<BAND>() && size > band::FEW_ROWS && !self.band.is_empty())
            .then(|| band::order(graph, members, self.ranks))
            .filter(|&span| span <= band::WIDEST);
        for (rank, &row) in members.iter().enumerate() {
            let degree = degree(graph, row);
            (self.ranks[row as usize], self.degrees[rank]) = (rank as u32, degree);
            volume += degree.as_f64();
        }
        Solving { size, band, volume: if size > 1 { F::of(volume) } else { F::ONE }, ..Solving::default() }
    }

    /// Writes a component's first `found` vectors to its rows, and enters them in the ranking.
    fn close(&mut self, members: Range<usize>, found: usize, volume: F, outcome: &mut Outcome<'_, F>) {
        let (members, width, dimensions) =
            (&self.members[members], width::<F>(found), outcome.eigenvalues.len());
        let (label, scale) = (outcome.labels[members[0] as usize] as u32, F::ONE / volume.sqrt());
        let mut ranking = Ranking::<F>::carve(self.ranking, dimensions);
        ranking.offer(-F::of_usize(members.len()), [label, CONSTANT], scale);
        members
            .iter()
            .for_each(|&row| outcome.embedding[row as usize * dimensions..][..dimensions].fill(F::ZERO));
        for column in 0..found {
            ranking.offer(Ritz::<F>::carve(self.ritz, width).values[column], [label, column as u32], scale);
            let vector = self.vectors[column..].iter().step_by(width).take(members.len());
            let largest = vector.clone().fold(F::ZERO, |a, &b| if b.abs() > a.abs() { b } else { a });
            for (&row, &value) in members.iter().zip(vector) {
                outcome.embedding[row as usize * dimensions + column] = largest.signum() * value;
            }
        }
    }
}
