//! The page that tells of an exploration. The analysis itself is the library's.

mod atlas;
mod categories;
mod features;
mod figures;
mod histogram;
mod listings;
mod names;
mod profile;
mod sections;
mod steps;
mod texts;
mod verdict;

use askama::Template;
use skerry::explore::Exploration;
use skerry::quality::Contingency;
use skerry_table::words::{count, grouped, list, printable, quoted};
use skerry_table::{Failure, Input, Result, Role};

use self::atlas::Atlas;
use self::categories::Category;
use self::features::Features;
use self::listings::Entry;
use self::profile::{Parts, Profile};
use self::sections::Section;
use self::steps::steps;
use self::verdict::Verdict;
use crate::{Real, checked};

/// How many of the table's other columns the segments are compared with.
const MOST_COMPARED: usize = 25;

/// The template escapes all of this but the pictures, whose text is escaped as they are drawn, and the blobs.
#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    title: &'a str,
    figures: [(&'static str, String); 4],
    verdict: Verdict,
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

/// How an exploration came about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// What to call the table.
    pub title: &'a str,
    /// What to call the first segments. The others go by their numbers.
    pub names: &'a [String],
    /// A column that the map can be coloured by for sure.
    pub color: Option<usize>,
    /// How the rows were scaled, in a sentence.
    pub scaling: &'a str,
    /// Whether the columns are those of an embedding, which mean nothing one by one.
    pub is_embedding: bool,
    /// Whether the number of segments was given.
    pub has_clusters: bool,
    /// The seed.
    pub seed: u64,
}

/// The report on what was `found` in `input`.
///
/// ```
/// use skerry::{Rows, explore::Explore};
/// use skerry_report::page::{Request, page};
/// use skerry_table::{Input, Reading, Selection};
///
/// let input = Input::read("x\n1.5\n2.5\n8.5\n9.5\n", &Reading::default(), &Selection::default())?;
/// let found = Explore::new().fit(Rows::<f64>::new(input.matrix().values(), 1)?)?;
/// let page = page(&input, &found, &Request { title: "Four rows", ..Request::default() })?;
/// assert!(page.html.contains("<h1>Four rows</h1>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn page<F: Real>(input: &Input, found: &Exploration<F>, request: &Request<'_>) -> Result<Page> {
    let (survey, rows) = (&found.survey, found.segments.labels().len());
    let carried =
        input.left_out().filter(|(_, role)| !matches!(role, Role::Identifier | Role::Empty | Role::Constant));
    let carried: Vec<usize> = carried.map(|(column, _)| column).take(MOST_COMPARED).collect();
    let categories = Category::among(input, &carried, survey, found.segments.labels());
    let agreement =
        |labels, segments| checked(Contingency::new(labels, segments)).map(|table| table.adjusted_rand());
    let opinions = &survey.opinions;
    let agreement = [
        agreement(&opinions.cut, &survey.segments)?,
        agreement(&opinions.components, found.segments.labels())?,
    ];
    let verdict = Verdict::new(input, found, request.has_clusters, &categories, agreement);
    let steps = steps(input, found, request.scaling);
    let account = steps.iter().chain([&verdict.headline]).cloned().collect();

    let mut members = vec![Vec::new(); found.segments.clusters()];
    found.segments.labels().iter().enumerate().for_each(|(row, &label)| members[label as usize].push(row));
    let name = |at: usize| {
        request
            .names
            .get(at)
            .filter(|name| !name.is_empty())
            .map_or(at.to_string(), |name| printable(name, 60))
    };
    let names = Vec::from_iter((0..members.len()).map(name));
    let (header, features) = (Entry::of_segments(&names), Features::new(input, found, &members));
    let parts = Parts { members: &members, header: &header, features: &features, categories: &categories };
    let used = list(features.names.iter().map(|name| quoted(name)));
    let report = Report {
        title: request.title,
        figures: [
            ("rows", grouped(rows)),
            ("columns used", grouped(features.names.len())),
            ("segments", grouped(members.len())),
            ("silhouette", figures::hundredths(survey.silhouette.into())),
        ],
        verdict,
        sections: [
            sections::choice(input, found)?,
            checked(sections::agreement(found, &categories, &header))?,
            sections::rows(input, found, &features, &header),
            sections::axes(found, &features.names)?,
        ],
        atlas: Atlas::new(input, found, &names, request),
        profile: Profile::new(input, found, parts, request.is_embedding),
        steps: input.table.notes.all().into_iter().chain(steps).collect(),
        used: format!("Used {}: {used}.", count(features.names.len(), "column")),
        left_out: input
            .left_out()
            .map(|(column, role)| {
                (printable(&input.table.name(column), names::LONGEST), role.reason(&input.table))
            })
            .collect(),
        version: env!("CARGO_PKG_VERSION"),
        seed: request.seed,
    };
    let html = report.render().map_err(|error| Failure::Data(format!("cannot make the page: {error}")))?;
    Ok(Page { html, account })
}
