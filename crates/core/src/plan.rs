//! Fits whose options and shape are constants.

use core::{fmt, marker::PhantomData};

use crate::{
    Algorithm, Error, Exec, Float, Input, Job, Kind, Result, Shape, Source, Step, check,
    scope::{DISTANCES, GRAPH, Known, Limits, NEIGHBORS, ROWS, SPARSE, Scope, pruned},
};

/// Declares a fit whose float, options and shape are constants, as a struct that holds its buffers.
///
/// A program links only the code that those constants can reach, and gets the bits of the options' own `fit`.
/// Every input has the shape's form and columns, and at most its rows. After the shape, `weighted` allows sample
/// weights, and `workers(2)` a second worker.
///
/// ```text
/// fixed!(Segments<f32>: KMeans = KMeans::new(2), Shape::new(512, 2));
/// ```
///
/// | Item | Job |
/// | --- | --- |
/// | `Segments::new()` | The buffers: a `const fn`, so that they can be a `static` |
/// | `segments.fit(input)`, `segments.start(input)` | Fits in them, whole or step by step, on one worker |
/// | `Segments::fit_in`, `Segments::start_in` | The same in other buffers, as an `Exec` says |
/// | `Segments::RESULT_LEN`, `Segments::SCRATCH_LEN` | The words that those need |
/// | `Segments::OPTIONS`, `Segments::SHAPE` | The constants |
///
/// The `skerry` crate's front page has an example.
#[macro_export]
macro_rules! fixed {
    (
        $(#[$doc:meta])*
        $vis:vis $name:ident<$float:ty>: $type:ty = $options:expr, $shape:expr
        $(, $limit:ident $(($value:expr))?)* $(,)?
    ) => {
        $(#[$doc])*
        #[derive(Debug)]
        $vis struct $name {
            /// Where a fit keeps its result.
            pub result: [u64; $name::RESULT_LEN],
            /// Free between fits.
            pub scratch: [u64; $name::SCRATCH_LEN],
        }

        impl $crate::__private::plan::Plan for $name {
            type Float = $float;
            type Options = $type;

            const OPTIONS: $type = $options;
            const LIMITS: $crate::scope::Limits = $crate::scope::Limits::new($shape) $(.$limit($($value)?))*;
            const SCOPE: $crate::scope::Scope =
                $crate::scope::Scope::new(Self::LIMITS, $name::OPTIONS.branches::<$float>($name::SHAPE));
            const LENS: [usize; 2] = [
                $name::OPTIONS.result_len::<$float>($name::SHAPE),
                $name::OPTIONS.scratch_len::<$float>($name::SHAPE, Self::LIMITS.workers),
            ];
        }

        #[allow(dead_code, reason = "a program uses some of these")]
        impl $name {
            /// The options.
            pub const OPTIONS: $type = <Self as $crate::__private::plan::Plan>::OPTIONS;
            /// The form and the columns of every input, and the most rows.
            pub const SHAPE: $crate::Shape = <Self as $crate::__private::plan::Plan>::LIMITS.shape;
            /// The words of result that a fit needs.
            pub const RESULT_LEN: usize = <Self as $crate::__private::plan::Plan>::LENS[0];
            /// The words of scratch that a fit needs.
            pub const SCRATCH_LEN: usize = <Self as $crate::__private::plan::Plan>::LENS[1];

            /// The buffers.
            pub const fn new() -> Self {
                Self { result: [0; _], scratch: [0; _] }
            }

            /// Fits in these buffers.
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in).
            pub fn fit<'a>(
                &mut self,
                input: impl $crate::IntoInput<'a, $float>,
            ) -> $crate::Result<<$type as $crate::Algorithm<$float>>::Fit<&mut [u64]>> {
                Self::fit_in(input, &mut self.result[..], &mut self.scratch, $crate::Exec::serial())
            }

            /// Fits in other buffers, as `exec` says.
            ///
            /// # Errors
            /// Those of the options' own `fit_in`, and one for an input that does not match the declared shape.
            pub fn fit_in<'a, R: $crate::Storage>(
                input: impl $crate::IntoInput<'a, $float>,
                result: R,
                scratch: &mut [u64],
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<<$type as $crate::Algorithm<$float>>::Fit<R>> {
                $crate::Run::whole(&$crate::__private::plan::Fixed::<Self>::NEW, &input.into(), result, scratch, exec)
            }

            /// Starts a fit that the caller steps, in these buffers.
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in).
            pub fn start<'a>(
                &mut self,
                input: impl $crate::IntoInput<'a, $float>,
            ) -> $crate::Result<$crate::Run<'a, $float, $crate::__private::plan::Fixed<Self>, &mut [u64], &mut [u64]>> {
                Self::start_in(input, &mut self.result[..], &mut self.scratch[..], $crate::Exec::serial())
            }

            /// Starts a fit that the caller steps, in other buffers, as `exec` says.
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in).
            pub fn start_in<'a, R: $crate::Storage, S: $crate::Storage>(
                input: impl $crate::IntoInput<'a, $float>,
                result: R,
                scratch: S,
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<$crate::Run<'a, $float, $crate::__private::plan::Fixed<Self>, R, S>> {
                $crate::Run::new_in($crate::__private::plan::Fixed::NEW, input.into(), result, scratch, exec)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

/// The constants of a [`fixed!`](crate::fixed) fit.
pub trait Plan: 'static {
    /// Its float.
    type Float: Float;
    /// Its algorithm.
    type Options: Algorithm<Self::Float>;

    /// Its options.
    const OPTIONS: Self::Options;
    /// What it takes.
    const LIMITS: Limits;
    /// What it can reach.
    const SCOPE: Scope;
    /// The words of its result and of its scratch.
    const LENS: [usize; 2];
}

/// The algorithm of a [`Plan`], within its scope.
pub struct Fixed<P>(PhantomData<fn() -> P>);

impl<P: Plan> Fixed<P> {
    /// The one value of this type.
    pub const NEW: Self = Self(PhantomData);

    /// An input within the limits, rebuilt so that the compiler sees what they say of it.
    #[inline(always)]
    fn pinned<'a>(input: &Input<'a, P::Float>, exec: Exec<'_, Self>) -> Input<'a, P::Float> {
        let source = match input.source {
            Source::Rows(rows) if exec.reaches::<ROWS>() && rows.len() <= P::LIMITS.shape.rows => {
                Source::Rows(exec.known_rows(rows))
            }
            Source::Distances(distances) if exec.reaches::<DISTANCES>() => Source::Distances(distances),
            Source::Neighbors(neighbors) if exec.reaches::<NEIGHBORS>() => Source::Neighbors(neighbors),
            Source::Graph(graph) if exec.reaches::<GRAPH>() => Source::Graph(graph),
            Source::Sparse(rows) if exec.reaches::<SPARSE>() => Source::Sparse(rows),
            _ => pruned(),
        };
        Input { source, weights: exec.known_weights(input.weights), start: input.start }
    }
}

impl<P: Plan> Known for Fixed<P> {
    const SCOPE: Scope = P::SCOPE;
}

impl<P: Plan> Algorithm<P::Float> for Fixed<P> {
    type State = <P::Options as Algorithm<P::Float>>::State;
    type Fit<S: AsRef<[u64]>> = <P::Options as Algorithm<P::Float>>::Fit<S>;

    fn result_words(&self, _: Shape) -> usize {
        P::LENS[0]
    }

    fn scratch_words(&self, _: Shape, _: usize) -> usize {
        P::LENS[1]
    }

    fn begin(&self, input: &Input<'_, P::Float>) -> Result<Self::State> {
        let (shape, most) = (input.shape(), P::LIMITS.shape);
        match (shape.kind, most.kind) {
            (Kind::Rows, Kind::Rows) => check::length("columns", shape.columns, most.columns)?,
            (Kind::Distances, Kind::Distances) => {}
            (Kind::Sparse(values), Kind::Sparse(limit)) => {
                check::length("columns", shape.columns, most.columns)?;
                check::limit("stored values", values, limit)?;
            }
            (Kind::Neighbors(k), Kind::Neighbors(most)) => check::limit("neighbours", k, most)?,
            (Kind::Graph(edges), Kind::Graph(most)) => check::limit("edges", edges, most)?,
            _ => return Err(Error::Unsupported("this input has another form than the fit's shape")),
        }
        check::limit("rows", shape.rows, most.rows)?;
        if input.weights.is_some() && !P::LIMITS.weighted {
            return Err(Error::Unsupported("this fit was not declared `weighted`"));
        }
        P::OPTIONS.begin(&Self::pinned(input, Exec::serial().within()))
    }

    fn check_values(&self, input: &Input<'_, P::Float>, exec: Exec<'_, impl Known>) -> Result<()> {
        let exec = exec.at_most(P::LIMITS.workers).within::<Self>();
        P::OPTIONS.check_values(&Self::pinned(input, exec), exec)
    }

    fn advance(&self, state: &mut Self::State, job: Job<'_, P::Float, impl Known>) -> Result<Step> {
        let exec = job.exec.at_most(P::LIMITS.workers).within::<Self>();
        let input = Self::pinned(&job.input, exec);
        P::OPTIONS.advance(state, Job { input, result: job.result, scratch: job.scratch, exec })
    }

    fn has_preview(&self, state: &Self::State) -> bool {
        P::OPTIONS.has_preview(state)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &Self::State, shape: Shape, result: S) -> Self::Fit<S> {
        let shape = match P::LIMITS.shape.kind {
            Kind::Rows => Shape::new(shape.rows, P::LIMITS.shape.columns),
            _ => shape,
        };
        P::OPTIONS.conclude(state, shape, result)
    }
}

// Written out, since deriving them would ask the same of `P`.
impl<P> Clone for Fixed<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Fixed<P> {}

impl<P> fmt::Debug for Fixed<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Fixed")
    }
}
