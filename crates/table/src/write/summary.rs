//! What a run found as a whole: a few facts, and small tables.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::grid::{Grid, distinct};
use crate::cell::Cell;

/// A small table.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Its key in JSON, and the name of its sheet.
    pub name: &'static str,
    /// Its columns' names.
    pub columns: Vec<String>,
    /// Its rows, each with a cell for each column.
    pub rows: Vec<Vec<Cell<'static>>>,
}

impl Listing {
    /// A table with these `columns` and `rows`.
    pub fn new<Row: IntoIterator<Item = Cell<'static>>>(
        name: &'static str,
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let columns = distinct(columns.into_iter().map(Into::into).collect());
        Self { name, columns, rows: rows.into_iter().map(Vec::from_iter).collect() }
    }
}

impl Grid for Listing {
    fn names(&self) -> Vec<String> {
        self.columns.clone()
    }

    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn visit(&self, rows: Range<usize>, _: &[bool], see: &mut dyn FnMut(usize, &Cell<'_>)) {
        self.rows[rows]
            .iter()
            .flat_map(|row| row.iter().enumerate())
            .for_each(|(column, cell)| see(column, cell));
    }
}

/// What a run found as a whole.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Single values, by name.
    pub facts: Vec<(&'static str, Cell<'static>)>,
    /// The tables, the main one first.
    pub tables: Vec<Listing>,
}

impl Summary {
    /// Adds a single value.
    pub fn fact(mut self, name: &'static str, value: impl Into<Cell<'static>>) -> Self {
        self.facts.push((name, value.into()));
        self
    }

    /// Adds tables.
    pub fn tables(mut self, tables: impl IntoIterator<Item = Listing>) -> Self {
        self.tables.extend(tables);
        self
    }

    /// The facts as a table of one row.
    pub(super) fn facts_listed(&self) -> Listing {
        let (names, values): (Vec<_>, Vec<_>) = self.facts.iter().cloned().unzip();
        Listing::new("run", names, [values])
    }

    /// Writes one JSON object of the facts and the tables, each of which is a list of objects.
    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut json = serde_json::Serializer::pretty(&mut out);
        let mut object = json.serialize_map(None)?;
        self.facts.iter().try_for_each(|(name, value)| object.serialize_entry(name, &Value(value)))?;
        for table in &self.tables {
            let rows: Vec<Record<'_>> = table.rows.iter().map(|row| Record(&table.columns, row)).collect();
            object.serialize_entry(table.name, &rows[..])?;
        }
        object.end()?;
        writeln!(out).and_then(|()| out.flush())
    }
}

struct Record<'a>(&'a [String], &'a [Cell<'static>]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(String::as_str).zip(self.1.iter().map(Value)))
    }
}

struct Value<'a>(&'a Cell<'static>);

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self.0 {
            Cell::Empty => serializer.serialize_none(),
            Cell::Flag(flag) => serializer.serialize_bool(flag),
            Cell::Whole(value) => serializer.serialize_i64(value),
            Cell::Real(value) => serializer.serialize_f64(value),
            Cell::Single(value) => serializer.serialize_f32(value),
            _ => serializer.serialize_str(&self.0.text()),
        }
    }
}
