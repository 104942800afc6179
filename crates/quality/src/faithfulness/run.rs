//! The steps of judging a map: correlate distances, lay out both spaces, and rank a batch of rows at a time.

use core::marker::PhantomData;

use skerry_core::{
    __private::Norm, Algorithm, Error, Exec, Float, Input, Job, Known, Result, Rows, Shape, Step, Stream,
    bytemuck::cast_slice_mut, check, compiled_steps, const_sizes, layout,
};
use skerry_kernels::{
    dispatch,
    tile::{pack, panels_len},
};
use skerry_neighbors::__private::points;

use super::{
    Faithfulness, FaithfulnessFit,
    correlation::Pairs,
    fit::Outcome,
    ranks::{Ranking, RankingWords},
};
use crate::sample::draw;

const TASK_ROWS: usize = 16;
/// About how many values one step visits.
const STEP_VALUES: usize = 1 << 28;

layout! {
    pub(super) struct Work<F>(options: &Faithfulness, shape: Shape, workers: usize) {
        input: [F; panels_len::<F>(shape.rows, options.metric.point_columns(shape.columns))],
        map: [F; panels_len::<F>(shape.rows, options.dimensions)],
        locals: [u64; workers, 2, RankingWords::<F>::len(shape.rows, options.k)],
    }
}

fn map_of<'a, F: Float>(input: &Input<'a, F>) -> Result<Rows<'a, F>> {
    input.start.ok_or(Error::Unsupported("there is no map to judge: pass `mapped(rows, map)`"))
}

impl<F: Float> Algorithm<F> for Faithfulness {
    /// The rows scored so far, once both spaces are laid out.
    type State = Option<usize>;
    type Fit<S: AsRef<[u64]>> = FaithfulnessFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Faithfulness);

    fn begin(&self, input: &Input<'_, F>) -> Result<Option<usize>> {
        input.refuse_weights()?;
        let (rows, map) = (input.rows()?, map_of(input)?);
        self.metric.check(rows.columns())?;
        check::count("neighbors", self.k, 1, usize::MAX)?;
        check::count("sample", self.sample, 1, usize::MAX)?;
        check::count("correlation_sample", self.correlation_sample, 3, 1 << 16)?;
        check::length("rows of the map", map.len(), rows.len())?;
        check::limit("columns of the map", map.columns(), self.dimensions)?;
        check::rows(rows.len(), self.k.saturating_mul(2).saturating_add(1)).map(|()| None)
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        Input::from(input.source).check_values(exec)?;
        points::check(self.metric, input.rows()?, exec)?;
        map_of(input)?.check_as("a finite value of usual size in the map", exec)
    }

    fn advance(&self, state: &mut Option<usize>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (rows, map, shape, exec) = (job.input.rows()?, map_of(&job.input)?, job.input.shape(), job.exec);
        let scored = shape.rows.min(self.sample);
        let outcome = Outcome::<F>::carve(job.result, scored);
        let (copy, scratch) = job.scratch.split_at_mut(self.points_len::<F>(shape));
        let copy = &mut cast_slice_mut(copy)[..points::copy_len(self.metric, shape.rows, shape.columns)];
        if state.is_none() && self.metric.known(exec).is_spherical() {
            points::place(self.metric, rows, copy, exec);
        }
        let (rows, norm) = (points::view(self.metric, rows, copy), self.metric.norm());
        let Some(done) = *state else {
            map.check_spread()?;
            let (stream, all) = (Stream::new(self.seed), 0..shape.rows as u32);
            draw(all.clone(), shape.rows, outcome.rows, stream.keyed(0));
            let pairs = Pairs::carve(scratch, shape.rows.min(self.correlation_sample));
            draw(all, shape.rows, pairs.rows, stream.keyed(1));
            outcome.rank_correlation[0] = F::of(pairs.correlate(norm, [rows, map], exec));
            let work = Work::<F>::carve(scratch, self, shape, exec.workers());
            pack(rows, F::ZERO, work.input);
            pack(map, F::ZERO, work.map);
            *state = Some(0);
            return Ok(Step::running("judging the map", 0, scored));
        };

        let Work { input: input_panels, map: map_panels, locals } =
            Work::<F>::carve(scratch, self, shape, exec.workers());
        let tasks = STEP_VALUES / shape.rows.saturating_mul(shape.columns + self.k) / TASK_ROWS;
        let end = scored.min(done + tasks.max(4 * exec.workers()) * TASK_ROWS);
        let [trust, continuity, overlap] = [outcome.trustworthiness, outcome.continuity, outcome.overlap]
            .map(|scores| scores[done..end].chunks_mut(TASK_ROWS));
        let tasks = outcome.rows[done..end].chunks(TASK_ROWS).zip(trust.zip(continuity).zip(overlap));
        let (n, k) = (shape.rows as f64, self.k as f64);
        let score = |excess: u64| F::of(1.0 - 2.0 * excess as f64 / (k * (2.0 * n - 3.0 * k - 1.0)));
        exec.for_each_with(locals, tasks, |(picked, ((trust, continuity), overlap)), local| {
            let (first, second) = local.split_at_mut(local.len() / 2);
            dispatch!(exec, simd => for (at, &row) in picked.iter().enumerate() {
                let near = Ranking::new(simd, norm.known(exec), rows, input_panels, row, self.k, first);
                let drawn = Ranking::new(simd, Norm::Squared, map, map_panels, row, self.k, second);
                let (intruders, excess) = near.excess(drawn.nearest);
                (trust[at], overlap[at]) = (score(excess), F::of(1.0 - intruders as f64 / k));
                continuity[at] = score(drawn.excess(near.nearest).1);
            });
        });
        *state = Some(end);
        Ok(if end < scored { Step::running("judging the map", end, scored) } else { Step::Done })
    }

    fn conclude<S: AsRef<[u64]>>(
        &self,
        _: &Option<usize>,
        shape: Shape,
        storage: S,
    ) -> FaithfulnessFit<F, S> {
        FaithfulnessFit { scored: shape.rows.min(self.sample), storage, float: PhantomData }
    }
}
