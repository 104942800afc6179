//! The maps, as the data that the page's script draws.

use skerry::Rows;
use skerry::explore::Survey;
use skerry::stability::GroupStability;
use skerry_table::Input;
use skerry_table::words::{count, grouped, percent, printable, rounded};

use super::names::row_names;
use super::verdict::{Lens, standing};
use crate::plot::{Coloring, Map};

/// The side of the square that places are rounded to.
const SIDE: u32 = 1400;

/// A map, as numbers parted by spaces.
pub struct Sheet {
    pub name: String,
    pub caption: String,
    /// Each point's index, x and y, in the order to draw them.
    pub points: String,
}

/// A colour for each point, and their key.
pub struct Palette {
    pub name: String,
    /// The one map that it goes with; empty for all.
    pub map: &'static str,
    pub colors: String,
    /// Each point's number, if the colours stand for numbers.
    pub values: String,
    pub key: Vec<KeyLine>,
}

pub struct KeyLine {
    pub name: String,
    pub color: String,
    /// For a group that can be picked: its points, and any standing.
    pub note: String,
}

impl Palette {
    fn new(name: &str, coloring: &Coloring, points: usize, groups: &[GroupStability]) -> Self {
        let colors = coloring.css(points);
        let line = |(at, (name, color)): (usize, (String, String))| {
            let size = if matches!(coloring, Coloring::Categories { .. }) {
                colors.matches(&color).count()
            } else {
                0
            };
            // The key ends with the grey of noise, or of the groups that it does not list.
            let note = match groups.get(at).filter(|_| at < Coloring::LISTED) {
                _ if size == 0 => String::new(),
                Some(group) => format!("{} · {}", standing(group).0, grouped(size)),
                None => grouped(size),
            };
            KeyLine { name, color, note }
        };
        let key = coloring.key().into_iter().enumerate().map(line).collect();
        let shown = |&value: &f64| if value.is_nan() { "missing".into() } else { rounded(value) };
        let values = match coloring {
            Coloring::Numbers { values, .. } => values.iter().map(shown).collect::<Vec<_>>().join(" "),
            _ => String::new(),
        };
        Self { name: printable(name, 40), map: "", colors, values, key }
    }
}

pub struct Atlas {
    pub maps: Vec<Sheet>,
    pub palettes: Vec<Palette>,
    /// What to call each point under the pointer.
    pub names: Vec<String>,
    /// The maps of the stability check.
    pub trials: Vec<Sheet>,
    /// What is shown at first.
    pub first_map: usize,
    pub first_palette: usize,
}

impl Atlas {
    /// The maps of `survey`, which can be coloured by its findings and by each of the table's `columns`.
    pub fn new(input: &Input, survey: &Survey, lens: Lens, columns: impl Iterator<Item = usize>) -> Self {
        let sheet = |name: String,
                     caption: String,
                     places: Rows<'_, f32>,
                     sampled: &dyn Fn(usize) -> usize| {
            let (map, height) = (Map::new("", places, Coloring::Plain), SIDE * 5 / 7);
            let (pixels, strays) = (map.visible(SIDE, height), map.strays(SIDE, height));
            let caption = match strays {
                0 => caption,
                _ => format!("{caption} Drawn at the edge, though further out: {}.", count(strays, "row")),
            };
            let points: Vec<String> =
                pixels.iter().rev().map(|&(point, (x, y))| format!("{} {x} {y}", sampled(point))).collect();
            Sheet { name, caption, points: points.join(" ") }
        };
        let maps = survey.maps.iter().map(|map| {
            let (scores, method) = (&map.faithfulness, map.method);
            let (kept, trust, order) = (percent(scores.overlap().into()), scores.trustworthiness(), scores.rank_correlation());
            let caption = format!("{method} keeps {kept} of each row’s nearest neighbours (trustworthiness {trust:.3}). Its distances follow the real ones with a rank correlation of {order:.2}.");
            sheet(method.into(), caption, Rows::from(&map.places[..]), &|point| point)
        });
        let trials = survey.stability.maps().iter().map(|trial| {
            sheet(
                format!("Perplexity {:.0}, seed {}", trial.perplexity, trial.seed),
                String::new(),
                trial.fit.embedding(),
                &|point| survey.checked[point],
            )
        });

        let (points, dense, islands) = (survey.rows.len(), &survey.opinions.dense, &survey.islands);
        let groupings = [
            ("Segment (k-means)", &survey.segments, &survey.standings),
            ("Density cluster", &dense.labels, &dense.groups),
            ("Island on the UMAP map", &islands.labels, &islands.groups),
        ];
        let mut palettes =
            Vec::from(groupings.map(|(name, labels, groups)| {
                Palette::new(name, &Coloring::labels("", labels), points, groups)
            }));
        palettes.extend(survey.maps.iter().map(|map| {
            let trust = map.faithfulness.row_trustworthiness().iter().map(|&trust| trust.into()).collect();
            Palette {
                map: map.method,
                ..Palette::new("Trust in the row’s place", &Coloring::numbers("", trust), points, &[])
            }
        }));
        let of_column =
            |column| Coloring::column(&input.table, column, input.table_rows(survey.rows.iter().copied()));
        palettes.extend(
            columns.map(|column| Palette::new(&input.table.name(column), &of_column(column), points, &[])),
        );

        Self {
            maps: maps.collect(),
            palettes,
            names: row_names(input, &survey.rows),
            trials: trials.collect(),
            first_map: usize::from(lens == Lens::Islands),
            first_palette: lens as usize,
        }
    }
}
