//! What an algorithm implements.

use core::{fmt::Debug, ops::ControlFlow};

use crate::{Error, Exec, Float, Input, Known, Result, Shape, scope::Unknown};

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// What the run is doing, in a few lower-case words.
    pub stage: &'static str,
    /// The units of this stage that are done.
    pub done: usize,
    /// The units that this stage takes at most.
    pub total: usize,
}

impl Progress {
    /// `done` of `total` units of `stage`.
    pub const fn new(stage: &'static str, done: usize, total: usize) -> Self {
        Self { stage, done, total }
    }
}

/// What one step left to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Step {
    /// There are more steps.
    Running(Progress),
    /// The result is complete.
    Done,
}

impl Step {
    /// Running, with `done` of `total` units of `stage` behind it.
    pub const fn running(stage: &'static str, done: usize, total: usize) -> Self {
        Self::Running(Progress::new(stage, done, total))
    }
}

/// All that a step works on. Each step of a run gets the same input, buffers and workers.
#[derive(Debug)]
pub struct Job<'a, F, K = Unknown> {
    /// The input, with its values checked.
    pub input: Input<'a, F>,
    /// At least [`Algorithm::result_words`], holding anything at the first step.
    pub result: &'a mut [u64],
    /// At least [`Algorithm::scratch_words`], holding anything at the first step.
    pub scratch: &'a mut [u64],
    /// How to run.
    pub exec: Exec<'a, K>,
}

/// The fit that [`Algorithm::step_inside`] breaks with. Until then, it returns that step from the calling function.
#[macro_export]
macro_rules! finished {
    ($step:expr) => {
        match $step? {
            ::core::ops::ControlFlow::Break(fit) => fit,
            ::core::ops::ControlFlow::Continue(running) => return Ok(running),
        }
    };
}

/// An algorithm, as its options: a state machine over the caller's buffers.
///
/// Callers use the `fit`, `fit_in` and `start` that [`calling_convention!`](crate::calling_convention) builds
/// on this trait. One algorithm runs inside another by [`step_inside`](Self::step_inside).
///
/// ```
/// use skerry_core::{Algorithm, Exec, Float, Input, Result, Run};
///
/// /// How many steps any algorithm takes.
/// fn steps<F: Float>(options: impl Algorithm<F>, input: Input<'_, F>) -> Result<usize> {
///     let (mut run, mut steps) = (Run::new(options, input, Exec::serial())?, 1);
///     while run.step()? != skerry_core::Step::Done {
///         steps += 1;
///     }
///     Ok(steps)
/// }
/// ```
pub trait Algorithm<F: Float>: Copy + Send + Sync {
    /// The counters that a run keeps between steps. Everything larger lives in the buffers.
    type State: Copy + Debug + Send;
    /// The result, over storage `S`.
    type Fit<S: AsRef<[u64]>>;

    /// The words of result for an input of `shape`.
    fn result_words(&self, shape: Shape) -> usize;

    /// The words of scratch for an input of `shape`.
    fn scratch_words(&self, shape: Shape, workers: usize) -> usize;

    /// Checks the options against the input's form and shape, without reading its values.
    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State>;

    /// Checks the input's values before the first step. An algorithm that is bound by memory traffic can
    /// leave this empty, and return the same errors from its own first pass.
    fn check_values(&self, input: &Input<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        input.check_values(exec)
    }

    /// A better error than the usual one for scratch that cannot be allocated, if there is one.
    fn scratch_refusal(&self, _shape: Shape, _workers: usize) -> Option<Error> {
        None
    }

    /// Does one short step. It is not called again after `Done` or an error.
    fn advance(&self, state: &mut Self::State, job: Job<'_, F, impl Known>) -> Result<Step>;

    /// What callers use in place of [`advance`](Self::advance). [`compiled_steps!`](crate::compiled_steps) replaces
    /// it with a call to code that is compiled once.
    #[inline(always)]
    fn step(&self, state: &mut Self::State, job: Job<'_, F, impl Known>) -> Result<Step> {
        self.advance(state, job)
    }

    /// Does one step inside another algorithm, which keeps the `state` and lends the buffers. It begins if there is no
    /// state yet, and breaks with the fit once it is done. [`finished!`](crate::finished) passes the other steps on.
    #[inline(always)]
    fn step_inside<'a>(
        &self,
        state: &mut Option<Self::State>,
        input: Input<'_, F>,
        (result, scratch): (&'a mut [u64], &mut [u64]),
        exec: Exec<'_, impl Known>,
    ) -> Result<ControlFlow<Self::Fit<&'a [u64]>, Step>> {
        let state = match state {
            Some(state) => state,
            None => state.insert(self.begin(&input)?),
        };
        Ok(match self.step(state, Job { input, result, scratch, exec })? {
            Step::Done => ControlFlow::Break(self.conclude(state, input.shape(), result)),
            running => ControlFlow::Continue(running),
        })
    }

    /// Cuts `words` into the result for `input`, and scratch.
    #[inline(always)]
    fn split<'a>(&self, input: Input<'_, F>, words: &'a mut [u64]) -> (&'a mut [u64], &'a mut [u64]) {
        words.split_at_mut(self.result_words(input.shape()))
    }

    /// Whether the result buffer already holds something worth showing.
    fn has_preview(&self, _state: &Self::State) -> bool {
        false
    }

    /// Wraps the result buffer.
    fn conclude<S: AsRef<[u64]>>(&self, state: &Self::State, shape: Shape, result: S) -> Self::Fit<S>;
}
