//! What every map does before its graph is weighed, and how it gives a position to every row.

use skerry_core::{
    Algorithm, Branches, Float, Input, Job, Known, Neighbors, Result, Rows, Shape, Source, Step, finished,
    layout,
    scope::{Branch, branch},
    scratch::any_of,
};
use skerry_neighbors::__private::copies::first_rows;

use crate::{
    distinct::Distinct, lists::Lists, neighbor_options::NeighborOptions, payload::MapPayload, start::Start,
    start::StartState, symmetric::Directed,
};

layout! {
    /// The front of a map's result. The [`MapPayload`] of its distinct rows follows.
    pub struct AllRows / AllRowsRef<F>(rows: usize, dimensions: usize) {
        /// The distinct row that each row is.
        numbers: [u32; rows],
        /// Each row's position, if there are copies.
        positions: [F; rows, dimensions],
    }
}

impl<'a, F: Float> AllRows<'a, F> {
    /// Carves it from the front of a map's `result`, and returns the rest too.
    pub fn split(result: &'a mut [u64], rows: usize, dimensions: usize) -> (Self, &'a mut [u64]) {
        let (own, rest) = result.split_at_mut(Self::len(rows, dimensions));
        (Self::carve(own, rows, dimensions), rest)
    }

    /// Gives each row its position on the `map` of the distinct rows.
    #[inline(never)]
    pub fn spread(&mut self, map: Rows<'_, F>) {
        if map.len() < self.numbers.len() {
            for (position, &number) in self.positions.chunks_exact_mut(map.columns()).zip(&*self.numbers) {
                position.copy_from_slice(map.row(number as usize));
            }
        }
    }
}

impl<'a, F: Float> AllRowsRef<'a, F> {
    /// Each row's position in a map's `result`, when so many of the `rows` are `distinct`.
    pub fn embedding(result: &'a [u64], rows: usize, distinct: usize, dimensions: usize) -> Rows<'a, F> {
        let positions = match distinct < rows {
            true => Self::carve(result, rows, dimensions).positions,
            false => {
                crate::payload::MapPayloadRef::carve(
                    &result[Self::len(rows, dimensions)..],
                    rows,
                    dimensions,
                    0,
                )
                .positions
            }
        };
        Rows::packed(positions, dimensions)
    }
}

/// The first stages of every map: it finds the [`Distinct`] rows, indexes them if a model is kept, places their
/// [`Start`], and finds their neighbours.
///
/// Only the distinct rows are mapped, so copies change nothing for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Front {
    /// How neighbours are found.
    pub neighbor_options: NeighborOptions,
    /// Where the points start.
    pub start: Start,
    /// The neighbours of each row. Once there is a state, it must suit that state's [`shape`](FrontState::shape).
    pub k: usize,
    /// The seed of the search and the index.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug)]
enum Stage<F: Float> {
    Copies,
    Index(Option<usize>),
    Start(Option<StartState<F>>),
    Search,
}

/// How far a [`Front`] has come.
#[derive(Clone, Copy, Debug)]
pub struct FrontState<F: Float> {
    stage: Stage<F>,
    distinct: Distinct,
}

impl<F: Float> FrontState<F> {
    /// The shape of the input, without its copies once they are found.
    pub const fn shape(&self) -> Shape {
        self.distinct.shape()
    }
}

/// Keeping a model of a map.
pub const MODEL: Branch = branch("map model");

impl Front {
    /// The code that inputs of `shape`, or with fewer rows, can reach.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        let model = self.neighbor_options.index(self.seed).branches::<F>(shape).with(MODEL, true);
        self.lists()
            .branches::<F>(shape)
            .with_all(self.start.branches::<F>(shape), true)
            .with_all(model, self.neighbor_options.keep_model)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        let lent = [
            self.neighbor_options.index_scratch_len::<F>(shape, workers),
            self.start.scratch_len::<F>(shape, workers),
        ];
        Distinct::scratch_len::<F>(&self.lists(), shape, workers, any_of(&lent))
    }

    /// Checks the options against the input.
    pub fn begin<F: Float>(&self, input: &Input<'_, F>) -> Result<FrontState<F>> {
        self.lists().begin(input)?;
        self.neighbor_options
            .kept_index(self.seed)
            .map(|index| index.begin(&input.source.into()))
            .transpose()?;
        self.start.begin(input)?;
        Ok(FrontState { stage: Stage::Copies, distinct: Distinct::new(input.shape()) })
    }

    /// Does one step. It writes the `numbers` of [`AllRows`], and a [`MapPayload`] to the job's result.
    #[inline(never)]
    pub fn advance<F: Float>(
        &self,
        state: &mut FrontState<F>,
        numbers: &mut [u32],
        job: &mut Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let (source, exec, distinct) = (job.input.source, job.exec, &mut state.distinct);
        let (step, next, name) = match &mut state.stage {
            Stage::Copies => (
                distinct.find(&self.lists(), source, numbers, job.scratch, exec)?,
                Stage::Index(None),
                "start",
            ),
            Stage::Index(inner) => (self.index(inner, distinct, job)?, Stage::Start(None), "start"),
            Stage::Start(inner) => (self.place(inner, distinct, numbers, job)?, Stage::Search, "neighbours"),
            Stage::Search => return distinct.search(&self.lists(), source, job.scratch, exec),
        };
        if step != Step::Done {
            return Ok(step);
        }
        state.stage = next;
        Ok(Step::running(name, 0, 1))
    }

    /// After the last step, as [`Distinct::weigh`].
    pub fn weigh<F: Float>(
        &self,
        state: &FrontState<F>,
        source: Source<'_, F>,
        scratch: &mut [u64],
        weigh: impl FnOnce(Neighbors<'_, F>, Directed<'_, F>),
    ) {
        state.distinct.weigh(&self.lists(), source, scratch, weigh);
    }

    const fn lists(&self) -> Lists {
        self.neighbor_options.lists(self.k, self.seed)
    }

    fn payload<'a, F: Float>(&self, result: &'a mut [u64], shape: Shape) -> MapPayload<'a, F> {
        MapPayload::carve(
            result,
            shape.rows,
            self.start.dimensions,
            self.neighbor_options.index_len::<F>(shape),
        )
    }

    #[inline(never)]
    fn index<F: Float>(
        &self,
        state: &mut Option<usize>,
        distinct: &Distinct,
        job: &mut Job<'_, F, impl Known>,
    ) -> Result<Step> {
        let Some(index) = self.neighbor_options.kept_index(self.seed).filter(|_| job.exec.reaches::<MODEL>())
        else {
            return Ok(Step::Done);
        };
        let (result, exec) = (self.payload::<F>(job.result, distinct.shape()).index, job.exec);
        distinct.lend(job.input.source, job.scratch, |input, scratch| {
            finished!(index.step_inside(state, input, (result, scratch), exec));
            Ok(Step::Done)
        })
    }

    /// A step of its own, so that its frame is not on the stack beneath PCA.
    #[inline(never)]
    fn begin_start<F: Float>(&self, state: &mut Option<StartState<F>>, input: &Input<'_, F>) -> Result<Step> {
        *state = Some(self.start.begin(input)?);
        Ok(Step::running("start", 0, 1))
    }

    #[inline(never)]
    fn place<F: Float>(
        &self,
        state: &mut Option<StartState<F>>,
        distinct: &Distinct,
        numbers: &[u32],
        job: &mut Job<'_, F, impl Known>,
    ) -> Result<Step> {
        if state.is_none() {
            MapPayload::<F>::clear(job.result, distinct.shape().rows, self.start.dimensions);
        }
        let (positions, exec) = (
            MapPayload::carve(job.result, distinct.shape().rows, self.start.dimensions, 0).positions,
            job.exec,
        );
        if let Some(given) = job.input.start {
            for (position, row) in positions.chunks_exact_mut(given.columns()).zip(first_rows(numbers)) {
                position.copy_from_slice(given.row(row));
            }
            return Ok(Step::Done);
        }
        distinct.lend(job.input.source, job.scratch, |input, scratch| {
            let Some(state) = state else { return self.begin_start(state, &input) };
            self.start.advance(state, &input, positions, scratch, exec)
        })
    }
}
