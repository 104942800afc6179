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

/// Labels that name a total, and words that do so within a label.
const LABELS: [&str; 6] = ["sum", "sums", "all", "overall", "somme", "suma"];
const WORDS: [&str; 17] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "totale",
    "totaal",
    "subtotaal",
    "eindtotaal",
    "gesamt",
    "insgesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "summe",
    "zwischensumme",
    "endsumme",
    "ergebnis",
    "teilergebnis",
];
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

    /// Whether it has digits enough not to be met by chance, as a small count is.
    fn is_fine(&self) -> bool {
        self.value.abs() >= 100.0 || self.value.fract() != 0.0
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
    /// It is one if its label is no category of the table.
    Named,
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
    let (mut totals, mut doubtful) = search.run(true);
    if !totals.is_empty() && search.has_total_as_category(&totals) {
        (totals, doubtful) = search.run(false);
    }

    if !totals.is_empty() {
        // The list shows only its first few, and finding a line's number takes a pass over the text.
        let places = totals
            .iter()
            .enumerate()
            .map(|(at, &row)| if at < 12 { search.mention(row) } else { String::new() });
        notes.push(format!(
            "Skipped {} summing up the others: {}. --keep-sums keeps such rows.",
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
    /// The totals, and the rows that may be.
    fn run(&self, trusts_names: bool) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut totals, mut doubtful) = (BTreeSet::new(), BTreeSet::new());
        self.sweep((0..self.rows).collect(), trusts_names, &mut totals, &mut doubtful);
        if let Some(&last) = totals.last().filter(|&&last| last + END_ROWS >= self.rows) {
            totals.extend((last + 1..self.rows).take_while(|&row| self.is_footer(row)));
        }
        let upwards = (0..self.rows).rev().filter(|row| !totals.contains(row)).collect();
        self.sweep(upwards, trusts_names, &mut totals, &mut doubtful);
        (totals, doubtful)
    }

    /// Whether other rows than the `totals` are as often named like them, as in a column of "all" and "some".
    fn has_total_as_category(&self, totals: &BTreeSet<usize>) -> bool {
        let step = self.rows.div_ceil(ALWAYS_SEARCHED);
        let others = (0..self.rows).step_by(step).filter(|row| !totals.contains(row));
        step * others.filter(|&row| self.labels(row).iter().any(|label| names_total(label))).count()
            >= totals.len()
    }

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
        is_remark || labels.iter().any(|label| is_among(label, &STATISTICS))
    }

    /// Goes through `rows`, and compares each with the sum of all before it, and of those since the last total.
    fn sweep(
        &self,
        rows: Vec<usize>,
        trusts_names: bool,
        totals: &mut BTreeSet<usize>,
        doubtful: &mut BTreeSet<usize>,
    ) {
        let mut whole = vec![Sum::default(); self.scan.tallies.len()];
        let (mut group, mut previous) = (whole.clone(), None);
        for (at, &row) in rows.iter().enumerate() {
            let judge = |sums: &[Sum]| {
                previous.map_or(Finding::Row, |previous| {
                    self.judge([row, previous], sums, at + END_ROWS >= rows.len(), !totals.is_empty())
                })
            };
            let finding = judge(&whole).max(judge(&group));
            if finding == Finding::Total || finding == Finding::Named && trusts_names {
                totals.insert(row);
                group.fill(Sum::default());
                continue;
            }
            doubtful.extend((finding != Finding::Row && at + 1 == rows.len()).then_some(row));
            for sums in [&mut whole, &mut group] {
                sums.iter_mut().zip(self.numbers(row)).for_each(|(sum, &cell)| sum.add(cell));
            }
            previous = Some(row);
        }
    }

    /// Whether `row` is the total that `sums` give, whose last term was the row `previous`.
    fn judge(
        &self,
        [row, previous]: [usize; 2],
        sums: &[Sum],
        is_at_end: bool,
        follows_total: bool,
    ) -> Finding {
        let cells = self.numbers(row);
        let equal = || sums.iter().zip(cells).filter(|&(sum, &cell)| sum.is(cell)).map(|(sum, _)| sum);
        let (matched, filled) = (equal().count(), cells.iter().filter(|cell| cell.abs() > 0.0).count());
        // A total may give other columns their means.
        if matched == 0 || 3 * matched < filled {
            return Finding::Row;
        }
        let telling = || equal().filter(|sum| sum.is_telling());
        let is_likely = telling().map(|sum| sum.terms).sum::<usize>() >= TERMS[1];
        let is_evident = is_likely && telling().count() >= 2 && telling().any(Sum::is_fine);
        let is_whole = |terms: usize| matched == filled && equal().all(|sum| sum.terms >= terms);
        let is_sum = matched >= 2 && is_whole(2);
        let changes = |is_sign: fn(&str) -> bool| {
            self.labels(row)
                .iter()
                .zip(self.labels(previous))
                .any(|(own, other)| is_sign(own) && !is_sign(&other))
        };
        let is_nameless = || self.labels(row).iter().all(String::is_empty) && changes(str::is_empty);
        match () {
            () if is_evident && is_at_end => Finding::Total,
            () if (is_likely && (matched >= 2 || filled == 1) || is_sum && is_at_end) && is_nameless() => {
                Finding::Total
            }
            // The subtotal of one row repeats it.
            () if (is_likely || is_whole(if follows_total { 1 } else { 2 })) && changes(names_total) => {
                Finding::Named
            }
            () if is_whole(3)
                && (is_sum || is_likely)
                && equal().all(|sum| sum.value.abs() > sum.largest) =>
            {
                Finding::Doubtful
            }
            () => Finding::Row,
        }
    }
}

fn is_among(label: &str, names: &[&str]) -> bool {
    names.contains(&label.to_lowercase().trim_matches(|c: char| !c.is_alphabetic()))
}

fn names_total(label: &str) -> bool {
    is_among(label, &LABELS) || label.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, &WORDS))
}
