//! The table's cells. Numbers are exact where the page has room for that, and rounded where it has not.

use rayon::prelude::*;
use serde_json::{Value, json};
use skerry_table::{Cell, Input, Role};

use super::blobs::{Blob, Blobs};

/// The size that the blobs are kept to, in bytes.
const BUDGET: usize = 28_000_000;
/// The most numbers that are all given exactly.
const MOST_EXACT: usize = 1_500_000;
/// The fewest and the most bits of a rounded number.
const BITS: [usize; 2] = [7, 14];
/// How many of the table's columns the map can be coloured by.
const MOST_OFFERED: usize = 50;

/// The columns in the page.
pub struct Columns {
    pub entries: Vec<Value>,
    /// What it lacks of them, in sentences.
    pub caveat: String,
}

/// Numbers as codes from 1 for some levels, with 0 for a missing one.
pub struct Coded {
    levels: Vec<f64>,
    codes: Blob,
    is_rounded: bool,
}

impl Coded {
    /// Gives each of the `values` the nearest of at `most` so many levels. Half of those are spread by rank, for the
    /// crowd, and half by value, for the outliers.
    pub fn new(values: &[f64], most: usize) -> Self {
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| value.is_finite()));
        sorted.sort_unstable_by(f64::total_cmp);
        let mut levels = sorted.clone();
        levels.dedup();
        let is_rounded = levels.len() > most;
        if is_rounded {
            let (last, steps) = (sorted.len() - 1, most / 2 - 1);
            let evenly = |step: usize| sorted[0] + (sorted[last] - sorted[0]) * step as f64 / steps as f64;
            let ranks =
                |step| [step * last / steps, sorted.partition_point(|&value| value < evenly(step)).min(last)];
            // More digits would claim more than is kept.
            let digits = 4
                + (sorted[last].abs().max(sorted[0].abs()) / (sorted[last] - sorted[0])).log10().max(0.0)
                    as usize;
            let short = |rank: usize| format!("{:.digits$e}", sorted[rank]).parse().unwrap_or(sorted[rank]);
            levels = (0..=steps).flat_map(ranks).map(short).collect();
            levels.sort_unstable_by(f64::total_cmp);
            levels.dedup();
        }
        let borders = Vec::from_iter(levels.windows(2).map(|pair| pair[0] / 2.0 + pair[1] / 2.0));
        let code = |value: &f64| {
            if value.is_finite() { 1 + borders.partition_point(|border| border < value) as u32 } else { 0 }
        };
        Self { levels, codes: Blob::of_integers(values.iter().map(code)), is_rounded }
    }

    /// Its entry for the script, with each level as `spell` writes it.
    pub fn entry(self, spell: impl Fn(f64) -> String, blobs: &mut Blobs) -> Value {
        let levels = Vec::from_iter(self.levels.into_iter().map(spell));
        json!({ "levels": levels, "blob": blobs.add(self.codes), "isRounded": self.is_rounded })
    }
}

/// The shortest text that reads back as `value`; none if it is missing.
fn spelled(value: f64) -> String {
    let single = Cell::Single(value as f32);
    // A number that came from an `f32` has fewer digits as one.
    let is_single = f64::from(value as f32) == value && value.fract() != 0.0 && value.to_string().len() > 15;
    match value {
        _ if value.is_nan() => String::new(),
        _ if is_single => single.text(),
        _ if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).to_string(),
        _ => Cell::Real(value).text(),
    }
}

impl Columns {
    /// The cells of the `rows` of the table, of which `color` is a column that the map must offer.
    pub fn new(input: &Input, rows: &[usize], color: Option<usize>, blobs: &mut Blobs) -> Self {
        let (table, naming) = (&input.table, input.naming_column());
        let is_text = |&column: &usize| {
            let is_name =
                matches!(input.roles[column], Role::Identifier | Role::Code | Role::Date | Role::Counter);
            is_name || table.column(column).is_words() || matches!(input.roles[column], Role::Mixed(..))
        };
        let mut wanted =
            Vec::from_iter((0..table.width()).filter(|&column| input.roles[column] != Role::Empty));
        // What tells the rows apart comes before what was computed on, where not all have room.
        wanted.sort_by_key(|&column| {
            (Some(column) != color, Some(column) != naming, input.roles[column] == Role::Measure)
        });
        let offered = Vec::from_iter(wanted.iter().copied().take(MOST_OFFERED));
        let (texts, mut numbers): (Vec<usize>, Vec<usize>) = wanted.iter().copied().partition(is_text);

        let mut entries = Vec::new();
        for column in texts {
            let mut cells = table.cells();
            let blob = Blob::of_texts(rows.iter().map(|&row| cells.get(row, column).text()));
            if blobs.size() + blob.0.len() <= BUDGET || [color, naming].contains(&Some(column)) {
                entries.push((column, json!({ "blob": blobs.add(blob) })));
            }
        }
        // Base64 holds six bits in a byte, and deflating wastes some.
        let room = BUDGET.saturating_sub(blobs.size()) * 6 / rows.len();
        numbers.truncate((room / (BITS[0] + 1)).max(1));
        let values = |column: usize| table.observed(column, rows.iter().copied());
        if numbers.len() * rows.len() <= MOST_EXACT {
            let packed: Vec<Blob> =
                numbers.par_iter().map(|&column| Blob::of_texts(values(column).map(spelled))).collect();
            let entry = |blob| json!({ "blob": blobs.add(blob), "isNumber": true });
            entries.extend(numbers.iter().copied().zip(packed.into_iter().map(entry)));
        } else {
            // The levels take room too, so they are far fewer than the rows.
            let levels = (1 << (room / numbers.len()).saturating_sub(1).clamp(BITS[0], BITS[1]))
                .min(rows.len() / 64)
                .max(1 << BITS[0]);
            let coded: Vec<Coded> = numbers
                .par_iter()
                .map(|&column| Coded::new(&Vec::from_iter(values(column)), levels - 1))
                .collect();
            entries.extend(
                numbers.iter().copied().zip(coded.into_iter().map(|coded| coded.entry(spelled, blobs))),
            );
        }

        entries.sort_by_key(|&(column, _)| column);
        let mut caveat = String::new();
        if entries.iter().any(|(_, entry)| entry["isRounded"] == true) {
            caveat += " To keep the page small, the numbers that are marked ≈ are rounded, in downloads too.";
        }
        if entries.len() < wanted.len() {
            caveat += &format!(" It has room for {} of the {} columns.", entries.len(), wanted.len());
        }
        let describe = |(column, mut entry): (usize, Value)| {
            entry["name"] = table.name(column).into();
            entry["isName"] = (Some(column) == naming).into();
            entry["isOffered"] = offered.contains(&column).into();
            entry
        };
        Self { entries: entries.into_iter().map(describe).collect(), caveat }
    }
}
