//! Finding the columns that a saved model was fitted to.

use std::collections::HashMap;

use super::Input;
use super::notes::Notes;
use super::roles::{self, Role};
use super::table::{Table, loose};
use crate::failure::{Failure, Result};
use crate::words::{count, list, quoted};

/// The input that a saved model needs.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Its columns' names, in its order. One is empty if the column had none.
    pub names: Vec<String>,
    /// Whether it is in `f32`.
    pub single: bool,
}

impl Wanted {
    /// The names to save for the columns of `input`. If it has none, and they are not simply all its columns,
    /// their places serve: "column 3 of 6". Columns that share a name are told apart in the same way: "x (2 of 2)".
    pub fn names_of(input: &Input) -> Vec<String> {
        let (table, width) = (&input.table, input.table.numbers.columns);
        let headers: Vec<String> = (0..width).map(|column| table.header(column).replace('\n', " ")).collect();
        let mut namesakes: HashMap<&str, Vec<usize>> = HashMap::new();
        headers.iter().enumerate().for_each(|(column, name)| namesakes.entry(name).or_default().push(column));
        let (has_names, is_whole) =
            (headers.iter().any(|name| !name.is_empty()), input.used.iter().copied().eq(0..width));
        let name = |&column: &usize| match &namesakes[headers[column].as_str()][..] {
            _ if !has_names && !is_whole => format!("column {} of {width}", column + 1),
            all @ [_, _, ..] if has_names => {
                format!(
                    "{} ({} of {})",
                    headers[column],
                    all.partition_point(|&other| other <= column),
                    all.len()
                )
            }
            _ => headers[column].clone(),
        };
        input.used.iter().map(name).collect()
    }

    /// If the names are places: those, from 0, and the width of the table that they are in.
    fn places(&self) -> Option<(Vec<usize>, usize)> {
        let width: usize = self.names.first()?.rsplit_once(" of ")?.1.parse().ok()?;
        let place = |name: &String| {
            let number: usize =
                name.strip_prefix("column ")?.strip_suffix(&format!(" of {width}"))?.parse().ok()?;
            (1..=width).contains(&number).then(|| number - 1)
        };
        Some((self.names.iter().map(place).collect::<Option<_>>()?, width))
    }

    /// Each column's role, and the table's column for each of the model's: by name, or in order where the
    /// model or the table has no names.
    pub(super) fn select(&self, table: &Table, notes: &mut Notes) -> Result<(Vec<Role>, Vec<usize>)> {
        let (mut roles, columns) = (roles::guess(table), 0..table.numbers.columns);
        let unnamed = self.names.iter().all(String::is_empty)
            || columns.clone().all(|column| table.header(column).is_empty());
        let used: Vec<usize> = if let Some((places, width)) = self.places() {
            if columns.len() != width {
                let (wanted, found) = (count(width, "column"), columns.len());
                return Err(Failure::Data(format!(
                    "the model picks its columns by place from a table of {wanted}, but this one has {found}"
                )));
            }
            places
        } else if unnamed {
            let all_wanted = columns.len() == self.names.len();
            let used: Vec<usize> =
                columns.filter(|&column| all_wanted || roles[column] == Role::Measure).collect();
            if used.len() != self.names.len() {
                let (wanted, found) = (count(self.names.len(), "column"), used.len());
                return Err(Failure::Data(format!(
                    "the model takes {wanted}, but the table has {found}, and no names to match"
                )));
            }
            let order = match self.names.iter().all(String::is_empty) {
                true => list(used.iter().map(|&column| table.mention(column))),
                false => format!("as {}", list(self.names.iter().map(|name| quoted(name)))),
            };
            notes.push(format!("There are no names to match, so the columns were taken in order: {order}."));
            used
        } else {
            (0..self.names.len()).map(|place| self.find(table, place)).collect::<Result<_>>()?
        };
        for (column, role) in roles.iter_mut().enumerate() {
            if used.contains(&column) {
                *role = Role::Measure;
            } else if *role == Role::Measure {
                *role = Role::Excluded;
            }
        }
        Ok((roles, used))
    }

    /// The table's column for the model's at `place`.
    fn find(&self, table: &Table, place: usize) -> Result<usize> {
        let (name, columns) = (&self.names[place], 0..table.numbers.columns);
        // A program may have saved one name twice: those columns are paired in order.
        let copies = |names: &[String]| names.iter().filter(|&other| other == name).count();
        let whole = (name.as_str(), copies(&self.names[..place]), copies(&self.names));
        let mut found = Vec::new();
        for (name, rank, namesakes) in [whole].into_iter().chain(ranked(name)) {
            for form in [str::to_owned, loose] {
                let wanted = form(name);
                found = columns.clone().filter(|&column| form(table.header(column)) == wanted).collect();
                // Two of the model's names must not both fall to one loose match.
                let is_shared = || self.names.iter().any(|other| other != name && form(other) == wanted);
                if found.len() == namesakes && !is_shared() {
                    return Ok(found[rank]);
                }
            }
        }
        let have = match found.len() {
            0 => format!("has {}", list(columns.map(|column| table.mention(column)))),
            some => format!("has {} of that name", count(some, "column")),
        };
        Err(Failure::Data(format!("the model needs the column {}, but the table {have}", quoted(name))))
    }
}

/// What a name such as "x (2 of 3)" says: the name, which column of that name from 0, and how many there are.
fn ranked(name: &str) -> Option<(&str, usize, usize)> {
    let (name, place) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let (rank, namesakes) = place.split_once(" of ")?;
    let (rank, namesakes): (usize, usize) = (rank.parse().ok()?, namesakes.parse().ok()?);
    (1..=namesakes).contains(&rank).then(|| (name, rank - 1, namesakes))
}
