//! Run-time dispatch, and moving values in and out of vectors.
//!
//! `use skerry_kernels::simd::*` brings in the vector traits too. Vectors have a fixed number of lanes, so
//! SIMD levels differ only in whether `mul_add` is fused. Targets also disagree
//! on `min` and `max` of NaN, or of 0 and −0: keep those out of results.

#[doc(hidden)]
pub use skerry_core::__private::fearless_simd as __fearless_simd;
pub use skerry_core::__private::{Element as _, fearless_simd::prelude::*};
use skerry_core::Float;

/// `F::LANES` values.
pub type Vector<F, S> = <F as skerry_core::__private::Element>::Vector<S>;
/// `F::WIDE` values.
pub type Wide<F, S> = <F as skerry_core::__private::Element>::Wide<S>;

/// Whether the target has vector registers. Where it has none, kernels keep fewer values in flight.
pub const HAS_VECTORS: bool =
    cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));

/// Whether a [`Wide`] vector is one register at this level, as with AVX-512. A tile must then be twice as large, to
/// keep as many multiply-adds in flight. Its size changes no result.
#[inline(always)]
pub const fn has_wide_registers<S: Simd>(_: S) -> bool {
    <S::f32s as SimdBase<S>>::LEN == 16
}

/// Evaluates an expression compiled for the SIMD level of an `Exec`, with `simd` as that level's token.
///
/// Dispatch innermost, inside a worker's closure, and mark every function and closure beneath it
/// `#[inline(always)]`: whatever is not inlined is compiled for the baseline, and runs many times slower.
///
/// `dispatch!(wide exec, ...)` also compiles for AVX-512, which pays for loops over [`Wide`] vectors. It
/// gives the same bits as AVX2.
///
/// ```
/// use skerry_core::{Exec, Float};
/// use skerry_kernels::{dispatch, simd::*};
///
/// #[inline(always)]
/// fn double<F: Float, S: Simd>(simd: S, values: &mut [F]) {
///     for chunk in values.chunks_exact_mut(F::LANES) {
///         store(load(simd, chunk) * F::of(2.0), chunk);
///     }
/// }
///
/// let mut values = [1.5f32; 16];
/// dispatch!(Exec::serial(), simd => double(simd, &mut values));
/// assert_eq!(values, [3.0; 16]);
/// ```
#[macro_export]
macro_rules! dispatch {
    (wide $exec:expr, $simd:ident => $body:expr) => {
        $crate::__dispatch!([as_avx512, as_avx2] $exec, $simd => $body)
    };
    ($exec:expr, $simd:ident => $body:expr) => {
        $crate::__dispatch!([as_avx2] $exec, $simd => $body)
    };
}

// Each level is another copy of the kernel to compile, so those that gain nothing are left out.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __dispatch {
    ([$($as_level:ident),*] $exec:expr, $simd:ident => $body:expr) => {{
        let level = $exec.level();
        $(if let Some($simd) = level.$as_level() {
            $crate::simd::Simd::vectorize($simd, #[inline(always)] || $body)
        } else)* if let Some($simd) = level.as_sse2() {
            $crate::simd::Simd::vectorize($simd, #[inline(always)] || $body)
        } else {
            unreachable!("every x86-64 level includes SSE2")
        }
    }};
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __dispatch {
    ([$($as_level:ident),*] $exec:expr, $simd:ident => $body:expr) => {
        $crate::simd::__fearless_simd::dispatch!($exec.level(), $simd => $body)
    };
}

/// Calls `body` with 0, 1, ... up to `count`, a constant of at most 16. On a chip there is no loop even in a build
/// for size, where arrays indexed by a counter would leave the registers.
#[inline(always)]
pub fn unrolled(count: usize, mut body: impl FnMut(usize)) {
    macro_rules! each {
        ($($index:literal)+) => {{ $(if $index < count { body($index) })+ }};
    }
    debug_assert!(count <= 16);
    if HAS_VECTORS {
        for index in 0..count {
            body(index);
        }
    } else {
        each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<F: Float, S: Simd>(simd: S, value: F) -> Vector<F, S> {
    splat_any(simd, value)
}

/// `value` in every lane of a vector of any type.
#[inline(always)]
pub fn splat_any<S: Simd, V: SimdBase<S>>(simd: S, value: V::Element) -> V {
    // Without vectors `splat` is a loop, which a build for size keeps even if one lane is read.
    if const { HAS_VECTORS } {
        V::splat(simd, value)
    } else {
        V::from_fn(
            simd,
            #[inline(always)]
            |_| value,
        )
    }
}

/// The first `F::LANES` of `values`.
#[inline(always)]
pub fn load<F: Float, S: Simd>(simd: S, values: &[F]) -> Vector<F, S> {
    SimdBase::from_slice(simd, &values[..F::LANES])
}

/// As many of `values` as fit, and `padding` in the other lanes.
#[inline(always)]
pub fn load_padded<F: Float, S: Simd>(simd: S, values: &[F], padding: F) -> Vector<F, S> {
    if values.len() >= F::LANES {
        return load(simd, values);
    }
    SimdBase::from_fn(
        simd,
        #[inline(always)]
        |lane| values.get(lane).copied().unwrap_or(padding),
    )
}

/// `value` in every lane of a wide vector.
#[inline(always)]
pub fn splat_wide<F: Float, S: Simd>(simd: S, value: F) -> Wide<F, S> {
    splat_any(simd, value)
}

/// The first `F::WIDE` of `values`.
#[inline(always)]
pub fn load_wide<F: Float, S: Simd>(simd: S, values: &[F]) -> Wide<F, S> {
    SimdBase::from_slice(simd, &values[..F::WIDE])
}

/// Writes a vector of any type to the front of `out`.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, out: &mut [V::Element]) {
    vector.store_slice(&mut out[..V::LEN]);
}

/// As many of `values` as fit a vector of any type, and 0 in the other lanes.
#[inline(always)]
pub fn load_front<F: Float, S: Simd, V: SimdBase<S, Element = F>>(simd: S, values: &[F]) -> V {
    if values.len() >= V::LEN {
        return V::from_slice(simd, &values[..V::LEN]);
    }
    let mut vector = V::splat(simd, F::ZERO);
    vector.as_mut_slice()[..values.len()].copy_from_slice(values);
    vector
}

/// Writes as many lanes of a vector as fit `out`.
#[inline(always)]
pub fn store_front<F: Float, S: Simd, V: SimdBase<S, Element = F>>(vector: V, out: &mut [F]) {
    match out.len() >= V::LEN {
        true => store(vector, out),
        false => out.copy_from_slice(&vector.as_slice()[..out.len()]),
    }
}

/// `chosen` where `mask` is set, and `other` elsewhere. Unlike `mask.select`, it also takes the integer
/// vector that `to_bits` gives for a generic float.
#[inline(always)]
pub fn select<S: Simd, V: SimdBase<S>>(mask: V::Mask, chosen: V, other: V) -> V {
    mask.select(chosen, other)
}

/// 0, 1, 2, ... as floats.
#[inline(always)]
pub fn lane_numbers<F: Float, S: Simd, V: SimdBase<S, Element = F>>(simd: S) -> V {
    V::from_fn(simd, F::of_usize)
}

/// The positions of the set bits of `bits`, lowest first: the lanes of a mask's `to_bitmask()`.
#[inline(always)]
pub fn set_bits(bits: u64) -> impl Iterator<Item = usize> {
    // One register at a time: on a 64-bit target, `later` is always 0.
    let (mut now, mut later, mut first) = (bits as usize, bits.unbounded_shr(usize::BITS) as usize, 0);
    core::iter::from_fn(
        #[inline(always)]
        move || {
            if usize::BITS < 64 && now == 0 {
                (now, later, first) = (later, 0, 32);
            }
            let lowest = (now != 0).then_some(first + now.trailing_zeros() as usize);
            now &= now.wrapping_sub(1);
            lowest
        },
    )
}

/// Asks for every cache line of `values` ahead of their use.
#[inline(always)]
pub fn prefetch_all<S: Simd, T>(simd: S, values: &[T]) {
    for value in values.iter().step_by(64 / size_of::<T>()) {
        prefetch(simd, value);
    }
    if let Some(last) = values.last() {
        prefetch(simd, last);
    }
}

/// Asks for the cache line of `value` ahead of its use, where the target can.
#[inline(always)]
pub fn prefetch<S: Simd, T>(simd: S, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        skerry_core::__private::fearless_simd::kernel!(
            #[inline(always)]
            fn request(sse2: Sse2, address: *const i8) {
                core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        request(sse2, core::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, value);
}
