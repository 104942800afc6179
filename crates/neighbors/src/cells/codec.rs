//! Rounding points to codes, and what that does to distances.
//!
//! Points are centred, pulled in to a ball if they lie outside it, scaled and rounded. Pulling in never
//! lengthens a distance, so outliers cost the other rows no precision, and codes still bound every distance
//! from below.
//!
//! Groups that lie very far apart, as when −9999 stands for a missing value, would each get nearly one code. Then
//! every axis is first folded back and forth into a short range, which never lengthens a distance either.

use skerry_core::{Exec, Float, Rows, bytemuck};
use skerry_kernels::{
    codes::{self, BEYOND, LONGEST, arithmetic_error, code_error, encode},
    dispatch,
    distance::{dot, squared_distance},
    simd::Simd,
};

use super::lenses::Lenses;
use crate::dimension::sampled;

/// The rows whose distances from the origin decide the scale.
pub(super) const SURVEYED: usize = 1024;

/// In units of the usual gap between surveyed rows: the extent past which axes are folded, and the extent after.
const FOLDED_EXTENTS: [f64; 2] = [128.0, 32.0];

/// The codes that a codec gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub radius: f32,
    /// Its centre, along the first axis and along `axis`.
    pub center: [i16; 2],
    pub axis: usize,
}

impl Ball {
    pub const WHOLE: Self = Self { radius: LONGEST, center: [0; 2], axis: 0 };

    /// Its radius, less what rounding can add.
    #[inline(always)]
    pub fn longest<F: Float>(self, columns: usize) -> F {
        F::of(f64::from(self.radius - code_error::<F>(columns)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Codec<'a, F> {
    pub origin: &'a [F],
    /// Code units for each unit of the points.
    pub scale: F,
    /// The power of two after which the folding repeats, or 0 for none.
    pub period: F,
    pub ball: Ball,
}

impl<'a, F: Float> Codec<'a, F> {
    /// Chooses `origin`, a scale and any `lenses` from evenly spread points. `lengths` has room for those surveyed.
    pub fn fit(
        points: Rows<'_, F>,
        (origin, lenses): (&'a mut [F], &mut Lenses<'_, F>),
        lengths: &mut [F],
        exec: Exec<'_>,
    ) -> Self {
        for (column, origin) in origin.iter_mut().enumerate() {
            let mut values: [F; 15] = core::array::from_fn(|number| sampled(points, number)[column]);
            *origin = *values.select_nth_unstable_by(7, F::total_cmp).1;
        }
        let (count, gap) = (lengths.len(), usual_gap(points, (0.., F::ZERO), lengths, exec));
        distances_to(origin, points, (0, F::ZERO), lengths, exec);
        lengths.sort_unstable_by(F::total_cmp);
        let (usual, mut farthest) = (lengths[count * 9 / 10], lengths[count - 1]);
        if farthest == F::ZERO {
            dispatch!(exec, simd => for point in points.iter() {
                farthest = farthest.max(squared_distance(simd, point, origin).sqrt());
            });
        }

        let mut radius =
            if usual > F::ZERO { (F::of(1.25) * farthest).min(F::of(8.0) * usual) } else { farthest };
        let (mut period, [widest, folded]) = (F::ZERO, FOLDED_EXTENTS.map(|extent| F::of(extent) * gap));
        let is_far = |&number: &usize| {
            dispatch!(exec, simd => squared_distance(simd, sampled(points, number), origin).sqrt()) > widest
        };
        let scale_of =
            |radius: F| Ball::WHOLE.longest::<F>(points.columns()) / radius.max(F::SMALLEST_SPREAD);
        let is_wide = lengths[count * 49 / 50] > widest;
        // A long tail is far too, but thin: folded, its rows would each have to meet all the others.
        if !lenses.place(points, scale_of(radius), lengths, exec)
            && gap > F::SMALLEST_SPREAD
            && is_wide
            && (usual > folded
                || usual_gap(points, ((0..count).filter(is_far).cycle(), F::ZERO), lengths, exec) < folded)
        {
            let diagonal = F::of_usize(origin.len()).sqrt();
            let shortest = F::of(libm::ldexp(4.0, libm::ilogb((folded / diagonal).as_f64())));
            // So is a column in large units: folded, its rows would fall among each other.
            if usual_gap(points, (0.., shortest), lengths, exec) > gap / F::of(4.0) {
                (period, radius) = (shortest, shortest / F::of(4.0) * diagonal);
            }
        }
        Self { scale: scale_of(radius), period, origin, ball: Ball::WHOLE }
    }

    /// The same points in a smaller `ball`.
    pub fn shrunk_into(self, ball: Ball) -> Self {
        Self { scale: self.scale * F::of(f64::from(ball.radius / self.ball.radius)), ball, ..self }
    }

    /// Writes the code of `point`, by way of `centered`, and returns its squared length.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, simd: S, point: &[F], centered: &mut [F], code: &mut [i32]) -> i32 {
        let values = centered.iter_mut().zip(point).zip(self.origin);
        if self.period == F::ZERO {
            values.for_each(|((centered, &value), &origin)| *centered = value - origin);
        } else {
            values.for_each(|((centered, &value), &origin)| *centered = fold(value, origin, self.period));
        }
        let pulled_in = self.ball.longest::<F>(point.len()) / dot(simd, centered, centered).sqrt();
        let length = encode(centered, self.scale.min(pulled_in), code);
        if self.ball.center == [0; 2] {
            return length;
        }
        let code = bytemuck::cast_slice_mut::<i32, i16>(code);
        code[0] += self.ball.center[0];
        code[self.ball.axis] += self.ball.center[1];
        codes::dot(code, code)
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

/// Writes the distances from `point` to the surveyed points from number `first` on, folded by any `period`.
pub(super) fn distances_to<F: Float>(
    point: &[F],
    points: Rows<'_, F>,
    (first, period): (usize, F),
    distances: &mut [F],
    exec: Exec<'_>,
) {
    dispatch!(exec, simd => for (distance, number) in distances.iter_mut().zip(first..) {
        let (other, place) = (sampled(points, number), |value| fold(value, F::ZERO, period));
        *distance = Float::sqrt(match period == F::ZERO {
            true => squared_distance(simd, other, point),
            false => other.iter().zip(point).map(|(&a, &b)| place(a) - place(b)).map(|gap| gap * gap).sum(),
        });
    });
}

/// The median distance from the points with the first few `numbers` to the third nearest of the surveyed ones that
/// differ from them.
fn usual_gap<F: Float>(
    points: Rows<'_, F>,
    (mut numbers, period): (impl Iterator<Item = usize>, F),
    distances: &mut [F],
    exec: Exec<'_>,
) -> F {
    let mut gaps: [F; 9] = core::array::from_fn(|_| {
        let number = numbers.next().unwrap_or(0);
        distances_to(sampled(points, number), points, (number + 1, period), distances, exec);
        third_nearest(distances)
    });
    *gaps.select_nth_unstable_by(4, F::total_cmp).1
}

/// The third of the `distances` that are not 0.
pub(super) fn third_nearest<F: Float>(distances: &mut [F]) -> F {
    let third =
        (distances.iter().filter(|&&distance| distance == F::ZERO).count() + 2).min(distances.len() - 1);
    *distances.select_nth_unstable_by(third, F::total_cmp).1
}

/// `value − origin` through a triangle wave of slope ±1, which leaves it alone within a quarter `period`.
#[inline(always)]
fn fold<F: Float>(value: F, origin: F, period: F) -> F {
    // A power of two divides exactly, so large values lose nothing.
    let wrap = |value: F| value - period * (value / period).floor();
    let quarter = period * F::of(0.25);
    quarter - (wrap(wrap(value) - wrap(origin) + quarter) - (quarter + quarter)).abs()
}
