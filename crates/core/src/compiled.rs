//! Compiling generic work once, in the crate that holds it.
//!
//! Rust compiles a generic function in each crate that calls it, and again after each edit there. So calls into
//! Skerry's work go through pointers to its `f32` and `f64` forms, which the sealed [`Float`](crate::Float) chooses between.
//! Without an allocator, or in a [`fixed!`](crate::fixed) fit, only what the program uses is compiled, by that program.

/// A type for each float.
pub trait PerFloat {
    /// The type for `F`.
    type For<F: crate::Float>;
}

/// Evaluates the body of a closure as code that the calling crate compiles for both floats.
///
/// The closure's parameters name local variables, and their types may use the float. The body may use those and `exec`,
/// and returns `Result<()>` unless the closure says otherwise.
///
/// ```
/// use skerry_core::{Exec, Float, compiled};
///
/// fn total<F: Float>(values: &[F], exec: Exec<'_>) -> F {
///     compiled!(F, exec, |values: &[F]| -> F { values.iter().sum::<F>() * F::of_usize(exec.workers()) })
/// }
/// assert_eq!(total(&[1.0f32, 2.0], Exec::serial()), 3.0);
/// ```
#[cfg(feature = "alloc")]
#[macro_export]
macro_rules! compiled {
    ($F:ident, $exec:ident, |$($name:ident: $type:ty),+ $(,)?| -> $output:ty $body:block) => {{
        #[allow(clippy::too_many_arguments, reason = "they are the caller's own")]
        fn work<$F: $crate::Float>($($name: $type,)+ $exec: $crate::Exec<'_, impl $crate::Known>) -> $output {
            let _ = $exec;
            $body
        }

        // Inlined, the compiler could see through the pointers, and compile their targets again.
        #[inline(never)]
        #[allow(clippy::too_many_arguments, reason = "they are the caller's own")]
        fn enter<$F: $crate::Float, K: $crate::Known>($($name: $type,)+ $exec: $crate::Exec<'_, K>) -> $output {
            use $crate::__private::compiled::PerFloat;
            struct Pointer;
            impl PerFloat for Pointer {
                type For<$F: $crate::Float> = fn($($type,)+ $crate::Exec<'_>) -> $output;
            }
            static SINGLE: <Pointer as PerFloat>::For<f32> = |$($name,)+ exec| work::<f32>($($name,)+ exec);
            static DOUBLE: <Pointer as PerFloat>::For<f64> = |$($name,)+ exec| work::<f64>($($name,)+ exec);
            if const { K::SCOPE.is_open() } {
                $F::pick::<Pointer>(&SINGLE, &DOUBLE)($($name,)+ $exec.opened())
            } else {
                work::<$F>($($name,)+ $exec)
            }
        }

        enter::<$F, _>($($name,)+ $exec)
    }};
    ($F:ident, $exec:ident, |$($name:ident: $type:ty),+ $(,)?| $body:expr) => {
        $crate::compiled!($F, $exec, |$($name: $type),+| -> $crate::Result<()> { $body })
    };
}

/// Evaluates the body of a closure in place. With `alloc`, the calling crate compiles it for both floats.
#[cfg(not(feature = "alloc"))]
#[macro_export]
macro_rules! compiled {
    ($F:ident, $exec:ident, |$($name:ident: $type:ty),+ $(,)?| -> $output:ty $body:block) => {{
        let _ = $exec;
        (|$($name: $type),+| -> $output { $body })($($name),+)
    }};
    ($F:ident, $exec:ident, |$($name:ident: $type:ty),+ $(,)?| $body:expr) => {
        $crate::compiled!($F, $exec, |$($name: $type),+| -> $crate::Result<()> { $body })
    };
}
