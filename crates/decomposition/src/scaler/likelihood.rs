//! The λ under which a column is likeliest to be normal.
//!
//! For each row, the log-likelihood is (λ − 1) mean(t) − ½ ln variance(curve). It is concave (Kouider and Chen,
//! 1995), so its maximum is the one root of its slope, which locates λ far more sharply than its value does.

use skerry_core::{Exec, Float, Known};
use skerry_kernels::{dispatch, simd::*};

use super::power::{Curve, Family, LARGEST_LAMBDA, Lanes, growth};

/// A column's curve, and the mean and standard deviation of its values on it.
pub(super) struct Fitted {
    pub curve: Curve,
    mean: f64,
    deviation: f64,
}

impl Fitted {
    /// The pivot, and what to subtract and to divide by, so that the bare curve is centred and scaled as asked.
    pub(super) fn standardization(&self, center: bool, scale: bool) -> (f64, f64, f64) {
        // The curve is `offset` + `gain` × the bare one.
        let Curve { family, pivot, offset, gain, .. } = self.curve;
        let scale = scale && self.deviation > 0.0;
        match (center, scale) {
            (false, false) => (family.neutral(), 0.0, 1.0),
            _ => (pivot, if center { self.mean } else { offset }, if scale { self.deviation } else { gain }),
        }
    }
}

/// A column as gaps in t: from the pivot for the values on its side of 0, and from 0 for the rest.
struct Column<'a, K> {
    family: Family,
    pivot: f64,
    near: &'a [f64],
    far: &'a [f64],
    exec: Exec<'a, K>,
}

/// Fits a curve to `values`, and overwrites them. With a range under `least`, they count as constant.
pub(super) fn fit(family: Family, values: &mut [f64], least: f64, exec: Exec<'_, impl Known>) -> Fitted {
    let (low, high) = values.iter().fold((values[0], values[0]), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    if high - low < least || high - low <= 4.0 * f64::EPSILON * high.abs() {
        return Fitted {
            curve: Curve::new(family, 1.0, low.max(family.least_pivot())),
            mean: 0.0,
            deviation: 0.0,
        };
    }
    let (count, neutral) = (values.len() as f64, family.neutral());
    let logs = dispatch!(exec, simd => {
        let mut sum = splat_wide(simd, 0.0f64);
        for chunk in values.chunks(f64::WIDE) {
            sum += family.log_gap(padded(simd, chunk, neutral), splat_wide(simd, neutral));
        }
        sum.reduce_sum()
    });
    let pivot = family.unlog(logs / count).clamp(low, high).max(family.least_pivot());

    let mut near = 0;
    for index in 0..values.len() {
        values.swap(near, index);
        near += usize::from((values[near] < 0.0) == (pivot < 0.0));
    }
    let (near, far) = values.split_at_mut(near);
    let (near_sum, near_reach) = to_gaps(family, near, pivot, exec);
    let (far_sum, far_reach) = to_gaps(family, far, 0.0, exec);
    let far_shift = if far.is_empty() { 0.0 } else { family.log(pivot) };
    let mean_gap = (near_sum + far_sum - far.len() as f64 * far_shift) / count;
    // A change of `unit` in λ changes no exponent by more than 1.
    let unit = (1.0 / near_reach.max(far_reach + far_shift.abs())).min(LARGEST_LAMBDA);

    let column = Column { family, pivot, near, far, exec };
    let slope = |lambda: f64| {
        let step = 1e-4 * unit;
        mean_gap
            - Float::ln(column.at(lambda + step).deviation / column.at(lambda - step).deviation)
                / (2.0 * step)
    };
    // No value overflows at these starts: the logarithm, and the identity.
    column.at(falling_root(slope, 1.0 - neutral, unit))
}

impl<K: Known> Column<'_, K> {
    fn at(&self, lambda: f64) -> Fitted {
        let curve = Curve::new(self.family, lambda, self.pivot);
        let [mut sum, mut squares] = sums(self.near, curve.near_rate, [1.0, 0.0], self.exec);
        if !self.far.is_empty() {
            let far = sums(self.far, curve.far_rate, [curve.gain, curve.offset], self.exec);
            (sum, squares) = (sum + far[0], squares + far[1]);
        }
        let count = (self.near.len() + self.far.len()) as f64;
        let mean = sum / count;
        Fitted { curve, mean, deviation: Float::sqrt((squares / count - mean * mean).max(0.0)) }
    }
}

/// Replaces each value by its gap in t from `from`. Returns the gaps' sum and their largest size.
fn to_gaps(family: Family, values: &mut [f64], from: f64, exec: Exec<'_, impl Known>) -> (f64, f64) {
    dispatch!(exec, simd => {
        let [mut sum, mut reach] = [splat_wide(simd, 0.0f64); 2];
        for chunk in values.chunks_mut(f64::WIDE) {
            let gaps = family.log_gap(padded(simd, chunk, from), splat_wide(simd, from));
            (sum, reach) = (sum + gaps, reach.max(gaps.abs()));
            store_front(gaps, chunk);
        }
        (sum.reduce_sum(), reach.reduce_max())
    })
}

/// The sum of `gain` × E(`rate`, gap) + `offset`, and of its squares.
fn sums(gaps: &[f64], rate: f64, [gain, offset]: [f64; 2], exec: Exec<'_, impl Known>) -> [f64; 2] {
    dispatch!(exec, simd => {
        let [mut sum, mut squares] = [splat_wide(simd, 0.0f64); 2];
        for chunk in gaps.chunks(f64::WIDE) {
            let values = growth(splat_wide(simd, rate), padded(simd, chunk, 0.0))
                .mul_add(gain, if chunk.len() == f64::WIDE { splat_wide(simd, offset) } else { padded(simd, &[offset; f64::WIDE][..chunk.len()], 0.0) });
            (sum, squares) = (sum + values, values.mul_add(values, squares));
        }
        [sum.reduce_sum(), squares.reduce_sum()]
    })
}

#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f64], padding: f64) -> Lanes<S> {
    if values.len() == f64::WIDE {
        return load_wide(simd, values);
    }
    let mut lanes = [padding; f64::WIDE];
    lanes[..values.len()].copy_from_slice(values);
    load_wide(simd, &lanes)
}

/// Where a falling function crosses 0: bracketed by steps from `start` that grow from `unit`, and then found by
/// the Illinois method. A value that is not finite counts as past the root.
fn falling_root(function: impl Fn(f64) -> f64, start: f64, unit: f64) -> f64 {
    let (mut inner, mut step) = ((start, function(start)), unit);
    if !inner.1.is_finite() {
        return start;
    }
    let direction = if inner.1 < 0.0 { -1.0 } else { 1.0 };
    let is_short = |value: f64| value.is_finite() && value * direction > 0.0;
    let mut outer = loop {
        let next = inner.0 + direction * step;
        if next.abs() > LARGEST_LAMBDA {
            return inner.0;
        }
        match (next, function(next)) {
            point if is_short(point.1) => (inner, step) = (point, 4.0 * step),
            point => break point,
        }
    };
    let (mut last, mut was_short) = (f64::INFINITY, None);
    for _ in 0..100 {
        let share =
            if outer.1.is_finite() && outer.1 != inner.1 { inner.1 / (inner.1 - outer.1) } else { 0.5 };
        let next = inner.0 + share * (outer.0 - inner.0);
        if (next - last).abs() <= 1e-9 * (unit + next.abs()) {
            return next;
        }
        let point = (next, function(next));
        let short = is_short(point.1);
        let (moved, stuck) = if short { (&mut inner, &mut outer) } else { (&mut outer, &mut inner) };
        *moved = point;
        if was_short == Some(short) {
            stuck.1 *= 0.5;
        }
        (last, was_short) = (next, Some(short));
    }
    inner.0
}
