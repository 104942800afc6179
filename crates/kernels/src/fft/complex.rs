//! A vector's worth of complex numbers.

use core::ops::{Add, Mul, Sub};

use skerry_core::{Float, bytemuck};

use crate::simd::*;

/// A [`Complex`] in memory: `F::LANES` real parts, then as many imaginary ones.
pub type Cell = [u64; 8];

/// One complex number in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Complex<F: Float, S: Simd> {
    /// The real parts.
    pub re: Vector<F, S>,
    /// The imaginary parts.
    pub im: Vector<F, S>,
}

impl<F: Float, S: Simd> Complex<F, S> {
    /// The numbers in `cell`.
    #[inline(always)]
    pub fn load(simd: S, cell: &Cell) -> Self {
        let values: &[F] = bytemuck::cast_slice(cell);
        Self { re: load(simd, values), im: load(simd, &values[F::LANES..]) }
    }

    /// Writes the numbers to `cell`.
    #[inline(always)]
    pub fn store(self, cell: &mut Cell) {
        let values: &mut [F] = bytemuck::cast_slice_mut(cell);
        store(self.re, values);
        store(self.im, &mut values[F::LANES..]);
    }

    /// The conjugates.
    #[inline(always)]
    pub fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    /// The numbers times i.
    #[inline(always)]
    pub fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    /// The numbers times `re` + i `im`.
    #[inline(always)]
    pub fn rotate(self, [re, im]: [F; 2]) -> Self {
        Self { re: self.re.mul_sub(re, self.im * im), im: self.im.mul_add(re, self.re * im) }
    }

    /// `self` × `factor` + `term`.
    #[inline(always)]
    pub fn mul_add(self, factor: F, term: Self) -> Self {
        Self { re: self.re.mul_add(factor, term.re), im: self.im.mul_add(factor, term.im) }
    }
}

impl<F: Float, S: Simd> Add for Complex<F, S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<F: Float, S: Simd> Sub for Complex<F, S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<F: Float, S: Simd> Mul<F> for Complex<F, S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }
}
