//! The maps, as the data that the page's script draws.

use skerry::Rows;
use skerry::explore::Survey;

use crate::input::{Input, Role};
use crate::plot::{Coloring, Map};
use crate::words::{percent, printable};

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
    pub key: Vec<(String, String)>,
}

pub struct Atlas {
    pub maps: Vec<Sheet>,
    pub palettes: Vec<Palette>,
    /// What to call each point under the pointer.
    pub names: Vec<String>,
    /// The maps of the stability check, and the colours of their segments.
    pub trials: Vec<Sheet>,
    pub trial_colors: String,
}

impl Atlas {
    /// The maps of `survey`, which can be coloured by its findings and by each of the table's `columns`.
    pub fn new(input: &Input, survey: &Survey, columns: impl Iterator<Item = usize>) -> Self {
        let sheet = |name: String, caption: String, places: Rows<'_, f32>| {
            let pixels = Map::new("", places, Coloring::Plain).visible(SIDE, SIDE * 5 / 7);
            let points: Vec<String> =
                pixels.iter().rev().map(|(point, (x, y))| format!("{point} {x} {y}")).collect();
            Sheet { name, caption, points: points.join(" ") }
        };
        let maps = survey.maps.iter().map(|map| {
            let (scores, method) = (&map.faithfulness, map.method);
            let (kept, trust, order) = (percent(scores.overlap().into()), scores.trustworthiness(), scores.rank_correlation());
            let caption = format!("{method} keeps {kept} of each row’s nearest neighbours (trustworthiness {trust:.2}). Its distances follow the real ones with a rank correlation of {order:.2}.");
            sheet(method.into(), caption, Rows::from(&map.places[..]))
        });
        let trials = survey.stability.maps().iter().map(|trial| {
            sheet(
                format!("Perplexity {:.0}, seed {}", trial.perplexity, trial.seed),
                String::new(),
                trial.fit.embedding(),
            )
        });

        let palette = |name: &str, map, coloring: Coloring| Palette {
            name: printable(name, 40),
            map,
            colors: coloring.css(survey.rows.len()),
            key: coloring.key(),
        };
        let mut palettes = vec![
            palette("Segment (k-means)", "", Coloring::labels("", &survey.segments)),
            palette("Density cluster", "", Coloring::labels("", survey.opinions.density.labels())),
        ];
        palettes.extend(survey.maps.iter().map(|map| {
            let trust = map.faithfulness.row_trustworthiness().iter().map(|&trust| trust.into()).collect();
            palette("Trust in each row’s place", map.method, Coloring::numbers("", trust))
        }));
        let of_column = |column| Coloring::column(input, column, survey.rows.iter().copied());
        palettes.extend(columns.map(|column| palette(&input.table.name(column), "", of_column(column))));

        let checked: Vec<i32> = survey.checked.iter().map(|&at| survey.segments[at]).collect();
        Self {
            maps: maps.collect(),
            palettes,
            names: row_names(input, &survey.rows),
            trials: trials.collect(),
            trial_colors: Coloring::labels("", &checked).css(checked.len()),
        }
    }
}

/// Each of `rows`, which ascend, by its number and by its cell in the column that best tells rows apart.
fn row_names(input: &Input, rows: &[usize]) -> Vec<String> {
    let rows = rows.iter().map(|&row| input.table_row(row));
    let roles = [Role::Identifier, Role::Code, Role::Text, Role::Date, Role::Counter];
    let column = roles.iter().find_map(|wanted| input.roles.iter().position(|role| role == wanted));
    let mut texts =
        column.map(|column| input.table.texts(column, rows.clone())).unwrap_or_default().into_iter();
    let name = |row: usize| match texts.next() {
        Some(text) => format!("{} (row {})", printable(&text, 40), row + 1),
        None => format!("Row {}", row + 1),
    };
    rows.map(name).collect()
}
