//! Rows that sum up other rows. The arithmetic must match: a label only lowers the evidence that it takes.
//!
//! Evidence is counted in digits. Five of them stand for odds of 1 in 100,000 that an ordinary row matches as well.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::matrix::Matrix;
use crate::notes::Notes;
use crate::number::digits;
use crate::part::Part;
use crate::statistics::{extent, moments, quantile};
use crate::words::{LISTED, count, list, quoted};

/// The share by which a total may miss its sum, because the cells were rounded.
const ROUNDING: f64 = 2e-3;
/// The digits that make a total of any row, and of one with a total's label.
const EVIDENT: f64 = 5.0;
const LIKELY: f64 = 2.5;
/// The rows at an end of the table among which its grand total stands.
const END_ROWS: usize = 8;
/// After so many rows without a subtotal, the search goes on only if the table ends with a likely total.
const PATIENCE: usize = 1000;
/// The sums that run at once: of all the rows, and of three levels of groups.
const LEVELS: usize = 4;
/// The most columns that are added up.
const COLUMNS: usize = 64;

/// The ends of words that mark a total or an average within a label, and labels that do so alone.
const WORDS: [&str; 10] =
    ["total", "totals", "totale", "totaal", "gesamt", "summe", "ergebnis", "mean", "average", "median"];
const LABELS: [&str; 8] = ["sum", "sums", "all", "overall", "avg", "somme", "suma", "mittelwert"];

/// The rows that sum up others, ascending. They are noted, as is a last row that only may.
pub fn find(part: &Part, notes: &mut Notes) -> Vec<usize> {
    let (numbers, cursor) = (&part.numbers, RefCell::new(part.source.cursor()));
    let labels = |row: usize| -> Vec<String> {
        let words = (0..numbers.columns).filter(|&column| numbers.column(column).get(row).is_nan());
        words
            .map(|column| cursor.borrow_mut().cell(row, column).text())
            .filter(|text| !text.is_empty())
            .collect()
    };
    let columns =
        (0..numbers.columns).filter(|&column| part.tallies[column].numbers > 0).take(COLUMNS).collect();
    let mut search = Search { numbers, labels: &labels, columns, trusts_labels: true };
    let mut totals = search.run();
    if !totals.is_empty() && search.is_a_category(&totals) {
        search.trusts_labels = false;
        totals = search.run();
    }

    let mention = |row: usize| {
        let label = labels(row).first().map_or_else(String::new, |label| format!(" ({})", quoted(label)));
        format!("{}{label}", part.source.locate(row))
    };
    if !totals.is_empty() {
        // The list shows only its first few, and finding a line's number takes a pass over the text.
        let places = totals
            .iter()
            .enumerate()
            .map(|(at, &row)| if at < LISTED { mention(row) } else { String::new() });
        let (rows, places) = (count(totals.len(), "row"), list(places));
        notes.change(format!("Skipped {rows} summing up the others: {places}. --keep-sums keeps such rows."));
    }
    let last = numbers.rows - 1;
    if !totals.contains(&last) && search.is_doubtful(last) {
        notes.push(format!(
            "Used {} as a row, though it looks like a total; if it is one, remove it.",
            mention(last)
        ));
    }
    totals.into_iter().collect()
}

/// The cells of one column that have been added up.
#[derive(Clone, Copy)]
struct Sum {
    value: f64,
    /// The sum of their sizes.
    size: f64,
    low: f64,
    high: f64,
    /// How many are not zero.
    terms: usize,
}

impl Sum {
    const EMPTY: Self = Self { value: 0.0, size: 0.0, low: f64::INFINITY, high: f64::NEG_INFINITY, terms: 0 };

    fn add(&mut self, cell: f64) {
        if !cell.is_nan() {
            (self.value, self.size) = (self.value + cell, self.size + cell.abs());
            (self.low, self.high) = (self.low.min(cell), self.high.max(cell));
            self.terms += usize::from(cell != 0.0);
        }
    }

    fn is(&self, cell: f64) -> bool {
        (self.value - cell).abs() < ROUNDING * cell.abs()
    }

    /// How many times the largest term it is.
    fn growth(&self) -> f64 {
        self.value.abs() / self.high.max(-self.low)
    }

    /// The evidence that a `cell` which is this sum gives: the digits that agree, and how far it dwarfs the terms.
    fn digits(&self, cell: f64) -> f64 {
        let grain = [cell, self.low, self.high].map(last_digit).into_iter().fold(f64::INFINITY, f64::min);
        (self.growth() * cell.abs() / grain.max((self.value - cell).abs())).log10()
    }

    /// Whether no plain series meets it: 3 follows 1 and 2, signed terms cancel, and 8 follows 1, 1, 2 and 4.
    fn is_telling(&self) -> bool {
        self.terms >= 4 && self.growth() > 1.0 && (self.growth() - 2.0).abs() > 4.0 * ROUNDING
    }
}

/// The place value of the last digit that is not zero: 0.01 for 2.25, and 100 for 1,200.
fn last_digit(value: f64) -> f64 {
    if value == 0.0 { f64::INFINITY } else { 10f64.powi(digits(value).1) }
}

/// How well a row is the total of some others.
#[derive(Clone, Copy, PartialEq)]
enum Match {
    No,
    /// It repeats the only row, as the subtotal of a group of one does.
    Repeat,
    /// Well enough for a row that is labelled as a total.
    Likely,
    Evident,
}

impl Match {
    fn of(cells: &[f64], sums: &[Sum]) -> Self {
        let filled = || sums.iter().zip(cells).filter(|(_, cell)| cell.abs() > 0.0);
        let mut equal: Vec<_> = filled().filter(|&(sum, &cell)| sum.is(cell)).collect();
        // Beside its sums, a total has rates and means, which lie among those of its rows.
        let is_stray = |&(sum, cell): &(&Sum, &f64)| !sum.is(*cell) && !(sum.low..=sum.high).contains(cell);
        if equal.is_empty() || filled().filter(is_stray).count() > equal.len() {
            return Self::No;
        }
        let share = equal.len() as f64 / filled().count() as f64;
        // A copy of a column is no new evidence, and each column that could have matched is one more chance.
        equal.sort_by(|a, b| a.1.total_cmp(b.1));
        equal.dedup_by_key(|(_, cell)| **cell);
        let evidence = |counts: fn(&Sum) -> bool| -> f64 {
            let counted = equal.iter().filter(|(sum, _)| counts(sum));
            counted.map(|&(sum, &cell)| sum.digits(cell) + share.log10()).sum()
        };
        match equal.iter().any(|(sum, _)| sum.terms > 1) {
            true if evidence(Sum::is_telling) >= EVIDENT => Self::Evident,
            true if share == 1.0 || evidence(|sum| sum.terms > 1) >= LIKELY => Self::Likely,
            false if share == 1.0 => Self::Repeat,
            _ => Self::No,
        }
    }
}

struct Search<'a> {
    numbers: &'a Matrix,
    /// Gives the cells of a row that are words.
    labels: &'a dyn Fn(usize) -> Vec<String>,
    columns: Vec<usize>,
    trusts_labels: bool,
}

impl Search<'_> {
    fn run(&self) -> BTreeSet<usize> {
        let (rows, mut totals) = (self.numbers.rows, BTreeSet::new());
        totals.extend(self.sweep(0..rows));
        for row in rows.saturating_sub(END_ROWS).max(2)..rows {
            if !totals.contains(&row) && self.is_statistic(row, &totals) {
                totals.insert(row);
            }
        }
        let above = self.sweep((0..rows).rev().filter(|row| !totals.contains(row)));
        totals.extend(above);
        totals
    }

    fn cells(&self, row: usize) -> Vec<f64> {
        let value = self.numbers.reader();
        self.columns.iter().map(|&column| value(row, column)).collect()
    }

    fn is_named(&self, row: usize) -> bool {
        let names_total = |label: &String| {
            let label = label.to_lowercase();
            let is_gap = |c: char| !c.is_alphabetic();
            LABELS.contains(&label.trim_matches(is_gap))
                || label.split(is_gap).any(|word| WORDS.iter().any(|end| word.ends_with(end)))
        };
        self.trusts_labels && (self.labels)(row).iter().any(names_total)
    }

    /// Whether `row` is named as a total, or has no name where its `neighbor` has one.
    fn is_labelled(&self, row: usize, neighbor: usize) -> bool {
        let is_nameless = |row| (self.labels)(row).is_empty();
        self.is_named(row) || is_nameless(row) && !is_nameless(neighbor)
    }

    /// Whether other rows are as often named like the `totals`, as in a column of "all" and "some".
    fn is_a_category(&self, totals: &BTreeSet<usize>) -> bool {
        let step = self.numbers.rows.div_ceil(PATIENCE);
        let label = |row| (self.labels)(row).concat();
        let names: BTreeSet<String> = totals.iter().take(PATIENCE).map(|&row| label(row)).collect();
        let others = (0..self.numbers.rows).step_by(step).filter(|row| !totals.contains(row));
        step * others.filter(|&row| self.is_named(row) && names.contains(&label(row))).count() >= totals.len()
    }

    /// Those of `rows` that are the sum of all before them, or of those since an earlier total.
    fn sweep(&self, rows: impl DoubleEndedIterator<Item = usize> + Clone) -> Vec<usize> {
        let mut levels = vec![vec![Sum::EMPTY; self.columns.len()]];
        let (mut totals, mut has_sum, mut previous, mut waited) = (Vec::new(), false, 0, 0);
        for row in rows.clone() {
            let cells = self.cells(row);
            let mut matches = (0..levels.len()).rev().map(|level| (level, Match::of(&cells, &levels[level])));
            let found = matches.find(|&(_, found)| found != Match::No);
            if let Some((level, found)) = found
                && (found == Match::Evident || self.is_labelled(row, previous))
            {
                // The first total closes the innermost group, and the sum of all the rows never starts again.
                let closed = if totals.is_empty() { LEVELS - 1 } else { level.max(1) };
                levels.resize(LEVELS, levels[0].clone());
                levels[closed..].iter_mut().for_each(|sums| sums.fill(Sum::EMPTY));
                totals.push(row);
                (has_sum, waited) = (has_sum || found != Match::Repeat, 0);
                continue;
            }
            levels
                .iter_mut()
                .for_each(|sums| sums.iter_mut().zip(&cells).for_each(|(sum, &cell)| sum.add(cell)));
            (previous, waited) = (row, waited + 1);
            let is_large =
                |row| levels[0].iter().zip(self.cells(row)).any(|(sum, cell)| cell.abs() > sum.size / 2.0);
            if waited == PATIENCE
                && !rows.clone().rev().take(END_ROWS).any(|row| is_large(row) || self.is_named(row))
            {
                break;
            }
        }
        if has_sum { totals } else { Vec::new() }
    }

    /// Whether `row` holds one statistic of the rows above it: any below a total, or else an average by its label.
    fn is_statistic(&self, row: usize, totals: &BTreeSet<usize>) -> bool {
        let follows_total = totals.contains(&(row - 1));
        if !follows_total && !self.is_named(row) {
            return false;
        }
        let (mut filled, mut hits, mut digits) = (0, [0; 8], 0.0);
        for (&column, cell) in self.columns.iter().zip(self.cells(row)).filter(|(_, cell)| !cell.is_nan()) {
            let above = self.numbers.column(column).iter().take(row).enumerate();
            let above = above.filter(|(row, value)| !value.is_nan() && !totals.contains(row));
            let mut values: Vec<f64> = above.map(|(_, value)| value).collect();
            let (count, (mean, variance)) = (values.len() as f64, moments(&values));
            let ((low, high), median) = (extent(values.iter().copied()), quantile(&mut values, 0.5));
            let deviations = [variance, variance * count / (count - 1.0)].map(f64::sqrt);
            let statistics = [mean, median, mean * count, low, high, count, deviations[0], deviations[1]];
            let rounding = (last_digit(cell).min(1.0) / 2.0).max(1e-9 * cell.abs()) * (1.0 + 1e-9);
            hits.iter_mut().zip(statistics).for_each(|(hits, value)| {
                *hits += usize::from((value - cell).abs() <= rounding);
            });
            (filled, digits) = (filled + 1, digits + ((high - low) / rounding).log10().max(0.0));
        }
        let allowed = if follows_total { &hits[..] } else { &hits[..2] };
        allowed.iter().any(|&hits| 3 * hits > 2 * filled) && (follows_total || digits >= LIKELY)
    }

    /// Whether the `last` row is the sum of a few small numbers, or is named as a total and has the size of one.
    fn is_doubtful(&self, last: usize) -> bool {
        let mut sums = vec![Sum::EMPTY; self.columns.len()];
        let is_named = self.is_named(last);
        for row in (0..last).filter(|_| is_named || last <= PATIENCE) {
            sums.iter_mut().zip(self.cells(row)).for_each(|(sum, cell)| sum.add(cell));
        }
        let cells = self.cells(last);
        let is_large = sums.iter().zip(&cells).any(|(sum, &cell)| sum.terms > 2 && cell > sum.high);
        is_large && (is_named || Match::of(&cells, &sums) == Match::Likely)
    }
}
