//! Sizing buffers of words, and carving them into typed slices.
//!
//! Sizes saturate: one that overflows becomes `usize::MAX`, which no buffer has.
//! [`layout!`](crate::layout) derives the size and the carving from one declaration.

use bytemuck::Pod;

/// The product of `factors`.
#[inline(always)]
pub const fn product(factors: &[usize]) -> usize {
    // A build for size unrolls no loop, so the usual lengths have none.
    let (mut product, mut rest) = match factors {
        [a, b, rest @ ..] => (a.saturating_mul(*b), rest),
        [a] => return *a,
        [] => return 1,
    };
    while let [factor, tail @ ..] = rest {
        (product, rest) = (product.saturating_mul(*factor), tail);
    }
    product
}

/// The size of buffers that are all in use at once: their sum.
#[inline(always)]
pub const fn all_of(sizes: &[usize]) -> usize {
    let (mut sum, mut rest) = (0usize, sizes);
    while let [size, tail @ ..] = rest {
        (sum, rest) = (sum.saturating_add(*size), tail);
    }
    sum
}

/// The size of buffers that are in use one after another: the largest.
#[inline(always)]
pub const fn any_of(sizes: &[usize]) -> usize {
    let (mut largest, mut rest) = (0, sizes);
    while let [size, tail @ ..] = rest {
        (largest, rest) = (max(largest, *size), tail);
    }
    largest
}

/// The smaller of two sizes, in a `const fn`.
#[inline(always)]
pub const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// The larger of two sizes, in a `const fn`.
#[inline(always)]
pub const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// `size` rounded up to a multiple of `step`.
#[inline(always)]
pub const fn round_up(size: usize, step: usize) -> usize {
    size.div_ceil(step).saturating_mul(step)
}

/// The words that hold `count` values of `T`.
#[inline(always)]
pub const fn words<T>(count: usize) -> usize {
    match count.checked_mul(size_of::<T>()) {
        Some(bytes) if count != usize::MAX => bytes.div_ceil(8),
        _ => usize::MAX,
    }
}

/// Splits `count` values off the front of `rest`.
///
/// # Panics
/// If `rest` is too short. Entry points check the whole buffer first, so that this cannot happen.
#[inline(always)]
pub fn take<'a, T: Pod>(rest: &mut &'a mut [u64], count: usize) -> &'a mut [T] {
    let bytes = count * size_of::<T>();
    let (front, back) = core::mem::take(rest).split_at_mut(bytes.div_ceil(8));
    *rest = back;
    bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<u64, u8>(front)[..bytes])
}

/// [`take`], for reading.
#[inline(always)]
pub fn take_ref<'a, T: Pod>(rest: &mut &'a [u64], count: usize) -> &'a [T] {
    let bytes = count * size_of::<T>();
    let (front, back) = rest.split_at(bytes.div_ceil(8));
    *rest = back;
    bytemuck::cast_slice(&bytemuck::cast_slice::<u64, u8>(front)[..bytes])
}

/// Declares how a buffer of words is laid out.
///
/// Each field is `[type; factor, factor, ...]`, computed from the parameters by `const` code. The struct
/// gets a `const fn len` and a `fn carve` that take those parameters. A second name after `/` adds a
/// read-only twin. A field of `u64` nests another layout.
///
/// ```
/// use skerry_core::{Float, Shape, layout};
///
/// layout! {
///     /// What a fit leaves behind.
///     struct Outcome / OutcomeRef<F>(shape: Shape, clusters: usize) {
///         centers: [F; clusters, shape.columns],
///         labels: [i32; shape.rows],
///     }
/// }
///
/// const SHAPE: Shape = Shape::new(5, 2);
/// let mut words = [0; Outcome::<f32>::len(SHAPE, 3)];
/// Outcome::<f32>::carve(&mut words, SHAPE, 3).labels.fill(2);
/// assert_eq!(OutcomeRef::<f32>::carve(&words, SHAPE, 3).labels, [2; 5]);
/// ```
#[macro_export]
macro_rules! layout {
    ($(#[$doc:meta])* $vis:vis struct $name:ident / $twin:ident $(<$F:ident>)? ($($params:tt)*) $fields:tt) => {
        $crate::layout!($(#[$doc])* $vis struct $name $(<$F>)? ($($params)*) $fields);
        $crate::layout!(@scan $fields [$($F)?]
            [$(#[$doc])* #[derive(Clone, Copy)]] $vis $twin [$($F)?] Shared take_ref ($($params)*) $fields);
    };
    ($(#[$doc:meta])* $vis:vis struct $name:ident $(<$F:ident>)? ($($params:tt)*) $fields:tt) => {
        $crate::layout!(@scan $fields [$($F)?] [$(#[$doc])*] $vis $name [$($F)?] Unique take ($($params)*) $fields);
    };
    // A struct must use its float, so one with no field of `F` gets a marker.
    (@scan { $(#[$doc:meta])* $field:ident: [F; $($factors:tt)*] $($others:tt)* } $marker:tt $($rest:tt)*) => {
        $crate::layout!(@define [] $($rest)*);
    };
    (@scan { $(#[$doc:meta])* $field:ident: $slice:tt $(, $($others:tt)*)? } $($rest:tt)*) => {
        $crate::layout!(@scan { $($($others)*)? } $($rest)*);
    };
    (@scan {} $($rest:tt)*) => {
        $crate::layout!(@define $($rest)*);
    };
    (@define [$($marker:ident)?] [$($attrs:tt)*] $vis:vis $name:ident [$($F:ident)?] $slice:ident $take:ident
     ($($params:tt)*) {
        $($(#[$field_doc:meta])* $field:ident: [$type:ty; $($factor:expr),+]),+ $(,)?
    }) => {
        $($attrs)*
        #[derive(Debug)]
        #[allow(dead_code, reason = "readers and writers each use some of the fields")]
        $vis struct $name<'a $(, $F: $crate::Float)?> {
            $($(#[$field_doc])* $vis $field: $crate::scratch::$slice<'a, $type>,)+
            $(#[doc(hidden)] $vis float: core::marker::PhantomData<$marker>,)?
        }

        #[allow(dead_code, reason = "one twin's size serves both")]
        impl<'a $(, $F: $crate::Float)?> $name<'a $(, $F)?> {
            /// The size in words.
            #[inline]
            $vis const fn len($($params)*) -> usize {
                0usize $(.saturating_add($crate::scratch::words::<$type>($crate::scratch::product(&[$($factor),+]))))+
            }

            /// The fields, from the front of a buffer of at least that size, which therefore did not saturate.
            #[inline(always)]
            $vis fn carve(mut buffer: $crate::scratch::$slice<'a, u64>, $($params)*) -> Self {
                Self {
                    $($field: $crate::scratch::$take(&mut buffer, 1usize $(.wrapping_mul($factor))+),)+
                    $(float: core::marker::PhantomData::<$marker>,)?
                }
            }
        }
    };
}

#[doc(hidden)]
pub type Unique<'a, T> = &'a mut [T];
#[doc(hidden)]
pub type Shared<'a, T> = &'a [T];
