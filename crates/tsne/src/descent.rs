//! One step of gradient descent, with momentum and a gain for each coordinate (Jacobs, 1988).

use skerry_core::Float;
use skerry_kernels::simd::*;

use crate::points::Bounds;

/// The farthest that a coordinate moves in one step, so that no point is flung away.
const LONGEST_STEP: f64 = 5.0;
/// A gain grows by this while its coordinate keeps going downhill.
const GAIN_STEP: f64 = 0.2;
/// Otherwise it shrinks by this factor, down to the least.
const GAIN_DECAY: f64 = 0.8;
const LEAST_GAIN: f64 = 0.01;
/// Exaggeration shrinks a map without structure for ever. So small a map looks the same at any scale, and is
/// enlarged before it can underflow.
const LEAST_SIDE: f64 = 1e-6;

/// The settings of one step.
#[derive(Clone, Copy)]
pub(crate) struct Descent<F, const W: usize> {
    /// The learning rate of each axis: 0 for those that the map does not use.
    rates: [F; W],
    momentum: F,
    center: [F; W],
    zoom: F,
}

impl<F: Float, const W: usize> Descent<F, W> {
    /// A step that also moves the middle of `bounds` to the origin.
    pub fn new(rate: F, momentum: F, dimensions: usize, bounds: Bounds<F, W>) -> Self {
        Self {
            rates: core::array::from_fn(|axis| if axis < dimensions { rate } else { F::ZERO }),
            momentum,
            center: core::array::from_fn(|axis| (bounds.low[axis] + bounds.high[axis]) / F::of(2.0)),
            zoom: F::of(if bounds.longest_side() < F::of(LEAST_SIDE) { 2.0 } else { 1.0 }),
        }
    }

    /// Moves the coordinates `values`, which fill whole vectors, and returns their new bounds.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        gradient: &[F],
        values: &mut [F],
        velocities: &mut [F],
        gains: &mut [F],
    ) -> Bounds<F, W> {
        let rates = Vector::<F, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| self.rates[lane % W],
        );
        let center = Vector::<F, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| self.center[lane % W],
        );
        let (mut low, mut high) = (splat(simd, F::INFINITY), splat(simd, -F::INFINITY));
        let state = velocities.chunks_exact_mut(F::LANES).zip(gains.chunks_exact_mut(F::LANES));
        let moved = gradient.chunks_exact(F::LANES).zip(values.chunks_exact_mut(F::LANES));
        for ((gradient, values), (velocities, gains)) in moved.zip(state) {
            let (slope, velocity, gain) = (load(simd, gradient), load(simd, velocities), load(simd, gains));
            let shrunk = (gain * F::of(GAIN_DECAY)).max(F::of(LEAST_GAIN));
            let gain = (slope * velocity).simd_lt(F::ZERO).select(gain + F::of(GAIN_STEP), shrunk);
            let velocity = (velocity * self.momentum - slope * gain * rates) * self.zoom;
            let velocity = velocity.max(F::of(-LONGEST_STEP)).min(F::of(LONGEST_STEP));
            // Adding 0 turns −0 into 0, on which targets' `min` and `max` agree.
            let value = (load(simd, values) - center) * self.zoom + velocity + F::ZERO;
            (low, high) = (low.min(value), high.max(value));
            store(gain, gains);
            store(velocity, velocities);
            store(value, values);
        }
        Bounds::around(low.as_slice().as_chunks().0.iter().chain(high.as_slice().as_chunks().0).copied())
    }
}
