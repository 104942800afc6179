//! The maps and the rows on them, as the data that the page's script draws.

mod blobs;
mod columns;

use serde_json::{Value, json};
use skerry::explore::{Exploration, JudgedMap, Survey};
use skerry::stability::GroupStability;
use skerry_table::Input;
use skerry_table::statistics::{extent, quantile};
use skerry_table::words::{count, grouped, percent};

use self::blobs::{Blob, Blobs};
use self::columns::{Coded, Columns};
use super::Request;
use super::figures::hundredths;
use super::verdict::standing;
use crate::Real;
use crate::plot::{Coloring, category, hex, sequential};

/// The most rows on the map.
const MOST_ROWS: usize = 1_000_000;
/// The shades of a column of numbers, as in the script.
const SHADES: u32 = 64;

pub struct Atlas {
    /// Which rows it has, and what it lacks of them.
    pub caption: String,
    /// The names of the maps.
    pub maps: Vec<&'static str>,
    /// Those of the maps of the stability check.
    pub trials: Vec<String>,
    /// The data, of which the last says in JSON what the others are.
    pub blobs: Vec<String>,
}

impl Atlas {
    /// The maps of what was `found`, whose segments have these `names`.
    pub fn new<F: Real>(
        input: &Input,
        found: &Exploration<F>,
        names: &[String],
        request: &Request<'_>,
    ) -> Self {
        let (survey, total, mut blobs) = (&found.survey, found.segments.labels().len(), Blobs::default());
        let mut rows = Vec::from_iter((0..total.min(MOST_ROWS)).map(|at| at * total / total.min(MOST_ROWS)));
        if total > MOST_ROWS {
            rows.extend(&survey.rows);
            rows.sort_unstable();
            rows.dedup();
        }
        let in_table = Vec::from_iter(input.table_rows(rows.iter().copied()));
        let step = |at: usize| {
            (in_table[at] + 1 - at.checked_sub(1).map_or(0, |before| in_table[before] + 1)) as u32
        };
        let steps = blobs.add(Blob::of_integers((0..rows.len()).map(step)));

        let maps = Vec::from_iter(survey.maps.iter().map(|map| map_entry(map, &rows, &mut blobs)));
        let trials = survey.stability.maps().iter().map(|trial| {
            sheet(&Vec::from_iter(trial.fit.embedding().iter().map(|place| [place[0], place[1]])), &mut blobs)
        });
        let trials = Vec::from_iter(trials);
        let checked = survey.checked.iter().map(|&at| rows.partition_point(|&row| row < survey.rows[at]));

        let mut grouping = |name: &str,
                            names: Vec<String>,
                            label: &dyn Fn(usize) -> i32,
                            groups: &[GroupStability],
                            grey: &str| {
            let notes = Vec::from_iter(groups.iter().map(|group| standing(group).0));
            let blob = blobs.add(Blob::of_integers(rows.iter().map(|&row| (label(row) + 1) as u32)));
            json!({ "name": name, "names": names, "notes": notes, "grey": grey, "blob": blob })
        };
        let sampled =
            |labels: &[i32], row: usize| survey.rows.binary_search(&row).map_or(-1, |at| labels[at]);
        let numbered = |count: usize| Vec::from_iter((0..count).map(|label| label.to_string()));
        let grey = if survey.rows.len() < total { "noise, or not sampled" } else { "noise" };
        let (density, islands) = (&survey.density, &survey.islands);
        let groupings = [
            grouping("Segment", names.into(), &|row| found.segments.labels()[row], &survey.standings, ""),
            grouping(
                "Density cluster",
                numbered(density.clusters()),
                &|row| sampled(density.labels(), row),
                &[],
                grey,
            ),
            grouping(
                "Island on the UMAP map",
                numbered(islands.groups.len()),
                &|row| sampled(&islands.labels, row),
                &islands.groups,
                grey,
            ),
        ];

        let columns = Columns::new(input, &in_table, request.color, &mut blobs);
        let colors = names.len().max(density.clusters()).max(islands.groups.len()).max(Coloring::LISTED);
        let contents = json!({
            "rows": rows.len(),
            "steps": steps,
            "maps": maps,
            "trials": trials,
            "checked": Vec::from_iter(checked),
            "groupings": groupings,
            "columns": columns.entries,
            "colors": Vec::from_iter((0..colors).map(|index| hex(category(index)))),
            "shades": Vec::from_iter((0..SHADES).map(|shade| hex(sequential(f64::from(shade) / f64::from(SHADES - 1))))),
        });
        blobs.add(Blob::of_bytes(contents.to_string().as_bytes()));

        let shown = if rows.len() < total { format!("{} of the", grouped(rows.len())) } else { "All".into() };
        let placed = match survey.rows.len() {
            sample if total > Survey::MAX_ROWS => format!(
                " t-SNE and UMAP drew {} of them; the others are placed among their nearest of those, and share the trust of the nearest.",
                grouped(sample)
            ),
            _ => String::new(),
        };
        let trial_names = survey
            .stability
            .maps()
            .iter()
            .map(|trial| format!("Perplexity {:.0}, seed {}", trial.perplexity, trial.seed));
        Self {
            caption: format!("{shown} {}.{placed}{}", count(total, "row"), columns.caveat),
            maps: survey.maps.iter().map(|map| map.method).collect(),
            trials: trial_names.collect(),
            blobs: blobs.0,
        }
    }
}

fn map_entry(map: &JudgedMap, rows: &[usize], blobs: &mut Blobs) -> Value {
    let (scores, method) = (&map.faithfulness, map.method);
    let (kept, trust, order) = (
        percent(scores.overlap().into()),
        scores.trustworthiness(),
        hundredths(scores.rank_correlation().into()),
    );
    let mut entry = sheet(&Vec::from_iter(rows.iter().map(|&row| map.places[row])), blobs);
    entry["name"] = method.into();
    entry["caption"] = format!("{method} keeps {kept} of each row’s nearest neighbours (trustworthiness {trust:.3}). Its distances follow the real ones with a rank correlation of {order}.").into();
    let trust = Vec::from_iter(rows.iter().map(|&row| (f64::from(map.trust[row]) * 100.0).round() / 100.0));
    entry["trust"] = Coded::new(&trust, 255).entry(hundredths, blobs);
    entry
}

/// The `places` on a square grid, with y downwards, and the frame that shows them. A stray far beyond the others is
/// drawn nearer than it is, so that it leaves them room.
fn sheet(places: &[[f32; 2]], blobs: &mut Blobs) -> Value {
    let side = if places.len() > 300_000 { 4095.0 } else { 65535.0 };
    let axes = [(0, 1.0), (1, -1.0)]
        .map(|(axis, sign)| Vec::from_iter(places.iter().map(|place| sign * f64::from(place[axis]))));
    let bulk = axes.clone().map(|mut values| [0.005, 0.995].map(|share| quantile(&mut values, share)));
    let reach = (bulk[0][1] - bulk[0][0]).max(bulk[1][1] - bulk[1][0]);
    let ends = [0, 1].map(|axis| {
        let (low, high) = extent(axes[axis].iter().copied());
        if reach > 0.0 {
            [low.max(bulk[axis][0] - reach / 2.0), high.min(bulk[axis][1] + reach / 2.0)]
        } else {
            [low, high]
        }
    });
    let span = (ends[0][1] - ends[0][0]).max(ends[1][1] - ends[1][0]).max(f64::MIN_POSITIVE);
    let cell = |axis: usize, value: f64| {
        ((value.clamp(ends[axis][0], ends[axis][1]) - ends[axis][0]) / span * side).round() as u32
    };
    let packed =
        [0, 1].map(|axis| blobs.add(Blob::of_integers(axes[axis].iter().map(|&value| cell(axis, value)))));
    json!({ "side": side, "frame": [0, 0, cell(0, ends[0][1]), cell(1, ends[1][1])], "blobs": packed })
}
