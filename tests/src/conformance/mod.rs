//! The checks that every algorithm passes, in both floats. One joins with [`conformance!`](crate::conformance!).

pub mod convention;
pub mod everywhere;
pub mod forms;
pub mod saved;

use skerry_core::{Algorithm, Exec, Float, Input, Owned, Result, Run};
use skerry_testkit::data::{Table, blobs};

use self::forms::{Case, Form};
use crate::widen;

/// An algorithm under test.
pub trait Subject<F: Float> {
    /// Its options.
    type Options: Algorithm<F>;
    /// Options that are quick on a few hundred rows.
    const OPTIONS: Self::Options;
    /// The rows and columns to try, chosen so that every code path and more than one task are reached.
    const SHAPES: &[(usize, usize)];
    /// What it takes other than plain rows.
    const FORMS: &[Form];

    /// All that a fit says.
    fn outcome<S: AsRef<[u64]>>(fit: &<Self::Options as Algorithm<F>>::Fit<S>) -> Outcome;
}

/// All that a fit says, sorted by what must hold of it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Outcome {
    labels: Vec<i32>,
    indices: Vec<u32>,
    per_row: Vec<f64>,
    shift_free: Vec<f64>,
    other: Vec<f64>,
    model: Vec<u8>,
}

impl Outcome {
    /// Cluster labels: equal for equal rows, and unchanged by a common offset.
    pub fn labels(self, labels: &[i32]) -> Self {
        Self { labels: labels.to_vec(), ..self }
    }

    /// Row numbers: unchanged by a common offset or scale.
    pub fn indices(self, indices: &[u32]) -> Self {
        Self { indices: indices.to_vec(), ..self }
    }

    /// The same number of values for each row, equal for equal rows.
    pub fn per_row<F: Float>(self, values: &[F]) -> Self {
        Self { per_row: widen(values), ..self }
    }

    /// Values that a common offset leaves alone, up to rounding.
    pub fn shift_free<F: Float>(mut self, values: &[F]) -> Self {
        self.shift_free.extend(widen(values));
        self
    }

    /// Any other values.
    pub fn values<F: Float>(mut self, values: &[F]) -> Self {
        self.other.extend(widen(values));
        self
    }

    /// Any other whole numbers.
    pub fn counts(mut self, counts: impl IntoIterator<Item = usize>) -> Self {
        self.other.extend(counts.into_iter().map(|count| count as f64));
        self
    }

    /// The saved model.
    pub fn model(self, bytes: Result<Vec<u8>>) -> Self {
        Self { model: bytes.expect("the model saves"), ..self }
    }

    fn choices(&self) -> (&[i32], &[u32]) {
        (&self.labels, &self.indices)
    }

    fn floats(&self) -> impl Iterator<Item = f64> {
        [&self.per_row, &self.shift_free, &self.other].into_iter().flatten().copied()
    }

    #[track_caller]
    fn assert_same_bits(&self, other: &Self, case: &str) {
        assert!(self.choices() == other.choices(), "{case}: the labels or indices differ");
        assert!(
            self.floats().map(f64::to_bits).eq(other.floats().map(f64::to_bits)),
            "{case}: the values differ"
        );
        assert!(self.model == other.model, "{case}: the saved models differ");
    }
}

/// Blobs of each of the subject's shapes, on a grid coarse enough that an offset rounds nothing.
fn tables<F: Float, T: Subject<F>>() -> impl Iterator<Item = Table<F>> {
    let on_grid = |_, _, value: f64| (value * 64.0).round() / 64.0;
    T::SHAPES.iter().map(move |&(rows, columns)| blobs::<F>(rows, columns, 3, 1).map(on_grid))
}

/// Those as plain rows, and then blobs in each other form that the subject takes.
fn cases<F: Float, T: Subject<F>>() -> impl Iterator<Item = Case<F>> {
    tables::<F, T>().map(|table| Case::new(table, Form::Rows)).chain(forms::cases::<F, T>())
}

/// What `fit_with` gives.
fn fit<'a, F: Float, T: Subject<F>>(input: impl Into<Input<'a, F>>, exec: Exec<'a>) -> Result<Outcome> {
    Ok(T::outcome::<Owned>(&Run::new(T::OPTIONS, input.into(), exec)?.finish()?))
}

/// Makes a module of tests that put an algorithm through the suite.
///
/// It is tried on plain rows of the `shapes`, if there are any, and in the other [`Form`]s that it `takes`.
///
/// The optional last part names the model's type, and applies a loaded one to `rows` in scratch that is full of
/// garbage, giving the same number of values for each row.
#[macro_export]
macro_rules! conformance {
    ($name:ident: $type:ty = $options:expr, $(shapes: $shapes:expr,)? $(takes: [$($form:ident),+],)?
        outcome: |$fit:ident| $outcome:expr
        $(, apply: |$model:ident: $saved:ident, $rows:ident, $scratch:ident, $exec:ident| $apply:expr)? $(,)?) => {
        mod $name {
            use $crate::conformance::{Outcome, Subject, forms::Form};

            use super::*;

            struct Tested;

            impl<F: skerry_core::Float> Subject<F> for Tested {
                type Options = $type;
                const OPTIONS: $type = $options;
                const SHAPES: &[(usize, usize)] = $crate::conformance!(@shapes $($shapes)?);
                const FORMS: &[Form] = &[$($(Form::$form),+)?];

                fn outcome<S: AsRef<[u64]>>($fit: &<$type as skerry_core::Algorithm<F>>::Fit<S>) -> Outcome {
                    $outcome
                }
            }

            $crate::conformance!(@tests convention: buffers_are_exact, sizes_grow_and_saturate,
                workers_change_nothing, stepping_changes_nothing, observer_hears_and_cancels, nothing_is_allocated);
            $crate::conformance!(@tests forms: only_listed_forms_are_taken);
            $($crate::conformance!(@rows $shapes);)?
            $($crate::conformance!(@forms $($form)+);)?

            $(
                impl<F: skerry_core::Float> $crate::conformance::saved::Saved<F> for Tested {
                    fn apply(
                        bytes: &[u8],
                        $rows: skerry_core::Rows<'_, F>,
                        $exec: skerry_core::Exec<'_>,
                    ) -> skerry_core::Result<Vec<f64>> {
                        let $model = $saved::<F, _>::from_bytes(bytes)?;
                        let $scratch = &mut vec![u64::MAX; $model.scratch_len($rows.len(), $exec.workers())];
                        $apply
                    }

                    fn scratch_lens(bytes: &[u8], shape: skerry_core::Shape, rows: usize, workers: usize) -> [usize; 2] {
                        let model = $saved::<F, _>::from_bytes(bytes).unwrap();
                        [$options.model_scratch_len::<F>(shape, rows, workers), model.scratch_len(rows, workers)]
                    }
                }

                $crate::conformance!(@tests saved: rows_are_independent, bad_rows_are_refused, damage_is_refused,
                    forgeries_are_harmless, constant_scratch_serves);
            )?
        }
    };
    (@shapes $shapes:expr) => { &$shapes };
    (@shapes) => { &[] };
    (@rows $shapes:expr) => {
        $crate::conformance!(@tests convention: strides_change_nothing);
        $crate::conformance!(@tests everywhere: bad_values_are_located, tiny_inputs_are_handled,
            equal_rows_are_treated_equally, extreme_scales_are_handled, offsets_change_nothing,
            ordered_rows_are_handled);
    };
    (@forms $($form:ident)+) => {
        $crate::conformance!(@tests forms: bad_parts_are_refused, tiny_and_equal_samples_are_handled,
            extreme_parts_are_handled);
    };
    (@tests $module:ident: $($check:ident),+) => {$(
        #[test]
        fn $check() {
            $crate::conformance::$module::$check::<f32, Tested>();
            $crate::conformance::$module::$check::<f64, Tested>();
        }
    )+};
}
