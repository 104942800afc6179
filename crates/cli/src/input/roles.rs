//! Which columns are measurements, and which are only carried along.

use std::collections::HashSet;

use super::scan::Tally;
use super::sheet::Sheet;
use super::table::Table;
use crate::summary::levels;
use crate::words::quoted;

/// What a column is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Numbers to compute on.
    Measure,
    /// Words.
    Text,
    /// Many numbers and many words; holds the first word and its line.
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
    /// The same number in every row.
    Constant,
    /// No values at all.
    Empty,
    /// Left out by `--drop`, or a measurement that `--columns` does not name.
    Excluded,
}

impl Role {
    /// Whether the column goes into a CSV result, to tell its rows apart.
    pub fn is_carried(&self) -> bool {
        !matches!(self, Self::Measure | Self::Constant | Self::Empty | Self::Excluded)
    }

    /// Why the column is not computed on.
    pub fn reason(&self) -> String {
        match self {
            Self::Measure => "a measurement",
            Self::Text => "text",
            Self::Mixed(word, line) => {
                return format!("numbers mixed with words, as {} on line {line}", quoted(word));
            }
            Self::Date => "a date or time",
            Self::Identifier => "an identifier",
            Self::Counter => "counts up row by row",
            Self::Code => "a code with leading zeros",
            Self::Label => "a group label",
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

/// Whether a column's words are few enough to be slips in a column of numbers.
fn words_are_strays(tally: &Tally) -> bool {
    tally.numbers > tally.words && (tally.words <= 2 || tally.words * 10 <= tally.numbers)
}

fn role(table: &Table, sheet: &Sheet, column: usize) -> Role {
    let (tally, name) = (&sheet.tallies[column], words(table.header(column)));
    let last = name.last().filter(|_| !ends_in_qualifier(&name)).map_or("", String::as_str);
    let row_names = column == 0 && sheet.layout.has_header && (name.is_empty() || name == ["unnamed", "0"]);
    let named_identifier = IDENTIFIERS.contains(&last) || name.first().is_some_and(|first| first == "id");
    if let Some(word) = tally.first_word.as_ref().filter(|_| !words_are_strays(tally)) {
        return match () {
            () if row_names || named_identifier => Role::Identifier,
            () if is_date(&word.text) => Role::Date,
            () if tally.numbers * 10 > tally.words => {
                Role::Mixed(word.text.clone(), sheet.line_at(word.offset))
            }
            () => Role::Text,
        };
    }
    if tally.numbers == 0 {
        return Role::Empty;
    }
    let values = || table.numbers.column(column).filter(|value| !value.is_nan());
    if tally.fractions {
        return Role::Measure;
    }
    let distinct = || {
        let mut seen = HashSet::new();
        tally.numbers >= 3 && values().all(|value| seen.insert(value.to_bits()))
    };
    let run_together = last.ends_with("id") && !ORDINARY_WORDS_IN_ID.iter().any(|end| last.ends_with(end));
    let owner =
        ["customer", "user", "order", "client", "product", "member"].iter().any(|o| last == format!("{o}id"));
    let if_distinct =
        row_names || run_together || last.ends_with("nummer") || IDENTIFIERS_IF_DISTINCT.contains(&last);
    let counts = || tally.numbers >= 10 && values().zip(values().skip(1)).all(|(a, b)| b == a + 1.0);
    let is_unix_time =
        || ["at", "ts", "time", "timestamp"].contains(&last) && values().all(|value| value >= 1e9);
    match () {
        () if named_identifier || owner || if_distinct && distinct() => Role::Identifier,
        () if name.len() == 1 && DATES.contains(&last) || last == "date" || is_unix_time() => Role::Date,
        () if tally.leading_zeros => Role::Code,
        () if counts() => Role::Counter,
        () if LABELS.contains(&last) && levels(values(), 50).is_some() => Role::Label,
        () => Role::Measure,
    }
}

/// The role that a person would give each column. Every column of a `.npy` matrix is a measurement.
pub fn guess(table: &Table) -> Vec<Role> {
    let width = table.numbers.columns;
    let Some(sheet) = &table.sheet else { return vec![Role::Measure; width] };
    let mut roles: Vec<Role> = (0..width).map(|column| role(table, sheet, column)).collect();

    // Published data sets without a header put the class first or last, beside fractional measurements.
    let is_whole = |&column: &usize| !sheet.tallies[column].fractions;
    if !sheet.layout.has_header && width > 2 && table.numbers.rows >= 30 {
        let whole: Vec<usize> =
            (0..width).filter(|&column| roles[column] == Role::Measure).filter(is_whole).collect();
        if let [column] = whole[..]
            && (column == 0 || roles[column + 1..].iter().all(|role| *role == Role::Empty))
            && levels(table.numbers.column(column), 10).is_some()
        {
            roles[column] = Role::Label;
        }
    }
    // With nothing else to compute on, these numbers are the data.
    if !roles.contains(&Role::Measure) {
        roles.iter_mut().filter(|role| **role == Role::Counter).for_each(|role| *role = Role::Measure);
    }
    roles
}
