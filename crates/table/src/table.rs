//! The user's table, whichever files it came in, and the user's names for its rows and columns.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use bytes::Bytes;

use crate::cell::Cell;
use crate::failure::{Failure, Result};
use crate::notes::Notes;
use crate::number::{MissingMarks, read_flag};
use crate::options::Reading;
use crate::part::{Column, Cursor, Part};
use crate::read;
use crate::sparse::Sparse;
use crate::words::{count, list, quoted};

/// A column's name without what people vary: letter case, spaces and underscores.
pub fn loose(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| letter == '_' || letter.is_whitespace(), "")
}

/// The places of `names`, by name as it is and by [`loose`] name.
pub fn index(names: impl Iterator<Item = String>) -> [HashMap<String, Vec<usize>>; 2] {
    let mut places = [HashMap::new(), HashMap::new()];
    for (place, name) in names.enumerate() {
        for (places, key) in places.iter_mut().rev().zip([loose(&name), name]) {
            places.entry(key).or_insert_with(Vec::new).push(place);
        }
    }
    places
}

/// All the rows and columns of a file, and of those attached to it.
///
/// ```
/// use skerry_table::{Reading, Table};
///
/// let table = Table::read("Sales\n\ncity;sold\nRom;1.200,5\nWien;7\n", &Reading::default())?;
/// assert_eq!(table.texts(0, 0..table.rows()), ["Rom", "Wien"]);
/// assert_eq!(table.column(table.find("Sold", "an option")?[0]).values().get(0), 1200.5);
/// # Ok::<(), skerry_table::Failure>(())
/// ```
#[derive(Debug)]
pub struct Table {
    /// The file itself, then those attached.
    parts: Vec<Part>,
    /// For each column, its part and its place there.
    columns: Vec<(usize, usize)>,
    by_name: OnceLock<[HashMap<String, Vec<usize>>; 2]>,
    /// The numbers, if the file is a sparse matrix. It then has no columns of its own.
    pub(crate) sparse: Option<Sparse>,
    /// The marks for a missing value.
    pub marks: MissingMarks,
    /// What the reader skipped, filled or suspects.
    pub notes: Notes,
}

impl Table {
    /// Reads a table in any format, which its content tells.
    pub fn read(bytes: impl Into<Bytes>, reading: &Reading) -> Result<Self> {
        let (marks, mut notes) = (MissingMarks::new(&reading.na), Notes::default());
        let (part, sparse) = read::table(bytes.into(), reading, &marks, &mut notes)?;
        let mut table = Self { sparse, ..Self::of(part, marks, notes) };
        reading.with.iter().try_for_each(|path| table.attach(path, reading))?;
        Ok(table)
    }

    fn of(part: Part, marks: MissingMarks, notes: Notes) -> Self {
        let columns = (0..part.numbers.columns).map(|index| (0, index)).collect();
        Self { parts: vec![part], columns, by_name: OnceLock::new(), sparse: None, marks, notes }
    }

    /// Reads the file at `path`, which must have a row for each of this table's.
    pub fn beside(&self, path: &Path, reading: &Reading) -> Result<Self> {
        let part = read::beside(path, self.rows(), reading, &self.marks)?;
        self.check_order(&part).map_err(|failure| failure.within(path))?;
        Ok(Self::of(part, self.marks.clone(), Notes::default()))
    }

    /// Adds the columns of the file at `path`, but for those that repeat one of the table's.
    fn attach(&mut self, path: &Path, reading: &Reading) -> Result<()> {
        let mut part = read::beside(path, self.rows(), reading, &self.marks)?;
        self.check_order(&part).map_err(|failure| failure.within(path))?;
        let (stem, width) = (path.file_stem().unwrap_or_default().to_string_lossy(), part.numbers.columns);
        let [taken, _] = index((0..self.width()).map(|column| self.header(column).into()));
        part.names.resize(width, String::new());
        for index in 0..width {
            if part.names[index].is_empty() {
                part.names[index] =
                    if width == 1 { stem.to_string() } else { format!("{stem}{}", index + 1) };
            }
            if let Some(namesakes) = taken.get(&part.names[index]) {
                if self.is_repeated(namesakes[0], &part, index) {
                    continue;
                }
                let (name, file) = (quoted(&part.names[index]), path.display());
                part.names[index].insert_str(0, &format!("{stem}."));
                let new = quoted(&part.names[index]);
                self.notes
                    .change(format!("{name} in {file} differs from the table's, and was attached as {new}."));
            }
            self.columns.push((self.parts.len(), index));
        }
        self.parts.push(part);
        Ok(())
    }

    /// Refuses `other` rows if a column that tells this table's rows apart is there too, in another order.
    fn check_order(&self, other: &Part) -> Result<()> {
        let [taken, _] = index((0..self.width()).map(|column| self.header(column).into()));
        for (index, name) in other.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let Some(&[column]) = taken.get(name).map(Vec::as_slice) else { continue };
            if self.is_repeated(column, other, index) {
                continue;
            }
            let (mut ours, mut theirs) =
                (HashSet::<String>::from_iter(self.texts(column, 0..self.rows())), other.source.cursor());
            if (0..self.rows()).all(|row| ours.remove(&theirs.cell(row, index).text())) {
                let name = quoted(name);
                return Err(Failure::Data(format!(
                    "{name} shows that its rows are in another order than the input's"
                )));
            }
        }
        Ok(())
    }

    fn is_repeated(&self, column: usize, other: &Part, index: usize) -> bool {
        let (mut ours, mut theirs) = (self.cells(), other.source.cursor());
        let (values, others) = (self.column(column).values(), other.numbers.column(index));
        (0..self.rows()).all(|row| {
            values.get(row) == others.get(row)
                || ours.get(row, column).text() == theirs.cell(row, index).text()
        })
    }

    /// The number of rows, totals included.
    pub fn rows(&self) -> usize {
        self.own().numbers.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The file itself. Its columns come first.
    pub(crate) fn own(&self) -> &Part {
        &self.parts[0]
    }

    /// One column.
    pub fn column(&self, column: usize) -> Column<'_> {
        let (part, index) = self.columns[column];
        Column { part: &self.parts[part], index }
    }

    /// The rows that sum up others, ascending.
    pub fn totals(&self) -> &[usize] {
        &self.own().totals
    }

    /// The other rows.
    pub fn plain_rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.rows()).filter(|row| self.totals().binary_search(row).is_err())
    }

    /// A column's cell in the header; empty if there is none.
    pub fn header(&self, column: usize) -> &str {
        let Column { part, index } = self.column(column);
        part.names.get(index).map_or("", String::as_str)
    }

    /// A column's name in results and pictures.
    pub fn name(&self, column: usize) -> String {
        match self.header(column) {
            "" => format!("column {}", column + 1),
            name => name.into(),
        }
    }

    /// A column's name in a sentence.
    pub fn mention(&self, column: usize) -> String {
        if self.header(column).is_empty() { self.name(column) } else { quoted(self.header(column)) }
    }

    /// Where the user finds a row.
    pub fn locate_row(&self, row: usize) -> String {
        self.own().source.locate(row)
    }

    /// Where the user finds a cell.
    pub fn locate(&self, row: usize, column: usize) -> String {
        let named = if self.header(column).is_empty() { "" } else { "column " };
        format!("{}, {named}{}", self.locate_row(row), self.mention(column))
    }

    /// A reader of the cells, which is quickest with the rows in order.
    pub fn cells(&self) -> Cells<'_> {
        Cells { table: self, cursors: self.parts.iter().map(|part| part.source.cursor()).collect() }
    }

    /// The cells of `column` in `rows`, as the user wrote them.
    pub fn texts(&self, column: usize, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
        let mut cells = self.cells();
        rows.into_iter().map(|row| cells.get(row, column).text()).collect()
    }

    /// Each row's [`day`](Cell::day) in `column`, with NaN where one is missing, if it holds nothing else.
    pub fn days(&self, column: usize) -> Option<Vec<f64>> {
        let mut cells = self.cells();
        let day = |row| {
            let cell = cells.get(row, column);
            let is_missing = || cell == Cell::Empty || self.marks.has_word(cell.text().as_bytes());
            cell.day().or_else(|| (is_missing() || self.totals().contains(&row)).then_some(f64::NAN))
        };
        (0..self.rows())
            .map(day)
            .collect::<Option<Vec<_>>>()
            .filter(|days| days.iter().any(|day| day.is_finite()))
    }

    /// The numbers of `column` in `rows`, with NaN where one is missing.
    pub fn observed(
        &self,
        column: usize,
        rows: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = f64> {
        let values = self.column(column).values();
        let cells = rows.into_iter().map(move |row| values.get(row));
        cells.map(|cell| if self.marks.has_number(cell) { f64::NAN } else { cell })
    }

    /// The columns that an `option` names: by name in any letter case, by number from 1, or by a range such as 2-5.
    pub fn find(&self, wanted: &str, option: &str) -> Result<Vec<usize>> {
        let (wanted, width) = (wanted.trim(), self.width());
        let [exactly, loosely] =
            self.by_name.get_or_init(|| index((0..width).map(|column| self.name(column))));
        let numbered = || {
            let (first, last) = wanted.split_once('-').unwrap_or((wanted, wanted));
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            (1 <= first && first <= last && last <= width).then(|| (first - 1..last).collect())
        };
        exactly.get(wanted).or_else(|| loosely.get(&loose(wanted))).cloned().or_else(numbered).ok_or_else(
            || {
                let names = if width > 0 {
                    list((0..width).map(|column| self.mention(column)))
                } else {
                    "beside a sparse matrix, only those of --with can be named".into()
                };
                let (wanted, width) = (quoted(wanted), count(width, "column"));
                Failure::Usage(format!("{option} names {wanted}, but the table has {width}: {names}"))
            },
        )
    }

    /// The columns in `lists`, each of which is one name or several parted by commas. None comes twice.
    pub fn find_all(&self, lists: &[String], option: &str) -> Result<Vec<usize>> {
        let (mut columns, mut seen) = (Vec::new(), vec![false; self.width()]);
        for names in lists {
            // A name may hold a comma itself.
            let names =
                if self.find(names, option).is_ok() { vec![&names[..]] } else { names.split(',').collect() };
            for name in names {
                let found = self.find(name, option)?.into_iter();
                columns.extend(found.filter(|&column| !std::mem::replace(&mut seen[column], true)));
            }
        }
        Ok(columns)
    }
}

/// Reads a table's cells.
pub struct Cells<'a> {
    table: &'a Table,
    cursors: Vec<Box<dyn Cursor + 'a>>,
}

impl Cells<'_> {
    /// A cell as its file holds it.
    #[inline]
    pub fn get(&mut self, row: usize, column: usize) -> Cell<'_> {
        let (part, index) = self.table.columns[column];
        self.cursors[part].cell(row, index)
    }

    /// A cell for a format that tells numbers from text. Text becomes a number only where nothing is lost by that:
    /// in a column with no words, units or leading zeros, and with digits that a number holds. If the cell `is_name`,
    /// as an identifier or a category is, the number must also be spelled the same.
    pub fn typed(&mut self, row: usize, column: usize, is_name: bool) -> Cell<'_> {
        let (own, marks) = (self.table.column(column), &self.table.marks);
        let is_plain =
            own.tally().is_some_and(|tally| tally.words == 0 && tally.units == 0 && !tally.leading_zeros);
        let text = match self.get(row, column) {
            Cell::Spelled([]) => return Cell::Empty,
            Cell::Spelled(text) if is_plain => text,
            other => return other,
        };
        let is_whole = !text.iter().any(|&byte| byte == own.decimal().byte() || byte | 0x20 == b'e');
        let as_whole = str::from_utf8(text).ok().and_then(|digits| digits.parse().ok());
        let digits =
            text.iter().skip_while(|byte| !matches!(byte, b'1'..=b'9')).filter(|byte| byte.is_ascii_digit());
        let is_longer =
            !text.iter().any(|&byte| byte | 0x20 == b'e') && digits.skip(17).any(|&digit| digit != b'0');
        match (own.decimal().read(text), as_whole) {
            (Some(value), None) if is_longer || is_name && Cell::Real(value).text().as_bytes() != text => {
                Cell::Spelled(text)
            }
            // A telephone number.
            (_, Some(1_000_000..)) if text[0] == b'+' => Cell::Spelled(text),
            (_, Some(whole)) => Cell::Whole(whole),
            (Some(value), _) if !is_whole => Cell::Real(value),
            (Some(value), _) if value.abs() < 1e15 && text[0] != b'+' => Cell::Whole(value as i64),
            (None, _) if marks.has_word(text) => Cell::Empty,
            _ => read_flag(text).map_or(Cell::Spelled(text), Cell::Flag),
        }
    }
}

impl std::fmt::Debug for Cells<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cells").finish_non_exhaustive()
    }
}
