//! The part of the plane that a picture of points shows.

use std::ops::Range;

use skerry_table::statistics::extent;

use super::scale::padded;

/// The pixels between the outermost points and the border.
const PADDING: f64 = 24.0;

/// The part of the plane that is shown, in so many pixels.
#[derive(Debug)]
pub struct Frame {
    /// What lies between the borders, along each axis.
    pub ranges: [Range<f64>; 2],
    size: [f64; 2],
}

impl Frame {
    /// The frame round `points`, but for a few strays: those that lie further from the bulk than it is wide.
    /// With `is_equal`, both axes have one unit.
    pub fn around(points: &[[f64; 2]], (width, height): (u32, u32), is_equal: bool) -> Self {
        let few = (points.len() / 100).max((points.len() / 10).min(5));
        let bulk = [0, 1].map(|axis| {
            let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
            let mut ranked = |rank: usize| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
            if points.is_empty() { (0.0, 0.0) } else { (ranked(few), ranked(points.len() - 1 - few)) }
        });
        let spans = bulk.map(|(low, high)| high - low);
        let is_near = |point: &&[f64; 2]| {
            [0, 1].into_iter().all(|axis| {
                let reach = if is_equal { spans[0].max(spans[1]) } else { spans[axis] };
                reach == 0.0 || (bulk[axis].0 - reach..=bulk[axis].1 + reach).contains(&point[axis])
            })
        };
        let near = |axis: usize| points.iter().filter(is_near).map(move |point| point[axis]);
        let size = [width, height].map(f64::from);
        if !is_equal {
            return Self { ranges: [0, 1].map(|axis| padded(near(axis))), size };
        }
        let ends = [0, 1].map(|axis| extent(near(axis)));
        let per_pixel = [0, 1].map(|axis| (ends[axis].1 - ends[axis].0) / (size[axis] - 2.0 * PADDING));
        let range = |axis: usize| {
            let middle = ends[axis].0.midpoint(ends[axis].1);
            let half =
                (per_pixel[0].max(per_pixel[1]) * size[axis] / 2.0).max(1e-12 * middle.abs()).max(1e-300);
            middle - half..middle + half
        };
        Self { ranges: [0, 1].map(range), size }
    }

    /// Whether a point is within it.
    pub fn holds(&self, point: [f64; 2]) -> bool {
        self.ranges.iter().zip(point).all(|(range, value)| range.contains(&value))
    }

    /// A point's pixel. One that lies beyond the frame is put just within it.
    pub fn pixel(&self, point: [f64; 2]) -> (i32, i32) {
        let inset = if self.holds(point) { 0.0 } else { PADDING / 2.0 };
        let [x, y] =
            [0, 1].map(|axis| self.offset(axis, point[axis]).clamp(inset, self.size[axis] - inset) as i32);
        (x, y)
    }

    /// How many pixels from the left, or from the top, a value of an `axis` lies.
    pub fn offset(&self, axis: usize, value: f64) -> f64 {
        let Range { start, end } = self.ranges[axis];
        let share = (value - start) / (end - start);
        self.size[axis] * if axis == 0 { share } else { 1.0 - share }
    }
}
