//! Rows as points. A map has equal axes and no ticks, since its coordinates mean nothing in themselves.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use skerry::{Float, Rows};
use skerry_table::statistics::{extent, quantile};
use skerry_table::words::{count, printable};
use skerry_table::{Classes, Table};

use super::coloring::Coloring;
use super::frame::Frame;
use super::scale::Scale;
use super::style::{FAINT, GREY, INK, TOLD_APART, category, label, lettering};
use super::{Area, Drawn};

/// The room for the labels of the axes, on the left and below.
const AXES: (i32, i32) = (250, 150);

/// The room for the line that counts the strays.
const NOTE: u32 = 48;

/// Above this many points, one that would all but hide another is not drawn, which bounds the size of an SVG.
const CROWD: usize = 20_000;

/// The most classes that are named on the map, the largest first.
const NAMED: usize = 300;

/// Rows as points.
#[derive(Debug)]
pub struct Map {
    /// The heading; may be empty.
    pub title: String,
    /// Each row's place.
    pub points: Vec<[f64; 2]>,
    /// What the colours stand for.
    pub coloring: Coloring,
    /// The name and the scale of each axis, if they are columns of a table.
    pub axes: Option<[(String, Scale); 2]>,
    /// A closed curve for each cluster, in its colour.
    pub outlines: Vec<Vec<[f64; 2]>>,
}

impl Map {
    /// A map of the first two coordinates of each row. One coordinate is spread out as a strip.
    pub fn new<F: Float>(title: &str, coordinates: Rows<'_, F>, coloring: Coloring) -> Self {
        let place = |row: &[F]| [row[0].as_f64(), row.get(1).map_or(0.0, |y| y.as_f64())];
        let mut points: Vec<[f64; 2]> = coordinates.iter().map(place).collect();
        if coordinates.columns() == 1 {
            let (low, high) = extent(points.iter().map(|point| point[0]));
            points
                .iter_mut()
                .enumerate()
                .for_each(|(row, point)| point[1] = (high - low) * 0.1 * jitter(row, 0));
        }
        Self::of(title, points, coloring)
    }

    /// A map of `points`.
    pub fn of(title: &str, points: Vec<[f64; 2]>, coloring: Coloring) -> Self {
        Self { title: title.into(), points, coloring, axes: None, outlines: Vec::new() }
    }

    /// A map of two coordinates, or else a view of the first three along each of their axes, whose names start
    /// with `prefix`.
    pub fn views<F: Float>(
        title: &str,
        prefix: &str,
        coordinates: Rows<'_, F>,
        coloring: Coloring,
    ) -> Vec<Self> {
        if coordinates.columns() < 3 {
            return vec![Self::new(title, coordinates, coloring)];
        }
        let view = |[across, up]: [usize; 2]| {
            let points = coordinates.iter().map(|row| [row[across].as_f64(), row[up].as_f64()]).collect();
            Self::of(
                &format!("{title}: {prefix}{} and {prefix}{}", across + 1, up + 1),
                points,
                coloring.clone(),
            )
        };
        [[0, 1], [0, 2], [1, 2]].map(view).into()
    }

    /// Two `columns` of a table against each other, in `rows` that have a value in both. Words are spread out a
    /// little round the place of their class, and skewed numbers get a logarithmic axis unless `is_linear`.
    pub fn scatter(
        table: &Table,
        columns: [usize; 2],
        rows: &[usize],
        is_linear: bool,
        coloring: Coloring,
    ) -> Self {
        let [(across, xs), (up, ys)] = [0, 1].map(|axis| {
            let (column, rows) = (columns[axis], rows.iter().copied());
            let (scale, places): (Scale, Vec<f64>) = if let Some(days) = table.days(column) {
                (Scale::Days, rows.map(|row| days[row]).collect())
            } else if table.column(column).is_words() {
                let Classes { mut names, labels } = Classes::of(table, column, rows);
                let missing = names.len() as i32;
                names.extend(labels.contains(&-1).then(|| "missing".into()));
                let place = |(row, &label): (usize, &i32)| {
                    f64::from(if label < 0 { missing } else { label }) + 0.6 * (jitter(row, axis) - 0.5)
                };
                (Scale::Classes(names), labels.iter().enumerate().map(place).collect())
            } else {
                let values: Vec<f64> = table.observed(column, rows).collect();
                let scale = if is_linear { Scale::Linear } else { Scale::suiting(&values) };
                let places = values.iter().map(|&value| scale.place(value)).collect();
                (scale, places)
            };
            ((table.name(column), scale), places)
        });
        Self {
            axes: Some([across, up]),
            ..Self::of("", xs.into_iter().zip(ys).map(Into::into).collect(), coloring)
        }
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let (outer, key) = area.split_horizontally(area.dim_in_pixel().0 - self.coloring.key_width());
        self.coloring.draw_key(&key.margin(0, 0, 28, 0))?;
        let (outer_width, outer_height) = outer.dim_in_pixel();
        let field = match self.axes {
            Some(_) => outer.margin(0, AXES.1, AXES.0, 0),
            None => outer.margin(
                0,
                if self.strays(outer_width, outer_height - NOTE) > 0 { NOTE } else { 0 },
                0,
                0,
            ),
        };
        let (width, height) = field.dim_in_pixel();
        let frame = self.frame(width, height);
        self.draw_axes(&outer, &field, &frame)?;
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
            let color = self.coloring.of(point).unwrap_or(GREY);
            match frame.holds(self.points[point]) {
                true => field.draw(&Circle::new(pixel, radius, color.mix(opacity).filled()))?,
                false => field.draw(&TriangleMarker::new(pixel, 12, color.filled()))?,
            }
        }
        for (cluster, outline) in self.outlines.iter().enumerate() {
            let is_own = matches!(&self.coloring, Coloring::Categories { grey: "noise", .. });
            let stroke = if is_own { category(cluster) } else { INK }.stroke_width(4);
            for arc in outline.split(|&point| !frame.holds(point)).filter(|arc| arc.len() > 1) {
                field.draw(&PathElement::new(
                    Vec::from_iter(arc.iter().map(|&point| frame.pixel(point))),
                    stroke,
                ))?;
            }
        }
        if let strays @ 1.. = self.strays(width, height) {
            let note = format!("▲ {} beyond the frame", count(strays, "row"));
            label(&outer, &note, 60, (0, (outer_height - NOTE / 2) as i32), HPos::Left)?;
        }
        self.name_classes(&field, &frame)
    }

    fn frame(&self, width: u32, height: u32) -> Frame {
        Frame::around(&self.points, (width, height), self.axes.is_none())
    }

    fn draw_axes<B: DrawingBackend>(&self, outer: &Area<B>, field: &Area<B>, frame: &Frame) -> Drawn<B> {
        let Some([(x_name, across), (y_name, up)]) = &self.axes else { return Ok(()) };
        let (width, height) = (field.dim_in_pixel().0 as i32, field.dim_in_pixel().1 as i32);
        let ticks = across.ticks(frame.ranges[0].clone(), 6);
        for (place, text) in &ticks {
            let x = frame.offset(0, *place) as i32;
            field.draw(&PathElement::new([(x, 0), (x, height)], FAINT.stroke_width(2)))?;
            label(outer, text, (48 / ticks.len()).max(9), (AXES.0 + x, height + 26), HPos::Center)?;
        }
        for (place, text) in
            up.ticks(frame.ranges[1].clone(), if matches!(up, Scale::Classes(_)) { 20 } else { 7 })
        {
            let y = frame.offset(1, place) as i32;
            field.draw(&PathElement::new([(0, y), (width, y)], FAINT.stroke_width(2)))?;
            label(outer, &text, 11, (AXES.0 - 12, y), HPos::Right)?;
        }
        label(
            outer,
            &across.title(&printable(x_name, 44)),
            50,
            (AXES.0 + width / 2, height + 82),
            HPos::Center,
        )?;
        let upright =
            lettering(32).transform(FontTransform::Rotate270).pos(Pos::new(HPos::Center, VPos::Center));
        outer.draw_text(&up.title(&printable(y_name, 40)), &upright, (18, height / 2))
    }

    /// Where there are more classes than colours that the eye tells apart, writes each one's name at its middle.
    fn name_classes<B: DrawingBackend>(&self, field: &Area<B>, frame: &Frame) -> Drawn<B> {
        let Coloring::Categories { names, labels, .. } = &self.coloring else { return Ok(()) };
        let mut members = vec![Vec::new(); if names.len() > TOLD_APART { names.len() } else { 0 }];
        for (&label, &point) in labels.iter().zip(&self.points) {
            members.get_mut(label as usize).into_iter().for_each(|members| members.push(point));
        }
        let mut classes: Vec<_> = names.iter().zip(members).collect();
        classes.sort_by_key(|(_, members)| usize::MAX - members.len());
        let mut taken: Vec<[(i32, i32); 2]> = Vec::new();
        for (name, members) in classes.iter().take(NAMED) {
            // The middle of a ring is empty, so the name goes to the member nearest to it.
            let (x, y) = frame.pixel(
                [0, 1]
                    .map(|axis| quantile(&mut Vec::from_iter(members.iter().map(|point| point[axis])), 0.5)),
            );
            let nearest = members
                .iter()
                .map(|&point| frame.pixel(point))
                .min_by_key(|at| (at.0 - x).pow(2) + (at.1 - y).pow(2));
            let (Some((x, y)), half) = (nearest, 8 * name.chars().count().min(16) as i32 + 6) else {
                continue;
            };
            let [from, to] = [(x - half, y - 16), (x + half, y + 16)];
            if !taken
                .iter()
                .any(|[low, high]| low.0 < to.0 && from.0 < high.0 && low.1 < to.1 && from.1 < high.1)
            {
                field.draw(&Rectangle::new([from, to], WHITE.mix(0.7).filled()))?;
                label(field, name, 16, (x, y), HPos::Center)?;
                taken.push([from, to]);
            }
        }
        Ok(())
    }

    /// How many points lie so far from the others that a picture of this size shows them at its edge.
    pub fn strays(&self, width: u32, height: u32) -> usize {
        let frame = self.frame(width, height);
        self.points.iter().filter(|&&point| !frame.holds(point)).count()
    }

    /// The points to draw and their pixels, topmost first: grey at the bottom, the rest in no order of rows.
    pub fn visible(&self, width: u32, height: u32) -> Vec<(usize, (i32, i32))> {
        const CELL: usize = 3;
        let frame = self.frame(width, height);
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
        order
            .into_iter()
            .map(|(_, _, point)| (point, frame.pixel(self.points[point])))
            .filter(shows)
            .collect()
    }
}

/// Fibonacci hashing: spreads consecutive rows evenly over all 64-bit numbers.
fn scramble(row: usize) -> u64 {
    (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A share from 0 to 1 for each row and axis. By the plastic number's powers, they fill a square evenly.
fn jitter(row: usize, axis: usize) -> f64 {
    (0.5 + row as f64 * [0.754_877_666_246_692_8, 0.569_840_290_998_053_3][axis]).fract()
}
