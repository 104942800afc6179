//! What the colours of a map's points stand for, and the key to them.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use skerry_table::statistics::{extent, levels, quantile};
use skerry_table::words::{grouped, printable, rounded};
use skerry_table::{Classes, Role, Table};

use super::scale::Scale;
use super::style::{GREY, category, label, sequential};
use super::{Area, Drawn};

const LINE: i32 = 42;
/// The lines in one column of a key.
const LINES: usize = 19;
/// Up to so many whole numbers are classes: if that leaves each two rows on average, and in any case.
const CLASSES: [usize; 2] = [30, 12];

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
        /// How they are spread along the bar.
        scale: Scale,
        /// The places of the bar's ends on that scale.
        range: (f64, f64),
    },
}

impl Coloring {
    /// How many categories a key lists.
    pub const LISTED: usize = 36;

    /// Colours by the library's labels: from 0, with -1 for noise.
    pub fn labels(title: &str, labels: &[i32]) -> Self {
        let names = (0..=labels.iter().copied().max().unwrap_or(-1)).map(|label| label.to_string()).collect();
        Self::Categories { title: title.into(), names, labels: labels.into(), grey: "noise" }
    }

    /// Colours along a bar. It ends short of the extremes, so that an outlier does not leave the rest alike.
    pub fn numbers(title: &str, values: Vec<f64>) -> Self {
        let scale = Scale::suiting(&values);
        let mut known: Vec<f64> =
            values.iter().filter(|value| value.is_finite()).map(|&value| scale.place(value)).collect();
        let inner = (quantile(&mut known, 0.02), quantile(&mut known, 0.98));
        Self::Numbers {
            title: title.into(),
            values,
            scale,
            range: if inner.0 < inner.1 { inner } else { extent(known) },
        }
    }

    /// Colours `rows` by any of a table's columns: by class if it holds words, labels or a few whole numbers.
    pub fn column(table: &Table, column: usize, rows: impl Iterator<Item = usize>) -> Self {
        let (title, rows) = (table.name(column), Vec::from_iter(rows));
        let classes = || Classes::of(table, column, rows.iter().copied());
        if table.column(column).is_words() {
            return Self::words(title, &classes());
        }
        let values: Vec<f64> = table.observed(column, rows.iter().copied()).collect();
        let few = levels(values.iter().copied(), CLASSES[0].min(rows.len() / 2).max(CLASSES[1]));
        let is_label = Role::of(table, column) == Role::Label;
        if !is_label && !few.is_some_and(|levels| levels.iter().all(|level| level.fract() == 0.0)) {
            return Self::numbers(&title, values);
        }
        // Skerry's own labels keep the colours that they had.
        let has_noise = is_label && values.contains(&-1.0);
        let Classes { names, labels } = if has_noise { classes().without_noise() } else { classes() };
        Self::Categories { title, names, labels, grey: if has_noise { "noise" } else { "missing" } }
    }

    /// The commonest words get a colour each.
    fn words(title: String, classes: &Classes) -> Self {
        let (sizes, mut order) = (classes.sizes(), Vec::from_iter(0..classes.names.len()));
        order.sort_unstable_by_key(|&class| (usize::MAX - sizes[class], &classes.names[class]));
        let grey = if order.len() > Self::LISTED { "other" } else { "missing" };
        order.truncate(Self::LISTED);
        let rank =
            |&label: &i32| order.iter().position(|&class| class as i32 == label).map_or(-1, |at| at as i32);
        let names = order.iter().map(|&class| classes.names[class].clone()).collect();
        Self::Categories { title, names, labels: classes.labels.iter().map(rank).collect(), grey }
    }

    /// The colour of a point; none for grey.
    pub(super) fn of(&self, point: usize) -> Option<RGBColor> {
        match self {
            Self::Plain => Some(category(0)),
            Self::Categories { labels, .. } => usize::try_from(labels[point]).ok().map(category),
            Self::Numbers { values, scale, range: (low, high), .. } => {
                let share = if high > low { (scale.place(values[point]) - low) / (high - low) } else { 0.5 };
                values[point].is_finite().then(|| sequential(share))
            }
        }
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
            Self::Numbers { values, scale, range: (low, high), .. } => {
                let (least, greatest) = extent(values.iter().map(|&value| scale.place(value)));
                let line = |share: f64| {
                    let beyond =
                        [("≤ ", share == 0.0 && least < *low), ("≥ ", share == 1.0 && greatest > *high)];
                    let sign = beyond.into_iter().find(|(_, applies)| *applies).map_or("", |(sign, _)| sign);
                    (
                        format!("{sign}{}", rounded(scale.value(low * (1.0 - share) + high * share))),
                        sequential(share),
                    )
                };
                [0.0, 0.25, 0.5, 0.75, 1.0].map(line).into()
            }
        }
    }

    /// The pixels across that the legend or the colour bar takes.
    pub(super) fn key_width(&self) -> u32 {
        match self.legend().len() {
            0 => 0,
            1..=LINES => 320,
            _ => 28 + 2 * self.column_width() as u32,
        }
    }

    /// The pixels across one of two columns of a legend.
    fn column_width(&self) -> i32 {
        let longest = self.legend().iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        60 + 16 * longest.clamp(5, 12) as i32
    }

    /// Draws the legend or the colour bar.
    pub(super) fn draw_key<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        const STEPS: i32 = 100;
        let text = |text: &str, x: i32, y: i32| label(area, text, 18, (x, y), HPos::Left);
        match self {
            Self::Plain => Ok(()),
            Self::Categories { title, .. } => {
                let (legend, width) = (self.legend(), self.column_width());
                let longest = if legend.len() > LINES { 12 } else { 18 };
                for (at, (name, color)) in legend.iter().enumerate() {
                    let (x, y) = ((at / LINES) as i32 * width, (at % LINES + 1) as i32 * LINE + LINE / 2);
                    area.draw(&Circle::new((x + 12, y), 11, color.filled()))?;
                    label(area, name, longest, (x + 36, y), HPos::Left)?;
                }
                text(title, 0, LINE / 2)
            }
            Self::Numbers { title, scale, .. } => {
                let level = |step: i32| 3 * LINE / 2 + 4 * (STEPS - step);
                for step in 0..=STEPS {
                    let color = sequential(f64::from(step) / f64::from(STEPS));
                    area.draw(&Rectangle::new([(0, level(step) - 6), (28, level(step))], color.filled()))?;
                }
                for (quarter, (name, _)) in (0..).zip(self.legend()) {
                    text(&name, 40, level(quarter * STEPS / 4))?;
                }
                text(
                    &scale.title(&printable(title, if *scale == Scale::Linear { 18 } else { 12 })),
                    0,
                    LINE / 2,
                )
            }
        }
    }
}
