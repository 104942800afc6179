//! The page's small tables: crosstabs, and rows to look at.

use skerry::NOISE;
use skerry::explore::{Exploration, Survey};
use skerry::quality::Contingency;
use skerry_table::Input;
use skerry_table::words::{grouped, percent, printable, rounded};

use super::names::row_names;
use crate::Real;
use crate::plot::{category, hex};

/// How many rows a list of outliers or borderline cases has.
const LISTED: usize = 8;
/// A row whose likeliest component has less than this probability is borderline.
pub const SURE: f32 = 0.8;

pub struct Listing {
    pub caption: String,
    pub header: Vec<Entry>,
    pub lines: Vec<Vec<Entry>>,
}

#[derive(Default)]
pub struct Entry {
    pub text: String,
    /// The colour of a dot before it; empty for none.
    pub dot: String,
    /// How strongly it is shaded, in percent.
    pub shade: usize,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

fn segment(label: i32) -> Entry {
    Entry { dot: hex(category(label as usize)), ..label.to_string().into() }
}

/// How many rows of each of the `segments` have each of the `labels`, which `name` names. Lines are ordered so
/// that agreement shows as a diagonal.
pub fn crosstab(
    title: &str,
    segments: &[i32],
    labels: &[i32],
    name: impl Fn(i32) -> String,
) -> skerry::Result<Listing> {
    let table = Contingency::new(labels, segments)?;
    let all = |labels: &[i32]| 0..=labels.iter().copied().max().unwrap_or(NOISE);
    let columns = all(segments);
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
    Ok(Listing {
        caption: format!("{title}: adjusted Rand index {:.2}", table.adjusted_rand()),
        header: ["Segment".into()].into_iter().chain(columns.clone().map(segment)).collect(),
        lines: order.into_iter().chain(labels.contains(&NOISE).then_some(NOISE)).map(line).collect(),
    })
}

/// A sampled row's components with their probabilities, likeliest first.
pub fn odds(survey: &Survey, at: usize) -> Vec<(usize, f32)> {
    let components = survey.opinions.mixture.components();
    let mut odds: Vec<_> =
        survey.opinions.probabilities[at * components..][..components].iter().copied().enumerate().collect();
    odds.sort_by(|a, b| b.1.total_cmp(&a.1));
    odds
}

/// The rows with the highest `scores`, the highest first.
fn highest(scores: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut top: Vec<(usize, f64)> = Vec::new();
    for (row, score) in scores.filter(|&(_, score)| score > 0.0) {
        top.insert(top.partition_point(|&(_, other)| other >= score), (row, score));
        top.truncate(LISTED);
    }
    top
}

/// The rows farthest from their segments, those in the emptiest places, and the most borderline.
pub fn unusual<F: Real>(input: &Input, found: &Exploration<F>, members: &[Vec<usize>]) -> Vec<Listing> {
    let (survey, width, labels) = (&found.survey, input.used.len(), found.segments.labels());
    let scaled = |row: usize| found.scaled[row * width..][..width].iter().map(|value| value.as_f64());
    let center = |rows: &Vec<usize>| {
        // A tiny segment is outliers, which stand out from the table's mean.
        let mut means = vec![0.0; width];
        for &row in rows.iter().filter(|_| rows.len() >= 10) {
            means.iter_mut().zip(scaled(row)).for_each(|(mean, value)| *mean += value / rows.len() as f64);
        }
        means
    };
    let centers: Vec<Vec<f64>> = members.iter().map(center).collect();
    let oddity = |row: usize| {
        let gaps =
            scaled(row).zip(&centers[labels[row] as usize]).map(|(value, mean)| value - mean).enumerate();
        let (column, gap) = gaps.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap_or_default();
        let value =
            input.observed(input.used[column], [row].into_iter()).next().filter(|value| !value.is_nan());
        let (side, name) =
            (if gap > 0.0 { "High" } else { "Low" }, printable(&input.table.name(input.used[column]), 30));
        format!("{side} {name}: {}", value.map_or("filled in".into(), rounded))
    };
    let listing = |caption: &str, header: [&str; 2], rows: Vec<(usize, [String; 2])>| {
        let mut ascending: Vec<usize> = rows.iter().map(|(row, _)| *row).collect();
        ascending.sort_unstable();
        let names = row_names(input, &ascending);
        let line = |(row, cells): (usize, [String; 2])| {
            let name = &names[ascending.partition_point(|&other| other < row)];
            [name.into(), segment(labels[row])].into_iter().chain(cells.map(Entry::from)).collect()
        };
        let header = ["Row", "Segment"].into_iter().chain(header).map(Entry::from).collect();
        Listing { caption: caption.into(), header, lines: rows.into_iter().map(line).collect() }
    };
    let explained = |top: Vec<(usize, f64)>| {
        top.into_iter().map(|(row, score)| (row, [format!("{score:.2}"), oddity(row)])).collect()
    };

    let far = highest(found.anomalies.iter().map(|score| score.as_f64()).enumerate());
    let lonely = highest(
        survey
            .rows
            .iter()
            .zip(survey.opinions.density.outlier_scores())
            .map(|(&row, &score)| (row, score.into())),
    );
    let unsure = highest((0..survey.rows.len()).map(|at| (at, (SURE - odds(survey, at)[0].1).into())));
    let two_likeliest = |(at, _): (usize, f64)| {
        let mut odds = odds(survey, at)
            .into_iter()
            .map(|(component, p)| format!("Mixture {component}: {}", percent(p.into())));
        (survey.rows[at], [(); 2].map(|()| odds.next().unwrap_or_default()))
    };
    let listings = [
        listing("The farthest from their segments", ["Radii", "Most unusual"], explained(far)),
        listing("In the emptiest places", ["Score", "Most unusual"], explained(lonely)),
        listing(
            "The most borderline",
            ["Likeliest", "Next"],
            unsure.into_iter().map(two_likeliest).collect(),
        ),
    ];
    listings.into_iter().filter(|listing| !listing.lines.is_empty()).collect()
}
