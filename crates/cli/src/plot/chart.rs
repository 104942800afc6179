//! Curves over axes: elbows, silhouettes, information criteria, screes.

use std::ops::Range;

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::style::{FAINT, GREY, INK, category, lettering};
use super::{Area, Drawn};
use crate::summary::extent;
use crate::words::{printable, rounded};

/// A curve with more points than this has no markers.
const MARKED: usize = 60;

/// One curve.
#[derive(Debug)]
pub struct Series {
    /// Its name in the legend, which is drawn if there are several curves.
    pub name: String,
    /// Its points, from left to right. Those that are not finite are passed over.
    pub points: Vec<(f64, f64)>,
}

/// A filled rectangle, such as a bar.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Its sides.
    pub x: [f64; 2],
    /// Its bottom and top.
    pub y: [f64; 2],
    /// The cluster whose colour it has; negative for grey.
    pub label: i32,
}

/// Curves over axes.
#[derive(Debug, Default)]
pub struct Chart {
    /// The heading; may be empty.
    pub title: String,
    /// What runs from left to right.
    pub x_label: String,
    /// What runs upwards.
    pub y_label: String,
    /// The curves.
    pub series: Vec<Series>,
    /// Where to draw an upright line, as at the chosen k.
    pub chosen: Option<f64>,
    /// What is drawn beneath the curves.
    pub patches: Vec<Patch>,
    /// Whether equal steps upwards are equal ratios.
    pub is_logarithmic: bool,
}

impl Chart {
    /// A chart with no curves yet.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), ..Self::default() }
    }

    /// Adds a curve.
    pub fn curve(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.series.push(Series { name: name.into(), points: points.into_iter().collect() });
        self
    }

    /// Marks the chosen `x`.
    pub fn chosen(self, x: f64) -> Self {
        Self { chosen: Some(x), ..self }
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let height = |y: f64| if self.is_logarithmic { y.log10() } else { y };
        let finite = |series: &Series| -> Vec<(f64, f64)> {
            series
                .points
                .iter()
                .map(|&(x, y)| (x, height(y)))
                .filter(|(x, y)| x.is_finite() && y.is_finite())
                .collect()
        };
        let curves: Vec<_> = self.series.iter().map(finite).collect();
        let corners = |patch: &Patch| [0, 1].map(|end| (patch.x[end], height(patch.y[end])));
        let all = || curves.iter().flatten().copied().chain(self.patches.iter().flat_map(corners));
        let (xs, ys) = (padded(all().map(|point| point.0)), padded(all().map(|point| point.1)));
        let counts = all().all(|point| point.0.fract() == 0.0);
        let mut chart = ChartBuilder::on(area)
            .x_label_area_size(100)
            .y_label_area_size(200)
            .margin_right(24)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(FAINT.stroke_width(2))
            .axis_style(GREY.stroke_width(2))
            .x_labels(if counts { ((xs.end - xs.start) as usize + 2).min(14) } else { 8 })
            .y_labels(7)
            .x_label_formatter(&|&x| if counts && x.fract() != 0.0 { String::new() } else { tick(x, &xs) })
            .y_label_formatter(&|&y| if self.is_logarithmic { rounded(10f64.powf(y)) } else { tick(y, &ys) })
            .label_style(lettering(38))
            .x_desc(printable(&self.x_label, 60))
            .y_desc(printable(&self.y_label, 50))
            .draw()?;

        let fill = |patch: &Patch| usize::try_from(patch.label).map_or(GREY, category).filled();
        chart.draw_series(self.patches.iter().map(|patch| Rectangle::new(corners(patch), fill(patch))))?;
        let upright =
            |x| DashedPathElement::new(vec![(x, ys.start), (x, ys.end)], 12, 10, INK.stroke_width(2));
        chart.draw_series(self.chosen.filter(|x| xs.contains(x)).map(upright))?;
        for (index, (points, series)) in curves.iter().zip(&self.series).enumerate() {
            let color = category(index);
            let marked = if points.len() <= MARKED { &points[..] } else { &[] };
            chart.draw_series([PathElement::new(points.clone(), color.stroke_width(4))])?;
            chart
                .draw_series(marked.iter().map(|&point| Circle::new(point, 9, color.filled())))?
                .label(printable(&series.name, 30))
                .legend(move |(x, y)| Circle::new((x + 10, y), 9, color.filled()));
        }
        if self.series.len() > 1 {
            chart
                .configure_series_labels()
                .label_font(lettering(38))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    }
}

/// An axis that holds `values` with a little room to spare, and is never empty.
fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = Some(extent(values)).filter(|(low, high)| low <= high).unwrap_or((0.0, 1.0));
    let (low, high) = (low.clamp(-1e300, 1e300), high.clamp(-1e300, 1e300));
    let size = low.abs().max(high.abs());
    let room = if high - low > size * 1e-9 {
        (high - low) * 0.05
    } else if size > 0.0 {
        size * 0.1
    } else {
        1.0
    };
    low - room..high + room
}

/// A tick's label, with the digits that tell it from its neighbours.
pub(super) fn tick(value: f64, axis: &Range<f64>) -> String {
    let span = axis.end - axis.start;
    match value.abs() {
        size if size < span * 1e-9 => "0".into(),
        size if !(1e-3..1e7).contains(&size) => {
            format!("{value:.*e}", (size / span).log10().ceil().max(0.0) as usize + 1)
        }
        size if size > span * 10.0 && span < 10.0 => {
            format!("{value:.*}", (1.0 - span.log10()).ceil() as usize)
        }
        _ => rounded(value),
    }
}
