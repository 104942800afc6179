//! The page's small tables: crosstabs, and rows to look at.

use skerry::NOISE;
use skerry::explore::Exploration;
use skerry::quality::Contingency;
use skerry_table::Input;
use skerry_table::words::{grouped, percent, printable};

use super::features::Features;
use super::figures::{figure, hundredths};
use super::names::{LONGEST, row_names};
use crate::Real;
use crate::plot::{category, hex};

/// How many rows a list of outliers or borderline cases has.
const LISTED: usize = 8;
/// Of more segments than this, a crosstab gives only the index.
const MOST_CROSSED: usize = 20;
/// A row whose likeliest component has less than this probability is borderline.
pub const SURE: f32 = 0.8;

pub struct Listing {
    pub caption: String,
    pub header: Vec<Entry>,
    pub lines: Vec<Vec<Entry>>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub text: String,
    /// The colour of a dot before it; empty for none.
    pub dot: String,
    /// How strongly it is shaded, in percent.
    pub shade: usize,
    /// The number of the row that it names, which leads to the map.
    pub row: Option<usize>,
    /// The segment that it names, which can be renamed.
    pub segment: Option<usize>,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Entry {
    /// Each segment under its name.
    pub fn of_segments(names: &[String]) -> Vec<Self> {
        let entry =
            |(at, name): (usize, &String)| Self { dot: hex(category(at)), segment: Some(at), ..name.into() };
        names.iter().enumerate().map(entry).collect()
    }

    /// Each of the `rows` under its name.
    pub fn of_rows(input: &Input, rows: &[usize]) -> Vec<Self> {
        let entry =
            |(&row, name): (&usize, String)| Self { row: Some(input.table_row(row) + 1), ..name.into() };
        rows.iter().zip(row_names(input, rows)).map(entry).collect()
    }
}

/// How many rows of each of the `segments` have each of the `labels`, which `name` names. Lines are ordered so
/// that agreement shows as a diagonal. The `header` has each segment.
pub fn crosstab(
    title: &str,
    header: &[Entry],
    segments: &[i32],
    labels: &[i32],
    name: impl Fn(i32) -> String,
) -> skerry::Result<Listing> {
    let table = Contingency::new(labels, segments)?;
    let all = |labels: &[i32]| 0..=labels.iter().copied().max().unwrap_or(NOISE);
    let columns = 0..header.len() as i32;
    let counts =
        |label: i32| -> Vec<usize> { columns.clone().map(|segment| table.count(label, segment)).collect() };
    let mut order: Vec<i32> = all(labels).collect();
    order.sort_by_cached_key(|&label| counts(label).into_iter().zip(0..).max().map(|(_, segment)| segment));
    let line = |label: i32| {
        let total = counts(label).iter().sum::<usize>().max(1);
        let cell = |count: usize| Entry {
            shade: 100 * count / total,
            ..if count == 0 { "·".into() } else { grouped(count).into() }
        };
        [name(label).into()].into_iter().chain(counts(label).into_iter().map(cell)).collect()
    };
    let caption = format!("{title}: adjusted Rand index {}", hundredths(table.adjusted_rand()));
    if header.len() > MOST_CROSSED {
        return Ok(Listing { caption, header: Vec::new(), lines: Vec::new() });
    }
    order.truncate(3 * MOST_CROSSED);
    Ok(Listing {
        caption,
        header: ["Segment".into()].into_iter().chain(header.iter().cloned()).collect(),
        lines: order.into_iter().chain(labels.contains(&NOISE).then_some(NOISE)).map(line).collect(),
    })
}

/// At `most` so many of those with the highest positive `scores`, the highest first.
pub fn highest(most: usize, scores: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut top: Vec<(usize, f64)> = Vec::new();
    for (row, score) in scores.filter(|&(_, score)| score > 0.0) {
        top.insert(top.partition_point(|&(_, other)| other >= score), (row, score));
        top.truncate(most);
    }
    top
}

/// The rows farthest from their segments, those in the emptiest places, and the most borderline.
pub fn unusual<F: Real>(
    input: &Input,
    found: &Exploration<F>,
    features: &Features<'_>,
    segments: &[Entry],
) -> Vec<Listing> {
    let (survey, labels) = (&found.survey, found.segments.labels());
    let oddity = |row: usize| {
        // A tiny segment is outliers, which stand out from the table's mean.
        let segment = Some(labels[row] as usize).filter(|&own| survey.standings[own].rows >= 10);
        let (column, is_high) = features.oddest(row, segment);
        let (side, name) =
            (if is_high { "High" } else { "Low" }, printable(&features.names[column], LONGEST));
        if input.sparse().is_some() || column >= input.number_columns() {
            return format!("{side} {name}");
        }
        let value =
            input.observed(input.used[column], [row].into_iter()).next().filter(|value| !value.is_nan());
        format!(
            "{side} {name}: {}",
            value.map_or("filled in".into(), |value| figure(value, features.spreads[column]))
        )
    };
    let listing = |caption: &str,
                   header: [&str; 2],
                   top: Vec<(usize, f64)>,
                   cells: &dyn Fn(usize, f64) -> [String; 2]| {
        let names = Entry::of_rows(input, &Vec::from_iter(top.iter().map(|&(row, _)| row)));
        let line = |((row, score), name): ((usize, f64), Entry)| {
            [name, segments[labels[row] as usize].clone()]
                .into_iter()
                .chain(cells(row, score).map(Entry::from))
                .collect()
        };
        let header = ["Row", "Segment"].into_iter().chain(header).map(Entry::from).collect();
        Listing { caption: caption.into(), header, lines: top.into_iter().zip(names).map(line).collect() }
    };
    let (explained, opinions) = (|row, score| [hundredths(score), oddity(row)], &survey.opinions);
    let odds =
        |row: usize, _| [opinions.components[row].to_string(), percent(opinions.probabilities[row].into())];

    let far = highest(LISTED, found.anomalies.iter().map(|score| score.as_f64()).enumerate());
    let lonely = highest(
        LISTED,
        survey.rows.iter().zip(survey.density.outlier_scores()).map(|(&row, &score)| (row, score.into())),
    );
    let unsure = highest(
        LISTED,
        opinions.probabilities.iter().map(|&odds| f64::from(SURE) - f64::from(odds)).enumerate(),
    );
    let listings = [
        listing("The farthest from their segments", ["Radii", "Most unusual"], far, &explained),
        listing("In the emptiest places", ["Score", "Most unusual"], lonely, &explained),
        listing("The most borderline", ["Mixture", "Probability"], unsure, &odds),
    ];
    listings.into_iter().filter(|listing| !listing.lines.is_empty()).collect()
}
