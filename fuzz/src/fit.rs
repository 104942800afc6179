//! Calls in buffers of exactly the stated sizes. Scratch, results and outputs start full of NaN.

use std::{
    fmt::Debug,
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use skerry::{Algorithm, Error, Exec, Float, Input, Owned, Result, Rows, Run, Step, testkit::check::Checked};
use skerry_core::bytemuck::{Pod, bytes_of, pod_read_unaligned};

use crate::draw::Draw;

/// The largest buffer that is worth filling.
const MOST_WORDS: usize = 1 << 21;
/// The steps that a run gets if its options ask for no end.
const PATIENCE: usize = 60;
/// NaN in either float, and far too large for a label, a count or an index.
const POISON: u64 = 0x7ff8_7ff8_7ff8_7ff8;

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

/// An output that no call has written yet.
pub fn poisoned<T: Pod>(len: usize) -> Vec<T> {
    vec![pod_read_unaligned(&bytes_of(&POISON)[..size_of::<T>()]); len]
}

/// What a call does with an output of `len` values and so many `words` of scratch, unless those are too large.
#[track_caller]
pub fn attempted<T: Pod>(
    len: usize,
    words: usize,
    call: impl FnOnce(&mut [T], &mut [u64]) -> Result<()>,
) -> Option<Result<Vec<T>>> {
    let mut values = poisoned(Some(len).filter(|&len| len <= MOST_WORDS)?);
    let outcome = call(&mut values, buffer(words)?.as_mut());
    let unwritten = values.iter().position(|value| bytes_of(&POISON).starts_with(bytes_of(value)));
    assert!(outcome.is_err() || unwritten.is_none(), "value {unwritten:?} was not written");
    Some(outcome.map(|()| values))
}

/// The values that a call writes, which has no reason to refuse.
#[track_caller]
pub fn written<T: Pod>(
    len: usize,
    words: usize,
    call: impl FnOnce(&mut [T], &mut [u64]) -> Result<()>,
) -> Option<Vec<T>> {
    Some(attempted(len, words, call)?.unwrap())
}

/// The values that a model writes for `new` rows. It may refuse only those that are out of range, or that it names
/// as outside what its metric or its scaler takes.
#[track_caller]
pub fn answered<F: Float, T: Pod>(
    new: Rows<'_, F>,
    len: usize,
    words: usize,
    call: impl FnOnce(&mut [T], &mut [u64]) -> Result<()>,
) -> Option<Vec<T>> {
    match attempted(len, words, call)? {
        Err(Error::InvalidRow { .. } | Error::InvalidValue { .. }) => None,
        outcome if new.is_in_range() => Some(outcome.unwrap()),
        outcome => accepted(outcome),
    }
}

/// Asserts that a model, with so many `words` of scratch, gives the fitted rows the fit's own `labels`.
#[track_caller]
pub fn predicts(labels: &[i32], words: usize, predict: impl FnOnce(&mut [i32], &mut [u64]) -> Result<()>) {
    let predicted = written(labels.len(), words, predict);
    assert!(predicted.is_none_or(|predicted| predicted == labels), "the model predicts other labels");
}

/// Prints what a replayed input stands for, if `SKERRY_FUZZ_SHOW` is set.
pub fn show(what: &dyn Debug) {
    if std::env::var_os("SKERRY_FUZZ_SHOW").is_some() {
        eprintln!("{what:?}");
    }
}

/// The fit, unless it is refused, too large or endless.
pub fn fit<F: Float, A: Algorithm<F> + Debug>(
    draw: &mut Draw,
    options: A,
    input: Input<'_, F>,
    exec: Exec<'_>,
) -> Option<A::Fit<Owned>> {
    watched_fit(draw, options, input, exec, |_| {})
}

/// As [`fit`], and at times shows `watch` each preview.
pub fn watched_fit<F: Float, A: Algorithm<F> + Debug>(
    draw: &mut Draw,
    options: A,
    input: Input<'_, F>,
    exec: Exec<'_>,
    watch: impl Fn(A::Fit<&[u64]>),
) -> Option<A::Fit<Owned>> {
    show(&(options, std::any::type_name::<F>(), input.shape(), input, exec));
    if draw.one_in(16) {
        cancel(options, input, exec, draw.below(PATIENCE));
    }
    let (mut run, is_watched, mut steps) = (start(options, input, exec)?, draw.one_in(4), 0);
    while let Step::Running(progress) = judged(input, run.step())? {
        assert!(progress.done <= progress.total, "{progress:?}");
        if is_watched && let Some(preview) = run.preview() {
            watch(preview);
        }
        steps += 1;
        if draw.is_endless && steps == PATIENCE {
            return None;
        }
    }
    assert!(run.preview().is_some(), "a run that is done has no preview");
    Some(run.finish().unwrap())
}

fn start<'a, F: Float, A: Algorithm<F>>(
    options: A,
    input: Input<'a, F>,
    exec: Exec<'a>,
) -> Option<Run<'a, F, A>> {
    let sizes = [options.result_words(input.shape()), options.scratch_words(input.shape(), exec.workers())];
    accepted(input.check_shape().and_then(|()| options.begin(&input)))?;
    judged(input, Run::new_in(options, input, buffer(sizes[0])?, buffer(sizes[1])?, exec))
}

/// As [`accepted`], for a run: it may not blame the size of values in rows that are sound. It may blame
/// their spread, which can be that of one column or of a sample.
fn judged<F: Float, T>(input: Input<'_, F>, outcome: Result<T>) -> Option<T> {
    if let Err(error @ (Error::NotFinite { .. } | Error::ValueTooLarge { .. })) = outcome
        && input.rows().is_ok()
        && input.start.is_none()
    {
        assert!(input.check_values(Exec::serial()).is_err(), "sound rows were refused: {error}");
    }
    accepted(outcome)
}

/// Has an observer stop a run after so many `steps`, unless it has ended by then.
fn cancel<F: Float, A: Algorithm<F>>(
    options: A,
    input: Input<'_, F>,
    exec: Exec<'_>,
    steps: usize,
) -> Option<()> {
    let heard = AtomicUsize::new(0);
    let observer = |_| match heard.fetch_add(1, Ordering::Relaxed) < steps {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let mut run = start(options, input, exec.observed_by(&observer))?;
    let is_told = || heard.load(Ordering::Relaxed) > steps;
    while let Ok(Step::Running(_)) = run.step() {
        assert!(!is_told(), "a run goes on after it was cancelled");
    }
    is_told().then(|| {
        assert!(run.step() == Err(Error::Cancelled) && run.preview().is_none());
        assert!(matches!(run.finish(), Err(Error::Cancelled)));
    })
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
pub fn no_nan<F: Float>(values: &[F]) {
    within(values, f64::NEG_INFINITY, f64::INFINITY);
}
