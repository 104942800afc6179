//! Driving an algorithm, whole or step by step.

use core::fmt;

use crate::{Algorithm, Exec, Float, Input, Job, Owned, Result, Step, Storage, check};

/// An algorithm under way, for animation and cooperative schedulers. Dropping it cancels it.
///
/// Stepping never changes the result. Every options type makes one with `start` or `start_in`:
///
/// ```
/// # use skerry_core::{Algorithm, Result, Run, Step};
/// # fn animate<A: Algorithm<f32>>(mut run: Run<'_, f32, A>, draw: impl Fn(A::Fit<&[u64]>)) -> Result<()> {
/// while let Step::Running(progress) = run.step()? {
///     println!("{}: {} of {}", progress.stage, progress.done, progress.total);
///     if let Some(so_far) = run.preview() {
///         draw(so_far);
///     }
/// }
/// let fit = run.finish()?;
/// # Ok(()) }
/// ```
pub struct Run<'a, F: Float, A: Algorithm<F>, R = Owned, S = Owned> {
    driver: Driver<'a, F, A>,
    result: R,
    scratch: S,
}

/// The part of a run that does not depend on its storage types.
struct Driver<'a, F: Float, A: Algorithm<F>> {
    options: A,
    input: Input<'a, F>,
    exec: Exec<'a>,
    state: A::State,
    /// How the run ended, if it has.
    end: Option<Result<()>>,
}

#[cfg(feature = "alloc")]
impl<'a, F: Float, A: Algorithm<F>> Run<'a, F, A> {
    /// Checks the options and the input, and allocates the buffers.
    ///
    /// # Errors
    /// Those of [`new_in`](Self::new_in), and running out of memory.
    pub fn new(options: A, input: Input<'a, F>, exec: Exec<'a>) -> Result<Self> {
        // A bad option is named before it can ask for absurd buffers.
        Driver::new(options, input, exec)?;
        let result = Owned::new(options.result_words(input.shape()))?;
        let scratch = Owned::new(options.scratch_words(input.shape(), exec.workers()))
            .map_err(|error| options.scratch_refusal(input.shape(), exec.workers()).unwrap_or(error))?;
        Self::new_in(options, input, result, scratch, exec)
    }
}

impl<'a, F: Float, A: Algorithm<F>, R: Storage, S: Storage> Run<'a, F, A, R, S> {
    /// Checks the options, the buffers' sizes and the input.
    ///
    /// # Errors
    /// If an option or the input is invalid, or a buffer is too short.
    pub fn new_in(options: A, input: Input<'a, F>, result: R, scratch: S, exec: Exec<'a>) -> Result<Self> {
        Self::checked(&options, &input, result, scratch, exec)
    }

    // Out of line, as `conclude` is, so that its copies of the run are off the stack during the steps.
    #[inline(never)]
    fn checked(&options: &A, &input: &Input<'a, F>, result: R, scratch: S, exec: Exec<'a>) -> Result<Self> {
        let driver = Driver::new(options, input, exec)?;
        check::buffer("result", result.as_ref().len(), options.result_words(input.shape()))?;
        check::buffer(
            "scratch",
            scratch.as_ref().len(),
            options.scratch_words(input.shape(), exec.workers()),
        )?;
        options.check_values(&input, exec)?;
        Ok(Self { driver, result, scratch })
    }

    /// Does one short step. Once the run has ended, this repeats how it did.
    ///
    /// # Errors
    /// If the observer cancels, or the step meets a bad value, such as a negative distance from your own measure.
    pub fn step(&mut self) -> Result<Step> {
        self.driver.step(self.result.as_mut(), self.scratch.as_mut())
    }

    /// The result so far, once there is one to show.
    pub fn preview(&self) -> Option<A::Fit<&[u64]>> {
        let Driver { options, state, end, .. } = &self.driver;
        let ready = end.map_or(options.has_preview(state), |end| end.is_ok());
        ready.then(|| self.driver.conclude(self.result.as_ref()))
    }

    /// Does the remaining steps.
    ///
    /// # Errors
    /// Those of [`step`](Self::step).
    pub fn finish(mut self) -> Result<A::Fit<R>> {
        self.driver.finish(self.result.as_mut(), self.scratch.as_mut())?;
        Ok(self.driver.conclude(self.result))
    }

    /// [`new_in`](Self::new_in) and [`finish`](Self::finish), with one copy of the run on the stack.
    ///
    /// # Errors
    /// Those of both.
    #[doc(hidden)]
    pub fn whole(
        options: &A,
        input: &Input<'a, F>,
        result: R,
        scratch: S,
        exec: Exec<'a>,
    ) -> Result<A::Fit<R>> {
        match Self::checked(options, input, result, scratch, exec) {
            Ok(Self { ref mut driver, mut result, ref mut scratch }) => {
                driver.finish(result.as_mut(), scratch.as_mut())?;
                Ok(driver.conclude(result))
            }
            Err(error) => Err(error),
        }
    }
}

impl<'a, F: Float, A: Algorithm<F>> Driver<'a, F, A> {
    fn new(options: A, input: Input<'a, F>, exec: Exec<'a>) -> Result<Self> {
        input.check_shape()?;
        // Waking another thread takes longer than such a table does.
        let is_tiny = input.rows().is_ok_and(|rows| rows.len() <= 128 && rows.columns() <= 16);
        let exec = if is_tiny { exec.unshared() } else { exec };
        Ok(Self { options, input, exec, state: options.begin(&input)?, end: None })
    }

    fn step(&mut self, result: &mut [u64], scratch: &mut [u64]) -> Result<Step> {
        if let Some(end) = self.end {
            return end.map(|()| Step::Done);
        }
        let job = Job { input: self.input, result, scratch, exec: self.exec };
        let step = self.options.step(&mut self.state, job).and_then(|step| match step {
            Step::Running(progress) => self.exec.report(progress).map(|()| step),
            Step::Done => Ok(step),
        });
        if !matches!(step, Ok(Step::Running(_))) {
            self.end = Some(step.map(drop));
        }
        step
    }

    fn finish(&mut self, result: &mut [u64], scratch: &mut [u64]) -> Result<()> {
        let exec = self.exec;
        exec.enter(|| {
            while self.step(result, scratch)? != Step::Done {}
            Ok(())
        })
    }

    #[inline(never)]
    fn conclude<R: AsRef<[u64]>>(&self, result: R) -> A::Fit<R> {
        self.options.conclude(&self.state, self.input.shape(), result)
    }
}

impl<F: Float, A: Algorithm<F>, R, S> fmt::Debug for Run<'_, F, A, R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Driver { input, end, .. } = &self.driver;
        f.debug_struct("Run").field("shape", &input.shape()).field("end", end).finish_non_exhaustive()
    }
}
