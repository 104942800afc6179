//! Finding the columns that a saved model was fitted to.

use super::Input;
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
    /// their places serve: "column 3 of 6".
    pub fn names_of(input: &Input) -> Vec<String> {
        let (table, width) = (&input.table, input.table.numbers.columns);
        let by_place = (0..width).all(|column| table.header(column).is_empty())
            && !input.used.iter().copied().eq(0..width);
        let name = |&column: &usize| match by_place {
            true => format!("column {} of {width}", column + 1),
            false => table.header(column).replace('\n', " "),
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
    pub(super) fn select(&self, table: &Table, notes: &mut Vec<String>) -> Result<(Vec<Role>, Vec<usize>)> {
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
            notes.push("There are no names to match, so the columns were taken in order.".into());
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

    /// The table's column for the model's at `place`. Columns that share a name are paired in order.
    fn find(&self, table: &Table, place: usize) -> Result<usize> {
        let (name, columns) = (&self.names[place], 0..table.numbers.columns);
        let mut found = Vec::new();
        for form in [str::to_owned, loose] {
            let wanted = form(name);
            found = columns.clone().filter(|&column| form(table.header(column)) == wanted).collect();
            let namesakes = |names: &[String]| names.iter().filter(|other| form(other) == wanted).count();
            if found.len() == namesakes(&self.names) {
                return Ok(found[namesakes(&self.names[..place])]);
            }
        }
        let have = match found.len() {
            0 => format!("has {}", list(columns.map(|column| table.mention(column)))),
            some => format!("has {} of that name", count(some, "column")),
        };
        Err(Failure::Data(format!("the model needs the column {}, but the table {have}", quoted(name))))
    }
}
