//! Rounding points to codes, and what that does to distances.
//!
//! Points are centred, pulled in to a ball if they lie outside it, scaled and rounded. Pulling in never
//! lengthens a distance, so outliers cost the other rows no precision, and codes still bound every distance
//! from below.

use skerry_core::{Exec, Float, Rows};
use skerry_kernels::{
    codes::{BEYOND, LONGEST, encode},
    dispatch,
    distance::{dot, squared_distance},
    simd::Simd,
};

/// The rows whose distances from the origin decide the scale.
pub(super) const SURVEYED: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Codec<'a, F> {
    pub origin: &'a [F],
    /// Code units for each unit of the points.
    pub scale: F,
}

impl<'a, F: Float> Codec<'a, F> {
    /// Chooses `origin` and a scale from evenly spread points. `lengths` has room for those surveyed.
    pub fn fit(points: Rows<'_, F>, origin: &'a mut [F], lengths: &mut [F], exec: Exec<'_>) -> Self {
        let spread = |number: usize, count: usize| {
            points.row((number as u64 * points.len() as u64 / count as u64) as usize)
        };
        for (column, origin) in origin.iter_mut().enumerate() {
            let mut values: [F; 15] = core::array::from_fn(|number| spread(number, 15)[column]);
            *origin = *values.select_nth_unstable_by(7, F::total_cmp).1;
        }
        let radius = dispatch!(exec, simd => {
            let count = lengths.len();
            for (number, length) in lengths.iter_mut().enumerate() {
                *length = squared_distance(simd, spread(number, count), origin).sqrt();
            }
            lengths.sort_unstable_by(F::total_cmp);
            let mut farthest = lengths[count - 1];
            if farthest == F::ZERO {
                for point in points.iter() {
                    farthest = farthest.max(squared_distance(simd, point, origin).sqrt());
                }
            }
            let usual = lengths[count * 9 / 10];
            if usual > F::ZERO { (F::of(1.25) * farthest).min(F::of(8.0) * usual) } else { farthest }
        });
        Self { scale: longest::<F>(origin.len()) / radius.max(F::SMALLEST_SPREAD), origin }
    }

    /// Writes the code of `point`, by way of `centered`, and returns its squared length.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, simd: S, point: &[F], centered: &mut [F], code: &mut [i32]) -> i32 {
        for ((centered, &value), &origin) in centered.iter_mut().zip(point).zip(self.origin) {
            *centered = value - origin;
        }
        let pulled_in = longest::<F>(point.len()) / dot(simd, centered, centered).sqrt();
        encode(centered, self.scale.min(pulled_in), code)
    }

    /// The distance between two points with this key, in code units.
    #[inline(always)]
    pub fn units(&self, key: F) -> f32 {
        (key.sqrt() * self.scale).as_f64() as f32
    }

    /// A squared code distance at or above which two points' key is sure to exceed `key`.
    #[inline(always)]
    pub fn limit(&self, key: F) -> i32 {
        let columns = self.origin.len();
        let reach = self.units(key) * (1.0 + arithmetic_error::<F>(columns)) + 2.0 * code_error::<F>(columns);
        ((reach * reach) as i32).clamp(0, BEYOND - 1) + 1
    }
}

/// The relative error of a length that is summed in lanes, and then handled in `f32`.
#[inline(always)]
fn arithmetic_error<F: Float>(columns: usize) -> f32 {
    (columns / 16 + 16) as f32 * F::EPSILON.as_f64() as f32 + 8.0 * f32::EPSILON
}

/// The farthest that a code can be from its exact place: half a unit in each column, and arithmetic.
#[inline(always)]
fn code_error<F: Float>(columns: usize) -> f32 {
    0.5 * Float::sqrt(columns as f32) + LONGEST * arithmetic_error::<F>(columns)
}

/// The radius of the ball, in code units.
#[inline(always)]
fn longest<F: Float>(columns: usize) -> F {
    F::of(f64::from(LONGEST - code_error::<F>(columns)))
}
