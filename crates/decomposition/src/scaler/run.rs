//! Fitting a scaler: by passes over the rows, or column by column.

use core::ops::Range;

use skerry_core::{
    Algorithm, Error, Exec, Float, Input, Job, Known, Result, Rows, Shape, Source, SparseRows, Step, Storage,
    bytemuck::cast_slice_mut,
    check, compiled_steps, const_sizes,
    scope::{Branch, SPARSE, branch, pruned},
    scratch::{all_of, max, min, product, words},
};
use skerry_kernels::sort::select_nth_by;

use super::{
    Method, Scaler, ScalerModel,
    affine::{Statistics, usable},
    likelihood,
    model::Payload,
    power::Family,
    two_pass,
};
use crate::{
    Accumulator,
    moments::{Moments, Pairs},
};

pub(super) const ONE_PASS: Branch = branch("scaling in one pass");
pub(super) const TWO_PASSES: Branch = branch("scaling in two passes");
pub(super) const ROBUST: Branch = branch("robust scaler");
pub(super) const POWER: Branch = branch("power scaler");

/// About the values that one step reads.
const STEP_VALUES: usize = 1 << 24;

/// The words for the moments, and after them for the pass that finds them.
pub(super) const fn one_pass_len<F: Float>(shape: Shape, workers: usize) -> usize {
    let pass = Moments::<F>::scratch_len(shape.rows, shape.columns, Pairs::Own, workers);
    all_of(&[Moments::<F>::len(shape.columns, Pairs::Own), pass])
}

/// The columns that a task gathers at once: from long rows, several share each cache line that is read.
const fn task_columns(columns: usize) -> usize {
    max(min(columns / 16, 8), 1)
}

/// The words in which every worker can gather its columns as `G`.
pub(super) const fn gathered_len<G>(shape: Shape, workers: usize) -> usize {
    product(&[workers, words::<G>(product(&[task_columns(shape.columns), shape.rows]))])
}

impl<F: Float> Algorithm<F> for Scaler {
    /// The rows or columns that are done, once the model is begun.
    type State = Option<usize>;
    type Fit<S: AsRef<[u64]>> = ScalerModel<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Scaler);

    fn begin(&self, input: &Input<'_, F>) -> Result<Option<usize>> {
        input.refuse_weights()?;
        input.refuse_start()?;
        let keeps_zeros = match self.method {
            Method::Standard | Method::MinMax { .. } => !self.center,
            Method::MaxAbs | Method::UnitNorm(_) => true,
            Method::Robust { .. } | Method::Power(_) => false,
        };
        if input.features().map(|_| input.shape().is_sparse())? && !keeps_zeros {
            return Err(super::model::FILLS_ZEROS);
        }
        self.check().map(|()| None)
    }

    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        match self.method {
            _ if exec.reaches::<SPARSE>() && input.shape().is_sparse() => input.check_values(exec),
            // Their first pass checks the values.
            Method::Standard | Method::MinMax { .. } | Method::MaxAbs => Ok(()),
            _ => {
                let rows = input.rows()?;
                self.dims(rows.columns()).check_values(rows, exec)?;
                // Yeo-Johnson is linear near 0, where it squares the values as they are, in `f64`.
                if self.method == Method::Power(Family::YeoJohnson) && size_of::<F>() == 8 {
                    rows.check_spread()?;
                }
                Ok(())
            }
        }
    }

    fn advance(&self, state: &mut Option<usize>, job: Job<'_, F, impl Known>) -> Result<Step> {
        if let (Source::Sparse(rows), true) = (job.input.source, job.exec.reaches::<SPARSE>()) {
            return self.read_sparse(rows, state, job.result, job.scratch);
        }
        let (rows, shape, exec) = (job.exec.known_rows(job.input.rows()?), job.input.shape(), job.exec);
        let total = match self.method {
            Method::Standard | Method::MinMax { .. } | Method::MaxAbs => shape.rows,
            _ => shape.columns,
        };
        let Some(done) = state else {
            job.result[..self.result_len::<F>(shape)].fill(0);
            *state = Some(0);
            return Ok(Step::running("scaling", 0, total));
        };
        let model = Payload::<F>::carve(job.result, self.dims(shape.columns));
        let columns = *done..total.min(*done + (STEP_VALUES / 8 / shape.rows).max(16) * task_columns(total));
        match self.method {
            Method::Standard | Method::MinMax { .. } | Method::MaxAbs
                if exec.reaches::<TWO_PASSES>() && two_pass::suits::<F>(shape) =>
            {
                self.write_model(two_pass::statistics(rows, job.scratch, exec)?, model)?;
                *done = total;
            }
            Method::Standard | Method::MinMax { .. } | Method::MaxAbs if exec.reaches::<ONE_PASS>() => {
                self.read_rows(rows, done, model, job.scratch, exec)?;
            }
            Method::UnitNorm(_) => {
                model.scales.fill(F::ONE);
                *done = total;
            }
            Method::Robust { low, high } if exec.reaches::<ROBUST>() => {
                *done = columns.end;
                let least = least_spread_among(rows);
                let outputs = model.centers.iter_mut().zip(model.scales);
                for_columns(
                    rows,
                    columns,
                    outputs,
                    job.scratch,
                    exec,
                    |values: &mut [F], (center, scale)| {
                        let [low, median, high] = percentiles(values, [low, 50.0, high]);
                        (*center, *scale) = self
                            .affine(F::of(median), F::of(if high - low < least { 0.0 } else { high - low }));
                    },
                );
            }
            Method::Power(family) if exec.reaches::<POWER>() => {
                *done = columns.end;
                let least = least_spread_among(rows);
                let outputs = model.curves.iter_mut().zip(model.centers.iter_mut().zip(model.scales));
                for_columns(
                    rows,
                    columns.clone(),
                    outputs,
                    job.scratch,
                    exec,
                    |values, (curve, (center, scale))| {
                        let fitted = likelihood::fit(family, values, least, exec);
                        let (pivot, mean, deviation) = fitted.standardization(self.center, self.scale);
                        *curve = [fitted.curve.lambda, pivot];
                        (*center, *scale) = (F::of(mean), usable(F::of(deviation)));
                    },
                );
                if !F::all_within(&model.centers[columns], F::max_value()) {
                    return Err(Error::Unsupported(
                        "uncentred, a column's powers overflow: centre or rescale it",
                    ));
                }
            }
            _ => pruned(),
        }
        Ok(if *done == total { Step::Done } else { Step::running("scaling", *done, total) })
    }

    fn conclude<S: AsRef<[u64]>>(&self, _: &Option<usize>, shape: Shape, storage: S) -> ScalerModel<F, S> {
        ScalerModel::new(self.dims(shape.columns), storage)
    }
}

impl Scaler {
    /// Fits the standard or min-max scaler to the rows that an [`Accumulator::for_scaler`] has seen.
    ///
    /// # Errors
    /// Those of [`fit_accumulated_in`](Self::fit_accumulated_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn fit_accumulated<F: Float>(
        &self,
        rows: &Accumulator<F, impl AsRef<[u64]>>,
    ) -> Result<ScalerModel<F>> {
        self.fit_accumulated_in(
            rows,
            skerry_core::Owned::new(self.result_len::<F>(Shape::new(1, rows.columns())))?,
        )
    }

    /// [`fit_accumulated`](Self::fit_accumulated), in a `result` of [`result_len`](Self::result_len) words.
    ///
    /// # Errors
    /// If this kind of scaler needs the rows themselves, none have been seen, an option is out of range, or
    /// `result` is too short.
    pub fn fit_accumulated_in<F: Float, R: Storage>(
        &self,
        rows: &Accumulator<F, impl AsRef<[u64]>>,
        mut result: R,
    ) -> Result<ScalerModel<F, R>> {
        let (moments, shape) = rows.summary(Pairs::Own)?;
        let (dims, len) = (self.dims(shape.columns), self.result_len::<F>(shape));
        self.check()?;
        check::rows(shape.rows, 1)?;
        check::buffer("result", result.as_ref().len(), len)?;
        result.as_mut()[..len].fill(0);
        self.write_model(|column| Statistics::of(moments, column), Payload::carve(result.as_mut(), dims))?;
        Ok(ScalerModel::new(dims, result))
    }

    /// One of the two steps for sparse rows: finding their moments, and writing the model.
    #[inline(never)]
    fn read_sparse<F: Float>(
        &self,
        rows: SparseRows<'_, F>,
        state: &mut Option<usize>,
        result: &mut [u64],
        scratch: &mut [u64],
    ) -> Result<Step> {
        let (dims, needs_moments) = (self.dims(rows.columns()), !matches!(self.method, Method::UnitNorm(_)));
        let mut moments = needs_moments.then(|| Moments::<F>::carve(scratch, rows.columns(), Pairs::Own));
        if state.replace(0).is_none() {
            moments.iter_mut().for_each(|moments| moments.read_sparse(rows));
            return Ok(Step::running("scaling", 0, 1));
        }
        result[..Payload::<F>::len(dims)].fill(0);
        let model = Payload::<F>::carve(result, dims);
        model.scales.fill(F::ONE);
        moments
            .map(|moments| self.write_model(|column| Statistics::of(moments.view(), column), model))
            .transpose()?;
        Ok(Step::Done)
    }

    /// One step of the pass over the rows. The last writes the model.
    fn read_rows<F: Float>(
        &self,
        rows: Rows<'_, F>,
        done: &mut usize,
        model: Payload<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (moments, scratch) = scratch.split_at_mut(Moments::<F>::len(rows.columns(), Pairs::Own));
        let mut moments = Moments::carve(moments, rows.columns(), Pairs::Own);
        if moments.read(rows, done, STEP_VALUES / rows.columns() + 256, scratch, exec)? {
            self.write_model(|column| Statistics::of(moments.view(), column), model)?;
        }
        Ok(())
    }
}

/// [`Scaler::least_spread`], or 0 if every column is under it: then that is just the table's unit.
fn least_spread_among<F: Float>(rows: Rows<'_, F>) -> f64 {
    let least = Scaler::least_spread::<F>();
    let differs = |row: &[F]| row.iter().zip(rows.row(0)).any(|(&a, &b)| (a - b).abs().as_f64() >= least);
    if rows.iter().any(differs) { least } else { 0.0 }
}

/// Calls `work` with a copy of each of the `columns`, and that column's item of `outputs`.
fn for_columns<F: Float, G: Float, T: Send>(
    rows: Rows<'_, F>,
    columns: Range<usize>,
    outputs: impl Iterator<Item = T> + Send,
    scratch: &mut [u64],
    exec: Exec<'_, impl Known>,
    work: impl Fn(&mut [G], T) + Sync,
) {
    let (width, mut outputs) = (task_columns(rows.columns()), outputs.skip(columns.start));
    let tasks = columns.clone().step_by(width).map(|first| {
        let own = first..columns.end.min(first + width);
        let outputs: [_; 8] =
            core::array::from_fn(|index| if index < own.len() { outputs.next() } else { None });
        (rows.slice_columns(own), outputs)
    });
    exec.for_each_with(scratch, tasks, |(rows, outputs), local| {
        let gathered = cast_slice_mut::<u64, G>(local);
        for (index, row) in rows.iter().enumerate() {
            for (column, value) in row.iter().enumerate() {
                gathered[column * rows.len() + index] = G::of(value.as_f64());
            }
        }
        for (values, output) in gathered.chunks_exact_mut(rows.len()).zip(outputs.into_iter().flatten()) {
            work(values, output);
        }
    });
}

/// The `percents` of `values`, interpolated linearly as NumPy does.
fn percentiles<F: Float>(values: &mut [F], percents: [f64; 3]) -> [f64; 3] {
    // Everything before this place is no greater than anything from it on.
    let mut split = 0;
    percents.map(|percent| {
        let place = percent / 100.0 * (values.len() - 1) as f64;
        let (index, fraction) = (place as usize, place - (place as usize) as f64);
        let start = if index >= split { split } else { 0 };
        let below = select_nth_by(&mut values[start..], index - start, F::total_cmp);
        let above = &values[index + 1..];
        let next = above.iter().fold(F::INFINITY, |least, &value| if value < least { value } else { least });
        split = index;
        below.as_f64() + if fraction > 0.0 { fraction * (next.as_f64() - below.as_f64()) } else { 0.0 }
    })
}
