//! What the cells of a column hold, and the decimal mark that follows from it.

use crate::number::{Decimal, MissingMarks, read_flag, units};

/// A cell worth showing to the user.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its row.
    pub row: usize,
    /// What it holds.
    pub text: String,
}

/// What the cells of one column hold.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Cells that are numbers.
    pub numbers: usize,
    /// Cells that are empty or marked as missing.
    pub missing: usize,
    /// All other cells.
    pub words: usize,
    /// The first of those.
    pub first_word: Option<Example>,
    /// Numbers that only the decimal mark in use can read.
    pub for_mark: usize,
    /// Words that the other decimal mark would read.
    pub against_mark: usize,
    /// The first number that has another value under the other mark, as 1,234 has.
    pub first_ambiguous: Option<Example>,
    /// How many such numbers there are, while no other shows the mark.
    pub ambiguous: usize,
    /// Whether one of them ends in a zero, as 1.200 does.
    pub trailing_zeros: bool,
    /// Whether a whole number is padded with zeros, as codes are.
    pub leading_zeros: bool,
    /// Whether any number is not whole.
    pub fractions: bool,
    /// Whether any number is written as true or false.
    pub flags: bool,
    /// The [`units`] of all the numbers.
    pub units: u8,
}

/// Whether a number is not whole. From 2⁵³ on every float is, and long identifiers lie there.
#[inline]
pub fn has_fraction(value: f64) -> bool {
    value as i64 as f64 != value && value.abs() < 9e15
}

impl Tally {
    /// Counts a cell of text, and returns its number or NaN.
    #[inline]
    pub fn take(&mut self, cell: &[u8], row: usize, decimal: Decimal, marks: &MissingMarks) -> f64 {
        match decimal.read_short(cell) {
            // Three decimals could be a group of thousands, until the column has shown its mark.
            Some((value, decimals))
                if !marks.has_number(value) && (decimals != Some(3) || self.for_mark > 0) =>
            {
                self.for_mark += usize::from(decimals.is_some());
                self.leading_zeros |= decimals.is_none() & (cell.len() > 1) & (cell[0] == b'0');
                self.take_number(value, decimals.is_some())
            }
            _ => self.take_unusual(cell, row, decimal, marks),
        }
    }

    #[inline]
    fn take_number(&mut self, value: f64, may_have_fraction: bool) -> f64 {
        self.numbers += 1;
        if !self.fractions && may_have_fraction {
            self.fractions = has_fraction(value);
        }
        value
    }

    #[inline(never)]
    fn take_unusual(&mut self, cell: &[u8], row: usize, decimal: Decimal, marks: &MissingMarks) -> f64 {
        let example = || Example { row, text: String::from_utf8_lossy(cell).into_owned() };
        let mut formatted = || decimal.read_formatted(cell).inspect(|_| self.units |= units(cell));
        match if cell.is_empty() { None } else { decimal.read_plain(cell).or_else(&mut formatted) } {
            Some(value) if !marks.has_number(value) => {
                if !cell.iter().any(|&byte| byte == b'.' || byte == b',') {
                    self.leading_zeros |= matches!(cell, [b'0', b'0'..=b'9', ..]);
                } else if self.for_mark > 0 || decimal.other().read(cell).is_none() {
                    self.for_mark += 1;
                } else {
                    self.first_ambiguous.get_or_insert_with(example);
                    self.ambiguous += 1;
                    self.trailing_zeros |= cell.ends_with(b"0");
                }
                return self.take_number(value, true);
            }
            None if !marks.has_word(cell) => {
                if let Some(flag) = read_flag(cell) {
                    self.flags = true;
                    return self.take_number(f64::from(flag), false);
                }
                self.words += 1;
                // A column that is plainly text needs no second reading.
                let is_text = self.words > 64 + 16 * (self.numbers + self.against_mark);
                self.against_mark += usize::from(!is_text && decimal.other().read(cell).is_some());
                self.first_word.get_or_insert_with(example);
            }
            _ => self.missing += 1,
        }
        f64::NAN
    }

    /// Adds the tally of `later` cells, whose rows count from `first_row`.
    pub fn absorb(&mut self, later: Self, first_row: usize) {
        let moved = |example: Example| Example { row: first_row + example.row, ..example };
        self.numbers += later.numbers;
        self.missing += later.missing;
        self.words += later.words;
        self.for_mark += later.for_mark;
        self.against_mark += later.against_mark;
        self.ambiguous += later.ambiguous;
        self.trailing_zeros |= later.trailing_zeros;
        self.fractions |= later.fractions;
        self.leading_zeros |= later.leading_zeros;
        self.flags |= later.flags;
        self.units |= later.units;
        self.first_word = self.first_word.take().or(later.first_word.map(moved));
        self.first_ambiguous = self.first_ambiguous.take().or(later.first_ambiguous.map(moved));
    }
}

/// Each column's decimal mark, given how its cells read under `tried`, and whether the table settles on one.
///
/// A column goes by its own cells. Where they leave it open, as 1.234 and 12 do, it follows the other columns,
/// or else is `usual`.
pub fn settle(tried: &[Decimal], tallies: &[Tally], usual: Decimal) -> (Vec<Decimal>, bool) {
    let own = |(&tried, tally): (&Decimal, &Tally)| {
        let is_text = tally.words - tally.against_mark > tally.numbers + tally.against_mark;
        let shown = if tally.against_mark > tally.for_mark { tried.other() } else { tried };
        (!is_text && tally.for_mark + tally.against_mark > 0).then_some(shown)
    };
    let shown: Vec<Option<Decimal>> = tried.iter().zip(tallies).map(own).collect();
    let votes = |mark| shown.iter().filter(|&&shown| shown == Some(mark)).count();
    let usual = if votes(usual.other()) > votes(usual) { usual.other() } else { usual };
    (
        shown.iter().map(|shown| shown.unwrap_or(usual)).collect(),
        votes(usual) > 0 && votes(usual.other()) == 0,
    )
}
