//! What the colours of a map's points stand for, and the key to them.

use std::collections::HashMap;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::style::{GREY, category, hex, label, sequential};
use super::{Area, Drawn};
use crate::input::Input;
use crate::summary::{extent, levels, quantile};
use crate::words::{grouped, printable, rounded};

const LINE: i32 = 44;

/// What the colours of a map's points stand for.
#[derive(Clone, Debug, Default)]
pub enum Coloring {
    /// Nothing: all points are alike.
    #[default]
    Plain,
    /// A category for each point.
    Categories {
        /// The heading of the key.
        title: String,
        /// The categories' names.
        names: Vec<String>,
        /// Each point's index into `names`; negative for grey.
        labels: Vec<i32>,
        /// What grey stands for.
        grey: &'static str,
    },
    /// A number for each point, NaN for grey.
    Numbers {
        /// The heading of the colour bar.
        title: String,
        /// Each point's number.
        values: Vec<f64>,
        /// The numbers at the ends of the bar.
        range: (f64, f64),
    },
}

impl Coloring {
    /// How many categories a key lists.
    pub const LISTED: usize = 18;

    /// Colours by the library's labels: from 0, with -1 for noise.
    pub fn labels(title: &str, labels: &[i32]) -> Self {
        let names = (0..=labels.iter().copied().max().unwrap_or(-1)).map(|label| label.to_string()).collect();
        Self::Categories { title: title.into(), names, labels: labels.into(), grey: "noise" }
    }

    /// Colours along a bar. It ends short of the extremes, so that an outlier does not leave the rest alike.
    pub fn numbers(title: &str, values: Vec<f64>) -> Self {
        let mut known: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let inner = (quantile(&mut known, 0.02), quantile(&mut known, 0.98));
        Self::Numbers {
            title: title.into(),
            values,
            range: if inner.0 < inner.1 { inner } else { extent(known) },
        }
    }

    /// Colours by any of the table's columns, for the given rows of the input's matrix, which ascend.
    pub fn column(input: &Input, column: usize, rows: impl Iterator<Item = usize>) -> Self {
        let (table, title) = (&input.table, input.table.name(column));
        let tally = table.sheet.as_ref().map(|sheet| &sheet.tallies[column]);
        if tally.is_some_and(|tally| tally.words > tally.numbers) {
            let texts = table.texts(column, rows.map(|row| input.table_row(row)));
            // Among words, as in None, Low and High, "None" is one more unless --na says otherwise.
            let is_none = |text: &str| text.eq_ignore_ascii_case("none");
            let is_kind = |text: &str| is_none(text) && !input.marks.extra().iter().any(|mark| is_none(mark));
            return Self::words(title, &texts, |text| {
                input.marks.has_word(text.as_bytes()) && !is_kind(text)
            });
        }
        let values: Vec<f64> = input.observed(column, rows).collect();
        match levels(values.iter().copied(), 12)
            .filter(|levels| levels.iter().all(|level| level.fract() == 0.0))
        {
            Some(levels) => {
                let index =
                    |value: &f64| levels.iter().position(|level| level == value).map_or(-1, |at| at as i32);
                let names = levels.iter().map(f64::to_string).collect();
                Self::Categories { title, names, labels: values.iter().map(index).collect(), grey: "missing" }
            }
            None => Self::numbers(&title, values),
        }
    }

    /// The commonest words get a colour each.
    fn words(title: String, texts: &[String], is_missing: impl Fn(&str) -> bool) -> Self {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        texts.iter().for_each(|text| *counts.entry(text).or_default() += 1);
        let mut names: Vec<&str> = counts.keys().copied().filter(|name| !is_missing(name)).collect();
        names.sort_unstable_by_key(|name| (usize::MAX - counts[name], *name));
        let grey = if names.len() > Self::LISTED { "other" } else { "missing" };
        names.truncate(Self::LISTED);
        let index = |text: &String| names.iter().position(|name| name == text).map_or(-1, |at| at as i32);
        let labels = texts.iter().map(index).collect();
        Self::Categories { title, names: names.into_iter().map(Into::into).collect(), labels, grey }
    }

    /// The colour of a point; none for grey.
    pub(super) fn of(&self, point: usize) -> Option<RGBColor> {
        match self {
            Self::Plain => Some(category(0)),
            Self::Categories { labels, .. } => usize::try_from(labels[point]).ok().map(category),
            Self::Numbers { values, range: (low, high), .. } => {
                let share = if high > low { (values[point] - low) / (high - low) } else { 0.5 };
                values[point].is_finite().then(|| sequential(share))
            }
        }
    }

    /// The colours of so many `points` as CSS writes them, parted by spaces.
    pub fn css(&self, points: usize) -> String {
        (0..points).map(|point| hex(self.of(point).unwrap_or(GREY))).collect::<Vec<_>>().join(" ")
    }

    /// The lines of a legend: what each colour stands for. Numbers get five, from low to high.
    fn legend(&self) -> Vec<(String, RGBColor)> {
        match self {
            Self::Plain => Vec::new(),
            Self::Categories { names, labels, grey, .. } => {
                let listed =
                    names.iter().take(Self::LISTED).enumerate().map(|(i, name)| (name.clone(), category(i)));
                let more = (names.len() > Self::LISTED)
                    .then(|| (format!("{} more", grouped(names.len() - Self::LISTED)), WHITE));
                let greyed = labels.iter().any(|&label| label < 0).then(|| (grey.to_string(), GREY));
                listed.chain(more).chain(greyed).collect()
            }
            Self::Numbers { values, range: (low, high), .. } => {
                let (least, greatest) = extent(values.iter().copied());
                let line = |share: f64| {
                    let beyond =
                        [("≤ ", share == 0.0 && least < *low), ("≥ ", share == 1.0 && greatest > *high)];
                    let sign = beyond.into_iter().find(|(_, applies)| *applies).map_or("", |(sign, _)| sign);
                    (format!("{sign}{}", rounded(low * (1.0 - share) + high * share)), sequential(share))
                };
                [0.0, 0.25, 0.5, 0.75, 1.0].map(line).into()
            }
        }
    }

    /// The legend for a page: each name, and its colour as CSS writes it.
    pub fn key(&self) -> Vec<(String, String)> {
        self.legend().into_iter().map(|(name, color)| (printable(&name, 30), hex(color))).collect()
    }

    /// Draws the legend or the colour bar.
    pub(super) fn draw_key<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        const STEPS: i32 = 100;
        let text = |text: &str, x: i32, y: i32| label(area, text, 18, (x, y), HPos::Left);
        match self {
            Self::Plain => Ok(()),
            Self::Categories { title, .. } => {
                for (line, (name, color)) in (1..).zip(self.legend()) {
                    area.draw(&Circle::new((12, line * LINE + LINE / 2), 11, color.filled()))?;
                    text(&name, 36, line * LINE + LINE / 2)?;
                }
                text(title, 0, LINE / 2)
            }
            Self::Numbers { title, .. } => {
                let level = |step: i32| 3 * LINE / 2 + 4 * (STEPS - step);
                for step in 0..=STEPS {
                    let color = sequential(f64::from(step) / f64::from(STEPS));
                    area.draw(&Rectangle::new([(0, level(step) - 6), (28, level(step))], color.filled()))?;
                }
                for (quarter, (name, _)) in (0..).zip(self.legend()) {
                    text(&name, 40, level(quarter * STEPS / 4))?;
                }
                text(title, 0, LINE / 2)
            }
        }
    }
}
