//! Running one algorithm in the scratch of another.

use core::ops::ControlFlow;

use skerry_core::{Algorithm, Exec, Float, Input, Job, Known, Result, Step};

/// Does one step of `options`, with its result at the front of `words` and its scratch behind. Breaks with
/// the fit once it is done.
pub(crate) fn nest<'a, F: Float, A: Algorithm<F>>(
    options: A,
    state: &mut A::State,
    input: Input<'_, F>,
    words: &'a mut [u64],
    exec: Exec<'_, impl Known>,
) -> Result<ControlFlow<A::Fit<&'a [u64]>, Step>> {
    let (result, scratch) = words.split_at_mut(options.result_words(input.shape()));
    Ok(match options.step(state, Job { input, result, scratch, exec })? {
        Step::Done => ControlFlow::Break(options.conclude(state, input.shape(), result)),
        step => ControlFlow::Continue(step),
    })
}
