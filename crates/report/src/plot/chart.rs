//! Curves over axes: elbows, silhouettes, information criteria, screes.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use skerry_table::words::{printable, rounded};

use super::scale::{padded, round_logarithms, tick};
use super::style::{FAINT, GREY, INK, category, lettering};
use super::{Area, Drawn};

/// A curve with more points than this has no markers.
const DOTTED: usize = 60;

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
            .build_cartesian_2d(
                xs.clone(),
                VerticalAxis { axis: ys.clone().into(), is_logarithmic: self.is_logarithmic },
            )?;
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
            let dotted = if points.len() <= DOTTED { &points[..] } else { &[] };
            chart.draw_series([PathElement::new(points.clone(), color.stroke_width(4))])?;
            chart
                .draw_series(dotted.iter().map(|&point| Circle::new(point, 9, color.filled())))?
                .label(printable(&series.name, 30))
                .legend(move |(x, y)| Circle::new((x + 10, y), 9, color.filled()));
        }
        if self.series.len() > 1 {
            chart
                .configure_series_labels()
                .position(emptiest_place(&curves, &xs, &ys))
                .margin(20)
                .label_font(lettering(38))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    }
}

/// The vertical axis. If it holds logarithms, its ticks are still at round numbers.
struct VerticalAxis {
    axis: RangedCoordf64,
    is_logarithmic: bool,
}

impl Ranged for VerticalAxis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.axis.map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if self.is_logarithmic {
            round_logarithms(self.range(), hint.max_num_points())
        } else {
            self.axis.key_points(hint)
        }
    }

    fn range(&self) -> Range<f64> {
        self.axis.range()
    }
}

/// Where a legend hides least of the `curves`.
fn emptiest_place(curves: &[Vec<(f64, f64)>], xs: &Range<f64>, ys: &Range<f64>) -> SeriesLabelPosition {
    use SeriesLabelPosition::{LowerLeft, LowerRight, MiddleRight, UpperLeft, UpperRight};
    let share = |value: f64, axis: &Range<f64>| (value - axis.start) / (axis.end - axis.start);
    let hidden = |[x, y]: [f64; 2]| {
        let covers = |line: &&[(f64, f64)]| {
            let along = |step: f64| {
                (line[0].0 + step * (line[1].0 - line[0].0), line[0].1 + step * (line[1].1 - line[0].1))
            };
            [0.0, 0.25, 0.5, 0.75, 1.0]
                .map(along)
                .iter()
                .any(|at| (share(at.0, xs) - x).abs() < 0.2 && (share(at.1, ys) - y).abs() < 0.13)
        };
        curves.iter().flat_map(|curve| curve.windows(2)).filter(covers).count()
    };
    let places = [
        (UpperRight, [0.8, 0.87]),
        (UpperLeft, [0.2, 0.87]),
        (LowerRight, [0.8, 0.13]),
        (LowerLeft, [0.2, 0.13]),
        (MiddleRight, [0.8, 0.5]),
    ];
    places.into_iter().min_by_key(|&(_, center)| hidden(center)).map_or(UpperRight, |(place, _)| place)
}
