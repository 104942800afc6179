//! Which columns are measurements, and which are only carried along.

use std::collections::HashSet;

use crate::statistics::levels;
use crate::table::Table;
use crate::words::quoted;

/// What a column is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Numbers to compute on.
    Measure,
    /// Categories to compute on.
    Category,
    /// Words.
    Text,
    /// Many numbers, and at least as many words; holds the first word and its row.
    Mixed(String, usize),
    /// Dates, years or times of day.
    Date,
    /// Names of rows, in words or numbers.
    Identifier,
    /// Numbers that count the rows.
    Counter,
    /// Numbers padded with zeros, such as postcodes.
    Code,
    /// A few whole numbers that stand for groups.
    Label,
    /// What an earlier run of Skerry wrote.
    Score,
    /// Numbers from an attached file.
    Attached,
    /// The same number in every row.
    Constant,
    /// No values at all.
    Empty,
    /// Left out by `--drop`, or a measurement that `--columns` does not name.
    Excluded,
}

impl Role {
    /// Whether the column goes into a result, to tell its rows apart.
    pub fn is_carried(&self) -> bool {
        !matches!(self, Self::Measure | Self::Constant | Self::Empty | Self::Excluded)
    }

    /// Why the column is not computed on.
    pub fn reason(&self, table: &Table) -> String {
        match self {
            Self::Measure => "a measurement",
            Self::Category => "a category",
            Self::Text => "text",
            Self::Mixed(word, row) => {
                return format!(
                    "numbers mixed with words, as {} on {}",
                    quoted(word),
                    table.locate_row(*row)
                );
            }
            Self::Date => "a date or time",
            Self::Identifier => "an identifier",
            Self::Counter => "counts up row by row",
            Self::Code => "a code with leading zeros",
            Self::Label => "a group label",
            Self::Score => "one of Skerry’s results",
            Self::Attached => "attached",
            Self::Constant => "the same in every row",
            Self::Empty => "empty",
            Self::Excluded => "as asked",
        }
        .into()
    }
}

const IDENTIFIERS: [&str; 13] = [
    "id", "uuid", "key", "code", "zip", "zipcode", "postcode", "sku", "fips", "ean", "isbn", "barcode", "plz",
];
/// These name an identifier only where no value repeats: "Invoice No", but not "Room No".
const IDENTIFIERS_IF_DISTINCT: [&str; 8] =
    ["no", "nr", "number", "phone", "telefon", "account", "idx", "row"];
const OWNERS: [&str; 6] = ["customer", "user", "order", "client", "product", "member"];
/// The columns that Skerry writes after its labels or its first neighbour, without their numbers.
#[rustfmt::skip]
const SCORES: [&str; 20] = [
    "anomaly", "core", "core_distance", "density", "distance", "island", "log_density", "mixture",
    "mixture_probability", "neighbor", "order", "outlier_score", "p", "pca_trust", "reachability", "silhouette",
    "strength", "tsne_trust", "umap_trust", "ward",
];
const ORDINARY_WORDS_IN_ID: [&str; 10] =
    ["aid", "cid", "lid", "pid", "rid", "uid", "mid", "bid", "oid", "vid"];
const DATES: [&str; 7] = ["year", "jahr", "datum", "month", "date", "datetime", "timestamp"];
const LABELS: [&str; 10] =
    ["cluster", "class", "label", "segment", "group", "category", "type", "target", "region", "channel"];

/// The words of a name in lower case: `CustomerID` and `customer_id` both give "customer" and "id".
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether the last of a name's `words` only qualifies a quantity, as in "price per SKU" and "sales to date".
fn ends_in_qualifier(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let has = |links: &[&str]| {
        words.iter().rev().skip(1).take(words.len().saturating_sub(2)).any(|word| links.contains(word))
    };
    match words[..] {
        // "Ship to code" and "created by ID" do name identifiers.
        [.., "to", "date"] | [_, .., "of", "code"] => true,
        [_, .., "by", last] if last != "id" && !DATES.contains(&last) => true,
        ["hours" | "days" | "weeks" | "months" | "years", ..]
            if has(&["to", "from", "since", "until", "past", "before", "after"]) =>
        {
            true
        }
        ["number" | "count" | "no", "of", ..] => true,
        _ => has(&["per", "pro", "je"]),
    }
}

/// Whether the names of two columns say that the longitude comes before the latitude.
pub fn is_longitude_first(first: &str, second: &str) -> bool {
    let eastward = |name: &str| {
        let words = words(name);
        let says = |short: &[&str], full: &str| {
            let is_it = |word: &String| {
                short.contains(&word.trim_end_matches(char::is_numeric)) || word.contains(full)
            };
            i32::from(words.iter().any(is_it))
        };
        says(&["lon", "long", "lng"], "longitud") - says(&["lat"], "latitud")
    };
    eastward(first) > eastward(second)
}

/// Whether a cell is digits parted as in dates and times: 10/03/2004, 2024-01-31T09:30, 18.00.00, 9:30.
fn is_date(cell: &str) -> bool {
    let parts = cell.split(['/', '-', '.', ':']).filter(|part| part.ends_with(|c: char| c.is_ascii_digit()));
    cell.starts_with(|c: char| c.is_ascii_digit()) && parts.count() >= if cell.contains(':') { 2 } else { 3 }
}

/// Whether a whole number is a date without its marks, from 202001 to 20200131235959.
fn is_packed_date(value: f64) -> bool {
    let (mut rest, mut fields) = (value as u64, Vec::new());
    while rest >= 10_000 {
        fields.push(rest % 100);
        rest /= 100;
    }
    let limits = [1..=12, 1..=31, 0..=24, 0..=59, 0..=60];
    let is_valid = fields.iter().rev().zip(limits).all(|(field, limits)| limits.contains(field));
    (1800..2200).contains(&rest) && (1..=5).contains(&fields.len()) && is_valid
}

impl Role {
    /// The role that a person would give a column by itself. Every column of a `.npy` matrix is a measurement.
    pub fn of(table: &Table, column: usize) -> Self {
        let own = table.column(column);
        let Some(tally) = own.tally() else { return Self::Measure };
        let name = words(table.header(column));
        let last = name.last().filter(|_| !ends_in_qualifier(&name)).map_or("", String::as_str);
        let is_unnamed = !table.own().names.is_empty() && (name.is_empty() || name == ["unnamed", "0"]);
        let row_names = column == 0 && is_unnamed || table.header(column).starts_with("__index_level_");
        let named_identifier = IDENTIFIERS.contains(&last) || name.first().is_some_and(|first| first == "id");
        // Among mostly numbers, words are slips, which the user is told of.
        if let Some(word) = tally.first_word.as_ref().filter(|_| tally.words >= tally.numbers) {
            return match () {
                () if row_names || named_identifier => Self::Identifier,
                () if is_date(&word.text) => Self::Date,
                () if tally.numbers * 10 > tally.words => Self::Mixed(word.text.clone(), word.row),
                () => Self::Text,
            };
        }
        if tally.numbers == 0 {
            return Self::Empty;
        } else if tally.fractions {
            return Self::Measure;
        }
        let values = || own.values().iter().filter(|value| !value.is_nan());
        let distinct = || {
            let mut seen = HashSet::new();
            tally.numbers >= 3 && values().all(|value| seen.insert(value.to_bits()))
        };
        let run_together =
            last.ends_with("id") && !ORDINARY_WORDS_IN_ID.iter().any(|end| last.ends_with(end));
        let owner = last.strip_suffix("id").is_some_and(|owner| OWNERS.contains(&owner));
        let if_distinct =
            row_names || run_together || last.ends_with("nummer") || IDENTIFIERS_IF_DISTINCT.contains(&last);
        let counts = || tally.numbers >= 10 && values().zip(values().skip(1)).all(|(a, b)| b == a + 1.0);
        let is_unix_time =
            || ["at", "ts", "time", "timestamp"].contains(&last) && values().all(|value| value >= 1e9);
        let is_date = name.len() == 1 && DATES.contains(&last) || last == "date" || is_unix_time();
        match () {
            () if named_identifier || owner || if_distinct && distinct() => Self::Identifier,
            () if is_date || tally.numbers >= 3 && values().all(is_packed_date) => Self::Date,
            () if tally.leading_zeros => Self::Code,
            () if counts() => Self::Counter,
            () if is_labelling(table.header(column)) => Self::Label,
            () if LABELS.contains(&last) && levels(values(), 50).is_some() => Self::Label,
            () => Self::Measure,
        }
    }

    /// The role that a person would give each column, beside the others.
    pub fn of_all(table: &Table) -> Vec<Self> {
        let (own, width) = (table.own(), table.own().numbers.columns);
        let mut roles: Vec<Self> = (0..table.width()).map(|column| Self::of(table, column)).collect();
        roles[width..]
            .iter_mut()
            .filter(|role| **role == Self::Measure)
            .for_each(|role| *role = Self::Attached);
        if own.tallies.is_empty() {
            return roles;
        }
        mark_results(table, &mut roles[..width]);

        // Published data sets without a header put the class first or last, beside fractional measurements.
        let is_whole = |&column: &usize| roles[column] == Self::Measure && !own.tallies[column].fractions;
        if own.names.is_empty()
            && width > 2
            && table.rows() >= 30
            && let [column] = (0..width).filter(is_whole).collect::<Vec<_>>()[..]
            && (column == 0 || roles[column + 1..width].iter().all(|role| *role == Self::Empty))
            && levels(table.column(column).values().iter(), 10).is_some()
        {
            roles[column] = Self::Label;
        }
        // With nothing else to compute on, these numbers are the data.
        if !roles.contains(&Self::Measure) {
            roles.iter_mut().filter(|role| **role == Self::Counter).for_each(|role| *role = Self::Measure);
        }
        roles
    }
}

/// Whether a column is named as Skerry names its labels.
pub fn is_labelling(name: &str) -> bool {
    ["cluster", "segment"].iter().any(|labels| name.trim_start_matches("new_").eq_ignore_ascii_case(labels))
}

/// Marks what Skerry wrote. A concrete has its `strength` too, so a score counts only in its place after the labels.
fn mark_results(table: &Table, roles: &mut [Role]) {
    let stem = |column: usize| {
        let name = table.header(column).trim_start_matches("new_").split(' ').next().unwrap_or_default();
        name.trim_end_matches(|c: char| c.is_ascii_digit())
    };
    let is_map = |column: usize| ["tsne", "umap"].contains(&stem(column));
    let mut follows_labels = false;
    for (column, role) in roles.iter_mut().enumerate() {
        let is_score = follows_labels && SCORES.contains(&stem(column))
            || ["neighbor1", "reconstruction_error"]
                .contains(&table.header(column).trim_start_matches("new_"));
        follows_labels = is_score || is_labelling(table.header(column));
        if is_score && *role == Role::Measure {
            *role = Role::Score;
        }
    }
    // A map is data where it stands alone, but not beside the columns that it was made of.
    if (0..roles.len()).any(|column| roles[column] == Role::Measure && !is_map(column)) {
        let maps =
            roles.iter_mut().enumerate().filter(|(column, role)| **role == Role::Measure && is_map(*column));
        maps.for_each(|(_, role)| *role = Role::Score);
    }
}
