//! The user's table, whichever form it came in, and the user's names for its rows and columns.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::Mmap;

use super::matrix::{Bytes, Matrix};
use super::notes::Notes;
use super::npy;
use super::number::trimmed;
use super::roles::{self, Role};
use super::sheet::{Conventions, Sheet};
use crate::failure::{Failure, Result};
use crate::words::{count, list, quoted};

/// The bytes of a file, or of standard input for `-`.
pub fn load(path: &Path) -> Result<Bytes> {
    let drain = |source: &mut dyn Read| -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        Ok(Box::new(bytes))
    };
    let open = || -> io::Result<Bytes> {
        if path == Path::new("-") {
            return drain(&mut io::stdin());
        }
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return drain(&mut file);
        }
        #[expect(unsafe_code, reason = "copying a large matrix takes longer than many jobs on it")]
        // SAFETY: the map is only read, as plain numbers, and this program never writes to its input. That
        // no other program changes the file meanwhile is assumed, as by every tool that maps one.
        let map = unsafe { Mmap::map(&file) }?;
        Ok(Box::new(map))
    };
    open().map_err(|error| Failure::io(format_args!("read {}", path.display()), &error))
}

/// A column's name without what people vary: letter case, spaces and underscores.
pub fn loose(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| letter == '_' || letter.is_whitespace(), "")
}

/// All the rows and columns of the input.
#[derive(Debug)]
pub struct Table {
    /// Every cell as a number, NaN where it is none.
    pub numbers: Matrix,
    /// The text that the table was read from; none for a `.npy` matrix.
    pub sheet: Option<Sheet>,
}

impl Table {
    /// Reads delimited text or a `.npy` matrix, told apart by content.
    pub fn read(bytes: Bytes, conventions: Conventions<'_>, notes: &mut Notes) -> Result<Self> {
        if (*bytes).as_ref().starts_with(npy::MAGIC) {
            return Ok(Self { numbers: npy::read(bytes)?, sheet: None });
        }
        let (sheet, numbers) = Sheet::read((*bytes).as_ref(), conventions, notes)?;
        if numbers.rows == 0 {
            return Err(Failure::Data("the table has a header but no rows".into()));
        }
        Ok(Self { numbers, sheet: Some(sheet) })
    }

    /// The rows that sum up others, ascending.
    pub fn totals(&self) -> &[usize] {
        self.sheet.as_ref().map_or(&[], |sheet| &sheet.totals)
    }

    /// A column's cell in the header; empty if there is none.
    pub fn header(&self, column: usize) -> &str {
        self.sheet.as_ref().map_or("", |sheet| &sheet.layout.names[column])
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

    /// The columns that a person would compute on.
    pub fn measures(&self) -> Vec<usize> {
        let roles = roles::guess(self).into_iter().enumerate();
        roles.filter(|(_, role)| *role == Role::Measure).map(|(column, _)| column).collect()
    }

    /// Where the user finds a row.
    pub fn locate_row(&self, row: usize) -> String {
        match &self.sheet {
            Some(sheet) => format!("line {}", sheet.line_of(row)),
            None => format!("row {} (index {row})", row + 1),
        }
    }

    /// Where the user finds a cell.
    pub fn locate(&self, row: usize, column: usize) -> String {
        let named = if self.header(column).is_empty() { "" } else { "column " };
        format!("{}, {named}{}", self.locate_row(row), self.mention(column))
    }

    /// The cells of `column` in `rows`, which ascend, as the user wrote them.
    pub fn texts(&self, column: usize, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
        let Some(sheet) = &self.sheet else {
            let value = self.numbers.reader();
            return rows.into_iter().map(|row| value(row, column).to_string()).collect();
        };
        let mut texts = Vec::new();
        sheet.visit(rows, |_, record| {
            texts.push(String::from_utf8_lossy(trimmed(record.get(column).unwrap_or_default())).into_owned());
        });
        texts
    }

    /// The columns that an option names: by name in any letter case, by number from 1, or by a range such as 2-5.
    pub fn find(&self, wanted: &str, option: &str) -> Result<Vec<usize>> {
        let (wanted, width) = (wanted.trim(), self.numbers.columns);
        let named = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..width).filter(|&column| same(&self.name(column))).collect()
        };
        let numbered = || {
            let (first, last) = wanted.split_once('-').unwrap_or((wanted, wanted));
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            (first >= 1 && last <= width).then(|| (first - 1..last).collect())
        };
        let readings = [
            named(&|name| name == wanted),
            named(&|name| loose(name) == loose(wanted)),
            numbered().unwrap_or_default(),
        ];
        readings.into_iter().find(|columns| !columns.is_empty()).ok_or_else(|| {
            let names = list((0..width).map(|column| self.mention(column)));
            let (wanted, width) = (quoted(wanted), count(width, "column"));
            Failure::Usage(format!("{option} names {wanted}, but the table has {width}: {names}"))
        })
    }
}
