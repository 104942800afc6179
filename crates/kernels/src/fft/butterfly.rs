//! One stage of a transform: many short transforms, each followed by its twiddles.

use skerry_core::Float;

use super::{Cell, Complex};
use crate::simd::*;

/// Splits each block of `cells` into `R` parts, or with `INVERSE` joins them again.
///
/// `twiddles` has `R` − 1 roots of unity for each cell of a part.
#[inline(always)]
pub(super) fn stage<F: Float, S: Simd, const R: usize, const INVERSE: bool>(
    simd: S,
    cells: &mut [Cell],
    twiddles: &[[F; 2]],
) {
    let part = twiddles.len() / (R - 1);
    if part == 1 {
        for block in cells.chunks_exact_mut(R) {
            butterfly::<F, S, R, INVERSE>(simd, block, 0, 1, &[]);
        }
        return;
    }
    for block in cells.chunks_exact_mut(R * part) {
        for (first, twiddles) in twiddles.chunks_exact(R - 1).enumerate() {
            butterfly::<F, S, R, INVERSE>(simd, block, first, part, twiddles);
        }
    }
}

#[inline(always)]
fn butterfly<F: Float, S: Simd, const R: usize, const INVERSE: bool>(
    simd: S,
    block: &mut [Cell],
    first: usize,
    stride: usize,
    twiddles: &[[F; 2]],
) {
    // Swapping the real and imaginary parts, on the way in and out, conjugates every root of unity.
    let mut x = [swapped_if(INVERSE, Complex::<F, S>::load(simd, &block[first])); R];
    for q in 1..R {
        x[q] = swapped_if(INVERSE, Complex::load(simd, &block[first + q * stride]));
    }
    if !INVERSE {
        short_transform(&mut x);
    }
    for (q, &twiddle) in twiddles.iter().enumerate() {
        x[q + 1] = x[q + 1].rotate(twiddle);
    }
    if INVERSE {
        short_transform(&mut x);
    }
    for q in 0..R {
        swapped_if(INVERSE, x[q]).store(&mut block[first + q * stride]);
    }
}

#[inline(always)]
fn swapped_if<F: Float, S: Simd>(swap: bool, x: Complex<F, S>) -> Complex<F, S> {
    if swap { Complex { re: x.im, im: x.re } } else { x }
}

/// The forward transform of 2 to 5 values.
#[inline(always)]
fn short_transform<F: Float, S: Simd>(x: &mut [Complex<F, S>]) {
    match x {
        [a, b] => (*a, *b) = (*a + *b, *a - *b),
        [a, b, c] => {
            let (sum, turn) = (*b + *c, (*b - *c).times_i());
            let (middle, sine) = (sum.mul_add(F::of(-0.5), *a), F::of(0.866_025_403_784_438_6));
            (*a, *b, *c) = (*a + sum, turn.mul_add(-sine, middle), turn.mul_add(sine, middle));
        }
        [a, b, c, d] => {
            let (even, odd, gap, turn) = (*a + *c, *b + *d, *a - *c, (*b - *d).times_i());
            (*a, *b, *c, *d) = (even + odd, gap - turn, even - odd, gap + turn);
        }
        [a, b, c, d, e] => {
            // The cosines and sines of a fifth and of two fifths of a turn.
            let (cos1, cos2) = (F::of(0.309_016_994_374_947_45), F::of(-0.809_016_994_374_947_5));
            let (sin1, sin2) = (F::of(0.951_056_516_295_153_5), F::of(0.587_785_252_292_473_1));
            let (outer, inner, outer_gap, inner_gap) = (*b + *e, *c + *d, *b - *e, *c - *d);
            let first = outer.mul_add(cos1, inner.mul_add(cos2, *a));
            let second = outer.mul_add(cos2, inner.mul_add(cos1, *a));
            let first_turn = outer_gap.mul_add(sin1, inner_gap * sin2).times_i();
            let second_turn = outer_gap.mul_add(sin2, inner_gap * -sin1).times_i();
            *a = *a + outer + inner;
            (*b, *e) = (first - first_turn, first + first_turn);
            (*c, *d) = (second - second_turn, second + second_turn);
        }
        _ => unreachable!("the radices are 2 to 5"),
    }
}
