//! Rows as points, on equal axes with no ticks: a map's coordinates mean nothing in themselves.

use plotters::prelude::*;
use skerry::{Float, Rows};

use super::style::{FAINT, GREY};
use super::{Area, Coloring, Drawn};
use crate::summary::extent;

const KEY_WIDTH: u32 = 320;
const PADDING: f64 = 24.0;

/// Above this many points, one that would all but hide another is not drawn, which bounds the size of an SVG.
const CROWD: usize = 20_000;

/// Rows as points.
#[derive(Debug)]
pub struct Map {
    /// The heading; may be empty.
    pub title: String,
    /// Each row's place.
    pub points: Vec<[f64; 2]>,
    /// What the colours stand for.
    pub coloring: Coloring,
}

impl Map {
    /// A map of the first two coordinates of each row. One coordinate is spread out as a strip.
    pub fn new<F: Float>(title: &str, coordinates: Rows<'_, F>, coloring: Coloring) -> Self {
        let place = |row: &[F]| [row[0].as_f64(), row.get(1).map_or(0.0, |y| y.as_f64())];
        let mut points: Vec<[f64; 2]> = coordinates.iter().map(place).collect();
        if coordinates.columns() == 1 {
            let (low, high) = extent(points.iter().map(|point| point[0]));
            for (row, point) in points.iter_mut().enumerate() {
                point[1] = (high - low) * 0.1 * scramble(row) as f64 / u64::MAX as f64;
            }
        }
        Self { title: title.into(), points, coloring }
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let key_width = if matches!(self.coloring, Coloring::Plain) { 0 } else { KEY_WIDTH };
        let (field, key) = area.split_horizontally(area.dim_in_pixel().0 - key_width);
        self.coloring.draw_key(&key.margin(0, 0, 28, 0))?;
        let (width, height) = field.dim_in_pixel();
        field
            .draw(&Rectangle::new([(0, 0), (width as i32 - 1, height as i32 - 1)], FAINT.stroke_width(2)))?;

        let (radius, opacity) = match self.points.len() {
            0..=150 => (9, 0.9),
            151..=1_000 => (6, 0.85),
            1_001..=6_000 => (4, 0.75),
            6_001..=CROWD => (3, 0.7),
            _ => (2, 0.8),
        };
        for (point, pixel) in self.visible(width, height).into_iter().rev() {
            field.draw(&Circle::new(
                pixel,
                radius,
                self.coloring.of(point).unwrap_or(GREY).mix(opacity).filled(),
            ))?;
        }
        Ok(())
    }

    /// The points to draw and their pixels, topmost first: grey at the bottom, the rest in no order of rows.
    pub fn visible(&self, width: u32, height: u32) -> Vec<(usize, (i32, i32))> {
        const CELL: usize = 3;
        let [x, y] = [0, 1].map(|axis| extent(self.points.iter().map(|point| point[axis])));
        let (width, height) = (f64::from(width), f64::from(height));
        let per_pixel = ((x.1 - x.0) / (width - 2.0 * PADDING)).max((y.1 - y.0) / (height - 2.0 * PADDING));
        let offset = |value: f64, (low, high): (f64, f64)| {
            (value - low.midpoint(high)) / per_pixel.max(f64::MIN_POSITIVE)
        };
        let pixel = |[px, py]: [f64; 2]| {
            ((width / 2.0 + offset(px, x)) as i32, (height / 2.0 - offset(py, y)) as i32)
        };

        let mut order: Vec<(bool, u64, usize)> = (0..self.points.len())
            .map(|point| (self.coloring.of(point).is_none(), scramble(point), point))
            .collect();
        order.sort_unstable();
        let across = width as usize / CELL + 1;
        let mut taken = vec![false; across * (height as usize / CELL + 1)];
        let shows = |&(_, (x, y)): &(usize, (i32, i32))| {
            let cell = taken.get_mut(y as usize / CELL * across + x as usize / CELL);
            cell.is_some_and(|taken| !std::mem::replace(taken, true) || self.points.len() <= CROWD)
        };
        order.into_iter().map(|(_, _, point)| (point, pixel(self.points[point]))).filter(shows).collect()
    }
}

/// Fibonacci hashing: spreads consecutive rows evenly over all 64-bit numbers.
fn scramble(row: usize) -> u64 {
    (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
