//! Calls in buffers of exactly the stated sizes, which start full of NaN.

use std::fmt::Debug;

use skerry::{Algorithm, Error, Exec, Float, Input, Owned, Result, Run, Step, testkit::check::Checked};

use crate::draw::Draw;

/// The largest buffer that is worth filling.
const MOST_WORDS: usize = 1 << 21;
/// The steps that a run gets if its options ask for no end.
const PATIENCE: usize = 60;

/// A buffer, unless it is too large.
pub fn buffer(words: usize) -> Option<Owned> {
    let mut buffer = Owned::new(Some(words).filter(|&words| words <= MOST_WORDS)?).ok()?;
    buffer.as_mut().fill(u64::MAX);
    Some(buffer)
}

/// The value of a call that may refuse its input, but never its buffers.
#[track_caller]
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    if let Err(error) = &outcome {
        assert!(!matches!(error, Error::BufferTooSmall { .. }) && !error.to_string().is_empty(), "{error}");
    }
    outcome.ok()
}

/// The `len` values that a call writes, with so many `words` of scratch.
#[track_caller]
pub fn written<T: Default + Clone>(
    len: usize,
    words: usize,
    call: impl FnOnce(&mut [T], &mut [u64]) -> Result<()>,
) -> Option<Vec<T>> {
    let mut values = vec![T::default(); Some(len).filter(|&len| len <= MOST_WORDS)?];
    accepted(call(&mut values, buffer(words)?.as_mut())).map(|()| values)
}

/// Prints what a replayed input stands for, if `SKERRY_FUZZ_SHOW` is set.
pub fn show(what: &dyn Debug) {
    if std::env::var_os("SKERRY_FUZZ_SHOW").is_some() {
        eprintln!("{what:?}");
    }
}

/// The fit, unless it is refused, too large or endless.
pub fn fit<F: Float, A: Algorithm<F> + Debug>(
    draw: &Draw,
    options: A,
    input: Input<'_, F>,
    exec: Exec<'_>,
) -> Option<A::Fit<Owned>> {
    show(&(options, std::any::type_name::<F>(), input.shape(), input, exec));
    let sizes = [options.result_words(input.shape()), options.scratch_words(input.shape(), exec.workers())];
    accepted(input.check_shape().and_then(|()| options.begin(&input)))?;
    let mut run = accepted(Run::new_in(options, input, buffer(sizes[0])?, buffer(sizes[1])?, exec))?;
    let mut steps = 0;
    while let Step::Running(progress) = accepted(run.step())? {
        assert!(progress.done <= progress.total, "{progress:?}");
        steps += 1;
        if draw.is_endless && steps == PATIENCE {
            return None;
        }
    }
    Some(run.finish().unwrap())
}

#[track_caller]
pub fn holds(checked: Checked) {
    if let Err(violation) = checked {
        panic!("{violation}");
    }
}

/// Asserts that every value is from `low` to `high`.
#[track_caller]
pub fn within<F: Float>(values: &[F], low: f64, high: f64) {
    let outlier = values.iter().find(|value| !(low..=high).contains(&value.as_f64()));
    assert!(outlier.is_none(), "{outlier:?} is not from {low:e} to {high:e}");
}

#[track_caller]
pub fn finite<F: Float>(values: &[F]) {
    within(values, f64::MIN, f64::MAX);
}

/// Asserts that no value is NaN. A result for an absurd new row may overflow.
#[track_caller]
pub fn numbers<F: Float>(values: &[F]) {
    within(values, f64::NEG_INFINITY, f64::INFINITY);
}
