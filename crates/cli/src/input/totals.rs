//! Rows that sum up other rows, known by their numbers.

use std::collections::BTreeSet;

use super::number::{read_either, trimmed};
use super::records::{Records, line_at};
use super::scan::{Scan, Scanner};
use crate::words::{count, list, quoted};

/// How many rows at each end of a table may be a total of the whole.
const END_ROWS: usize = 6;
/// The share by which a total may miss its sum, because the cells were rounded.
const ROUNDING: f64 = 1e-3;
/// The terms from which one column's sum is a sign, and those of all columns from which the signs are no chance.
const TERMS: [usize; 2] = [4, 10];
/// A longer table is searched only if a row at one of its ends stands out.
const ALWAYS_SEARCHED: usize = 200;

/// Words that name a total, and parts of such words.
const WORDS: [&str; 6] = ["sum", "sums", "all", "overall", "somme", "suma"];
const STEMS: [&str; 5] = ["total", "totaal", "gesamt", "summe", "ergebnis"];
/// These name a summary only below a total: elsewhere, Max is a person.
const STATISTICS: [&str; 14] = [
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "minimum",
    "max",
    "maximum",
    "count",
    "std",
    "stdev",
    "sd",
    "mittelwert",
    "durchschnitt",
];

/// The cells of one column that have been added up, zeros aside.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    largest: f64,
    terms: usize,
}

impl Sum {
    fn add(&mut self, cell: f64) {
        if cell.abs() > 0.0 {
            *self = Self {
                value: self.value + cell,
                largest: self.largest.max(cell.abs()),
                terms: self.terms + 1,
            };
        }
    }

    fn is(&self, cell: f64) -> bool {
        (self.value - cell).abs() < ROUNDING * cell.abs()
    }

    /// Whether a cell would seldom equal it by chance. Signed terms cancel, and in 1, 1, 2, 4 each is the sum so far.
    fn is_telling(&self) -> bool {
        let size = self.value.abs();
        self.terms >= TERMS[0]
            && size > self.largest
            && (size - 2.0 * self.largest).abs() > 2.0 * ROUNDING * size
    }
}

/// How far a row seems to be a total.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Row,
    Doubtful,
    Total,
}

struct Search<'a> {
    scanner: &'a Scanner<'a>,
    scan: &'a Scan,
    rows: usize,
}

/// Where the totals and subtotals of a table start, ascending. They are noted, as is a row that only may be one.
pub fn find(scanner: &Scanner<'_>, scan: &Scan, notes: &mut Vec<String>) -> Vec<usize> {
    let search = Search { scanner, scan, rows: scan.offsets.len() };
    let mut ends = (0..search.rows).take(END_ROWS).chain((0..search.rows).rev().take(END_ROWS));
    if search.rows > ALWAYS_SEARCHED && !ends.any(|row| search.stands_out(row)) {
        return Vec::new();
    }
    let (mut totals, mut doubtful) = (BTreeSet::new(), BTreeSet::new());
    search.sweep((0..search.rows).collect(), &mut totals, &mut doubtful);
    if let Some(&last) = totals.last().filter(|&&last| last + END_ROWS >= search.rows) {
        totals.extend((last + 1..search.rows).take_while(|&row| search.is_footer(row)));
    }
    search.sweep(
        (0..search.rows).rev().filter(|row| !totals.contains(row)).collect(),
        &mut totals,
        &mut doubtful,
    );

    if !totals.is_empty() {
        // The list shows only its first few, and finding a line's number takes a pass over the text.
        let places = totals
            .iter()
            .enumerate()
            .map(|(at, &row)| if at < 12 { search.mention(row) } else { String::new() });
        notes.push(format!(
            "Skipped {} summing up the others: {}.",
            count(totals.len(), "row"),
            list(places)
        ));
    }
    notes.extend(doubtful.difference(&totals).map(|&row| {
        format!(
            "Used {} as a row, though it is the sum of others; if it is a total, remove it.",
            search.mention(row)
        )
    }));
    totals.into_iter().map(|row| scan.offsets[row]).collect()
}

impl Search<'_> {
    fn numbers(&self, row: usize) -> &[f64] {
        let width = self.scan.tallies.len();
        &self.scan.values.values()[row * width..][..width]
    }

    /// Each cell of a row, empty where it is a number.
    fn labels(&self, row: usize) -> Vec<String> {
        let Scanner { text, layout, .. } = self.scanner;
        let mut records = Records::new(text, self.scan.offsets[row]..layout.body.end, layout.separator);
        let cells = records.read().into_iter().flat_map(|(_, record)| record.iter().map(trimmed));
        cells
            .map(|cell| String::from_utf8_lossy(if read_either(cell).is_some() { b"" } else { cell }).into())
            .collect()
    }

    fn mention(&self, row: usize) -> String {
        let label = self.labels(row).into_iter().find(|label| !label.is_empty());
        let label = label.map_or_else(String::new, |label| format!(" ({})", quoted(&label)));
        format!("line {}{label}", line_at(self.scanner.text, self.scan.offsets[row]))
    }

    /// Whether a row is named as a total, or is far larger than a sample of the others.
    fn stands_out(&self, row: usize) -> bool {
        let sample = || (END_ROWS..self.rows - END_ROWS).step_by(self.rows / 64).map(|row| self.numbers(row));
        let cells = || self.numbers(row).iter().enumerate().filter(|(_, cell)| cell.abs() > 0.0);
        let large =
            cells().filter(|&(at, cell)| !sample().any(|other| 2.0 * other[at].abs() > cell.abs())).count();
        3 * large >= cells().count().max(1) || self.labels(row).iter().any(|label| names_total(label))
    }

    /// Whether a row below a total is one more summary, or a remark.
    fn is_footer(&self, row: usize) -> bool {
        let labels = self.labels(row);
        let is_remark = labels.iter().filter(|label| !label.is_empty()).count() == 1
            && self.numbers(row).iter().all(|cell| cell.is_nan());
        is_remark || labels.iter().any(|label| has_word(label, |word| STATISTICS.contains(&word)))
    }

    /// Goes through `rows`, and compares each with the sum of all before it, and of those since the last total.
    fn sweep(&self, rows: Vec<usize>, totals: &mut BTreeSet<usize>, doubtful: &mut BTreeSet<usize>) {
        let mut whole = vec![Sum::default(); self.scan.tallies.len()];
        let (mut group, mut previous) = (whole.clone(), None);
        for (at, &row) in rows.iter().enumerate() {
            let judge = |sums: &[Sum]| {
                previous.map_or(Finding::Row, |previous| {
                    self.judge([row, previous], sums, at + END_ROWS >= rows.len())
                })
            };
            let finding = judge(&whole).max(judge(&group));
            if finding == Finding::Total {
                totals.insert(row);
                group.fill(Sum::default());
                continue;
            }
            doubtful.extend((finding == Finding::Doubtful && at + 1 == rows.len()).then_some(row));
            for sums in [&mut whole, &mut group] {
                sums.iter_mut().zip(self.numbers(row)).for_each(|(sum, &cell)| sum.add(cell));
            }
            previous = Some(row);
        }
    }

    /// Whether `row` is the total that `sums` give, whose last term was the row `previous`.
    fn judge(&self, [row, previous]: [usize; 2], sums: &[Sum], is_at_end: bool) -> Finding {
        let cells = self.numbers(row);
        let equal = || sums.iter().zip(cells).filter(|&(sum, &cell)| sum.is(cell)).map(|(sum, _)| sum);
        let (matched, filled) = (equal().count(), cells.iter().filter(|cell| cell.abs() > 0.0).count());
        // A total may give other columns their means.
        if matched == 0 || 3 * matched < filled {
            return Finding::Row;
        }
        let terms: usize = equal().filter(|sum| sum.is_telling()).map(|sum| sum.terms).sum();
        let is_evident = terms >= TERMS[1] && (matched >= 2 || filled == 1);
        let is_sum = matched >= 2 && matched == filled && equal().all(|sum| sum.terms >= 2);
        let is_repeat = matched < filled && equal().all(|sum| sum.terms == 1);
        let changes = |is_sign: fn(&str) -> bool| {
            self.labels(row)
                .iter()
                .zip(self.labels(previous))
                .any(|(own, other)| is_sign(own) && !is_sign(&other))
        };
        let is_nameless = || self.labels(row).iter().all(String::is_empty) && changes(str::is_empty);
        match () {
            () if is_evident && is_at_end => Finding::Total,
            () if (is_evident || is_sum && is_at_end) && is_nameless() => Finding::Total,
            () if !is_repeat && changes(names_total) => Finding::Total,
            () if is_sum && equal().all(|sum| sum.terms >= 3 && sum.value.abs() > sum.largest) => {
                Finding::Doubtful
            }
            () => Finding::Row,
        }
    }
}

fn has_word(label: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    label.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_wanted)
}

fn names_total(label: &str) -> bool {
    has_word(label, |word| WORDS.contains(&word) || STEMS.iter().any(|stem| word.contains(stem)))
}
