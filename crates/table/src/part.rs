//! The rows and columns of one file, whatever its format.

use std::fmt;

use crate::cell::Cell;
use crate::failure::Result;
use crate::matrix::{Matrix, Values};
use crate::number::{Decimal, MissingMarks};
use crate::tally::{Example, Tally, has_fraction};

/// Where a file's cells are found again.
pub trait Source: Send + Sync {
    /// A reader of its cells.
    fn cursor(&self) -> Box<dyn Cursor + '_>;

    /// Where the user finds a row.
    fn locate(&self, row: usize) -> String {
        format!("row {} (index {row})", row + 1)
    }
}

/// Reads cells, most quickly with the rows in order.
pub trait Cursor {
    /// A cell as the file holds it, but for padding.
    fn cell(&mut self, row: usize, column: usize) -> Cell<'_>;
}

/// How a file's numbers are spelled, where they are text.
#[derive(Debug, Default)]
pub struct Spelling {
    /// Each column's decimal mark.
    pub decimals: Vec<Decimal>,
    /// Whether no option settles the decimal mark, and the columns show none, or both.
    pub is_open: bool,
    /// The byte between cells, if there is one.
    pub separator: u8,
    /// What to tell the user, if the text is not UTF-8.
    pub encoding_complaint: Option<String>,
}

/// The rows and columns of one file.
pub struct Part {
    /// Every cell as a number, NaN where it is none.
    pub numbers: Matrix,
    /// Each column's name; none without a header.
    pub names: Vec<String>,
    /// What each column holds; none for a bare matrix.
    pub tallies: Vec<Tally>,
    pub spelling: Spelling,
    /// The rows that sum up others, ascending. They have no numbers, and are not tallied.
    pub totals: Vec<usize>,
    pub source: Box<dyn Source>,
}

impl Part {
    /// Takes `totals`, which ascend, out of the numbers and the tallies.
    pub fn set_aside(&mut self, totals: Vec<usize>, marks: &MissingMarks) -> Result<()> {
        let (given, mut cursor) = (self.numbers.clone(), self.source.cursor());
        let (value, is_total) = (given.reader(), |row: usize| totals.binary_search(&row).is_ok());
        self.numbers = given.without(&totals)?;
        let mut word = |row: usize, column: usize| {
            let text = value(row, column).is_nan().then(|| cursor.cell(row, column).text())?;
            let is_mark = self.spelling.decimals[column].read(text.as_bytes()).is_some();
            (!is_mark && !marks.has_word(text.as_bytes())).then_some(Example { row, text })
        };
        for &row in &totals {
            for (column, tally) in self.tallies.iter_mut().enumerate() {
                let count = match word(row, column) {
                    Some(_) => &mut tally.words,
                    None if value(row, column).is_nan() => &mut tally.missing,
                    None => &mut tally.numbers,
                };
                *count = count.saturating_sub(1);
            }
        }
        for (column, tally) in self.tallies.iter_mut().enumerate() {
            tally.fractions &= self.numbers.column(column).iter().any(has_fraction);
            if tally.first_word.as_ref().is_some_and(|word| is_total(word.row)) {
                let mut rows = (0..given.rows).filter(|&row| !is_total(row));
                tally.first_word =
                    (tally.words > 0).then(|| rows.find_map(|row| word(row, column))).flatten();
            }
        }
        self.totals = totals;
        Ok(())
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part")
            .field("numbers", &self.numbers)
            .field("names", &self.names)
            .finish_non_exhaustive()
    }
}

/// One column of a table.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) part: &'a Part,
    pub(crate) index: usize,
}

impl<'a> Column<'a> {
    /// Its numbers, with NaN for the cells that are none.
    pub fn values(self) -> Values<'a> {
        self.part.numbers.column(self.index)
    }

    /// Whether it has more words than numbers.
    pub fn is_words(self) -> bool {
        self.tally().is_some_and(|tally| tally.words > tally.numbers)
    }

    pub(crate) fn tally(self) -> Option<&'a Tally> {
        self.part.tallies.get(self.index)
    }

    pub(crate) fn decimal(self) -> Decimal {
        self.part.spelling.decimals.get(self.index).copied().unwrap_or(Decimal::Point)
    }

    /// Its first number that the other decimal mark would read otherwise, if nothing settles the mark.
    pub(crate) fn open_number(self) -> Option<&'a Example> {
        self.tally()
            .filter(|tally| self.part.spelling.is_open && tally.for_mark == 0)?
            .first_ambiguous
            .as_ref()
    }

    /// That number, unless it is safe to take its mark for a decimal one: a point where thousands are unlikely, or
    /// the mark that a model has `saved`. A mark is never taken to group thousands on a guess.
    pub(crate) fn doubtful_number(self, saved: Option<Decimal>) -> Option<&'a Example> {
        let (tally, mark) = (self.tally()?, self.decimal());
        // Where a point groups thousands, cells are parted by semicolons. And beside 1.200, a program that writes
        // three decimals would write 950.000.
        let may_group =
            self.part.spelling.separator == b';' || tally.ambiguous < tally.numbers && tally.trailing_zeros;
        let is_trusted = saved == Some(mark) || mark == Decimal::Point && !may_group;
        self.open_number().filter(|cell| !(is_trusted && cell.text.as_bytes().contains(&mark.byte())))
    }

    /// Whether its decimal mark is more than an assumption.
    pub(crate) fn shows_decimal(self) -> bool {
        let is_shown = |tally: &Tally| tally.for_mark > 0 || tally.first_ambiguous.is_some();
        self.tally().is_some_and(|tally| !self.part.spelling.is_open || is_shown(tally))
    }
}
