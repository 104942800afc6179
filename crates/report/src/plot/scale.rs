//! How a column's values are spread along an axis or a colour bar.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use skerry_table::Cell;
use skerry_table::statistics::{extent, quantile};
use skerry_table::words::rounded;

/// Values are skewed if their median lies within this share of the way from their 2nd to their 98th percentile.
const SKEWED: f64 = 0.15;

/// How values are spread along an axis or a colour bar.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// Equal steps are equal differences.
    Linear,
    /// Equal steps are equal ratios. So much is added to each value first, which gives 0 a place.
    Logarithmic(f64),
    /// Equal steps are equal times, in days since 1970.
    Days,
    /// Each whole number stands for one of these classes.
    Classes(Vec<String>),
}

impl Scale {
    /// Logarithmic if `values` are skewed, none is negative, and that brings their median nearer the middle.
    ///
    /// ```
    /// use skerry_report::plot::Scale;
    ///
    /// assert_eq!(Scale::suiting(&Vec::from_iter((0..30).map(f64::from))), Scale::Linear);
    /// assert_eq!(Scale::suiting(&Vec::from_iter((0..30).map(|x| 2f64.powi(x)))), Scale::Logarithmic(0.0));
    /// ```
    pub fn suiting(values: &[f64]) -> Self {
        let mut known: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let (least, least_positive) =
            (extent(known.iter().copied()).0, extent(known.iter().copied().filter(|&x| x > 0.0)).0);
        let quantiles = [0.02, 0.5, 0.98].map(|share| quantile(&mut known, share));
        let middle = |scale: &Self| {
            let [low, median, high] = quantiles.map(|value| scale.place(value));
            (median - low) / (high - low)
        };
        let logarithmic = Self::Logarithmic(if least > 0.0 { 0.0 } else { least_positive });
        let (before, after) = (middle(&Self::Linear), middle(&logarithmic));
        let is_better = least >= 0.0 && before < SKEWED && (after - 0.5).abs() <= 0.5 - before;
        if is_better { logarithmic } else { Self::Linear }
    }

    /// Where a value lies.
    pub fn place(&self, value: f64) -> f64 {
        if let Self::Logarithmic(shift) = self { (value + shift).log10() } else { value }
    }

    /// The value at a `place`.
    pub(super) fn value(&self, place: f64) -> f64 {
        let Self::Logarithmic(shift) = self else { return place };
        Some(10f64.powf(place) - shift).filter(|value| *value > 1e-9 * shift).unwrap_or(0.0)
    }

    /// A `name` that says if the scale is logarithmic.
    pub(super) fn title(&self, name: &str) -> String {
        if matches!(self, Self::Logarithmic(_)) { format!("{name} (log)") } else { name.into() }
    }

    /// About `most` round values within `places`: each one's place and label.
    pub(super) fn ticks(&self, places: Range<f64>, most: usize) -> Vec<(f64, String)> {
        let mut ticks: Vec<(f64, String)> = match self {
            Self::Linear => {
                let round = RangedCoordf64::from(places.clone()).key_points(most);
                round.into_iter().map(|value| (value, tick(value, &places))).collect()
            }
            Self::Logarithmic(shift) => {
                let low = self.value(places.start).max(*shift).log10();
                let round = round_logarithms(low..self.value(places.end).log10(), most)
                    .into_iter()
                    .map(|log| 10f64.powf(log));
                round.chain([0.0]).map(|value| (self.place(value), rounded(value))).collect()
            }
            Self::Days => {
                // Dates are long, so there are few. Within a few days, a label is the day of the month and the time.
                let (span, most) = (places.end - places.start, most.min(4) as f64);
                let step =
                    if span > 2.0 { (span / most).ceil() } else { (span / most * 1440.0).ceil() / 1440.0 };
                let label = |day: f64| {
                    let text = Cell::of_day(if span > 2.0 { day } else { day + 1e-7 }).text();
                    if span > 2.0 { text } else { text.chars().skip(5).take(11).collect() }
                };
                let days =
                    (0..=most as u32).map(|number| ((places.start / step).ceil() + f64::from(number)) * step);
                days.map(|day| (day, label(day))).collect()
            }
            Self::Classes(names) => (0..)
                .map(f64::from)
                .zip(names.iter().cloned())
                .step_by(names.len().div_ceil(most).max(1))
                .collect(),
        };
        ticks.retain(|(place, _)| places.contains(place));
        ticks
    }
}

/// The logarithms of about `most` round numbers, within `range`.
pub(super) fn round_logarithms(range: Range<f64>, most: usize) -> Vec<f64> {
    let decades = range.end - range.start;
    let ticks: Vec<f64> = if decades < 1.0 {
        let even = RangedCoordf64::from(10f64.powf(range.start)..10f64.powf(range.end));
        even.key_points(most + 1).into_iter().map(f64::log10).collect()
    } else {
        let leads: &[f64] = if decades < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers =
            (range.start.floor() as i32..=range.end as i32).step_by(1 + decades as usize / most.max(1));
        powers.flat_map(|power| leads.iter().map(move |lead| f64::from(power) + lead.log10())).collect()
    };
    ticks.into_iter().filter(|tick| range.contains(tick)).collect()
}

/// An axis that holds `values` with a little room to spare, and is never empty.
pub(super) fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithmic_ticks_are_round() {
        let labels = |low: f64, high: f64| {
            let ticks = round_logarithms(low.log10()..high.log10(), 7);
            ticks.iter().map(|tick| rounded(10f64.powf(*tick))).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(0.3, 1.5), "0.4 0.6 0.8 1 1.2 1.4");
        assert_eq!(labels(0.03, 6.0), "0.05 0.1 0.2 0.5 1 2 5");
        assert_eq!(labels(0.003, 300.0), "0.01 0.1 1 10 100");
    }
}
