//! A table in delimited text.

use csv::ByteRecord;
use encoding_rs::Encoding;

use super::encoding::{complaint, decode};
use super::layout::Layout;
use super::matrix::Matrix;
use super::notes::Notes;
use super::number::{Decimal, Marks, read_either, trimmed};
use super::records::{Records, ends_line, line_at, pieces};
use super::scan::{Example, Scan, Scanner, Tally};
use super::totals;
use crate::failure::{Failure, Result};
use crate::memory::Buffer;
use crate::words::{count, list, quoted};

/// How much of the text a first guess at the decimal marks is made on.
const GUESS_BYTES: usize = 32 << 10;

/// The skipped lines that are named in notes. The others are counted.
const NAMED_LINES: usize = 12;

/// A table in delimited text. It keeps the text, from which names and labels are read when they are wanted.
#[derive(Debug)]
pub struct Sheet {
    text: Buffer,
    offsets: Vec<usize>,
    /// The rows that sum up others, ascending. They have no numbers.
    pub totals: Vec<usize>,
    /// Where the table lies in the text.
    pub layout: Layout,
    /// What each column holds.
    pub tallies: Vec<Tally>,
    /// Each column's decimal mark.
    pub decimals: Vec<Decimal>,
    /// Whether no option settles the decimal mark, and the columns show none, or both.
    pub mark_is_open: bool,
    /// What to tell the user, if the text is not UTF-8.
    pub encoding_complaint: Option<String>,
}

/// What is known of a text before it is read.
#[derive(Clone, Copy, Debug)]
pub struct Conventions<'a> {
    /// The marks for a missing value.
    pub marks: &'a Marks,
    /// A line with all these names is the header.
    pub names: &'a [String],
    /// The decimal mark of every column.
    pub decimal: Option<Decimal>,
    /// Failing that, the decimal mark if no cell settles one.
    pub usual_decimal: Option<Decimal>,
    /// The encoding, if it is neither UTF-8 nor given by a byte-order mark.
    pub encoding: Option<&'static Encoding>,
    /// Whether to leave out the rows that are the sum of others.
    pub skips_sums: bool,
}

impl<'a> Conventions<'a> {
    /// Nothing but the `marks`.
    pub fn new(marks: &'a Marks) -> Self {
        Self { marks, names: &[], decimal: None, usual_decimal: None, encoding: None, skips_sums: false }
    }
}

impl Sheet {
    /// Reads `bytes`, and returns every cell as a number too, NaN where it is none.
    pub fn read(bytes: &[u8], conventions: Conventions<'_>, notes: &mut Notes) -> Result<(Self, Matrix)> {
        let Conventions { marks, names, decimal, usual_decimal, encoding, skips_sums } = conventions;
        let decoded = decode(bytes, encoding)?;
        let text = decoded.values::<u8>();
        let encoding_complaint = complaint(text);
        let refuse = |failure: Failure| failure.besides(encoding_complaint.as_deref());
        let layout = Layout::detect(text, (marks, names), notes).ok_or_else(|| {
            let cause = if text.trim_ascii().is_empty() { "is empty" } else { "has no rows with numbers" };
            refuse(Failure::Data(format!(
                "the input {cause}: expected delimited text, such as CSV, or a .npy matrix"
            )))
        })?;

        let scanner = Scanner { text, layout: &layout, marks, totals: &[] };
        let usual = usual_decimal.filter(|mark| mark.byte() != layout.separator).unwrap_or(Decimal::Point);
        let mut decimals = vec![decimal.unwrap_or(usual); layout.names.len()];
        // A guess from the first rows nearly always holds, so that the whole is read once.
        if decimal.is_none()
            && let Some(head) = pieces(text, layout.body.clone(), GUESS_BYTES).into_iter().next()
            && let Ok(guess) = scanner.scan(head, &decimals)
        {
            decimals = settle(&decimals, &guess.tallies, usual).0;
        }
        let mut scan = scanner.scan(layout.body.clone(), &decimals).map_err(refuse)?;
        let (settled, known) = settle(&decimals, &scan.tallies, usual);
        if decimal.is_none() && settled != decimals {
            decimals = settled;
            scan = scanner.scan(layout.body.clone(), &decimals)?;
        }
        if let Some(complaint) = &encoding_complaint {
            notes.push(format!("Words may be garbled, since {complaint}."));
        }
        if let Some(line) = scan.joined.map(|offset| line_at(text, offset)) {
            notes.change(format!("A quote on line {line} takes lines that look like rows into one cell; if they are rows, remove it."));
        }
        for &start in scan.remarks.iter().take(NAMED_LINES) {
            let line = text[start..].split(|&byte| ends_line(byte)).next().unwrap_or_default();
            let words = quoted(&String::from_utf8_lossy(line));
            notes.change(format!("Skipped line {}, a remark: {words}.", line_at(text, start)));
        }
        if let more @ 1.. = scan.remarks.len().saturating_sub(NAMED_LINES) {
            notes.change(format!("Skipped {} of that kind.", count(more, "more line")));
        }
        if scan.empty_lines > 0 {
            notes.push(format!("Skipped {} between the rows.", count(scan.empty_lines, "empty line")));
        }
        let Scan { values, offsets, mut tallies, .. } = scan;
        let mut numbers = Matrix::new::<f64>(values, offsets.len(), decimals.len());
        let totals = if skips_sums { find_totals(&scanner, &offsets, &numbers, notes) } else { Vec::new() };
        if !totals.is_empty() {
            drop(numbers);
            let starts: Vec<usize> = totals.iter().map(|&row| offsets[row]).collect();
            let scan = Scanner { totals: &starts, ..scanner }.scan(layout.body.clone(), &decimals)?;
            (numbers, tallies) =
                (Matrix::new::<f64>(scan.values, offsets.len(), decimals.len()), scan.tallies);
        }
        let mark_is_open = decimal.is_none() && !known;
        Ok((
            Self {
                text: decoded,
                offsets,
                totals,
                layout,
                tallies,
                decimals,
                mark_is_open,
                encoding_complaint,
            },
            numbers,
        ))
    }

    /// A column's first number that the other decimal mark would read otherwise, if nothing settles the mark.
    pub fn open_number(&self, column: usize) -> Option<&Example> {
        let tally = &self.tallies[column];
        tally.first_ambiguous.as_ref().filter(|_| self.mark_is_open && tally.for_mark == 0)
    }

    /// That number, unless it is safe to take its mark for a decimal one: a point where thousands are unlikely, or
    /// the mark that a model has `saved`. A mark is never taken to group thousands on a guess.
    pub fn doubtful_number(&self, column: usize, saved: Option<Decimal>) -> Option<&Example> {
        let (tally, mark) = (&self.tallies[column], self.decimals[column]);
        // Where a point groups thousands, cells are parted by semicolons. And beside 1.200, a program that writes
        // three decimals would write 950.000.
        let may_group =
            self.layout.separator == b';' || tally.ambiguous < tally.numbers && tally.trailing_zeros;
        let is_trusted = saved == Some(mark) || mark == Decimal::Point && !may_group;
        self.open_number(column).filter(|cell| !(is_trusted && cell.text.as_bytes().contains(&mark.byte())))
    }

    /// The decimal mark that `columns` were read with, unless they differ or the table shows none.
    pub fn decimal_of(&self, columns: &[usize]) -> Option<Decimal> {
        let mark = self.decimals[*columns.first()?];
        let has_mark = |tally: &Tally| tally.for_mark > 0 || tally.first_ambiguous.is_some();
        let is_shown = !self.mark_is_open || columns.iter().any(|&column| has_mark(&self.tallies[column]));
        (is_shown && columns.iter().all(|&column| self.decimals[column] == mark)).then_some(mark)
    }

    /// The line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        line_at(self.text.values(), offset)
    }

    /// The line on which a row starts.
    pub fn line_of(&self, row: usize) -> usize {
        self.line_at(self.offsets[row])
    }

    /// Shows `visit` the cells of each of `rows`, which ascend.
    pub fn visit(&self, rows: impl IntoIterator<Item = usize>, mut visit: impl FnMut(usize, &ByteRecord)) {
        let mut rows = rows.into_iter().peekable();
        let Some(&first) = rows.peek() else { return };
        let mut records = Records::new(
            self.text.values(),
            self.offsets[first]..self.layout.body.end,
            self.layout.separator,
        );
        while rows.peek().is_some()
            && let Some((offset, record)) = records.read()
        {
            if let Some(row) = rows.next_if(|&row| self.offsets[row] == offset) {
                visit(row, record);
            }
        }
    }
}

/// The rows that sum up others. They are noted, as is a last row that only may.
fn find_totals(scanner: &Scanner<'_>, offsets: &[usize], numbers: &Matrix, notes: &mut Notes) -> Vec<usize> {
    let Scanner { text, layout, .. } = scanner;
    let labels = |row: usize| -> Vec<String> {
        let mut records = Records::new(text, offsets[row]..layout.body.end, layout.separator);
        let cells = records.read().into_iter().flat_map(|(_, record)| record.iter().map(trimmed));
        cells
            .filter(|cell| read_either(cell).is_none())
            .map(|cell| String::from_utf8_lossy(cell).into())
            .collect()
    };
    let mention = |row: usize| {
        let label = labels(row).into_iter().find(|label| !label.is_empty());
        let label = label.map_or_else(String::new, |label| format!(" ({})", quoted(&label)));
        format!("line {}{label}", line_at(text, offsets[row]))
    };
    let totals::Totals { rows, doubtful } = totals::find(numbers, &labels);
    if !rows.is_empty() {
        // The list shows only its first few, and finding a line's number takes a pass over the text.
        let places =
            (0..rows.len()).map(|at| if at < NAMED_LINES { mention(rows[at]) } else { String::new() });
        let (rows, places) = (count(rows.len(), "row"), list(places));
        notes.change(format!("Skipped {rows} summing up the others: {places}. --keep-sums keeps such rows."));
    }
    if let Some(row) = doubtful {
        notes.push(format!(
            "Used {} as a row, though it looks like a total; if it is one, remove it.",
            mention(row)
        ));
    }
    rows
}

/// Each column's decimal mark, given how its cells read under `tried`, and whether the table settles on one.
///
/// A column goes by its own cells. Where they leave it open, as 1.234 and 12 do, it follows the other columns,
/// or else is `usual`.
fn settle(tried: &[Decimal], tallies: &[Tally], usual: Decimal) -> (Vec<Decimal>, bool) {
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
