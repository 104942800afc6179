//! The page.

use askama::Template;
use skerry::Rows;

use super::analysis::Analysis;
use super::profile::Profile;
use super::prose;
use crate::failure::{Failure, Result};
use crate::input::Role;
use crate::plot::{Coloring, Map, Panel, svg};
use crate::session::Session;
use crate::words::{count, grouped, list, printable};

/// How many colourings of the map the page offers. Each is a picture of its own.
const MOST_MAPS: usize = 8;
/// How many columns of categories each segment's makeup is given in.
const MOST_CATEGORIES: usize = 4;

/// A heading, a paragraph and pictures side by side.
struct Section {
    heading: &'static str,
    caption: String,
    pictures: Vec<String>,
}

/// The template escapes all of this but the pictures, whose text is escaped as they are drawn.
#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    title: &'a str,
    figures: [(&'static str, String); 4],
    verdict: String,
    cautions: Vec<String>,
    map_caption: String,
    maps: Vec<(String, String)>,
    profile: Profile,
    sections: Vec<Section>,
    steps: Vec<String>,
    used: String,
    left_out: Vec<(String, String)>,
    version: &'static str,
    seed: u64,
}

/// The report on an analysis, as one HTML page that needs no other file and runs no script.
pub fn page(title: &str, session: &Session, analysis: &Analysis) -> Result<String> {
    let input = &session.input;
    let mapped = |column| Coloring::column(input, column, analysis.mapped.iter().copied());
    let carried = input.left_out().filter(|(_, role)| !matches!(role, Role::Identifier | Role::Excluded));
    let is_grouping = |&column: &usize| {
        let few = |names: usize| (2..=analysis.mapped.len() / 4).contains(&names);
        matches!(mapped(column), Coloring::Categories { names, grey: "missing", .. } if few(names.len()))
    };
    let categories: Vec<usize> =
        carried.map(|(column, _)| column).filter(is_grouping).take(MOST_CATEGORIES).collect();
    let of_all_rows = |&column: &usize| Coloring::column(input, column, 0..input.matrix().rows);

    let others =
        categories.iter().chain(&input.used).copied().filter(|&column| Some(column) != session.color);
    let columns = session.color.into_iter().chain(others).take(MOST_MAPS - 1);
    let segments: Vec<i32> = analysis.mapped.iter().map(|&row| analysis.labels[row]).collect();
    let colorings = [("segment".into(), Coloring::labels("segment", &segments))]
        .into_iter()
        .chain(columns.map(|column| (printable(&input.table.name(column), 30), mapped(column))));
    let draw = |(name, coloring)| {
        Ok((name, svg(&[Panel::Map(Map::new("", Rows::from(&analysis.map[..]), coloring))])?))
    };

    let report = Report {
        title,
        figures: [
            ("rows", grouped(input.matrix().rows)),
            ("columns used", grouped(input.used.len())),
            ("segments", grouped(analysis.members.len())),
            ("silhouette", format!("{:.2}", analysis.silhouette)),
        ],
        verdict: prose::verdict(analysis),
        cautions: prose::cautions(input, analysis),
        map_caption: prose::map_caption(analysis),
        maps: colorings.map(draw).collect::<Result<_>>()?,
        profile: Profile::new(
            input,
            &analysis.scaled,
            &analysis.members,
            &categories.iter().map(of_all_rows).collect::<Vec<_>>(),
        ),
        sections: sections(analysis)?,
        steps: input.notes.iter().cloned().chain(prose::steps(input, analysis)).collect(),
        used: format!(
            "Used {}: {}.",
            count(input.used.len(), "column"),
            list(input.used.iter().map(|&column| input.table.mention(column)))
        ),
        left_out: input
            .left_out()
            .map(|(column, role)| (printable(&input.table.name(column), 60), role.reason()))
            .collect(),
        version: env!("CARGO_PKG_VERSION"),
        seed: session.seed,
    };
    report.render().map_err(|error| Failure::Data(format!("cannot make the page: {error}")))
}

fn sections(analysis: &Analysis) -> Result<Vec<Section>> {
    let pictures = |panels: &[Panel]| panels.chunks(1).map(svg).collect::<Result<_>>();
    Ok(vec![
        Section {
            heading: "How many segments",
            caption: prose::choice(analysis),
            pictures: pictures(&analysis.choice_panels)?,
        },
        Section {
            heading: "The principal axes",
            caption: prose::axes(analysis),
            pictures: pictures(&analysis.axes_panels)?,
        },
    ])
}
