//! The methods that every options type has, written once.

/// Gives an [`Algorithm`](crate::Algorithm) its `fit`, `fit_with`, `fit_in`, `start`, `start_with` and `start_in`.
///
/// `calling_convention!(KMeans => KMeansFit)` names the options and the result. The calling crate needs an
/// `alloc` feature.
#[macro_export]
macro_rules! calling_convention {
    ($options:ty => $fit:ident) => {
        impl $options {
            /// Fits in buffers of its own, on every core if the `rayon` feature is on.
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in), and running out of memory.
            #[cfg(feature = "alloc")]
            pub fn fit<'a, F: $crate::Float>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
            ) -> $crate::Result<$fit<F>> {
                self.fit_with(input, $crate::Exec::default())
            }

            /// Fits in buffers of its own, as `exec` says.
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in), and running out of memory.
            #[cfg(feature = "alloc")]
            pub fn fit_with<'a, F: $crate::Float>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<$fit<F>> {
                self.start_with(input, exec)?.finish()
            }

            /// Fits without allocating. The fit keeps `result`; `scratch` is free again afterwards.
            ///
            /// They need [`result_len`](Self::result_len) and [`scratch_len`](Self::scratch_len) words or
            /// more, and may hold anything.
            ///
            /// # Errors
            /// If an option is out of range; if the input has too few rows, or a form that the algorithm does not
            /// take; if a value is not finite, is too large, or does not suit the metric; if a buffer is too short;
            /// or if the observer cancels. The error names the option, row or column.
            pub fn fit_in<'a, F: $crate::Float, R: $crate::Storage>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
                result: R,
                scratch: &mut [u64],
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<$fit<F, R>> {
                $crate::Run::whole(self, &input.into(), result, scratch, exec)
            }

            /// Starts a fit that the caller steps, in buffers of its own.
            ///
            /// # Errors
            /// Those of [`start_in`](Self::start_in), and running out of memory.
            #[cfg(feature = "alloc")]
            pub fn start<'a, F: $crate::Float>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
            ) -> $crate::Result<$crate::Run<'a, F, Self>> {
                self.start_with(input, $crate::Exec::default())
            }

            /// Starts a fit that the caller steps, in buffers of its own, as `exec` says.
            ///
            /// # Errors
            /// Those of [`start_in`](Self::start_in), and running out of memory.
            #[cfg(feature = "alloc")]
            pub fn start_with<'a, F: $crate::Float>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<$crate::Run<'a, F, Self>> {
                $crate::Run::new(*self, input.into(), exec)
            }

            /// Starts a fit that the caller steps, in buffers as for [`fit_in`](Self::fit_in).
            ///
            /// # Errors
            /// Those of [`fit_in`](Self::fit_in). Some come only from a later step.
            pub fn start_in<'a, F: $crate::Float, R: $crate::Storage, S: $crate::Storage>(
                &self,
                input: impl $crate::IntoInput<'a, F>,
                result: R,
                scratch: S,
                exec: $crate::Exec<'a>,
            ) -> $crate::Result<$crate::Run<'a, F, Self, R, S>> {
                $crate::Run::new_in(*self, input.into(), result, scratch, exec)
            }
        }
    };
}

/// Inside `impl Algorithm<F>`, has this crate compile the options' steps for both floats, so that no caller does.
///
/// It names the options: `compiled_steps!(F, KMeans)`.
#[macro_export]
macro_rules! compiled_steps {
    ($F:ident, $options:ty) => {
        fn step(
            &self,
            state: &mut Self::State,
            job: $crate::Job<'_, $F, impl $crate::Known>,
        ) -> $crate::Result<$crate::Step> {
            let (options, $crate::Job { input, result, scratch, exec }) = (self, job);
            $crate::compiled!($F, exec, |options: &$options,
                                         state: &mut <$options as $crate::Algorithm<$F>>::State,
                                         input: $crate::Input<'_, $F>,
                                         result: &mut [u64],
                                         scratch: &mut [u64]|
             -> $crate::Result<$crate::Step> {
                $crate::Algorithm::<$F>::advance(options, state, $crate::Job { input, result, scratch, exec })
            })
        }
    };
}

/// Inside `impl Algorithm<F>`, forwards the sizes to the options' own `const fn result_len` and
/// `scratch_len`, which a trait cannot declare.
#[macro_export]
macro_rules! const_sizes {
    ($float:ty) => {
        fn result_words(&self, shape: $crate::Shape) -> usize {
            self.result_len::<$float>(shape)
        }

        fn scratch_words(&self, shape: $crate::Shape, workers: usize) -> usize {
            self.scratch_len::<$float>(shape, workers)
        }
    };
}

/// Inside the `impl` of options that have a `seed: u64` field, adds its two setters.
#[macro_export]
macro_rules! seed_setters {
    () => {
        /// The seed of every random choice. The default is 0.
        pub const fn seed(self, seed: u64) -> Self {
            Self { seed, ..self }
        }

        /// Draws the seed from any `rand_core` generator.
        pub fn seed_from(self, rng: &mut impl $crate::rand_core::Rng) -> Self {
            self.seed(rng.next_u64())
        }
    };
}
