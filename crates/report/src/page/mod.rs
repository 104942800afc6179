//! The page that tells of an exploration. The analysis itself is the library's.

mod atlas;
mod categories;
mod histogram;
mod listings;
mod names;
mod profile;
mod sections;
mod steps;
mod verdict;

use askama::Template;
use skerry::explore::Exploration;
use skerry::quality::Contingency;
use skerry_table::words::{count, grouped, list, printable};
use skerry_table::{Failure, Input, Result, Role};

use self::atlas::Atlas;
use self::categories::Category;
use self::profile::Profile;
use self::sections::Section;
use self::steps::steps;
use self::verdict::Verdict;
use crate::{Real, checked};

/// How many of the table's columns the map can be coloured by.
const MOST_PALETTES: usize = 50;

/// The template escapes all of this but the pictures, whose text is escaped as they are drawn.
#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    title: &'a str,
    figures: [(&'static str, String); 4],
    verdict: Verdict,
    /// The rows that the maps show.
    mapped: String,
    atlas: Atlas,
    profile: Profile,
    sections: [Section; 4],
    steps: Vec<String>,
    used: String,
    left_out: Vec<(String, String)>,
    version: &'static str,
    seed: u64,
}

/// The report on an exploration.
#[derive(Debug)]
pub struct Page {
    /// One HTML page that needs no other file.
    pub html: String,
    /// What was done, in sentences, and then the main finding.
    pub account: Vec<String>,
}

/// The report on what was `found` in `input` with this `seed`. Its map can be coloured by the column `color` for sure.
pub fn page<F: Real>(
    title: &str,
    input: &Input,
    found: &Exploration<F>,
    color: Option<usize>,
    seed: u64,
) -> Result<Page> {
    let (survey, rows) = (&found.survey, found.segments.labels().len());
    let carried =
        input.left_out().filter(|(_, role)| !matches!(role, Role::Identifier | Role::Empty | Role::Constant));
    let carried: Vec<usize> = carried.map(|(column, _)| column).take(MOST_PALETTES / 2).collect();
    let categories = Category::among(input, &carried, survey, found.segments.labels());
    let agreement =
        |labels| checked(Contingency::new(labels, &survey.segments)).map(|table| table.adjusted_rand());
    let agreement = [
        agreement(&survey.opinions.cut)?,
        agreement(survey.opinions.mixture.labels())?,
        agreement(&survey.opinions.dense.labels)?,
    ];
    let verdict = Verdict::new(input, found, &categories, agreement);
    let account = steps(input, found).into_iter().chain([verdict.headline.clone()]).collect();
    let others = carried.iter().chain(&input.used).copied().filter(|&column| Some(column) != color);
    let atlas =
        Atlas::new(input, survey, verdict.shown_by, color.into_iter().chain(others).take(MOST_PALETTES));

    let mut members = vec![Vec::new(); found.segments.clusters()];
    found.segments.labels().iter().enumerate().for_each(|(row, &label)| members[label as usize].push(row));
    let scaled = |row: usize, column: usize| found.scaled[row * input.used.len() + column].as_f64();
    let used = list(input.used.iter().map(|&column| input.table.mention(column)));
    let report = Report {
        title,
        figures: [
            ("rows", grouped(rows)),
            ("columns used", grouped(input.used.len())),
            ("segments", grouped(members.len())),
            ("silhouette", format!("{:.2}", survey.silhouette)),
        ],
        verdict,
        mapped: match survey.rows.len() {
            sample if sample < rows => format!("A random {} of the {}", grouped(sample), count(rows, "row")),
            _ => format!("All {}", count(rows, "row")),
        },
        sections: [
            sections::choice(found, &atlas.names)?,
            checked(sections::agreement(found, &categories))?,
            sections::rows(input, found, &members),
            sections::axes(input, found)?,
        ],
        atlas,
        profile: Profile::new(input, survey, &scaled, &members, &categories),
        steps: input.table.notes.all().into_iter().chain(steps(input, found)).collect(),
        used: format!("Used {}: {used}.", count(input.used.len(), "column")),
        left_out: input
            .left_out()
            .map(|(column, role)| (printable(&input.table.name(column), 60), role.reason(&input.table)))
            .collect(),
        version: env!("CARGO_PKG_VERSION"),
        seed,
    };
    let html = report.render().map_err(|error| Failure::Data(format!("cannot make the page: {error}")))?;
    Ok(Page { html, account })
}
